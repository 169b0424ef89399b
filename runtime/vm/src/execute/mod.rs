//! Runs linked code.
//!
//! Every `unsafe fn` here that takes a step and a frame has the same requirements. The frame must
//! belong to the step's code, its header must be complete, and its registers must hold values of
//! their types.
#![expect(unsafe_op_in_unsafe_fn, reason = "the requirements above cover every operation")]

pub mod arithmetic;
pub mod arrays;
mod assertions;
mod calls;
mod convert;
pub mod frame;
mod limits;
mod places;
mod sort;
pub mod strings;

pub use limits::ROUNDS_PER_BATCH;
pub use places::Pin;

use quern_bytecode::FunctionFlags;

use crate::lower::Step;
use crate::lower::op::{Compared, Input, Op, Relation, Suspension, Target, Test};
use crate::memory::layout::{Delegate, Loose};
use crate::memory::object::{IN_SINGULAR, IS_DESTROYED};
use crate::memory::{Array, Instance, Ptr, Scalar, Text};
use crate::threaded::{self, Exit};
use crate::world::ActorCursor;
use crate::{Concern, Fault, FaultKind, Outcome, Vm};
use frame::{Caller, Position, SCALAR_RESULT, SELF};
use places::Access;

/// Where control goes after a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next,
    Jump(Target),
    /// The function has ended, with any scalar result in its header.
    Leave,
}

impl Vm {
    /// Interprets from `step`, and returns at the end of the first frame whose caller is not this
    /// interpreter loop.
    pub(crate) unsafe fn interpret(&mut self, mut step: &'static Step, mut frame: Ptr) -> Outcome {
        loop {
            if let Some((instruction, accumulator)) = step.resumption.get() {
                match threaded::run(self, instruction, frame, accumulator) {
                    Exit::Finished => return Ok(()),
                    Exit::Unusual(position) => (step, frame) = position,
                }
                if let Some(fault) = self.pending_fault.take() {
                    return Err(fault);
                }
            }
            self.top = Position { step: Some(step), frame };
            let steps = &step.code().get().steps;
            let mut flow = self.perform(step, frame)?;
            if let Flow::Jump(target) = flow
                && target <= step.index
                && self.count_round()?
                && self.leave_for_machine_code(step, target, frame)?
            {
                flow = Flow::Leave;
            }
            step = match flow {
                Flow::Next => &steps[step.index as usize + 1],
                Flow::Jump(target) => &steps[target as usize],
                Flow::Leave => {
                    let Caller::Interpreted(call) = Caller::of(frame) else { return Ok(()) };
                    let (callee, code) = (frame, call.code());
                    frame = callee.back(code.frame.size);
                    calls::take_result(call, frame, callee);
                    &code.get().steps[call.index as usize + 1]
                }
            };
        }
    }

    /// Runs one step, including its unusual cases such as warnings. `self.top` must be this step
    /// and frame.
    #[inline(always)]
    pub(crate) unsafe fn perform(&mut self, step: &'static Step, frame: Ptr) -> Outcome<Flow> {
        debug_assert!(
            self.top.frame == frame && self.top.step.is_some_and(|top| std::ptr::eq(top, step))
        );
        debug_assert!(self.frames_block.holds(frame, step.code().frame.extent));
        if self.options.collect_always {
            self.collect_before(step);
        }
        self.attempt(step, frame).or_else(|fault| self.retry(step, frame, fault))
    }

    #[cold]
    fn collect_before(&mut self, step: &Step) {
        // On a larger heap, a collection at each of these steps would take quadratic time.
        if may_collect(&step.op) && crate::memory::in_use() < 1 << 20 {
            self.collect();
        }
    }

    /// Runs a step again after a collection, if it lacked memory.
    #[cold]
    unsafe fn retry(&mut self, step: &'static Step, frame: Ptr, fault: Fault) -> Outcome<Flow> {
        if fault.kind() != FaultKind::Memory || !may_collect(&step.op) {
            return Err(fault);
        }
        self.collect();
        self.attempt(step, frame)
    }

