//! The calls that are instructions.

use quern_analysis::body::{Argument, CallId, ExprId, Role};
use quern_analysis::literal::Literal;
use quern_analysis::types::Type;
use quern_bytecode::Op;

use super::{Emitter, Intrinsic, Place, Value};

impl Emitter<'_> {
    /// `ty` is void if the result is not wanted. The outer `None` asks for an ordinary call.
    pub(super) fn intrinsic(
        &mut self,
        call: CallId,
        ty: Type,
        dest: Option<u32>,
    ) -> Option<Option<Value>> {
        use Argument::{Reference, Value as Given};
        let is_wanted = ty != Type::VOID;
        let value = match (self.intrinsics[call.index()]?, self.body.arguments(call)) {
            (Intrinsic::Update(op, within), &[Reference(target), Given(amount)]) => {
                let place = self.place(target, self.effects(amount));
                let mut value = self.value(amount);
                if self.ty(amount) != within && within == Type::INT {
                    value = self.convert(&value, within, None);
                }
                return Some(self.update(&place, self.ty(target), op, within, &value, is_wanted));
            }
            (Intrinsic::UpdateJoin, &[Reference(target), Given(text)]) => {
                let place = self.place(target, self.effects(text));
                let value = self.value(text);
                let value = self.binary(Op::Concat, &space(), &value, Type::STRING, None);
                return Some(self.update(
                    &place,
                    Type::STRING,
                    Op::Concat,
                    Type::STRING,
                    &value,
                    is_wanted,
                ));
            }
            (Intrinsic::Step { op, gives_old_value }, &[Reference(target)]) => {
                return Some(self.step(target, op, gives_old_value && is_wanted, is_wanted));
            }
            (Intrinsic::AndThen | Intrinsic::OrElse, _) => self.logic(call, dest)?,
            // Nobody reads the result, but the operands may do something.
            (_, arguments) if !is_wanted => {
                arguments.iter().for_each(|argument| {
                    if let &Given(operand) = argument {
                        self.discard(operand)
                    }
                });
                return Some(None);
            }
            (Intrinsic::Unary(op), &[Given(operand)]) => self.unary(op, operand, ty, dest),
            (Intrinsic::Binary(op), &[Given(left), Given(right)]) => {
                let [left, right] = self.compared(op, [left, right]);
                self.binary(op, &left, &right, ty, dest)
            }
            (Intrinsic::Swapped(op), &[Given(left), Given(right)]) => {
                let [left, right] = self.pair(left, right);
                self.binary(op, &right, &left, ty, dest)
            }
            (Intrinsic::Join, &[Given(left), Given(right)]) => {
                let [mut left, mut right] = self.pair(left, right);
                match self.folded(Op::Concat, &space(), &right) {
                    Some(spaced) => right = Value::Constant(spaced),
                    None => left = self.binary(Op::Concat, &left, &space(), ty, None),
                }
                self.binary(Op::Concat, &left, &right, ty, dest)
            }
            (Intrinsic::FunctionName, [])
                if let Role::Function { name, .. } = self.body.role
                    && self.body[call].receiver == ExprId::THIS =>
            {
                Value::Constant(Literal::Name(name.name))
            }
            _ => return None,
        };
        Some(Some(value))
    }

    fn logic(&mut self, call: CallId, dest: Option<u32>) -> Option<Value> {
        let (fails, end) = (self.asm.label(), self.asm.label());
        self.jump_on_operator(call, false, fails).then_some(())?;
        let truth = self.frame.take(&Value::Constant(Literal::Bool(true)));
        let result = self.produce(Op::Move, dest, Type::BOOL, [truth.0, 0]);
        self.asm.jump(end);
        self.asm.bind(fails);
        self.copy(&Value::Constant(Literal::Bool(false)), result.register()?);
        self.asm.bind(end);
        Some(result)
    }

    /// `place = place op amount`, computed as a `within`. Gives the new value if it `is_wanted`.
    fn update(
        &mut self,
        place: &Place,
        ty: Type,
        op: Op,
        within: Type,
        amount: &Value,
        is_wanted: bool,
    ) -> Option<Value> {
        let is_direct = within == ty || within == Type::VOID;
        if is_direct && !is_wanted && self.as_register(place).is_none() {
            let fields = [self.take_place(place), self.frame.take(amount).0, op as u32];
            self.asm.emit(Op::Update, fields);
            return None;
        }
        let old = self.load(&place.borrowed(), ty, None);
        let new = self.write_back(place, ty, &old, op, if is_direct { ty } else { within }, amount);
        if !is_wanted {
            self.frame.release(&new);
        }
        is_wanted.then_some(new)
    }

    fn write_back(
        &mut self,
        place: &Place,
        ty: Type,
        old: &Value,
        op: Op,
        within: Type,
        amount: &Value,
    ) -> Value {
        let dest = self.as_register(place);
        let new = if within == ty {
            self.binary(op, old, amount, ty, dest)
        } else {
            let widened = self.convert(old, within, None);
            let result = self.binary(op, &widened, amount, within, None);
            self.convert(&result, ty, dest)
        };
        self.store(place, &new.borrowed());
        new
    }

    fn step(
        &mut self,
        target: ExprId,
        op: Op,
        gives_old_value: bool,
        is_wanted: bool,
    ) -> Option<Value> {
        let (ty, one) = (self.ty(target), Value::Constant(Literal::Int(1)));
        let place = self.place(target, super::Effects::None);
        if !gives_old_value {
            return self.update(&place, ty, op, Type::INT, &one, is_wanted);
        }
        let old = match self.load(&place.borrowed(), ty, None) {
            variable @ Value::Register(_) => self.moved(&variable, ty),
            copy => copy,
        };
        let source = self.as_register(&place).map_or(old.borrowed(), Value::Register);
        let new = self.write_back(&place, ty, &source, op, Type::INT, &one);
        self.frame.release(&new);
        Some(old)
    }
}

fn space() -> Value {
    Value::Constant(Literal::String(" ".into()))
}
