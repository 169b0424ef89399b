//! The slow path of calls. It handles calls from Rust, first calls, calls between tiers and calls
//! on `none`.

use smallvec::SmallVec;

use super::frame::*;
use crate::link::Function;
use crate::lower::op::{Call, Callee, Op};
use crate::lower::{Linked, Step};
use crate::machine::MachineCode;
use crate::memory::layout::Delegate;
use crate::memory::{Instance, Layout, Ptr, Ref, deeper};
use crate::{Concern, FaultKind, Outcome, Vm};

/// The function to run and its `self`, or `None` if the call does nothing and gives zero.
type Callable = Option<(Ref<Function>, Instance)>;

pub(super) unsafe fn take_result(step: &Step, frame: Ptr, callee: Ptr) {
    if let Op::Call(Call { result: Some((to, scalar)), .. }) = step.op {
        scalar.copy(frame.at(to), callee.at(SCALAR_RESULT));
    }
}

impl Vm {
    pub(super) unsafe fn perform_call(
        &mut self,
        step: &'static Step,
        frame: Ptr,
        call: &Call,
    ) -> Outcome {
        let (callee, signature) = (frame.at(step.code().frame.size), &call.function.signature);
        let found = self.resolve(step, frame, call);
        if let Ok(Some((function, this))) = found {
            callee.at(CALLER).set(Caller::waiting(step));
            callee.at(DEPTH).set(frame.at(DEPTH).get::<i32>() - 1);
            callee.at(SELF).set(this);
            self.run_function(function, callee)?;
        } else {
            signature.parts.release(callee);
            found?;
            let size = signature.result.map_or(0, |layout| layout.size);
            callee.at(signature.result_offset).clear(size as usize);
        }
        take_result(step, frame, callee);
        Ok(())
    }

    unsafe fn resolve(&mut self, step: &Step, frame: Ptr, call: &Call) -> Outcome<Callable> {
        if let Callee::Delegate(value) = &call.callee
            && let bound @ Delegate { function: Some(_), .. } = step.address(value, frame).get()
        {
            return self.delegate_target(bound, call.function);
        }
        let Some(receiver) = step.address(&call.receiver, frame).get::<Option<Instance>>() else {
            if !matches!(call.callee, Callee::Delegate(_)) {
                self.warn_of_none(call.through)?;
            }
            return Ok(None);
        };
        let this = if call.to_class { receiver.class().object() } else { receiver };
        let table = match call.callee {
            Callee::Exact | Callee::Delegate(_) => return Ok(Some((call.function, this))),
            Callee::Virtual | Callee::Interface => this.table.get(),
            Callee::Static => this.as_class().expect("the receiver is typed as a class").table(),
            Callee::Global => this.class().table(),
        };
        Ok(Some((self.dispatch(table, call.function)?, this)))
    }

    /// Finds the function that a delegate runs. As in Unreal, that depends on the current state of
    /// the delegate's object.
    pub(super) fn delegate_target(
        &mut self,
        delegate: Delegate,
        declared: Ref<Function>,
    ) -> Outcome<Callable> {
        let Delegate { object: Some(this), function: Some(function) } = delegate else {
            return Ok(None);
        };
        if function.signature_id != declared.signature_id {
            let problem =
                || format!("{} does not match the delegate {}", function.name, declared.name);
            return self.warn_here(Concern::DelegateMismatch, 4, problem).map(|()| None);
        }
        if function.delegate_slot == Function::NO_SLOT {
            return Ok(Some((function, this)));
        }
        Ok(Some((self.dispatch(this.table.get(), function)?, this)))
    }

    /// Runs a function on a frame that has its header and arguments. `self.top` must be the
    /// caller's position.
    #[inline]
    pub(crate) unsafe fn run_function(&mut self, function: Ref<Function>, frame: Ptr) -> Outcome {
        let caller = self.top;
        if let Some(code) = self.ready_machine_code(function, frame) {
            deeper(|| self.run_machine_code(code, function, frame))?;
            self.top = caller;
            return Ok(());
        }
        self.run_after_checks(function, frame)
    }

    /// The function's machine code, unless a limit has to be checked before it runs.
    #[inline(always)]
    unsafe fn ready_machine_code(
        &mut self,
        function: Ref<Function>,
        frame: Ptr,
    ) -> Option<MachineCode> {
        let code = function.machine_code.get()?;
        let is_small = function.linked.get()?.frame.extent <= SMALL_FRAME;
        self.calls_until_check -= 1;
        if self.calls_until_check < 0 {
            self.calls_until_check = self.batch;
            return None;
        }
        (is_small && frame.at(DEPTH).get::<i32>() >= 0).then_some(code)
    }

    #[inline(never)]
    unsafe fn run_after_checks(&mut self, function: Ref<Function>, frame: Ptr) -> Outcome {
        let caller = self.top;
        let linked =
            self.admit(function, frame).inspect_err(|_| function.signature.parts.release(frame))?;
        deeper(|| match function.machine_code.get() {
            Some(code) => self.run_machine_code(code, function, frame),
            None => self.interpret(&linked.get().steps[0], frame),
        })?;
        self.top = caller;
        Ok(())
    }

