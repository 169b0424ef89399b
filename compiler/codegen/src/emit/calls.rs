//! Calls of functions and delegates.

use quern_analysis::body::{Argument, CallId, Dispatch, ExprId};
use quern_analysis::types::{Element, Member, Type};
use quern_bytecode as bytecode;
use quern_bytecode::{Op, Operand};
use smallvec::SmallVec;

use super::{Effects, Emitter, Place, Value, effects};
use crate::names::function_ref;

/// A call whose operands have been computed, and not yet given back.
pub(super) struct Prepared {
    call: CallId,
    receiver: Option<Value>,
    delegate: Option<Value>,
    arguments: SmallVec<[Passed; 4]>,
}

enum Passed {
    Omitted,
    Value(Value),
    Place(Place),
}

impl Emitter<'_> {
    /// `ty` is void if there is no result, or if it is not wanted.
    pub(super) fn call(&mut self, call: CallId, ty: Type, dest: Option<u32>) -> Option<Value> {
        if let Some(result) = self.intrinsic(call, ty, dest) {
            return result;
        }
        let (body, arguments) = (self.body, self.body.arguments(call));
        let later = self.effects_of_arguments(call);
        let mut prepared = self.prepare_receiver(call, later);
        let may_be_none = body[call].receiver != ExprId::THIS
            && matches!(prepared.receiver, Some(Value::Register(_) | Value::Temporary(_)));
        let is_guarded = may_be_none
            && (later != Effects::None
                || matches!(body[call].dispatch, Dispatch::DelegateField(_)));
        let guard = is_guarded.then(|| (self.asm.label(), self.guard_entry(&prepared)));
        guard.inspect(|&(skip, entry)| self.asm.jump_with(Op::Guard, [entry, 0], skip));
        self.prepare_delegate(&mut prepared, later);
        self.prepare_arguments(&mut prepared);
        // What is copied back after the call must not meet the result, or registers that it reuses.
        let copies_back = arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Copied { update: Some(_), .. }));
        let index = self.take_call(&prepared, !copies_back);
        let result = (ty != Type::VOID)
            .then(|| self.produce(Op::Call, dest.filter(|_| !copies_back), ty, [index, 0]));
        if result.is_none() {
            self.asm.emit(Op::Call, [Operand::NOTHING.0, index, 0]);
        }
        if copies_back {
            self.copy_back(&prepared);
        }
        match (guard, &result) {
            (Some((skip, _)), Some(result)) => {
                let end = self.asm.label();
                self.asm.jump(end);
                self.asm.bind(skip);
                self.asm.emit(Op::Zero, [result.as_dest().0, 0, 0]);
                self.asm.bind(end);
            }
            (Some((skip, _)), None) => self.asm.bind(skip),
            (None, _) => {}
        }
        result
    }

    /// What happens between the receiver and the call. The callee's own writes come too late to matter.
    fn effects_of_arguments(&self, call: CallId) -> Effects {
        let arguments = self.body.arguments(call).iter();
        arguments.fold(Effects::None, |sum, &argument| {
            sum | effects::of_evaluating(&self.effects, argument)
        })
    }

    /// A call without arguments, for its last use.
    pub(super) fn callee(&mut self, call: CallId) -> u32 {
        let mut prepared = self.prepare_receiver(call, Effects::None);
        self.prepare_delegate(&mut prepared, Effects::None);
        self.take_call(&prepared, true)
    }

    /// A call that is made again and again, so that its operands must keep.
    pub(super) fn prepare_iterator(&mut self, call: CallId) -> Prepared {
        let mut prepared = self.prepare_receiver(call, self.effects_of_arguments(call));
        self.prepare_arguments(&mut prepared);
        prepared
    }

    fn prepare_receiver(&mut self, call: CallId, later: Effects) -> Prepared {
        let receiver = match self.body[call].dispatch {
            Dispatch::Delegate(_) => None,
            _ => Some(self.kept(self.body[call].receiver, later)),
        };
        Prepared { call, receiver, delegate: None, arguments: SmallVec::new() }
    }

    fn prepare_delegate(&mut self, prepared: &mut Prepared, later: Effects) {
        let call = &self.body[prepared.call];
        prepared.delegate = match (call.dispatch, &prepared.receiver) {
            (Dispatch::Delegate(value), _) => Some(self.kept(value, later)),
            (Dispatch::DelegateField(field), Some(object)) => {
                let ty = Element::Delegate(Member {
                    class: call.function.class,
                    name: call.function.name,
                });
                Some(self.load(
                    &Place::field(object.borrowed(), field, self.name_of(call.receiver)),
                    ty.into(),
                    None,
                ))
            }
            _ => None,
        };
    }

    fn prepare_arguments(&mut self, prepared: &mut Prepared) {
        let arguments = self.body.arguments(prepared.call);
        let last_writer = arguments.iter().rposition(|&argument| {
            effects::of_evaluating(&self.effects, argument) == Effects::Locals
        });
        for (position, &argument) in arguments.iter().enumerate() {
            let later = if Some(position) < last_writer { Effects::Locals } else { Effects::None };
            prepared.arguments.push(match argument {
                Argument::Omitted => Passed::Omitted,
                Argument::Value(value) => Passed::Value(self.kept(value, later)),
                Argument::Reference(place) => Passed::Place(self.place(place, later)),
                Argument::Copied { value, ty, .. } => {
                    let copy = self.frame.temporary(ty);
                    self.compute_into(value, copy);
                    Passed::Place(Place::of(Value::Temporary(copy)))
                }
            });
        }
    }

    fn copy_back(&mut self, prepared: &Prepared) {
        for (argument, passed) in self.body.arguments(prepared.call).iter().zip(&prepared.arguments)
        {
            if let (&Argument::Copied { update: Some((target, value)), .. }, Passed::Place(copy)) =
                (argument, passed)
            {
                self.current.push((copy.borrowed(), 0));
                self.assign(target, value);
                self.current.pop();
            }
        }
        self.release_call(prepared);
    }

    /// The call as far as `Guard` looks at it.
    fn guard_entry(&mut self, prepared: &Prepared) -> u32 {
        let receiver = prepared.receiver.as_ref().map(Value::borrowed);
        self.take_call(
            &Prepared { call: prepared.call, receiver, delegate: None, arguments: SmallVec::new() },
            false,
        )
    }

    /// Enters a call in the code's table. See [`Frame::take`](super::Frame::take).
    pub(super) fn take_call(&mut self, prepared: &Prepared, is_last_use: bool) -> u32 {
        let call = &self.body[prepared.call];
        let take = |emitter: &mut Self, value: &Value| {
            emitter.frame.take(&if is_last_use { value.clone() } else { value.borrowed() })
        };
        let dispatch = match (call.dispatch, &prepared.delegate) {
            (_, Some(delegate)) => bytecode::Dispatch::Delegate(take(self, delegate)),
            (Dispatch::Virtual, _) => bytecode::Dispatch::Virtual,
            (Dispatch::Global, _) => bytecode::Dispatch::Global,
            _ => bytecode::Dispatch::Direct,
        };
        let receiver =
            prepared.receiver.as_ref().map_or(Operand::NOTHING, |receiver| take(self, receiver));
        let arguments = prepared.arguments.iter().map(|passed| match passed {
            Passed::Omitted => bytecode::Argument::Omitted,
            Passed::Value(value) => bytecode::Argument::Value(take(self, value)),
            Passed::Place(place) if is_last_use => {
                bytecode::Argument::Reference(self.take_place(place))
            }
            Passed::Place(place) => {
                bytecode::Argument::Reference(self.take_place(&place.borrowed()))
            }
        });
        let arguments = arguments.collect();
        let (function, through) =
            (function_ref(self.db, call.function), self.name_of(call.receiver));
        self.code.calls.push(bytecode::Call { function, dispatch, receiver, arguments, through });
        self.code.calls.len() as u32 - 1
    }

    pub(super) fn release_call(&mut self, prepared: &Prepared) {
        prepared
            .receiver
            .iter()
            .chain(&prepared.delegate)
            .for_each(|value| self.frame.release(value));
        for passed in &prepared.arguments {
            match passed {
                Passed::Omitted => {}
                Passed::Value(value) => self.frame.release(value),
                Passed::Place(place) => self.release_place(place),
            }
        }
    }
}
