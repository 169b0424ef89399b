//! Keeps the bounds of arrays in machine registers during loops that cannot resize or share any
//! array.
//!
//! The bounds are read on every path into such a loop, and again whenever the VM has run one of the
//! loop's writes.

use std::ops::RangeInclusive;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_frontend::{FunctionBuilder, Variable};
use quern_vm::internal::frame::SELF;
use quern_vm::internal::op::{Base, Input, Intent, LinkedPlace, Op, Target};
use quern_vm::internal::{Array, Linked, Scalar};

use super::{Translator, effects};

/// The most arrays that one loop hoists. The bounds of more would not fit in registers.
const MAX_ARRAYS: usize = 4;

#[derive(Clone)]
pub struct Loop {
    steps: RangeInclusive<Target>,
    arrays: Vec<Hoisted>,
}

#[derive(Clone, Copy)]
pub struct Hoisted {
    base: Base,
    offset: u32,
    pub length: Variable,
    /// The length, or zero if the array is shared, so that a write needs only one test.
    pub writable_length: Variable,
    pub elements: Variable,
}

/// Finds the outermost loops that neither resize nor share any array, in order.
pub fn loops(builder: &mut FunctionBuilder, code: &Linked) -> Vec<Loop> {
    let mut ranges: Vec<RangeInclusive<Target>> = Vec::new();
    let mut last_change = None;
    for step in &code.steps {
        if may_change_arrays(&step.op) {
            last_change = Some(step.index);
        }
        let is_steady = |&start: &Target| start <= step.index && last_change < Some(start);
        let Some(mut start) = step.op.target().filter(is_steady) else { continue };
        while let Some(inner) = ranges.pop_if(|earlier| *earlier.end() >= start) {
            start = start.min(*inner.start());
        }
        ranges.push(start..=step.index);
    }
    let with_arrays = |steps: RangeInclusive<Target>| {
        let mut arrays: Vec<Hoisted> = Vec::new();
        for op in steps.clone().map(|index| &code.steps[index as usize].op) {
            let Some(place) = effects::place(op).filter(|place| starts_at_array(op, place)) else {
                continue;
            };
            if arrays.len() < MAX_ARRAYS
                && is_always_there(code, place)
                && !arrays.iter().any(|array| array.is(place))
            {
                let [length, writable_length, elements] =
                    [I32, I32, I64].map(|ty| builder.declare_var(ty));
                let (base, offset) = (place.base, place.offset);
                arrays.push(Hoisted { base, offset, length, writable_length, elements });
            }
        }
        (!arrays.is_empty()).then_some(Loop { steps, arrays })
    };
    ranges.into_iter().filter_map(with_arrays).collect()
}

fn may_change_arrays(op: &Op) -> bool {
    match op {
        Op::Clear { size, .. } => *size as usize >= size_of::<Array>(),
        Op::Copy { layout, .. } | Op::Reset { layout, .. } | Op::Pure { result: layout, .. } => {
            !layout.parts.arrays.is_empty()
        }
        Op::Store { appends: true, .. } => true,
        Op::EditArray { action, .. } => action.intent() != Some(Intent::Read),
        Op::Load { place, .. } | Op::Store { place, .. } => !place.layout.parts.arrays.is_empty(),
        Op::Unary { .. }
        | Op::Binary { .. }
        | Op::Test { .. }
        | Op::Cast { .. }
        | Op::ClassOf { .. }
        | Op::Jump { .. }
        | Op::Branch { .. }
        | Op::Update { .. }
        | Op::Length { .. }
        | Op::Assert { .. }
        | Op::Explain { .. }
        // These two may free arrays, but the function ends before it uses an array again.
        | Op::ReleaseFrame
        | Op::Return { .. } => false,
        _ => true,
    }
}

fn starts_at_array(op: &Op, place: &LinkedPlace) -> bool {
    match place.indexes.first() {
        Some(first) => first.length.is_none(),
        None => matches!(op, Op::Length { .. }),
    }
}

/// Whether the array can safely be read before the loop, at an address that stays the same
/// throughout it.
fn is_always_there(code: &Linked, place: &LinkedPlace) -> bool {
    match place.base {
        Base::Frame => code.frame.parts.arrays.contains(&place.offset),
        Base::Address(SELF) | Base::Object(Input::Slot(SELF)) => true,
        Base::Address(slot) => slot < code.function.signature.end,
        _ => false,
    }
}

impl Hoisted {
    fn is(&self, place: &LinkedPlace) -> bool {
        self.base == place.base && self.offset == place.offset
    }
}

impl Translator<'_> {
    fn loop_around(&self, step: Target) -> Option<&Loop> {
        let loops = &self.loops[self.at.unit];
        let next = loops.get(loops.partition_point(|it| *it.steps.end() < step));
        next.filter(|it| it.steps.contains(&step))
    }

    /// Returns the hoisted array that a place of the current step starts at, if there is one.
    pub fn hoisted(&self, place: &LinkedPlace) -> Option<Hoisted> {
        let arrays = &self.loop_around(self.at.step)?.arrays;
        let array = arrays.iter().find(|array| array.is(place));
        array.copied().filter(|_| starts_at_array(&self.step().op, place))
    }

    /// Whether going from the current step to `step` enters a loop with hoisted arrays.
    pub fn enters_loop(&self, step: Target) -> bool {
        self.loop_around(step).is_some_and(|it| !it.steps.contains(&self.at.step))
    }

    /// Emits the loads of the hoisted arrays' bounds for the loop that `step` lies in, if there is
    /// one.
    pub fn hoist(&mut self, step: Target) {
        for array in self.loop_around(step).map(|it| it.arrays.clone()).unwrap_or_default() {
            let (base, offset) = match array.base {
                Base::Address(slot) | Base::Object(Input::Slot(slot)) => {
                    (self.read(Input::Slot(slot), Scalar::Word), array.offset)
                }
                _ => (self.frame(), self.offset_of(array.offset)),
            };
            let length = self.load(I32, base, offset + Array::LENGTH_OFFSET as u32);
            let elements = self.load(I64, base, offset + Array::ELEMENTS_OFFSET as u32);
            let unless_shared = |this: &mut Self| {
                let (is_shared, zero) = (this.is_shared(elements), this.constant(I32, 0));
                this.builder.ins().select(is_shared, zero, length)
            };
            let writable_length = self.if_else(length, unless_shared, length);
            self.builder.def_var(array.length, length);
            self.builder.def_var(array.writable_length, writable_length);
            self.builder.def_var(array.elements, elements);
        }
    }
}
