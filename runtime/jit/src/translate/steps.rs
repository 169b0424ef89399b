//! Translates each step into its usual case, with a call to the VM for the other cases.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use quern_vm::internal::machine::{self, Status};
use quern_vm::internal::op::{Argument, Base, Input, Numeric, Op, Slot};
use quern_vm::internal::{Kind, Layout, Scalar};

use super::{Translator, effects};
use crate::symbols::{Helper, Symbol};

impl<'a> Translator<'a> {
    /// Translates the current step. `target` is the block of the step that it may jump to.
    pub fn translate_step(&mut self, target: Option<Block>) {
        let step = self.step();
        let counts =
            self.plan.checks.loop_rounds && step.op.target().is_some_and(|it| it <= step.index);
        let entered = step.op.target().filter(|&it| self.enters_loop(it));
        let has_landing = counts || entered.is_some();
        let landing = if has_landing { Some(self.builder.create_block()) } else { target };
        let headers = self.at.headers;
        self.at.unusual = None;
        self.fill_blocks();
        if self.usual_case(&step.op, landing).is_none() {
            self.perform(landing);
        }
        if self.at.unusual.is_none() && !has_landing {
            return;
        }
        let next = super::falls_through(&step.op).then(|| self.builder.create_block());
        let go_on = |this: &mut Self| next.map(|next| this.builder.ins().jump(next, &[]));
        go_on(self);
        if let Some(unusual) = self.at.unusual.take() {
            self.enter_block(unusual);
            let after = std::mem::replace(&mut self.at.headers, headers);
            self.perform(landing);
            self.at.headers = after;
            go_on(self);
        }
        if let Some((landing, target)) = landing.zip(target).filter(|_| has_landing) {
            self.enter_block(landing);
            entered.into_iter().for_each(|entered| self.hoist(entered));
            if counts {
                self.count_round(target);
            } else {
                self.builder.ins().jump(target, &[]);
            }
        }
        next.into_iter().for_each(|next| self.enter_block(next));
    }

    fn count_round(&mut self, target: Block) {
        let (is_due, due) = (self.count_down(I64, machine::ROUNDS), self.cold_block());
        self.builder.ins().brif(is_due, due, &[], target, &[]);
        self.enter_block(due);
        let headers = self.at.headers;
        let status = self.call_vm(Helper::NextBatch);
        self.at.headers = headers;
        self.leave_if(status, self.fault);
        self.builder.ins().jump(target, &[]);
    }

    /// Writes what the current step reads from registers to the frame.
    pub fn spill_reads(&mut self) {
        for read in effects::reads(&self.step().op) {
            if let Input::Slot(slot) = read {
                self.spill(slot);
            }
        }
    }

    /// Emits a call that has the VM run the current step.
    fn perform(&mut self, target: Option<Block>) {
        let op = &self.step().op;
        self.spill_reads();
        if matches!(op, Op::Call(_)) {
            self.spill_arguments();
        }
        let status = self.call_vm(if matches!(op, Op::Native { .. }) {
            Helper::PerformNative
        } else {
            Helper::Perform
        });
        if let Some(target) = target {
            let has_jumped = self.compare_to(IntCC::Equal, status, Status::Jumped as i64);
            self.leave_if(has_jumped, target);
        }
        self.leave_if(status, self.fault);
        if let Some((slot, size)) = effects::result(op) {
            self.reload(slot, size);
        }
        // A write may have grown an array or given it a buffer of its own, and building defaults may
        // have shared one.
        if matches!(op, Op::Store { .. } | Op::Update { .. })
            || effects::place(op).is_some_and(|place| matches!(place.base, Base::Defaults { .. }))
        {
            self.hoist(self.at.step);
        }
    }

    fn call_vm(&mut self, helper: Helper) -> Value {
        self.write_headers();
        let (vm, step) = (self.vm(), self.symbol(Symbol::Step(self.at.unit, self.at.step)));
        if !self.is_cold() {
            let frame = self.slot_address(0);
            return self.call_helper(helper, &[vm, frame, step], I32);
        }
        let (bridge, helper) = (self.symbol(Symbol::Bridge), self.symbol(Symbol::Helper(helper)));
        let outermost = self.saved_argument(1);
        let frame = self.plus(outermost, self.offset_of(0).into());
        let [vm, frame] = [vm, frame].map(|address| self.builder.ins().bnot(address));
        self.builder.ins().call_indirect(self.bridge, bridge, &[vm, frame, step, helper]);
        self.load_from_frame(I32, self.offset_of(quern_vm::internal::frame::STATUS))
    }

