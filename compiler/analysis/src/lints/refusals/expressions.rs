//! What Epic's compiler refuses in expressions and locals.

use quern_syntax::{Repair, Span};
use quern_target::language::Extension;

use crate::body::*;
use crate::classes::{extends, lineage};
use crate::lints::BodyLints;
use crate::lints::delegates::{mismatched, show_signatures};
use crate::literal::Literal;
use crate::members::{own_function, struct_distance};
use crate::types::{Element, Shape, Type};

/// The most characters that a string literal can have.
const STRING_SIZE: usize = 1023;

impl BodyLints<'_> {
    pub(in crate::lints) fn refused_locals(&mut self, places: impl Iterator<Item = Option<Span>>) {
        for (local, span) in self.body.locals.iter().zip(places) {
            if let Some(span) = span {
                self.findings.refused_declarator(span.into(), local);
                self.findings.refuse_later_type(self.db, self.body.class, span.into(), local.ty);
            }
        }
    }

    pub(in crate::lints) fn refused_expression(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Literal(ref literal) => self.refused_literal(literal, expr.span),
            ExprKind::Call(call) if self.body[call].form != CallForm::Operator => {
                self.refused_arguments(call)
            }
            ExprKind::Convert { value, is_written: true, .. } => self.needless_cast(value, expr),
            ExprKind::Equal { left, right, .. } => {
                if let Some(pair) = mismatched(self.db, [self.body[left].ty, self.body[right].ty]) {
                    show_signatures(
                        self.db,
                        pair,
                        self.findings
                            .refuse(expr.span, "to compare delegates of different signatures"),
                    );
                }
            }
            ExprKind::Array { method: ArrayMethod::RandomizeOrder, .. } => {
                self.findings.need_extension(
                    self.db,
                    Extension::RandomizeOrder,
                    expr.span,
                    "`RandomizeOrder`",
                );
            }
            ExprKind::Array { array, method: ArrayMethod::Find(_) }
                if matches!(self.body[array].ty.element, Element::Struct(_)) =>
            {
                self.findings
                    .refuse(expr.span, "to search an array for a whole struct")
                    .help("search by a member: `Find('Member', Value)`");
            }
            _ => {}
        }
    }

    fn refused_literal(&mut self, literal: &Literal, span: Span) {
        let written = || span.of(self.text);
        match *literal {
            Literal::Float(_)
                if let digits = written().trim_start_matches(['-', '+', ' '])
                    && digits.starts_with('.') =>
            {
                let start = span.end - digits.len() as u32;
                let dot = Span { start, end: start + 1 };
                self.findings
                    .refuse(dot, "a number that starts with a dot")
                    .help("write `0` before it")
                    .repair = Some(Repair::Replace("0."));
            }
            Literal::Name(_)
                if let Some(name) =
                    written().strip_prefix('\'').and_then(|it| it.strip_suffix('\'')) =>
            {
                if let Some(illegal) = name
                    .chars()
                    .find(|&c| !c.is_ascii_alphanumeric() && !matches!(c, '_' | ' ' | '-'))
                {
                    self.findings
                        .refuse(span, format_args!("`{illegal}` in a name"))
                        .help("convert a string instead: `name(\"...\")`");
                }
            }
            Literal::String(ref text)
                if text.len() > STRING_SIZE && text.chars().count() > STRING_SIZE =>
            {
                self.findings
                    .refuse(
                        span,
                        format_args!("a string literal of more than {STRING_SIZE} characters"),
                    )
                    .help("join shorter ones with `$`");
            }
            _ => {}
        }
    }

    /// Epic's compiler finds a bare enum value by the type of what stands on its left.
    pub(in crate::lints) fn bare_enum_value_on_left(&mut self, left: ExprId) {
        let Expr {
            kind: ExprKind::Constant { source: ConstantSource::EnumValue(enumeration), .. },
            span,
            ..
        } = self.body[left]
        else {
            return;
        };
        let value = span.of(self.text);
        if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            self.findings
                .refuse(span, "a bare enum value on the left of a comparison")
                .help(format!("write `{}.{value}`, or swap the two sides", enumeration.name));
        }
    }

    fn refused_arguments(&mut self, call: CallId) {
        let (db, id) = (self.db, self.body[call].function);
        for (position, &argument) in self.body.arguments(call).iter().enumerate() {
            match argument {
                Argument::NarrowerReference { variable, ty, .. } => {
                    let is_interface = |ty: Type| matches!(ty.element, Element::Object(class) if lineage(db, class).is_interface);
                    if is_interface(ty) != is_interface(self.body[variable].ty) {
                        self.findings
                            .refuse(
                                self.body[variable].span,
                                "to convert an `out` argument between an interface and an object",
                            )
                            .says(format_args!(
                                "Call to '{}': Type mismatch in parameter {}",
                                id.name,
                                position + 1
                            ))
                            .help(format!(
                                "pass a local of type `{}`, and copy it afterwards",
                                ty.show(db)
                            ));
                    }
                }
                Argument::Reference(variable)
                    if let ExprKind::Element { array, .. } = self.body[variable].kind
                        && self.body[array].ty.shape == Shape::Dynamic =>
                {
                    let param = own_function(db, id.class, id.key().lookup())
                        .map(|function| function.params[position]);
                    if param.is_some_and(|param| param.flags.is_written_by_callee()) {
                        let what = "an element of a dynamic array as an `out` argument";
                        if let Some(finding) = self.findings.need_extension(
                            db,
                            Extension::ElementAsOutArgument,
                            self.body[variable].span,
                            what,
                        ) {
                            finding.help("pass a local, and copy it afterwards");
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn needless_cast(&mut self, value: ExprId, cast: &Expr) {
        let (db, from) = (self.db, self.body[value].ty);
        let (found, wanted) = (|| from.show(db), || cast.ty.show(db));
        let message = match (from.element, cast.ty.element) {
            (Element::Struct(from), Element::Struct(to))
                if struct_distance(db, from, to).is_some() =>
            {
                format!("No need to cast '{}' to itself", found())
            }
            (Element::Class(from), Element::Class(to)) if extends(db, from, to) => {
                format!("Cast from '{}' to '{}' is unneccessary", from.name(db), to.name(db))
            }
            _ => return,
        };
        self.findings
            .refuse(cast.span, format_args!("a cast of a `{}` to `{}`", found(), wanted()))
            .says(message)
            .help("remove the cast");
    }
}
