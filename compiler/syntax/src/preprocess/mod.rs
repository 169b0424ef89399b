//! The backtick preprocessor. It rewrites characters, not tokens.
//!
//! A backtick inside a comment means nothing. The comments of a file stay in the output, where the
//! lexer skips them. Comments in a macro's body or arguments are dropped.

mod directives;
mod listing;
mod macros;
mod source_map;
mod uses;

use std::ops::Range;
use std::sync::Arc;

use quern_text::Name;
use rustc_hash::FxHashMap;

pub use listing::{LINE_DIRECTIVE, Listing};
use macros::Macro;
pub use macros::Macros;
use source_map::{MappedText, Position, Site, SiteKind};
pub use source_map::{Origin, Provenance, SourceMap};
pub use uses::{Include, MacroUse};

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
    /// The provenance gives the place of each error. The span in the error itself is not used.
    pub errors: Vec<(SyntaxError, Provenance<S>)>,
}

pub fn expand<S: Copy + Eq>(input: &Input<S>) -> Expansion<S> {
    if memchr::memchr(b'`', input.text.as_bytes()).is_none() {
        return Expansion { text: None, map: SourceMap::identity(input.file), errors: Vec::new() };
    }
    Expander::run(input).0
}

/// Expands a `Globals.uci`, and also gives the macros that are in force after it.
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

/// The macros that a file has defined so far, with `None` for those that it has undefined.
type Changes<S> = FxHashMap<Name, Option<Arc<Macro<S>>>>;

struct Expander<'a, 'b, S> {
    input: &'b Input<'a, S>,
    changes: Changes<S>,
    counters: FxHashMap<Name, i32>,
    map: SourceMap<S>,
    errors: Vec<(SyntaxError, Provenance<S>)>,
    depth: u32,
    include_depth: u32,
    /// The bytes that count towards [`limits::EXPANSION_BYTES`].
    work: usize,
    /// A limit was passed. What has been expanded so far is thrown away.
    gave_up: bool,
}

/// A text that is being expanded: a file, a macro's body, or arguments within either.
#[derive(Clone, Copy)]
struct Passage<'f, S> {
    text: &'f str,
    start: Position<S>,
    /// The arguments of the macro whose body this is. It is `None` outside the bodies of macros.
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

/// How far the expansion of one passage has got.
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
    /// Whether the current text lies in no branch of an `if` that was not taken.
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
        let start = Position::new(Some(input.file), 0, None);
        expander.expand(
            Passage {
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
        (map.runs, map.expanded_length) = (out.runs, Some(out.text.len() as u32));
        (Expansion { text: Some(out.text), map, errors }, changes)
    }

    fn expand(&mut self, passage: Passage<S>, out: &mut MappedText<S>) {
        let (text, bytes) = (passage.text, passage.text.as_bytes());
        let mut progress = Progress { at: 0, quote: None, conditionals: Vec::new() };
        let (mut copied, mut inactive_from, mut next_line) = (0, 0, 0);
        while !self.gave_up {
            // This is tried once for each line, as it searches the line that it stops at again.
            if passage.keeps_comments && progress.quote.is_none() && progress.at >= next_line {
                progress.at = scan::plain_lines_end(bytes, progress.at);
                next_line = scan::line_end(bytes, progress.at);
            }
            let stop = match progress.quote {
                Some(_) => scan::next_stop(bytes, progress.at, b"`\\\n"),
                None => scan::next_stop(bytes, progress.at, b"`"),
            };
            let Some(stop) = stop else { break };
            progress.at = stop + 1;
            match (bytes[stop], progress.quote) {
                (b'`', _) => {
                    self.copy(passage, copied..stop, &progress, out);
                    let was_live = progress.is_live();
                    let is_macro = self.backtick(passage, &mut progress, out);
                    match (was_live, progress.is_live()) {
                        (true, false) => inactive_from = progress.at,
                        (false, true) => self.note_inactive(passage, inactive_from..stop),
                        _ => {}
                    }
                    copied = if is_macro { progress.at } else { stop };
                }
                (b'/', None) => {
                    progress.at = scan::step(bytes, stop);
                    if !passage.keeps_comments && progress.at > stop + 1 {
                        self.copy(passage, copied..stop, &progress, out);
                        out.push(" ", passage.start.plus(stop).filler());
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
        self.copy(passage, copied..text.len(), &progress, out);
        if !progress.is_live() {
            self.note_inactive(passage, inactive_from..text.len());
        }
        if let Some(open) = progress.conditionals.pop().filter(|_| !self.gave_up) {
            self.error(ErrorKind::Directive, passage, open.opened, "this `if has no `endif".into());
        }
    }

    /// A branch in a macro's body is not recorded, as another use of the macro may take it.
    fn note_inactive(&mut self, passage: Passage<S>, range: Range<usize>) {
        if passage.arguments.is_none() {
            self.map.inactive.extend(passage.start.plus(range.start).origin(range.len() as u32));
        }
    }

    fn copy(
        &mut self,
        passage: Passage<S>,
        range: Range<usize>,
        progress: &Progress,
        out: &mut MappedText<S>,
    ) {
        if progress.is_live() {
            out.push(&passage.text[range.clone()], passage.start.plus(range.start));
        } else if passage.text[range.clone()].contains('\n') {
            // Defaults are read by line, so the lines around a skipped part stay apart.
            out.push("\n", passage.start.plus(range.start).filler());
        }
    }

    fn lookup(&self, name: Name) -> Option<&Arc<Macro<S>>> {
        match self.changes.get(&name) {
            Some(changed) => changed.as_ref(),
            None => self.input.macros.0.get(&name),
        }
    }

    /// Expands `inner` within the limits. It is a macro's body, its arguments or an included file.
    fn nested(
        &mut self,
        outer: Passage<S>,
        used: Range<usize>,
        inner: Passage<S>,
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

    /// Counts bytes towards the limit, and returns whether expansion may go on. Each use costs a
    /// few bytes more, so that empty macros count too.
    fn spend(&mut self, passage: Passage<S>, used: Range<usize>, bytes: usize) -> bool {
        self.work += bytes + 64;
        if self.work > limits::EXPANSION_BYTES {
            let message = format!(
                "the macros of this file expand to more than {} MB",
                limits::EXPANSION_BYTES >> 20
            );
            self.give_up(
                passage,
                used,
                message,
                "look for macros that each use another several times",
            );
        }
        !self.gave_up
    }

    fn give_up(&mut self, passage: Passage<S>, used: Range<usize>, message: String, help: &str) {
        if !std::mem::replace(&mut self.gave_up, true) {
            self.errors.clear();
            self.error(ErrorKind::Limit, passage, used, message).help(help);
        }
    }

    /// Records a use of a macro or an `include`, and gives its index.
    fn site(&mut self, kind: SiteKind<S>, passage: Passage<S>, used: &Range<usize>) -> Option<u32> {
        self.map.sites.push(Site {
            kind,
            at: passage.start.plus(used.start),
            length: used.len() as u32,
        });
        Some(self.map.sites.len() as u32 - 1)
    }

    fn error(
        &mut self,
        kind: ErrorKind,
        passage: Passage<S>,
        range: Range<usize>,
        message: String,
    ) -> &mut SyntaxError {
        // Each error costs as much as a long text, so that they cannot pile up without end.
        self.work += 4096;
        let provenance = self.map.trace(passage.start.plus(range.start), range.len() as u32);
        &mut self.errors.push_mut((SyntaxError::new(kind, Span::default(), message), provenance)).0
    }
}
