//! How values lie in memory.
//!
//! Values carry no tags: a [`Layout`] says what some bytes are. All zero is a valid value of every
//! type, and any value can be moved by copying its bytes. Strings and arrays are counted
//! references, copied when a shared one is written. Objects are traced.

pub mod array;
mod block;
mod chunk;
pub mod heap;
pub mod layout;
mod marker;
pub mod object;
mod spares;
pub mod text;
mod text_view;

use std::alloc;
use std::any::Any;
use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

pub use array::Array;
pub use block::{Block, Stack};
pub use chunk::Pool;
pub use layout::{Kind, Layout, Member, Parts, Scalar};
pub use marker::Marker;
pub use object::{Header, Instance};
pub use text::Text;
pub use text_view::TextView;

const ALIGNMENT: usize = 8;

thread_local! {
    /// The bytes in use are counted for each thread, not for each VM, because a string can be freed
    /// where no VM is at hand.
    static IN_USE: Cell<usize> = const { Cell::new(0) };
}

/// The bytes that this thread's strings, arrays and objects take.
#[inline]
pub fn in_use() -> usize {
    IN_USE.get()
}

/// The address of the `usize` behind [`in_use`], for machine code that runs on this thread.
pub fn in_use_address() -> Ptr {
    IN_USE.with(|bytes| Ptr::to(bytes))
}

#[inline]
fn charge(bytes: usize) {
    IN_USE.set(IN_USE.get().wrapping_add(bytes));
}

#[inline]
fn refund(bytes: usize) {
    IN_USE.set(IN_USE.get().wrapping_sub(bytes));
}

#[inline]
fn request(size: usize) -> alloc::Layout {
    alloc::Layout::from_size_align(size.max(1), ALIGNMENT).expect("sizes are checked beforehand")
}

#[inline]
fn allocate(size: usize) -> Ptr {
    // SAFETY: the size is not zero.
    Ptr(unsafe { alloc::alloc(request(size)) }).or_abort(size)
}

/// `memory` must have been allocated with `old` bytes.
unsafe fn reallocate(memory: Ptr, old: usize, new: usize) -> Ptr {
    // SAFETY: the memory was allocated with this layout.
    unsafe { Ptr(alloc::realloc(memory.0, request(old), new)).or_abort(new) }
}

/// `memory` must have been allocated with `size` bytes.
#[inline]
unsafe fn free(memory: Ptr, size: usize) {
    // SAFETY: the memory was allocated with this layout.
    unsafe {
        alloc::dealloc(memory.0, request(size));
    }
}

/// The address of a value. Its accessors trust the caller about what is there.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ptr(pub *mut u8);

impl Ptr {
    pub const NULL: Ptr = Ptr(std::ptr::null_mut());

    #[inline(always)]
    pub fn to<T>(value: *const T) -> Ptr {
        Ptr(value as *mut u8)
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    #[inline(always)]
    pub fn at(self, offset: u32) -> Ptr {
        self.plus(offset as usize)
    }

    #[inline(always)]
    pub fn plus(self, offset: usize) -> Ptr {
        Ptr(self.0.wrapping_add(offset))
    }

    #[inline(always)]
    pub fn back(self, offset: u32) -> Ptr {
        Ptr(self.0.wrapping_sub(offset as usize))
    }

    #[inline(always)]
    pub(crate) unsafe fn get<T>(self) -> T {
        // SAFETY: the caller vouches for what the address holds, and for how long.
        unsafe { self.typed::<T>().read() }
    }

    /// Overwrites the memory, without freeing any value that was there.
    #[inline(always)]
    pub(crate) unsafe fn set<T>(self, value: T) {
        // SAFETY: the caller vouches that there is room for a `T`.
        unsafe {
            self.typed::<T>().write(value);
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn view<'a, T>(self) -> &'a T {
        // SAFETY: the caller vouches that a `T` is there, and stays unchanged meanwhile.
        unsafe { &*self.typed() }
    }

    #[inline(always)]
    pub(crate) unsafe fn edit<'a, T>(self) -> &'a mut T {
        // SAFETY: the caller vouches that a `T` is there, and that nothing else uses it meanwhile.
        unsafe { &mut *self.typed() }
    }

    #[inline(always)]
    pub(crate) unsafe fn copy_from(self, from: Ptr, size: usize) {
        // SAFETY: the caller vouches for `size` bytes at both addresses, which may overlap.
        unsafe {
            self.0.copy_from(from.0, size);
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn clear(self, size: usize) {
        // SAFETY: the caller vouches for `size` bytes.
        unsafe {
            self.0.write_bytes(0, size);
        }
    }

    /// Asks the processor to fetch this memory, which need not exist.
    #[inline(always)]
    fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is only a hint, and is valid for any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.0.cast());
        }
    }

    #[inline(always)]
    fn typed<T>(self) -> *mut T {
        debug_assert!(!self.is_null() && self.0.cast::<T>().is_aligned());
        self.0.cast()
    }

    #[inline]
    fn or_abort(self, size: usize) -> Ptr {
        if self.is_null() { alloc::handle_alloc_error(request(size)) } else { self }
    }
}

/// A reference to something that the linker made, such as a class or a layout. It is valid as long
/// as its VM. Within this crate only a VM holds one, and whatever hands one out is `unsafe`.
#[repr(transparent)]
pub struct Ref<T>(NonNull<T>);

impl<T> Ref<T> {
    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// Borrows the value for longer than this handle lives.
    ///
    /// # Safety
    ///
    /// The VM must outlive `'a`.
    #[inline(always)]
    pub unsafe fn get<'a>(self) -> &'a T {
        // SAFETY: the caller vouches for what the address holds, and for how long.
        unsafe { self.0.as_ref() }
    }

    /// A handle to a part of the value.
    #[inline(always)]
    pub(crate) fn map<U>(self, part: impl FnOnce(&T) -> &U) -> Ref<U> {
        Ref(NonNull::from(part(&self)))
    }

    /// `value` must stay valid until the VM is dropped.
    pub(crate) unsafe fn from_raw(value: Ptr) -> Ref<T> {
        // SAFETY: the address of a valid value is not null.
        unsafe { Ref(NonNull::new_unchecked(value.0.cast())) }
    }
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: no handle outlives its VM, and the borrow does not outlive the handle.
        unsafe { self.get() }
    }
}

/// Owns what [`Ref`]s point to.
#[derive(Default)]
pub struct Arena(Vec<NonNull<dyn Any>>);

impl Arena {
    pub fn keep<T: 'static>(&mut self, value: T) -> Ref<T> {
        let kept = NonNull::from(Box::leak(Box::new(value)));
        self.0.push(kept);
        Ref(kept)
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for kept in self.0.drain(..).rev() {
            // SAFETY: `keep` leaked this box.
            drop(unsafe { Box::from_raw(kept.as_ptr()) });
        }
    }
}

/// Runs `step`, on a new stack segment if little native stack is left. Use it in any recursion
/// whose depth a script controls.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_RESERVE, 8 << 20, step)
}

/// The native stack that must stay free, which is enough for the compiler to translate one
/// function.
pub const STACK_RESERVE: usize = 768 << 10;
