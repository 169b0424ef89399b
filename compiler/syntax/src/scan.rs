//! Steps over comments, quotes and brackets without making tokens. The preprocessor, the lexer and
//! the reader of defaults share these, so that they agree on what is code.

use memchr::{memchr, memchr2, memchr3};

pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}

/// The end of the block comment that opens at `start`. Block comments nest.
pub(crate) fn block_comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut depth, mut at) = (1u32, start + 2);
    // Marks do not share a character, so a search starts after the last one.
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

/// Bytes at which a scan has to look closer.
pub(crate) struct Stops([bool; 256]);

impl Stops {
    /// `bytes`, and those that can start a comment or quoted text.
    pub(crate) const fn new(bytes: &[u8]) -> Stops {
        let mut table = [false; 256];
        (table[b'/' as usize], table[b'"' as usize], table[b'\'' as usize]) = (true, true, true);
        let mut index = 0;
        while index < bytes.len() {
            table[bytes[index] as usize] = true;
            index += 1;
        }
        Stops(table)
    }

    pub(crate) fn next(&self, bytes: &[u8], mut from: usize) -> Option<usize> {
        // One branch for eight bytes: most of a file is passed over here.
        while let Some(chunk) = bytes[from..].first_chunk::<8>() {
            let found = chunk.map(|byte| u8::from(self.0[usize::from(byte)]));
            match u64::from_le_bytes(found) {
                0 => from += 8,
                mask => return Some(from + mask.trailing_zeros() as usize / 8),
            }
        }
        bytes[from..].iter().position(|&byte| self.0[usize::from(byte)]).map(|found| from + found)
    }
}

/// The end of the bracket that closes the `{` or `(` at `start`.
pub(crate) fn bracket_end(bytes: &[u8], start: usize) -> Option<usize> {
    static BRACES: Stops = Stops::new(b"{}");
    static PARENTHESES: Stops = Stops::new(b"()");
    let stops = if bytes[start] == b'{' { &BRACES } else { &PARENTHESES };
    let (mut depth, mut at) = (0u32, start);
    loop {
        at = stops.next(bytes, at)?;
        match bytes[at] {
            b'{' | b'(' => depth += 1,
            b'}' | b')' if depth == 1 => return Some(at + 1),
            b'}' | b')' => depth -= 1,
            _ => {}
        }
        at = step(bytes, at);
    }
}

pub(crate) fn word_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&b| b.is_ascii_alphanumeric() || b == b'_').count()
}

pub(crate) fn blank_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count()
}

/// A copy of `text` with spaces for the bytes of its comments, line ends aside.
pub(crate) fn blank_comments(text: &str) -> String {
    static STOPS: Stops = Stops::new(b"");
    let bytes = text.as_bytes();
    let mut blanked = String::with_capacity(text.len());
    let mut at = 0;
    while let Some(stop) = STOPS.next(bytes, at) {
        at = step(bytes, stop);
        if bytes[stop] == b'/' && at > stop + 1 {
            blanked.push_str(&text[blanked.len()..stop]);
            blanked.extend(bytes[stop..at].iter().map(|&b| if b == b'\n' { '\n' } else { ' ' }));
        }
    }
    blanked.push_str(&text[blanked.len()..]);
    blanked
}
