//! One lossless tree of a whole file, for tools such as an editor or a formatter.
//!
//! The outline is parsed as the checker parses it. Whenever it closes a node that holds unread
//! text, that text is parsed and takes its place. So the tree and the checker agree on where each
//! declaration and body ends, also in broken code.

use super::defaults::{DefaultsText, parse_lines};
use super::{BodyForm, Builder, IsOperator, Parser};
use crate::lexer::{Tokens, lex};
use crate::tree::GreenBuilder;
use crate::{Kind, Span, SyntaxError, Tree, scan};

/// Parses declarations, bodies, metadata and defaults. `tokens` are those of the file's outline.
///
/// Only C++ text, and braces at which the parser had lost its way, remain [`Kind::Opaque`].
pub fn parse_file(text: &str, tokens: &Tokens, is_operator: IsOperator) -> Tree {
    let (green, errors) = (GreenBuilder::new(text), Vec::new());
    let builder = FileBuilder { text, green, is_operator, errors };
    let mut parser = Parser::new(text, tokens, &|_, _| false, builder);
    parser.file();
    parser.flush_trivia();
    let mut errors = parser.errors;
    errors.extend(parser.builder.errors);
    errors.sort_by_key(|error| error.span.start);
    parser.builder.green.finish(Kind::File, errors)
}

/// Receives the outline, and fills in what the outline leaves unread.
struct FileBuilder<'a> {
    text: &'a str,
    green: GreenBuilder<'a>,
    is_operator: IsOperator<'a>,
    /// The errors in bodies.
    errors: Vec<SyntaxError>,
}

impl Builder for FileBuilder<'_> {
    fn position(&self) -> usize {
        self.green.position()
    }

    fn trivia(&mut self, span: Span) {
        let mut at = span.start as usize;
        while at < span.end as usize {
            let (kind, end) = trivia_at(&self.text[..span.end as usize], at);
            self.green.token(kind, (at..end).into());
            at = end;
        }
    }

    fn token(&mut self, kind: Kind, span: Span) {
        if kind == Kind::Metadata { self.metadata(span) } else { self.green.token(kind, span) }
    }

    fn node(&mut self, kind: Kind, first: usize, span: Span) {
        match kind {
            Kind::Function => {
                if let Some(block) = self.take_opaque(first, span) {
                    self.code(block, BodyForm::Function);
                }
            }
            Kind::Defaults => {
                if let Some(block) = self.take_opaque(first, span) {
                    self.defaults(block);
                }
            }
            Kind::ParamDefault => {
                // The parser of bodies makes the same node, with the expression in it.
                self.green.discard(first);
                return self.code(span, BodyForm::Function);
            }
            Kind::StateCode => {
                self.green.discard(first);
                self.code(span, BodyForm::Statements);
            }
            // In an outline, only the condition of a replication rule follows a keyword.
            Kind::Parenthesized if self.follows_keyword(first) => {
                self.green.discard(first);
                self.code(span, BodyForm::Expression);
                // A sound condition has made this node itself. A broken one is put inside it.
                if self.green.peek(first) == Some((kind, span.end - span.start)) {
                    return;
                }
            }
            _ => {}
        }
        self.green.node(kind, first, span);
    }
}

impl FileBuilder<'_> {
    /// Whether a keyword stands before the pending element at `index`, trivia aside.
    fn follows_keyword(&self, index: usize) -> bool {
        let mut kinds = (0..index).rev().filter_map(|before| Some(self.green.peek(before)?.0));
        kinds.find(|kind| !kind.is_trivia()) == Some(Kind::Keyword)
    }

    /// Removes the opaque token that ends a node, if there is one, and gives its span.
    fn take_opaque(&mut self, first: usize, node: Span) -> Option<Span> {
        let last = self.green.position().checked_sub(1).filter(|&last| last >= first)?;
        let (Kind::Opaque, length) = self.green.peek(last)? else { return None };
        self.green.discard(last);
        Some(Span { start: node.end - length, end: node.end })
    }

    fn code(&mut self, span: Span, form: BodyForm) {
        let (text, is_operator) = (span.of(self.text), self.is_operator);
        let tokens = lex(text);
        let builder = PartBuilder { file: self, start: span.start, defaults: None };
        let mut parser = Parser::new(text, &tokens, is_operator, builder);
        parser.body(form);
        parser.flush_trivia();
        let errors = parser.errors.into_iter();
        self.errors
            .extend(errors.map(|it| SyntaxError { span: it.span.shifted(span.start), ..it }));
    }

    fn defaults(&mut self, span: Span) {
        let (text, first) = (DefaultsText::new(span.of(self.text)), self.position());
        let defaults = Some(text.as_str());
        parse_lines(&text, &mut PartBuilder { file: self, start: span.start, defaults });
        self.green.node(Kind::DefaultsBlock, first, span);
    }

    /// `<ClampMin=0|ToolTip=Any text>`. The closing bracket may be missing at the end of the file.
    fn metadata(&mut self, span: Span) {
        let (first, text) = (self.position(), self.text);
        let inside = &span.of(text)[1..];
        let mut at = span.start;
        self.piece(Kind::Operator, "<", &mut at);
        for (index, entry) in inside.strip_suffix('>').unwrap_or(inside).split('|').enumerate() {
            if index > 0 {
                self.piece(Kind::Operator, "|", &mut at);
            }
            let content = entry.trim_start();
            self.piece(Kind::Whitespace, &entry[..entry.len() - content.len()], &mut at);
            self.metadata_entry(content.trim_end(), &mut at);
            self.piece(Kind::Whitespace, &content[content.trim_end().len()..], &mut at);
        }
        self.piece(Kind::Operator, Span { start: at, ..span }.of(text), &mut at);
        self.green.node(Kind::MetadataList, first, span);
    }

    /// `Key=Value` or `Key`, without space around it.
    fn metadata_entry(&mut self, entry: &str, at: &mut u32) {
        let (first, start) = (self.position(), *at);
        let (key, assignment) = entry.split_at(entry.find('=').unwrap_or(entry.len()));
        self.piece(Kind::Ident, key.trim_end(), at);
        self.piece(Kind::Whitespace, &key[key.trim_end().len()..], at);
        if let Some(value) = assignment.strip_prefix('=') {
            self.piece(Kind::Equals, "=", at);
            self.piece(Kind::Whitespace, &value[..value.len() - value.trim_start().len()], at);
            self.piece(Kind::BareText, value.trim_start(), at);
        }
        if !entry.is_empty() {
            self.green.node(Kind::MetadataEntry, first, Span { start, end: *at });
        }
    }

    /// Makes a token of `text`, which stands at `at`, unless it is empty. Moves `at` past it.
    fn piece(&mut self, kind: Kind, text: &str, at: &mut u32) {
        if !text.is_empty() {
            self.green.token(kind, Span::from(0..text.len()).shifted(*at));
            *at += text.len() as u32;
        }
    }
}

