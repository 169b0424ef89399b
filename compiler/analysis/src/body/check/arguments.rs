//! Arguments against parameters.

use smallvec::SmallVec;

use super::calls::Target;
use super::expressions::Expect;
use super::*;
use crate::classes::{extends, is_in_doubt, lineage};
use crate::conversions::{self, interchangeable};
use crate::diagnostic::{At, Declaration};
use crate::signatures::Variable;
use crate::types::Shape;

impl<'db> Checker<'db> {
    /// `node` is the call. `first` is its first argument, if that has been checked already.
    pub(super) fn checked_call(
        &mut self,
        target: &Target<'db>,
        node: Node,
        mut first: Option<ExprId>,
    ) -> Option<CallId> {
        let function = target.function;
        self.effects += 1;
        let mut nodes = node.parts().skip(1);
        if function.is(Flags::UNREADABLE) {
            self.discard(nodes.skip(usize::from(first.is_some())));
            return None;
        }
        if !self.has_right_count(function, node) {
            self.discard(nodes.skip(usize::from(first.is_some())));
            return None;
        }
        let mut arguments: SmallVec<[Argument; 8]> = SmallVec::new();
        for param in &function.params {
            let argument = match nodes.next().filter(|node| node.kind != Kind::Omitted) {
                None => Argument::Omitted,
                Some(node) if !param.flags.contains(Flags::OUT) => {
                    Argument::Value(self.argument_value(node, first.take(), function, param))
                }
                Some(node) => {
                    let value =
                        first.take().unwrap_or_else(|| self.expr(node, Expect::Type(param.ty)));
                    match self.yielded_class(function, param, &arguments) {
                        Some(_)
                            if arguments.iter().any(|argument| {
                                matches!(argument, Argument::Value(ExprId::ERROR))
                            }) =>
                        {
                            Argument::Value(ExprId::ERROR)
                        }
                        Some(class) => self.iterator_variable(value, class, node.span),
                        None => self.reference(value, node.span, function, param),
                    }
                }
            };
            arguments.push(argument);
        }
        Some(self.add_call_with(target, &arguments))
    }

    pub(super) fn add_call_with(&mut self, target: &Target, arguments: &[Argument]) -> CallId {
        self.is_broken |= target.function.is_broken();
        let start = self.body.arguments.len() as u32;
        self.body.arguments.extend_from_slice(arguments);
        self.add_call(target.call(start..self.body.arguments.len() as u32))
    }

    /// With one missing or one too many, the others would be held against the wrong parameters.
    fn has_right_count(&mut self, function: &Function, node: Node) -> bool {
        let (name, mut nodes) = (function.name.name, node.parts().skip(1));
        let mut missing = None;
        for param in &function.params {
            let given = nodes.next();
            if given.is_none_or(|node| node.kind == Kind::Omitted)
                && !param.flags.contains(Flags::OPTIONAL)
            {
                missing = missing.or(Some(param));
            }
        }
        let (span, message) = match (missing, nodes.find(|node| node.kind != Kind::Omitted)) {
            (Some(param), _) => {
                let callee = node
                    .parts()
                    .next()
                    .map_or(node.span, |callee| callee.parts().last().unwrap_or(callee).span);
                (
                    callee.to(node.span),
                    format!("this call of `{name}` lacks its argument `{}`", param.name),
                )
            }
            (None, Some(surplus)) => match function.params.len() {
                0 => (surplus.span, format!("`{name}` takes no arguments")),
                1 => (surplus.span, format!("`{name}` takes only 1 argument")),
                count => (surplus.span, format!("`{name}` takes only {count} arguments")),
            },
            (None, None) => return true,
        };
        let note = format!("it is `{}`", function.show(self.db));
        self.report(Code::BadArguments, span, message)
            .related(function.name.declaration(), "it is declared here")
            .note(note);
        false
    }

    pub(super) fn argument_value(
        &mut self,
        node: Node,
        checked: Option<ExprId>,
        function: &Function,
        param: &Variable,
    ) -> ExprId {
        let expect = if param.flags.contains(Flags::COERCE) {
            Expect::Coerced(param.ty)
        } else {
            Expect::Type(param.ty)
        };
        let value = checked.unwrap_or_else(|| self.expr(node, expect));
        self.passed(value, node.span, function, param)
    }

