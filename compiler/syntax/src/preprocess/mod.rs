//! The backtick preprocessor. It rewrites characters, not tokens.
//!
//! Comments hide backticks. Those of the file itself stay in the output, where the lexer skips
//! them; those in a macro's body or arguments are dropped.

mod directives;
mod macros;
mod source_map;

use std::ops::Range;
use std::sync::Arc;

use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

use macros::Macro;
pub use macros::Macros;
use source_map::{MappedText, Position, Site};
pub use source_map::{Origin, Provenance, SourceMap};

use crate::{ErrorKind, Span, SyntaxError, limits, scan};

/// A file to preprocess, and its surroundings. `S` identifies a source file.
pub struct Input<'a, S> {
    pub file: S,
    pub text: &'a str,
    pub macros: &'a Macros<S>,
    pub class: &'a str,
    pub package: &'a str,
    /// Finds the file that an `include` names.
    pub include: &'a dyn Fn(&str) -> Option<(S, &'a str)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion<S> {
    /// `None` if the file has no macro and stands as it is.
    pub text: Option<String>,
    pub map: SourceMap<S>,
    /// Their spans mean nothing: the provenance holds the place.
    pub errors: Vec<(SyntaxError, Provenance<S>)>,
}

pub fn expand<S: Copy + Eq>(input: &Input<S>) -> Expansion<S> {
    if memchr::memchr(b'`', input.text.as_bytes()).is_none() {
        return Expansion { text: None, map: SourceMap::identity(input.file), errors: Vec::new() };
    }
    Expander::run(input).0
}

/// The macros in force after a `Globals.uci`.
pub fn expand_globals<S: Copy + Eq>(input: &Input<S>) -> (Expansion<S>, Macros<S>) {
    let (expansion, changes) = Expander::run(input);
    let mut macros = input.macros.clone();
    for (name, definition) in changes {
        match definition {
            Some(definition) => macros.0.insert(name, definition),
            None => macros.0.remove(&name),
        };
    }
    (expansion, macros)
}

type Changes<S> = FxHashMap<Name, Option<Arc<Macro<S>>>>;

struct Expander<'a, 'b, S> {
    input: &'b Input<'a, S>,
    changes: Changes<S>,
    counters: FxHashMap<Name, i32>,
    map: SourceMap<S>,
    errors: Vec<(SyntaxError, Provenance<S>)>,
    depth: u32,
    include_depth: u32,
    work: usize,
    /// A limit was passed. What has been expanded so far is thrown away.
    gave_up: bool,
}

/// A text that is being expanded: a file, a macro's body, or arguments within either.
#[derive(Clone, Copy)]
struct Frame<'f, S> {
    text: &'f str,
    start: Position<S>,
    arguments: Option<&'f Arguments<'f, S>>,
    keeps_comments: bool,
    /// Inside the brackets of an `if`, an undefined macro is simply empty.
    in_test: bool,
}

struct Arguments<'f, S> {
    params: &'f [Name],
    text: MappedText<S>,
    parts: Vec<Range<usize>>,
}

/// How far one frame has got.
struct Progress {
    at: usize,
    /// The quote that is open, if any.
    quote: Option<u8>,
    conditionals: Vec<Conditional>,
}

struct Conditional {
    opened: Range<usize>,
    outer_is_live: bool,
    is_taken: bool,
}

impl Progress {
    fn is_live(&self) -> bool {
        self.conditionals.last().is_none_or(|last| last.outer_is_live && last.is_taken)
    }
}

impl<'a, 'b, S: Copy + Eq> Expander<'a, 'b, S> {
    fn run(input: &'b Input<'a, S>) -> (Expansion<S>, Changes<S>) {
        let mut expander = Expander {
            input,
            changes: Changes::default(),
            counters: FxHashMap::default(),
            map: SourceMap::identity(input.file),
            errors: Vec::new(),
            depth: 0,
            include_depth: 0,
            work: 0,
            gave_up: false,
        };
        let mut out = MappedText::with_capacity(input.text.len() + input.text.len() / 8);
        let start = Position { source: Some(input.file), offset: 0, site: None };
        expander.expand(
            Frame {
                text: input.text,
                start,
                arguments: None,
                keeps_comments: true,
                in_test: false,
            },
            &mut out,
        );
        let Expander { mut map, errors, changes, gave_up, .. } = expander;
        if gave_up {
            (out, map) = (MappedText::with_capacity(0), SourceMap::identity(input.file));
        }
        map.runs = out.runs;
        (Expansion { text: Some(out.text), map, errors }, changes)
    }

