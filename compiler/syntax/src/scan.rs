//! Steps over comments, quotes and brackets without making tokens. The preprocessor, the lexer and
//! the parser of defaults share these functions, so that they agree on what is code.

use memchr::{memchr, memchr2, memchr3, memrchr};
use wide::u8x16;

pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}

/// The end of the block comment that opens at `start`. Block comments nest.
pub(crate) fn block_comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut depth, mut at) = (1u32, start + 2);
    // The `*` of one `/*` or `*/` cannot also belong to the next, as it might seem to in `/*/`.
    let mut floor = at;
    while depth > 0 {
        at += memchr(b'/', &bytes[at..])? + 1;
        if at - 1 > floor && bytes[at - 2] == b'*' {
            depth -= 1;
            floor = at;
        } else if bytes.get(at) == Some(&b'*') {
            depth += 1;
            at += 1;
            floor = at;
        }
    }
    Some(at)
}

/// The end of the comment of either kind that starts at `at`, if one does.
pub(crate) fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..at + 2)? {
        b"//" => Some(line_end(bytes, at)),
        b"/*" => Some(block_comment_end(bytes, at).unwrap_or(bytes.len())),
        _ => None,
    }
}

/// The end of the string or name that opens at `start`, if it closes on its line.
pub(crate) fn quote_end(bytes: &[u8], start: usize) -> Option<usize> {
    if bytes[start] == b'\'' {
        let end = start + 1 + memchr2(b'\'', b'\n', &bytes[start + 1..])?;
        return (bytes[end] == b'\'').then_some(end + 1);
    }
    let mut at = start + 1;
    loop {
        at += memchr3(b'"', b'\\', b'\n', bytes.get(at..)?)?;
        match bytes[at] {
            b'"' => return Some(at + 1),
            b'\\' if bytes.get(at + 1) != Some(&b'\n') => at += 2,
            _ => return None,
        }
    }
}

/// The end of the comment or quoted text at `at`, or else the next byte. An open string ends with
/// its line, and a lone apostrophe is an ordinary character.
pub(crate) fn step(bytes: &[u8], at: usize) -> usize {
    match bytes[at] {
        b'/' => comment_end(bytes, at),
        b'"' => quote_end(bytes, at).or_else(|| Some(line_end(bytes, at))),
        b'\'' => quote_end(bytes, at),
        _ => None,
    }
    .unwrap_or(at + 1)
}

/// The first byte from `from` on that `test` marks. Sixteen bytes are tested at once, so that
/// the varying length of words and indents causes no mispredicted branch.
#[inline]
fn find(bytes: &[u8], mut from: usize, test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let first =
        |chunk: [u8; 16]| test(u8x16::from_array(chunk)).to_bitmask().trailing_zeros() as usize;
    while let Some(&chunk) = bytes[from..].first_chunk() {
        match first(chunk) {
            found @ 0..16 => return Some(from + found),
            _ => from += 16,
        }
    }
    let mut last = [0; 16];
    last[..bytes.len() - from].copy_from_slice(&bytes[from..]);
    Some(from + first(last)).filter(|&found| found < bytes.len())
}

#[inline]
fn any_of<const N: usize>(chunk: u8x16, bytes: &[u8; N]) -> u8x16 {
    bytes.iter().fold(u8x16::ZERO, |found, &byte| found | chunk.simd_eq(u8x16::splat(byte)))
}

#[inline]
fn within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    let above = chunk - u8x16::splat(first);
    above.min(u8x16::splat(last - first)).simd_eq(above)
}

/// The offset of the next byte that is one of `stops` or that can start a comment or quoted text.
#[inline]
pub(crate) fn next_stop<const N: usize>(
    bytes: &[u8],
    from: usize,
    stops: &[u8; N],
) -> Option<usize> {
    find(bytes, from, |chunk| any_of(chunk, b"/\"'") | any_of(chunk, stops))
}