/// The kind and end of the first piece of the trivia that runs from `at` to the end of `text`.
fn trivia_at(text: &str, at: usize) -> (Kind, usize) {
    let rest = &text[at..];
    let line_end = || at + rest.lines().next().unwrap_or(rest).trim_end_matches('\r').len();
    match rest.as_bytes() {
        [b'/', b'/', ..] => (Kind::LineComment, line_end()),
        [b'#', ..] => (Kind::Directive, line_end()),
        [b'/', b'*', inside @ ..] => {
            let is_doc = inside.starts_with(b"*") && !inside.starts_with(b"*/");
            let end = scan::block_comment_end(text.as_bytes(), at).unwrap_or(text.len());
            (if is_doc { Kind::DocComment } else { Kind::BlockComment }, end)
        }
        _ => {
            let next = rest.char_indices().skip(1).find(|&(_, c)| c == '/' || c == '#');
            (Kind::Whitespace, next.map_or(text.len(), |(offset, _)| at + offset))
        }
    }
}

/// Receives a body or a block of defaults, whose spans count from `start`.
struct PartBuilder<'a, 'b> {
    file: &'b mut FileBuilder<'a>,
    start: u32,
    /// The text without comments, if the part is a block of defaults.
    defaults: Option<&'b str>,
}

impl Builder for PartBuilder<'_, '_> {
    fn position(&self) -> usize {
        self.file.position()
    }

    fn trivia(&mut self, span: Span) {
        let Some(blanked) = self.defaults else {
            return self.file.trivia(span.shifted(self.start));
        };
        let text = Span { start: 0, end: span.end }.shifted(self.start).of(self.file.text);
        let mut at = span.start as usize;
        while at < text.len() {
            let (kind, end) = defaults_gap_at(text, &blanked[..text.len()], at);
            self.token(kind, (at..end).into());
            at = end;
        }
    }

    fn token(&mut self, kind: Kind, span: Span) {
        self.file.green.token(kind, span.shifted(self.start));
    }

    fn node(&mut self, kind: Kind, first: usize, span: Span) {
        self.file.green.node(kind, first, span.shifted(self.start));
    }
}

/// The kind and end of the piece at `at` of the text between two names or values of defaults.
/// `blanked` is `text` without its comments, and both end where the next name or value starts.
fn defaults_gap_at(text: &str, blanked: &str, at: usize) -> (Kind, usize) {
    let (bytes, blanks) = (text.as_bytes(), blanked.as_bytes());
    let is_comment = |at: usize| bytes[at] != blanks[at];
    let is_space = |at: usize| blanks[at].is_ascii_whitespace();
    let run = |belongs: &dyn Fn(usize) -> bool| {
        (at + 1..bytes.len()).find(|&next| !belongs(next)).unwrap_or(bytes.len())
    };
    match punctuation(blanks[at]) {
        Some(kind) => (kind, at + 1),
        None if is_comment(at) && matches!(bytes[at..], [b'/', b'/' | b'*', ..]) => {
            let (kind, end) = trivia_at(text, at);
            (kind, run(&|next| next < end && is_space(next)))
        }
        // An omitted value stands at the end of its line, which may be inside a block comment.
        None if is_comment(at) => (Kind::BlockComment, run(&is_space)),
        None if is_space(at) => {
            (Kind::Whitespace, run(&|next| is_space(next) && !is_comment(next)))
        }
        None => {
            (Kind::Unknown, run(&|next| !is_space(next) && punctuation(blanks[next]).is_none()))
        }
    }
}

/// In defaults, a quote is punctuation, and `:` and `?` are not.
fn punctuation(byte: u8) -> Option<Kind> {
    match Kind::of_punctuation(byte) {
        _ if matches!(byte, b'\'' | b'"') => Some(Kind::Quote),
        Kind::Colon | Kind::Question | Kind::Unknown => None,
        kind => Some(kind),
    }
}
