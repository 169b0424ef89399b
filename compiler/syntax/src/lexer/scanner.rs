//! Steps from one token to the next.
//!
//! Five in six tokens are words or single marks. Their ends are read off bit masks of the next 64
//! bytes, with no branch that depends on their kind or length. logos reads all the others.

use std::ops::Range;

use logos::Logos;

use crate::Kind;
use crate::scan::{self, Window};

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The offset of the window's first byte.
    base: usize,
    /// The bytes that have been passed count as space in it.
    window: Window,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { text, base: 0, window: Window::at(text.as_bytes(), 0) }
    }

    /// Goes on from `offset`, which must not lie before the end of the last token.
    #[inline(always)]
    pub fn skip_to(&mut self, offset: usize) {
        if offset < self.base + Window::SIZE {
            self.window.filled &= u64::MAX << (offset - self.base);
        } else {
            (self.base, self.window) = (offset, Window::at(self.text.as_bytes(), offset));
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Kind, Range<usize>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        loop {
            if self.window.filled == 0 {
                let next = Some(self.base + Window::SIZE).filter(|&next| next < bytes.len())?;
                self.skip_to(next);
                continue;
            }
            let offset = self.window.filled.trailing_zeros();
            let start = self.base + offset as usize;
            let length = (self.window.in_word >> offset).trailing_ones().max(1) as usize;
            let (mut kind, mut end) = (BY_FIRST_BYTE[usize::from(bytes[start])], start + length);
            let next = bytes.get(start + 1).copied().unwrap_or(b' ');
            let may_go_on = (kind == Kind::Equals) & (next == b'=')
                | (kind == Kind::Dot) & next.is_ascii_digit();
            if (kind == Kind::Unknown) | may_go_on {
                let mut lexer = Kind::lexer(&self.text[start..]);
                kind = lexer.next()?.unwrap_or(Kind::Unknown);
                end = start + lexer.span().end;
            } else if end == self.base + Window::SIZE && kind == Kind::Ident {
                end = scan::word_end(bytes, end);
            }
            self.skip_to(end);
            if !kind.is_trivia() {
                return Some((kind, start..end));
            }
        }
    }
}

/// The kind of token that a byte starts, or [`Kind::Unknown`] if the byte does not settle that.
static BY_FIRST_BYTE: [Kind; 256] = {
    let (mut kinds, mut byte) = ([Kind::Unknown; 256], 0u8);
    while byte.is_ascii() {
        kinds[byte as usize] = match byte {
            b'A'..=b'Z' | b'a'..=b'z' | b'_' => Kind::Ident,
            _ => Kind::of_punctuation(byte),
        };
        byte += 1;
    }
    kinds
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tokens_are_those_that_logos_finds_by_itself() {
        let pieces: Vec<&str> =
            "a|Mill_2|_|0|1.5f|0x1g|.|=|==|(|)|{|}|[|]|;|,|:|?|<|+|/|*|//|/*|*/|\
            \"|'|\\|#exec|#| |\t|\n|\r\n|\0|\x0C|\u{A0}|é|`"
                .split('|')
                .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let count = random.usize(..80);
            let mut piece = || {
                let repeats = if random.u8(..24) == 0 { random.usize(..140) } else { 1 };
                pieces[random.usize(..pieces.len())].repeat(repeats)
            };
            let text: String = (0..count).map(|_| piece()).collect();
            let all = Kind::lexer(&text).spanned();
            let all = all.map(|(kind, range)| (kind.unwrap_or(Kind::Unknown), range));
            let expected: Vec<_> = all.filter(|(kind, _)| !kind.is_trivia()).collect();
            assert_eq!(Scanner::new(&text).collect::<Vec<_>>(), expected, "{text:?}");
        }
    }
}
