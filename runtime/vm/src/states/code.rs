//! Runs state code, which pauses by moving its frame from the stack into its object.

use quern_text::{Ident, Name, known};

use super::Activity;
use crate::execute::frame::{HostCall, SELF};
use crate::lower::Step;
use crate::lower::op::{Event, Op, Suspension};
use crate::memory::Marker;
use crate::memory::object::IS_DESTROYED;
use crate::memory::{Block, Instance, Ptr};
use crate::{Concern, Object, Outcome, Vm};

/// After this many changes of state in one tick, an object's state code waits for the next tick.
const CHANGES_PER_TICK: u32 = 4;

#[derive(Default)]
pub(super) enum Progress {
    #[default]
    Ended,
    /// The code is about to start at this label. `None` means `Begin`, which a state need not have.
    AtLabel(Option<Name>),
    /// The code is running in the frame at this address.
    Running(Ptr),
    Paused(SavedFrame),
}

pub(super) struct SavedFrame {
    /// The step at which the code resumes.
    step: &'static Step,
    values: Block,
}

impl Progress {
    pub(super) unsafe fn trace(&self, marker: &mut Marker) {
        // SAFETY: the saved frame holds values of the parts of its code.
        unsafe {
            if let Progress::Paused(saved) = self {
                marker.value(&saved.step.code().frame.parts, saved.values.start());
            }
        }
    }

    fn runs_in(&self, frame: Ptr) -> bool {
        matches!(self, Progress::Running(it) if *it == frame)
    }
}

impl Drop for SavedFrame {
    fn drop(&mut self) {
        // SAFETY: the block holds a frame of the step's code, or zeros.
        unsafe { self.step.code().frame.parts.release(self.values.start()) }
    }
}

/// Whether the state code in this frame can continue. It cannot if its object was destroyed,
/// changed state or began to sleep.
pub(crate) unsafe fn goes_on(frame: Ptr) -> bool {
    // SAFETY: the frame is one of state code, whose `self` is an object.
    unsafe {
        let object = frame.at(SELF).get::<Instance>();
        !object.has(IS_DESTROYED)
            && object
                .activity()
                .is_some_and(|it| it.sleep.get().is_none() && it.progress.borrow().runs_in(frame))
    }
}

impl Vm {
    /// Makes an object's state code wait, once the call that it is making has returned.
    pub fn sleep(&mut self, object: Object, seconds: f32) {
        if let Some(activity) = self.heap.find(object).and_then(Instance::activity) {
            activity.sleep.set(Some(seconds));
        }
    }

