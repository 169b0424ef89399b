//! Finds the function that a call runs.
//!
//! A class has one function table for each state that its objects enter, and an object points to
//! the table for its current state. A call in a state therefore costs the same as any virtual call.
//! A slot is filled at its first use, which is also when the override's signature is checked.

use std::cell::{Cell, OnceCell, RefCell};

use quern_bytecode::verify::Relations;
use quern_bytecode::{FunctionDecl, FunctionFlags, StateDecl};
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

use super::{Class, Function, Origin};
use crate::memory::{Block, Ptr, Ref};
use crate::{Outcome, Vm};

type Slot = Cell<Option<Ref<Function>>>;

/// The function table of one class in one state. Its slots follow this struct in memory.
#[repr(C)]
pub struct Table {
    pub class: Ref<Class>,
    /// The slots for the functions of interfaces, which are numbered across all classes.
    pub interface_slots: Cell<*const Slot>,
    pub interface_count: Cell<u32>,
    state_name: Option<Ident>,
    /// The state's `BeginState` and `EndState` events. An event that does nothing is `None`.
    pub transitions: OnceCell<[Option<Ref<Function>>; 2]>,
    pub details: Ref<Details>,
}

pub struct Details {
    /// The table's state, and then the states that it inherits from. The list is empty for the
    /// table outside any state.
    pub states: Vec<State>,
    interface_slots: RefCell<Vec<Slot>>,
    by_name: RefCell<FxHashMap<Name, Option<Ref<Function>>>>,
}

#[derive(Clone, Copy)]
pub struct State {
    pub class: Ref<Class>,
    pub index: usize,
}

/// Whether a search by name can find a private function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Private {
    Skipped,
    Included,
}

impl State {
    pub fn declaration(&self) -> &StateDecl {
        &self.class.declaration.states[self.index]
    }

    fn own(class: Ref<Class>, name: Name) -> Option<State> {
        let index = class.declaration.states.iter().position(|state| state.name.name == name)?;
        Some(State { class, index })
    }
}

impl Ref<Table> {
    /// Returns a slot of the table. `slot` must belong to a function of the table's class or of an
    /// ancestor.
    #[inline(always)]
    pub(crate) unsafe fn slot<'a>(self, slot: u32) -> &'a Slot {
        // SAFETY: the table is followed by a slot for each function of its class and its ancestors.
        unsafe {
            debug_assert!(slot < self.class.first_slot + self.class.functions.len() as u32);
            Ptr(self.address() as *mut u8).plus(size_of::<Table>() + slot as usize * 8).view()
        }
    }

    #[inline(always)]
    pub fn interface_function(self, slot: u32) -> Option<Ref<Function>> {
        if slot >= self.interface_count.get() {
            return None;
        }
        // SAFETY: the pointer and count are those of the vector in `details`.
        unsafe { (*self.interface_slots.get().add(slot as usize)).get() }
    }

    #[inline]
    pub fn state_name(self) -> Option<Ident> {
        self.state_name
    }
}

impl Vm {
    pub(super) fn new_table(&mut self, class: Ref<Class>, states: Vec<State>) -> Ref<Table> {
        let state_name = states.first().map(|state| state.declaration().name);
        let details = self.arena.keep(Details {
            states,
            interface_slots: RefCell::default(),
            by_name: RefCell::default(),
        });
        let slots = class.first_slot as usize + class.functions.len();
        let memory = self.arena.keep(Block::new(size_of::<Table>() + slots * 8)).start();
        let interface_slots = Cell::new(std::ptr::null());
        // SAFETY: the arena keeps the block, whose zeros after the table are empty slots.
        unsafe {
            memory.set(Table {
                class,
                interface_slots,
                interface_count: Cell::new(0),
                state_name,
                transitions: OnceCell::new(),
                details,
            });
            Ref::from_raw(memory)
        }
    }

    /// Returns the class's function table for a state, or `None` if the class has no such state.
    #[inline]
    pub(crate) fn state_table(&mut self, class: Ref<Class>, name: Name) -> Option<Ref<Table>> {
        let known = class.state_tables.borrow().iter().find(|entry| entry.0 == name).copied();
        known.map_or_else(|| self.new_state_table(class, name), |entry| entry.1)
    }

