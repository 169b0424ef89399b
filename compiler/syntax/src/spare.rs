//! Lists that a thread uses for one body after another.
//!
//! The allocator hands out each block of a page before it reuses one, so a new list is seldom in the
//! processor's cache. A list that has just been used is.

use std::cell::Cell;

/// It belongs in a thread-local.
pub struct Spare<T>(Cell<Vec<T>>);

impl<T> Default for Spare<T> {
    fn default() -> Spare<T> {
        Spare(Cell::default())
    }
}

impl<T> Spare<T> {
    /// An empty list with room for `count` entries, or more.
    #[inline]
    pub fn take(&self, count: usize) -> Vec<T> {
        let list = self.0.take();
        if list.capacity() >= count { list } else { Vec::with_capacity(count) }
    }

    /// Keeps a list for the next [`Spare::take`], unless it holds on to much memory.
    #[inline]
    pub fn keep(&self, mut list: Vec<T>) {
        const LARGEST: usize = 1 << 20;
        if (1..=LARGEST).contains(&(list.capacity() * size_of::<T>())) {
            list.clear();
            self.0.set(list);
        }
    }
}
