//! Lowers calls of the natives that need no frame, either to single operations or to direct calls.

use quern_bytecode::{
    Argument, Call, Constant, FunctionFlags, Op as Code, Operand, OperandKind, Type,
};
use quern_text::known;

use super::builder::Builder;
use super::op::{self, Idiom, Input, Numeric, Op, Operator, Slot, Unary};
use crate::Outcome;

use crate::link::Function;
use crate::memory::Ref;

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Unary(Unary),
    Binary(Operator, Numeric),
    /// Applies the operator with the one argument on both sides.
    Squared(Operator, Numeric),
    VectorSize,
}

/// The natives of `Object` that become operations, each with its name, parameter types and result
/// type.
pub const INTRINSICS: &[(&str, &[Type], Type, Intrinsic)] = {
    use {Intrinsic::*, Numeric::*};
    const FLOAT: Type = Type::FLOAT;
    &[
        ("Sqrt", &[FLOAT], FLOAT, Unary(op::Unary::Sqrt)),
        ("Abs", &[FLOAT], FLOAT, Unary(op::Unary::Abs)),
        ("Sin", &[FLOAT], FLOAT, Unary(op::Unary::Sin)),
        ("Cos", &[FLOAT], FLOAT, Unary(op::Unary::Cos)),
        ("Tan", &[FLOAT], FLOAT, Unary(op::Unary::Tan)),
        ("Exp", &[FLOAT], FLOAT, Unary(op::Unary::Exp)),
        ("Loge", &[FLOAT], FLOAT, Unary(op::Unary::Log)),
        ("Len", &[Type::STRING], Type::INT, Unary(op::Unary::TextLength)),
        ("Min", &[Type::INT; 2], Type::INT, Binary(Operator::Min, Int)),
        ("Max", &[Type::INT; 2], Type::INT, Binary(Operator::Max, Int)),
        ("FMin", &[FLOAT; 2], FLOAT, Binary(Operator::Min, Float)),
        ("FMax", &[FLOAT; 2], FLOAT, Binary(Operator::Max, Float)),
        ("Square", &[FLOAT], FLOAT, Squared(Operator::Multiply, Float)),
        ("VSizeSq", &[Type::VECTOR], FLOAT, Squared(Operator::Dot, Vector)),
        ("VSize", &[Type::VECTOR], FLOAT, VectorSize),
    ]
};

fn intrinsic(function: &Function) -> Option<Intrinsic> {
    let declared = &function.declaration;
    let found = INTRINSICS.iter().find(|it| it.0.eq_ignore_ascii_case(declared.name.as_str()));
    let &(_, parameters, result, intrinsic) = found?;
    let suits = function.name.class.simple_name() == known::OBJECT
        && declared.result == Some(result)
        && declared.params.iter().map(|param| param.ty).eq(parameters.iter().copied())
        && function.signature.parameters.iter().all(|parameter| !parameter.by_reference);
    suits.then_some(intrinsic)
}

