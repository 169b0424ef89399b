//! The entry point for all expressions, with literals and indexing.

use quern_text::known;

use super::*;
use crate::classes::{core, resolve_class};
use crate::diagnostic::{Among, At};
use crate::globals::find_type;
use crate::literal;
use crate::members::{Constant, inherited_type};
use crate::resolve::unknown_class;
use crate::types::Shape;

/// What the surroundings of an expression say about its type.
#[derive(Clone, Copy)]
pub enum Expect {
    Nothing,
    /// The expression stands beside a value of this type. That settles which enum a bare enum value
    /// belongs to, and whether a literal is a byte or an int.
    Like(Type),
    /// The same for a branch of a `?:` that must be a number of this type.
    Branch(Type),
    Type(Type),
    /// The expression is passed to a `coerce` parameter of this type.
    Coerced(Type),
    /// The expression is the first operand of one that must be a number of this type.
    Starts(Type),
}

impl Expect {
    pub fn element(self) -> Option<Element> {
        match self {
            Expect::Nothing => None,
            Expect::Like(ty)
            | Expect::Branch(ty)
            | Expect::Type(ty)
            | Expect::Coerced(ty)
            | Expect::Starts(ty) => ty.scalar(),
        }
    }
}

/// The place of the text in a string or name literal.
pub(super) fn inside_quotes(literal: Span) -> Span {
    Span { start: literal.start + 1, end: literal.end - 1 }
}

/// `Class` or `Package.Class`, with its place.
#[derive(Clone, Copy)]
struct ClassName {
    package: Option<Ident>,
    name: Ident,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn expr(&mut self, node: ast::Expr, expect: Expect) -> ExprId {
        self.at(node.span(), |checker| {
            let value = checker.expr_by_form(node, expect).unwrap_or_else(|| checker.missing());
            if checker.is_qualified_enum_value(node, value) {
                value
            } else {
                checker.as_wanted(value, expect)
            }
        })
    }

    #[inline]
    fn expr_by_form(&mut self, node: ast::Expr, expect: Expect) -> Option<ExprId> {
        match node.form() {
            ExprForm::Word(word) => Some(self.name(word, expect)),
            ExprForm::Member(member) => self.member(member),
            ExprForm::Call(call) => self.call(call),
            ExprForm::Chain(_) => self.chain(node, None, expect),
            ExprForm::Number(_) | ExprForm::String(_) => Some(self.literal(literal::plain(node)?)),
            ExprForm::Name(text) => Some(self.name_literal(text, node.span())),
            ExprForm::Parenthesized(brackets) => Some(self.expr(brackets.inner()?, expect)),
            ExprForm::Unary(unary) => match literal::plain(node) {
                Some(signed) => Some(self.literal(signed)),
                None => self.unary(unary),
            },
            ExprForm::Index(index) => self.index(index),
            ExprForm::Conditional(conditional) => self.conditional(conditional, expect),
            ExprForm::ObjectLiteral(object) => self.object_literal(object),
            ExprForm::ClassCast(cast) => self.class_cast(cast),
            ExprForm::New(new) => self.new_object(new),
            ExprForm::Omitted => None,
            ExprForm::Unparsed(unparsed) => {
                self.salvage(unparsed.expressions());
                None
            }
        }
    }

    /// Checks an expression that must have a type. `declared` is the declaration that asks for it.
    pub(super) fn expr_as(&mut self, node: ast::Expr, ty: Type, declared: Option<At>) -> ExprId {
        let expr = self.expr(node, Expect::Type(ty));
        self.coerce(expr, ty, node.span(), declared)
    }

