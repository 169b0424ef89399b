//! The entry to all expressions, with literals and indexing.

use quern_syntax::parser::Fixity;
use quern_text::{Ident, known};

use super::*;
use crate::classes::{core, resolve_class};
use crate::diagnostic::At;
use crate::globals::find_type;
use crate::items::ConstValue;
use crate::literal;
use crate::members::inherited_type;
use crate::resolve::unknown_class;
use crate::types::Shape;

/// What the surroundings of an expression say about its type.
#[derive(Clone, Copy)]
pub(super) enum Expect {
    Nothing,
    /// It is compared with this, which settles the enum of a bare value and nothing else.
    Like(Type),
    Type(Type),
    /// It is passed to a `coerce` parameter.
    Coerced(Type),
}

impl Expect {
    pub fn element(self) -> Option<Element> {
        match self {
            Expect::Nothing => None,
            Expect::Like(ty) | Expect::Type(ty) | Expect::Coerced(ty) => ty.scalar(),
        }
    }
}

pub(super) fn without_brackets(mut node: Node) -> Node {
    while let (Kind::Parenthesized, Some(inner)) = (node.kind, node.parts().next()) {
        node = inner;
    }
    node
}

impl Checker<'_> {
    pub(super) fn expr(&mut self, node: Node, expect: Expect) -> ExprId {
        let expr = match node.kind {
            Kind::Ident => Some(self.name(node, expect)),
            Kind::Member => self.member(node),
            Kind::Call => self.call(node),
            Kind::Chain => self.chain(node, None, expect),
            Kind::Number | Kind::String | Kind::Name => self.token_literal(node),
            Kind::Parenthesized => node.parts().next().map(|inner| self.expr(inner, expect)),
            Kind::Prefix => match literal::plain(node) {
                Some(signed) => Some(self.literal(signed)),
                None => self.unary(node, Fixity::Prefix),
            },
            Kind::Postfix => self.unary(node, Fixity::Postfix),
            Kind::Index => self.index(node),
            Kind::Conditional => self.conditional(node, expect),
            Kind::ObjectLiteral => self.object_literal(node),
            Kind::ClassCast => self.class_cast(node),
            Kind::New => self.new_object(node),
            _ => None,
        };
        expr.unwrap_or_else(|| self.error())
    }

    /// An expression that must have a type. `declared` is what asks for that type.
    pub(super) fn expr_as(&mut self, node: Node, ty: Type, declared: Option<At>) -> ExprId {
        let expr = self.expr(node, Expect::Type(ty));
        self.coerce(expr, ty, node.span, declared)
    }

    /// Checks expressions that have no use because of a mistake, for mistakes of their own.
    pub(super) fn discard<'a>(&mut self, nodes: impl Iterator<Item = Node<'a>>) {
        nodes.for_each(|node| _ = self.expr(node, Expect::Nothing));
        self.is_broken = true;
    }

    fn token_literal(&mut self, node: Node) -> Option<ExprId> {
        /// That of the engine's name table.
        const LONGEST_NAME: usize = 1023;
        if node.kind == Kind::Name && node.quoted().len() > LONGEST_NAME {
            self.report(
                Code::BadLiteral,
                node.span,
                format!("a name holds at most {LONGEST_NAME} characters"),
            );
        }
        Some(self.literal(literal::plain(node)?))
    }

    pub(super) fn type_of_literal(&self, literal: &Literal) -> Type {
        let object = || core(self.db).object;
        let core_struct = |name| inherited_type(self.db, object(), name).unwrap_or(Element::Error);
        Type::single(match *literal {
            Literal::None => Element::None,
            Literal::Bool(_) => Element::Bool,
            Literal::Byte(_) => Element::Byte,
            Literal::Int(_) => Element::Int,
            Literal::Float(_) => Element::Float,
            Literal::String(_) => Element::String,
            Literal::Name(_) => Element::Name,
            Literal::Vector(_) => core_struct(known::VECTOR),
            Literal::Rotator(_) => core_struct(known::ROTATOR),
            Literal::Class(class) => Element::Class(class),
            Literal::Enum(_) => Element::Object(core(self.db).enumeration),
            Literal::Object { class, .. } => Element::Object(class),
        })
    }

    pub(super) fn constant(&mut self, value: ConstValue, span: Span) -> ExprId {
        match value {
            ConstValue::Literal(literal) => Some(self.literal(literal)),
            ConstValue::Object { class, path } => {
                self.object(None, class, span, path.as_str(), span)
            }
            ConstValue::Error => None,
        }
        .unwrap_or_else(|| self.error())
    }

    /// `SoundCue'Pack.Cue'`
    fn object_literal(&mut self, node: Node) -> Option<ExprId> {
        let (class, path) = (node.parts().next()?, node.child(Kind::Name)?);
        let mut words = class.all(Kind::Ident).map(Node::ident);
        let (package, name) = match (words.next(), words.next()) {
            (package @ Some(_), Some(name)) => (package, name),
            _ if class.kind == Kind::Ident => (None, class.ident()),
            _ => {
                self.report(Code::Syntax, path.span, "expected an operator before this name");
                return None;
            }
        };
        self.object(package, name, class.span, path.quoted().trim(), path.span)
    }

    fn object(
        &mut self,
        package: Option<Ident>,
        class: Ident,
        class_span: Span,
        path: &str,
        span: Span,
    ) -> Option<ExprId> {
        let db = self.db;
        let mut parts = path.rsplit('.').map(|part| Ident::new(part.trim()));
        let literal = match class.name {
            known::CLASS => {
                let (name, package) = (parts.next()?, parts.next());
                Literal::Class(self.class_named(package, name, span)?)
            }
            known::ENUM => {
                let (name, owner) = (parts.next()?, parts.next());
                let owner = owner.and_then(|owner| resolve_class(db, self.class, None, owner.name));
                let Some(Element::Enum(enumeration)) =
                    find_type(db, owner.unwrap_or(self.class), name.name)
                else {
                    let among = crate::diagnostic::Among::Types(self.class);
                    self.report(Code::UnknownType, span, format!("cannot find the enum `{name}`"))
                        .misspelt(name, among);
                    return None;
                };
                Literal::Enum(enumeration)
            }
            _ => Literal::Object {
                class: self.class_named(package, class, class_span)?,
                path: Ident::new(path),
            },
        };
        Some(self.literal(literal))
    }

    pub(super) fn class_named(
        &mut self,
        package: Option<Ident>,
        name: Ident,
        span: Span,
    ) -> Option<Class> {
        let class = resolve_class(self.db, self.class, package, name.name);
        if class.is_none() {
            unknown_class(self.db, self.class, package, name, span.into(), &mut self.findings);
        }
        class
    }

    fn index(&mut self, node: Node) -> Option<ExprId> {
        let mut parts = node.parts();
        let (array_node, index_node) = (parts.next()?, parts.next()?);
        let array = self.expr(array_node, Expect::Nothing);
        let (ty, index) = (self.ty(array), self.expr_as(index_node, Type::INT, None));
        if ty.shape == Shape::Single {
            if !ty.is_error() {
                let declared =
                    self.declaration_of(array).map(|at| (at, "it is declared here".to_owned()));
                let finding = self.report(
                    Code::TypeMismatch,
                    array_node.span,
                    format!("only an array has elements, and this is `{}`", self.show(ty)),
                );
                finding.related.extend(declared);
                if ty == Type::STRING {
                    finding.help("take a character with `Mid(Text, Index, 1)`");
                }
            }
            return None;
        }
        Some(self.add(ExprKind::Element { array, index }, ty.element.into()))
    }
}