    /// Emits the usual case of a step. If the step has none, this emits nothing and returns `None`.
    fn usual_case(&mut self, op: &'a Op, target: Option<Block>) -> Option<()> {
        match *op {
            Op::Clear { to, size } => self.clear(to, size).then_some(())?,
            Op::Reset { slot, layout } if !layout.parts.are_owned() => {
                self.clear(slot, layout.size).then_some(())?
            }
            Op::Copy { to, ref from, layout, fresh, take } => {
                self.copy(to, from, &layout, fresh, take)?
            }
            Op::Unary { op, to, a } => {
                let value = self.unary(op, a);
                self.write(to, value);
            }
            Op::Binary { op, kind, to, a, b } => {
                let left = self.read_all(a, super::operators::scalars(kind));
                let values = self.binary(op, kind, &left, b);
                if kind != Numeric::Vector && self.is_read_after_branch(to) {
                    self.pin(to, values[0]);
                }
                self.write_all(to, super::operators::scalars(kind), values);
            }
            Op::Test { to, ref test } => {
                let holds = self.test(test)?;
                self.write(to, holds);
            }
            Op::Concat { to, ref a, ref b, .. } if *a == Input::Slot(to) => {
                let (to, tail) = (self.address(a), self.address(b));
                self.append(to, tail);
            }
            Op::Concat { to, ref a, ref b, take } => {
                let (to, a, b) = (self.slot_address(to), self.address(a), self.address(b));
                self.concat(to, a, b, take);
            }
            Op::Convert { to, from, layouts: [from_layout, layout] }
                if matches!(layout.kind, Kind::Text) =>
            {
                matches!(from_layout.kind, Kind::Int).then_some(())?;
                let arguments = [self.slot_address(to), self.read(from, Scalar::Int)];
                self.run_helper(Helper::IntToText, &arguments);
            }
            Op::Cast { to, from, to_class: false, .. } => {
                let arguments = [self.read(from, Scalar::Word), self.operand()];
                let object = self.call_helper(Helper::Cast, &arguments, I64);
                self.write(to, object);
            }
            Op::ClassOf { to, from } => {
                let object = self.read(from, Scalar::Word);
                let class = self.if_else(object, |this| this.class_object(object), object);
                self.write(to, class);
            }
            Op::Jump { .. } => drop(self.builder.ins().jump(target?, &[])),
            Op::Branch { ref test, .. } => {
                let holds = self.test(test)?;
                self.leave_if(holds, target?);
            }
            Op::JumpIfGiven { parameter, .. } => {
                let (omitted, bit) = (self.omitted(), self.constant(I64, 1 << parameter));
                let is_omitted = self.builder.ins().band(omitted, bit);
                self.leave_unless(is_omitted, target?);
            }
            Op::Guard { receiver: value, .. } | Op::Assert { condition: value } => {
                let value =
                    self.read(value, if target.is_some() { Scalar::Word } else { Scalar::Byte });
                self.require(value);
            }
            Op::Call(ref call) => self.call(call)?,
            Op::Pure { to, result, ref arguments, idiom: None, .. } => {
                self.pure(to, &result, arguments)
            }
            Op::Pure { to, result, ref arguments, idiom: Some(idiom), .. } => {
                self.idiom(idiom, to, &result, arguments)?
            }
            Op::New { to, class, outer, rest: None } => {
                let arguments = [
                    self.vm(),
                    self.read(class, Scalar::Word),
                    self.read(outer.unwrap_or(Input::ZERO), Scalar::Word),
                ];
                let object = self.call_helper(Helper::Create, &arguments, I64);
                self.require(object);
                self.write(to, object);
            }
            Op::Bind { to, receiver, function, exact, to_class } => {
                self.bind(to, receiver, &function, exact, to_class)?
            }
            Op::Unpin { count } => {
                let arguments = [self.vm(), self.constant(I32, count.into())];
                self.run_helper(Helper::Unpin, &arguments);
            }
            Op::ReleaseFrame if self.code().frame.parts.are_owned() => {
                let arguments =
                    [self.symbol(Symbol::FrameParts(self.at.unit)), self.slot_address(0)];
                self.run_helper(Helper::Release, &arguments);
            }
            Op::ReleaseFrame => {}
            Op::Return { value } => self.leave(value),
            _ => self.access(op)?,
        }
        Some(())
    }

    fn copy(
        &mut self,
        to: Slot,
        from: &Input,
        layout: &Layout,
        fresh: bool,
        take: bool,
    ) -> Option<()> {
        if let Some(scalars) = &layout.scalars {
            let values = self.read_all(*from, scalars);
            self.write_all(to, scalars, values);
            return Some(());
        }
        let is_word_or_two = matches!(layout.kind, Kind::Text | Kind::Array);
        if take && fresh && is_word_or_two {
            let (&Input::Slot(slot), words) = (from, [(0, Scalar::Word), (8, Scalar::Word)]) else {
                return None;
            };
            let words = &words[..layout.size as usize / 8];
            let values = self.read_all(*from, words);
            self.clear(slot, layout.size);
            self.write_all(to, words, values);
            return Some(());
        }
        if take && !matches!(layout.kind, Kind::Text) {
            let arguments = [
                self.operand(),
                self.slot_address(to),
                self.address(from),
                self.constant(I8, fresh.into()),
            ];
            self.run_helper(Helper::Take, &arguments);
            return Some(());
        }
        if fresh && layout.parts.are_owned() && !self.clear(to, layout.size) {
            return None;
        }
        let (to, from) = (self.slot_address(to), self.address(from));
        if take {
            self.run_helper(Helper::TakeText, &[to, from])
        } else {
            self.assign(layout, to, from)
        }
        Some(())
    }

    /// Emits a call that copies a value over another. `layout` must be the one that the current
    /// step names.
    pub fn assign(&mut self, layout: &Layout, to: Value, from: Value) {
        if matches!(layout.kind, Kind::Text) {
            return self.run_helper(Helper::AssignText, &[to, from]);
        }
        let layout = self.operand();
        self.run_helper(Helper::Assign, &[layout, to, from]);
    }

    pub fn pure(&mut self, to: Slot, result: &Layout, arguments: &[Argument]) {
        if result.parts.are_owned() {
            let vm = self.vm();
            let [counter, ceiling] = machine::MEMORY.map(|field| self.load(I64, vm, field as u32));
            let in_use = self.load(I64, counter, 0);
            let is_short = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, in_use, ceiling);
            self.give_up_if(is_short);
        }
        let mut addresses = vec![self.slot_address(to)];
        for index in 0..5 {
            addresses.push(match arguments.get(index) {
                Some(Some((source, _))) => self.address(source),
                _ => self.constant(I64, 0),
            });
        }
        let code = self.operand();
        self.call_address(code, &addresses, None);
        self.reload(to, result.size);
    }
}
