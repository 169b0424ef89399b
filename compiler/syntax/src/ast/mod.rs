//! Typed views of syntax trees.
//!
//! Only this module knows which child of a node is which. Each view wraps an [`Element`], and costs
//! nothing to make. A part is an `Option` wherever a syntax error can leave it out.

mod declarations;
mod defaults;
mod expressions;
mod metadata;
mod statements;

use quern_text::{Ident, Name};

pub use declarations::*;
pub use defaults::*;
pub use expressions::*;
pub use statements::*;

use crate::{Element, Kind, Span};

/// A view of one kind of node or token.
pub trait Node<'a>: Copy {
    /// Gives `None` if the element is of another kind.
    fn cast(element: Element<'a>) -> Option<Self>;
    fn syntax(self) -> Element<'a>;
}

/// Defines a view, and the kinds of element that it accepts.
macro_rules! views {
    ($($(#[$doc:meta])* $view:ident: $kinds:pat,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'a>(pub(super) Element<'a>);

        impl<'a> Node<'a> for $view<'a> {
            #[inline]
            fn cast(element: Element<'a>) -> Option<Self> {
                matches!(element.kind, $kinds).then_some($view(element))
            }

            #[inline]
            fn syntax(self) -> Element<'a> {
                self.0
            }
        }

        impl $view<'_> {
            #[inline]
            pub fn span(self) -> Span {
                self.0.span
            }
        }
    )*};
}
use views;

#[inline]
fn children<'a, N: Node<'a>>(parent: Element<'a>) -> impl Iterator<Item = N> + Clone {
    parent.children().filter_map(N::cast)
}

#[inline(always)]
fn child<'a, N: Node<'a>>(parent: Element<'a>) -> Option<N> {
    parent.children().find_map(N::cast)
}

views! {
    /// An identifier that names something.
    Word: Kind::Ident,
    /// An identifier that the parser took as a keyword.
    Keyword: Kind::Keyword,
    /// The symbol or word of an operator in an expression.
    Symbol: Kind::Operator,
    /// `Name` or `Outer.Name`
    Path: Kind::Path,
    /// Text that could not be parsed. The error has been reported.
    Unparsed: Kind::Error,
}

macro_rules! spelt {
    ($($view:ident)*) => {$(
        impl<'a> $view<'a> {
            #[inline]
            pub fn text(self) -> &'a str {
                self.0.text()
            }

            #[inline]
            pub fn ident(self) -> Ident {
                self.0.ident()
            }

            #[inline]
            pub fn name(self) -> Name {
                self.0.name()
            }
        }
    )*};
}
spelt!(Word Keyword Symbol);

impl<'a> Path<'a> {
    pub fn words(self) -> impl Iterator<Item = Word<'a>> {
        children(self.0)
    }

    /// The last word, and the one before it. Earlier words never change what a path means.
    pub fn last_words(self) -> Option<(Option<Word<'a>>, Word<'a>)> {
        self.words().fold(None, |before, word| Some((before.map(|(_, last)| last), word)))
    }
}

impl<'a> Unparsed<'a> {
    /// The expressions that the parser had built before it met the error.
    pub fn expressions(self) -> impl Iterator<Item = Expr<'a>> {
        // A word after a dot that the parser skipped is a member of something unknown.
        let mut follows_dot = false;
        let parts = self.0.children().filter(move |child| {
            !std::mem::replace(&mut follows_dot, child.kind == Kind::Dot) && child.is_part()
        });
        parts.flat_map(|part| {
            let is_statement = matches!(part.kind, Kind::Assignment | Kind::Evaluation);
            let inner = is_statement.then(|| part.parts()).into_iter().flatten();
            inner.chain((!is_statement).then_some(part)).map(Expr)
        })
    }
}
