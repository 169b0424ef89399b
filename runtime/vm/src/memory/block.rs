//! Raw memory with an owner.

use std::alloc::{self, GlobalAlloc};
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::{Ptr, allocate, free, request};

/// A block of raw memory that never moves. Dropping it does not free the values that were put in
/// it.
pub struct Block {
    start: Ptr,
    size: usize,
}

impl Block {
    pub fn uninitialized(size: usize) -> Block {
        Block { start: allocate(size), size }
    }

    /// Allocates a block that is filled with zeros.
    pub fn new(size: usize) -> Block {
        // SAFETY: the size is not zero.
        Block { start: Ptr(unsafe { alloc::alloc_zeroed(request(size)) }).or_abort(size), size }
    }

    #[inline]
    pub fn start(&self) -> Ptr {
        self.start
    }

    /// Whether `size` bytes from `value` on lie in the block.
    pub fn holds(&self, value: Ptr, size: u32) -> bool {
        self.start.0 <= value.0 && value.at(size).0 <= self.end().0
    }

    pub fn end(&self) -> Ptr {
        self.start.plus(self.size)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this size.
        unsafe { free(self.start, self.size) }
    }
}

/// The memory of the script stack. It comes straight from the system, which gives it page by page
/// as it is used, whereas the program's allocator would clear megabytes at the first call.
pub struct Stack(ManuallyDrop<Block>);

impl Stack {
    pub fn new(size: usize) -> Stack {
        // SAFETY: the size is not zero.
        let start = Ptr(unsafe { alloc::System.alloc(request(size)) }).or_abort(size);
        Stack(ManuallyDrop::new(Block { start, size }))
    }
}

impl Deref for Stack {
    type Target = Block;

    #[inline(always)]
    fn deref(&self) -> &Block {
        &self.0
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it from the system with this size.
        unsafe { alloc::System.dealloc(self.start.0, request(self.size)) }
    }
}
