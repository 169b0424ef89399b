//! The Rust types that script values can be read as and written from.

use std::any::type_name;

use glam::{IVec3, Mat4, Quat, Vec2, Vec3, Vec4};
use quern_text::Ident;

use crate::memory::{Array, Instance, Kind, Layout, Ptr, Ref, Scalar, Text};
use crate::{Fault, FaultKind, Object, Outcome, Vm};

/// A Rust type that can hold a script value: any [`Plain`] type, [`Object`], `Option<Object>`,
/// [`Value`](crate::Value), or a `Vec` of these.
pub trait Data: Transfer {}

/// A Rust type for script values that hold no object: `bool`, `u8`, `i32`, `f32`, `String`,
/// [`Text`] and [`Ident`]. A struct of only bytes, ints or floats can be read as a Rust array of
/// the same length, or as one of glam's types.
pub trait Plain: Bytes {}

impl<T: Transfer> Data for T {}
impl<T: Bytes> Plain for T {}

/// Reads and writes script values, and checks their type. Each address must point to a value of
/// `layout`.
pub trait Transfer: Sized {
    unsafe fn read(vm: &Vm, layout: Ref<Layout>, from: Ptr) -> Outcome<Self>;
    unsafe fn write(self, vm: &mut Vm, layout: Ref<Layout>, to: Ptr) -> Outcome;

    /// About how much memory writing the value takes, if it is a string or an array.
    fn bytes_to_write(&self) -> Option<usize> {
        None
    }
}

/// Reads and writes script values without checks. Each address must point to a value whose layout
/// passes [`Bytes::suits`].
pub trait Bytes: Sized {
    fn suits(layout: &Layout) -> bool;
    unsafe fn load(from: Ptr) -> Self;
    unsafe fn store(self, to: Ptr);
}

macro_rules! bytes {
    ($([$($generic:tt)*] $ty:ty: $layout:ident => $suits:expr, $stored:ty, $load:expr, $store:expr;)*) => {$(
        impl<$($generic)*> Bytes for $ty {
            #[inline]
            fn suits($layout: &Layout) -> bool {
                $suits
            }

            #[inline(always)]
            unsafe fn load(from: Ptr) -> Self {
                // SAFETY: the caller has checked that the value suits this type.
                unsafe { $load(from.view::<$stored>()) }
            }

            #[inline(always)]
            unsafe fn store(self, to: Ptr) {
                // SAFETY: the caller has checked that the variable suits this type.
                unsafe { *to.edit::<$stored>() = $store(self); }
            }
        }
    )*};
}

use std::convert::identity as same;

/// Reads a struct's members one by one. Machine code has mostly just written them so, and a wider
/// load would have to wait until those stores have reached the cache.
#[inline(always)]
fn singly<T: Copy, const N: usize>(members: &[T; N]) -> [T; N] {
    // SAFETY: each address comes from a reference.
    members.each_ref().map(|member| unsafe { std::ptr::read_volatile(member) })
}

bytes! {
    [] bool: it => matches!(it.kind, Kind::Bool), u8, |&byte| byte != 0, u8::from;
    [] u8: it => matches!(it.kind, Kind::Byte), u8, Clone::clone, same;
    [] i32: it => matches!(it.kind, Kind::Int), i32, Clone::clone, same;
    [] f32: it => matches!(it.kind, Kind::Float), f32, Clone::clone, same;
    [] Ident: it => matches!(it.kind, Kind::Name), Ident, Clone::clone, same;
    [] Text: it => matches!(it.kind, Kind::Text), Text, Clone::clone, same;
    [] String: it => matches!(it.kind, Kind::Text), Text, Text::to_string, |it: String| Text::from(&*it);
    [const N: usize] [u8; N]: it => it.is_row_of(Scalar::Byte, N), [u8; N], Clone::clone, same;
    [const N: usize] [i32; N]: it => it.is_row_of(Scalar::Int, N), [i32; N], singly, same;
    [const N: usize] [f32; N]: it => it.is_row_of(Scalar::Float, N), [f32; N], Clone::clone, same;
    [] IVec3: it => it.is_row_of(Scalar::Int, 3), [i32; 3], |it| IVec3::from(singly(it)), Into::into;
    [] Vec2: it => it.is_row_of(Scalar::Float, 2), [f32; 2], |it| Vec2::from(singly(it)), Into::into;
    [] Vec3: it => it.is_row_of(Scalar::Float, 3), [f32; 3], |it| Vec3::from(singly(it)), Into::into;
    [] Vec4: it => it.is_row_of(Scalar::Float, 4), [f32; 4], |&it| Vec4::from(it), Into::into;
    [] Quat: it => it.is_row_of(Scalar::Float, 4), [f32; 4], |&it| Quat::from_array(it), Into::into;
    [] Mat4: it => it.is_row_of(Scalar::Float, 16), [f32; 16], Mat4::from_cols_array, |it: Mat4| it.to_cols_array();
}

