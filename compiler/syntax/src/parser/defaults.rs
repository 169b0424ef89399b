//! The parser of `defaultproperties`, which are read line by line and never lexed as code.
//!
//! Shipped blocks are full of stray text, so this parser reports nothing. It gives the builder the
//! names and values as tokens, and all that lies between them, punctuation included, as trivia.

use std::ops::Range;

use quern_text::property::{self, Key, Reader, Setting, Shape};

use super::Mark;
use crate::tree::{Builder, FlatBuilder};
use crate::{FlatTree, Kind, Span, limits, scan};

/// The text of a block from its opening brace on, with spaces in place of its comments.
pub struct DefaultsText(String);

impl DefaultsText {
    pub fn new(text: &str) -> DefaultsText {
        DefaultsText(scan::blank_comments(text))
    }

    /// A quick test that spares most blocks the search of [`Self::parse_subobject_headers`].
    pub fn may_have_subobjects(text: &str) -> bool {
        let bytes = text.as_bytes();
        let is_in_begin = |at: usize| {
            let word = at.checked_sub(2).and_then(|start| bytes.get(start..start + 5));
            word.is_some_and(|word| word.eq_ignore_ascii_case(b"begin"))
        };
        memchr::memchr2_iter(b'g', b'G', bytes).any(is_in_begin)
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// The nodes, names and values that the tree of the whole file has for this block.
    pub fn parse(&self) -> FlatTree<'_> {
        let mut builder = FlatBuilder::new(self.0.len() / 16);
        parse_lines(self, &mut builder);
        builder.finish_unlexed(Kind::DefaultsBlock, &self.0)
    }

    /// Parses only the lines that start with `Begin`. They are all children of the root.
    pub fn parse_subobject_headers(&self) -> FlatTree<'_> {
        let mut builder = FlatBuilder::new(16);
        let mut parser = DefaultsParser { text: &self.0, consumed: 0, builder: &mut builder };
        for (reader, span) in lines(&self.0) {
            if span.of(&self.0).get(..5).is_some_and(|word| word.eq_ignore_ascii_case("begin")) {
                parser.line(reader, span);
            }
        }
        builder.finish_unlexed(Kind::DefaultsBlock, &self.0)
    }

    /// The span of a line without the space and separators that an unclosed value took with it.
    pub fn trimmed(&self, line: Span) -> Span {
        Span { end: line.start + trim_end(line.of(&self.0)).len() as u32, ..line }
    }
}

/// Gives the builder all the children of a `DefaultsBlock`.
pub(super) fn parse_lines(text: &DefaultsText, builder: &mut impl Builder) {
    let text = text.as_str();
    let mut parser = DefaultsParser { text, consumed: 0, builder };
    // One block past the limit still gets a node, for the checker to report. Deeper ones get none.
    let (mut open, mut too_deep) = (Vec::new(), 0u32);
    for (reader, span) in lines(text) {
        let mark = parser.mark(span.start);
        match parser.line(reader, span) {
            Kind::BeginObject if open.len() > limits::NESTING as usize => too_deep += 1,
            Kind::BeginObject => open.push(mark),
            Kind::EndObject if too_deep > 0 => too_deep -= 1,
            Kind::EndObject => {
                open.pop().into_iter().for_each(|it| parser.wrap(it, Kind::Subobject))
            }
            _ => {}
        }
    }
    open.into_iter().rev().for_each(|mark| parser.wrap(mark, Kind::Subobject));
    parser.skip_to(text.len() as u32);
}

/// A reader of each line that is not empty, and the span of the line's content.
fn lines(text: &str) -> impl Iterator<Item = (Reader<'_>, Span)> {
    let mut at = 1;
    std::iter::from_fn(move || {
        while at < text.len() {
            let range = at..logical_line_end(text.as_bytes(), at);
            at = range.end + 1;
            let mut reader = Reader::new(text, range);
            if let Some(content) = remainder(&mut reader) {
                return Some((reader, content));
            }
        }
        None
    })
}

/// The span of what a reader has left, unless that is only space and separators.
fn remainder(reader: &mut Reader) -> Option<Span> {
    let (rest, start) = reader.rest();
    let length = trim_end(rest).len();
    (length > 0).then(|| (start..start + length).into())
}

fn trim_end(text: &str) -> &str {
    text.trim_end_matches(|c: char| {
        c.is_whitespace() || matches!(c, ';' | ',' | '}' | '\0' | '\x1A')
    })
}

/// The end of the line at `at`. A line break between braces does not end a line.
fn logical_line_end(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0u32;
    while let Some(stop) = scan::next_stop(bytes, at, b"{}\n") {
        match bytes[stop] {
            b'\n' if depth == 0 => return stop,
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at = if bytes[stop] == b'/' { stop + 1 } else { scan::step(bytes, stop) };
    }
    bytes.len()
}

struct DefaultsParser<'a, B> {
    text: &'a str,
    /// The offset up to which the builder has the text.
    consumed: u32,
    builder: &'a mut B,
}

impl<'a, B: Builder> DefaultsParser<'a, B> {
    /// Parses one line into a node, and gives the kind of that node.
    fn line(&mut self, mut reader: Reader<'a>, content: Span) -> Kind {
        let mark = self.mark(content.start);
        let kind = self.entry(&mut reader).unwrap_or(Kind::UnreadableLine);
        let ignored =
            if kind == Kind::UnreadableLine { Some(content) } else { remainder(&mut reader) };
        if let Some(ignored) = ignored {
            self.token(Kind::IgnoredText, ignored);
        }
        self.skip_to(content.end);
        self.wrap(mark, kind);
        kind
    }

