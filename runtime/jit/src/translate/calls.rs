//! Translates calls and returns, both real and inlined.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use quern_bytecode::FunctionFlags;
use quern_vm::internal::frame::{CALLER, DEPTH, SCALAR_RESULT, SELF};
use quern_vm::internal::machine::Status;
use quern_vm::internal::op::{Call, Callee, Input, Op, Slot};
use quern_vm::internal::{Class, Function, Header, Scalar, Table};

use super::emit::{field, type_of};
use super::{Cursor, Translator};
use crate::symbols::{Helper, Symbol};

const FIRST_SLOT: u32 = size_of::<Table>() as u32;

impl<'a> Translator<'a> {
    pub fn call(&mut self, call: &Call) -> Option<()> {
        let (function, this) = self.callee(call)?;
        let Some(unit) = self.at.callee else {
            self.call_function(call, function, this);
            return Some(());
        };
        let (before, exit) = (self.at, self.builder.create_block());
        if call.callee != Callee::Exact {
            let (expected, [inlined, other]) =
                (self.operand(), [(); 2].map(|()| self.builder.create_block()));
            let is_expected = self.builder.ins().icmp(IntCC::Equal, function, expected);
            self.builder.ins().brif(is_expected, inlined, &[], other, &[]);
            self.enter_block(other);
            self.spill_arguments();
            self.call_function(call, function, this);
            self.builder.ins().jump(exit, &[]);
            self.enter_block(inlined);
        }
        self.write_in(unit, SELF, this);
        self.at = Cursor { unit, exit: Some(exit), headers: before.headers, ..Cursor::default() };
        self.unit(0);
        self.at = before;
        self.enter_block(exit);
        Some(())
    }

