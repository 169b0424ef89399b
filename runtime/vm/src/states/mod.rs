//! Changes and stacks the states of objects, and sends the events that go with both.

mod code;
mod direct;
pub mod natives;

use std::cell::{Cell, RefCell};

use quern_text::{Ident, Name, known};

pub(crate) use code::goes_on;

use crate::link::{Function, Table};
use crate::memory::Marker;
use crate::memory::object::IS_CLASS;
use crate::memory::{Instance, Kind, Ptr, Ref};
use crate::{Concern, Object, Outcome, Vm};
use code::Progress;

/// The state-related data of an object, which is allocated when the object first uses states.
#[derive(Default)]
pub struct Activity {
    progress: RefCell<Progress>,
    /// The seconds for which the object's state code still sleeps.
    sleep: Cell<Option<f32>>,
    /// The paused states under the current one, from the bottom of the stack up.
    stack: RefCell<Vec<PausedState>>,
    disabled: RefCell<Vec<Name>>,
    /// Counts the changes of state, so that `GotoState` can tell whether an event has changed the
    /// state again.
    changes: Cell<u32>,
    is_ending: Cell<bool>,
}

struct PausedState {
    table: Ref<Table>,
    progress: Progress,
    sleep: Option<f32>,
}

impl Activity {
    pub(crate) unsafe fn trace(&self, marker: &mut Marker) {
        // SAFETY: the activity belongs to a living object, so its paused frames are alive.
        unsafe {
            self.progress.borrow().trace(marker);
            self.stack.borrow().iter().for_each(|paused| paused.progress.trace(marker));
        }
    }

    pub fn has_disabled(&self, name: Name) -> bool {
        self.disabled.borrow().contains(&name)
    }
}

impl Instance {
    #[inline]
    pub(crate) fn activity<'a>(self) -> Option<&'a Activity> {
        let extra = self.extra.get();
        // SAFETY: in an object that is not a class, `extra` is null or points to a boxed `Activity`
        // that lives as long as the object.
        (!extra.is_null() && !self.has(IS_CLASS)).then(|| unsafe { extra.view() })
    }

    /// Returns the object's activity, and allocates it if need be. A class has no states, and gets
    /// `None`.
    #[inline]
    fn start_activity<'a>(self) -> Option<&'a Activity> {
        if self.extra.get().is_null() {
            self.class().pool.has_activities.set(true);
            self.extra.set(Ptr::to(Box::into_raw(Box::<Activity>::default())));
        }
        self.activity()
    }

    /// Takes the object out of all states, without any event. None of its state code may be running.
    pub(crate) fn forget_states(self) {
        if self.activity().is_some() {
            self.table.set(self.class().table());
            // SAFETY: `start_activity` made this box, and nothing else refers to it.
            drop(unsafe { Box::from_raw(self.extra.replace(Ptr::NULL).0.cast::<Activity>()) });
        }
    }

    fn is_in_state(self, name: Name, or_stacked: bool) -> bool {
        let is_named = |table: Ref<Table>| table.state_name().is_some_and(|it| it.name == name);
        let is_stacked =
            |activity: &Activity| activity.stack.borrow().iter().any(|it| is_named(it.table));
        self.table.get().details.states.iter().any(|state| state.declaration().name.name == name)
            || or_stacked && self.activity().is_some_and(is_stacked)
    }
}

/// A state's `BeginState` and `EndState` events, in that order. An event that does nothing is
/// `None`.
type Transitions = [Option<Ref<Function>>; 2];
const BEGIN: usize = 0;
const END: usize = 1;

/// The arguments of `GotoState` that follow the state's name.
#[derive(Clone, Copy, Default)]
struct Change {
    label: Option<Name>,
    force_events: bool,
    keep_stack: bool,
}

impl Vm {
    /// Changes an object's state, as `GotoState` does. The name `Auto` means the object's `auto`
    /// state, if it has one.
    pub fn goto_state(&mut self, object: Object, state: Name, label: Option<Name>) -> Outcome {
        let change = Change { label, ..Change::default() };
        self.holding(object, |vm, object| vm.change_state(object, state, change))
    }

    /// The state that an object is in.
    pub fn state_name(&self, object: Object) -> Option<Ident> {
        self.heap.find(object)?.table.get().state_name()
    }

    fn change_state(&mut self, object: Instance, state: Name, change: Change) -> Outcome {
        let Some(activity) = object.start_activity() else { return Ok(()) };
        let new = self.table_for(object, state)?;
        self.enter_state(object, activity, new, change)
    }

    /// The table that an object has after `GotoState` with this name.
    fn table_for(&mut self, object: Instance, state: Name) -> Outcome<Ref<Table>> {
        Ok(self.find_state(object, state)?.unwrap_or_else(|| object.class().table()))
    }

    #[inline(always)]
    fn enter_state(
        &mut self,
        object: Instance,
        activity: &Activity,
        new: Ref<Table>,
        change: Change,
    ) -> Outcome {
        if !change.keep_stack && !activity.stack.borrow().is_empty() {
            while self.pop_state(object)? {}
        }
        let old = object.table.get();
        let has_events = old != new || change.force_events;
        if has_events
            && !activity.is_ending.get()
            && let Some(end_state) = self.transition(old, END)?
        {
            let changes = activity.changes.get();
            activity.is_ending.set(true);
            let ended = self.announce(end_state, object, new);
            activity.is_ending.set(false);
            ended?;
            if activity.changes.get() != changes {
                return Ok(());
            }
        }
        activity.start(object, new, change.label);
        match self.transition(new, BEGIN)?.filter(|_| has_events) {
            Some(begin_state) => self.announce(begin_state, object, old),
            None => Ok(()),
        }
    }

