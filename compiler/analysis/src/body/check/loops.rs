//! Loops.

use super::calls::Callee;
use super::expressions::{Expect, without_brackets};
use super::*;
use crate::types::Shape;

impl Checker<'_> {
    fn loop_body(&mut self, node: Option<Node>) -> Block {
        self.loops += 1;
        let body = self.optional_block(node);
        self.loops -= 1;
        body
    }

    /// The first part of the `for` goes before it, in `block`.
    pub(super) fn for_loop(&mut self, node: Node, block: &mut Block) -> Option<StatementKind> {
        let mut parts = node.parts();
        self.statement(parts.next()?, block);
        let condition =
            parts.next().filter(|test| test.kind != Kind::Omitted).map(|test| self.condition(test));
        let step = self.optional_block(parts.next());
        Some(StatementKind::While { condition, step, body: self.loop_body(parts.next()) })
    }

    pub(super) fn while_loop(&mut self, node: Node) -> Option<StatementKind> {
        let mut parts = node.parts();
        let condition = Some(self.condition(parts.next()?));
        Some(StatementKind::While {
            condition,
            step: Block::new(),
            body: self.loop_body(parts.next()),
        })
    }

    pub(super) fn do_loop(&mut self, node: Node) -> StatementKind {
        let mut parts = node.parts();
        let body = self.loop_body(parts.next());
        StatementKind::Do { body, until: parts.next().map(|test| self.condition(test)) }
    }

    pub(super) fn foreach_loop(&mut self, node: Node) -> Option<StatementKind> {
        let mut parts = node.parts();
        let mut statement = self.foreach_header(without_brackets(parts.next()?));
        let checked = self.loop_body(parts.next());
        if let Some(StatementKind::Iterate { body, .. } | StatementKind::ForEach { body, .. }) =
            &mut statement
        {
            *body = checked;
        }
        statement
    }

    fn foreach_header(&mut self, node: Node) -> Option<StatementKind> {
        if node.kind != Kind::Call {
            if !self.has_syntax_errors {
                self.report(Code::Syntax, node.span, "`foreach` needs a variable for the elements")
                    .help("write `foreach Array(Item)`, or call an iterator");
            }
            return None;
        }
        let mut arguments = node.parts();
        let source = arguments.next()?;
        match self.callee(source, |ty| ty.shape == Shape::Dynamic) {
            Callee::Function(target) if target.function.is(Flags::ITERATOR) => {
                let call = self.checked_call(&target, node, None)?;
                return Some(StatementKind::Iterate { call, body: Block::new() });
            }
            Callee::Value(array) if self.ty(array).shape == Shape::Dynamic => {
                return self.foreach_element(array, node);
            }
            Callee::Function(target) => {
                self.report(
                    Code::Misplaced,
                    source.span,
                    format!(
                        "`{}` is no iterator, so `foreach` cannot call it",
                        target.function.name.name
                    ),
                )
                .related(target.function.name.declaration(), "it is declared here");
            }
            Callee::Value(value) if !self.ty(value).is_error() => {
                let message = format!(
                    "`foreach` takes an iterator or a dynamic array, and this is `{}`",
                    self.show(self.ty(value))
                );
                self.report(Code::TypeMismatch, source.span, message);
            }
            Callee::Unknown(name) => self.unknown_function(name, source.span),
            Callee::ArrayMethod(..) => {
                _ = self.report(
                    Code::TypeMismatch,
                    source.span,
                    "`foreach` takes an iterator or a dynamic array",
                )
            }
            Callee::Value(_) => {}
        }
        self.discard(arguments);
        None
    }

    fn foreach_element(&mut self, array: ExprId, node: Node) -> Option<StatementKind> {
        let arguments = node.parts().skip(1);
        if !(1..=2).contains(&arguments.clone().count())
            || arguments.clone().next()?.kind == Kind::Omitted
        {
            self.report(
                Code::BadArguments,
                node.span,
                "`foreach` takes a variable for the element, and may take one for its index",
            );
            return None;
        }
        let sources = [
            (ExprKind::Current, self.ty(array).element.into()),
            (ExprKind::CurrentIndex, Type::INT),
        ];
        let mut assignments = Vec::with_capacity(2);
        for (argument, (kind, ty)) in
            arguments.filter(|argument| argument.kind != Kind::Omitted).zip(sources)
        {
            let target = self.expr(argument, Expect::Nothing);
            if self.modify(target, argument.span) {
                let value = self.add(kind, ty);
                let Some(value) = self.converted(value, self.ty(target)) else {
                    let (given, held) = ty.show_both(self.ty(target), self.db);
                    self.report(
                        Code::TypeMismatch,
                        argument.span,
                        format!("the loop gives `{given}`, and this variable is `{held}`"),
                    );
                    continue;
                };
                assignments.push((target, value));
            }
        }
        Some(StatementKind::ForEach { array, assignments, body: Block::new() })
    }
}
