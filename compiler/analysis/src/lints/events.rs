//! Finds a function that overrides nothing because its name just misses an inherited event.

use quern_text::Ident;

use super::ClassLints;
use super::spelling::{differing_parts, slip_of};
use crate::Code;
use crate::db::Db;
use crate::diagnostic::Among;
use crate::inputs::Class;
use crate::items::{FunctionFlags, FunctionItem, FunctionKey, Key, items};
use crate::members::{find_function, scope};

/// Shorter names are often one letter apart by chance, as `TurnOff` and `TornOff` are.
const SHORTEST: usize = 8;

/// An event, with what rules it out for most functions.
#[derive(PartialEq)]
struct Event {
    name: Ident,
    name_length: usize,
    param_count: usize,
}

/// The events that a class declares outside its states, by the lengths of their names.
#[salsa::tracked]
fn own_events(db: &dyn Db, class: Class) -> Vec<Event> {
    let functions = items(db, class).functions.iter();
    let events =
        functions.filter(|item| item.flags.contains(FunctionFlags::EVENT) && item.state.is_none());
    let describe = |item: &FunctionItem| Event {
        name: item.name.ident,
        name_length: item.name.ident.as_str().len(),
        param_count: item.params.len(),
    };
    let mut events: Vec<Event> = events.map(describe).collect();
    events.sort_by_key(|event| event.name_length);
    events
}

/// The events whose names are at most one letter longer or shorter than `length`.
fn of_length(events: &[Event], length: usize) -> impl Iterator<Item = &Event> {
    let first = events.partition_point(|event| event.name_length + 1 < length);
    events[first..].iter().take_while(move |event| event.name_length <= length + 1)
}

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
        let events = ancestors.iter().map(|&(class, _)| own_events(db, class));
        let events: Vec<_> = events.filter(|events| !events.is_empty()).collect();
        for item in new {
            let name = item.name.ident;
            let is_event = item.flags.contains(FunctionFlags::EVENT);
            let own_length = name.as_str().len();
            let alike = events.iter().flat_map(|events| of_length(events, own_length));
            let alike = alike.filter(|event| is_event || event.param_count == item.params.len());
            let Some(event) = slip_of(name, alike.map(|event| event.name)) else { continue };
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
