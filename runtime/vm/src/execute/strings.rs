//! Concatenation.

use crate::memory::{self, Ptr, Text};
use crate::{Outcome, Vm};

/// Far below what a string's header can count.
const MAX_LENGTH: usize = 1 << 30;

impl Vm {
    /// `to = a $ b`, unless that would pass a limit. If `in_place`, `a` may be left empty.
    #[inline(always)]
    pub(crate) unsafe fn try_concatenate(&self, to: Ptr, a: Ptr, b: Ptr, in_place: bool) -> bool {
        let (left, right) = (a.view::<Text>(), b.view::<Text>());
        let length = left.len() + right.len();
        if length > MAX_LENGTH || memory::in_use() + length * 2 > self.memory_ceiling {
            return false;
        }
        if in_place && a != b {
            a.edit::<Text>().push(right);
            if to != a {
                *to.edit() = std::mem::take(a.edit::<Text>());
            }
        } else {
            // A result is often the start of a longer chain.
            *to.edit() = Text::joined(left, right, length + 8);
        }
        true
    }

    pub(super) unsafe fn concatenate(
        &mut self,
        to: Ptr,
        a: Ptr,
        b: Ptr,
        in_place: bool,
    ) -> Outcome {
        if self.try_concatenate(to, a, b, in_place) { Ok(()) } else { Err(self.out_of_memory()) }
    }
}
