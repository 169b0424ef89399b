//! Macro definitions.

use std::borrow::Cow;
use std::sync::Arc;

use quern_text::{Ident, Name, known};
use rustc_hash::FxHashMap;

use super::Origin;
use crate::scan;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Macro<S> {
    pub name: Ident,
    /// Where the `define` spells the name. It is `None` for a built-in or predefined macro.
    pub defined_at: Option<Origin<S>>,
    /// `None` if there is no parameter list. Such a macro takes brackets only if they follow its
    /// name directly, while one with an empty list also takes them after a space.
    pub params: Option<Vec<Name>>,
    /// Comments and continuations are blanked, not removed, so offsets are those of the source.
    pub body: String,
    /// The file and offset of the body. It is `None` for a built-in or predefined macro.
    pub origin: Option<(S, u32)>,
}

/// The macros in force at the start of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macros<S>(pub(super) FxHashMap<Name, Arc<Macro<S>>>);

const LOG: &str =
    "(msg,cond,tag) `if(`cond)if (`cond) `{endif}LogInternal(`msg`if(`tag),`tag`{endif})";
const BUILT_IN: [(Name, &str); 4] = [
    (known::LOG, LOG),
    (known::LOGD, LOG),
    (known::WARN, "(msg,cond) `if(`cond)if (`cond) `{endif}WarnInternal(`msg)"),
    (known::ASSERT, "(cond) Assert(`cond)"),
];

impl<S: Copy> Macros<S> {
    /// The built-in macros, together with the given pairs of a name and a value.
    pub fn predefined<'a>(values: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let built_in = BUILT_IN.map(|(name, text)| Macro::read(name.known(), text, 0, None).0);
        let given = values.into_iter().map(|(name, value)| Macro {
            name: Ident::new(name),
            defined_at: None,
            params: None,
            body: value.to_owned(),
            origin: None,
        });
        Macros(
            built_in
                .into_iter()
                .chain(given)
                .map(|definition| (definition.name.name, Arc::new(definition)))
                .collect(),
        )
    }
}

impl<S: Copy> Macro<S> {
    /// Reads the rest of a `define` whose name ends at `at`, and gives the end of its last line.
    /// `source` is the file and offset at which `text` starts.
    pub fn read(name: Ident, text: &str, mut at: usize, source: Option<(S, u32)>) -> (Self, usize) {
        let bytes = text.as_bytes();
        let defined_at = source.map(|(source, offset)| Origin {
            source,
            span: crate::Span::from(at - name.as_str().len()..at).shifted(offset),
        });
        let mut params = None;
        if bytes.get(at) == Some(&b'(') {
            let list = &text[at + 1..scan::line_end(bytes, at)];
            if let Some((list, _)) = list.split_once(')') {
                params = Some(
                    list.split(',')
                        .map(str::trim)
                        .filter(|param| !param.is_empty())
                        .map(Name::new)
                        .collect(),
                );
                at += list.len() + 2;
            }
        }
        let (body, end) = read_body(text, at);
        let start = at + body.len() - body.trim_start_matches([' ', '\t']).len();
        let origin = source.map(|(source, offset)| (source, offset + start as u32));
        let body = body.trim_matches([' ', '\t']).to_owned();
        (Macro { name, defined_at, params, body, origin }, end)
    }

    /// Whether this is one of the macros that quern supplies, such as `log`.
    pub fn is_built_in(&self) -> bool {
        self.origin.is_none() && self.params.is_some()
    }
}

/// A body runs to the end of its line. `\` continues it, and `\n` before that emits a line break.
fn read_body(text: &str, start: usize) -> (String, usize) {
    let bytes = text.as_bytes();
    let mut body = String::new();
    let mut at = start;
    loop {
        let line_start = at;
        at = loop {
            match scan::next_stop(bytes, at, b"\n") {
                Some(stop) if bytes[stop] != b'\n' => at = scan::step(bytes, stop),
                end => break end.unwrap_or(bytes.len()),
            }
        };
        let line = without_comments_or_breaks(&text[line_start..at]);
        let continued = line.trim_end().strip_suffix('\\').or_else(|| {
            // A released mod has brackets after the `\n\`, and its package shows that they are dropped.
            let end = line.contains('\\').then(|| line.rfind("\\n\\"))?? + 2;
            (!line[end + 1..].contains(['"', '\\'])).then(|| &line[..end])
        });
        let content = continued.unwrap_or(&line);
        match content.trim_end().strip_suffix("\\n") {
            Some(before) => body.extend([before, "\n"]),
            None => body.push_str(content),
        }
        if continued.is_none() || at == bytes.len() {
            return (body, at);
        }
        at += 1;
        body.extend(std::iter::repeat_n(' ', at - start - body.len()));
    }
}

/// A line with spaces in place of its comments and of the line breaks in them, and without the
/// carriage return at its end.
fn without_comments_or_breaks(line: &str) -> Cow<'_, str> {
    let line = line.strip_suffix('\r').unwrap_or(line);
    match memchr::memchr2(b'/', b'\r', line.as_bytes()) {
        Some(_) => scan::blank_comments(line).replace(['\n', '\r'], " ").into(),
        None => line.into(),
    }
}
