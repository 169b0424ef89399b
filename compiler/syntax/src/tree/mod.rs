//! rowan green trees, and a cursor over them that allocates nothing.
//!
//! Trees are lowered once, in order, so rowan's red nodes would cost six times as much for parent
//! links that nobody follows.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::Range;

use quern_text::{Ident, Name};
use rowan::{GreenNode, GreenNodeData, GreenToken, GreenTokenData, NodeOrToken, SyntaxKind};

use crate::{Kind, SyntaxError};

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn at(offset: u32) -> Span {
        Span { start: offset, end: offset }
    }

    pub fn of(self, text: &str) -> &str {
        &text[self.range()]
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn shifted(self, by: u32) -> Span {
        Span { start: self.start + by, end: self.end + by }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub(crate) green: GreenNode,
    pub errors: Vec<SyntaxError>,
}

impl Tree {
    pub fn root(&self) -> Element<'_> {
        Element::new(NodeOrToken::Node(&self.green), 0)
    }

    /// The text that was parsed, put together again from the tree.
    pub fn text(&self) -> String {
        self.green.to_string()
    }

    /// One line for each node and token, without trivia.
    pub fn dump(&self) -> String {
        let mut text = String::new();
        let mut pending = vec![(self.root(), 0)];
        while let Some((element, depth)) = pending.pop() {
            let Element { kind, span, .. } = element;
            _ = write!(text, "{:depth$}{kind:?}@{}..{}", "", span.start, span.end);
            _ = match element.green {
                NodeOrToken::Token(token) if kind != Kind::Opaque => {
                    writeln!(text, " {:?}", token.text())
                }
                _ => writeln!(text),
            };
            let first = pending.len();
            pending.extend(element.children().map(|child| (child, depth + 2)));
            pending[first..].reverse();
        }
        text
    }
}

/// A node or a token, with its place.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    green: NodeOrToken<&'a GreenNodeData, &'a GreenTokenData>,
    pub kind: Kind,
    pub span: Span,
}

impl<'a> Element<'a> {
    #[inline]
    fn new(green: NodeOrToken<&'a GreenNodeData, &'a GreenTokenData>, start: u32) -> Self {
        let span = Span { start, end: start + u32::from(green.text_len()) };
        Element { green, kind: Kind::ALL[usize::from(green.kind().0)], span }
    }

    /// All children but trivia.
    #[inline]
    pub fn children(self) -> Children<'a> {
        let green = self.green.into_node().map(GreenNodeData::children);
        Children { green, offset: self.span.start }
    }

    /// The children that carry meaning: nodes, names and literals.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Element<'a>> + Clone {
        self.children().filter(|child| {
            child.green.as_node().is_some()
                || matches!(child.kind, Kind::Ident | Kind::Number | Kind::String | Kind::Name)
        })
    }

    pub fn all(self, kind: Kind) -> impl Iterator<Item = Element<'a>> {
        self.children().filter(move |child| child.kind == kind)
    }

    pub fn child(self, kind: Kind) -> Option<Element<'a>> {
        self.all(kind).next()
    }

    pub fn is_token(self) -> bool {
        self.green.as_token().is_some()
    }

    /// A token's text. It is empty for a node.
    #[inline]
    pub fn text(self) -> &'a str {
        self.green.into_token().map_or("", GreenTokenData::text)
    }

    /// What stands between the quotes of a string or a name.
    pub fn quoted(self) -> &'a str {
        let text = self.text();
        text.get(1..text.len().saturating_sub(1)).unwrap_or("")
    }

    pub fn ident(self) -> Ident {
        Ident::new(self.text())
    }

    pub fn name(self) -> Name {
        self.ident().name
    }
}

#[derive(Clone)]
pub struct Children<'a> {
    green: Option<rowan::Children<'a>>,
    offset: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline]
    fn next(&mut self) -> Option<Element<'a>> {
        loop {
            let element = Element::new(self.green.as_mut()?.next()?, self.offset);
            self.offset = element.span.end;
            if element.kind != Kind::Trivia {
                return Some(element);
            }
        }
    }
}

const CACHE_BITS: u32 = 9;

/// A token with its text, length and kind packed into a key.
type Cached = Option<(u64, GreenToken)>;

thread_local! {
    static SPARE_CACHE: RefCell<Vec<Cached>> = const { RefCell::new(Vec::new()) };
}

/// Builds bottom-up. rowan's own builder also shares nodes, which doubles the time.
pub(crate) struct Builder {
    pending: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// Tokens of up to six bytes: punctuation, indentation and keywords. A longer one is cheaper to
    /// allocate than to find, as a tree is dropped soon after it is built.
    cache: Vec<Cached>,
}

/// Where a node will start.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Builder {
    pub(crate) fn new() -> Builder {
        let mut cache = SPARE_CACHE.take();
        cache.resize(1 << CACHE_BITS, None);
        Builder { pending: Vec::with_capacity(64), cache }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.pending.len())
    }

    pub(crate) fn token(&mut self, kind: Kind, text: &str) {
        let new = || GreenToken::new(SyntaxKind(kind as u16), text);
        let token = if text.len() > 6 {
            new()
        } else {
            let start = (text.len() as u64) << 8 | kind as u64;
            let key = text
                .bytes()
                .zip(2..)
                .fold(start, |key, (byte, at)| key | u64::from(byte) << (8 * at));
            match &mut self.cache
                [(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - CACHE_BITS)) as usize]
            {
                Some((known, token)) if *known == key => token.clone(),
                slot => slot.insert((key, new())).1.clone(),
            }
        };
        self.pending.push(token.into());
    }

    /// Makes a node of everything since `mark`.
    pub(crate) fn wrap(&mut self, mark: Mark, kind: Kind) {
        let node = GreenNode::new(SyntaxKind(kind as u16), self.pending.drain(mark.0..));
        self.pending.push(node.into());
    }

    pub(crate) fn finish(self, kind: Kind) -> GreenNode {
        SPARE_CACHE.set(self.cache);
        GreenNode::new(SyntaxKind(kind as u16), self.pending)
    }
}
