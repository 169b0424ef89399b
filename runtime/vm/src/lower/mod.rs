//! Lowers verified bytecode to linked code.

mod builder;
mod calls;
mod instructions;
mod intrinsics;
pub mod op;
mod places;
mod values;

use std::cell::{Cell, OnceCell, RefCell};

use quern_bytecode::{Body, Code, FunctionFlags};
use quern_text::{Ident, Name};

pub(crate) use intrinsics::INTRINSICS;

use crate::link::{Function, Table};
use crate::machine::MachineCode;
use crate::memory::{Layout, Parts, Ptr, Ref, Text};
use crate::threaded::{self, Instr};
use crate::{Outcome, Vm};
use builder::Builder;
use op::{Input, Op, Slot, Target};

/// The linked code of a function. Running frames may still use it after the function has been
/// linked again.
pub struct Linked {
    pub function: Ref<Function>,
    pub steps: Vec<Step>,
    pub frame: FrameLayout,
    pub observed: bool,
    pub file: Option<Ident>,
    /// The step at which each label of state code starts.
    pub labels: Vec<(Name, Target)>,
    /// How many instructions the bytecode has.
    pub size: usize,
    /// Machine code that can take over a running loop, listed by the step at which it starts.
    pub loop_entries: RefCell<Vec<(Target, Option<MachineCode>)>>,
    pool: Vec<u64>,
    /// Keeps the strings in the pool alive.
    _texts: Vec<Text>,
    instructions: OnceCell<Vec<Instr>>,
}

#[derive(Default)]
pub struct FrameLayout {
    /// The frame's size in bytes, which is also the offset at which a callee's frame starts.
    pub size: u32,
    /// The frame's size plus the space that its largest call needs for arguments.
    pub extent: u32,
    pub parts: Parts,
    /// Every variable that has storage in the frame, except `self` and the result.
    pub registers: Vec<Register>,
    /// In a `singular` function, the slot of a flag that says whether this call is the one that
    /// marked the object as busy.
    pub claimed: Option<Slot>,
}

#[derive(Clone, Copy)]
pub struct Register {
    pub slot: Slot,
    /// The layout of the register's value. If the register is `by_reference`, it is the layout of
    /// the variable referred to.
    pub layout: Ref<Layout>,
    pub name: Option<Ident>,
    pub by_reference: bool,
}

pub struct Step {
    pub op: Op,
    pub line: u32,
    pub index: Target,
    code: Cell<Option<Ref<Linked>>>,
    /// The instruction at which the threaded interpreter can take over from this step, and the slot
    /// whose value it expects in the accumulator.
    pub resumption: Cell<Option<(&'static Instr, Slot)>>,
    /// For a call of `GotoState`, the table of the state that it entered last.
    pub last_state: Cell<Option<Ref<Table>>>,
}

impl Step {
    #[inline(always)]
    pub fn code(&self) -> Ref<Linked> {
        self.code.get().expect("a step is given its code before it runs")
    }

    /// Returns the address of a value that this step reads.
    #[inline(always)]
    pub fn address(&self, source: &Input, frame: Ptr) -> Ptr {
        debug_assert!(match *source {
            Input::Slot(slot) => slot <= self.code().frame.extent,
            Input::Pool(offset) => offset as usize <= size_of_val(&self.code().pool[..]),
            Input::Number(_) => true,
        });
        match source {
            Input::Slot(slot) => frame.at(*slot),
            Input::Number(bits) => Ptr::to(bits),
            Input::Pool(offset) => self.code().pool().at(*offset),
        }
    }
}

impl Linked {
    #[inline(always)]
    pub fn pool(&self) -> Ptr {
        Ptr::to(self.pool.as_ptr())
    }

    /// Returns the word at a byte offset in the pool.
    pub fn constant(&self, offset: u32) -> Option<u64> {
        self.pool.get(offset as usize / 8).copied()
    }

    pub fn instructions(&self) -> &[Instr] {
        self.instructions.get().map_or(&[], Vec::as_slice)
    }
}

pub(crate) fn lower(
    vm: &mut Vm,
    function: Ref<Function>,
    body: Option<Body>,
    observed: bool,
) -> Outcome<Ref<Linked>> {
    let no_code = Code::default();
    let code = body.as_ref().map_or(&no_code, |body| &body.code);
    let mut builder = Builder::new(vm, function, code, observed)?;
    builder.line = body.as_ref().map_or(0, |body| body.lines.line(0));
    builder.prologue()?;
    match &body {
        Some(body) => builder.body(&body.lines)?,
        None if function.is(FunctionFlags::NATIVE) => builder.run_native()?,
        None => builder.return_zero()?,
    }
    // A native gets no file, even if it has code for its defaults, so that its warnings point at
    // the line that called it.
    let file =
        body.as_ref().filter(|_| !function.is(FunctionFlags::NATIVE)).map(|body| body.lines.file);
    let linked = builder.finish(file)?;
    let linked = vm.arena.keep(linked);
    linked.steps.iter().for_each(|step| step.code.set(Some(linked)));
    linked.instructions.get_or_init(|| threaded::encode(linked));
    Ok(linked)
}
