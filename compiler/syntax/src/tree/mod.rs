//! Syntax trees, and a cursor over them that allocates nothing.
//!
//! The checker walks each tree once, from the top, so it uses a flat tree: rowan's red nodes would
//! cost six times as much. Tools that start from a position use red nodes, which know their
//! parents, and [copy](FlatTree::copy_of) one to use the typed views.

mod flat;
mod green;
mod red;

use quern_text::{Ident, Name};

use std::fmt::Write;

pub(crate) use flat::FlatBuilder;
pub use flat::FlatTree;
use flat::{NO_RECORD, Record};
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

/// A cursor that points at a node or a token of a flat tree. It is two pointers, so that calls pass
/// it in registers.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    tree: &'a FlatTree<'a>,
    record: &'a Record,
}

impl std::ops::Deref for Element<'_> {
    type Target = Record;

    #[inline]
    fn deref(&self) -> &Record {
        self.record
    }
}

impl<'a> Element<'a> {
    /// The children other than space, comments, directives and most punctuation.
    #[inline]
    pub fn children(self) -> Children<'a> {
        Children { tree: self.tree, next: if self.is_token() { NO_RECORD } else { self.content } }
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
        if self.is_token() { self.span.of(self.tree.text) } else { "" }
    }

    /// The text between the quotes of a string or a name.
    pub fn quoted(self) -> &'a str {
        let text = self.text();
        text.get(1..text.len().saturating_sub(1)).unwrap_or("")
    }

    #[inline(always)]
    pub fn ident(self) -> Ident {
        let is_interned = matches!(self.kind, Kind::Ident | Kind::Keyword | Kind::Operator);
        match self.tree.idents.get(self.content as usize) {
            Some(&ident) if is_interned => ident,
            _ => self.intern(),
        }
    }

    #[cold]
    fn intern(self) -> Ident {
        Ident::new(self.text())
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
            let Record { kind, span, .. } = *element;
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
    tree: &'a FlatTree<'a>,
    next: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline]
    fn next(&mut self) -> Option<Element<'a>> {
        let child = (self.next != NO_RECORD).then(|| self.tree.element(self.next))?;
        self.next = child.next_sibling;
        Some(child)
    }
}
