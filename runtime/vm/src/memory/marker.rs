//! Finds the objects that are still reachable.

use super::array::Elements;
use super::chunk::{CHUNK_OBJECTS, bit};
use super::{Array, Instance, Parts, Ptr};

/// How many objects wait for their memory at once.
const BATCH: usize = 64;

/// The work list of one collection: objects and arrays that are known to be alive, but whose
/// contents have not been traced yet.
pub struct Marker {
    collection: u64,
    /// One word for each chunk, with a bit set for each of its objects that has been reached.
    marks: Vec<u64>,
    objects: Vec<Instance>,
    arrays: Vec<Elements>,
}

impl Marker {
    pub(super) fn new(collection: u64, chunks: usize) -> Marker {
        Marker { collection, marks: vec![0; chunks], objects: Vec::new(), arrays: Vec::new() }
    }

    #[inline]
    pub fn object(&mut self, object: Option<Instance>) {
        if let Some(object) = object {
            self.objects.push(object);
        }
    }

    pub(crate) unsafe fn array(&mut self, elements: Elements) {
        // SAFETY: a root leads to the buffer, so it is alive.
        unsafe {
            let buffer = elements.buffer();
            let parts = &buffer.element.get().parts;
            if buffer.traced != self.collection && parts.objects.len() + parts.arrays.len() > 0 {
                buffer.traced = self.collection;
                self.arrays.push(elements);
            }
        }
    }

    #[inline]
    pub(crate) unsafe fn value(&mut self, parts: &Parts, value: Ptr) {
        // SAFETY: `value` holds a value with these parts.
        unsafe {
            parts.objects.iter().for_each(|&part| self.object(value.at(part).get()));
            for &part in &parts.arrays {
                if let Some(elements) = value.at(part).view::<Array>().storage() {
                    self.array(elements);
                }
            }
        }
    }

    /// Traces the objects on the work list. The memory of a batch of them is prefetched
    /// first, because cache misses would otherwise take most of the time.
    #[inline(never)]
    unsafe fn finish_objects(&mut self) {
        // SAFETY: each object on the work list is alive, and has the parts of its class.
        unsafe {
            let (mut batch, mut known_outer) = ([None; BATCH], None);
            while !self.objects.is_empty() {
                let first = self.objects.len().saturating_sub(BATCH);
                let count = self.objects.len() - first;
                for (waiting, object) in batch.iter_mut().zip(self.objects.drain(first..)) {
                    [0, 64].into_iter().for_each(|offset| object.start().at(offset).prefetch());
                    *waiting = Some(object);
                }
                for &object in batch[..count].iter().flatten() {
                    let marks = &mut self.marks[object.index as usize / CHUNK_OBJECTS];
                    if *marks & bit(object.index) != 0 {
                        continue;
                    }
                    *marks |= bit(object.index);
                    // Most objects have the same outer.
                    if object.outer.get() != known_outer {
                        known_outer = object.outer.get();
                        self.object(known_outer);
                    }
                    self.value(&object.class().parts, object.start());
                    if let Some(activity) = object.activity() {
                        activity.trace(self);
                    }
                }
            }
        }
    }

    /// Traces all that the roots lead to, and returns the marks of each chunk.
    pub(super) unsafe fn finish(mut self) -> Vec<u64> {
        // SAFETY: each buffer on the work list is alive, and has elements of its layout.
        unsafe {
            loop {
                self.finish_objects();
                let Some(elements) = self.arrays.pop() else { return self.marks };
                let element = elements.buffer().element;
                for index in 0..elements.buffer().length {
                    self.value(&element.parts, elements.0.plus(element.times(index)));
                }
            }
        }
    }
}