    #[cold]
    fn new_state_table(&mut self, class: Ref<Class>, name: Name) -> Option<Ref<Table>> {
        let mut states: Vec<State> = Vec::new();
        let mut next = class.lineage().find_map(|class| State::own(class, name));
        while let Some(state) = next {
            if states.iter().any(|seen| seen.class == state.class && seen.index == state.index) {
                break;
            }
            states.push(state);
            next = state.declaration().parent.and_then(|parent| {
                let owner = state.class.lineage().find(|class| class.name() == parent.class)?;
                State::own(owner, parent.name.name)
            });
        }
        if states.is_empty() {
            return None;
        }
        let table = self.new_table(class, states);
        class.state_tables.borrow_mut().push((name, Some(table)));
        Some(table)
    }

    /// Finds the function that a virtual call to `declared` runs. The table's class must extend or
    /// implement the class of `declared`.
    #[inline]
    pub(crate) fn dispatch(
        &mut self,
        table: Ref<Table>,
        declared: Ref<Function>,
    ) -> Outcome<Ref<Function>> {
        let known = match declared.class.is_interface {
            true => table.interface_function(declared.slot),
            // SAFETY: the table's class extends the function's.
            false => unsafe { table.slot(declared.slot).get() },
        };
        known.map_or_else(|| self.fill_slot(table, declared), Ok)
    }

    #[cold]
    fn fill_slot(&mut self, table: Ref<Table>, declared: Ref<Function>) -> Outcome<Ref<Function>> {
        let function = match self.search(table, declared.name.simple_name(), Private::Skipped)? {
            Some(found) if self.can_stand_for(&found.declaration, &declared.declaration) => found,
            Some(found)
                if declared.class.is_interface
                    && found.is(FunctionFlags::STATIC)
                    && !declared.is(FunctionFlags::STATIC | FunctionFlags::ITERATOR)
                    && found.signature_id == declared.signature_id =>
            {
                self.forwarder(found)?
            }
            // A mismatch is a fault only outside states, because a function that only a state
            // declares may share its name with an unrelated one.
            Some(found) if declared.name.state.is_none() && found.name.state.is_none() => {
                let problem = format!("{} does not match {}", found.name, declared.name);
                return Err(self.link_fault(problem));
            }
            _ => declared,
        };
        if declared.class.is_interface {
            let mut slots = table.details.interface_slots.borrow_mut();
            let count = slots.len().max(declared.slot as usize + 1);
            slots.resize(count, Cell::new(None));
            slots[declared.slot as usize].set(Some(function));
            table.interface_slots.set(slots.as_ptr());
            table.interface_count.set(count as u32);
        } else {
            // SAFETY: the table's class extends the function's.
            unsafe { table.slot(declared.slot).set(Some(function)) };
        }
        Ok(function)
    }

    fn can_stand_for(&self, function: &FunctionDecl, declared: &FunctionDecl) -> bool {
        !(function.flags ^ declared.flags)
            .intersects(FunctionFlags::STATIC | FunctionFlags::ITERATOR)
            && Relations::new(&self.catalog).same_signature(function, declared)
    }

    /// Finds a function by name, as the engine does when it calls an event. Private functions are
    /// found too.
    #[inline]
    pub(crate) fn named_function(
        &mut self,
        table: Ref<Table>,
        name: Name,
    ) -> Outcome<Option<Ref<Function>>> {
        if let Some(&known) = table.details.by_name.borrow().get(&name) {
            return Ok(known);
        }
        let found = self.search(table, name, Private::Included)?;
        table.details.by_name.borrow_mut().insert(name, found);
        Ok(found)
    }

    fn search(
        &mut self,
        table: Ref<Table>,
        name: Name,
        private: Private,
    ) -> Outcome<Option<Ref<Function>>> {
        let states = table.details.states.iter().map(|it| (it.class, Some(it.declaration())));
        let mut ignored = false;
        for (class, state) in states.chain(table.class.lineage().map(|class| (class, None))) {
            let found = self.own_function(class, state.map(|state| state.name.name), name)?;
            match found
                .filter(|found| private == Private::Included || !found.is(FunctionFlags::PRIVATE))
            {
                Some(found) if ignored => return self.ignored(found).map(Some),
                Some(found) => return Ok(Some(found)),
                None => {}
            }
            ignored |= state.is_some_and(|state| state.ignores.iter().any(|it| it.name == name));
        }
        Ok(None)
    }

    fn ignored(&mut self, function: Ref<Function>) -> Outcome<Ref<Function>> {
        let mut declaration = function.declaration.clone();
        declaration.flags -= FunctionFlags::HAS_BODY | FunctionFlags::NATIVE;
        let (class, state) = (function.class, function.name.state);
        self.new_function(class, state, declaration, function.slot, Origin::Ignored)
    }
}
