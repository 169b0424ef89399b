//! The boundary with the native tier: when code is compiled, and what machine code may call.
//!
//! Calls and loop rounds are counted down in batches. The VM decides whether to compile a function
//! only when a batch runs out, which keeps the usual path to a decrement and a test.

use std::mem::offset_of;

use crate::execute::Flow;
use crate::execute::frame::{Caller, DEPTH, Position, SMALL_FRAME};
use crate::link::Function;
use crate::lower::op::{Op, Target};
use crate::lower::{Linked, Step};
use crate::memory::{Ptr, Ref, deeper};
use crate::{Outcome, Vm};

/// The entry point of compiled code. It runs a function on a frame that already has its header and
/// arguments.
pub type MachineCode = unsafe extern "C" fn(&mut Vm, Ptr, Ref<Function>) -> Status;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Status {
    Done,
    /// The script has faulted. The fault is in the VM's `pending_fault`, and the frames are left
    /// for the VM to unwind.
    Fault,
    Jumped,
}

/// A compiler from linked code to machine code.
///
/// # Safety
///
/// The machine code must do exactly what the steps do, and stay valid until the backend is dropped.
/// No [`Ref`] may be used once the VM has been dropped.
pub unsafe trait Backend {
    /// Has another thread start on what [`Backend::compile`] will be asked for, if one is idle.
    /// Returns whether the result is ready.
    fn prepare(&mut self, vm: &mut Vm, code: Ref<Linked>, start: Target) -> bool;

    /// Compiles code that starts at the step `start`. Returns `None` if the backend cannot compile
    /// it.
    fn compile(&mut self, vm: &mut Vm, code: Ref<Linked>, start: Target) -> Option<MachineCode>;

    /// Returns machine code for the whole function if the backend has it ready, as in a native
    /// image.
    fn stored(&mut self, vm: &mut Vm, code: Ref<Linked>) -> Option<MachineCode>;
}

/// When a function becomes machine code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CompileWhen {
    Hot,
    FirstCalled,
}

pub(crate) struct NativeTier {
    backend: Box<dyn Backend>,
    when: CompileWhen,
}

/// The offset in a [`Vm`] of the `i64` counter that each backward jump decrements.
pub const ROUNDS: usize = offset_of!(Vm, rounds);
/// The offset in a [`Vm`] of the `i32` counter that each call decrements if there is a time limit.
pub const CALLS: usize = offset_of!(Vm, calls_until_check);

/// The offsets in a [`Vm`] of the address of the bytes in use, and of the most that may be in use.
pub const MEMORY: [usize; 2] = [offset_of!(Vm, memory_in_use), offset_of!(Vm, memory_ceiling)];

/// Compiling one step takes about as long as machine code saves on running this many steps.
const BREAK_EVEN: u64 = 12_000;
/// Another thread may start to compile once this fraction of that many steps has run. The share of
/// the work that falls to this thread has then paid off.
const HEAD_START: u64 = 8;
/// The part of a compilation's cost that does not depend on the function's size, measured in steps.
const FIXED_COST: u64 = 12;

impl Vm {
    /// Lets `backend` compile functions to machine code. A VM can be given only one backend.
    #[doc(hidden)]
    pub fn set_backend(&mut self, backend: Box<dyn Backend>, when: CompileWhen) {
        assert!(!self.has_backend, "machine code must outlive the frames that run it");
        (self.native_tier, self.has_backend) = (Some(NativeTier { backend, when }), true);
    }

    /// Returns whether machine code has to count loop rounds, and whether it has to count calls.
    #[doc(hidden)]
    pub fn limits_to_check(&self) -> (bool, bool) {
        (self.options.loop_limit.is_some() || self.deadline.is_some(), self.deadline.is_some())
    }

    /// Links a function if need be and returns its code, or `None` if it cannot be linked.
    ///
    /// # Safety
    ///
    /// The function must be this VM's, and the result must not outlive the VM.
    #[doc(hidden)]
    pub unsafe fn try_link(&mut self, function: Ref<Function>) -> Option<Ref<Linked>> {
        let mut linked = None;
        self.source().clone().speculate(&mut || linked = self.linked(function).ok());
        linked
    }

