//! Finds `if (Condition);`, which governs nothing.

use quern_syntax::ast::{self, IfPart, StatementForm};
use quern_syntax::{Repair, Span};

use super::BodyLints;
use crate::Code;

impl BodyLints<'_> {
    pub(super) fn empty_if(&mut self, statement: ast::Statement, next: Option<ast::Statement>) {
        let Some((test, semicolon)) = ends_with_empty_arm(statement, self.text) else { return };
        let finding = self.findings.add(
            Code::EmptyIf,
            semicolon,
            "this `;` ends the `if`, which therefore governs nothing",
        );
        finding.help("remove the `;`");
        finding.unless_macro_in = Some(Span { start: test.end, end: semicolon.end });
        // Only before braces is it sure that the next statement was meant to be governed.
        let precedes_block =
            next.is_some_and(|next| matches!(next.form(), StatementForm::Block(_)));
        finding.repair = precedes_block.then_some(Repair::Remove);
    }
}

/// The last condition of an `if` and the lone `;` after it. Before an `else`, such a `;` is meant.
pub(super) fn ends_with_empty_arm(statement: ast::Statement, text: &str) -> Option<(Span, Span)> {
    let StatementForm::If(chain) = statement.form() else { return None };
    // Most end with a brace, which is quicker to see than their last arm.
    statement.span().of(text).strip_suffix(';')?;
    let IfPart::Arm(test, body) = chain.parts().last()? else { return None };
    (body.span().of(text) == ";").then(|| (test.span(), body.span()))
}