    unsafe fn attempt(&mut self, step: &'static Step, frame: Ptr) -> Outcome<Flow> {
        let at = |source| step.address(source, frame);
        let object = |source| at(source).get::<Option<Instance>>();
        let jump_if =
            |condition, target| Ok(if condition { Flow::Jump(target) } else { Flow::Next });
        match &step.op {
            Op::Clear { to, size } => frame.at(*to).clear(*size as usize),
            Op::Copy { to, from, layout, fresh, take } => match (take, fresh) {
                (true, _) => layout.take(frame.at(*to), at(from), *fresh),
                (false, true) => layout.initialize(frame.at(*to), at(from)),
                (false, false) => layout.assign(frame.at(*to), at(from)),
            },
            Op::Reset { slot, layout } => layout.reset(frame.at(*slot)),
            Op::Unary { op, to, a } => {
                if !arithmetic::unary_at(*op, frame.at(*to), at(a)) {
                    self.warn_here(Concern::BadArithmetic, 0, || {
                        "Square root of a negative number".into()
                    })?;
                }
            }
            Op::Binary { op, kind, to, a, b } => {
                if !arithmetic::binary_at(*op, *kind, frame.at(*to), at(a), at(b)) {
                    self.warn_of_division()?;
                }
            }
            Op::Test { to, test } => frame.at(*to).set(holds(test, at(&test.a), at(&test.b))),
            Op::Concat { to, a, b, take } => {
                let in_place = *take || *a == Input::Slot(*to);
                self.concatenate(frame.at(*to), at(a), at(b), in_place)?;
            }
            Op::Convert { to, from, layouts } => self.convert(*layouts, at(from), frame.at(*to))?,
            Op::Cast { to, from, class, to_class } => {
                frame.at(*to).set(object(from).filter(|object| match to_class {
                    true => object.as_class().is_some_and(|it| it.extends(*class)),
                    false => object.class().fits(*class),
                }));
            }
            Op::ClassOf { to, from } => {
                frame.at(*to).set(object(from).map(|it| it.class().object()))
            }

            Op::Jump { target } => return Ok(Flow::Jump(*target)),
            Op::Branch { test, target } => {
                return jump_if(holds(test, at(&test.a), at(&test.b)), *target);
            }
            Op::JumpIfGiven { parameter, target } => {
                return jump_if(Caller::of(frame).omitted() >> parameter & 1 == 0, *target);
            }
            Op::Guard { receiver, through, target } => {
                if object(receiver).is_none() {
                    self.warn_of_none(*through)?;
                    return Ok(Flow::Jump(*target));
                }
            }

            Op::Load { to, place } => match self.locate(step, frame, place, Access::Read)? {
                Some(value) => place.layout.assign(frame.at(*to), value),
                None => place.layout.reset(frame.at(*to)),
            },
            Op::Store { place, from, take, .. } if place.layout.parts.arrays.is_empty() => {
                match self.locate(step, frame, place, Access::Grow)? {
                    Some(to) if *take => {
                        let fresh = false;
                        place.layout.take(to, at(from), fresh);
                    }
                    Some(to) => place.layout.assign(to, at(from)),
                    None => {}
                }
            }
            Op::Store { place, from, take, .. } => {
                // The value is copied first, because it may be or hold an array that the place lies
                // in.
                let value = if *take { Loose::take } else { Loose::copy }(&place.layout, at(from));
                match self.locate(step, frame, place, Access::Grow) {
                    Ok(Some(to)) => value.replace(to),
                    Ok(None) => {}
                    Err(fault) => {
                        if *take {
                            value.replace(at(from));
                        }
                        return Err(fault);
                    }
                }
            }
            Op::Update { place, op, kind, value } => {
                if let Some(to) = self.locate(step, frame, place, Access::Write)?
                    && !arithmetic::binary_at(*op, *kind, to, to, at(value))
                {
                    self.warn_of_division()?;
                }
            }
            Op::Append { place, value } => {
                if let Some(to) = self.locate(step, frame, place, Access::Write)? {
                    let in_place = true;
                    self.concatenate(to, to, at(value), in_place)?;
                }
            }
            Op::Length { to, place } => {
                let array = self.locate(step, frame, place, Access::Read)?;
                frame.at(*to).set(array.map_or(0, |array| array.view::<Array>().length));
            }
            Op::EditArray { place, element, action } => {
                self.perform_on_array(step, frame, place, *element, action)?;
            }
            Op::Reference { to, place, scratch } => {
                let address = self.pin(step, frame, place)?.unwrap_or_else(|| {
                    place.layout.reset(frame.at(*scratch));
                    frame.at(*scratch)
                });
                frame.at(*to).set(address);
            }
            Op::Unpin { count } => crate::shortcuts::unpin(self, *count),

            Op::Call(call) => self.perform_call(step, frame, call)?,
            Op::Pure { code, to, arguments, .. } => {
                code.call(frame.at(*to), crate::shortcuts::addresses(step, frame, arguments));
                self.find_memory(0)?;
            }
            Op::Native { binding, result, defaulted } => {
                let omitted = Caller::of(frame).omitted() & !defaulted;
                self.run_native(binding, step.code().function, frame, *result, omitted)?;
            }
            Op::DefaultObject { to, from, is_class } => {
                let class = object(from)
                    .and_then(|it| if *is_class { it.as_class() } else { Some(it.class()) });
                frame.at(*to).set(class.map(|class| self.default_object(class)).transpose()?);
            }
            Op::Bind { to, receiver, function, exact, to_class } => {
                let object =
                    object(receiver).map(|it| if *to_class { it.class().object() } else { it });
                let function = match object {
                    Some(_) if *exact => Some(*function),
                    Some(object) => {
                        let class =
                            object.as_class().filter(|_| function.is(FunctionFlags::STATIC));
                        Some(self.dispatch(class.unwrap_or(object.class()).table(), *function)?)
                    }
                    None => self.warn_of_none(crate::lower::op::Label(None)).map(|()| None)?,
                };
                frame.at(*to).set(Delegate { object, function });
            }
            Op::New { to, class, outer, rest } => {
                let [name, template] = rest.as_ref().unwrap_or(&[None; 2]);
                let name = name.as_ref().map(|name| at(name).view::<Text>());
                let (outer, template) =
                    (outer.as_ref().and_then(object), template.as_ref().and_then(object));
                frame.at(*to).set(self.perform_new(object(class), outer, name, template)?);
            }
            Op::Next { iterator, to, class, target } => {
                let found = frame.at(*iterator).edit::<Array>();
                if let Some(cursor) = ActorCursor::in_iterator(found) {
                    let Some(actor) = self.next_actor(cursor, class.0) else {
                        return Ok(Flow::Jump(*target));
                    };
                    frame.at(*to).set(actor);
                    return Ok(Flow::Next);
                }
                while found.position < found.length {
                    let object =
                        found.elements.plus(found.position as usize * 8).get::<Option<Instance>>();
                    found.position += 1;
                    if object
                        .is_some_and(|it| !it.has(IS_DESTROYED) && it.class().fits_name(class.0))
                    {
                        frame.at(*to).set(object);
                        return Ok(Flow::Next);
                    }
                }
                return Ok(Flow::Jump(*target));
            }
            Op::Sort { array, comparison, declared } => {
                self.sort(frame.at(*array), frame.at(*comparison).get(), *declared)?
            }

            Op::ReleaseFrame => step.code().frame.parts.release(frame),
            Op::Return { value } => {
                if let Some((source, scalar)) = value {
                    scalar.copy(frame.at(SCALAR_RESULT), at(source));
                }
                return Ok(Flow::Leave);
            }
            Op::Assert { condition } => {
                if at(condition).get::<u8>() == 0 {
                    return Err(self.failed_assertion());
                }
            }
            Op::Explain { text, value, layout } => self.explain(at(text).view(), layout, at(value)),
            Op::Claim { claimed, target } => {
                let this = frame.at(SELF).get::<Instance>();
                let is_busy = this.has(IN_SINGULAR);
                this.set_flag(IN_SINGULAR);
                frame.at(*claimed).set(!is_busy);
                return jump_if(is_busy, *target);
            }
            Op::Unclaim { claimed } => frame::unclaim(frame, *claimed),
            Op::Suspend(Suspension::IfInterrupted) if crate::states::goes_on(frame) => {}
            Op::Suspend(_) => return Ok(Flow::Leave),
            Op::Observe(event) => self.report(step, frame, event)?,
        }
        Ok(Flow::Next)
    }