    /// Lists the functions with bodies that a class itself declares, including those of its states.
    ///
    /// # Safety
    ///
    /// The result must not outlive the VM.
    #[doc(hidden)]
    pub unsafe fn functions_of(
        &mut self,
        class: quern_bytecode::ClassRef,
    ) -> Outcome<Vec<Ref<Function>>> {
        let class = self.link_class(class)?;
        let declared = &class.declaration;
        let in_states =
            declared.states.iter().map(|state| (Some(state.name.name), &state.functions));
        let mut found = Vec::new();
        for (state, functions) in std::iter::once((None, &declared.functions)).chain(in_states) {
            for function in functions
                .iter()
                .filter(|it| it.flags.contains(quern_bytecode::FunctionFlags::HAS_BODY))
            {
                found.extend(self.own_function(class, state, function.name.name)?);
            }
        }
        Ok(found)
    }

    /// Runs when a function has used up its batch of calls. It compiles the function if that is now
    /// worthwhile, and then starts a new batch.
    pub(crate) fn warm_by_calls(&mut self, linked: Ref<Linked>) {
        let function = linked.function;
        let is_first_call = !function.was_called.replace(true);
        let is_large = linked.frame.extent > SMALL_FRAME;
        if function.machine_code.get().is_none() && self.can_compile(linked) {
            let calls = function.calls_in_batch.get().max(1) as u64;
            let eager =
                self.native_tier.as_ref().is_some_and(|tier| tier.when == CompileWhen::FirstCalled);
            let mut code = None;
            if is_first_call {
                code = self
                    .direct_code(linked)
                    .or_else(|| self.ask_backend(|backend, vm| backend.stored(vm, linked)));
            }
            let warmth = heat_up(linked, calls * linked.steps.len().clamp(8, 40) as u64);
            if code.is_none() && (eager || self.is_due(linked, 0, warmth)) {
                code = self.ask_backend(|backend, vm| backend.compile(vm, linked, 0));
                function.stays_interpreted.set(code.is_none());
            }
            function.machine_code.set(code);
            if let Some(code) = code.filter(|_| !is_large) {
                function.machine_entry.set(code);
            }
        }
        let takes_slow_way = is_large || function.machine_code.get().is_some();
        function.heat.set(if takes_slow_way { 0 } else { self.batch });
        function.calls_in_batch.set(function.heat.get());
    }

    /// Runs when a loop has used up its batch of rounds. If the function is hot, this finishes the
    /// current call in machine code and returns true.
    #[cold]
    pub(crate) unsafe fn leave_for_machine_code(
        &mut self,
        jump: &Step,
        target: Target,
        frame: Ptr,
    ) -> Outcome<bool> {
        // SAFETY: the frame is the jump's own, and the code was compiled to start at its target.
        unsafe {
            let linked = jump.code();
            if !self.can_compile(linked) || frame.at(DEPTH).get::<i32>() <= MAX_INLINE_DEPTH {
                return Ok(false);
            }
            let steps_run = self.batch as u64 * u64::from(jump.index - target + 1).min(200);
            let warmth = heat_up(linked, steps_run);
            // Ending the batch of calls has the whole function considered at its next call. The loop
            // is given an entry of its own only if this call is still running one batch later.
            if warmth == Warmth::Cold || linked.function.end_batch() {
                return Ok(false);
            }
            let known =
                linked.loop_entries.borrow().iter().find(|entry| entry.0 == target).copied();
            if known.is_none() && !self.is_due(linked, target, warmth) {
                return Ok(false);
            }
            let code = known.map(|entry| entry.1).unwrap_or_else(|| {
                let code = self.ask_backend(|backend, vm| backend.compile(vm, linked, target));
                linked.loop_entries.borrow_mut().push((target, code));
                code
            });
            let Some(code) = code else { return Ok(false) };
            deeper(|| self.run_machine_code(code, linked.function, frame)).map(|()| true)
        }
    }

    /// Whether to ask for machine code now: it is ready, or it is worth waiting for.
    fn is_due(&mut self, linked: Ref<Linked>, start: Target, warmth: Warmth) -> bool {
        match warmth {
            Warmth::Cold => false,
            Warmth::Warm => self
                .ask_backend(|backend, vm| backend.prepare(vm, linked, start).then_some(()))
                .is_some(),
            Warmth::Hot => true,
        }
    }

    fn can_compile(&self, linked: Ref<Linked>) -> bool {
        let function = linked.function;
        self.native_tier.is_some()
            && !self.observation.is_active()
            && !linked.observed
            && !function.stays_interpreted.get()
            && !function.is_state_code()
    }

    fn ask_backend<T>(
        &mut self,
        ask: impl FnOnce(&mut dyn Backend, &mut Vm) -> Option<T>,
    ) -> Option<T> {
        let mut tier = self.native_tier.take()?;
        let code = self.building(|vm| ask(&mut *tier.backend, vm));
        self.native_tier = Some(tier);
        code
    }

