//! What follows a backtick: a directive, a parameter or a macro.

use std::ops::Range;
use std::sync::Arc;

use quern_text::{Ident, Name, known, number};

use super::source_map::{MappedText, Position};
use super::{Arguments, Conditional, Expander, Frame, Macro, Progress};
use crate::{ErrorKind, limits, scan};

impl<S: Copy + Eq> Expander<'_, '_, S> {
    /// Handles the backtick just before `progress.at`. Says no if it is to stay as text.
    pub(super) fn backtick(
        &mut self,
        frame: Frame<S>,
        progress: &mut Progress,
        out: &mut MappedText<S>,
    ) -> bool {
        let start = progress.at - 1;
        let Some((name, end)) = macro_name(frame.text, progress.at) else { return false };
        let used = start..end;
        let in_quotes = progress.quote.is_some();
        let has_brackets =
            frame.text.as_bytes().get(scan::blank_end(frame.text.as_bytes(), end)) == Some(&b'(');
        let argument = frame.arguments.and_then(|given| {
            Some((given, given.params.iter().position(|&param| param == name.name)?))
        });
        progress.at = end;
        // UT3 closes some conditionals with `end.
        let is_end = name.name == known::END
            && argument.is_none()
            && !in_quotes
            && self.lookup(known::END).is_none();
        match (if is_end { known::ENDIF } else { name.name }, argument) {
            (known::IF, _) if has_brackets || !in_quotes => {
                self.open_conditional(frame, used, progress)
            }
            (known::ELSE | known::ENDIF, _) => match progress.conditionals.pop() {
                Some(open) if name.name == known::ELSE => {
                    progress.conditionals.push(Conditional { is_taken: !open.is_taken, ..open })
                }
                Some(_) => {}
                None if in_quotes => return false,
                None => {
                    _ = self.error(
                        ErrorKind::Directive,
                        frame,
                        used,
                        format!("this `{name} has no `if"),
                    )
                }
            },
            _ if !progress.is_live() => {}
            (_, Some((given, index))) => {
                let part = given.parts.get(index).cloned().unwrap_or_default();
                if self.spend(frame, used, part.len()) {
                    out.push_part(&given.text, part);
                }
            }
            _ if name.as_str() == "#" => self.made_up(
                frame,
                used,
                name,
                &frame.arguments.map_or(0, |given| given.parts.len()).to_string(),
                out,
            ),
            (known::CLASSNAME, _) => self.made_up(frame, used, name, self.input.class, out),
            (known::PACKAGENAME, _) => self.made_up(frame, used, name, self.input.package, out),
            (known::DEFINE, _) if !in_quotes => self.define(frame, used, progress),
            (known::INCLUDE | known::UNDEFINE, _) if !in_quotes => {
                self.directive(name, frame, used, progress, out)
            }
            (known::ISDEFINED | known::NOTDEFINED, _) if has_brackets || !in_quotes => {
                self.directive(name, frame, used, progress, out)
            }
            _ => match self.lookup(name.name).cloned() {
                Some(definition) if !(in_quotes && definition.is_built_in()) => {
                    self.invoke(&definition, frame, used, progress, out)
                }
                _ if has_brackets
                    && matches!(
                        name.name,
                        known::COUNTER | known::GETCOUNTER | known::SETCOUNTER
                    ) =>
                {
                    self.directive(name, frame, used, progress, out)
                }
                _ if in_quotes => return false,
                _ => self.undefined(name, frame, used, progress),
            },
        }
        true
    }

    fn undefined(
        &mut self,
        name: Ident,
        frame: Frame<S>,
        used: Range<usize>,
        progress: &mut Progress,
    ) {
        if frame.text[used.end..].starts_with('(') {
            self.brackets(frame, used.clone(), progress);
        }
        if !frame.in_test && !self.gave_up {
            let message = format!("the macro `{name}` is not defined, so it expands to nothing");
            let help = format!(
                "define it with `define or in Globals.uci, or pass `-D {name}=VALUE` if it is a switch of your SDK"
            );
            self.error(ErrorKind::UndefinedMacro, frame, used, message).help(help);
        }
    }

    fn made_up(
        &mut self,
        frame: Frame<S>,
        used: Range<usize>,
        name: Ident,
        text: &str,
        out: &mut MappedText<S>,
    ) {
        let site = self.site(Some(name), frame, &used);
        out.push(text, Position { source: None, offset: 0, site });
    }

