//! The natives that need the VM's internals, most of which deal with states.

use quern_text::{Ident, Name, known};

use super::Change;
use crate::{NativeCall, Outcome};

type Code = fn(&mut NativeCall) -> Outcome;

/// Each entry is a class, a function's name and its code.
pub const NATIVES: &[(&str, &str, Code)] = &[
    ("Object", "GotoState", goto_state),
    ("Object", "PushState", |call| {
        let (state, label) = (call.get::<Ident>(0)?.name, label(call)?);
        call.vm.push_state(call.instance(), state, label)
    }),
    ("Object", "PopState", pop_state),
    ("Object", "GetStateName", |call| {
        call.give(call.instance().table.get().state_name().unwrap_or(known::NONE.known()))
    }),
    ("Object", "IsInState", |call| {
        let (state, or_stacked) = (call.get::<Ident>(0)?.name, flag(call, 1)?);
        call.give(call.instance().is_in_state(state, or_stacked))
    }),
    ("Object", "IsChildState", |call| {
        let (child, parent) = (call.get::<Ident>(0)?.name, call.get::<Ident>(1)?.name);
        let table = call.vm.state_table(call.instance().class(), child);
        let states = table.as_ref().map_or(&[][..], |table| &table.details.states);
        call.give(states.iter().any(|state| state.declaration().name.name == parent))
    }),
    ("Object", "DumpStateStack", dump_state_stack),
    ("Object", "Enable", |call| set_enabled(call, true)),
    ("Object", "Disable", |call| set_enabled(call, false)),
    ("Object", "GetFuncName", |call| {
        let caller = call.vm.stack().nth(1).map(|(step, _)| step.code().function.name.name);
        call.give(caller.unwrap_or(known::NONE.known()))
    }),
    ("Actor", "Sleep", |call| {
        let seconds = call.get(0)?;
        call.vm.sleep(call.this(), seconds);
        Ok(())
    }),
];

#[inline]
fn label(call: &NativeCall) -> Outcome<Option<Name>> {
    let given = call.given(1).then(|| call.get::<Ident>(1)).transpose()?;
    Ok(given.map(|label| label.name).filter(|&label| label != known::NONE))
}

#[inline]
fn flag(call: &NativeCall, index: usize) -> Outcome<bool> {
    Ok(call.given(index) && call.get(index)?)
}

fn goto_state(call: &mut NativeCall) -> Outcome {
    let object = call.instance();
    let state = match call.given(0) {
        true => call.get::<Ident>(0)?.name,
        false => object.table.get().state_name().map_or(known::NONE, |state| state.name),
    };
    let change =
        Change { label: label(call)?, force_events: flag(call, 2)?, keep_stack: flag(call, 3)? };
    call.vm.change_state(object, state, change)
}

fn pop_state(call: &mut NativeCall) -> Outcome {
    let (object, all) = (call.instance(), flag(call, 0)?);
    if !call.vm.pop_state(object)? {
        return Ok(());
    }
    while all && call.vm.pop_state(object)? {}
    call.vm.signal(object, "ContinuedState")
}

fn dump_state_stack(call: &mut NativeCall) -> Outcome {
    let object = call.instance();
    let stack = object.activity().map(|activity| activity.stack.borrow());
    let tables = stack.iter().flat_map(|stack| stack.iter().map(|paused| paused.table));
    let names = tables
        .chain([object.table.get()])
        .map(|table| table.state_name().map_or("None", Ident::as_str));
    let text = format!("{}: {}", object.label(), names.collect::<Vec<_>>().join(" > "));
    call.vm.log("ScriptLog", &text);
    Ok(())
}

fn set_enabled(call: &mut NativeCall, enabled: bool) -> Outcome {
    let name = call.get::<Ident>(0)?.name;
    if let Some(activity) = call.instance().start_activity() {
        let mut disabled = activity.disabled.borrow_mut();
        disabled.retain(|&it| it != name);
        disabled.extend((!enabled).then_some(name));
    }
    Ok(())
}
