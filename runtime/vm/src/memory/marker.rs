//! Finds the objects that are still reachable.

use super::array::Elements;
use super::chunk::{CHUNK_OBJECTS, bit};
use super::{Array, Instance, Parts, Ptr};

/// How many objects wait for their memory at once.
const QUEUE: usize = 32;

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

    #[inline(always)]
    fn is_marked(&self, object: Instance) -> bool {
        self.marks[object.index as usize / CHUNK_OBJECTS] & bit(object.index) != 0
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

    /// Traces the objects on the work list. Each waits in a short queue while its memory is
    /// prefetched, because cache misses would otherwise take most of the time.
    unsafe fn finish_objects(&mut self) {
        // SAFETY: each object on the work list is alive, and has the parts of its class.
        unsafe {
            let mut queue = [None; QUEUE];
            let (mut next, mut waiting) = (0, 0);
            while waiting > 0 || !self.objects.is_empty() {
                let added = self.objects.pop().inspect(|object| {
                    [0, 64, 96].into_iter().for_each(|offset| object.start().at(offset).prefetch());
                });
                let due = std::mem::replace(&mut queue[next % QUEUE], added);
                (next, waiting) =
                    (next + 1, waiting + usize::from(added.is_some()) - usize::from(due.is_some()));
                let Some(object) = due.filter(|&object| !self.is_marked(object)) else { continue };
                self.marks[object.index as usize / CHUNK_OBJECTS] |= bit(object.index);
                self.object(object.outer.get().filter(|&outer| !self.is_marked(outer)));
                self.value(&object.class().parts, object.start());
                if let Some(activity) = object.activity() {
                    activity.trace(self);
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