    /// Steps over the brackets after a name, and gives what is in them.
    fn brackets(
        &mut self,
        frame: Frame<S>,
        used: Range<usize>,
        progress: &mut Progress,
    ) -> Option<Range<usize>> {
        let bytes = frame.text.as_bytes();
        let open = scan::blank_end(bytes, used.end);
        let name = &frame.text[used.clone()];
        if bytes.get(open) != Some(&b'(') {
            self.error(ErrorKind::Directive, frame, used, format!("expected `(` after {name}"));
            return None;
        }
        let Some(end) = scan::bracket_end(bytes, open) else {
            // Its statement most likely ends with the line.
            progress.at = scan::line_end(bytes, open);
            if self.spend(frame, used.clone(), bytes.len() - open) {
                self.error(
                    ErrorKind::Directive,
                    frame,
                    used,
                    format!("the `(` after {name} is never closed"),
                );
            }
            return None;
        };
        progress.at = end;
        Some(open + 1..end - 1)
    }

    fn expanded_brackets(
        &mut self,
        frame: Frame<S>,
        used: Range<usize>,
        progress: &mut Progress,
    ) -> MappedText<S> {
        let inside = self.brackets(frame, used.clone(), progress).unwrap_or_default();
        let mut text = MappedText::with_capacity(inside.len());
        let inner = Frame {
            text: &frame.text[inside.clone()],
            start: frame.start.plus(inside.start),
            keeps_comments: false,
            ..frame
        };
        self.nested(frame, used, inner, &mut text);
        text
    }

    /// The test is no expression: any text at all is true, `0` included.
    fn open_conditional(&mut self, frame: Frame<S>, used: Range<usize>, progress: &mut Progress) {
        let outer_is_live = progress.is_live();
        let is_taken = outer_is_live
            && !self
                .expanded_brackets(Frame { in_test: true, ..frame }, used.clone(), progress)
                .text
                .trim()
                .is_empty();
        progress.conditionals.push(Conditional { opened: used, outer_is_live, is_taken });
    }

    fn define(&mut self, frame: Frame<S>, used: Range<usize>, progress: &mut Progress) {
        let bytes = frame.text.as_bytes();
        let start = scan::blank_end(bytes, used.end);
        let end = scan::word_end(bytes, start);
        if start == end {
            self.error(
                ErrorKind::Directive,
                frame,
                used,
                "expected the name of a macro after `define".into(),
            );
            progress.at = scan::line_end(bytes, end);
            return;
        }
        let source = frame.start.source.map(|source| (source, frame.start.offset));
        let (definition, end) =
            Macro::read(Ident::new(&frame.text[start..end]), frame.text, end, source);
        self.changes.insert(definition.name.name, Some(Arc::new(definition)));
        progress.at = end;
    }

    /// The directives that take their operand in brackets.
    fn directive(
        &mut self,
        name: Ident,
        frame: Frame<S>,
        used: Range<usize>,
        progress: &mut Progress,
        out: &mut MappedText<S>,
    ) {
        let errors = self.errors.len();
        let operand = self.expanded_brackets(frame, used.clone(), progress).text;
        let (operand, used) = (operand.trim(), used.start..progress.at);
        match name.name {
            _ if self.errors.len() != errors || self.gave_up => {}
            known::INCLUDE => self.include(operand, frame, used, out),
            known::UNDEFINE => _ = self.changes.insert(Name::new(operand), None),
            known::ISDEFINED | known::NOTDEFINED => {
                if self.lookup(Name::new(operand)).is_some() == (name.name == known::ISDEFINED) {
                    self.made_up(frame, used, name, "1", out);
                }
            }
            _ => {
                let (counter, value) = operand.split_once(',').unwrap_or((operand, ""));
                let counter = self.counters.entry(Name::new(counter.trim())).or_default();
                if name.name == known::SETCOUNTER {
                    *counter = number::int_prefix(value).map_or(0, |(value, _)| value);
                }
                let text = counter.to_string();
                *counter = counter.wrapping_add(i32::from(name.name == known::COUNTER));
                self.made_up(frame, used, name, &text, out);
            }
        }
    }

