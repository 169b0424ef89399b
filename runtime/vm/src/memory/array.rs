//! Dynamic arrays.
//!
//! Copies share a buffer until one is written. An `out` argument that points into a buffer *pins*
//! it. A pinned buffer is never shared, moved or shortened: an array that needs any of that takes
//! a copy, and the old buffer lasts until its last pin is gone.

use super::{Layout, Ptr, Ref, allocate, charge, deeper, free, reallocate, refund};

#[repr(C)]
pub struct Array {
    /// The address of the first element, which lies right after a [`Buffer`]. It is null if the
    /// array has no buffer.
    pub(crate) elements: Ptr,
    /// A copy of the buffer's length. It is zero without a buffer, so a bounds check also rules out
    /// a null `elements`.
    pub(crate) length: u32,
    /// The index that a `foreach` has reached, when the array holds the results of an iterator.
    pub(crate) position: u32,
}

#[repr(C)]
pub struct Buffer {
    pub element: Ref<Layout>,
    pub references: u32,
    pub pins: u32,
    pub length: u32,
    pub capacity: u32,
    /// The number of the last collection that traced this buffer, so that a shared buffer is traced
    /// only once.
    pub traced: u64,
}

const HEADER: u32 = size_of::<Buffer>() as u32;

const FIRST_BYTES: u32 = 32;
const SMALL_BYTES: usize = 4096;

/// A handle to a buffer, which is the address of the buffer's first element.
#[derive(Clone, Copy)]
pub struct Elements(pub(crate) Ptr);

impl Elements {
    fn new(element: Ref<Layout>, capacity: u32) -> Elements {
        let size = bytes(element, capacity);
        let start = allocate(size);
        charge(size);
        let buffer = Buffer { element, references: 1, pins: 0, length: 0, capacity, traced: 0 };
        // SAFETY: the allocation starts with room for the header.
        unsafe { start.set(buffer) };
        Elements(start.at(HEADER))
    }

    #[inline(always)]
    pub(crate) unsafe fn buffer<'a>(self) -> &'a mut Buffer {
        // SAFETY: a live buffer has its header right before its elements.
        unsafe {
            let buffer = self.0.back(HEADER).edit::<Buffer>();
            debug_assert!(buffer.length <= buffer.capacity);
            buffer
        }
    }

    unsafe fn copy(self, length: u32, capacity: u32) -> Elements {
        // SAFETY: this buffer has `length` elements, and the new one has room for them.
        unsafe {
            let element = self.buffer().element;
            debug_assert!(length <= capacity && length <= self.buffer().length);
            let copy = Elements::new(element, capacity);
            copy.0.copy_from(self.0, element.times(length));
            if element.parts.are_owned() {
                let each = |index| element.parts.retain(copy.0.plus(element.times(index)));
                deeper(|| (0..length).for_each(each));
            }
            copy.buffer().length = length;
            copy
        }
    }

    pub(crate) unsafe fn unpin(self) {
        // SAFETY: the pin has kept the buffer alive until now.
        unsafe {
            self.buffer().pins -= 1;
            self.destroy_if_unused();
        }
    }

    #[inline]
    unsafe fn destroy_if_unused(self) {
        // SAFETY: the buffer is alive, and is destroyed only if nothing refers to it.
        unsafe {
            if self.buffer().references == 0 && self.buffer().pins == 0 {
                self.destroy();
            }
        }
    }

    #[inline(never)]
    unsafe fn destroy(self) {
        // SAFETY: nothing refers to the buffer, which was allocated with this size.
        unsafe {
            let Buffer { element, length, capacity, .. } = *self.buffer();
            self.release(0, length);
            refund(bytes(element, capacity));
            free(self.0.back(HEADER), bytes(element, capacity));
        }
    }

    unsafe fn release(self, start: u32, end: u32) {
        // SAFETY: the range lies within the elements, which own their parts.
        unsafe {
            let element = self.buffer().element;
            if element.parts.are_owned() {
                let each = |index| element.parts.release(self.0.plus(element.times(index)));
                deeper(|| (start..end).for_each(each));
            }
        }
    }
}

fn bytes(element: Ref<Layout>, capacity: u32) -> usize {
    HEADER as usize + element.times(capacity)
}

impl Array {
    pub const EMPTY: Array = Array { elements: Ptr::NULL, length: 0, position: 0 };
    /// Where machine code finds the address of the elements, and their number.
    pub const ELEMENTS_OFFSET: usize = std::mem::offset_of!(Array, elements);
    pub const LENGTH_OFFSET: usize = std::mem::offset_of!(Array, length);
    pub const MAX_LENGTH: u32 = i32::MAX as u32;

    #[inline(always)]
    pub fn storage(&self) -> Option<Elements> {
        (!self.elements.is_null()).then_some(Elements(self.elements))
    }

    #[inline(always)]
    fn buffer(&self) -> Option<&Buffer> {
        // SAFETY: the array holds a reference to its buffer.
        let buffer = self.storage().map(|storage| unsafe { &*storage.buffer() });
        debug_assert!(
            buffer.map_or(self.length == 0, |it| it.length == self.length && it.references > 0)
        );
        buffer
    }

