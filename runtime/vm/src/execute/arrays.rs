//! The operations on whole dynamic arrays.

use quern_text::Ident;
use wide::i32x8;

use super::places::Access;
use crate::lower::Step;
use crate::lower::op::{ArrayAction, Input, Label, LinkedPlace};
use crate::memory::layout::Loose;
use crate::memory::{Array, Kind, Layout, Ptr, Ref, Text};
use crate::{Outcome, Vm};

impl Vm {
    pub(super) unsafe fn perform_on_array(
        &mut self,
        step: &Step,
        frame: Ptr,
        place: &LinkedPlace,
        element: Ref<Layout>,
        action: &ArrayAction,
    ) -> Outcome {
        let int = |source: &Input| step.address(source, frame).get::<i32>();
        let (mut copy, mut item) = (None, Ptr::NULL);
        match action {
            ArrayAction::AddItem { value, .. }
            | ArrayAction::InsertItem { value, .. }
            | ArrayAction::RemoveItem(value) => {
                item = step.address(value, frame);
                // The item is copied first, because it may hold the same array that is about to
                // change.
                if !element.parts.arrays.is_empty() {
                    item = copy.insert(Loose::copy(&element, item)).address();
                }
            }
            _ => {}
        }
        let reads = matches!(action, ArrayAction::Find { .. });
        let found =
            self.locate(step, frame, place, if reads { Access::Read } else { Access::Write })?;
        let Some(array) = found.map(|found| found.edit::<Array>()) else {
            if let ArrayAction::Grow { to, .. }
            | ArrayAction::AddItem { to, .. }
            | ArrayAction::Find { to, .. } = action
            {
                frame.at(*to).set(0i32);
            }
            return Ok(());
        };
        let (name, length) = (place.name, array.length as i32);
        match action {
            ArrayAction::SetLength(wanted) => match int(wanted) {
                wanted @ ..0 => self.warn_of_bounds(name, wanted, array.length)?,
                wanted if wanted < length => array.remove(wanted as u32, (length - wanted) as u32),
                wanted => self.insert_blanks(array, element, name, length, wanted - length)?,
            },
            ArrayAction::Grow { to, count } => {
                self.insert_blanks(array, element, name, length, int(count))?;
                frame.at(*to).set(length);
            }
            ArrayAction::Insert { index, count } => {
                self.insert_blanks(array, element, name, int(index), int(count))?;
            }
            ArrayAction::Remove { index, count } => {
                // A range that reaches outside the array is clamped to the array's bounds.
                let (index, end) = (int(index), int(index).saturating_add(int(count)));
                let start = index.clamp(0, length);
                let stop = end.clamp(start, length);
                array.remove(start as u32, (stop - start) as u32);
                if (start, stop) != (index, end) && end != index {
                    self.warn_of_bounds(
                        name,
                        if start == index { end - 1 } else { index },
                        length as u32,
                    )?;
                }
            }
            ArrayAction::AddItem { to, .. } => {
                self.insert_item(array, element, array.length, item)?;
                frame.at(*to).set(length);
            }
            ArrayAction::InsertItem { index, .. } => match int(index) {
                index if index as u32 > array.length => {
                    self.warn_of_bounds(name, index, array.length)?
                }
                index => self.insert_item(array, element, index as u32, item)?,
            },
            ArrayAction::RemoveItem(_) => self.remove_equal(array, element, item)?,
            ArrayAction::Find { to, value, offset, layout } => {
                let index = find(array, 0, &element, *offset, layout, step.address(value, frame));
                frame.at(*to).set(index.map_or(-1, |index| index as i32));
            }
        }
        Ok(())
    }