    fn include(
        &mut self,
        path: &str,
        frame: Frame<S>,
        used: Range<usize>,
        out: &mut MappedText<S>,
    ) {
        if self.include_depth == limits::INCLUDE_DEPTH {
            let message =
                format!("includes are nested more than {} deep here", limits::INCLUDE_DEPTH);
            return self.give_up(frame, used, message, "look for a file that includes itself");
        }
        let Some((source, text)) = (self.input.include)(path) else {
            let help = "the path starts from the package's Classes folder, from the package, or from the folder that holds the packages";
            return self
                .error(
                    ErrorKind::MissingInclude,
                    frame,
                    used,
                    format!("cannot find the file `{path}` to include"),
                )
                .help(help);
        };
        let start =
            Position { source: Some(source), offset: 0, site: self.site(None, frame, &used) };
        self.include_depth += 1;
        self.nested(frame, used.clone(), Frame { text, start, arguments: None, ..frame }, out);
        self.include_depth -= 1;
        // The file may end inside a line comment.
        out.push("\n", frame.start.plus(used.end - 1));
    }

    fn invoke(
        &mut self,
        definition: &Macro<S>,
        frame: Frame<S>,
        used: Range<usize>,
        progress: &mut Progress,
        out: &mut MappedText<S>,
    ) {
        let bytes = frame.text.as_bytes();
        // A macro without parameters swallows only brackets that follow it directly.
        let open =
            if definition.params.is_some() { scan::blank_end(bytes, used.end) } else { used.end };
        let has_arguments = bytes.get(open) == Some(&b'(');
        let errors = self.errors.len();
        let mut text = MappedText::with_capacity(0);
        if has_arguments && (definition.params.is_none() || self.is_switched_off(definition)) {
            self.brackets(frame, used.clone(), progress);
        } else if has_arguments {
            text = self.expanded_brackets(frame, used.clone(), progress);
        }
        if self.is_switched_off(definition) || self.errors.len() > errors && text.text.is_empty() {
            return;
        }
        let mut parts = split_arguments(&text.text);
        // Shipped mods put the comma before a condition inside an `if, and the tag after it.
        let is_conditional = frame.text[used.end..progress.at].contains("`if");
        if let [_, tag] = &parts[..]
            && definition.is_built_in()
            && is_conditional
            && text.text[tag.clone()].starts_with('\'')
        {
            parts.insert(1, 0..0);
        }
        let arguments =
            Arguments { params: definition.params.as_deref().unwrap_or_default(), text, parts };
        let site = self.site(Some(definition.name), frame, &(used.start..progress.at));
        let start = Position {
            source: definition.origin.map(|(source, _)| source),
            offset: definition.origin.map_or(0, |(_, offset)| offset),
            site,
        };
        self.nested(
            frame,
            used,
            Frame {
                text: &definition.body,
                start,
                arguments: Some(&arguments),
                keeps_comments: false,
                ..frame
            },
            out,
        );
    }

    fn is_switched_off(&self, definition: &Macro<S>) -> bool {
        let is_defined = |name| self.lookup(name).is_some();
        definition.is_built_in()
            && (is_defined(known::FINAL_RELEASE) && !is_defined(known::FINAL_RELEASE_DEBUGCONSOLE)
                || definition.name.name == known::LOGD && !is_defined(known::DEBUG))
    }
}

/// The `Name`, `{Name}` or `#` at `at`, and its end.
fn macro_name(text: &str, at: usize) -> Option<(Ident, usize)> {
    let bytes = text.as_bytes();
    let braced = bytes.get(at) == Some(&b'{');
    let start = at + usize::from(braced);
    let end =
        if bytes.get(start) == Some(&b'#') { start + 1 } else { scan::word_end(bytes, start) };
    let is_whole = end > start && (!braced || bytes.get(end) == Some(&b'}'));
    is_whole.then(|| (Ident::new(&text[start..end]), end + usize::from(braced)))
}

/// Splits at the commas that are in no brackets or quotes, and trims the parts.
fn split_arguments(text: &str) -> Vec<Range<usize>> {
    let trimmed = |range: Range<usize>| {
        let start = range.end - text[range.clone()].trim_start().len();
        start..start + text[range].trim().len()
    };
    let bytes = text.as_bytes();
    let (mut parts, mut start, mut at, mut depth) = (Vec::new(), 0, 0, 0);
    while let Some(stop) = scan::next_stop(bytes, at, b"(),") {
        match bytes[stop] {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b',' if depth == 0 => {
                parts.push(trimmed(std::mem::replace(&mut start, stop + 1)..stop))
            }
            _ => {}
        }
        at = scan::step(bytes, stop);
    }
    if !text.trim().is_empty() {
        parts.push(trimmed(start..text.len()));
    }
    parts
}
