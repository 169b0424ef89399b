//! Translates the steps that change an array's length or search it. Adding and removing at the end,
//! as on a stack, needs no call.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use quern_vm::internal::op::{ArrayAction, Input, Intent, LinkedPlace};
use quern_vm::internal::{Array, ArrayBuffer, Layout, Scalar};

use super::emit::field;
use super::places::{Address, in_buffer};
use super::{Translator, effects};
use crate::symbols::{Helper, Symbol};

impl Translator<'_> {
    pub fn edit_array(
        &mut self,
        place: &LinkedPlace,
        element: &Layout,
        action: ArrayAction,
    ) -> Option<()> {
        let array = self.locate(place, action.intent()?);
        match (action, &element.scalars) {
            (ArrayAction::AddItem { to, value }, Some(scalars)) => {
                let index = self.length_of(array);
                self.push(array, index, element.size, scalars, value);
                self.write(to, index);
            }
            (ArrayAction::SetLength(_) | ArrayAction::Remove { .. }, _)
                if !element.parts.are_owned() =>
            {
                let [otherwise, done] = [(); 2].map(|()| self.next_block());
                self.cut(array, action, otherwise);
                self.builder.ins().jump(done, &[]);
                self.enter_block(otherwise);
                self.edit_by_helper(array);
                self.builder.ins().jump(done, &[]);
                self.enter_block(done);
            }
            _ => self.edit_by_helper(array),
        }
        Some(())
    }

    /// Emits a store that gives up unless its place lies right after the end of its array.
    pub fn store_at_end(&mut self, place: &LinkedPlace, value: Input) -> Option<()> {
        let (array, index) = place.in_array()?;
        let (array, index) = (self.locate(&array, Intent::Write), self.read(index, Scalar::Int));
        let Some(scalars) = &place.layout.scalars else {
            let array = self.plus(array.0, array.1.into());
            let arguments = [self.operand(), array, index, self.address(&value)];
            let is_done = self.call_helper(Helper::Append, &arguments, I8);
            self.require(is_done);
            return Some(());
        };
        let length = self.length_of(array);
        let is_elsewhere = self.builder.ins().icmp(IntCC::NotEqual, index, length);
        self.give_up_if(is_elsewhere);
        self.push(array, length, place.layout.size, scalars, value);
        Some(())
    }

    fn edit_by_helper(&mut self, (base, offset): Address) {
        self.spill_reads();
        let step = self.symbol(Symbol::Step(self.at.unit, self.at.step));
        let arguments = [self.plus(base, offset.into()), self.slot_address(0), step];
        let is_done = self.call_helper(Helper::EditArray, &arguments, I8);
        self.require(is_done);
        if let Some((slot, size)) = effects::result(&self.step().op) {
            self.reload(slot, size);
        }
    }

    fn push(
        &mut self,
        array: Address,
        length: Value,
        size: u32,
        scalars: &[(u32, Scalar)],
        value: Input,
    ) {
        let elements = self.require_at(array.0, array.1 + Array::ELEMENTS_OFFSET as u32);
        self.give_up_if_shared(elements);
        let capacity = self.load(I32, elements, in_buffer(field!(ArrayBuffer, capacity)));
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, length, capacity);
        self.give_up_if(is_full);
        let (values, last) = (self.read_all(value, scalars), self.element(elements, length, size));
        self.store_all((last, 0), scalars, values);
        let longer = self.plus(length, 1);
        self.set_length(array, elements, longer);
    }

    /// Removes some but not all elements from the end of a buffer that is neither shared nor pinned.
    /// In any other case the code goes to `otherwise`.
    fn cut(&mut self, array: Address, action: ArrayAction, otherwise: Block) {
        let length = self.length_of(array);
        let kept = match action {
            ArrayAction::Remove { index, count } => {
                let [index, count] = [index, count].map(|it| self.read(it, Scalar::Int));
                let end = self.builder.ins().iadd(index, count);
                let reaches_end = self.builder.ins().icmp(IntCC::Equal, end, length);
                self.leave_unless(reaches_end, otherwise);
                index
            }
            ArrayAction::SetLength(wanted) => self.read(wanted, Scalar::Int),
            _ => unreachable!("no other action cuts an array"),
        };
        // Zero and negative numbers become larger than any length.
        let last = self.plus(kept, -1);
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, last, length);
        self.leave_unless(is_inside, otherwise);
        let elements = self.load(I64, array.0, array.1 + Array::ELEMENTS_OFFSET as u32);
        let is_shared = self.is_shared(elements);
        self.leave_if(is_shared, otherwise);
        let pins = self.load(I32, elements, in_buffer(field!(ArrayBuffer, pins)));
        self.leave_if(pins, otherwise);
        self.set_length(array, elements, kept);
    }

    fn length_of(&mut self, (base, offset): Address) -> Value {
        self.load(I32, base, offset + Array::LENGTH_OFFSET as u32)
    }

    fn set_length(&mut self, (base, offset): Address, elements: Value, length: Value) {
        self.store(length, base, offset + Array::LENGTH_OFFSET as u32);
        self.store(length, elements, in_buffer(field!(ArrayBuffer, length)));
    }
}
