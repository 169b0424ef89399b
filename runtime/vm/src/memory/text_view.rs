//! Lets a pure native read a string without counting a reference, and return a part of it without
//! making a temporary.

use std::ops::{Deref, Range};

use super::{Kind, Layout, Ptr, Text};
use crate::api::data::Bytes;

/// Some units of the string that a variable holds. It must not outlive the call of the pure native
/// that it is given to, during which no variable changes.
#[derive(Clone, Copy)]
pub struct TextView {
    variable: Ptr,
    units: &'static [u16],
    start: usize,
}

impl TextView {
    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> TextView {
        TextView { start: self.start + range.start, units: &self.units[range], ..self }
    }
}

impl Deref for TextView {
    type Target = [u16];

    #[inline(always)]
    fn deref(&self) -> &[u16] {
        self.units
    }
}

impl Bytes for TextView {
    fn suits(layout: &Layout) -> bool {
        matches!(layout.kind, Kind::Text)
    }

    #[inline(always)]
    unsafe fn load(from: Ptr) -> TextView {
        // SAFETY: the caller has checked that this is a string, which outlives the view.
        TextView { variable: from, units: unsafe { from.view::<Text>() }, start: 0 }
    }

    #[inline(always)]
    unsafe fn store(self, to: Ptr) {
        // SAFETY: the caller has checked that this is a string. Another variable shares the viewed
        // buffer only by a reference of its own, so that buffer is not overwritten.
        unsafe {
            if to == self.variable {
                to.edit::<Text>().keep(self.start..self.start + self.units.len());
            } else if !to.edit::<Text>().try_overwrite(self.variable.view(), self.start, self.units)
            {
                to.edit::<Text>().overwrite(self.units, &[]);
            }
        }
    }
}
