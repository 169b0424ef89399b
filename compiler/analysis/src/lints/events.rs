//! Finds a function that overrides nothing because its name just misses an inherited event.

use quern_text::Ident;

use super::ClassLints;
use super::spelling::{differing_parts, slip_of};
use crate::Code;
use crate::diagnostic::Among;
use crate::items::{FunctionFlags, FunctionItem, FunctionKey, Key};
use crate::members::{find_function, scope};

/// Shorter names are often one letter apart by chance, as `TurnOff` and `TornOff` are.
const SHORTEST: usize = 8;

impl ClassLints<'_> {
    pub(super) fn misspelt_events(&mut self) {
        let (db, ancestors) = (self.db, &scope(self.db, self.class)[1..]);
        let is_new = |item: &&FunctionItem| {
            let key = Key::Function(item.name.ident.name);
            !item.flags.intersects(
                FunctionFlags::NATIVE | FunctionFlags::DELEGATE | FunctionFlags::OPERATOR,
            ) && ancestors.iter().all(|(_, items)| items.find(key).is_none())
        };
        let mut new = self.items.functions.iter().filter(is_new).peekable();
        if new.peek().is_none() {
            return;
        }
        let inherited = ancestors.iter().flat_map(|(_, items)| &items.functions);
        // The length of a name rules out most pairs, and is slow to look up for each.
        let events: Vec<(&FunctionItem, usize)> = inherited
            .filter(|item| item.flags.contains(FunctionFlags::EVENT) && item.state.is_none())
            .map(|item| (item, item.name.ident.as_str().len()))
            .collect();
        for item in new {
            let name = item.name.ident;
            let is_event = item.flags.contains(FunctionFlags::EVENT);
            let own_length = name.as_str().len();
            let alike = events.iter().filter(|(event, length)| {
                length.abs_diff(own_length) <= 1
                    && (is_event || event.params.len() == item.params.len())
            });
            let Some(event) = slip_of(name, alike.map(|it| it.0.name.ident)) else { continue };
            let own = FunctionKey::named(item.state, event).lookup();
            let is_swap =
                differing_parts(name.as_str().as_bytes(), event.as_str().as_bytes()).0.len() == 2;
            let is_short = !is_event && !is_swap && event.as_str().len() < SHORTEST;
            if is_short || self.items.find(own).is_some() || is_inflected(name, event) {
                continue;
            }
            let Some(declared) = find_function(db, self.class, event.name) else { continue };
            self.findings
                .add(
                    Code::MisspeltEvent,
                    item.name.mark,
                    format!("`{name}` overrides nothing, so it does not get the event `{event}`"),
                )
                .related(declared.id.declaration(), "the event is declared here")
                .misspelt(name, Among::Listed(vec![event]));
        }
    }
}

/// Whether two names are forms of one word, such as `Target` and `Targets`, or `GetX` and `SetX`.
fn is_inflected(a: Ident, b: Ident) -> bool {
    let (a, b) = (a.as_str().as_bytes(), b.as_str().as_bytes());
    let has_other_verb = !a[0].eq_ignore_ascii_case(&b[0])
        && a.len() == b.len()
        && a[1..].eq_ignore_ascii_case(&b[1..]);
    has_other_verb || matches!(differing_parts(a, b), ([], b"s") | (b"s", []))
}
