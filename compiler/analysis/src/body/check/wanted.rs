//! The type that a place wants changes the literal that starts its expression, before any operator
//! is chosen. So `F = 1 / 2` gives 0.5, and `I = 65536.0 / N` divides whole numbers.
//!
//! The rules are read off the bytecode of Epic's packages.

use super::expressions::Expect;
use super::*;
use crate::literal::Float;

impl Expect {
    /// What is left of an expectation for the first operand of an operator.
    pub fn of_first_operand(self) -> Expect {
        match self {
            Expect::Type(ty) | Expect::Coerced(ty) | Expect::Starts(ty) if is_number(ty) => {
                Expect::Starts(ty)
            }
            _ => Expect::Nothing,
        }
    }

    /// What is left of it for the branches of a `?:`. A wanted number only guides their literals, and
    /// the result is converted as a whole.
    pub fn of_branches(self) -> Expect {
        match self {
            Expect::Like(Type::BYTE) => Expect::Nothing,
            Expect::Type(ty) | Expect::Coerced(ty) | Expect::Starts(ty) | Expect::Like(ty)
                if matches!(ty, Type::BYTE | Type::INT) =>
            {
                Expect::Branch(ty)
            }
            Expect::Type(Type::FLOAT)
            | Expect::Coerced(Type::FLOAT)
            | Expect::Starts(_)
            | Expect::Like(Type::FLOAT) => Expect::Nothing,
            _ => self,
        }
    }
}

/// The literal that a written one becomes where `expect` holds, unless it stays as it is.
/// `is_named` is true for a constant or an enum value.
#[inline]
pub fn wanted_literal(
    literal: &Literal,
    is_named: bool,
    expect: Expect,
) -> Option<(Literal, Type)> {
    // Beside a byte, a small number is a byte too, and beside an int an enum value is an int.
    let is_beside = matches!(expect, Expect::Like(_) | Expect::Branch(_));
    Some(match (literal, expect.element()?) {
        (&Literal::Byte(number), Element::Int) => (Literal::Int(number.into()), Type::INT),
        _ if is_beside && is_named => return None,
        (&Literal::Int(number), Element::Byte | Element::Enum(_))
            if let Ok(byte) = u8::try_from(number) =>
        {
            (Literal::Byte(byte), Type::BYTE)
        }
        _ if is_beside => return None,
        (&Literal::Int(number), Element::Float) => {
            (Literal::Float(Float(number as f32)), Type::FLOAT)
        }
        (&Literal::Int(number), Element::Byte) if !matches!(expect, Expect::Starts(_)) => {
            (Literal::Byte(number as u8), Type::BYTE)
        }
        (&Literal::Float(Float(number)), Element::Int) if number == number as i32 as f32 => {
            (Literal::Int(number as i32), Type::INT)
        }
        _ => return None,
    })
}

fn is_number(ty: Type) -> bool {
    matches!(ty.scalar(), Some(Element::Byte | Element::Enum(_) | Element::Int | Element::Float))
}

impl Checker<'_> {
    /// Whether `node`, which has been checked as `value`, is `Enum.Value`. That stays a byte wherever
    /// it stands.
    #[inline]
    pub(super) fn is_qualified_enum_value(&self, node: ast::Expr, value: ExprId) -> bool {
        self.is_enum_value(value) && matches!(node.form(), ExprForm::Member(_))
    }

    /// Where a plain byte is wanted of a `?:`, two bare enum values are ints, and the whole is converted.
    pub(super) fn branches_as_wanted(
        &mut self,
        nodes: [ast::Expr; 2],
        values: [ExprId; 2],
        expect: Expect,
    ) -> [ExprId; 2] {
        let are_ints = matches!(expect, Expect::Branch(Type::BYTE))
            && values.iter().all(|&value| self.is_enum_value(value))
            && nodes.iter().all(|node| matches!(node.form(), ExprForm::Word(_)));
        values.map(|it| if are_ints { self.as_wanted(it, Expect::Like(Type::INT)) } else { it })
    }

    #[inline]
    fn is_enum_value(&self, value: ExprId) -> bool {
        matches!(
            self.body[value].kind,
            ExprKind::Constant { source: ConstantSource::EnumValue(_), .. }
        )
    }
    /// Gives a literal or a named constant the type that is expected of it. Other values stay as they are.
    #[inline]
    pub(super) fn as_wanted(&mut self, value: ExprId, expect: Expect) -> ExprId {
        let is_named = matches!(self.body[value].kind, ExprKind::Constant { .. });
        let wanted =
            self.body.literal(value).and_then(|literal| wanted_literal(literal, is_named, expect));
        wanted.map_or(value, |(literal, ty)| self.retyped_literal(value, literal, ty))
    }
}
