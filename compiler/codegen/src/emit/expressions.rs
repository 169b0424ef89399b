//! Expressions as values.

use quern_analysis::body::{ExprId, ExprKind, NewOperands};
use quern_analysis::literal::Literal;
use quern_analysis::types::{Element, Shape, Type};
use quern_bytecode::{Creation, Op, Operand, RegisterKind};

use super::{Effects, Emitter, Value, fold};

impl Emitter<'_> {
    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        self.compute(expr, None)
    }

    /// A value that stays what it is while expressions with the `later` effects are evaluated.
    pub(super) fn kept(&mut self, expr: ExprId, later: Effects) -> Value {
        let value = self.value(expr);
        self.keep(value, later)
    }

    pub(super) fn keep(&mut self, value: Value, later: Effects) -> Value {
        match value {
            Value::Register(register)
                if later == Effects::Locals
                    && !matches!(
                        self.frame.kind(register),
                        RegisterKind::This | RegisterKind::Temporary
                    ) =>
            {
                self.moved(&value, self.frame.ty(register))
            }
            _ => value,
        }
    }

    /// A value in a register of the expression's very type.
    pub(super) fn in_temporary(&mut self, expr: ExprId) -> Value {
        match self.value(expr) {
            value @ Value::Temporary(register) if self.frame.ty(register) == self.ty(expr) => value,
            value => self.moved(&value, self.ty(expr)),
        }
    }

    pub(super) fn moved(&mut self, value: &Value, ty: Type) -> Value {
        let source = self.frame.take(value);
        self.produce(Op::Move, None, ty, [source.0, 0])
    }

    pub(super) fn copy(&mut self, value: &Value, dest: u32) {
        if value.register() != Some(dest) {
            let source = self.frame.take(value);
            self.asm.emit(Op::Move, [Operand::register(dest).0, source.0, 0]);
        }
    }

    /// `dest` is written only after everything has been read.
    pub(super) fn compute_into(&mut self, expr: ExprId, dest: u32) {
        let value = self.compute(expr, Some(dest));
        self.copy(&value, dest);
    }

    /// Evaluates an expression for what it does.
    pub(super) fn discard(&mut self, expr: ExprId) {
        let value = match self.body[expr].kind {
            ExprKind::Call(call) => self.call(call, Type::VOID, None),
            ExprKind::Array { array, method } => self.array_method(array, method, false, None),
            ExprKind::Conditional { condition, then, otherwise } => {
                return self.either(condition, |emitter, holds| {
                    emitter.discard(if holds { then } else { otherwise })
                });
            }
            _ => Some(self.value(expr)),
        };
        value.inspect(|value| self.frame.release(value));
    }

    /// The value is in `dest` only if that saves a move.
    pub(super) fn compute(&mut self, expr: ExprId, dest: Option<u32>) -> Value {
        let ty = self.ty(expr);
        match self.body[expr].kind {
            ExprKind::This => Some(Value::Register(0)),
            ExprKind::Literal(ref literal) => Some(Value::Constant(literal.clone())),
            ExprKind::Local(_)
            | ExprKind::Field { .. }
            | ExprKind::Default { .. }
            | ExprKind::StructField { .. }
            | ExprKind::Element { .. }
            | ExprKind::Current => {
                let place = self.place(expr, Effects::None);
                Some(self.load(&place, ty, dest))
            }
            ExprKind::CurrentIndex => self.current.last().map(|&(_, index)| Value::Register(index)),
            ExprKind::Length(array) => {
                let place = self.place(array, Effects::None);
                let index = self.take_place(&place);
                Some(self.produce(Op::Length, dest, ty, [index, 0]))
            }
            ExprKind::ClassOf(object) => Some(self.unary(Op::ClassOf, object, ty, dest)),
            ExprKind::Cast(array) if ty.shape == Shape::Dynamic => {
                Some(self.cast_elements(array, ty))
            }
            ExprKind::Cast(object) => {
                Some(self.unary(Op::Cast, object, ty, self.if_exactly(dest, ty)))
            }
            ExprKind::Convert(source) => {
                // An enum prints as a name, and only a register knows that it holds one.
                let prints_number = ty == Type::STRING
                    && matches!(self.ty(source).element, Element::Byte | Element::Enum(_));
                let value =
                    if prints_number { self.in_temporary(source) } else { self.value(source) };
                Some(self.convert(&value, ty, dest))
            }
            ExprKind::Retype(source) => Some(match self.compute(source, dest) {
                none @ Value::Constant(Literal::None) => self.moved(&none, ty),
                value => value,
            }),
            ExprKind::Call(call) => self.call(call, ty, dest),
            ExprKind::Bind(call) => {
                let index = self.callee(call);
                Some(self.produce(Op::Bind, dest, ty, [index, 0]))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                Some(self.conditional(condition, [then, otherwise], ty, dest))
            }
            ExprKind::Equal { left, right, is_negated } => {
                let [left, right] = self.pair(left, right);
                Some(self.binary(
                    if is_negated { Op::NotEqual } else { Op::Equal },
                    &left,
                    &right,
                    ty,
                    dest,
                ))
            }
            ExprKind::Array { array, method } => self.array_method(array, method, true, dest),
            ExprKind::New { class, ref operands } => Some(self.creation(class, operands, ty, dest)),
            ExprKind::Error => None,
        }
        .expect("a body without mistakes gives a value wherever one is needed")
    }

    /// For instructions that take their meaning from the type of their destination.
    fn if_exactly(&self, dest: Option<u32>, ty: Type) -> Option<u32> {
        dest.filter(|&dest| self.frame.ty(dest) == ty)
    }

    pub(super) fn convert(&mut self, value: &Value, to: Type, dest: Option<u32>) -> Value {
        if let Value::Constant(literal) = value
            && self.optimize
            && let Some(folded) = fold::convert(literal, to)
        {
            return Value::Constant(folded);
        }
        let source = self.frame.take(value);
        self.produce(Op::Convert, self.if_exactly(dest, to), to, [source.0, 0])
    }

    pub(super) fn unary(&mut self, op: Op, operand: ExprId, ty: Type, dest: Option<u32>) -> Value {
        let value = self.value(operand);
        if let Value::Constant(literal) = &value
            && self.optimize
            && let Some(folded) = fold::unary(op, literal)
        {
            return Value::Constant(folded);
        }
        let source = self.frame.take(&value);
        self.produce(op, dest, ty, [source.0, 0])
    }

    /// Two operands, evaluated in order.
    pub(super) fn pair(&mut self, left: ExprId, right: ExprId) -> [Value; 2] {
        [self.kept(left, self.effects(right)), self.value(right)]
    }

    pub(super) fn folded(&self, op: Op, left: &Value, right: &Value) -> Option<Literal> {
        match (left, right) {
            (Value::Constant(left), Value::Constant(right)) if self.optimize => {
                fold::binary(op, left, right)
            }
            _ => None,
        }
    }

    pub(super) fn binary(
        &mut self,
        op: Op,
        left: &Value,
        right: &Value,
        ty: Type,
        dest: Option<u32>,
    ) -> Value {
        if let Some(folded) = self.folded(op, left, right) {
            return Value::Constant(folded);
        }
        // The left one is given back last, so that it is the destination and a string grows in place.
        let (right, left) = (self.frame.take(right), self.frame.take(left));
        self.produce(op, dest, ty, [left.0, right.0])
    }

    fn conditional(
        &mut self,
        condition: ExprId,
        branches: [ExprId; 2],
        ty: Type,
        dest: Option<u32>,
    ) -> Value {
        if ty.element == Element::None {
            self.discard(condition);
            return Value::Constant(Literal::None);
        }
        let result =
            dest.map_or_else(|| Value::Temporary(self.frame.temporary(ty)), Value::Register);
        let register = result.register().unwrap_or_default();
        self.either(condition, |emitter, holds| {
            emitter.compute_into(branches[usize::from(!holds)], register)
        });
        result
    }

    fn creation(
        &mut self,
        class: ExprId,
        operands: &NewOperands,
        ty: Type,
        dest: Option<u32>,
    ) -> Value {
        let NewOperands { outer, name, flags, template } = *operands;
        let parts = [outer, name, flags, Some(class), template];
        let later =
            parts.iter().flatten().fold(Effects::None, |sum, &part| sum | self.effects(part));
        let values = parts.map(|part| Some(self.kept(part?, later)));
        let [outer, name, _, class, template] =
            values.map(|value| value.map_or(Operand::NOTHING, |value| self.frame.take(&value)));
        self.code.creations.push(Creation { outer, name, template });
        self.produce(Op::New, dest, ty, [class.0, self.code.creations.len() as u32 - 1])
    }
}
