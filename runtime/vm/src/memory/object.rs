//! The memory of an object: a header, and then the variables of each class from `Object` down.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

use quern_text::{Ident, Name};

use super::{Ptr, Ref};
use crate::Object;
use crate::link::{Class, Table};

/// The start of every object. The fields `outer`, `name` and `class` are also the script variables
/// of those names in `Object`.
#[repr(C)]
pub struct Header {
    /// The function table of the object's class in the object's current state.
    pub table: Cell<Ref<Table>>,
    pub outer: Cell<Option<Instance>>,
    pub class: Cell<Option<Instance>>,
    /// The name stays `None` until something asks for it, because most objects die before anything
    /// does.
    pub name: Cell<Ident>,
    /// If the object is a class, this points to its [`Class`]. Otherwise it points to the object's
    /// boxed `Activity`, or is null.
    pub extra: Cell<Ptr>,
    /// Names the object's chunk, and its place there.
    pub index: u32,
    /// Tells this object from earlier ones that had the same index.
    pub serial: u32,
    /// The number at the end of the object's generated name, as in `Pawn_3`.
    pub number: u32,
    pub flags: Cell<u8>,
}

pub const IS_CLASS: u8 = 1;
pub const IS_DEFAULTS: u8 = 1 << 1;
pub const IS_DESTROYED: u8 = 1 << 2;
pub const IN_SINGULAR: u8 = 1 << 3;

/// The address of an object. It dangles after a collection, unless a root leads to the object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Instance(pub(super) NonNull<Header>);

impl Instance {
    /// `start` must be the address of an object's bytes, which must outlive the result.
    #[inline(always)]
    pub(crate) unsafe fn at(start: Ptr) -> Instance {
        // SAFETY: the address of an object is not null.
        Instance(unsafe { NonNull::new_unchecked(start.0.cast()) })
    }
    #[inline(always)]
    pub fn start(self) -> Ptr {
        Ptr::to(self.0.as_ptr())
    }

    #[inline(always)]
    pub fn class(self) -> Ref<Class> {
        self.table.get().class
    }

    /// Returns the class that this object represents, or `None` if it is an ordinary object.
    #[inline(always)]
    pub fn as_class(self) -> Option<Ref<Class>> {
        // SAFETY: the flag is set together with the pointer.
        self.has(IS_CLASS).then(|| unsafe { Ref::from_raw(self.extra.get()) })
    }

    #[inline(always)]
    pub fn has(self, flag: u8) -> bool {
        self.flags.get() & flag != 0
    }

    pub fn set_flag(self, flag: u8) {
        self.flags.set(self.flags.get() | flag);
    }

    pub fn clear_flag(self, flag: u8) {
        self.flags.set(self.flags.get() & !flag);
    }

    pub fn handle(self) -> Object {
        Object { index: self.index, serial: self.serial }
    }

    pub fn ident(self) -> Ident {
        if self.name.get().name == quern_text::known::NONE {
            let class = self.class().declaration.name.name;
            self.name.set(Ident::new(&self.spell(class)));
        }
        self.name.get()
    }

    /// Compares the object's name, and spells out a generated one only if that could be equal.
    pub fn is_named(self, wanted: Ident) -> bool {
        if self.name.get().name != quern_text::known::NONE {
            return self.name.get().name == wanted.name;
        }
        let number = wanted.as_str().rsplit_once('_').and_then(|(_, it)| it.parse().ok());
        (self.has(IS_DEFAULTS) || number == Some(self.number))
            && Name::new(&self.label()) == wanted.name
    }

    /// Returns the object's name as a string, without interning it.
    pub fn label(self) -> String {
        match self.name.get() {
            name if name.name != quern_text::known::NONE => name.to_string(),
            _ => self.spell(self.class().declaration.name.name),
        }
    }

    fn spell(self, class: Ident) -> String {
        match self.has(IS_DEFAULTS) {
            true => format!("Default__{class}"),
            false => format!("{class}_{}", self.number),
        }
    }

    /// Yields the object's outers, innermost first. Scripts can write `Outer` and make a cycle, so
    /// the walk has a limit.
    pub fn outers(self) -> impl Iterator<Item = Instance> {
        std::iter::successors(self.outer.get(), |outer| outer.outer.get()).take(1024)
    }
}

impl Deref for Instance {
    type Target = Header;

    #[inline(always)]
    fn deref(&self) -> &Header {
        // SAFETY: whoever holds an instance across a collection keeps it rooted.
        unsafe { self.0.as_ref() }
    }
}
