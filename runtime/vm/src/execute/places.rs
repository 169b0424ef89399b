//! Finds the address of the variable that a place names.

use crate::lower::Step;
use crate::lower::op::{Base, Index, Label, LinkedPlace};
use crate::memory::array::Elements;
use crate::memory::{Array, Instance, Ptr};
use crate::{Concern, Outcome, Vm};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// A write that grows the array, if the place is a whole element past the array's end.
    Grow,
    /// An access for an `out` argument, through which the callee may write at any time until the
    /// pins are removed.
    Pin,
}

/// Keeps the object or buffer that an `out` argument points into from being freed or moved.
pub enum Pin {
    Nothing,
    Object(Instance),
    Elements(Elements),
}

impl Drop for Pin {
    #[inline]
    fn drop(&mut self) {
        if let Pin::Elements(elements) = self {
            // SAFETY: this pin has kept the buffer alive.
            unsafe { elements.unpin() };
        }
    }
}

impl Vm {
    /// Returns the address of a place, which is valid until the next step. If the place cannot be
    /// reached, this warns and returns `None`.
    #[inline]
    pub(super) unsafe fn locate(
        &mut self,
        step: &Step,
        frame: Ptr,
        place: &LinkedPlace,
        access: Access,
    ) -> Outcome<Option<Ptr>> {
        let start = match &place.base {
            Base::Frame => frame,
            Base::Address(slot) => frame.at(*slot).get(),
            Base::Object(source) | Base::Named(source) | Base::Defaults { owner: source, .. } => {
                let Some(object) = step.address(source, frame).get::<Option<Instance>>() else {
                    return self.warn_of_none(place.through).map(|()| None);
                };
                match place.base {
                    Base::Defaults { is_class, .. } => {
                        let class =
                            object.as_class().filter(|_| is_class).unwrap_or(object.class());
                        self.default_object(class)?.start()
                    }
                    base => {
                        if matches!(base, Base::Named(_)) {
                            object.ident();
                        }
                        if access == Access::Pin {
                            self.pins.push(Pin::Object(object));
                        }
                        object.start()
                    }
                }
            }
        };
        let mut address = start.at(place.offset);
        for (position, index) in place.indexes.iter().enumerate() {
            let wanted = step.address(&index.index, frame).get::<i32>();
            let may_grow = access == Access::Grow
                && position + 1 == place.indexes.len()
                && index.element == place.layout;
            let (first, length) = match index.length {
                Some(length) => (address, length),
                None => self.open_array(address.edit(), index, wanted, access, may_grow)?,
            };
            if wanted as u32 >= length {
                return self.warn_of_bounds(index.name, wanted, length).map(|()| None);
            }
            address = first.plus(index.element.times(wanted as u32)).at(index.offset);
        }
        Ok(Some(address))
    }

    /// Prepares a dynamic array for an access by copying, pinning or growing it. Returns its first
    /// element and its length.
    #[inline]
    unsafe fn open_array(
        &mut self,
        array: &mut Array,
        index: &Index,
        wanted: i32,
        access: Access,
        may_grow: bool,
    ) -> Outcome<(Ptr, u32)> {
        if (wanted as u32) < array.length {
            if access != Access::Read {
                self.make_room(array, index.element, array.length.into())?;
            }
            if access == Access::Pin {
                crate::shortcuts::pin_elements(self, array.elements);
            }
        } else if may_grow && wanted >= 0 {
            self.make_room(array, index.element, wanted as u64 + 1)?;
            array.insert(index.element, array.length, wanted as u32 + 1 - array.length);
        }
        Ok((array.elements, array.length))
    }

    /// Locates a place for an `out` argument. It adds [`LinkedPlace::pins`] pins even if the place
    /// cannot be reached, because the caller removes a fixed number.
    pub(super) unsafe fn pin(
        &mut self,
        step: &Step,
        frame: Ptr,
        place: &LinkedPlace,
    ) -> Outcome<Option<Ptr>> {
        let expected = self.pins.len() + place.pins() as usize;
        let address = self.locate(step, frame, place, Access::Pin)?;
        self.pins.resize_with(expected, || Pin::Nothing);
        Ok(address)
    }

    #[cold]
    pub(super) fn warn_of_none(&mut self, through: Label) -> Outcome {
        self.warn_here(Concern::AccessedNone, 2, || match through.0 {
            Some(name) => format!("Accessed None '{name}'"),
            None => "Accessed None".into(),
        })
    }

    #[cold]
    pub(super) fn warn_of_bounds(&mut self, array: Label, index: i32, length: u32) -> Outcome {
        self.warn_here(Concern::OutOfBounds, 3, || match array.0 {
            Some(name) => format!("Accessed array '{name}' out of bounds ({index}/{length})"),
            None => format!("Accessed array out of bounds ({index}/{length})"),
        })
    }
}
