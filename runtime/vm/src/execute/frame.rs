//! Script frames, which are the same on every tier.
//!
//! They lie one after another in a block of the VM's own. Each starts with a header that says who
//! called it, so stack traces, the collector and unwinding need nothing from the native stack.

use smallvec::SmallVec;

use crate::Vm;
use crate::lower::Step;
use crate::lower::op::{Op, Slot};
use crate::memory::Marker;
use crate::memory::object::IN_SINGULAR;
use crate::memory::{Instance, Layout, Ptr, Ref};
use crate::threaded::Instr;

/// The slot that holds the frame's [`Caller`], as an address with a tag in its low bits.
pub const CALLER: Slot = 0;
/// The slot that holds an `i32`, which says how many more calls may nest below this frame.
pub const DEPTH: Slot = 8;
/// A slot of four bytes that is reserved for machine code's own use.
pub const STATUS: Slot = 12;
pub const SELF: Slot = 16;
pub const SCALAR_RESULT: Slot = SELF;
pub const ARGUMENTS: Slot = 24;

/// The tag bit of a caller that waits on the native stack. The address is then that of a [`Step`]
/// or a [`HostCall`], not that of a threaded instruction.
pub const WAITING: usize = 1;
const HOST: usize = 3;

/// Frames up to this size need no stack check, because the stack has room for the deepest allowed
/// recursion of them.
pub const SMALL_FRAME: u32 = 4096;

/// A frame and the step that it is at. No step means that no script is running.
#[derive(Clone, Copy)]
pub struct Position {
    pub step: Option<&'static Step>,
    pub frame: Ptr,
}

/// A call from Rust.
pub struct HostCall {
    pub outer: Position,
    pub omitted: u64,
    /// The variables that the call's `out` arguments refer to.
    pub variables: SmallVec<[(Ptr, Ref<Layout>); 2]>,
}

#[derive(Clone, Copy)]
pub enum Caller {
    /// The caller is interpreted, and the interpreter continues after this step when the frame
    /// ends.
    Interpreted(&'static Step),
    Waiting(&'static Step),
    Host(&'static HostCall),
}

impl Caller {
    #[inline]
    pub(crate) unsafe fn of(frame: Ptr) -> Caller {
        let word = frame.at(CALLER).get::<Ptr>();
        let tag = word.0 as usize & HOST;
        match (tag, word.back(tag as u32)) {
            (0, instruction) => Caller::Interpreted(instruction.view::<Instr>().step),
            (WAITING, step) => Caller::Waiting(step.view()),
            (_, call) => Caller::Host(call.view()),
        }
    }

    pub fn waiting(step: &Step) -> Ptr {
        Ptr::to(step).plus(WAITING)
    }

    pub fn host(call: &HostCall) -> Ptr {
        Ptr::to(call).plus(HOST)
    }

    /// Returns a mask with one bit set for each argument that the caller left out.
    #[inline]
    pub fn omitted(self) -> u64 {
        match self {
            Caller::Host(call) => call.omitted,
            Caller::Interpreted(step) | Caller::Waiting(step) => match &step.op {
                Op::Call(call) => call.omitted,
                _ => unreachable!("only a call makes a frame"),
            },
        }
    }

    pub fn position(self, callee: Ptr) -> Position {
        match self {
            Caller::Host(call) => call.outer,
            Caller::Interpreted(step) | Caller::Waiting(step) => {
                Position { step: Some(step), frame: callee.back(step.code().frame.size) }
            }
        }
    }
}

pub(crate) unsafe fn unclaim(frame: Ptr, claimed: Slot) {
    if frame.at(claimed).get::<u8>() != 0 {
        frame.at(SELF).get::<Instance>().clear_flag(IN_SINGULAR);
    }
}

impl Vm {
    /// The running frames, innermost first.
    pub(crate) fn stack(&self) -> impl Iterator<Item = (&'static Step, Ptr)> + use<> {
        let running = |position: Position| Some((position.step?, position.frame));
        // SAFETY: `top` is a running frame, and so is the caller of each.
        let caller =
            move |&(_, frame): &(_, Ptr)| running(unsafe { Caller::of(frame) }.position(frame));
        std::iter::successors(running(self.top), caller)
    }

    pub(crate) unsafe fn mark_stack(&self, marker: &mut Marker) {
        for (step, frame) in self.stack() {
            marker.value(&step.code().frame.parts, frame);
            if let Caller::Host(call) = Caller::of(frame) {
                call.variables
                    .iter()
                    .for_each(|(value, layout)| marker.value(&layout.parts, *value));
            }
        }
    }

    /// After a fault, frees the frames from the top down to the one at `last`.
    pub(crate) unsafe fn unwind(&mut self, last: Ptr) {
        for (step, frame) in self.stack().take_while(|(_, frame)| frame.0 >= last.0) {
            let layout = &step.code().get().frame;
            layout.claimed.into_iter().for_each(|claimed| unclaim(frame, claimed));
            layout.parts.release(frame);
        }
    }
}