    fn expand(&mut self, frame: Frame<S>, out: &mut MappedText<S>) {
        let (text, bytes) = (frame.text, frame.text.as_bytes());
        let mut progress = Progress { at: 0, quote: None, conditionals: Vec::new() };
        let mut copied = 0;
        while !self.gave_up {
            let stop = match progress.quote {
                Some(_) => scan::next_stop(bytes, progress.at, b"`\\\n"),
                None => scan::next_stop(bytes, progress.at, b"`"),
            };
            let Some(stop) = stop else { break };
            progress.at = stop + 1;
            match (bytes[stop], progress.quote) {
                (b'`', _) => {
                    self.copy(frame, copied..stop, progress.is_live(), out);
                    let is_macro = self.backtick(frame, &mut progress, out);
                    copied = if is_macro { progress.at } else { stop };
                }
                (b'/', None) => {
                    progress.at = scan::step(bytes, stop);
                    if !frame.keeps_comments && progress.at > stop + 1 {
                        self.copy(frame, copied..stop, progress.is_live(), out);
                        out.push(" ", frame.start.plus(stop));
                        copied = progress.at;
                    }
                }
                (b'\'', None) if scan::quote_end(bytes, stop).is_none() => {}
                (quote, None) => progress.quote = Some(quote),
                (b'\\', Some(b'"')) if matches!(bytes.get(stop + 1), Some(b'"' | b'\\' | b'`')) => {
                    progress.at += 1
                }
                (byte, Some(quote)) if byte == quote || byte == b'\n' => progress.quote = None,
                _ => {}
            }
        }
        self.copy(frame, copied..text.len(), progress.is_live(), out);
        if let Some(open) = progress.conditionals.pop().filter(|_| !self.gave_up) {
            self.error(ErrorKind::Directive, frame, open.opened, "this `if has no `endif".into());
        }
    }

    fn copy(
        &mut self,
        frame: Frame<S>,
        range: Range<usize>,
        is_live: bool,
        out: &mut MappedText<S>,
    ) {
        if is_live {
            out.push(&frame.text[range.clone()], frame.start.plus(range.start));
        } else if frame.text[range.clone()].contains('\n') {
            // Defaults are read by line, so the lines around a skipped part stay apart.
            out.push("\n", frame.start.plus(range.start));
        }
    }

    fn lookup(&self, name: Name) -> Option<&Arc<Macro<S>>> {
        match self.changes.get(&name) {
            Some(changed) => changed.as_ref(),
            None => self.input.macros.0.get(&name),
        }
    }

    /// Expands `inner`, a macro's body, its arguments or an included file, within the limits.
    fn nested(
        &mut self,
        outer: Frame<S>,
        used: Range<usize>,
        inner: Frame<S>,
        out: &mut MappedText<S>,
    ) {
        if self.depth == limits::MACRO_DEPTH {
            let message = format!("macros are nested more than {} deep here", limits::MACRO_DEPTH);
            return self.give_up(outer, used, message, "look for a macro that uses itself");
        }
        if self.spend(outer, used, inner.text.len()) {
            self.depth += 1;
            self.expand(inner, out);
            self.depth -= 1;
        }
    }

    /// Counts bytes towards the limit, each use as a few more so that empty macros count too.
    fn spend(&mut self, frame: Frame<S>, used: Range<usize>, bytes: usize) -> bool {
        self.work += bytes + 64;
        if self.work > limits::EXPANSION_BYTES {
            let message = format!(
                "the macros of this file expand to more than {} MB",
                limits::EXPANSION_BYTES >> 20
            );
            self.give_up(
                frame,
                used,
                message,
                "look for macros that each use another several times",
            );
        }
        !self.gave_up
    }

    fn give_up(&mut self, frame: Frame<S>, used: Range<usize>, message: String, help: &str) {
        if !std::mem::replace(&mut self.gave_up, true) {
            self.errors.clear();
            self.error(ErrorKind::Limit, frame, used, message).help(help);
        }
    }

    fn site(
        &mut self,
        macro_name: Option<Ident>,
        frame: Frame<S>,
        used: &Range<usize>,
    ) -> Option<u32> {
        self.map.sites.push(Site {
            macro_name,
            at: frame.start.plus(used.start),
            length: used.len() as u32,
        });
        Some(self.map.sites.len() as u32 - 1)
    }

    fn error(
        &mut self,
        kind: ErrorKind,
        frame: Frame<S>,
        range: Range<usize>,
        message: String,
    ) -> &mut SyntaxError {
        // Each error costs as much as a long text, so that they cannot pile up without end.
        self.work += 4096;
        let provenance = self.map.trace(frame.start.plus(range.start), range.len() as u32);
        &mut self.errors.push_mut((SyntaxError::new(kind, Span::default(), message), provenance)).0
    }
}
