//! The objects, and a mark-and-sweep collector. Objects never move.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::{Ordering, compiler_fence};

use super::chunk::{CHUNK_OBJECTS, Chunk};
use super::{Header, Instance, Marker, Ptr, Ref, in_use};
use crate::Object;
use crate::link::Class;

/// The least that the heap may grow between collections. This much memory fits the processor's
/// cache, from which it is then reused.
const MIN_GROWTH: usize = 512 << 10;
/// A small heap may grow by three times its size between collections, up to this many bytes,
/// because marking less often is worth the memory.
const GENEROUS_GROWTH: usize = 12 << 20;

/// Up to this size, a loop copies an object sooner than a call does.
const SMALL_OBJECT: usize = 256;

pub struct Heap {
    /// Each chunk under its number. `vacant` lists the numbers that have none.
    chunks: Vec<Option<Box<Chunk>>>,
    vacant: Vec<usize>,
    last_serial: u32,
    pub collections: u64,
    /// The memory in use at which the next collection is due.
    pub threshold: usize,
}

impl Heap {
    pub fn new() -> Heap {
        Heap {
            chunks: Vec::new(),
            vacant: Vec::new(),
            last_serial: 0,
            collections: 0,
            threshold: in_use() + MIN_GROWTH,
        }
    }

    pub fn find(&self, handle: Object) -> Option<Instance> {
        let chunk = self.chunks.get(handle.index as usize / CHUNK_OBJECTS)?.as_ref()?;
        chunk.get(handle.index).filter(|object| object.serial == handle.serial)
    }

    /// Yields every object that has not been collected, in no particular order.
    pub fn living(&self) -> impl Iterator<Item = Instance> {
        self.chunks.iter().flatten().flat_map(|chunk| chunk.living())
    }

    /// Allocates an object whose variables are all zero.
    pub fn blank(&mut self, class: Ref<Class>) -> Instance {
        // SAFETY: zero is a value of every type.
        unsafe {
            let place = self.find_place(class);
            let object = self.start_object(class, place, None, 0);
            object.start().plus(HEADER).clear(class.size as usize - HEADER);
            object
        }
    }

    /// Allocates an object of exactly the class of `template`, and copies the template's variables
    /// into it.
    pub fn copy(&mut self, template: Instance, outer: Option<Instance>, number: u32) -> Instance {
        let class = template.class();
        let place = self.find_place(class);
        // SAFETY: both objects have the class's size and parts.
        unsafe {
            let object = self.start_object(class, place, outer, number);
            let size = class.size as usize - HEADER;
            object.start().plus(HEADER).copy_from(template.start().plus(HEADER), size);
            class.parts.retain(object.start());
            object
        }
    }

    /// Like [`Heap::copy`], for a small object that owns nothing and fits in its class's run. That
    /// takes no call. `class` must be the template's.
    #[inline(always)]
    pub fn copy_small(
        &mut self,
        class: Ref<Class>,
        template: Instance,
        outer: Option<Instance>,
        number: u32,
    ) -> Option<Instance> {
        const PIECE: usize = 16;
        let size = class.size as usize;
        if size > SMALL_OBJECT || class.parts.are_owned() {
            return None;
        }
        let place = class.pool.run.take(class.size)?;
        // SAFETY: both objects have the class's size. The pieces go from the end down, and the last
        // may reach into the header, which is written afterwards.
        unsafe {
            let mut end = size;
            while end > HEADER {
                end -= PIECE;
                let piece = template.start().plus(end).get::<MaybeUninit<[u64; 2]>>();
                place.0.start().plus(end).set(piece);
                // LLVM would otherwise turn the loop into a call of `memcpy`.
                compiler_fence(Ordering::SeqCst);
            }
            Some(self.start_object(class, place, outer, number))
        }
    }

    /// Writes an object's header. The caller must fill in the variables.
    #[inline(always)]
    unsafe fn start_object(
        &mut self,
        class: Ref<Class>,
        (object, index): (Instance, u32),
        outer: Option<Instance>,
        number: u32,
    ) -> Instance {
        // The objects after this one are likely to be allocated next.
        [1024, 1088].into_iter().for_each(|ahead| object.start().at(ahead).prefetch());
        self.last_serial = self.last_serial.wrapping_add(1).max(1);
        // SAFETY: the memory has the class's size, and no living object uses it. A linked class has
        // a table.
        unsafe {
            object.start().set(Header {
                table: Cell::new(class.table.get().unwrap_unchecked()),
                outer: Cell::new(outer),
                class: Cell::new(class.object.get()),
                name: Cell::new(const { quern_text::known::NONE.known() }),
                extra: Cell::new(Ptr::NULL),
                index,
                serial: self.last_serial,
                number,
                flags: Cell::new(0),
            });
        }
        object
    }

    #[inline]
    fn find_place(&mut self, class: Ref<Class>) -> (Instance, u32) {
        class.pool.run.take(class.size).unwrap_or_else(|| {
            class.pool.open.get().unwrap_or_else(|| self.extend(class)).start_run();
            class.pool.run.take(class.size).expect("a new run has a place")
        })
    }

    #[inline(never)]
    fn extend(&mut self, class: Ref<Class>) -> Ref<Chunk> {
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.chunks.push(None);
            self.chunks.len() - 1
        });
        // SAFETY: the chunk is boxed, and a sweep closes all chunks before it drops any.
        unsafe { self.chunks[number].insert(Chunk::new(class, number)).open() };
        class.pool.open.get().expect("a new chunk has room")
    }

    pub fn start_collection(&mut self) -> Marker {
        self.collections += 1;
        Marker::new(self.collections, self.chunks.len())
    }

    /// Frees every object that `marker`'s roots do not lead to. `ceiling` is the memory limit.
    pub(crate) unsafe fn finish_collection(
        &mut self,
        marker: Marker,
        classes: &[Ref<Class>],
        ceiling: usize,
    ) {
        // SAFETY: the caller has given the marker every root, so nothing refers to what is freed.
        unsafe {
            let marks = marker.finish();
            classes.iter().for_each(|class| class.pool.open.set(None));
            // The sweep goes backwards, so that the oldest chunks are filled first.
            for (number, entry) in self.chunks.iter_mut().enumerate().rev() {
                // A chunk that has stayed empty since the last collection gives its memory back.
                if entry.take_if(|chunk| chunk.is_empty()).is_some() {
                    self.vacant.push(number);
                }
                if let Some(chunk) = entry {
                    chunk.sweep(marks[number]);
                    chunk.open();
                }
            }
            let room = ceiling.saturating_sub(in_use()) / 2;
            let growth =
                in_use().saturating_mul(3).clamp(MIN_GROWTH, GENEROUS_GROWTH).max(in_use());
            self.threshold = in_use() + growth.min(room);
        }
    }
}

const HEADER: usize = size_of::<Header>();
