//! Translates arithmetic and comparisons. Float operations are never fused or reordered, so they
//! round as in the interpreter.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use quern_vm::internal::op::{Compared, Input, Numeric, Operator, Relation, Test, Unary};
use quern_vm::internal::{Kind, Scalar};

use super::Translator;
use crate::symbols::Helper;

pub fn scalars(kind: Numeric) -> &'static [(u32, Scalar)] {
    match kind {
        Numeric::Int => &[(0, Scalar::Int)],
        Numeric::Float => &[(0, Scalar::Float)],
        Numeric::Vector => &[(0, Scalar::Float), (4, Scalar::Float), (8, Scalar::Float)],
    }
}

impl Translator<'_> {
    pub fn unary(&mut self, op: Unary, source: Input) -> Value {
        let a = self.read(source, op.scalars()[0]);
        match op {
            Unary::NegateInt => self.builder.ins().ineg(a),
            Unary::Complement => self.builder.ins().bnot(a),
            Unary::Not => self.compare_to(IntCC::Equal, a, 0),
            Unary::ByteToInt => self.builder.ins().uextend(I32, a),
            Unary::IntToByte => self.builder.ins().ireduce(I8, a),
            Unary::IntToFloat => self.builder.ins().fcvt_from_sint(F32, a),
            Unary::FloatToInt => self.builder.ins().fcvt_to_sint_sat(I32, a),
            Unary::NegateFloat => self.builder.ins().fneg(a),
            Unary::Abs => self.builder.ins().fabs(a),
            Unary::Sqrt => {
                self.give_up_unless_zero_is(FloatCC::UnorderedOrLessThanOrEqual, a);
                self.builder.ins().sqrt(a)
            }
            Unary::TextLength => self.text_length(a),
            Unary::Sin => self.call_helper(Helper::Sin, &[a], F32),
            Unary::Cos => self.call_helper(Helper::Cos, &[a], F32),
            Unary::Tan => self.call_helper(Helper::Tan, &[a], F32),
            Unary::Exp => self.call_helper(Helper::Exp, &[a], F32),
            Unary::Log => self.call_helper(Helper::Log, &[a], F32),
        }
    }

    fn give_up_unless_zero_is(&mut self, condition: FloatCC, value: Value) {
        let zero = self.constant(F32, 0);
        let holds = self.builder.ins().fcmp(condition, zero, value);
        self.require(holds);
    }

    /// Emits a binary operation, and returns the scalars of its result.
    pub fn binary(
        &mut self,
        op: Operator,
        kind: Numeric,
        left: &[Value],
        right: Input,
    ) -> Vec<Value> {
        if matches!(op, Operator::Divide | Operator::Remainder) {
            self.check_divisor(kind, right);
        }
        if let (Numeric::Int, Operator::Divide | Operator::Remainder, Input::Number(bits)) =
            (kind, op, right)
            && let divisor @ 2.. = bits as i32
        {
            return vec![self.divide_by_constant(op, left[0], divisor)];
        }
        let right = match (kind, op) {
            (Numeric::Vector, Operator::Scale | Operator::Divide) => {
                vec![self.read(right, Scalar::Float); 3]
            }
            _ => self.read_all(right, scalars(kind)),
        };
        let mut product = |a: usize, b: usize| self.builder.ins().fmul(left[a], right[b]);
        match (kind, op) {
            (Numeric::Int, _) => vec![self.int(op, left[0], right[0])],
            (_, Operator::Dot) => {
                let [x, y, z] = [0, 1, 2].map(|axis| product(axis, axis));
                let sum = self.builder.ins().fadd(x, y);
                vec![self.builder.ins().fadd(sum, z)]
            }
            (_, Operator::Cross) => {
                let terms = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| (product(a, b), product(b, a)));
                terms.map(|(a, b)| self.builder.ins().fsub(a, b)).to_vec()
            }
            _ => left.iter().zip(right).map(|(&a, b)| self.float(op, a, b)).collect(),
        }
    }

    /// Gives up on a zero divisor, so that the VM warns. For ints it also gives up on -1, because
    /// the processor traps on `i32::MIN / -1`.
    fn check_divisor(&mut self, kind: Numeric, divisor: Input) {
        match (kind, divisor) {
            (Numeric::Int, Input::Number(bits)) if !matches!(bits as i32, -1 | 0) => {}
            (Numeric::Int, _) => {
                let divisor = self.read(divisor, Scalar::Int);
                let next = self.plus(divisor, 1);
                let is_special = self.compare_to(IntCC::UnsignedLessThanOrEqual, next, 1);
                self.give_up_if(is_special);
            }
            (_, Input::Number(bits)) if f32::from_bits(bits as u32) != 0.0 => {}
            _ => {
                let divisor = self.read(divisor, Scalar::Float);
                self.give_up_unless_zero_is(FloatCC::OrderedNotEqual, divisor);
            }
        }
    }

    /// Multiplies by the divisor's reciprocal, as Granlund and Montgomery do for signed numbers.
    fn divide_by_constant(&mut self, op: Operator, dividend: Value, divisor: i32) -> Value {
        let shift = 31 + i64::from((divisor as u32).next_power_of_two().ilog2());
        let reciprocal = self.constant(I64, (1 << shift) / i64::from(divisor) + 1);
        let [shift, to_sign] = [shift, 31].map(|bits| self.constant(I32, bits));
        let wide = self.builder.ins().sextend(I64, dividend);
        let product = self.builder.ins().imul(wide, reciprocal);
        let floor = self.builder.ins().sshr(product, shift);
        let floor = self.builder.ins().ireduce(I32, floor);
        let sign = self.builder.ins().sshr(dividend, to_sign);
        let quotient = self.builder.ins().isub(floor, sign);
        if op == Operator::Divide {
            return quotient;
        }
        let whole = self.times(quotient, divisor as u32);
        self.builder.ins().isub(dividend, whole)
    }

    fn times(&mut self, value: Value, factor: u32) -> Value {
        if factor == 1 {
            return value;
        }
        if factor.is_power_of_two() {
            let shift = self.constant(I32, factor.ilog2().into());
            return self.builder.ins().ishl(value, shift);
        }
        let factor = self.constant(self.builder.func.dfg.value_type(value), factor.into());
        self.builder.ins().imul(value, factor)
    }

    fn int(&mut self, op: Operator, a: Value, b: Value) -> Value {
        let emit = self.builder.ins();
        match op {
            Operator::Add => emit.iadd(a, b),
            Operator::Subtract => emit.isub(a, b),
            Operator::Multiply => emit.imul(a, b),
            Operator::Divide => emit.sdiv(a, b),
            Operator::Remainder => emit.srem(a, b),
            Operator::And => emit.band(a, b),
            Operator::Or => emit.bor(a, b),
            Operator::Xor => emit.bxor(a, b),
            Operator::ShiftLeft => emit.ishl(a, b),
            Operator::ShiftRight => emit.sshr(a, b),
            Operator::ShiftRightUnsigned => emit.ushr(a, b),
            Operator::Min => emit.smin(a, b),
            Operator::Max => emit.smax(a, b),
            _ => unreachable!("ints have no {op:?}"),
        }
    }

    fn float(&mut self, op: Operator, a: Value, b: Value) -> Value {
        match op {
            Operator::Add => self.builder.ins().fadd(a, b),
            Operator::Subtract => self.builder.ins().fsub(a, b),
            Operator::Multiply | Operator::Scale => self.builder.ins().fmul(a, b),
            Operator::Divide => self.builder.ins().fdiv(a, b),
            Operator::Remainder => self.call_helper(Helper::Remainder, &[a, b], F32),
            Operator::Power => self.call_helper(Helper::Power, &[a, b], F32),
            Operator::Min | Operator::Max => {
                let condition =
                    if op == Operator::Min { FloatCC::LessThan } else { FloatCC::GreaterThan };
                let is_first = self.builder.ins().fcmp(condition, a, b);
                self.builder.ins().select(is_first, a, b)
            }
            _ => unreachable!("floats have no {op:?}"),
        }
    }

    /// Emits a comparison whose value is 0 or 1. For the order of two strings, which only
    /// `Op::Test` asks for, it emits nothing and returns `None`.
    pub fn test(&mut self, test: &Test) -> Option<Value> {
        let scalar = match test.compared {
            Compared::Scalar(scalar) => scalar,
            Compared::Value(_) if test.relation != Relation::Equal => return None,
            Compared::Value(layout) => {
                let is_equal = if matches!(layout.kind, Kind::Text) {
                    self.texts_equal(test.a, test.b)
                } else {
                    let (a, b) = (self.address(&test.a), self.address(&test.b));
                    let layout = self.operand();
                    self.call_helper(Helper::Equal, &[layout, a, b], I8)
                };
                return Some(self.compare_to(IntCC::Equal, is_equal, (!test.negated).into()));
            }
        };
        let (a, b) = (self.read(test.a, scalar), self.read(test.b, scalar));
        let (int, float) = match test.relation {
            Relation::Equal => (IntCC::Equal, FloatCC::Equal),
            Relation::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Relation::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        Some(match scalar {
            Scalar::Float => {
                self.builder.ins().fcmp(if test.negated { float.complement() } else { float }, a, b)
            }
            _ => self.builder.ins().icmp(if test.negated { int.complement() } else { int }, a, b),
        })
    }

    /// Computes the address of an array's element.
    pub fn element(&mut self, first: Value, index: Value, size: u32) -> Value {
        let index = self.builder.ins().uextend(I64, index);
        let distance = self.times(index, size);
        self.builder.ins().iadd(first, distance)
    }
}
