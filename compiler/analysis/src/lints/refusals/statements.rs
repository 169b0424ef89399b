//! What Epic's compiler refuses in statements.

use quern_syntax::ast::{self, StatementForm};
use quern_syntax::{Kind, Span};

use crate::body::{ConversionKind, ExprId, ExprKind, Statement, StatementKind};
use crate::items::{FunctionFlags, VariableFlags};
use crate::lints::empty_if::ends_with_empty_arm;
use crate::lints::{BodyLints, InForeach};
use crate::members::{FieldOrConst, find_value};
use crate::types::Shape;

impl BodyLints<'_> {
    /// Checks a statement that follows another between the same braces.
    pub(in crate::lints) fn refused_sequence(
        &mut self,
        previous: ast::Statement,
        statement: ast::Statement,
    ) {
        if !matches!(statement.syntax().kind, Kind::Block | Kind::Case) {
            return;
        }
        let start = Span { end: statement.span().start + 1, ..statement.span() };
        match (previous.form(), statement.form()) {
            // The warning about `if (Condition);` says more.
            (StatementForm::If(_), StatementForm::Block(_))
                if ends_with_empty_arm(previous, self.text).is_some() => {}
            (_, StatementForm::Block(_)) => {
                self.findings
                    .refuse(start, "braces that belong to no statement")
                    .help("remove them");
            }
            (StatementForm::DefaultCase, StatementForm::Case(_)) => {
                self.findings
                    .refuse(statement.span(), "a `case` right after `default`")
                    .says("'class' is not allowed here")
                    .help("put `default` last");
            }
            _ => {}
        }
    }

    pub(in crate::lints) fn refused_statement(
        &mut self,
        statement: &Statement,
        in_foreach: InForeach,
    ) {
        match statement.kind {
            StatementKind::Assign { target, .. } => self.refused_assignment(target),
            StatementKind::Evaluate(expr) if in_foreach == InForeach::Yes => {
                if let ExprKind::Call(call) = self.body[expr].kind
                    && self.body[call].flags.contains(FunctionFlags::LATENT)
                {
                    self.findings
                        .refuse(self.body[expr].span, "a latent call inside a `foreach`")
                        .help("use a `for` loop");
                }
            }
            StatementKind::For(ref repeated)
                if repeated.condition.is_none()
                    || repeated.start.is_empty()
                    || repeated.step.is_empty() =>
            {
                let keyword =
                    Span { end: statement.span.start + "for".len() as u32, ..statement.span };
                self.findings
                    .refuse(keyword, "a `for` that leaves out one of its three parts")
                    .help("use `while`");
            }
            StatementKind::ForEach { element, .. } => {
                if let ExprKind::Convert { kind: ConversionKind::Primitive, .. } =
                    self.body[element.value].kind
                {
                    self.findings.refuse(
                        self.body[element.target].span,
                        "a loop variable of another type than the elements",
                    );
                }
            }
            _ => {}
        }
    }

    fn refused_assignment(&mut self, target: ExprId) {
        let span = self.body[target].span;
        if matches!(self.body[target].ty.shape, Shape::Fixed(_)) {
            self.findings
                .refuse(span, "to assign a whole static array")
                .says("Array mismatch in '='")
                .help("copy the elements in a loop");
        }

        let mut variable = target;
        while let ExprKind::StructField { of: whole, .. }
        | ExprKind::Element { array: whole, .. }
        | ExprKind::Length(whole) = self.body[variable].kind
        {
            variable = whole;
        }
        if let ExprKind::Default { field, .. } = self.body[variable].kind
            && let Some(FieldOrConst::Field(_, declared)) =
                find_value(self.db, field.class, field.name.name)
            && !declared.flags.intersects(VariableFlags::CONFIG | VariableFlags::GLOBAL_CONFIG)
            // Stand-ins run only in quern, and have no other place to keep what they know.
            && !quern_text::stand_ins::holds_stand_ins(field.class.name(self.db).as_str())
        {
            self.findings
                .refuse(
                    span,
                    format_args!(
                        "to change the default of `{}`, which is no config variable",
                        field.name
                    ),
                )
                .says("can't set defaults of non-config properties");
        }
    }
}