    /// Emits code that finds the function that a call runs, and its `self`. That code gives up if
    /// the table's slot is still empty.
    fn callee(&mut self, call: &Call) -> Option<(Value, Value)> {
        let is_unusual = call.callee == Callee::Global || call.callee == Callee::Static;
        if is_unusual && call.function.class.is_interface {
            return None;
        }
        if let Callee::Delegate(value) = call.callee {
            return Some(self.delegate_target(value));
        }
        let receiver = self.object(call.receiver);
        let this = if call.to_class { self.class_object(receiver) } else { receiver };
        let table = match call.callee {
            // An inlined exact call does not need the function, and Cranelift would keep the unused
            // load, so `this` is a placeholder.
            Callee::Exact if self.at.callee.is_some() => return Some((this, this)),
            Callee::Exact | Callee::Delegate(_) => return Some((self.operand(), this)),
            Callee::Virtual | Callee::Interface => self.load(I64, this, field!(Header, table)),
            Callee::Static | Callee::Global => {
                let class = match call.callee == Callee::Static && !call.to_class {
                    true => self.load(I64, receiver, field!(Header, extra)),
                    false => self.class(receiver),
                };
                self.load(I64, class, field!(Class, table))
            }
        };
        if call.callee != Callee::Interface {
            return Some((self.require_at(table, FIRST_SLOT + call.function.slot * 8), this));
        }
        let slot = self.symbol(Symbol::InterfaceSlot(self.at.unit, self.at.step));
        let (slot, count) = (
            self.builder.ins().ireduce(I32, slot),
            self.load(I32, table, field!(Table, interface_count)),
        );
        let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, slot, count);
        self.give_up_if(is_outside);
        let slots = self.load(I64, table, field!(Table, interface_slots));
        let entry = self.element(slots, slot, 8);
        Some((self.require_at(entry, 0), this))
    }

    /// Emits the making of a delegate, unless its function is looked up in a class or an interface.
    pub fn bind(
        &mut self,
        to: Slot,
        receiver: Input,
        declared: &Function,
        exact: bool,
        to_class: bool,
    ) -> Option<()> {
        if !exact
            && (declared.class.is_interface || declared.is(FunctionFlags::STATIC) && !to_class)
        {
            return None;
        }
        let receiver = self.object(receiver);
        let function = if exact {
            self.operand()
        } else {
            let class = self.class(receiver);
            let table = self.load(I64, class, field!(Class, table));
            self.require_at(table, FIRST_SLOT + declared.slot * 8)
        };
        let object = if to_class { self.class_object(receiver) } else { receiver };
        self.write_all(to, &[(0, Scalar::Word), (8, Scalar::Word)], vec![object, function]);
        Some(())
    }

    fn delegate_target(&mut self, delegate: Input) -> (Value, Value) {
        let [this, bound] = [0, 8].map(|offset| {
            let word = self.read(delegate.part(offset), Scalar::Word);
            self.require(word)
        });
        let declared = self.operand();
        let [held, wanted] =
            [bound, declared].map(|it| self.load(I32, it, field!(Function, signature_id)));
        let differs = self.builder.ins().icmp(IntCC::NotEqual, held, wanted);
        self.give_up_if(differs);
        let slot = self.load(I32, bound, field!(Function, delegate_slot));
        let is_virtual = self.compare_to(IntCC::NotEqual, slot, Function::NO_SLOT.into());
        let overriding = |it: &mut Self| {
            let table = it.load(I64, this, field!(Header, table));
            let entry = it.element(table, slot, 8);
            it.require_at(entry, FIRST_SLOT)
        };
        (self.if_else(is_virtual, overriding, bound), this)
    }

    fn call_function(&mut self, call: &Call, function: Value, this: Value) {
        self.write_headers();
        let callee = self.offset_of(self.code().frame.size);
        self.write_header(callee, (self.at.unit, self.at.step));
        self.store_in_frame(this, callee + SELF);
        let (entry, frame) =
            (self.load(I64, function, field!(Function, machine_entry)), self.frame_address(callee));
        let vm = self.vm();
        let status = self.call_address(entry, &[vm, frame, function], Some(I32));
        self.leave_if(status.expect("the call has a result"), self.fault);
        if let Some((to, scalar)) = call.result {
            let result = self.load_from_frame(type_of(scalar), callee + SCALAR_RESULT);
            self.write(to, result);
        }
    }

    /// Writes an inlined callee's arguments from registers into its frame, for a path that makes a
    /// real call instead.
    pub fn spill_arguments(&mut self) {
        if let Some(unit) = self.at.callee {
            self.spill_range(unit, SELF + 8..self.plan.units[unit].code.function.signature.end);
        }
    }

    /// Writes the headers of the inlined units' frames, so that the VM can walk them as real
    /// frames.
    pub fn write_headers(&mut self) {
        let (plan, mut index) = (self.plan, self.at.unit);
        while let Some(caller) =
            plan.units[index].caller.filter(|_| plan.units[index].level > self.at.headers)
        {
            self.write_header(plan.units[index].base, caller);
            self.spill_range(index, SELF..SELF + 8);
            index = caller.0;
        }
        self.at.headers = plan.units[self.at.unit].level;
    }

    fn write_header(&mut self, frame: u32, (unit, step): (usize, u32)) {
        let (caller, depth) =
            (self.symbol(Symbol::Caller(unit, step)), self.load_from_frame(I32, DEPTH));
        let depth = self.plus(depth, -1 - i64::from(self.plan.units[unit].level));
        self.store_in_frame(caller, frame + CALLER);
        self.store_in_frame(depth, frame + DEPTH);
    }

    /// Returns the calling unit and the call at which the current unit is inlined.
    fn inlined_call(&self) -> Option<(usize, &'a Call)> {
        let (unit, step) = self.plan.units[self.at.unit].caller?;
        match &self.plan.units[unit].code.steps[step as usize].op {
            Op::Call(call) => Some((unit, call)),
            _ => None,
        }
    }

    /// Returns a mask with one bit set for each argument that the caller left out.
    pub fn omitted(&mut self) -> Value {
        match self.inlined_call() {
            Some((_, call)) => self.constant(I64, call.omitted as i64),
            None => {
                let frame = self.frame();
                self.call_helper(Helper::Omitted, &[frame], I64)
            }
        }
    }

    pub fn leave(&mut self, value: Option<(Input, Scalar)>) {
        let value = value.map(|(source, scalar)| self.read(source, scalar));
        let Some(((caller, call), exit)) = self.inlined_call().zip(self.at.exit) else {
            value.into_iter().for_each(|value| self.store_in_frame(value, SCALAR_RESULT));
            return self.finish(Status::Done);
        };
        if let Some(((to, _), value)) = call.result.zip(value) {
            self.write_in(caller, to, value);
        }
        self.builder.ins().jump(exit, &[]);
    }
}
