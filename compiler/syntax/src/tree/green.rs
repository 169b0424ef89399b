//! rowan's green trees, which own their text and lose none of it.

use std::cell::RefCell;

use rowan::{GreenNode, GreenToken, NodeOrToken, SyntaxKind};

use super::{Builder, SyntaxNode};
use crate::{Kind, Span, SyntaxError};

/// A lossless tree with the syntax errors of its text. Threads can share it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    green: GreenNode,
    pub errors: Vec<SyntaxError>,
}

impl Tree {
    /// The root as one of rowan's red nodes, which know their parents and siblings.
    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The text that was parsed, put together again from the tree.
    pub fn text(&self) -> String {
        self.green.to_string()
    }
}

const CACHE_BITS: u32 = 9;

/// A token, after a key that packs its text, length and kind.
type CachedToken = Option<(u64, GreenToken)>;

thread_local! {
    static SPARE_CACHE: RefCell<Vec<CachedToken>> = const { RefCell::new(Vec::new()) };
}

/// Builds a green tree. rowan's own builder also looks for equal nodes to share, which doubles
/// the time.
pub(crate) struct GreenBuilder<'a> {
    text: &'a str,
    pending: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// The cache shares tokens of up to six bytes: punctuation, indentation and keywords. A longer
    /// token is cheaper to allocate than to look up.
    cache: Vec<CachedToken>,
}

impl<'a> GreenBuilder<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut cache = SPARE_CACHE.take();
        cache.resize(1 << CACHE_BITS, None);
        GreenBuilder { text, pending: Vec::with_capacity(64), cache }
    }

    /// Drops the pending elements from `first` on, so that their text can be parsed again.
    pub(crate) fn discard(&mut self, first: usize) {
        self.pending.truncate(first);
    }

    /// The kind and length of the pending element at `index`.
    pub(crate) fn peek(&self, index: usize) -> Option<(Kind, u32)> {
        let element = self.pending.get(index)?;
        Some((Kind::ALL[usize::from(element.kind().0)], element.text_len().into()))
    }

    pub(crate) fn finish(self, kind: Kind, errors: Vec<SyntaxError>) -> Tree {
        SPARE_CACHE.set(self.cache);
        Tree { green: GreenNode::new(SyntaxKind(kind as u16), self.pending), errors }
    }
}

impl Builder for GreenBuilder<'_> {
    fn position(&self) -> usize {
        self.pending.len()
    }

    #[inline]
    fn trivia(&mut self, span: Span) {
        if span.start < span.end {
            self.token(Kind::Trivia, span);
        }
    }

    fn token(&mut self, kind: Kind, span: Span) {
        let new = || GreenToken::new(SyntaxKind(kind as u16), span.of(self.text));
        let length = u64::from(span.end - span.start);
        let token = match self.text.as_bytes()[span.start as usize..].first_chunk() {
            Some(&bytes) if length <= 6 => {
                let text = u64::from_le_bytes(bytes) & ((1 << (8 * length)) - 1);
                let key = text << 16 | length << 8 | kind as u64;
                let slot = key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - CACHE_BITS);
                match &mut self.cache[slot as usize] {
                    Some((known, token)) if *known == key => token.clone(),
                    slot => slot.insert((key, new())).1.clone(),
                }
            }
            _ => new(),
        };
        self.pending.push(token.into());
    }

    fn node(&mut self, kind: Kind, first: usize, _: Span) {
        let node = GreenNode::new(SyntaxKind(kind as u16), self.pending.drain(first..));
        self.pending.push(node.into());
    }
}
