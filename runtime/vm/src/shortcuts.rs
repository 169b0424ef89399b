//! Helpers that the threaded interpreter and machine code call for the usual cases of steps that
//! need Rust.
//!
//! No helper collects garbage, warns or faults, so the caller's frame need not be up to date. A
//! helper that can refuse a case changes nothing when it refuses.
//!
//! # Safety
//!
//! Each address must be that of a value of the type that the function's name says.
#![expect(unsafe_op_in_unsafe_fn, reason = "the requirement above covers every operation")]
#![expect(clippy::missing_safety_doc, reason = "they all have the one above")]

use crate::Vm;
use crate::execute::frame::Caller;
use crate::execute::{Pin, arrays};
use crate::link::Class;
use crate::lower::Step;
use crate::lower::op::{Argument, ArrayAction, Op};
use crate::memory::array::Elements;
use crate::memory::{self, Array, Instance, Layout, Parts, Ptr, Ref, Text};

#[inline(never)]
pub unsafe extern "C" fn assign_text(to: Ptr, from: Ptr) {
    *to.edit() = from.view::<Text>().clone();
}

#[inline(never)]
pub unsafe extern "C" fn take_text(to: Ptr, from: Ptr) {
    *to.edit() = std::mem::take(from.edit::<Text>());
}

#[inline(never)]
pub unsafe extern "C" fn clear_text(text: &mut Text) {
    *text = Text::default();
}

#[inline(never)]
pub unsafe extern "C" fn texts_equal(a: Ptr, b: Ptr) -> bool {
    a.view::<Text>() == b.view::<Text>()
}

#[inline(never)]
pub unsafe extern "C" fn int_to_text(to: Ptr, value: i32) {
    *to.edit() = Text::from_int(value);
}

#[inline(never)]
pub unsafe extern "C" fn concat(vm: &Vm, to: Ptr, a: Ptr, b: Ptr, in_place: bool) -> bool {
    #[inline(never)]
    unsafe extern "C" fn in_any_way(vm: &Vm, to: Ptr, a: Ptr, b: Ptr, in_place: bool) -> bool {
        vm.try_concatenate(to, a, b, in_place)
    }
    if !(in_place && a != b && a.edit::<Text>().try_push(b.view())) {
        return in_any_way(vm, to, a, b, in_place);
    }
    if to != a {
        *to.edit() = std::mem::take(a.edit::<Text>());
    }
    true
}

#[inline(never)]
pub unsafe extern "C" fn assign(layout: &Layout, to: Ptr, from: Ptr) {
    layout.assign(to, from);
}

#[inline(never)]
pub unsafe extern "C" fn take(layout: &Layout, to: Ptr, from: Ptr, fresh: bool) {
    layout.take(to, from, fresh);
}

pub unsafe extern "C" fn equal(layout: &Layout, a: Ptr, b: Ptr) -> bool {
    layout.equal(a, b)
}

#[inline(never)]
pub unsafe extern "C" fn release(parts: &Parts, value: Ptr) {
    parts.release(value);
}

