//! Translates the steps that read or write places.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use quern_vm::internal::op::{Base, Input, Intent, LinkedPlace, Op};
use quern_vm::internal::{Array, ArrayBuffer, Class, Header, Kind, Scalar, Table};

use super::emit::{field, type_of};
use super::{Translator, effects, operators};
use crate::symbols::Helper;

/// A base and an offset from it. They are kept apart so that the offset folds into the load or
/// store.
pub type Address = (Value, u32);

/// Turns the offset of a field in an array's buffer header into an offset from the first element,
/// which is negative.
pub fn in_buffer(offset: u32) -> u32 {
    offset.wrapping_sub(size_of::<ArrayBuffer>() as u32)
}

impl Translator<'_> {
    /// Emits the usual case of a step on a place. If the step has none, this emits nothing and
    /// returns `None`.
    pub fn access(&mut self, op: &Op) -> Option<()> {
        let place = effects::place(op).filter(|place| !matches!(place.base, Base::Named(_)))?;
        let layout = &*place.layout;
        match (op, &layout.scalars) {
            (&Op::Load { to, .. }, Some(scalars)) => {
                let address = self.locate(place, Intent::Read);
                let values = self.load_all(address, scalars);
                self.write_all(to, scalars, values);
            }
            (&Op::Load { to, .. }, None) => {
                let (from, to) = (self.locate_whole(place, Intent::Read), self.slot_address(to));
                self.assign(layout, to, from);
            }
            (&Op::Store { from, appends: true, .. }, _) => self.store_at_end(place, from)?,
            (&Op::Store { from, .. }, Some(scalars)) => {
                let (address, values) =
                    (self.locate(place, Intent::Write), self.read_all(from, scalars));
                self.store_all(address, scalars, values);
            }
            // A value that holds an array is left to the VM, because it might hold the same array
            // that the place lies in.
            (Op::Store { from, take, .. }, None) if layout.parts.arrays.is_empty() => {
                let (to, from) = (self.locate_whole(place, Intent::Write), self.address(from));
                match layout.kind {
                    Kind::Text if *take => self.run_helper(Helper::TakeText, &[to, from]),
                    _ => self.assign(layout, to, from),
                }
            }
            (&Op::Update { op, kind, value, .. }, _) => {
                let (address, scalars) =
                    (self.locate(place, Intent::Write), operators::scalars(kind));
                let old = self.load_all(address, scalars);
                let new = self.binary(op, kind, &old, value);
                self.store_all(address, scalars, new);
            }
            (Op::Append { value, .. }, _) => {
                let (to, value) = (self.locate_whole(place, Intent::Write), self.address(value));
                self.append(to, value);
            }
            (&Op::Length { to, .. }, _)
                if let Some(array) = self.hoisted(place).filter(|_| place.indexes.is_empty()) =>
            {
                let length = self.builder.use_var(array.length);
                self.write(to, length);
            }
            (&Op::Length { to, .. }, _) => {
                let (base, offset) = self.locate(place, Intent::Read);
                let length = self.load(I32, base, offset + Array::LENGTH_OFFSET as u32);
                self.write(to, length);
            }
            (&Op::Reference { to, .. }, _) => {
                let mut pins = Vec::new();
                let (base, offset) = self.follow(place, Intent::Write, &mut pins);
                for (helper, pinned) in pins {
                    let vm = self.vm();
                    self.run_helper(helper, &[vm, pinned]);
                }
                let address = self.plus(base, offset.into());
                self.write(to, address);
            }
            (&Op::EditArray { element, action, .. }, _) => {
                self.edit_array(place, &element, action)?
            }
            _ => return None,
        }
        Some(())
    }

    fn load_all(&mut self, (base, start): Address, scalars: &[(u32, Scalar)]) -> Vec<Value> {
        scalars
            .iter()
            .map(|&(offset, scalar)| self.load(type_of(scalar), base, start + offset))
            .collect()
    }

    pub fn store_all(
        &mut self,
        (base, start): Address,
        scalars: &[(u32, Scalar)],
        values: Vec<Value>,
    ) {
        scalars
            .iter()
            .zip(values)
            .for_each(|(&(offset, _), value)| self.store(value, base, start + offset));
    }

    fn locate_whole(&mut self, place: &LinkedPlace, intent: Intent) -> Value {
        let (base, offset) = self.locate(place, intent);
        self.plus(base, offset.into())
    }

    /// Emits code that computes a place's address. That code gives up on `none`, on an index out of
    /// bounds, and on a write to a shared array.
    pub fn locate(&mut self, place: &LinkedPlace, intent: Intent) -> Address {
        self.follow(place, intent, &mut Vec::new())
    }

    /// Like `locate`. It also lists what an `out` argument there has to pin, and the helper for each.
    fn follow(
        &mut self,
        place: &LinkedPlace,
        intent: Intent,
        pins: &mut Vec<(Helper, Value)>,
    ) -> Address {
        let (mut base, mut offset) = match place.base {
            Base::Frame => (self.frame(), self.offset_of(place.offset)),
            Base::Address(slot) => (self.read(Input::Slot(slot), Scalar::Word), place.offset),
            Base::Object(object) | Base::Named(object) => (self.object(object), place.offset),
            Base::Defaults { owner, is_class } => {
                let owner = self.object(owner);
                let class = if is_class {
                    self.load(I64, owner, field!(Header, extra))
                } else {
                    self.class(owner)
                };
                (self.require_at(class, field!(Class, defaults)), place.offset)
            }
        };
        pins.extend(matches!(place.base, Base::Object(_)).then_some((Helper::PinObject, base)));
        let mut first = self.hoisted(place);
        for step in &place.indexes {
            let (index, hoisted) = (self.read(step.index, Scalar::Int), first.take());
            let length = match (step.length, hoisted) {
                (Some(length), _) => self.constant(I32, length.into()),
                (None, Some(array)) if intent == Intent::Write => {
                    self.builder.use_var(array.writable_length)
                }
                (None, Some(array)) => self.builder.use_var(array.length),
                (None, None) => self.load(I32, base, offset + Array::LENGTH_OFFSET as u32),
            };
            let is_outside =
                self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
            self.give_up_if(is_outside);
            if let Some(array) = hoisted {
                (base, offset) = (self.builder.use_var(array.elements), 0);
            } else if step.length.is_none() {
                (base, offset) = (self.load(I64, base, offset + Array::ELEMENTS_OFFSET as u32), 0);
                if intent == Intent::Write {
                    self.give_up_if_shared(base);
                }
            }
            pins.extend(step.length.is_none().then_some((Helper::PinElements, base)));
            (base, offset) = (self.element(base, index, step.element.size), offset + step.offset);
        }
        (base, offset)
    }

    pub fn is_shared(&mut self, elements: Value) -> Value {
        let references = self.load(I32, elements, in_buffer(field!(ArrayBuffer, references)));
        self.compare_to(IntCC::NotEqual, references, 1)
    }

    pub fn give_up_if_shared(&mut self, elements: Value) {
        let is_shared = self.is_shared(elements);
        self.give_up_if(is_shared);
    }

    /// Reads an object, and gives up if it is `none`. Constants and `self` are never `none`, and
    /// are not tested.
    pub fn object(&mut self, source: Input) -> Value {
        let object = self.read(source, Scalar::Word);
        match source {
            Input::Pool(_) | Input::Slot(quern_vm::internal::frame::SELF) => object,
            _ => self.require(object),
        }
    }

    /// Loads the address of an object's linked [`Class`].
    pub fn class(&mut self, object: Value) -> Value {
        let table = self.load(I64, object, field!(Header, table));
        self.load(I64, table, field!(Table, class))
    }

    /// Loads the script object that represents an object's class.
    pub fn class_object(&mut self, object: Value) -> Value {
        let class = self.class(object);
        self.load(I64, class, field!(Class, object))
    }
}
