//! A tree in one vector, for text that is lowered or checked, and dropped at once.
//!
//! The tree borrows its text, so it needs no allocation for each element. It stores no trivia, and
//! no punctuation but opening brackets and what lies in text that was skipped.

use quern_text::{Ident, known};

use super::{Builder, Element};
use crate::{Kind, Span, Spare, SyntaxError};

pub struct FlatTree<'a> {
    pub(super) text: &'a str,
    /// A node follows its children, so the root is last. The first record stands for no element.
    records: Vec<Record>,
    /// An entry for each token, as they are quicker to intern all at once. It may also be empty.
    pub(super) idents: Vec<Ident>,
    pub errors: Vec<SyntaxError>,
}

thread_local! {
    static SPARES: (Spare<Record>, Spare<Ident>) = Default::default();
}

#[derive(Clone, Copy)]
pub struct Record {
    pub kind: Kind,
    pub span: Span,
    /// A node's first child, or a token's position in `idents`.
    pub(super) content: u32,
    pub(super) next_sibling: u32,
}

/// The index that ends a row of siblings.
pub(super) const NO_RECORD: u32 = 0;

impl FlatTree<'_> {
    pub fn root(&self) -> Element<'_> {
        self.element(self.records.len() as u32 - 1)
    }

    /// Drops the tree, and keeps its memory for the next.
    pub fn recycle(self) {
        SPARES.with(|(records, idents)| (records.keep(self.records), idents.keep(self.idents)));
    }

    #[inline]
    pub(super) fn element(&self, index: u32) -> Element<'_> {
        Element { tree: self, record: &self.records[index as usize] }
    }
}

/// The elements without a parent are a row of siblings after the first record. Making a node of
/// some of them changes one link, and copies nothing.
pub(crate) struct FlatBuilder {
    records: Vec<Record>,
    last: u32,
    /// How many tokens have been seen.
    tokens: u32,
}

impl FlatBuilder {
    pub(crate) fn new(tokens: usize) -> FlatBuilder {
        let mut records = SPARES.with(|(records, _)| records.take(tokens * 3 / 2 + 2));
        let (kind, span) = (Kind::End, Span::default());
        records.push(Record { kind, span, content: 0, next_sibling: NO_RECORD });
        FlatBuilder { records, last: NO_RECORD, tokens: 0 }
    }

    /// A list for the identifiers of `count` tokens.
    pub(crate) fn blank_idents(count: usize) -> Vec<Ident> {
        let mut idents = SPARES.with(|(_, idents)| idents.take(count));
        idents.resize(count, const { known::NONE.known() });
        idents
    }

    /// Adds a record after `previous`, in place of whatever followed that.
    #[inline(always)]
    fn add(&mut self, previous: usize, kind: Kind, span: Span, content: u32) {
        self.last = self.records.len() as u32;
        self.records[previous].next_sibling = self.last;
        self.records.push(Record { kind, span, content, next_sibling: NO_RECORD });
    }

    pub(crate) fn finish(
        mut self,
        kind: Kind,
        text: &str,
        idents: Vec<Ident>,
        errors: Vec<SyntaxError>,
    ) -> FlatTree<'_> {
        self.node(kind, 0, (0..text.len()).into());

        self.into_tree(text, idents, errors)
    }

    /// Gives the tree whose root is the last node.
    pub(super) fn into_tree(
        self,
        text: &str,
        idents: Vec<Ident>,
        errors: Vec<SyntaxError>,
    ) -> FlatTree<'_> {
        FlatTree { text, records: self.records, idents, errors }
    }

    /// Finishes the tree of a text that has not been lexed, and so has no identifiers yet.
    pub(crate) fn finish_unlexed(self, kind: Kind, text: &str) -> FlatTree<'_> {
        let mut words = vec![Span::default(); self.tokens as usize];
        for record in
            self.records.iter().filter(|it| matches!(it.kind, Kind::Ident | Kind::Keyword))
        {
            words[record.content as usize] = record.span;
        }
        let mut idents = FlatBuilder::blank_idents(words.len());
        Ident::of_each(text, &mut idents, |at| words[at].end > 0, |at| words[at].range());
        self.finish(kind, text, idents, Vec::new())
    }
}

impl Builder for FlatBuilder {
    #[inline]
    fn position(&self) -> usize {
        self.last as usize
    }

    fn trivia(&mut self, _: Span) {}

    #[inline]
    fn token(&mut self, kind: Kind, span: Span) {
        self.add(self.position(), kind, span, self.tokens);
        self.tokens += 1;
    }

    #[inline]
    fn punctuation(&mut self, _: Kind, _: Span) {
        self.tokens += 1;
    }

    #[inline]
    fn node(&mut self, kind: Kind, position: usize, span: Span) {
        self.add(position, kind, span, self.records[position].next_sibling);
    }
}