impl Builder<'_> {
    /// Lowers a call without a frame if its native allows that, and returns whether it did.
    pub fn frameless_call(
        &mut self,
        to: Operand,
        call: &Call,
        function: Ref<Function>,
    ) -> Outcome<bool> {
        let is_class = |index| matches!(self.code.constants[index as usize], Constant::Class(_));
        let is_there = call.receiver == Operand::SELF
            || matches!(call.receiver.kind(), OperandKind::Constant(index) if is_class(index));
        let is_simple = function.is(FunctionFlags::NATIVE)
            && !function.is(FunctionFlags::SINGULAR)
            && !(function.is(FunctionFlags::HAS_BODY)
                && call.arguments.contains(&Argument::Omitted));
        let Some(result) = function.signature.result.filter(|_| is_there && is_simple) else {
            return Ok(false);
        };
        let mut arguments = Vec::new();
        for (argument, parameter) in call.arguments.iter().zip(&function.signature.parameters) {
            arguments.push(match *argument {
                Argument::Value(value) => Some((self.source(value)?, parameter.layout)),
                _ => None,
            });
        }
        let destination = |this: &mut Self| match to {
            Operand::NOTHING => this.scratch(result),
            _ => Ok(this.destination(to)),
        };
        let given: Option<Vec<Input>> = arguments.iter().map(|it| Some(it.as_ref()?.0)).collect();
        if let Some((intrinsic, given)) = self.intrinsic_of(function).zip(given) {
            let to = destination(self)?;
            self.intrinsic(intrinsic, to, &given);
        } else if let Some(pure) = self.vm.pure_native(function)? {
            let to = destination(self)?;
            arguments.resize(pure.arity, None);
            let idiom = self.idiom(function, call, &arguments);
            self.emit(Op::Pure { code: pure.code, to, result, arguments, idiom });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The function must have a pure native, since that has checked its types.
    fn idiom(
        &mut self,
        function: Ref<Function>,
        call: &Call,
        lowered: &[op::Argument],
    ) -> Option<Idiom> {
        let is = |name: &str| function.declaration.name.as_str().eq_ignore_ascii_case(name);
        let constant = |operand: Operand| match operand.kind() {
            OperandKind::Constant(index) => Some(&self.code.constants[index as usize]),
            _ => None,
        };
        let given = call.arguments.iter().rposition(|it| *it != Argument::Omitted)?;
        let idiom = match call.arguments[..=given] {
            [Argument::Value(_)] if is("Asc") => Idiom::FirstUnit,
            [Argument::Value(_), Argument::Value(_), Argument::Value(_)]
                if is("Mid") && matches!(lowered.get(2), Some(Some((Input::Number(1), _)))) =>
            {
                Idiom::OneUnit
            }
            [Argument::Value(_), Argument::Value(wanted)] if is("InStr") => {
                let Constant::String(wanted) = constant(wanted)? else { return None };
                let &[unit] = wanted.as_bytes() else { return None };
                Idiom::FindUnit(unit)
            }
            _ => return None,
        };
        let is_built_in =
            function.name.class.simple_name() == known::OBJECT && !self.vm.is_overridden(function);
        is_built_in.then_some(idiom)
    }

    fn intrinsic_of(&mut self, function: Ref<Function>) -> Option<Intrinsic> {
        intrinsic(&function).filter(|_| !self.vm.is_overridden(function))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, to: Slot, arguments: &[Input]) {
        let a = arguments[0];
        let op = match intrinsic {
            Intrinsic::Unary(op) => Op::Unary { op, to, a },
            Intrinsic::Binary(op, kind) => Op::Binary { op, kind, to, a, b: arguments[1] },
            Intrinsic::Squared(op, kind) => Op::Binary { op, kind, to, a, b: a },
            Intrinsic::VectorSize => {
                self.intrinsic(Intrinsic::Squared(Operator::Dot, Numeric::Vector), to, arguments);
                Op::Unary { op: Unary::Sqrt, to, a: Input::Slot(to) }
            }
        };
        self.emit(op);
    }

    /// Emits the end of a native function that has a frame: the call of its Rust code, and the
    /// return.
    pub fn run_native(&mut self) -> Outcome {
        let signature = self.function.map(|function| &function.signature);
        let result = signature.result.map(|layout| self.scratch(layout)).transpose()?;
        if let Some((intrinsic, to)) = self.intrinsic_of(self.function).zip(result) {
            let parameters = signature.parameters.iter().map(|it| Input::Slot(it.offset));
            self.intrinsic(intrinsic, to, &parameters.collect::<Vec<_>>());
        } else {
            let tests = self.code.instructions.iter().filter(|it| it.op() == Code::JumpIfGiven);
            let defaulted = tests.fold(0, |mask, test| mask | 1 << test.fields()[0]);
            let binding = self.vm.bind_native(self.function)?;
            self.emit(Op::Native { binding, result: result.unwrap_or(self.spare), defaulted });
        }
        self.leave(result.map(Input::Slot));
        Ok(())
    }
}
