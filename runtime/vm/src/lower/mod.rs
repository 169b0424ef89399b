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

use crate::link::Function;
use crate::machine::MachineCode;
use crate::memory::{Layout, Parts, Ptr, Ref, Text};
use crate::threaded::{self, Instr};
use crate::{Outcome, Vm};
use builder::Builder;
use op::{Op, Slot, Source, Target};

/// One form of a function. Frames may still run it after the function has moved to another.
pub struct Linked {
    pub function: Ref<Function>,
    pub steps: Vec<Step>,
    pub frame: FrameLayout,
    pub observed: bool,
    pub file: Option<Ident>,
    /// Where each label of state code is.
    pub labels: Vec<(Name, Target)>,
    /// How many instructions the bytecode has.
    pub size: usize,
    /// Machine code that takes over a running loop, by the step at which it does.
    pub loop_entries: RefCell<Vec<(Target, Option<MachineCode>)>>,
    pool: Vec<u64>,
    /// Keeps the strings in the pool alive.
    _texts: Vec<Text>,
    instructions: OnceCell<Vec<Instr>>,
}

#[derive(Default)]
pub struct FrameLayout {
    /// A callee's frame starts here.
    pub size: u32,
    /// The end of the arguments of its largest call.
    pub extent: u32,
    pub parts: Parts,
    /// Everything that has storage in it, but `self` and the result.
    pub registers: Vec<Register>,
    /// In a singular function, says whether this call holds the object.
    pub claimed: Option<Slot>,
}

#[derive(Clone, Copy)]
pub struct Register {
    pub slot: Slot,
    /// If it is `by_reference`, that of what it refers to.
    pub layout: Ref<Layout>,
    pub name: Option<Ident>,
    pub by_reference: bool,
}

pub struct Step {
    pub op: Op,
    pub line: u32,
    pub index: Target,
    code: Cell<Option<Ref<Linked>>>,
    /// Where the threaded interpreter can take over, and the slot that it expects in a register.
    pub resumption: Cell<Option<(&'static Instr, Slot)>>,
}

impl Step {
    #[inline(always)]
    pub fn code(&self) -> Ref<Linked> {
        self.code.get().expect("a step is given its code before it runs")
    }

    /// Where a value that this step reads is.
    #[inline(always)]
    pub fn address(&self, source: &Source, frame: Ptr) -> Ptr {
        match source {
            Source::Slot(slot) => frame.at(*slot),
            Source::Number(bits) => Ptr::to(bits),
            Source::Pool(offset) => self.code().pool().at(*offset),
        }
    }
}

impl Linked {
    #[inline(always)]
    pub fn pool(&self) -> Ptr {
        Ptr::to(self.pool.as_ptr())
    }

    /// The word at an offset in the pool.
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
    // What goes wrong in a native belongs to the line that called it, even if it has defaults.
    let file =
        body.as_ref().filter(|_| !function.is(FunctionFlags::NATIVE)).map(|body| body.lines.file);
    let linked = builder.finish(file)?;
    let linked = vm.arena.keep(linked);
    linked.steps.iter().for_each(|step| step.code.set(Some(linked)));
    linked.instructions.get_or_init(|| threaded::encode(linked));
    Ok(linked)
}
