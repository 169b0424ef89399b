//! The arithmetic operators. Each returns `None` where the script gets a warning and zero, as for a
//! division by zero.

use crate::lower::op::{Numeric, Operator, Relation, Unary};
use crate::memory::{Ptr, Scalar, Text};

pub type Vector = [f32; 3];

#[inline(always)]
pub fn int(op: Operator, a: i32, b: i32) -> Option<i32> {
    Some(match op {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide if b != 0 => a.wrapping_div(b),
        Operator::Remainder if b != 0 => a.wrapping_rem(b),
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::ShiftLeft => a.wrapping_shl(b as u32),
        Operator::ShiftRight => a.wrapping_shr(b as u32),
        Operator::ShiftRightUnsigned => (a as u32).wrapping_shr(b as u32) as i32,
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
        _ => return None,
    })
}

#[inline(always)]
pub fn float(op: Operator, a: f32, b: f32) -> Option<f32> {
    Some(match op {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply | Operator::Scale => a * b,
        Operator::Divide if b != 0.0 => a / b,
        Operator::Remainder if b != 0.0 => a % b,
        Operator::Power => a.powf(b),
        Operator::Min if a < b => a,
        Operator::Max if a > b => a,
        Operator::Min | Operator::Max => b,
        _ => return None,
    })
}

#[inline(always)]
pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Applies an operator whose result is a vector. `b` points to a vector or a float, as the operator
/// needs.
#[inline(always)]
pub(crate) unsafe fn vector(op: Operator, a: Vector, b: Ptr) -> Option<Vector> {
    let b = match op {
        Operator::Scale | Operator::Divide => [b.get::<f32>(); 3],
        _ => b.get::<Vector>(),
    };
    if op == Operator::Cross {
        return Some([
            a[1] * b[2] - a[2] * b[1],
            a[2] * b[0] - a[0] * b[2],
            a[0] * b[1] - a[1] * b[0],
        ]);
    }
    Some([float(op, a[0], b[0])?, float(op, a[1], b[1])?, float(op, a[2], b[2])?])
}

/// Applies a unary operator to raw bits. [`Unary::scalars`] gives the types of the operand and the
/// result.
#[inline(always)]
pub(crate) unsafe fn unary(op: Unary, bits: u64) -> Option<u64> {
    let (int, float) = (bits as i32, f32::from_bits(bits as u32));
    let result = match op {
        Unary::NegateInt => int.wrapping_neg() as u32,
        Unary::Complement => !int as u32,
        Unary::Not => u32::from(bits as u8 == 0),
        Unary::ByteToInt | Unary::IntToByte => u32::from(bits as u8),
        Unary::IntToFloat => (int as f32).to_bits(),
        Unary::FloatToInt => float as i32 as u32,
        Unary::NegateFloat => (-float).to_bits(),
        Unary::Sqrt if float < 0.0 => return None,
        Unary::Sqrt => float.sqrt().to_bits(),
        Unary::Sin => float.sin().to_bits(),
        Unary::Cos => float.cos().to_bits(),
        Unary::Tan => float.tan().to_bits(),
        Unary::Exp => float.exp().to_bits(),
        Unary::Log => float.ln().to_bits(),
        Unary::Abs => float.abs().to_bits(),
        Unary::TextLength => Ptr::to(&bits).view::<Text>().len() as u32,
    };
    Some(result.into())
}

#[inline(always)]
pub fn relates<T: PartialOrd>(relation: Relation, a: T, b: T) -> bool {
    match relation {
        Relation::Equal => a == b,
        Relation::Less => a < b,
        Relation::LessEqual => a <= b,
    }
}

#[inline(always)]
pub(crate) unsafe fn read(scalar: Scalar, from: Ptr) -> u64 {
    match scalar {
        Scalar::Byte => from.get::<u8>().into(),
        Scalar::Int => from.get::<u32>().into(),
        Scalar::Float => from.get::<f32>().to_bits().into(),
        Scalar::Word => from.get(),
    }
}

#[inline(always)]
pub(crate) unsafe fn write(scalar: Scalar, to: Ptr, bits: u64) {
    match scalar {
        Scalar::Byte => to.set(bits as u8),
        Scalar::Int => to.set(bits as u32),
        Scalar::Float => to.set(f32::from_bits(bits as u32)),
        Scalar::Word => to.set(bits),
    }
}

/// Applies a unary operator to a value in memory. Returns false if the result is undefined and zero
/// was written instead.
pub(super) unsafe fn unary_at(op: Unary, to: Ptr, a: Ptr) -> bool {
    let [from, result] = op.scalars();
    let bits = unary(op, read(from, a));
    write(result, to, bits.unwrap_or(0));
    bits.is_some()
}

/// Applies a binary operator to values in memory. Returns false if the result is undefined and zero
/// was written instead.
pub(super) unsafe fn binary_at(op: Operator, kind: Numeric, to: Ptr, a: Ptr, b: Ptr) -> bool {
    unsafe fn give<T: Copy + Default>(to: Ptr, result: Option<T>) -> bool {
        to.set(result.unwrap_or_default());
        result.is_some()
    }
    match kind {
        Numeric::Int => give(to, int(op, a.get(), b.get())),
        Numeric::Float => give(to, float(op, a.get(), b.get())),
        Numeric::Vector if op == Operator::Dot => give(to, Some(dot(a.get(), b.get()))),
        Numeric::Vector => give(to, vector(op, a.get(), b)),
    }
}