/// Passes whole lines from `from` on, as long as they have no backtick and open no block comment.
/// Every quote and other comment ends with its line, so nothing is open at the offset that this gives.
pub(crate) fn plain_lines_end(bytes: &[u8], from: usize) -> usize {
    let mut at = from;
    while let Some(found) = memchr2(b'`', b'*', &bytes[at..]).map(|found| at + found) {
        if bytes[found] == b'`' || found > from && bytes[found - 1] == b'/' {
            return memrchr(b'\n', &bytes[from..found]).map_or(from, |end| from + end + 1);
        }
        at = found + 1;
    }
    bytes.len()
}

/// The end of the bracket that closes the `{` or `(` at `start`.
pub(crate) fn bracket_end(bytes: &[u8], start: usize) -> Option<usize> {
    let stops = if bytes[start] == b'{' { b"{}" } else { b"()" };
    let (mut depth, mut at) = (0u32, start);
    loop {
        at = next_stop(bytes, at, stops)?;
        match bytes[at] {
            b'{' | b'(' => depth += 1,
            b'}' | b')' if depth == 1 => return Some(at + 1),
            b'}' | b')' => depth -= 1,
            _ => {}
        }
        at = step(bytes, at);
    }
}

#[inline]
fn is_in_word(chunk: u8x16) -> u8x16 {
    let is_letter = within(chunk | u8x16::splat(0x20), b'a', b'z');
    is_letter | within(chunk, b'0', b'9') | any_of(chunk, b"_")
}

#[inline]
fn is_filled(chunk: u8x16) -> u8x16 {
    !any_of(chunk, b" \t\r\n")
}

/// What each of 64 bytes is, with the first in the lowest bit. Space follows the end of a text.
pub(crate) struct Window {
    /// The letters, digits and underscores.
    pub in_word: u64,
    /// All but spaces, tabs and line breaks.
    pub filled: u64,
}

impl Window {
    pub const SIZE: usize = 64;

    #[inline(never)]
    pub fn at(bytes: &[u8], start: usize) -> Window {
        let (rest, mut padded) = (&bytes[start..], [b' '; Window::SIZE]);
        let bytes = rest.first_chunk().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        });
        let mask = |test: fn(u8x16) -> u8x16| {
            let chunks = bytes.as_chunks().0.iter().map(|&chunk| test(u8x16::from_array(chunk)));
            chunks.rfold(0, |mask, marked| mask << 16 | u64::from(marked.to_bitmask()))
        };
        Window { in_word: mask(is_in_word), filled: mask(is_filled) }
    }
}

#[inline]
pub(crate) fn word_end(bytes: &[u8], start: usize) -> usize {
    find(bytes, start, |chunk| !is_in_word(chunk)).unwrap_or(bytes.len())
}

/// The end of the spaces, tabs and line breaks at `start`.
#[inline]
pub(crate) fn space_end(bytes: &[u8], start: usize) -> usize {
    find(bytes, start, is_filled).unwrap_or(bytes.len())
}

/// The end of the spaces and tabs at `start`.
pub(crate) fn blank_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count()
}

/// A copy of `text` in which each byte of a comment is a space, except for line breaks.
pub(crate) fn blank_comments(text: &str) -> String {
    const SPACES: &str = "                                                                ";
    let bytes = text.as_bytes();
    let mut blanked = String::with_capacity(text.len());
    let mut at = 0;
    while let Some(stop) = next_stop(bytes, at, b"") {
        at = step(bytes, stop);
        if bytes[stop] == b'/' && at > stop + 1 {
            blanked.push_str(&text[blanked.len()..stop]);
            let breaks = memchr::memchr_iter(b'\n', &bytes[stop..at]).map(|found| stop + found);
            for end in breaks.chain([at]) {
                while blanked.len() < end {
                    blanked.push_str(&SPACES[..SPACES.len().min(end - blanked.len())]);
                }
                blanked.extend((end < at).then_some('\n'));
            }
        }
    }
    blanked.push_str(&text[blanked.len()..]);
    blanked
}