    /// Checks the limits before a call, links the function, and compiles it if it has become hot.
    unsafe fn admit(&mut self, function: Ref<Function>, frame: Ptr) -> Outcome<Ref<Linked>> {
        let depth = frame.at(DEPTH).get::<i32>();
        if depth < 0 {
            let limit = self.options.recursion_limit;
            let problem = format!("Infinite script recursion ({limit} calls) at {}", function.name);
            return Err(self.fault(FaultKind::Recursion, problem));
        }
        let linked = self.linked(function)?;
        let is_large = linked.frame.extent > SMALL_FRAME;
        if is_large {
            self.check_stack(frame, linked.frame.extent, depth)?;
        }
        function.heat.set(function.heat.get() - 1);
        if function.heat.get() < 0 {
            self.check_time()?;
            self.warm_by_calls(linked);
        }
        Ok(linked)
    }

    fn check_stack(&self, frame: Ptr, size: u32, depth: i32) -> Outcome {
        let reserved = (depth as usize + 2) * SMALL_FRAME as usize;
        if frame.at(size).plus(reserved).0 <= self.frames_block.end().0 {
            return Ok(());
        }
        Err(self.fault(FaultKind::Recursion, "Infinite script recursion: the script stack is full"))
    }

    /// Calls a function from Rust. `this` must be an instance of the function's class. For a static
    /// function it must be that class or a descendant.
    ///
    /// `pass` assigns each argument, or returns false to omit it. `finish` gets the addresses of
    /// the result and of the `out` arguments.
    #[inline]
    pub(crate) unsafe fn enter<T>(
        &mut self,
        function: Ref<Function>,
        this: Instance,
        mut pass: impl FnMut(&mut Vm, usize, Ptr) -> Outcome<bool>,
        finish: impl FnOnce(&mut Vm, Ptr, &[(Ptr, Ref<Layout>)]) -> Outcome<T>,
    ) -> Outcome<T> {
        let signature = &function.get().signature;
        let references = signature.parameters.iter().filter(|parameter| parameter.by_reference);
        let room = references.clone().map(|it| it.layout.size.next_multiple_of(8)).sum::<u32>();
        if self.top.step.is_none() {
            self.reset_loop_count();
        }
        let (mut free, depth) = self.room_for_call(room + signature.end)?;
        let frame = free.at(room);
        free.clear((room + signature.end) as usize);
        let mut call = HostCall { outer: self.top, omitted: 0, variables: SmallVec::new() };
        let passed = signature.parameters.iter().enumerate().try_for_each(|(index, parameter)| {
            let mut to = frame.at(parameter.offset);
            if parameter.by_reference {
                to.set(free);
                call.variables.push((free, parameter.layout));
                (to, free) = (free, free.at(parameter.layout.size.next_multiple_of(8)));
            }
            if let Some(initial) = self.initial_bytes(parameter.layout)? {
                parameter.layout.assign(to, initial);
            }
            call.omitted |= u64::from(!pass(self, index, to)?) << index;
            Ok(())
        });
        let outcome = passed
            .inspect_err(|_| signature.parts.release(frame))
            .and_then(|()| {
                self.hosting(&call, frame, depth, this, |vm| vm.run_function(function, frame))
            })
            .and_then(|()| {
                let result = frame.at(signature.result_offset);
                let finished = finish(self, result, &call.variables);
                signature.result.into_iter().for_each(|layout| layout.parts.release(result));
                finished
            });
        call.variables.iter().for_each(|(variable, layout)| layout.parts.release(*variable));
        outcome
    }

    /// Like [`Vm::enter`], for a function that has no `out` parameter and whose result owns nothing.
    /// `pass` initializes every argument in the frame. Returns the address of the result, which is
    /// valid until the next call.
    #[inline(always)]
    pub(crate) unsafe fn enter_plainly(
        &mut self,
        function: Ref<Function>,
        this: Instance,
        pass: impl FnOnce(Ptr),
    ) -> Outcome<Ptr> {
        if self.top.step.is_none() {
            self.reset_loop_count();
        }
        let (frame, depth) = self.room_for_call(function.signature.end)?;
        pass(frame);
        let call = HostCall { outer: self.top, omitted: 0, variables: SmallVec::new() };
        self.hosting(&call, frame, depth, this, |vm| vm.run_function(function, frame))?;
        Ok(frame.at(function.signature.result_offset))
    }

    /// Finds `size` bytes of stack for a call from Rust. Returns their address, and how much deeper
    /// calls may then nest.
    #[inline]
    pub(crate) unsafe fn room_for_call(&self, size: u32) -> Outcome<(Ptr, i32)> {
        let (free, depth) = match self.top {
            Position { step: Some(step), frame } => {
                (frame.at(step.code().frame.extent), frame.at(DEPTH).get::<i32>() - 1)
            }
            Position { step: None, .. } => {
                (self.frames_block.start(), self.options.recursion_limit as i32 - 1)
            }
        };
        self.check_stack(free, size, depth.max(0))?;
        Ok((free, depth))
    }

    /// Gives a frame its header and runs it, cleaning up after a fault.
    #[inline]
    pub(crate) unsafe fn hosting(
        &mut self,
        call: &HostCall,
        frame: Ptr,
        depth: i32,
        this: Instance,
        run: impl FnOnce(&mut Vm) -> Outcome,
    ) -> Outcome {
        frame.at(CALLER).set(Caller::host(call));
        frame.at(DEPTH).set(depth);
        frame.at(SELF).set(this);
        let (pins, watched) = (self.pins.len(), self.observation.watched.len());
        let mut outcome = run(self);
        if let Err(fault) = &mut outcome {
            self.report_fault(fault);
            self.unwind(frame);
            self.pins.truncate(pins);
            self.observation.watched.truncate(watched);
        }
        self.top = call.outer;
        outcome
    }
}
