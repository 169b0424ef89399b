//! Names the addresses and other values that differ between processes, so that each process can
//! fill them into the same machine code.

use quern_vm::internal::frame::WAITING;
use quern_vm::internal::op::{Compared, Op, Target, Test};
use quern_vm::internal::{Ptr, machine, shortcuts};
use serde::{Deserialize, Serialize};

use crate::plan::Plan;

/// One word of a function's symbol table. A `usize` is the index of a unit in the plan, and a
/// [`Target`] is a step in that unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Symbol {
    Helper(Helper),
    /// The code that calls a helper and preserves every register.
    Bridge,
    Step(usize, Target),
    /// The value for the `CALLER` slot of a frame that this step calls.
    Caller(usize, Target),
    /// The function, class, layout or native code that the step names.
    Operand(usize, Target),
    /// The slot of the interface function that the step calls.
    InterfaceSlot(usize, Target),
    Pool(usize),
    /// The word at this offset in the unit's pool of constants.
    Constant(usize, u32),
    FrameParts(usize),
}

macro_rules! helpers {
    ($($name:ident $function:path,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Helper { $($name),* }

        impl Helper {
            fn address(self) -> usize {
                match self { $(Helper::$name => $function as *const () as usize),* }
            }
        }
    };
}

helpers! {
    Perform machine::perform,
    PerformNative machine::perform_native,
    Decline machine::decline,
    NextBatch machine::next_batch,
    AssignText shortcuts::assign_text,
    TakeText shortcuts::take_text,
    ClearText shortcuts::clear_text,
    IntToText shortcuts::int_to_text,
    Concat shortcuts::concat,
    Assign shortcuts::assign,
    Take shortcuts::take,
    Equal shortcuts::equal,
    TextsEqual shortcuts::texts_equal,
    Release shortcuts::release,
    EditArray shortcuts::edit_array,
    Append shortcuts::append,
    PinObject shortcuts::pin_object,
    PinElements shortcuts::pin_elements,
    Unpin shortcuts::unpin,
    Create shortcuts::create,
    Cast shortcuts::cast,
    Omitted shortcuts::omitted,
    Sin shortcuts::sin,
    Cos shortcuts::cos,
    Tan shortcuts::tan,
    Exp shortcuts::exp,
    Log shortcuts::ln,
    Power shortcuts::power,
    Remainder shortcuts::remainder,
}

impl Symbol {
    /// Returns the symbol's value in this process, or `None` if the plan has nothing that it could
    /// name.
    pub fn resolve(self, plan: &Plan, bridge: usize) -> Option<u64> {
        let code = |unit: usize| Some(&*plan.units.get(unit)?.code);
        let step = |unit, index: Target| code(unit)?.steps.get(index as usize);
        let address = match self {
            Symbol::Helper(helper) => helper.address(),
            Symbol::Bridge => bridge,
            Symbol::Step(unit, index) => Ptr::to(step(unit, index)?).0 as usize,
            Symbol::Caller(unit, index) => Ptr::to(step(unit, index)?).0 as usize + WAITING,
            Symbol::Operand(unit, index) => operand(&step(unit, index)?.op)?,
            Symbol::InterfaceSlot(unit, index) => match &step(unit, index)?.op {
                Op::Call(call) => call.function.slot as usize,
                _ => return None,
            },
            Symbol::Pool(unit) => code(unit)?.pool().0 as usize,
            Symbol::Constant(unit, offset) => return code(unit)?.constant(offset),
            Symbol::FrameParts(unit) => Ptr::to(&code(unit)?.frame.parts).0 as usize,
        };
        Some(address as u64)
    }
}

fn operand(op: &Op) -> Option<usize> {
    Some(match op {
        Op::Call(call) => call.function.address(),
        Op::Bind { function, .. } => function.address(),
        Op::Pure { code, .. } => code.address(),
        Op::Cast { class, .. } => class.address(),
        Op::Load { place, .. } | Op::Store { place, .. } => place.layout.address(),
        Op::Copy { layout, .. }
        | Op::Test { test: Test { compared: Compared::Value(layout), .. }, .. }
        | Op::Branch { test: Test { compared: Compared::Value(layout), .. }, .. } => {
            layout.address()
        }
        _ => return None,
    })
}
