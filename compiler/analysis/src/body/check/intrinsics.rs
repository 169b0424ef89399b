//! Forms that the language builds in: `vect`, `rot`, `ArrayCount`, `NameOf` and `new`.

use quern_text::known;

use super::calls::Callee;
use super::expressions::{Expect, without_brackets};
use super::*;
use crate::classes::core;
use crate::literal;
use crate::members::{Value, find_function, find_state, find_value};
use crate::resolve::primitive;
use crate::types::Shape;

impl Checker<'_> {
    /// `None` if `word(...)` is an ordinary call.
    pub(super) fn intrinsic(&mut self, word: Name, node: Node) -> Option<ExprId> {
        let form = match word {
            known::VECT | known::ROT => Self::spatial_literal,
            known::ARRAYCOUNT => Self::array_count,
            known::NAMEOF => Self::name_of,
            _ => {
                let to = primitive(self.db, word)
                    .filter(|_| find_function(self.db, self.class, word).is_none())?;
                return Some(self.cast(to.into(), node).unwrap_or_else(|| self.error()));
            }
        };
        find_function(self.db, self.class, word)
            .is_none()
            .then(|| form(self, node).unwrap_or_else(|| self.error()))
    }

    fn spatial_literal(&mut self, node: Node) -> Option<ExprId> {
        if let Some(literal) = literal::plain(node) {
            return Some(self.literal(literal));
        }
        let mut parts = node.parts();
        let word = parts.next()?;
        let numbers: Vec<_> = parts.clone().map(|part| self.number_constant(part)).collect();
        if let [Some(x), Some(y), Some(z)] = &numbers[..] {
            return Some(self.literal(literal::spatial(word.name(), [x, y, z])?));
        }
        let culprit =
            parts.zip(&numbers).find(|(_, number)| number.is_none()).filter(|_| numbers.len() == 3);
        self.report(
            Code::BadLiteral,
            culprit.map_or(node.span, |(part, _)| part.span),
            format!("`{}` takes three plain numbers", word.text()),
        )
        .help("to compute a value, set the members of a local one by one");
        None
    }

    fn number_constant(&self, node: Node) -> Option<Literal> {
        let literal =
            literal::plain(node).or_else(|| match find_value(self.db, self.class, node.name())? {
                Value::Const(_, crate::items::ConstValue::Literal(literal)) => Some(literal),
                _ => None,
            });
        literal.filter(|literal| literal.as_float().is_some())
    }

    /// The one argument of a form that does not evaluate it, so that it needs no object.
    fn unevaluated(&mut self, node: Node) -> Option<(ExprId, Span)> {
        let mut parts = node.parts();
        let word = parts.next()?;
        let (Some(argument), None) = (parts.next(), parts.next()) else {
            self.report(Code::BadArguments, node.span, format!("`{}` takes one name", word.text()));
            return None;
        };
        let outer = (std::mem::replace(&mut self.is_static, false), self.effects);
        let value = self.expr(argument, Expect::Nothing);
        (self.is_static, self.effects) = outer;
        if let ExprKind::Local(local) = self.body[value].kind {
            self.uses[local.0 as usize].writes += 1;
        }
        (!self.ty(value).is_error()).then_some((value, argument.span))
    }

    fn array_count(&mut self, node: Node) -> Option<ExprId> {
        let (array, span) = self.unevaluated(node)?;
        let ty = self.ty(array);
        if let Shape::Fixed(length) = ty.shape {
            return Some(self.literal(Literal::Int(length as i32)));
        }
        let finding = self.report(
            Code::TypeMismatch,
            span,
            format!("`ArrayCount` takes a static array, and this is `{}`", self.show(ty)),
        );
        if ty.shape == Shape::Dynamic {
            finding.help("a dynamic array has `.Length`");
        }
        None
    }

    fn name_of(&mut self, node: Node) -> Option<ExprId> {
        let word = without_brackets(node.parts().nth(1).unwrap_or(node));
        if let Some(state) = (word.kind == Kind::Ident)
            .then(|| find_state(self.db, self.class, word.name()))
            .flatten()
        {
            return Some(self.literal(Literal::Name(state.name)));
        }
        let (value, span) = self.unevaluated(node)?;
        let last = if word.kind == Kind::Member { word.parts().last()? } else { word };
        let name = match self.body[value].kind {
            _ if last.kind != Kind::Ident => {
                self.report(Code::BadArguments, span, "`NameOf` takes a variable or a function");
                return None;
            }
            ExprKind::Bind(call) => self.body[call].function.name,
            ExprKind::Field { field, .. } if field.name.name == last.name() => field.name,
            _ => last.ident(),
        };
        Some(self.literal(Literal::Name(name)))
    }

    /// `new(Outer, "Name", Flags) Class (Template)`
    pub(super) fn new_object(&mut self, node: Node) -> Option<ExprId> {
        let db = self.db;
        let object = Type::from(Element::Object(core(db).object));
        let mut operands = NewOperands::default();
        let mut given = node.child(Kind::NewArguments).into_iter().flat_map(Node::parts);
        let slots = [
            (&mut operands.outer, object),
            (&mut operands.name, Type::STRING),
            (&mut operands.flags, Type::INT),
        ];
        for ((slot, ty), argument) in
            slots.into_iter().zip(&mut given).filter(|(_, argument)| argument.kind != Kind::Omitted)
        {
            *slot = Some(self.expr_as(argument, ty, None));
        }
        if let Some(surplus) = given.next() {
            self.report(
                Code::BadArguments,
                surplus.span,
                "`new` takes only an outer object, a name and flags",
            );
        }
        let class_node = node.parts().find(|part| part.kind != Kind::NewArguments)?;
        let (class, template) = self.class_and_template(class_node)?;
        operands.template = template.map(|template| self.expr_as(template, object, None));
        self.effects += 1;
        match self.ty(class).scalar() {
            Some(Element::Class(made)) => Some(self.add(
                ExprKind::New { class, operands: Box::new(operands) },
                Element::Object(made).into(),
            )),
            Some(Element::Error) => None,
            _ => {
                self.report(
                    Code::TypeMismatch,
                    class_node.span,
                    format!("`new` takes a class, and this is `{}`", self.show(self.ty(class))),
                );
                None
            }
        }
    }

    /// Brackets after a class hold a template, and those after a function or a type its arguments.
    fn class_and_template<'a>(&mut self, node: Node<'a>) -> Option<(ExprId, Option<Node<'a>>)> {
        if node.kind != Kind::Call {
            return Some((self.expr(node, Expect::Nothing), None));
        }
        let mut parts = node.parts();
        let callee = parts.next()?;
        match self.callee(callee, |ty| matches!(ty.scalar(), Some(Element::Class(_)))) {
            Callee::Value(class) => {
                let template = parts.next().filter(|template| template.kind != Kind::Omitted);
                if let Some(surplus) = parts.next() {
                    self.report(
                        Code::BadArguments,
                        surplus.span,
                        "a class has no constructor: the brackets hold at most a template",
                    );
                }
                Some((class, template))
            }
            Callee::Unknown(name)
                if let Some(Element::Object(_)) =
                    crate::globals::find_type(self.db, self.class, name.name) =>
            {
                self.report(Code::TypeMismatch, callee.span, "`new` takes a class as a value")
                    .help(format!("write `new class'{name}'`"));
                None
            }
            other => Some((self.call_of(other, callee, node)?, None)),
        }
    }
}