    #[inline]
    pub(crate) unsafe fn run_machine_code(
        &mut self,
        code: MachineCode,
        function: Ref<Function>,
        frame: Ptr,
    ) -> Outcome {
        // SAFETY: the code was compiled for this function, whose frame this is.
        unsafe {
            match code(self, frame, function) {
                Status::Fault => Err(self.pending_fault.take().expect("machine code left a fault")),
                _ => Ok(()),
            }
        }
    }

    #[inline]
    pub(crate) fn status(&mut self, outcome: Outcome<Status>) -> Status {
        outcome.unwrap_or_else(|fault| {
            self.pending_fault = Some(fault);
            Status::Fault
        })
    }
}

/// How many calls deep machine code may inline.
pub const MAX_INLINE_DEPTH: i32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Warmth {
    Cold,
    /// The function is worth compiling on another thread.
    Warm,
    /// Compiling the function on this thread would have saved more time than it costs.
    Hot,
}

/// Adds to the steps that the interpreter has run in a function.
fn heat_up(linked: Ref<Linked>, steps_run: u64) -> Warmth {
    let total = linked.function.warmth.get().saturating_add(steps_run);
    linked.function.warmth.set(total);
    match (linked.steps.len() as u64 + FIXED_COST) * BREAK_EVEN {
        cost if total >= cost => Warmth::Hot,
        cost if total >= cost / HEAD_START => Warmth::Warm,
        _ => Warmth::Cold,
    }
}

/// The entry point that machine code calls for a function that has no machine code, or whose frame
/// is large enough to need a stack check.
pub(crate) unsafe extern "C" fn enter_slowly(
    vm: &mut Vm,
    frame: Ptr,
    function: Ref<Function>,
) -> Status {
    // SAFETY: machine code has written the header and the arguments of the frame.
    unsafe {
        vm.top = Caller::of(frame).position(frame);
        let outcome = vm.run_function(function, frame);
        vm.status(outcome.map(|()| Status::Done))
    }
}

/// Interprets a call that machine code hands back because a limit is near or the clock is due to be
/// checked.
///
/// # Safety
///
/// `first` must be the first step of the frame's function, which has not started.
pub unsafe extern "C" fn decline(vm: &mut Vm, frame: Ptr, first: &'static Step) -> Status {
    // SAFETY: the frame has its header and arguments, and has not started.
    unsafe {
        vm.top = Caller::of(frame).position(frame);
        vm.calls_until_check = vm.batch;
        let checked =
            vm.check_time().inspect_err(|_| first.code().function.signature.parts.release(frame));
        let outcome = checked.and_then(|()| deeper(|| vm.interpret(first, frame)));
        vm.status(outcome.map(|()| Status::Done))
    }
}

/// Runs one step that machine code does not translate itself.
///
/// # Safety
///
/// The frame must hold all that the step reads, and every object that is still needed.
pub unsafe extern "C" fn perform(vm: &mut Vm, frame: Ptr, step: &'static Step) -> Status {
    // SAFETY: the caller has brought the frame up to date for this step.
    unsafe {
        vm.top = Position { step: Some(step), frame };
        let flow = vm.perform(step, frame);
        vm.status(flow.map(|flow| if flow == Flow::Next { Status::Done } else { Status::Jumped }))
    }
}

/// Like [`perform`], with a short cut for the step that runs a native.
///
/// # Safety
///
/// As for [`perform`].
pub unsafe extern "C" fn perform_native(vm: &mut Vm, frame: Ptr, step: &'static Step) -> Status {
    // SAFETY: the caller has brought the frame up to date for this step.
    unsafe {
        let Op::Native { binding, result, defaulted } = &step.op else {
            return perform(vm, frame, step);
        };
        vm.top = Position { step: Some(step), frame };
        let omitted = Caller::of(frame).omitted() & !defaulted;
        let outcome = vm.run_native(binding, step.code().function, frame, *result, omitted);
        vm.status(outcome.map(|()| Status::Done))
    }
}

/// Starts a new batch of loop rounds. Machine code calls this when a backward jump has made the
/// counter negative.
///
/// # Safety
///
/// The frame must be at this step.
pub unsafe extern "C" fn next_batch(vm: &mut Vm, frame: Ptr, step: &'static Step) -> Status {
    vm.top = Position { step: Some(step), frame };
    let outcome = vm.next_batch();
    vm.status(outcome.map(|()| Status::Done))
}
