//! Syntax trees, and a cursor over them that allocates nothing.
//!
//! The checker walks each tree once, from the top, so it uses the cursor: rowan's red nodes would
//! cost six times as much. Tools that start from a position use red nodes, which know their
//! parents, and turn them into cursors to use the typed accessors.

mod flat;
mod green;
mod red;

use quern_text::{Ident, Name};
use rowan::{GreenNodeData, GreenTokenData, NodeOrToken};
use std::fmt::Write;

pub(crate) use flat::FlatBuilder;
pub use flat::FlatTree;
pub(crate) use green::GreenBuilder;
pub use green::Tree;
pub use red::{SyntaxElement, SyntaxNode, SyntaxToken, UnrealScript, dump_lossless};

use crate::{Kind, Span};

/// Receives a tree from a parser, children before their parent.
pub(crate) trait Builder {
    /// The place after the elements that have no parent yet.
    fn position(&self) -> usize;
    /// Adds the text between two tokens. The span may be empty.
    fn trivia(&mut self, span: Span);
    fn token(&mut self, kind: Kind, span: Span);
    /// Adds a token that no typed view asks for.
    fn punctuation(&mut self, kind: Kind, span: Span) {
        self.token(kind, span);
    }
    /// Makes a node of the elements that have been added since an earlier position.
    fn node(&mut self, kind: Kind, position: usize, span: Span);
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

    /// The children other than space, comments and directives. A flat tree lacks most punctuation.
    #[inline]
    pub fn children(self) -> Children<'a> {
        let next = match self.content {
            Content::Flat(tree, index) if !self.is_token() => tree.first_child(index),
            Content::Flat(..) => flat::NO_RECORD,
            Content::GreenNode(_) | Content::GreenToken(_) => 0,
        };
        Children { parent: self.content, next, offset: self.span.start }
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
        self.children().find(|child| child.kind == kind)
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

    #[inline(always)]
    pub fn ident(self) -> Ident {
        match self.content {
            Content::Flat(tree, index)
                if (self.kind.is_interned() || self.kind == Kind::Keyword)
                    && let Some(ident) = tree.ident(index) =>
            {
                ident
            }
            _ => Ident::new(self.text()),
        }
    }

    #[inline]
    pub fn name(self) -> Name {
        self.ident().name
    }

    /// Shows the tree with a line for each node and token. Trivia and punctuation are left out.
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
            let children = element.children().filter(|child| !child.kind.is_punctuation());
            pending.extend(children.map(|child| (child, depth + 2)));
            pending[first..].reverse();
        }
        text
    }
}

#[derive(Clone)]
pub struct Children<'a> {
    parent: Content<'a>,
    next: u32,
    /// Where the next child starts in the text. Only a green tree needs it.
    offset: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Element<'a>> {
        self.find(|_| true)
    }

    #[inline(always)]
    fn find<P: FnMut(&Element<'a>) -> bool>(&mut self, mut is_wanted: P) -> Option<Element<'a>> {
        if let Content::Flat(tree, _) = self.parent {
            while self.next != flat::NO_RECORD {
                let child = tree.element(self.next);
                self.next = tree.next_sibling(self.next);
                if is_wanted(&child) {
                    return Some(child);
                }
            }
            return None;
        }
        loop {
            let child = green_child(self.parent, self.next, self.offset)?;
            (self.next, self.offset) = (self.next + 1, child.span.end);
            if !child.kind.is_trivia() && is_wanted(&child) {
                return Some(child);
            }
        }
    }

    #[inline(always)]
    fn find_map<T, F: FnMut(Element<'a>) -> Option<T>>(&mut self, mut map: F) -> Option<T> {
        let mut found = None;
        self.find(|&child| {
            found = map(child);
            found.is_some()
        });
        found
    }
}

/// The checker walks flat trees, and its code stays smaller with this kept out of it.
#[cold]
#[inline(never)]
fn green_child(parent: Content<'_>, index: u32, offset: u32) -> Option<Element<'_>> {
    let Content::GreenNode(node) = parent else { return None };
    Some(Element::green(node.children().nth(index as usize)?, offset))
}
