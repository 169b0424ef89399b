//! Loops. Each has its test at the bottom, so that a round costs one jump.

use quern_analysis::body::{CallId, Condition, ExprId, Statement};
use quern_analysis::literal::Literal;
use quern_analysis::types::Type;
use quern_bytecode::{Op, Operand};

use super::places::Step;
use super::{Effects, Emitter, Label, Place, Value};

impl Emitter<'_> {
    /// Emits a loop's body, and ends where `continue` goes. `break` goes to `end`.
    fn loop_body(&mut self, body: &[Statement], end: Label) {
        let next = self.asm.label();
        self.exits.push((end, Some(next)));
        self.block(body);
        self.exits.pop();
        self.asm.bind(next);
    }

    pub(super) fn while_loop(
        &mut self,
        offset: u32,
        condition: Option<Condition>,
        body: &[Statement],
        step: &[Statement],
    ) {
        let end = self.asm.label();
        condition.inspect(|condition| self.jump_if(condition.test, false, end));
        let start = self.asm.label_here();
        self.loop_body(body, end);
        self.block(step);
        self.asm.mark(condition.map_or(offset, |condition| condition.offset), step.is_empty());
        match condition {
            Some(condition) => self.jump_if(condition.test, true, start),
            None => self.asm.jump(start),
        }
        self.asm.bind(end);
    }

    pub(super) fn do_loop(&mut self, offset: u32, body: &[Statement], until: Option<Condition>) {
        let (start, end) = (self.asm.label_here(), self.asm.label());
        self.loop_body(body, end);
        self.asm.mark(until.map_or(offset, |until| until.offset), true);
        match until {
            Some(until) => self.jump_if(until.test, false, start),
            None => self.asm.jump(start),
        }
        self.asm.bind(end);
    }

    pub(super) fn iterator_loop(&mut self, offset: u32, call: CallId, body: &[Statement]) {
        let prepared = self.prepare_iterator(call);
        let (index, iterator) =
            (self.take_call(&prepared, false), Operand::register(self.frame.iterator()));
        let (test, end) = (self.asm.label(), self.asm.label());
        self.asm.emit(Op::Iterate, [iterator.0, index, 0]);
        self.asm.jump(test);
        let start = self.asm.label_here();
        self.loop_body(body, end);
        self.asm.bind(test);
        self.asm.mark(offset, true);
        self.asm.jump_with(Op::Next, [iterator.0, index], start);
        self.asm.bind(end);
        self.release_call(&prepared);
    }

    pub(super) fn array_loop(
        &mut self,
        offset: u32,
        array: ExprId,
        assignments: &[(ExprId, ExprId)],
        body: &[Statement],
    ) {
        let place = self.place(array, Effects::Locals);
        let index = self.frame.temporary(Type::INT);
        self.for_each_index(&place, index, |emitter, end| {
            let mut element = place.borrowed();
            element.steps.push(Step::Index(Value::Register(index)));
            emitter.current.push((element, index));
            assignments.iter().for_each(|&(target, value)| emitter.assign(target, value));
            emitter.current.pop();
            emitter.loop_body(body, end);
            emitter.asm.mark(offset, true);
        });
    }

    /// A copy of an array in which each object that is no element of a `ty` is `none`.
    pub(super) fn cast_elements(&mut self, array: ExprId, ty: Type) -> Value {
        let source = self.place(array, Effects::None);
        let (copy, index) = (self.frame.temporary(ty), self.frame.temporary(Type::INT));
        self.asm.emit(Op::Zero, [Operand::register(copy).0, 0, 0]);
        self.for_each_index(&source, index, |emitter, _| {
            let mut element = source.borrowed();
            element.steps.push(Step::Index(Value::Register(index)));
            let wide = emitter.load(&element, emitter.ty(array).element.into(), None);
            let wide = emitter.frame.take(&wide);
            let narrow = emitter.produce(Op::Cast, None, ty.element.into(), [wide.0, 0]);
            let fields = [
                Operand::NOTHING.0,
                emitter.take_place(&Place::of(Value::Register(copy))),
                emitter.frame.take(&narrow).0,
            ];
            emitter.asm.emit(Op::AddItem, fields);
        });
        Value::Temporary(copy)
    }

    /// `round` is given the label after the loop. The length is read afresh in each round, as it
    /// may change. The place and the index are given back at the end.
    fn for_each_index(&mut self, array: &Place, index: u32, round: impl FnOnce(&mut Self, Label)) {
        let end = self.asm.label();
        self.copy(&Value::Constant(Literal::Int(0)), index);
        self.jump_on_length(array, index, false, end);
        let start = self.asm.label_here();
        round(self, end);
        self.binary(
            Op::Add,
            &Value::Register(index),
            &Value::Constant(Literal::Int(1)),
            Type::INT,
            Some(index),
        );
        self.jump_on_length(array, index, true, start);
        self.asm.bind(end);
        self.release_place(array);
        self.frame.release(&Value::Temporary(index));
    }

    fn jump_on_length(&mut self, array: &Place, index: u32, if_within: bool, to: Label) {
        let place = self.take_place(&array.borrowed());
        let length = self.produce(Op::Length, None, Type::INT, [place, 0]);
        let (index, length) = (Operand::register(index).0, self.frame.take(&length).0);
        match if_within {
            true => self.asm.jump_with(Op::JumpIfLess, [index, length], to),
            false => self.asm.jump_with(Op::JumpIfLessEqual, [length, index], to),
        }
    }
}
