//! Reads a file as its author sees it: with comments, macros and all branches of its conditionals.

use logos::Logos;

use crate::{Kind, Span, scan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Token(Kind),
    /// A `//` comment or a `#exec` line, without the space at its end.
    LineComment,
    BlockComment,
    /// A character that the lexer skips although it is no ordinary space, such as a form feed.
    Filler,
    /// A backtick and a name. Any arguments are further pieces.
    Macro,
    /// A `define` with all its lines.
    Definition,
    /// An `if` with its test.
    If,
    Else,
    EndIf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub form: Form,
    pub span: Span,
}

/// All pieces from the offset `from` on.
pub fn pieces(text: &str, mut from: usize) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        piece_after(text, from).inspect(|piece| from = piece.span.end as usize)
    })
}

/// The first piece that starts at `from` or after the space there.
#[inline]
pub fn piece_after(text: &str, from: usize) -> Option<Piece> {
    let bytes = text.as_bytes();
    let start = scan::space_end(bytes, from);
    let rest_of_line = || start + text[start..scan::line_end(bytes, start)].trim_ascii_end().len();
    let (form, end) = match bytes[start..] {
        [] => return None,
        [b'/', b'/', ..] => (Form::LineComment, rest_of_line()),
        [b'/', b'*', ..] => (Form::BlockComment, scan::step(bytes, start)),
        [b'`', ..] => backtick(text, start),
        [b'\'', ..] if scan::quote_end(bytes, start).is_none() => {
            (Form::Token(Kind::Unknown), start + 1)
        }
        _ => {
            let mut lexer = Kind::lexer(&text[start..]);
            match lexer.next() {
                None | Some(Ok(Kind::Whitespace)) => {
                    (Form::Filler, text.ceil_char_boundary(start + 1))
                }
                Some(Ok(Kind::Trivia)) => (Form::LineComment, rest_of_line()),
                Some(Ok(Kind::UnterminatedQuote)) => {
                    (Form::Token(Kind::UnterminatedQuote), rest_of_line())
                }
                Some(kind) => {
                    (Form::Token(kind.unwrap_or(Kind::Unknown)), start + lexer.span().end)
                }
            }
        }
    };
    Some(Piece { form, span: (start..end).into() })
}

/// The name of the macro or directive whose backtick is at `start`.
pub fn macro_name(text: &str, start: u32) -> Span {
    let bytes = text.as_bytes();
    let name = start as usize + 1 + usize::from(bytes.get(start as usize + 1) == Some(&b'{'));
    (name..scan::word_end(bytes, name)).into()
}

fn backtick(text: &str, start: usize) -> (Form, usize) {
    let (bytes, name) = (text.as_bytes(), macro_name(text, start as u32));
    let is_braced = name.start as usize > start + 1;
    let end = name.end as usize + usize::from(is_braced);
    if name.start == name.end || is_braced && bytes.get(end - 1) != Some(&b'}') {
        return (Form::Token(Kind::Unknown), start + 1);
    }
    let is = |word: &str| name.of(text).eq_ignore_ascii_case(word);
    match () {
        _ if is("define") => (Form::Definition, definition_end(text, end)),
        _ if is("if") => (Form::If, arguments_end(text, end).unwrap_or(end)),
        _ if is("else") => (Form::Else, end),
        _ if is("endif") || is("end") => (Form::EndIf, end),
        _ => (Form::Macro, end),
    }
}

fn definition_end(text: &str, mut start: usize) -> usize {
    loop {
        let end = line_end(text, start);
        let goes_on = scan::blank_comments(&text[start..end]).trim_end().ends_with('\\');
        if !goes_on || end == text.len() {
            return end - usize::from(text[..end].ends_with('\r'));
        }
        start = end + 1;
    }
}

/// The end of the round brackets that follow `from` on its line, if there are any and they close.
pub fn arguments_end(text: &str, from: usize) -> Option<usize> {
    let open = scan::blank_end(text.as_bytes(), from);
    text[open..].starts_with('(').then(|| bracket_end(text, open))?
}

/// The end of the bracket that closes the `{` or `(` at `start`.
pub fn bracket_end(text: &str, start: usize) -> Option<usize> {
    scan::bracket_end(text.as_bytes(), start)
}

/// The next line feed that is not inside a block comment, or the end of the text.
pub fn line_end(text: &str, mut from: usize) -> usize {
    while let Some(stop) = scan::next_stop(text.as_bytes(), from, b"\n") {
        if text.as_bytes()[stop] == b'\n' {
            return stop;
        }
        from = scan::step(text.as_bytes(), stop);
    }
    text.len()
}
