//! Syntax trees, and a cursor over them that allocates nothing.
//!
//! The checker walks each tree once, from the top, so it uses the cursor: rowan's red nodes would
//! cost six times as much. Tools that start from a position use red nodes, which know their
//! parents, and turn them into cursors to use the typed accessors.

mod flat;
mod green;
mod red;

use std::fmt::Write;
use std::ops::Range;

use quern_text::{Ident, Name};
use rowan::{GreenNodeData, GreenTokenData, NodeOrToken};

pub(crate) use flat::FlatBuilder;
pub use flat::FlatTree;
pub(crate) use green::GreenBuilder;
pub use green::Tree;
pub use red::{SyntaxElement, SyntaxNode, SyntaxToken, UnrealScript, dump_lossless};

use crate::{Kind, Span};

/// Receives a tree from a parser, children before their parent.
pub(crate) trait Builder {
    /// How many elements have no parent yet.
    fn pending(&self) -> usize;
    /// Adds the text between two tokens. The span may be empty.
    fn trivia(&mut self, span: Span);
    fn token(&mut self, kind: Kind, span: Span);
    /// Makes a node of the pending elements from `first` on.
    fn node(&mut self, kind: Kind, first: usize, span: Span);
}

/// A cursor that points at a node or a token of a green or a flat tree.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    content: Content<'a>,
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    GreenNode(&'a GreenNodeData),
    GreenToken(&'a GreenTokenData),
    Flat(&'a FlatTree<'a>, u32),
}

impl<'a> Element<'a> {
    #[inline]
    fn green(green: NodeOrToken<&'a GreenNodeData, &'a GreenTokenData>, start: u32) -> Self {
        let span = Span { start, end: start + u32::from(green.text_len()) };
        let content = match green {
            NodeOrToken::Node(node) => Content::GreenNode(node),
            NodeOrToken::Token(token) => Content::GreenToken(token),
        };
        Element { content, kind: Kind::ALL[usize::from(green.kind().0)], span }
    }

    /// The children other than space, comments and directives.
    #[inline]
    pub fn children(self) -> Children<'a> {
        Children(match self.content {
            Content::Flat(tree, index) => Siblings::Flat(tree, tree.children(index)),
            Content::GreenNode(node) => Siblings::Green(node.children(), self.span.start),
            Content::GreenToken(_) => Siblings::None,
        })
    }

    /// The children that carry meaning: nodes, names and literals.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Element<'a>> + Clone {
        self.children().filter(|child| child.is_part())
    }

    #[inline]
    pub(crate) fn is_part(self) -> bool {
        !self.is_token()
            || matches!(self.kind, Kind::Ident | Kind::Number | Kind::String | Kind::Name)
    }

    #[inline]
    pub fn all(self, kind: Kind) -> impl Iterator<Item = Element<'a>> {
        self.children().filter(move |child| child.kind == kind)
    }

    #[inline]
    pub fn child(self, kind: Kind) -> Option<Element<'a>> {
        self.all(kind).next()
    }

    #[inline]
    pub fn is_token(self) -> bool {
        self.kind as u8 <= Kind::End as u8
    }

    /// A token's text. It is empty for a node.
    #[inline]
    pub fn text(self) -> &'a str {
        match self.content {
            Content::Flat(tree, _) if self.is_token() => self.span.of(tree.text),
            Content::GreenToken(token) => token.text(),
            _ => "",
        }
    }

    /// The text between the quotes of a string or a name.
    pub fn quoted(self) -> &'a str {
        let text = self.text();
        text.get(1..text.len().saturating_sub(1)).unwrap_or("")
    }

    #[inline]
    pub fn ident(self) -> Ident {
        match self.content {
            Content::Flat(tree, index) if self.kind == Kind::Ident => tree.ident(index),
            _ => Ident::new(self.text()),
        }
    }

    #[inline]
    pub fn name(self) -> Name {
        self.ident().name
    }

    /// Shows the tree with a line for each node and token. Trivia is left out.
    pub fn dump(self) -> String {
        let mut text = String::new();
        let mut pending = vec![(self, 0)];
        while let Some((element, depth)) = pending.pop() {
            let Element { kind, span, .. } = element;
            _ = write!(text, "{:depth$}{kind:?}@{}..{}", "", span.start, span.end);
            _ = if element.is_token() && kind != Kind::Opaque {
                writeln!(text, " {:?}", element.text())
            } else {
                writeln!(text)
            };
            let first = pending.len();
            pending.extend(element.children().map(|child| (child, depth + 2)));
            pending[first..].reverse();
        }
        text
    }
}

#[derive(Clone)]
pub struct Children<'a>(Siblings<'a>);

#[derive(Clone)]
enum Siblings<'a> {
    None,
    /// The remaining children, and the offset at which the next of them starts.
    Green(rowan::Children<'a>, u32),
    Flat(&'a FlatTree<'a>, Range<u32>),
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline]
    fn next(&mut self) -> Option<Element<'a>> {
        match &mut self.0 {
            Siblings::Flat(tree, indices) => Some(tree.element(indices.next()?)),
            Siblings::Green(green, offset) => loop {
                let element = Element::green(green.next()?, *offset);
                *offset = element.span.end;
                if !element.kind.is_trivia() {
                    return Some(element);
                }
            },
            Siblings::None => None,
        }
    }
}
