//! Text that remembers where each piece came from. `S` identifies a source file.

use std::ops::Range;

use quern_text::Ident;

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin<S> {
    pub source: S,
    pub span: Span,
}

/// Where a piece of expanded text is to be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provenance<S> {
    /// The text itself or, if a macro made it, the outermost use of a macro.
    pub origin: Origin<S>,
    /// The text in the definition of the macro that made it.
    pub definition: Option<(Ident, Origin<S>)>,
    /// The `include` that brought it in.
    pub included_at: Option<Origin<S>>,
}

/// The start of a run of text that was copied from one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position<S> {
    /// `None` for what the preprocessor makes up.
    pub source: Option<S>,
    pub offset: u32,
    /// An index into [`SourceMap::sites`].
    pub site: Option<u32>,
}

/// A use of a macro, or an `include`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Site<S> {
    pub macro_name: Option<Ident>,
    pub at: Position<S>,
    pub length: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceMap<S> {
    pub(super) file: S,
    pub(super) runs: Vec<(u32, Position<S>)>,
    pub(super) sites: Vec<Site<S>>,
}

impl<S: Copy + Eq> Position<S> {
    pub fn plus(self, bytes: usize) -> Self {
        Position { offset: self.offset + bytes as u32, ..self }
    }
}

impl<S: Copy + Eq> SourceMap<S> {
    /// The map of a file that the preprocessor left as it was.
    pub fn identity(file: S) -> Self {
        SourceMap { file, runs: Vec::new(), sites: Vec::new() }
    }

    pub fn provenance(&self, span: Span) -> Provenance<S> {
        let mut first = self.trace(self.position(span.start), 0);
        if span.end > span.start {
            let last = self.trace(self.position(span.end - 1), 1);
            first.origin.extend(last.origin);
            if let (Some((_, first)), Some((_, last))) = (&mut first.definition, last.definition) {
                first.extend(last);
            }
        }
        first
    }

    fn position(&self, offset: u32) -> Position<S> {
        match self.runs.partition_point(|&(start, _)| start <= offset).checked_sub(1) {
            Some(run) => self.runs[run].1.plus((offset - self.runs[run].0) as usize),
            None => Position { source: Some(self.file), offset, site: None },
        }
    }

    pub(super) fn trace(&self, mut at: Position<S>, mut length: u32) -> Provenance<S> {
        let origin = |at: Position<S>, length| {
            Some(Origin {
                source: at.source?,
                span: Span { start: at.offset, end: at.offset + length },
            })
        };
        let mut definition = None;
        loop {
            match at.site.map(|site| &self.sites[site as usize]) {
                Some(&Site { macro_name: Some(name), at: used_at, length: use_length }) => {
                    definition = definition.or_else(|| Some((name, origin(at, length)?)));
                    (at, length) = (used_at, use_length);
                }
                include => {
                    let included_at = include.and_then(|site| origin(site.at, site.length));
                    let origin = origin(at, length)
                        .unwrap_or(Origin { source: self.file, span: Span::default() });
                    return Provenance { origin, definition, included_at };
                }
            }
        }
    }
}

impl<S: Eq> Origin<S> {
    fn extend(&mut self, last: Origin<S>) {
        if self.source == last.source {
            self.span.end = self.span.end.max(last.span.end);
        }
    }
}

#[derive(Clone)]
pub(super) struct MappedText<S> {
    pub text: String,
    pub runs: Vec<(u32, Position<S>)>,
}

impl<S: Copy + Eq> MappedText<S> {
    pub fn with_capacity(bytes: usize) -> Self {
        MappedText { text: String::with_capacity(bytes), runs: Vec::new() }
    }

    pub fn push(&mut self, text: &str, from: Position<S>) {
        let continues = self
            .runs
            .last()
            .is_some_and(|&(start, last)| last.plus(self.text.len() - start as usize) == from);
        if !text.is_empty() && !continues {
            self.runs.push((self.text.len() as u32, from));
        }
        self.text.push_str(text);
    }

    pub fn push_part(&mut self, other: &MappedText<S>, part: Range<usize>) {
        let first = other
            .runs
            .partition_point(|&(start, _)| start as usize <= part.start)
            .saturating_sub(1);
        for (index, &(start, position)) in other.runs.iter().enumerate().skip(first) {
            let end =
                other.runs.get(index + 1).map_or(other.text.len(), |&(next, _)| next as usize);
            let from = part.start.max(start as usize);
            if from >= part.end {
                break;
            }
            self.push(&other.text[from..end.min(part.end)], position.plus(from - start as usize));
        }
    }
}