    /// `Sizes(2)=5`, `Sizes.Add(5)`, `Begin Object Class=Lamp Name=Front` or `End Object`. For any
    /// other line, the builder gets nothing.
    fn entry(&mut self, reader: &mut Reader<'a>) -> Option<Kind> {
        let key = reader.key()?;
        if reader.eat(b'=') {
            self.key(&key);
            self.value(reader, 0);
            return Some(Kind::DefaultAssignment);
        }
        if reader.eat(b'.') {
            let method = reader.word();
            let has_arguments = reader.rest().0.starts_with('(');
            if !has_arguments && reader.scalar(Setting::Alone).shape != Shape::Bare("") {
                return None;
            }
            self.key(&key);
            self.word(Kind::Ident, method);
            if has_arguments {
                self.value(reader, 0);
            }
            return Some(Kind::DefaultOperation);
        }
        let object = Some(reader.word()).filter(|word| word.eq_ignore_ascii_case("object"))?;
        let begins = key.name.eq_ignore_ascii_case("begin");
        if !begins && !key.name.eq_ignore_ascii_case("end") {
            return None;
        }
        self.word(Kind::Keyword, key.name);
        self.word(Kind::Keyword, object);
        if begins {
            self.attributes(reader);
        }
        Some(if begins { Kind::BeginObject } else { Kind::EndObject })
    }

    /// `Class=Lamp Name=Front`
    fn attributes(&mut self, reader: &mut Reader<'a>) {
        while let Some(key) = reader.key() {
            if reader.eat(b'=') {
                let mark = self.mark(key.range.start as u32);
                self.word(Kind::Ident, key.name);
                self.word(Kind::BareText, reader.token().0);
                self.wrap(mark, Kind::ObjectAttribute);
            }
        }
    }

    /// `Sizes`, `Sizes(2)` or `Sizes[K_Last]`
    fn key(&mut self, key: &Key<'a>) {
        let mark = self.mark(key.range.start as u32);
        self.token(Kind::Ident, key.range.clone().into());
        if let Some(index) = key.index {
            self.word(Kind::IndexText, index);
            let mut after = Reader::new(self.text, self.consumed as usize..self.text.len());
            if after.eat(b')') || after.eat(b']') {
                self.skip_to(after.position() as u32);
            }
        }
        self.wrap(mark, Kind::DefaultKey);
    }

    /// `5`, `"Text"`, `Texture2D'Pack.Rock'` or `(1, X=2)`. `depth` counts the lists around it.
    fn value(&mut self, reader: &mut Reader<'a>, depth: usize) {
        let mark = self.mark(reader.rest().1 as u32);
        if depth < property::MAX_DEPTH && reader.eat(b'(') {
            self.entries(reader, depth + 1);
            self.skip_to(reader.position() as u32);
            return self.wrap(mark, Kind::ValueList);
        }
        let value = reader.scalar(if depth == 0 { Setting::Alone } else { Setting::InList });
        match value.shape {
            Shape::Bare("") => self.wrap(mark, Kind::Omitted),
            Shape::Quoted(_) => self.token(Kind::String, value.range.into()),
            Shape::Object { class, path } => {
                self.word(Kind::ObjectClass, class);
                self.word(Kind::ObjectPath, path);
                self.skip_to(value.range.end as u32);
                self.wrap(mark, Kind::ObjectValue);
            }
            _ => self.token(Kind::BareText, value.range.into()),
        }
    }

    fn entries(&mut self, reader: &mut Reader<'a>, depth: usize) {
        while reader.has_entry() {
            match reader.entry_key() {
                Some(key) => {
                    let mark = self.mark(key.range.start as u32);
                    self.key(&key);
                    self.value(reader, depth);
                    self.wrap(mark, Kind::KeyedValue);
                }
                None => self.value(reader, depth),
            }
            reader.end_entry();
        }
    }

    #[inline]
    fn skip_to(&mut self, offset: u32) {
        if offset > self.consumed {
            self.builder.trivia(Span { start: self.consumed, end: offset });
            self.consumed = offset;
        }
    }

    #[inline]
    fn token(&mut self, kind: Kind, span: Span) {
        self.skip_to(span.start);
        self.builder.token(kind, span);
        self.consumed = span.end;
    }

    /// Makes a token of `word`, which is a slice of the block's text. An empty word gets a node
    /// that marks its place, as rowan's searches by offset cannot find an empty token.
    #[inline]
    fn word(&mut self, kind: Kind, word: &'a str) {
        let range = range_in(self.text, word);
        if word.is_empty() {
            let mark = self.mark(range.start as u32);
            self.wrap(mark, Kind::Omitted);
        } else {
            self.token(kind, range.into());
        }
    }

    #[inline]
    fn mark(&mut self, offset: u32) -> Mark {
        self.skip_to(offset);
        Mark { position: self.builder.position() as u32, offset: self.consumed }
    }

    #[inline]
    fn wrap(&mut self, mark: Mark, kind: Kind) {
        let span = Span { start: mark.offset, end: self.consumed };
        self.builder.node(kind, mark.position as usize, span);
    }
}

/// The place of `part`, which must be a slice of `text`.
pub(crate) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