    /// Checks expressions that a mistake has left without a use, for mistakes of their own.
    pub(super) fn discard<'a>(&mut self, nodes: impl Iterator<Item = ast::Expr<'a>>) {
        nodes.for_each(|node| _ = self.expr(node, Expect::Nothing));
        self.body.is_broken = true;
    }

    /// Resolves what it can around a reported mistake, so that an editor still knows those names
    /// and types. It reports nothing, as the text there is likely unfinished.
    pub(super) fn salvage<'a>(&mut self, nodes: impl Iterator<Item = ast::Expr<'a>>) {
        let reported = self.findings.0.len();
        self.discard(nodes);
        self.findings.0.truncate(reported);
    }

    fn name_literal(&mut self, text: &str, span: Span) -> ExprId {
        /// The engine's name table holds no longer name.
        const LONGEST_NAME: usize = 1023;
        if text.len() > LONGEST_NAME {
            let message = format!("a name holds at most {LONGEST_NAME} characters");
            self.report(Code::BadLiteral, span, message);
        }
        self.literal(Literal::Name(literal::name(text)))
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

    /// A use of a class's constant, whose name stands at `span`.
    pub(super) fn constant(&mut self, constant: Constant, through: ExprId, span: Span) -> ExprId {
        self.refer(span, Definition::Const(constant.id));
        let value = self.const_value(constant.value, span);
        self.named_constant(ConstantSource::Const(constant.id), through, value)
    }

    pub(super) fn const_value(&mut self, value: ConstValue, span: Span) -> ExprId {
        let literal = match value {
            ConstValue::Literal(literal) => Some(literal),
            ConstValue::Object { class, path } => {
                self.object(ClassName { package: None, name: class, span }, path.as_str(), span)
            }
            ConstValue::Error => None,
        };
        literal.map(|literal| self.literal(literal)).unwrap_or_else(|| self.missing())
    }

    /// Checks `SoundCue'Pack.Cue'`.
    pub(super) fn object_literal(&mut self, node: ast::ObjectLiteral) -> Option<ExprId> {
        let (class, (path, path_span)) = (node.class()?, node.path()?);
        let package = match class.form() {
            ExprForm::Word(_) => None,
            ExprForm::Member(member) if let Some(package) = member.base()?.to::<ast::Word>() => {
                Some(package.ident())
            }
            _ => {
                self.report(Code::Syntax, path_span, "expected an operator before this name");
                return None;
            }
        };
        let class = ClassName { package, name: class.last_word()?.ident(), span: class.span() };
        let literal = self.object(class, path.trim(), path_span)?;
        let (of_class, of_path) = match literal {
            Literal::Class(named) => (core(self.db).class, Definition::Class(named)),
            Literal::Enum(named) => (core(self.db).enumeration, Definition::Enum(named)),
            Literal::Object { class, .. } => (class, Definition::Asset(class)),
            _ => return None,
        };
        self.refer_along_path(class.span, Definition::Class(of_class));
        match of_path {
            Definition::Asset(_) => self.refer(inside_quotes(path_span), of_path),
            _ => self.refer_along_path(inside_quotes(path_span), of_path),
        }
        Some(self.literal(literal))
    }

    fn object(&mut self, class: ClassName, path: &str, span: Span) -> Option<Literal> {
        let db = self.db;
        // For so short a text, a test of each character is quicker than a search for one.
        let mut parts = path.rsplit(['.']).map(|part| Ident::new(part.trim()));
        Some(match class.name.name {
            known::CLASS => {
                let (name, package) = (parts.next()?, parts.next());
                Literal::Class(self.class_named(ClassName { package, name, span })?)
            }
            known::ENUM => {
                let (name, owner) = (parts.next()?, parts.next());
                let owner = owner.and_then(|owner| resolve_class(db, self.class, None, owner.name));
                let Some(Element::Enum(enumeration)) =
                    find_type(db, owner.unwrap_or(self.class), name.name)
                else {
                    let among = Among::Types(self.class);
                    self.report(Code::UnknownType, span, format!("cannot find the enum `{name}`"))
                        .misspelt(name, among);
                    return None;
                };
                Literal::Enum(enumeration)
            }
            _ => Literal::Object { class: self.class_named(class)?, path: Ident::new(path) },
        })
    }

    fn class_named(&mut self, ClassName { package, name, span }: ClassName) -> Option<Class> {
        let class = resolve_class(self.db, self.class, package, name.name);
        if class.is_none() {
            unknown_class(self.db, self.class, package, name, span.into(), &mut self.findings);
        }
        class
    }

    fn index(&mut self, node: ast::Index) -> Option<ExprId> {
        let (array_node, index_node) = (node.array()?, node.index()?);
        let array = self.expr(array_node, Expect::Nothing);
        let (ty, index) = (self.ty(array), self.expr_as(index_node, Type::INT, None));
        if ty.shape == Shape::Single {
            if !ty.is_error() {
                let declared =
                    self.declaration_of(array).map(|at| (at, "it is declared here".to_owned()));
                let finding = self.report(
                    Code::TypeMismatch,
                    array_node.span(),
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