    /// Makes an array writable, with room for `length` elements. It faults if that would pass the
    /// memory limit.
    #[inline]
    pub(crate) unsafe fn make_room(
        &mut self,
        array: &mut Array,
        element: Ref<Layout>,
        length: u64,
    ) -> Outcome {
        if length > Array::MAX_LENGTH.into() {
            return Err(self.out_of_memory());
        }
        if !array.has_room_for(length as u32) {
            let kept = if array.is_shared() { 0 } else { array.length };
            self.check_memory(element.times((length as u32).saturating_sub(kept)))?;
            array.reserve(element, length as u32);
            self.pace()?;
        }
        Ok(())
    }

    unsafe fn insert_blanks(
        &mut self,
        array: &mut Array,
        element: Ref<Layout>,
        name: Label,
        index: i32,
        count: i32,
    ) -> Outcome {
        if index as u32 > array.length || count < 0 {
            return self.warn_of_bounds(name, if count < 0 { count } else { index }, array.length);
        }
        if count > 0 {
            self.make_room(array, element, u64::from(array.length) + count as u64)?;
            array.insert(element, index as u32, count as u32);
        }
        Ok(())
    }

    pub(crate) unsafe fn insert_item(
        &mut self,
        array: &mut Array,
        element: Ref<Layout>,
        index: u32,
        item: Ptr,
    ) -> Outcome {
        self.make_room(array, element, u64::from(array.length) + 1)?;
        element.initialize(array.open(element, index, 1), item);
        Ok(())
    }

    pub(crate) unsafe fn remove_equal(
        &mut self,
        array: &mut Array,
        element: Ref<Layout>,
        value: Ptr,
    ) -> Outcome {
        let Some(first) = find(array, 0, &element, 0, &element, value) else { return Ok(()) };
        self.make_room(array, element, array.length.into())?;
        if find(array, first + 1, &element, 0, &element, value).is_none() {
            array.remove(first, 1);
            return Ok(());
        }
        // The elements to keep are swapped towards the front, so those to remove end up last.
        let mut kept = first;
        for index in kept + 1..array.length {
            let candidate = array.element(&element, index);
            if !element.equal(candidate, value) {
                std::ptr::swap_nonoverlapping(
                    array.element(&element, kept).0,
                    candidate.0,
                    element.size as usize,
                );
                kept += 1;
            }
        }
        array.remove(kept, array.length - kept);
        Ok(())
    }
}

/// Finds the first element from `start` on whose part at `offset` equals `value`. `layout` describes
/// that part.
pub(crate) unsafe fn find(
    array: &Array,
    start: u32,
    element: &Layout,
    offset: u32,
    layout: &Layout,
    value: Ptr,
) -> Option<u32> {
    let part = |index| array.element(element, index).at(offset);
    let mut indexes = start..array.length;
    match layout.kind {
        Kind::Int if element.size == 4 && !indexes.is_empty() => {
            let ints = std::slice::from_raw_parts(part(start).0.cast(), indexes.len());
            Some(start + position_of_int(ints, value.get())? as u32)
        }
        Kind::Int => indexes.find(|&it| part(it).get::<i32>() == value.get::<i32>()),
        Kind::Name => indexes.find(|&it| part(it).get::<Ident>().name == value.get::<Ident>().name),
        Kind::Text => indexes.find(|&it| part(it).view::<Text>() == value.view::<Text>()),
        Kind::Object(_) | Kind::Class(_) => {
            indexes.find(|&it| part(it).get::<Ptr>() == value.get())
        }
        _ => indexes.find(|&it| layout.equal(part(it), value)),
    }
}

fn position_of_int(ints: &[i32], wanted: i32) -> Option<usize> {
    let (eights, rest) = ints.as_chunks();
    let in_eight = |(at, &eight): (usize, &[i32; 8])| {
        let hits = i32x8::from_array(eight).simd_eq(i32x8::splat(wanted)).to_bitmask();
        (hits != 0).then(|| 8 * at + hits.trailing_zeros() as usize)
    };
    let in_rest = || Some(8 * eights.len() + rest.iter().position(|&it| it == wanted)?);
    eights.iter().enumerate().find_map(in_eight).or_else(in_rest)
}
