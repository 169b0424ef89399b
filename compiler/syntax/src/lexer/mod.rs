//! Text to tokens. Trivia is not stored: it is whatever lies between two tokens.

mod scanner;

use std::ops::Range;

use quern_text::{Name, known};

use crate::parser::is_function_specifier;
use crate::{Kind, Span, Spare, scan};
use scanner::Scanner;

/// The tokens of a text. The last one is an empty [`Kind::End`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub kinds: Vec<Kind>,
    pub spans: Vec<Span>,
    /// The indices of the opaque tokens that lack their closing brace.
    pub unclosed: Vec<u32>,
}

thread_local! {
    static SPARES: (Spare<Kind>, Spare<Span>) = Default::default();
}

impl Tokens {
    fn with_room_for(count: usize) -> Tokens {
        let (kinds, spans) = SPARES.with(|(kinds, spans)| (kinds.take(count), spans.take(count)));
        Tokens { kinds, spans, unclosed: Vec::new() }
    }

    /// Drops the tokens, and keeps their memory for the next text.
    pub(crate) fn recycle(self) {
        SPARES.with(|(kinds, spans)| (kinds.keep(self.kinds), spans.keep(self.spans)));
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, range: Range<usize>) {
        self.kinds.push(kind);
        self.spans.push(range.into());
    }

    /// Whether the token `back` places from the end is `word`.
    fn ends_with(&self, text: &str, back: usize, word: &str) -> bool {
        let index = self.spans.len().checked_sub(back);
        index.is_some_and(|index| self.spans[index].of(text).eq_ignore_ascii_case(word))
    }

    fn ends_with_ident(&self, back: usize) -> bool {
        self.kinds.len().checked_sub(back).is_some_and(|index| self.kinds[index] == Kind::Ident)
    }
}

/// Makes a token of every word and symbol, as the parser of bodies needs them.
pub fn lex(text: &str) -> Tokens {
    let mut tokens = Tokens::with_room_for(text.len() / 4 + 4);
    for (kind, span) in Scanner::new(text) {
        tokens.push(kind, span);
    }
    tokens.push(Kind::End, text.len()..text.len());
    tokens
}

/// The tokens of a file's declarations. Bodies, defaults and C++ are each one opaque token, found
/// by counting braces, which is several times faster than lexing them.
pub fn lex_outline(text: &str) -> Tokens {
    let (tokens, balanced) = outline(text, BlockEnd::ClosingBrace);
    if balanced { tokens } else { outline(text, BlockEnd::BraceOrDeclaration).0 }
}

/// What ends an opaque block.
#[derive(Clone, Copy, PartialEq)]
enum BlockEnd {
    ClosingBrace,
    /// A block also ends before a line that can only start a declaration. This is slower, but it
    /// finds a missing `}` near its place and not at the end of the file.
    BraceOrDeclaration,
}

/// Gives the tokens of an outline, and whether every brace in the text was closed.
fn outline(text: &str, block_end: BlockEnd) -> (Tokens, bool) {
    let bytes = text.as_bytes();
    let mut tokens = Tokens::with_room_for(text.len() / 24 + 8);
    let (mut open_braces, mut balanced, mut scanner) = (0i64, true, Scanner::new(text));
    while let Some((mut kind, Range { start, mut end })) = scanner.next() {
        match kind {
            Kind::OpenBrace if opens_declarations(text, &tokens, start) => open_braces += 1,
            Kind::OpenBrace => {
                kind = Kind::Opaque;
                let strays = tokens.kinds.iter().rev().take(2).take_while(|kind| {
                    matches!(kind, Kind::OpenParen | Kind::CloseParen | Kind::Semicolon)
                });
                let is_defaults = tokens.ends_with(text, 1 + strays.count(), "defaultproperties");
                let closed = if is_defaults {
                    // Shipped files leave out the closing brace of their defaults.
                    Ok(scan::bracket_end(bytes, start).unwrap_or(text.len()))
                } else if block_end == BlockEnd::BraceOrDeclaration {
                    brace_or_declaration(text, start)
                } else {
                    scan::bracket_end(bytes, start).ok_or(text.len())
                };
                end = closed.unwrap_or_else(|end| {
                    tokens.unclosed.push(tokens.kinds.len() as u32);
                    balanced = false;
                    end
                });
                scanner.skip_to(end);
            }
            Kind::CloseBrace => open_braces -= 1,
            Kind::Operator
                if end == start + 1
                    && bytes[start] == b'<'
                    && matches!(tokens.kinds.last(), Some(Kind::Ident | Kind::CloseBracket)) =>
            {
                if let Some(metadata_end) = metadata_end(bytes, start) {
                    (kind, end) = (Kind::Metadata, metadata_end);
                    scanner.skip_to(end);
                }
            }
            _ => {}
        }

        tokens.push(kind, start..end);
    }
    tokens.push(Kind::End, text.len()..text.len());
    // An outline's tokens are kept, and a copy has no room to spare.
    let kept = tokens.clone();
    tokens.recycle();
    (kept, balanced && open_braces <= 0)
}