impl<T: Bytes> Transfer for T {
    /// Only strings own memory, and that is counted once they are written.
    #[inline]
    fn bytes_to_write(&self) -> Option<usize> {
        std::mem::needs_drop::<T>().then_some(0)
    }
    #[inline]
    unsafe fn read(vm: &Vm, layout: Ref<Layout>, from: Ptr) -> Outcome<T> {
        // SAFETY: `from` holds a value of `layout`, whose kind is checked before it is read.
        unsafe {
            if T::suits(&layout) {
                Ok(T::load(from))
            } else {
                Err(vm.mismatch(type_name::<T>(), &layout))
            }
        }
    }

    #[inline]
    unsafe fn write(self, vm: &mut Vm, layout: Ref<Layout>, to: Ptr) -> Outcome {
        // SAFETY: `to` holds a value of `layout`, whose kind is checked before it is written.
        unsafe {
            if !T::suits(&layout) {
                return Err(vm.mismatch(type_name::<T>(), &layout));
            }
            self.store(to);
            if matches!(layout.kind, Kind::Text) { vm.check_memory(0) } else { Ok(()) }
        }
    }
}

impl Transfer for Option<Object> {
    unsafe fn read(vm: &Vm, layout: Ref<Layout>, from: Ptr) -> Outcome<Self> {
        // SAFETY: `from` holds a value of `layout`, whose kind is checked before it is read.
        unsafe {
            match layout.kind {
                Kind::Object(_) | Kind::Class(_) => {
                    Ok(from.get::<Option<Instance>>().map(Instance::handle))
                }
                _ => Err(vm.mismatch("an object", &layout)),
            }
        }
    }

    unsafe fn write(self, vm: &mut Vm, layout: Ref<Layout>, to: Ptr) -> Outcome {
        // SAFETY: `to` holds a value of `layout`, whose kind is checked before it is written.
        unsafe {
            match self.map(|object| vm.instance(object)).transpose()? {
                Some(object) if object.suits(&layout.kind) => to.set(object),
                None if matches!(layout.kind, Kind::Object(_) | Kind::Class(_)) => {
                    to.set(Ptr::NULL)
                }
                object => {
                    return Err(
                        vm.mismatch(&object.map_or("none".into(), Instance::label), &layout)
                    );
                }
            }
            Ok(())
        }
    }
}

impl Transfer for Object {
    unsafe fn read(vm: &Vm, layout: Ref<Layout>, from: Ptr) -> Outcome<Object> {
        // SAFETY: `from` holds a value of `layout`, whose kind is checked before it is read.
        unsafe {
            let object = Option::<Object>::read(vm, layout, from)?;
            object.ok_or_else(|| vm.fault(FaultKind::Usage, "an object is needed, not none"))
        }
    }

    unsafe fn write(self, vm: &mut Vm, layout: Ref<Layout>, to: Ptr) -> Outcome {
        // SAFETY: `to` holds a value of `layout`, whose kind is checked before it is written.
        unsafe { Some(self).write(vm, layout, to) }
    }
}

impl<T: Transfer> Transfer for Vec<T> {
    fn bytes_to_write(&self) -> Option<usize> {
        Some(size_of_val(&self[..]))
    }
    unsafe fn read(vm: &Vm, layout: Ref<Layout>, from: Ptr) -> Outcome<Self> {
        // SAFETY: `from` holds a value of `layout`, whose kind is checked before it is read.
        unsafe {
            let (element, first, length) = match layout.kind {
                Kind::Fixed(element, length) => (element, from, length),
                Kind::Array => match from.view::<Array>().storage() {
                    Some(storage) => (storage.buffer().element, storage.0, storage.buffer().length),
                    None => return Ok(Vec::new()),
                },
                _ => return Err(vm.mismatch("an array", &layout)),
            };
            (0..length)
                .map(|index| T::read(vm, element, first.plus(element.times(index))))
                .collect()
        }
    }

    unsafe fn write(self, vm: &mut Vm, layout: Ref<Layout>, to: Ptr) -> Outcome {
        // SAFETY: `to` holds a value of `layout`, whose kind is checked before it is written.
        unsafe {
            if !matches!(layout.kind, Kind::Array) {
                return Err(vm.mismatch("a dynamic array", &layout));
            }
            *to.edit() = vm.build_array(&layout, self.into_iter(), |vm, item, element, to| {
                item.write(vm, element, to)
            })?;
            Ok(())
        }
    }
}

impl Vm {
    #[cold]
    pub(crate) fn mismatch(&self, given: &str, wanted: &Layout) -> Fault {
        self.fault(
            FaultKind::Usage,
            format!("{given} does not suit a variable of type {}", wanted.ty),
        )
    }
}
