//! Lets machine code change an object's state without the general path of natives.

use super::Change;
use crate::execute::frame::{ARGUMENTS, Caller, Position, SELF};
use crate::link::{Function, Table};
use crate::lower::op::Op;
use crate::lower::{Linked, Step};
use crate::machine::{self, MachineCode, Status};
use crate::memory::{Instance, Kind, Ptr, Ref};
use crate::{Ident, Name, Outcome, Vm};
use quern_bytecode::FunctionFlags;
use quern_text::known;

impl Vm {
    /// Returns what stands for a function's machine code, if it is the built-in `GotoState`.
    pub(crate) fn direct_code(&mut self, linked: Ref<Linked>) -> Option<MachineCode> {
        let (function, signature) = (linked.function, &linked.function.signature);
        let takes_name = signature
            .parameters
            .first()
            .is_some_and(|first| matches!(first.layout.kind, Kind::Name) && !first.by_reference);
        let suits = function.name.simple_name() == known::GOTOSTATE
            && function.name.class.simple_name() == known::OBJECT
            && function.is(FunctionFlags::NATIVE)
            && !function.is(FunctionFlags::HAS_BODY | FunctionFlags::SINGULAR)
            && takes_name
            && signature.parts.is_empty()
            && signature.result.is_none()
            && !self.is_overridden(function);
        let step = suits.then(|| native_step(linked)).flatten()?;
        function.native_step.set(Some(step));
        Some(goto_state)
    }

    /// Finds the table for a call that gives only the state's name, and keeps it with that call.
    #[inline(never)]
    fn state_for(&mut self, call: &Step, object: Instance, name: Name) -> Outcome<Ref<Table>> {
        let table = self.table_for(object, name)?;
        call.last_state.set(Some(table));
        Ok(table)
    }
}

fn native_step(linked: Ref<Linked>) -> Option<&'static Step> {
    // SAFETY: steps live as long as the VM that runs them.
    unsafe { linked.get() }.steps.iter().find(|step| matches!(step.op, Op::Native { .. }))
}

unsafe extern "C" fn goto_state(vm: &mut Vm, frame: Ptr, function: Ref<Function>) -> Status {
    // SAFETY: the frame has its header and arguments, of which the first is a name and none needs
    // to be freed.
    unsafe {
        let step = function.native_step.get().expect("`direct_code` has set it");
        let (caller, object) = (Caller::of(frame), frame.at(SELF).get::<Instance>());
        let (Caller::Waiting(call), Some(activity)) = (caller, object.activity()) else {
            return machine::perform_native(vm, frame, step);
        };
        vm.top = Position { step: Some(step), frame };
        let name = frame.at(ARGUMENTS).get::<Ident>().name;
        let is_wanted = |table: Ref<Table>| {
            table.class == object.class() && table.state_name().is_some_and(|it| it.name == name)
        };
        let gives_only_name = || {
            caller.omitted() & 1 == 0
                && caller.omitted().count_ones() as usize + 1 == function.signature.parameters.len()
        };
        // Most calls name the same state of the same class each time.
        let new = match call.last_state.get() {
            Some(table) if is_wanted(table) => Ok(table),
            _ if gives_only_name() => vm.state_for(call, object, name),
            _ => return machine::perform_native(vm, frame, step),
        };
        let outcome = new.and_then(|new| vm.enter_state(object, activity, new, Change::default()));
        vm.status(outcome.map(|()| Status::Done))
    }
}
