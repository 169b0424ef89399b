//! A tree in one vector, for text that is lowered or checked, and dropped at once.
//!
//! The tree borrows its text and stores no trivia, so it needs no allocation for each element.

use quern_text::Ident;

use super::{Builder, Content, Element};
use crate::{Kind, Span, SyntaxError};

pub struct FlatTree<'a> {
    pub(super) text: &'a str,
    /// The children of a node lie next to each other. The root is the last record.
    records: Vec<Record>,
    /// The tokens of the kind [`Kind::Ident`], which are quicker to intern all at once.
    idents: Vec<Ident>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Copy)]
struct Record {
    kind: Kind,
    span: Span,
    /// A token's range is empty. That of an identifier starts at its position in `idents`.
    children: (u32, u32),
}

impl FlatTree<'_> {
    pub fn root(&self) -> Element<'_> {
        self.element(self.records.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn element(&self, index: u32) -> Element<'_> {
        let Record { kind, span, .. } = self.records[index as usize];
        Element { content: Content::Flat(self, index), kind, span }
    }

    #[inline]
    pub(super) fn children(&self, index: u32) -> (u32, u32) {
        self.records[index as usize].children
    }

    #[inline]
    pub(super) fn ident(&self, index: u32) -> Ident {
        self.idents[self.children(index).0 as usize]
    }
}

pub(crate) struct FlatBuilder {
    records: Vec<Record>,
    pending: Vec<Record>,
    words: Vec<Span>,
}

impl FlatBuilder {
    pub(crate) fn new(tokens: usize) -> FlatBuilder {
        FlatBuilder {
            records: Vec::with_capacity(tokens * 2),
            pending: Vec::with_capacity(48),
            words: Vec::with_capacity(tokens),
        }
    }

    pub(crate) fn finish(
        mut self,
        kind: Kind,
        text: &str,
        errors: Vec<SyntaxError>,
    ) -> FlatTree<'_> {
        self.node(kind, 0, (0..text.len()).into());
        self.records.append(&mut self.pending);
        let idents = Ident::of_each(&self.words, |word| word.of(text));
        FlatTree { text, records: self.records, idents, errors }
    }
}

impl Builder for FlatBuilder {
    fn pending(&self) -> usize {
        self.pending.len()
    }

    fn trivia(&mut self, _: Span) {}

    fn token(&mut self, kind: Kind, span: Span) {
        let position = self.words.len() as u32;
        self.pending.push(Record { kind, span, children: (position, position) });
        if kind == Kind::Ident {
            self.words.push(span);
        }
    }

    fn node(&mut self, kind: Kind, first: usize, span: Span) {
        let start = self.records.len() as u32;
        self.records.extend_from_slice(&self.pending[first..]);
        self.pending.truncate(first);
        self.pending.push(Record { kind, span, children: (start, self.records.len() as u32) });
    }
}
