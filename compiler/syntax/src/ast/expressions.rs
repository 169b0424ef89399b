//! Views of expressions.

use super::*;
use crate::Children;
use crate::parser::Fixity;

/// Any expression. [`Expr::form`] says which.
#[derive(Clone, Copy)]
pub struct Expr<'a>(pub(super) Element<'a>);

#[derive(Clone, Copy)]
pub enum ExprForm<'a> {
    Word(Word<'a>),
    /// A number as it is written, without a sign.
    Number(&'a str),
    /// The text between double quotes, with its escapes as they are written.
    String(&'a str),
    /// The text between single quotes.
    Name(&'a str),
    Member(Member<'a>),
    Call(Call<'a>),
    Chain(Chain<'a>),
    Parenthesized(Parenthesized<'a>),
    Unary(Unary<'a>),
    Index(Index<'a>),
    Conditional(Conditional<'a>),
    ObjectLiteral(ObjectLiteral<'a>),
    ClassCast(ClassCast<'a>),
    New(New<'a>),
    /// An argument that is left out, as in `F(A,, C)`.
    Omitted,
    Unparsed(Unparsed<'a>),
}

views! {
    /// `Base.Name`
    Member: Kind::Member,
    /// `Callee(A, B)`, which may turn out to be a cast.
    Call: Kind::Call,
    /// Operands and binary operators in a row.
    Chain: Kind::Chain,
    Parenthesized: Kind::Parenthesized,
    /// `-A` or `A++`
    Unary: Kind::Prefix | Kind::Postfix,
    /// `Array[Index]`
    Index: Kind::Index,
    /// `Condition ? Then : Otherwise`
    Conditional: Kind::Conditional,
    /// `SoundCue'Pack.Cue'`
    ObjectLiteral: Kind::ObjectLiteral,
    /// `class<Pawn>(Value)`
    ClassCast: Kind::ClassCast,
    /// `new(Outer, Name, Flags) Class`
    New: Kind::New,
}

impl<'a> Expr<'a> {
    #[inline]
    pub fn span(self) -> Span {
        self.0.span
    }

    #[inline]
    pub fn form(self) -> ExprForm<'a> {
        let element = self.0;
        match element.kind {
            Kind::Ident => ExprForm::Word(Word(element)),
            Kind::Number => ExprForm::Number(element.text()),
            Kind::String => ExprForm::String(element.quoted()),
            Kind::Name => ExprForm::Name(element.quoted()),
            Kind::Member => ExprForm::Member(Member(element)),
            Kind::Call => ExprForm::Call(Call(element)),
            Kind::Chain => ExprForm::Chain(Chain(element)),
            Kind::Parenthesized => ExprForm::Parenthesized(Parenthesized(element)),
            Kind::Prefix | Kind::Postfix => ExprForm::Unary(Unary(element)),
            Kind::Index => ExprForm::Index(Index(element)),
            Kind::Conditional => ExprForm::Conditional(Conditional(element)),
            Kind::ObjectLiteral => ExprForm::ObjectLiteral(ObjectLiteral(element)),
            Kind::ClassCast => ExprForm::ClassCast(ClassCast(element)),
            Kind::New => ExprForm::New(New(element)),
            Kind::Omitted => ExprForm::Omitted,
            _ => ExprForm::Unparsed(Unparsed(element)),
        }
    }

    /// The expression as one form, if it has that form.
    #[inline]
    pub fn to<N: Node<'a>>(self) -> Option<N> {
        N::cast(self.0)
    }

    #[inline]
    pub fn is_omitted(self) -> bool {
        self.0.kind == Kind::Omitted
    }

    pub fn without_brackets(mut self) -> Expr<'a> {
        while let Some(inner) = self.to().and_then(Parenthesized::inner) {
            self = inner;
        }
        self
    }

    /// The word that a bare name or a member access ends with.
    pub fn last_word(self) -> Option<Word<'a>> {
        self.to().or_else(|| self.to::<Member>()?.name())
    }
}

/// The arguments of a call or the operands of a node, in their order.
#[derive(Clone)]
pub struct Operands<'a>(Children<'a>);

impl<'a> Operands<'a> {
    #[inline]
    pub(super) fn of(node: Element<'a>) -> Operands<'a> {
        Operands(node.children())
    }

    #[inline]
    fn after_first(node: Element<'a>) -> Operands<'a> {
        let mut operands = Operands::of(node);
        operands.next();
        operands
    }

    /// The one operand, if there is exactly one.
    pub fn only(mut self) -> Option<Expr<'a>> {
        self.next().filter(|_| self.next().is_none())
    }
}

impl<'a> Iterator for Operands<'a> {
    type Item = Expr<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Expr<'a>> {
        self.0.find(|child| child.is_part()).map(Expr)
    }
}

impl<'a> Member<'a> {
    #[inline]
    pub fn base(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    #[inline]
    pub fn name(self) -> Option<Word<'a>> {
        Operands::after_first(self.0).next()?.to()
    }
}

impl<'a> Call<'a> {
    #[inline]
    pub fn callee(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    #[inline]
    pub fn arguments(self) -> Operands<'a> {
        Operands::after_first(self.0)
    }
}

impl<'a> Chain<'a> {
    /// The first operand, and then each operator with the operand on its right.
    #[inline]
    pub fn split(self) -> Option<(Expr<'a>, impl Iterator<Item = (Symbol<'a>, Option<Expr<'a>>)>)> {
        let mut rest = self.0.children();
        let first = Expr(rest.next()?);
        let links = std::iter::from_fn(move || Some((Symbol(rest.next()?), rest.next().map(Expr))));
        Some((first, links))
    }

    pub fn operators(self) -> impl Iterator<Item = Symbol<'a>> {
        children(self.0)
    }
}

impl<'a> Parenthesized<'a> {
    pub fn inner(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }
}

impl<'a> Unary<'a> {
    pub fn fixity(self) -> Fixity {
        if self.0.kind == Kind::Prefix { Fixity::Prefix } else { Fixity::Postfix }
    }

    pub fn operator(self) -> Option<Symbol<'a>> {
        child(self.0)
    }

    pub fn operand(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }
}

impl<'a> Index<'a> {
    pub fn array(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    pub fn index(self) -> Option<Expr<'a>> {
        Operands::after_first(self.0).next()
    }
}

impl<'a> Conditional<'a> {
    pub fn condition(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    /// The value if the condition holds, and the value if it does not.
    pub fn branches(self) -> Option<[Expr<'a>; 2]> {
        let mut branches = Operands::after_first(self.0);
        Some([branches.next()?, branches.next()?])
    }
}

impl<'a> ObjectLiteral<'a> {
    /// What stands before the quotes: `Class` or `Package.Class`, unless it is a mistake.
    pub fn class(self) -> Option<Expr<'a>> {
        Operands::of(self.0).next()
    }

    /// The text between the quotes, and the place of the quoted whole.
    pub fn path(self) -> Option<(&'a str, Span)> {
        self.0.child(Kind::Name).map(|path| (path.quoted(), path.span))
    }
}

impl<'a> ClassCast<'a> {
    pub fn limit(self) -> Option<Path<'a>> {
        child(self.0)
    }

    pub fn arguments(self) -> Operands<'a> {
        Operands::after_first(self.0)
    }
}

impl<'a> New<'a> {
    /// The outer object, the name and the flags, as far as they are given.
    pub fn arguments(self) -> impl Iterator<Item = Expr<'a>> {
        self.0.child(Kind::NewArguments).into_iter().flat_map(Operands::of)
    }

    /// A class with a template after it reads as a call.
    pub fn class(self) -> Option<Expr<'a>> {
        Operands::of(self.0).find(|part| part.0.kind != Kind::NewArguments)
    }
}