    #[inline(always)]
    pub fn element(&self, element: &Layout, index: u32) -> Ptr {
        debug_assert!(
            self.buffer()
                .map_or(index == 0, |it| index <= it.capacity && it.element.size == element.size)
        );
        self.elements.plus(element.times(index))
    }

    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.buffer().is_some_and(|buffer| buffer.references > 1)
    }

    /// Whether the array can be written and hold `length` elements without allocating.
    #[inline]
    pub fn has_room_for(&self, length: u32) -> bool {
        self.buffer().is_some_and(|buffer| buffer.references == 1 && length <= buffer.capacity)
    }

    /// Copies or grows the buffer until [`Array::has_room_for`] holds. `element` must be the layout
    /// of the array's elements.
    pub(crate) unsafe fn reserve(&mut self, element: Ref<Layout>, length: u32) {
        // SAFETY: only a buffer that is neither shared nor pinned is moved.
        unsafe {
            if self.has_room_for(length) {
                return;
            }
            let capacity = if length > self.length {
                // Growing costs more than filling, so a small array doubles.
                let is_small = element.times(self.length) < SMALL_BYTES;
                let least = (FIRST_BYTES / element.size.max(1)).max(4);
                length.max(self.length + self.length / if is_small { 1 } else { 2 }).max(least)
            } else {
                self.length
            };
            match self.storage() {
                None => self.elements = Elements::new(element, capacity).0,
                Some(old) if self.is_shared() || old.buffer().pins > 0 => self.detach(capacity),
                Some(old) => {
                    let (from, to) =
                        (bytes(element, old.buffer().capacity), bytes(element, capacity));
                    self.elements = reallocate(old.0.back(HEADER), from, to).at(HEADER);
                    charge(to - from);
                    Elements(self.elements).buffer().capacity = capacity;
                }
            }
        }
    }

    unsafe fn detach(&mut self, capacity: u32) {
        // SAFETY: the array has a buffer of its length, which is at most `capacity`.
        unsafe {
            let elements = Elements(self.elements).copy(self.length, capacity).0;
            *self = Array { elements, ..*self };
        }
    }

    /// Makes a gap of `count` elements at `index`, which the caller must fill.
    #[inline]
    pub(crate) unsafe fn open(&mut self, element: Ref<Layout>, index: u32, count: u32) -> Ptr {
        // SAFETY: `index` is at most the length, and the buffer is this array's alone and large enough.
        unsafe {
            debug_assert!(index <= self.length);
            let length = self.length + count;
            if !self.has_room_for(length) {
                self.reserve(element, length);
            }
            let gap = self.element(&element, index);
            if index < self.length {
                gap.plus(element.times(count)).copy_from(gap, element.times(self.length - index));
            }
            self.set_length(length);
            gap
        }
    }

    /// Inserts `count` elements, each of which is zero apart from its struct defaults.
    pub(crate) unsafe fn insert(&mut self, element: Ref<Layout>, index: u32, count: u32) {
        // SAFETY: the gap has room for `count` elements, and each is initialized.
        unsafe {
            let gap = self.open(element, index, count);
            match element.initial.get().copied().flatten() {
                Some(initial) => {
                    (0..count)
                        .for_each(|n| element.initialize(gap.plus(element.times(n)), initial));
                }
                None => gap.clear(element.times(count)),
            }
        }
    }

    /// Removes `count` elements at `index`. The range must lie within the array.
    pub(crate) unsafe fn remove(&mut self, index: u32, count: u32) {
        // SAFETY: the range lies within the array, whose buffer is made its own first.
        unsafe {
            debug_assert!(u64::from(index) + u64::from(count) <= self.length.into());
            let Some(storage) = self.storage().filter(|_| count > 0) else { return };
            let Buffer { element, pins, capacity, .. } = *storage.buffer();
            let needs_copy = self.is_shared() || pins > 0;
            // An emptied array keeps a small buffer, because an array that serves as a stack is soon
            // filled again.
            if count == self.length && (needs_copy || element.times(capacity) > 4096) {
                *self = Array::EMPTY;
                return;
            }
            if needs_copy {
                self.detach(self.length);
            }
            Elements(self.elements).release(index, index + count);
            let rest = element.times(self.length - index - count);
            self.element(&element, index).copy_from(self.element(&element, index + count), rest);
            self.set_length(self.length - count);
        }
    }

    #[inline(always)]
    unsafe fn set_length(&mut self, length: u32) {
        // SAFETY: the array has a buffer of its own, with room for `length` elements.
        unsafe {
            debug_assert!(self.has_room_for(length));
            self.length = length;
            Elements(self.elements).buffer().length = length;
        }
    }
}

impl Clone for Array {
    #[inline]
    fn clone(&self) -> Array {
        let Some(storage) = self.storage() else { return Array::EMPTY };
        // SAFETY: the array holds a reference to its buffer.
        unsafe {
            if storage.buffer().pins > 0 || storage.buffer().references == u32::MAX {
                return Array { elements: storage.copy(self.length, self.length).0, ..*self };
            }
            storage.buffer().references += 1;
        }
        Array { ..*self }
    }
}

impl Drop for Array {
    #[inline]
    fn drop(&mut self) {
        if let Some(storage) = self.storage() {
            // SAFETY: the array holds one of the references.
            unsafe {
                storage.buffer().references -= 1;
                storage.destroy_if_unused();
            }
        }
    }
}