/// Whether the brace at `start` opens a struct, an enum, a state or the replication block.
fn opens_declarations(text: &str, tokens: &Tokens, start: usize) -> bool {
    let is = |back, word| tokens.ends_with(text, back, word);
    let back = if tokens.kinds.last() == Some(&Kind::Metadata) { 2 } else { 1 };
    if !tokens.ends_with_ident(back) {
        return false;
    }
    if is(1, "replication")
        || is(back + 1, "enum")
        || is(2, "state") && !is(3, "var")
        || is(2, "extends")
    {
        return true;
    }
    if is(2, ")") && is(3, "(") && is(4, "state") {
        return true;
    }
    let heading = tokens.kinds.iter().rev().take(12);
    let words =
        heading.take_while(|kind| matches!(kind, Kind::Ident | Kind::Dot | Kind::Opaque)).count();
    // In `struct {QWORD} Wide {`, the first braces hold the struct's C++ name.
    let bytes = text.as_bytes();
    let word = scan::blank_end(bytes, start + 1);
    let word_end = scan::word_end(bytes, word);
    let names_cpp_type =
        word_end > word && bytes.get(scan::blank_end(bytes, word_end)) == Some(&b'}');
    (2..=words).any(|back| is(back, "struct")) && !names_cpp_type
}

/// The end of the `<Key=Value>` that opens at `start`, if the `<` there opens one.
pub fn metadata_end(bytes: &[u8], start: usize) -> Option<usize> {
    let key = start + 1 + bytes[start + 1..].iter().take_while(|b| b.is_ascii_whitespace()).count();
    let key_end = scan::word_end(bytes, key);
    let equals = scan::blank_end(bytes, key_end);
    let assigns =
        key_end > key && bytes.get(equals) == Some(&b'=') && bytes.get(equals + 1) != Some(&b'=');
    assigns.then(|| {
        memchr::memchr(b'>', &bytes[equals..]).map_or(bytes.len(), |found| equals + found + 1)
    })
}

/// The end of the block that opens at `start`. It is an `Err` if the closing brace is missing.
fn brace_or_declaration(text: &str, start: usize) -> Result<usize, usize> {
    let bytes = text.as_bytes();
    let (mut depth, mut at) = (0u32, start);
    while let Some(stop) = scan::next_stop(bytes, at, b"{}\n") {
        match bytes[stop] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Ok(stop + 1),
            b'}' => depth -= 1,
            b'\n' if starts_declaration(text, stop + 1) => return Err(stop),
            _ => {}
        }
        at = scan::step(bytes, stop);
    }
    Err(text.len())
}

/// Whether the line at `at` starts a function, a state or the defaults, and so is no statement.
fn starts_declaration(text: &str, mut at: usize) -> bool {
    let bytes = text.as_bytes();
    loop {
        let start = scan::blank_end(bytes, at);
        at = scan::word_end(bytes, start);
        let named = bytes.get(scan::blank_end(bytes, at)).is_some_and(u8::is_ascii_alphabetic);
        match Name::new(&text[start..at]) {
            known::DEFAULTPROPERTIES => return true,
            known::FUNCTION | known::EVENT | known::DELEGATE | known::STATE => return named,
            word if named && (word == known::AUTO || is_function_specifier(word)) => {}
            _ => return false,
        }
    }
}

/// Whether two bodies differ only in space and comments that cannot change how they are parsed.
pub fn same_tokens(a: &str, b: &str) -> bool {
    let (a_tokens, b_tokens) = (lex(a), lex(b));
    let token = |tokens: &Tokens, text, index: usize| {
        (tokens.spans[index].of(text), significant_gap(tokens, text, index))
    };
    a_tokens.kinds == b_tokens.kinds
        && (0..a_tokens.kinds.len()).all(|at| token(&a_tokens, a, at) == token(&b_tokens, b, at))
}

/// What the parser notices of the gap before a token: whether the gap has a line break, and whether
/// it is empty. Each answer is false wherever the parser would not ask.
fn significant_gap(tokens: &Tokens, text: &str, index: usize) -> (bool, bool) {
    let Some(previous) = index.checked_sub(1) else { return (false, false) };
    let gap = Span { start: tokens.spans[previous].end, end: tokens.spans[index].start }.of(text);
    let between_statements = tokens.kinds[previous].ends_statement()
        && !tokens.spans[index].of(text).eq_ignore_ascii_case("while");
    let joins = tokens.kinds[previous] == Kind::Operator && tokens.kinds[index] == Kind::Equals;
    (!between_statements && gap.contains('\n'), joins && gap.is_empty())
}

/// Carries positions from one body to another with the [same tokens](same_tokens).
pub struct Relocation {
    old: Vec<Span>,
    new: Vec<Span>,
}

impl Relocation {
    pub fn new(old: &str, new: &str) -> Relocation {
        Relocation { old: lex(old).spans, new: lex(new).spans }
    }

    pub fn span(&self, span: Span) -> Span {
        let place = |index: usize, offset: u32| {
            let index = index.min(self.new.len() - 1).min(self.old.len() - 1);
            self.new[index].start + offset.saturating_sub(self.old[index].start)
        };
        let end = place(self.old.partition_point(|token| token.end < span.end), span.end);
        let start = place(self.old.partition_point(|token| token.end <= span.start), span.start);
        Span { start: start.min(end), end }
    }
}

/// Finds the labels of state code without parsing the code.
pub fn labels(text: &str) -> Vec<&str> {
    let Tokens { kinds, spans, .. } = lex(text);
    let (mut labels, mut in_conditional) = (Vec::new(), false);
    for (index, pair) in kinds.windows(2).enumerate() {
        use Kind::*;
        in_conditional =
            pair[0] == Question || in_conditional && !matches!(pair[0], Semicolon | OpenBrace);
        let starts_statement = index == 0
            || matches!(kinds[index - 1], Semicolon | OpenBrace | CloseBrace | Colon | CloseParen);
        let word = spans[index].of(text);
        if pair == [Ident, Colon]
            && starts_statement
            && !in_conditional
            && !word.eq_ignore_ascii_case("default")
        {
            labels.push(word);
        }
    }
    labels
}
