//! Makes conversions explicit, and explains a mismatch.

use super::*;
use crate::conversions::{self, Conversion, Work, delegate, same_signature};
use crate::diagnostic::At;

impl<'db> Checker<'db> {
    /// `value` as a `to`, or else a mistake. `declared` is what asks for that type.
    #[inline]
    pub(super) fn coerce(
        &mut self,
        value: ExprId,
        to: Type,
        span: Span,
        declared: Option<At>,
    ) -> ExprId {
        if self.ty(value) == to {
            return value;
        }
        self.converted(value, to).unwrap_or_else(|| self.mismatch(value, to, span, declared))
    }

    /// `value` as a `to`, if that needs no cast.
    pub(super) fn converted(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        let Expr { kind, ty } = &self.body[value];
        match (kind, to.scalar()) {
            (&ExprKind::Literal(Literal::Int(number)), Some(Element::Enum(_))) => {
                Some(self.add(ExprKind::Literal(Literal::Byte(number as u8)), to))
            }
            (&ExprKind::Bind(call), Some(Element::Delegate(signature)))
                if ty.element == Element::Function =>
            {
                let (function, wanted) =
                    (self.bound_function(call)?, delegate(self.db, signature)?);
                let suits = same_signature(function, wanted)
                    && !function.is(Flags::LATENT | Flags::ITERATOR);
                self.is_broken |= function.is_broken() || wanted.is_broken();
                suits.then(|| self.add(ExprKind::Bind(call), to))
            }
            _ => Some(self.apply(conversions::implicit(self.db, *ty, to)?, value, to)),
        }
    }

    /// `value` as a `to`, if a cast can do that.
    pub(super) fn cast_if_possible(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        match (&self.body[value].kind, to) {
            (&ExprKind::Bind(call), Type::STRING)
                if self.ty(value).element == Element::Function =>
            {
                Some(self.literal(Literal::String(self.body[call].function.name.as_str().into())))
            }
            (ExprKind::Literal(Literal::None), Type::STRING) => {
                Some(self.literal(Literal::String("None".into())))
            }
            (ExprKind::Literal(Literal::None), Type::BOOL) => {
                Some(self.literal(Literal::Bool(false)))
            }
            _ => self.converted(value, to).or_else(|| {
                Some(self.apply(conversions::explicit(self.db, self.ty(value), to)?, value, to))
            }),
        }
    }

    fn apply(&mut self, conversion: Conversion, value: ExprId, to: Type) -> ExprId {
        self.is_broken |= to.is_error();
        match (conversion.work, to.element) {
            (Work::Convert, _) => self.add(ExprKind::Convert(value), to),
            (Work::Cast, _) => self.add(ExprKind::Cast(value), to),
            // What is done with the value next depends on which of these it is.
            (Work::Nothing, Element::Byte | Element::Enum(_)) if self.ty(value) != to => {
                self.add(ExprKind::Retype(value), to)
            }
            (Work::Nothing, _) => value,
        }
    }

    pub(super) fn bound_function(&self, call: CallId) -> Option<&'db Function> {
        let name = self.body[call].function;
        own_function(self.db, name.class, name.key())
    }

    #[cold]
    fn mismatch(&mut self, value: ExprId, to: Type, span: Span, declared: Option<At>) -> ExprId {
        let (db, from) = (self.db, self.ty(value));
        let (wanted, found) = to.show_both(from, db);
        let mut related: Vec<_> = declared
            .map(|at| (at, format!("this is declared as `{wanted}`")))
            .into_iter()
            .collect();
        let mut notes = Vec::new();
        let (message, help) = match (&self.body[value].kind, from.scalar(), to.scalar()) {
            (
                &ExprKind::Bind(call),
                Some(Element::Function),
                Some(Element::Delegate(signature)),
            ) => {
                let functions = [self.bound_function(call), delegate(db, signature)];
                notes.extend(
                    ["the function is", "the delegate is"].iter().zip(functions).filter_map(
                        |(what, function)| Some(format!("{what} `{}`", function?.show(db))),
                    ),
                );
                related.push((
                    self.body[call].function.declaration(),
                    "the function is declared here".to_owned(),
                ));
                (
                    format!(
                        "`{}` does not match the delegate `{}`",
                        self.body[call].function.name, signature.name
                    ),
                    None,
                )
            }
            (_, Some(Element::Function), _) => (
                format!("expected `{wanted}`, found a function"),
                Some("to call it, add `()`".to_owned()),
            ),
            (kind, Some(Element::Void), _) => {
                if let &ExprKind::Call(call) = kind {
                    related.push((
                        self.body[call].function.declaration(),
                        "this function has no result".to_owned(),
                    ));
                }
                (format!("expected `{wanted}`, but this gives no value"), None)
            }
            (kind, ..) => {
                (format!("expected `{wanted}`, found `{found}`"), self.cure(kind, from, to))
            }
        };
        let finding = self.report(Code::TypeMismatch, span, message);
        (finding.related, finding.notes, finding.help) = (related, notes, help);
        self.error()
    }

    fn cure(&self, value: &ExprKind, from: Type, to: Type) -> Option<String> {
        use Element::*;
        let cure = match (value, from.scalar(), to.scalar()?) {
            (ExprKind::Literal(_), Some(String), Name) => "a name is written in single quotes",
            (ExprKind::Literal(_), Some(Name), String) => "a string is written in double quotes",
            (_, Some(Object(_) | Class(_) | Delegate(_)), Bool) => "compare it: `!= none`",
            (_, Some(Byte | Int | Float), Bool) => "compare it: `!= 0`",
            (_, Some(Object(_)), Name) => "an object's name is `.Name`",
            (_, Some(Object(_)), Class(_)) => "an object's class is `.Class`",
            (_, Option::None, _) => "pick an element with `[Index]`",
            _ => {
                return conversions::explicit(self.db, from, to)
                    .map(|_| format!("convert it with a cast: `{}(...)`", self.show(to)));
            }
        };
        Some(cure.to_owned())
    }
}
