//! Labels, and whether a function can end without returning.

use super::*;
use crate::diagnostic::Among;

impl Checker<'_> {
    pub(super) fn report_missing_return(&mut self, function: &Function, statements: &[Statement]) {
        let does_something =
            statements.iter().any(|s| !matches!(s.kind, StatementKind::DefaultValue { .. }));
        if function.result == Type::VOID || !does_something || !self.reaches_end(statements) {
            return;
        }
        let message = format!("`{}` can end without returning a value", function.name.name);
        let help = format!("end it with a `return` of type `{}`", self.show(function.result));
        self.findings.add(Code::MissingReturn, function.name.declaration(), message).help(help);
    }

    fn reaches_end(&self, block: &[Statement]) -> bool {
        let is_true = |condition: &Condition| {
            matches!(self.body[condition.test].kind, ExprKind::Literal(Literal::Bool(true)))
        };
        let is_false = |condition: &Condition| {
            matches!(self.body[condition.test].kind, ExprKind::Literal(Literal::Bool(false)))
        };
        block.iter().fold(true, |reached, statement| match &statement.kind {
            StatementKind::Label(_) | StatementKind::Case(_) => true,
            _ if !reached => false,
            StatementKind::If { arms, otherwise } => {
                arms.iter().any(|(_, arm)| self.reaches_end(arm)) || self.reaches_end(otherwise)
            }
            StatementKind::While { condition, body, .. } => {
                !condition.as_ref().is_none_or(is_true) || breaks(body)
            }
            StatementKind::Do { body, until } => {
                !until.as_ref().is_none_or(is_false) && self.reaches_end(body) || breaks(body)
            }
            StatementKind::Switch { has_default, body, .. } => {
                !has_default || self.reaches_end(body) || breaks(body)
            }
            StatementKind::Assert(test) => !is_false(&Condition { offset: 0, test: *test }),
            StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Return(_)
            | StatementKind::Goto(_) => false,
            _ => true,
        })
    }

    pub(super) fn report_unknown_labels(&mut self) {
        for (label, span) in std::mem::take(&mut self.gotos) {
            if !self.labels.contains_key(&label.name) && !self.has_syntax_errors {
                let text = self.text;
                let near = self
                    .labels
                    .values()
                    .take_while(|_| self.labels.len() <= crate::limits::DIAGNOSTICS);
                let labels = near.map(|span| quern_text::Ident::new(span.of(text))).collect();
                self.report(
                    Code::UnknownLabel,
                    span,
                    format!("this function has no label `{label}`"),
                )
                .misspelt(label, Among::Listed(labels));
            }
        }
    }
}

/// Whether a `break` that can be reached leaves the loop or `switch` of this body.
fn breaks(body: &[Statement]) -> bool {
    let mut after_jump = false;
    body.iter().any(|statement| {
        let is_dead =
            std::mem::replace(&mut after_jump, matches!(statement.kind, StatementKind::Return(_)));
        match &statement.kind {
            StatementKind::Break => !is_dead,
            StatementKind::If { arms, otherwise } => {
                arms.iter().any(|(_, arm)| breaks(arm)) || breaks(otherwise)
            }
            _ => false,
        }
    })
}
