//! Casts, which look like calls.

use quern_text::Ident;

use super::expressions::Expect;
use super::*;
use crate::classes::{extends, is_in_doubt, lineage};
use crate::globals::find_type;
use crate::items::Lowering;
use crate::resolve::Resolver;

impl Checker<'_> {
    /// `Name(...)`, where no function has that name.
    pub(super) fn cast_by_name(&mut self, name: Ident, span: Span, node: Node) -> Option<ExprId> {
        let Some(element) = find_type(self.db, self.class, name.name) else {
            self.unknown_function(name, span);
            self.discard(node.parts().skip(1));
            return None;
        };
        self.cast(element.into(), node)
    }

    /// `class<Pawn>(X)`
    pub(super) fn class_cast(&mut self, node: Node) -> Option<ExprId> {
        let mut lowering = Lowering::new("");
        let path = lowering.path(node.child(Kind::Path)?)?;
        let limit = Resolver { db: self.db, class: self.class, findings: &mut lowering.findings }
            .class_named(path);
        self.adopt_findings(lowering);
        self.cast(limit.map_or(Type::ERROR, |limit| Element::Class(limit).into()), node)
    }

    /// The first part of `node` names the type, and the rest are the arguments.
    pub(super) fn cast(&mut self, to: Type, node: Node) -> Option<ExprId> {
        let mut arguments = node.parts().skip(1);
        let (Some(argument), None) = (arguments.next(), arguments.next()) else {
            let finding = self.report(
                Code::BadArguments,
                node.span,
                format!("a cast to `{}` takes one value", self.show(to)),
            );
            if matches!(to.element, Element::Struct(_)) {
                finding.help("a struct has no constructor: set the members of a local, or use `vect(X, Y, Z)` or `rot(P, Y, R)`");
            }
            self.discard(node.parts().skip(1));
            return None;
        };
        let value = self.expr(argument, Expect::Nothing);
        let from = self.ty(value);
        if from.is_error() || to.is_error() {
            return Some(self.add(ExprKind::Error, to));
        }
        if self.is_needless(value, to) {
            let (found, wanted) = (self.show(from), self.show(to));
            let message = if from == to {
                format!("this is already `{found}`")
            } else {
                format!("a `{found}` is already a `{wanted}`")
            };
            self.report(Code::NeedlessCast, node.span, message)
                .help("remove the cast: Epic's compiler refuses it");
        }
        let cast = match self.cast_if_possible(value, to) {
            Some(cast) if self.ty(cast) == to && cast != value => cast,
            Some(same) => self.add(ExprKind::Retype(same), to),
            None => {
                let (found, wanted) = from.show_both(to, self.db);
                let finding = match (from.scalar(), to.element) {
                    (Some(Element::Object(_)), Element::Object(_))
                    | (Some(Element::Class(_)), Element::Class(_)) => self
                        .report(
                            Code::BadCast,
                            node.span,
                            format!("a `{found}` is never a `{wanted}`"),
                        )
                        .note("neither class extends the other"),
                    _ => self.report(
                        Code::BadCast,
                        node.span,
                        format!("`{found}` cannot be converted to `{wanted}`"),
                    ),
                };
                if let (Some(Element::Class(_)), Element::Object(_)) = (from.scalar(), to.element) {
                    finding.help(format!("a class is cast with `class<{wanted}>(...)`"));
                }
                self.add(ExprKind::Error, to)
            }
        };
        Some(cast)
    }

    fn is_needless(&self, value: ExprId, to: Type) -> bool {
        let (db, Expr { kind, ty: from }) = (self.db, &self.body[value]);
        match (from.scalar(), to.element) {
            _ if self.is_privileged => false,
            (Some(Element::Object(from)), Element::Object(to)) => {
                extends(db, from, to)
                    && !lineage(db, from).is_interface
                    && !is_in_doubt(db, from, to)
            }
            // A literal has no type of its own until it is used.
            _ if matches!(kind, ExprKind::Literal(_)) => false,
            (
                Some(from),
                Element::Bool
                | Element::Byte
                | Element::Int
                | Element::Float
                | Element::String
                | Element::Name
                | Element::Struct(_),
            ) => from == to.element,
            _ => false,
        }
    }
}
