//! Expressions that stop the script when their value changes. Each is evaluated at every statement.

use quern_syntax::lexer::lex;

use super::Stop;
use super::paused::{Paused, Scope};

struct Watch {
    id: usize,
    expression: String,
    scope: Scope,
    /// If it uses locals: how many frames there are up to theirs, from the outermost.
    depth: Option<usize>,
    shown: String,
}

#[derive(Default)]
pub struct Watches(Vec<Watch>);

impl Watches {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = (usize, &str)> {
        self.0.iter().map(|watch| (watch.id, watch.expression.as_str()))
    }

    /// Returns whether there was any.
    pub fn remove(&mut self, test: impl Fn(usize) -> bool) -> bool {
        self.0.extract_if(.., |watch| test(watch.id)).count() > 0
    }

    /// A watch on locals ends with their function.
    pub fn leave(&mut self, depth: usize) {
        self.0.retain(|watch| watch.depth.is_none_or(|own| own <= depth));
    }
}

/// Returns the watch's id and its value now.
pub fn add(paused: &mut Paused, frame: usize, expression: &str) -> Result<(usize, String), String> {
    let (tokens, variables) = (lex(expression), paused.variables(frame));
    let is_local =
        |word: &str| variables.iter().any(|(name, _)| name.as_str().eq_ignore_ascii_case(word));
    let uses_locals = tokens.spans.iter().any(|span| is_local(span.of(expression)));
    let scope = Scope { frame: uses_locals.then_some(frame), ..paused.scope(frame) };
    let value = paused.value(scope, expression)?;
    let (id, shown) = (paused.settings.breakpoints.next_id(), paused.show(&value));
    let depth = uses_locals.then_some(paused.frames.len() - frame);
    paused.run.watches.0.push(Watch {
        id,
        expression: expression.to_owned(),
        scope,
        depth,
        shown: shown.clone(),
    });
    Ok((id, shown))
}

/// `cause` says where the script has just been.
pub fn first_change(paused: &mut Paused, cause: &str) -> Option<Stop> {
    let mut watches = std::mem::take(&mut paused.run.watches.0);
    let mut stop = None;
    watches.retain_mut(|watch| {
        if stop.is_some() {
            return true;
        }
        let scope =
            Scope { frame: watch.depth.map(|depth| paused.frames.len() - depth), ..watch.scope };
        let (id, expression) = (watch.id, &watch.expression);
        match paused.value(scope, expression).map(|value| paused.show(&value)) {
            Ok(shown) if shown == watch.shown => true,
            Ok(shown) => {
                stop = Some(Stop::Watch {
                    id,
                    report: format!("{expression} changed from {} to {shown} {cause}", watch.shown),
                });
                watch.shown = shown;
                true
            }
            Err(problem) => {
                stop = Some(Stop::Watch {
                    id,
                    report: format!("{expression} is no longer watched: {problem}"),
                });
                false
            }
        }
    });
    paused.run.watches.0 = watches;
    stop
}