    fn perform_new(
        &mut self,
        class: Option<Instance>,
        outer: Option<Instance>,
        name: Option<&Text>,
        template: Option<Instance>,
    ) -> Outcome<Option<Instance>> {
        let Some(class) = class.and_then(Instance::as_class) else {
            return self
                .warn_here(Concern::AccessedNone, 0, || "Accessed None: `new` has no class".into())
                .map(|()| None);
        };
        if !class.can_be_created() {
            let problem = || format!("Class {} is abstract and cannot be created", class.name());
            return self.warn_here(Concern::FailedSpawn, 1, problem).map(|()| None);
        }
        let name = name.map(|name| self.intern(name)).transpose()?;
        self.instantiate(class, outer, name, template).map(Some)
    }

    fn warn_of_division(&mut self) -> Outcome {
        self.warn_here(Concern::BadArithmetic, 0, || "Divide by zero".into())
    }
}

/// These steps run with every object in a frame, and change nothing if memory is short.
fn may_collect(op: &Op) -> bool {
    matches!(
        op,
        Op::Concat { .. }
            | Op::Append { .. }
            | Op::EditArray { .. }
            | Op::Store { .. }
            | Op::Update { .. }
    )
}

#[inline]
unsafe fn holds(test: &Test, a: Ptr, b: Ptr) -> bool {
    use arithmetic::relates;
    let relation = test.relation;
    test.negated
        != match test.compared {
            Compared::Scalar(Scalar::Byte) => relates(relation, a.get::<u8>(), b.get()),
            Compared::Scalar(Scalar::Int) => relates(relation, a.get::<i32>(), b.get()),
            Compared::Scalar(Scalar::Float) => relates(relation, a.get::<f32>(), b.get()),
            Compared::Scalar(Scalar::Word) => relates(relation, a.get::<u64>(), b.get()),
            Compared::Value(layout) if relation == Relation::Equal => layout.equal(a, b),
            Compared::Value(_) => relates(relation, &**a.view::<Text>(), &**b.view::<Text>()),
        }
}