    /// `value` as the type of a parameter.
    pub(super) fn passed(
        &mut self,
        value: ExprId,
        span: Span,
        function: &Function,
        param: &Variable,
    ) -> ExprId {
        let coerced = param
            .flags
            .contains(Flags::COERCE)
            .then(|| self.cast_if_possible(value, param.ty))
            .flatten();
        coerced
            .unwrap_or_else(|| self.coerce(value, param.ty, span, Some(param_at(function, param))))
    }

    pub(super) fn reference(
        &mut self,
        value: ExprId,
        span: Span,
        function: &Function,
        param: &Variable,
    ) -> Argument {
        let (db, ty) = (self.db, self.ty(value));
        let is_alike = interchangeable(ty, param.ty);
        if param.flags.contains(Flags::CONST) {
            return match is_alike && self.body.is_place(value) {
                true => Argument::Reference(value),
                false => Argument::Copied {
                    value: self.passed(value, span, function, param),
                    ty: param.ty,
                    update: None,
                },
            };
        }
        let findings = self.findings.0.len();
        if !self.modify(value, span) {
            if let Some(finding) = self.findings.0.get_mut(findings) {
                finding.related(
                    param_at(function, param),
                    "this is an `out` parameter, so the call changes its argument",
                );
            }
            return Argument::Value(self.error());
        }
        if is_alike {
            return Argument::Reference(value);
        }
        // A variable for a narrower object is given a copy, and keeps what comes back only if it fits.
        let is_reference = matches!(ty.element, Element::Object(_) | Element::Class(_))
            && !matches!(ty.shape, Shape::Fixed(_));
        if is_reference
            && conversions::implicit(db, ty, param.ty).is_some()
            && let Some(input) = self.converted(value, param.ty)
        {
            let current = self.add(ExprKind::Current, param.ty);
            return Argument::Copied {
                value: input,
                ty: param.ty,
                update: Some((value, self.add(ExprKind::Cast(current), ty))),
            };
        }
        let (wanted, found) = param.ty.show_both(ty, db);
        self.report(
            Code::TypeMismatch,
            span,
            format!("expected a variable of type `{wanted}`, found `{found}`"),
        )
        .related(param_at(function, param), "an `out` parameter takes no conversion")
        .help(format!("pass a local of type `{wanted}`, and copy it afterwards"));
        Argument::Value(self.error())
    }

    /// An iterator's `out` object is of the class that is passed just before it.
    fn yielded_class(
        &self,
        function: &Function,
        param: &Variable,
        earlier: &[Argument],
    ) -> Option<Class> {
        let Element::Object(declared) =
            param.ty.scalar().filter(|_| function.is(Flags::ITERATOR))?
        else {
            return None;
        };
        match earlier.first() {
            Some(&Argument::Value(class))
                if let Some(Element::Class(class)) = self.ty(class).scalar() =>
            {
                Some(class)
            }
            _ => Some(declared),
        }
    }

    fn iterator_variable(&mut self, variable: ExprId, yielded: Class, span: Span) -> Argument {
        let db = self.db;
        let suits = match self.ty(variable).scalar() {
            Some(Element::Object(held)) => {
                extends(db, yielded, held)
                    || lineage(db, held).is_interface
                    || is_in_doubt(db, held, yielded)
            }
            other => other == Some(Element::Error),
        };
        if self.modify(variable, span) && !suits {
            let (given, held) =
                Type::from(Element::Object(yielded)).show_both(self.ty(variable), db);
            self.report(
                Code::TypeMismatch,
                span,
                format!("the loop gives `{given}`, and this variable is `{held}`"),
            )
            .help("pass the variable's class to the iterator");
        }
        Argument::Reference(variable)
    }
}

fn param_at(function: &Function, param: &Variable) -> At {
    At::Declaration(function.name.class, Declaration::Part(function.name.key(), param.name.name))
}
