//! Finds values of two different enums that are compared. They compare as numbers, so it compiles.

use quern_syntax::Span;

use super::BodyLints;
use crate::Code;
use crate::body::{Argument, CallForm, Expr, ExprId, ExprKind, Statement, StatementKind};
use crate::types::{Element, Member, Type};

impl BodyLints<'_> {
    pub(super) fn cases_of_other_enums(&mut self, statement: &Statement) {
        if let StatementKind::Switch { subject, cases, .. } = &statement.kind {
            cases
                .iter()
                .for_each(|&case| self.warn_if_other_enum(*subject, case, self.body[case].span));
        }
    }

    /// The operands of a comparison of whole numbers, before they are converted.
    #[inline]
    pub(super) fn comparison(&self, expr: &Expr) -> Option<[ExprId; 2]> {
        let ExprKind::Call(call) = expr.kind else { return None };
        if expr.ty != Type::BOOL || self.body[call].form != CallForm::Operator {
            return None;
        }
        let &[Argument::Value(left), Argument::Value(right)] = self.body.arguments(call) else {
            return None;
        };
        (self.body[left].ty == Type::INT)
            .then(|| [left, right].map(|operand| self.body.as_written(operand)))
    }

    fn enum_of(&self, value: ExprId) -> Option<Member> {
        let Element::Enum(enumeration) = self.body[value].ty.scalar()? else { return None };
        Some(enumeration)
    }

    /// Enums of one name are often copies of one another.
    pub(super) fn warn_if_other_enum(&mut self, left: ExprId, right: ExprId, at: Span) {
        if let (Some(a), Some(b)) = (self.enum_of(left), self.enum_of(right))
            && a.name.name != b.name.name
        {
            self.findings
                .add(
                    Code::DifferentEnums,
                    at,
                    format!("this compares a `{}` with a `{}`", a.name, b.name),
                )
                .help(
                    "only their numbers are compared; if that is meant, cast both with `int(...)`",
                );
        }
    }
}