/// Runs an [`Op::EditArray`] step on its array, unless that needs more room or a warning.
#[inline(never)]
pub unsafe extern "C" fn edit_array(array: &mut Array, frame: Ptr, step: &Step) -> bool {
    let &Op::EditArray { element, ref action, .. } = &step.op else { return false };
    // A negative number becomes larger than any length.
    let number = |source| step.address(source, frame).get::<u32>();
    let length = array.length;
    let (index, count, item) = match action {
        ArrayAction::Find { to, value, offset, layout } => {
            let found =
                arrays::find(array, 0, &element, *offset, layout, step.address(value, frame));
            frame.at(*to).set(found.map_or(-1, |index| index as i32));
            return true;
        }
        ArrayAction::Remove { index, count } => {
            let is_inside = number(index).saturating_add(number(count)) <= length;
            return is_inside.then(|| array.remove(number(index), number(count))).is_some();
        }
        ArrayAction::SetLength(wanted) if number(wanted) <= length => {
            array.remove(number(wanted), length - number(wanted));
            return true;
        }
        ArrayAction::SetLength(wanted) => (length, number(wanted) - length, None),
        ArrayAction::Grow { count, .. } => (length, number(count), None),
        ArrayAction::Insert { index, count } => (number(index), number(count), None),
        ArrayAction::AddItem { value, .. } => (length, 1, Some(value)),
        ArrayAction::InsertItem { index, value } => (number(index), 1, Some(value)),
        ArrayAction::RemoveItem(_) => return false,
    };
    let longer = length.saturating_add(count);
    if index > length || longer > Array::MAX_LENGTH || !array.has_room_for(longer) {
        return false;
    }
    match item {
        // The item may hold this very array, so it would have to be copied first.
        Some(_) if !element.parts.arrays.is_empty() => return false,
        Some(item) => element.initialize(array.open(element, index, 1), step.address(item, frame)),
        None => array.insert(element, index, count),
    }
    if let ArrayAction::Grow { to, .. } | ArrayAction::AddItem { to, .. } = action {
        frame.at(*to).set(length);
    }
    true
}

/// Copies a value to the end of an array, if `index` is that end and the array has room. The value
/// must hold no array.
#[inline(never)]
pub unsafe extern "C" fn append(
    element: Ref<Layout>,
    array: &mut Array,
    index: u32,
    from: Ptr,
) -> bool {
    let fits = index == array.length && index < Array::MAX_LENGTH && array.has_room_for(index + 1);
    fits.then(|| element.initialize(array.open(element, index, 1), from)).is_some()
}

pub unsafe extern "C" fn pin_object(vm: &mut Vm, object: Instance) {
    vm.pins.push(Pin::Object(object));
}

/// `elements` must be the address of the first element of a buffer that is not shared.
pub unsafe extern "C" fn pin_elements(vm: &mut Vm, elements: Ptr) {
    Elements(elements).buffer().pins += 1;
    vm.pins.push(Pin::Elements(Elements(elements)));
}

pub unsafe extern "C" fn unpin(vm: &mut Vm, count: u32) {
    (0..count).for_each(|_| drop(vm.pins.pop()));
}

#[inline(never)]
pub unsafe extern "C" fn create(
    vm: &mut Vm,
    class: Option<Instance>,
    outer: Option<Instance>,
) -> Option<Instance> {
    vm.create_plain(class?.as_class()?, outer)
}

/// Runs an [`Op::Pure`] step. Returns false without running it if memory has run out.
#[inline(never)]
pub unsafe extern "C" fn pure(vm: &Vm, frame: Ptr, step: &Step) -> bool {
    let Op::Pure { code, to, arguments, .. } = &step.op else { return false };
    let has_memory = memory::in_use() <= vm.memory_ceiling;
    if has_memory {
        code.call(frame.at(*to), addresses(step, frame, arguments));
    }
    has_memory
}

pub unsafe extern "C" fn cast(object: Option<Instance>, class: Ref<Class>) -> Option<Instance> {
    object.filter(|object| object.class().fits(class))
}

/// Returns a mask with one bit set for each argument that a frame's caller left out.
pub unsafe extern "C" fn omitted(frame: Ptr) -> u64 {
    Caller::of(frame).omitted()
}

macro_rules! float_functions {
    ($($name:ident)*) => {$(
        pub extern "C" fn $name(value: f32) -> f32 {
            value.$name()
        }
    )*};
}

float_functions!(sin cos tan exp ln);

pub extern "C" fn power(a: f32, b: f32) -> f32 {
    a.powf(b)
}

pub extern "C" fn remainder(a: f32, b: f32) -> f32 {
    a % b
}

#[inline(always)]
pub(crate) fn addresses(step: &Step, frame: Ptr, arguments: &[Argument]) -> [Ptr; 5] {
    std::array::from_fn(|index| match arguments.get(index) {
        Some(Some((source, _))) => step.address(source, frame),
        _ => Ptr::NULL,
    })
}
