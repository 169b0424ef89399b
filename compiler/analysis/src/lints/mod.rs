//! Warnings about code that quern compiles and runs.
//!
//! [`refusals`] finds what Epic's compiler would refuse. The other modules find likely mistakes that
//! it would pass. No lint reads a file that the check has not read, unless it is about to warn.

mod comparisons;
mod defaults;
mod delegates;
mod empty_if;
mod events;
mod names;
mod refusals;
mod spelling;

use quern_syntax::Span;
use quern_syntax::ast::{self, IfPart, StatementForm};

pub use defaults::reads_inherited_defaults;
pub(crate) use defaults::{futile_replacements, unknown_subobject};
pub(crate) use spelling::slip_of;

use crate::body::{ExprKind, Role, Statement, StatementKind, TypedBody};
use crate::db::Db;
use crate::diagnostic::Findings;
use crate::frozen::read_once;
use crate::inputs::Class;
use crate::items::{Items, items};
use crate::signatures::{Signatures, signatures};

/// What the lints of a class's declarations read, and where they report.
struct ClassLints<'db> {
    db: &'db dyn Db,
    class: Class,
    items: &'db Items,
    signatures: &'db Signatures,
    findings: Findings,
}

/// What the lints of one body read, and where they report.
struct BodyLints<'a> {
    db: &'a dyn Db,
    body: &'a TypedBody,
    text: &'a str,
    findings: &'a mut Findings,
}

read_once! {
    pub(crate) fn declaration_lints(db, class) -> Findings {
        let (items, signatures) = (items(db, class), signatures(db, class));
        let mut lints = ClassLints { db, class, items, signatures, findings: Findings::default() };
        lints.refused_header();
        lints.refused_variables();
        lints.refused_functions();
        lints.types_of_later_classes();
        lints.misspelt_events();
        lints.findings
    }
}

/// Adds the warnings of a body that has no mistake.
/// `locals` has the place of each local's name, and `None` for a parameter.
pub(crate) fn lint_body(
    db: &dyn Db,
    body: &TypedBody,
    (root, text): (ast::Body, &str),
    locals: &[Option<Span>],
    findings: &mut Findings,
) {
    let mut lints = BodyLints { db, body, text, findings };
    lints.refused_locals(locals.iter().copied());
    let braces = root.block().filter(|_| body.role != Role::StateCode);
    lints.written_block(braces.unwrap_or(root.as_statements()));
    lints.statements(&body.statements, InForeach::No);
    for expr in &body.exprs {
        lints.refused_expression(expr);
        if let ExprKind::Call(_) = expr.kind {
            lints.unknown_name_argument(expr);
        }
        if let Some(operands) = lints.comparison(expr) {
            lints.bare_enum_value_on_left(operands[0]);
            lints.warn_if_other_enum(operands[0], operands[1], expr.span);
        }
        lints.converted_delegate(expr);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum InForeach {
    Yes,
    No,
}

impl BodyLints<'_> {
    /// Walks the syntax tree, for the lints about what the typed body does not keep.
    fn written_block(&mut self, block: ast::Block) {
        let mut statements = block.statements().peekable();
        while let Some(statement) = statements.next() {
            let next = statements.peek().copied();
            self.written_statement(statement, next);
            next.inspect(|&next| self.refused_sequence(statement, next));
        }
    }

    fn written_statement(&mut self, statement: ast::Statement, next: Option<ast::Statement>) {
        let body = match statement.form() {
            StatementForm::Block(block) => return self.written_block(block),
            StatementForm::If(chain) => {
                self.empty_if(statement, next);
                for IfPart::Arm(_, body) | IfPart::Else(body) in chain.parts() {
                    self.written_statement(body, None);
                }
                return;
            }
            StatementForm::For(repeated) => repeated.body(),
            StatementForm::Do(repeated) => repeated.body(),
            StatementForm::While(headed)
            | StatementForm::Foreach(headed)
            | StatementForm::Switch(headed) => headed.body(),
            _ => None,
        };
        body.inspect(|&body| self.written_statement(body, None));
    }

    fn statements(&mut self, block: &[Statement], in_foreach: InForeach) {
        for statement in block {
            self.refused_statement(statement, in_foreach);
            self.cases_of_other_enums(statement);
            let is_foreach = matches!(
                statement.kind,
                StatementKind::Iterate { .. } | StatementKind::ForEach { .. }
            );
            let inside = if is_foreach { InForeach::Yes } else { in_foreach };
            statement.kind.for_each_block(|block| self.statements(block, inside));
        }
    }
}
