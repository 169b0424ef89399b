//! Runs of objects of one class.
//!
//! A chunk knows from one word which of its objects are alive. So a sweep frees them without
//! touching their memory, unless they own strings, arrays or states.

use std::cell::Cell;

use super::object::IS_CLASS;
use super::{Block, Instance, Ptr, Ref, charge, refund};
use crate::link::Class;
use crate::states::Activity;

/// The most objects in a chunk. An object's index is its chunk's number times this, plus its place.
pub const CHUNK_OBJECTS: usize = u64::BITS as usize;
/// A chunk of several objects takes at most this many bytes, since one survivor keeps all of them.
const CHUNK_BYTES: usize = 8 << 10;

/// Where the objects of one class are allocated.
#[derive(Default)]
pub struct Pool {
    /// The first of the chunks that have room, which are linked through their `next` fields.
    pub(super) open: Cell<Option<Ref<Chunk>>>,
    pub(super) run: Run,
    /// How many objects its chunks can hold together.
    capacity: Cell<usize>,
    /// Whether any object of the class has had an [`Activity`], which must be freed with it.
    pub has_activities: Cell<bool>,
}

/// Neighbouring free places of one chunk, from which the next objects come. They already count as
/// memory in use, and the chunk no longer has them as free.
#[derive(Default)]
pub struct Run {
    next: Cell<Option<Instance>>,
    /// The index of the next place, and the one after the last place.
    index: Cell<u32>,
    end: Cell<u32>,
}

impl Run {
    /// Takes the next place, and returns its memory and its index. `size` is that of the class.
    #[inline(always)]
    pub fn take(&self, size: u32) -> Option<(Instance, u32)> {
        let index = Some(self.index.get()).filter(|&index| index != self.end.get())?;
        let object = self.next.get()?;
        self.index.set(index + 1);
        // SAFETY: the address is used only if another place follows.
        self.next.set(Some(unsafe { Instance::at(object.start().at(size)) }));
        Some((object, index))
    }

    /// A bit for each place that is left, if the run lies in the chunk with this first index.
    #[inline]
    fn places_in(&self, first_index: u32) -> u64 {
        let [start, end] = [&self.index, &self.end].map(|it| it.get().wrapping_sub(first_index));
        if start == end || start >= u64::BITS { 0 } else { ones(end - start) << start }
    }
}

fn ones(count: u32) -> u64 {
    u64::MAX >> (u64::BITS - count)
}

pub struct Chunk {
    /// A bit for each place that neither holds an object nor lies in the run.
    free: Cell<u64>,
    /// A bit for each place.
    places: u64,
    memory: Block,
    first_index: u32,
    next: Cell<Option<Ref<Chunk>>>,
    class: Ref<Class>,
}

/// The bit that stands for an object's index in its chunk's words.
#[inline(always)]
pub fn bit(index: u32) -> u64 {
    1 << (index as usize % CHUNK_OBJECTS)
}

impl Chunk {
    /// Each chunk of a class doubles its capacity at most, as most classes have very few objects.
    pub fn new(class: Ref<Class>, number: usize) -> Box<Chunk> {
        let (size, capacity) = (class.size as usize, &class.pool.capacity);
        let count = capacity.get().min(CHUNK_BYTES / size).clamp(1, CHUNK_OBJECTS);
        capacity.set(capacity.get() + count);
        let places = ones(count as u32);
        Box::new(Chunk {
            free: Cell::new(places),
            places,
            memory: Block::uninitialized(count * size),
            first_index: u32::try_from(number * CHUNK_OBJECTS).expect("memory runs out sooner"),
            next: Cell::new(None),
            class,
        })
    }

    /// Puts the chunk first among those that its class allocates from, if it has room.
    ///
    /// # Safety
    ///
    /// The chunk must not be open already, and must neither move nor be dropped while it is open.
    pub unsafe fn open(&self) {
        if self.free.get() != 0 {
            // SAFETY: the caller keeps the chunk in its place for as long as the list holds it.
            let this = unsafe { Ref::from_raw(Ptr::to(self)) };
            self.next.set(self.class.pool.open.replace(Some(this)));
        }
    }

    /// Makes the first free places the run of the class. This must be the class's first open chunk,
    /// and the last run must be used up.
    pub fn start_run(&self) {
        let (free, pool, size) = (self.free.get(), &self.class.pool, self.class.size);
        let start = free.trailing_zeros();
        let count = (free >> start).trailing_ones();
        self.free.set(free & !(ones(count) << start));
        if self.free.get() == 0 {
            pool.open.set(self.next.get());
        }
        charge(count as usize * size as usize);
        // SAFETY: the place lies in the chunk's memory.
        pool.run.next.set(Some(unsafe { Instance::at(self.memory.start().at(start * size)) }));
        pool.run.index.set(self.first_index + start);
        pool.run.end.set(self.first_index + start + count);
    }

    /// Takes back what is left of the class's run, if that lies in this chunk.
    fn end_run(&self) {
        let run = &self.class.pool.run;
        let left = run.places_in(self.first_index);
        if left != 0 {
            refund((run.end.get() - run.index.get()) as usize * self.class.size as usize);
            run.end.set(run.index.get());
            self.free.set(self.free.get() | left);
        }
    }

    #[inline]
    fn used(&self) -> u64 {
        self.places & !self.free.get() & !self.class.pool.run.places_in(self.first_index)
    }

    pub fn is_empty(&self) -> bool {
        self.used() == 0
    }

    /// Returns the object with this index, if it is alive.
    #[inline]
    pub fn get(&self, index: u32) -> Option<Instance> {
        self.objects_at(self.used() & bit(index)).next()
    }

    pub fn living(&self) -> impl Iterator<Item = Instance> {
        self.objects_at(self.used())
    }

    #[inline]
    fn objects_at(&self, mut places: u64) -> impl Iterator<Item = Instance> {
        std::iter::from_fn(move || {
            let place = (places != 0).then(|| places.trailing_zeros())?;
            places &= places - 1;
            // SAFETY: each place that is asked for holds an object.
            Some(unsafe { Instance::at(self.memory.start().at(place * self.class.size)) })
        })
    }

    /// Frees every object that is not among `marks`. Nothing may refer to those any more.
    pub unsafe fn sweep(&self, marks: u64) {
        debug_assert!(marks & !self.used() == 0, "a dead object is referred to");
        self.end_run();
        let (dead, class) = (self.used() & !marks, self.class);
        if class.parts.are_owned() || class.pool.has_activities.get() {
            for object in self.objects_at(dead) {
                // SAFETY: the object is dead, and has not been released before.
                unsafe {
                    class.parts.release(object.start());
                    if !object.extra.get().is_null() && !object.has(IS_CLASS) {
                        drop(Box::from_raw(object.extra.get().0.cast::<Activity>()));
                    }
                }
            }
        }
        refund(dead.count_ones() as usize * class.size as usize);
        self.free.set(self.places & !marks);
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        let capacity = &self.class.pool.capacity;
        capacity.set(capacity.get() - self.places.count_ones() as usize);
        // SAFETY: a chunk is dropped when it is empty, or with its VM and before its class.
        unsafe { self.sweep(0) };
    }
}