    #[inline]
    fn find_state(&mut self, object: Instance, name: Name) -> Outcome<Option<Ref<Table>>> {
        let class = object.class();
        self.state_table(class, name)
            .map_or_else(|| self.undeclared_state(class, name), |it| Ok(Some(it)))
    }

    #[cold]
    fn undeclared_state(
        &mut self,
        class: Ref<crate::link::Class>,
        name: Name,
    ) -> Outcome<Option<Ref<Table>>> {
        if name == known::AUTO {
            let lineage: Vec<_> = class.lineage().collect();
            let mut states = lineage.iter().flat_map(|class| &class.declaration.states);
            return Ok(states
                .find(|it| it.auto)
                .and_then(|it| self.state_table(class, it.name.name)));
        }
        if name != known::NONE {
            self.warn_now(
                Concern::UnknownState,
                format!("{} has no state {name:?}", class.name()),
            )?;
        }
        Ok(None)
    }

    #[inline(always)]
    fn transition(&mut self, table: Ref<Table>, which: usize) -> Outcome<Option<Ref<Function>>> {
        match table.transitions.get() {
            Some(known) => Ok(known[which]),
            None => Ok(self.find_transitions(table)?[which]),
        }
    }

    #[cold]
    fn find_transitions(&mut self, table: Ref<Table>) -> Outcome<Transitions> {
        let mut found = [None; 2];
        for (found, name) in found.iter_mut().zip(["BeginState", "EndState"]) {
            let function = self.named_function(table, Name::new(name))?;
            *found = function.filter(|it| {
                table.state_name().is_some()
                    && it.does_something()
                    && !it.is(quern_bytecode::FunctionFlags::STATIC)
            });
        }
        Ok(*table.transitions.get_or_init(|| found))
    }

    /// Calls `BeginState` or `EndState` with the name of the other state.
    fn announce(&mut self, event: Ref<Function>, object: Instance, other: Ref<Table>) -> Outcome {
        let name = other.state_name().unwrap_or(known::NONE.known());
        // SAFETY: the event is a function of this object, and the name is written only to a
        // parameter of type `name`.
        unsafe {
            if let ([only], None) = (&event.signature.parameters[..], event.signature.result)
                && matches!(only.layout.kind, Kind::Name)
                && !only.by_reference
            {
                return self
                    .enter_plainly(event, object, |frame| frame.at(only.offset).set(name))
                    .map(drop);
            }
            let pass = |_: &mut Vm, index: usize, to: Ptr| {
                let is_wanted =
                    index == 0 && event.declaration.params[0].ty == quern_bytecode::Type::NAME;
                Ok(is_wanted.then(|| to.set(name)).is_some())
            };
            self.enter(event, object, pass, |_, _, _| Ok(()))
        }
    }

    fn push_state(&mut self, object: Instance, name: Name, label: Option<Name>) -> Outcome {
        let (Some(activity), Some(new)) = (object.start_activity(), self.find_state(object, name)?)
        else {
            return Ok(());
        };
        if object.table.get() == new || activity.stack.borrow().iter().any(|it| it.table == new) {
            return self
                .warn_now(Concern::RefusedCall, format!("State {name:?} is on the stack already"));
        }
        self.signal(object, "PausedState")?;
        let (table, progress) = (object.table.get(), activity.progress.take());
        activity.stack.borrow_mut().push(PausedState {
            table,
            progress,
            sleep: activity.sleep.get(),
        });
        activity.start(object, new, label);
        self.signal(object, "PushedState")
    }

    /// Returns to the state on top of the object's stack. Returns false if there is no state to go
    /// back to.
    fn pop_state(&mut self, object: Instance) -> Outcome<bool> {
        let Some(activity) = object.activity().filter(|it| !it.stack.borrow().is_empty()) else {
            return Ok(false);
        };
        let changes = activity.changes.get();
        // A `PoppedState` event that changes the state causes another pop, which must not send the
        // event a second time.
        if !activity.is_ending.replace(true) {
            let signalled = self.signal(object, "PoppedState");
            activity.is_ending.set(false);
            signalled?;
        }
        if activity.changes.get() != changes {
            return Ok(false);
        }
        let Some(paused) = activity.stack.borrow_mut().pop() else { return Ok(false) };
        activity.start(object, paused.table, None);
        activity.progress.replace(paused.progress);
        activity.sleep.set(paused.sleep);
        Ok(true)
    }

    fn signal(&mut self, object: Instance, event: &str) -> Outcome {
        self.send(object.handle(), Name::new(event), &[]).map(drop)
    }
}

impl Activity {
    #[inline(always)]
    fn start(&self, object: Instance, table: Ref<Table>, label: Option<Name>) {
        if object.table.replace(table) != table {
            self.disabled.borrow_mut().clear();
        }
        // Writing only the label avoids a copy of the whole enum, which would stall the processor's
        // store forwarding.
        match &mut *self.progress.borrow_mut() {
            Progress::AtLabel(old) => *old = label,
            other => *other = Progress::AtLabel(label),
        }
        self.sleep.set(None);
        self.changes.set(self.changes.get().wrapping_add(1));
    }
}