    /// Runs an object's state code for a tick of this length.
    pub fn resume(&mut self, object: Object, seconds: f32) -> Outcome {
        let Some(activity) = self.heap.find(object).and_then(Instance::activity) else {
            return Ok(());
        };
        // The code wakes at the tick that is nearest to the end of its sleep.
        let left =
            activity.sleep.get().map(|left| left - seconds).filter(|&left| left >= seconds / 2.0);
        activity.sleep.set(left);
        if left.is_some()
            || matches!(*activity.progress.borrow(), Progress::Ended | Progress::Running(_))
        {
            return Ok(());
        }
        self.holding(object, |vm, object| {
            for _ in 0..CHANGES_PER_TICK {
                if activity.sleep.get().is_some()
                    || object.has(IS_DESTROYED)
                    || !vm.run_state_code(object, activity)?
                {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Runs an object's state code until it ends, waits or leaves its state. Returns false if there
    /// is no code to run.
    fn run_state_code(&mut self, object: Instance, activity: &Activity) -> Outcome<bool> {
        let (mut step, mut saved) = match activity.progress.take() {
            Progress::Paused(saved) => (saved.step, Some(saved)),
            Progress::AtLabel(label) => match self.find_label(object, label)? {
                Some(step) => (step, None),
                None => return Ok(false),
            },
            other => {
                activity.progress.replace(other);
                return Ok(false);
            }
        };
        if self.top.step.is_none() {
            self.reset_loop_count();
        }
        loop {
            // SAFETY: the step is in code of one of the object's states, as is any saved frame.
            let Some(label) = (unsafe { self.run_from(object, activity, step, saved.take())? })
            else {
                return Ok(true);
            };
            let Some(next) = self.find_label(object, Some(label))? else { return Ok(false) };
            step = next;
        }
    }

    /// Runs state code from `step`, in the saved frame if there is one. If the code ends with a
    /// `goto`, this returns the label.
    unsafe fn run_from(
        &mut self,
        object: Instance,
        activity: &Activity,
        step: &'static Step,
        saved: Option<SavedFrame>,
    ) -> Outcome<Option<Name>> {
        // SAFETY: the frame is made for this code, and the step is one of the code's.
        unsafe {
            let code = step.code();
            let (frame, depth) = self.room_for_call(code.frame.extent)?;
            let size = code.frame.size as usize;
            frame.clear(size);
            if let Some(saved) = saved {
                frame.copy_from(saved.values.start(), size);
                saved.values.start().clear(size);
            }
            activity.progress.replace(Progress::Running(frame));
            let (call, mut last) =
                (HostCall { outer: self.top, omitted: 0, variables: Default::default() }, step);
            let outcome = self.hosting(&call, frame, depth, object, |vm| {
                let report = |vm: &mut Vm, step, event| {
                    vm.top = crate::execute::frame::Position { step: Some(step), frame };
                    if code.observed { vm.report(step, frame, &event) } else { Ok(()) }
                };
                report(vm, step, Event::Enter)?;
                crate::memory::deeper(|| vm.interpret(step, frame))?;
                last = vm.top.step.unwrap_or(step);
                if let Op::Suspend(Suspension::GotoLabel(_)) = last.op {
                    vm.count_round()?;
                }
                report(vm, last, Event::Leave(None))
            });
            let (mut current, mut stack) =
                (activity.progress.borrow_mut(), activity.stack.borrow_mut());
            let mut all =
                std::iter::once(&mut *current).chain(stack.iter_mut().map(|it| &mut it.progress));
            let own = all.find(|progress| progress.runs_in(frame)).map(|progress| {
                *progress = Progress::Ended;
                progress
            });
            outcome?;
            let mut label = None;
            match (&last.op, own) {
                (Op::Suspend(Suspension::IfInterrupted), Some(progress)) => {
                    let values = Block::new(size);
                    values.start().copy_from(frame, size);
                    *progress = Progress::Paused(SavedFrame {
                        step: &code.get().steps[last.index as usize + 1],
                        values,
                    });
                    return Ok(None);
                }
                (Op::Suspend(Suspension::GotoLabel(name)), Some(_)) => {
                    label = Some(last.address(name, frame).get::<Ident>().name);
                }
                _ => {}
            }
            code.frame.parts.release(frame);
            Ok(label)
        }
    }

    /// Looks for a label in the object's state and in those that it inherits from.
    fn find_label(
        &mut self,
        object: Instance,
        label: Option<Name>,
    ) -> Outcome<Option<&'static Step>> {
        let (name, table) = (label.unwrap_or(known::BEGIN), object.table.get());
        let has_label = |state: &&crate::link::State| {
            state.declaration().labels.iter().any(|it| it.name == name)
        };
        if let Some(state) = table.details.states.iter().find(has_label) {
            let function = self.state_code(state.class, state.index)?;
            // SAFETY: a step is kept only by this VM's frames and objects, and the VM owns the code.
            let code = unsafe { self.linked(function)?.get() };
            if let Some(&(_, start)) = code.labels.iter().find(|label| label.0 == name) {
                return Ok(Some(&code.steps[start as usize]));
            }
        }
        if let Some(state) = table.state_name().filter(|_| name != known::BEGIN) {
            self.warn_now(
                Concern::UnknownState,
                format!("State {state} of {} has no label {name:?}", table.class.name()),
            )?;
        }
        Ok(None)
    }
}
