//! Concatenates strings within the memory limit.

use crate::memory::text::SPARE_UNITS;
use crate::memory::{self, Ptr, Text};
use crate::{Outcome, Vm};

/// The longest string, in units. It is far below the most that a string's header can count.
pub const MAX_LENGTH: usize = 1 << 30;

impl Vm {
    /// Computes `to = a $ b`, or returns false if the result is long or would pass a limit.
    #[inline(always)]
    pub(crate) unsafe fn try_concatenate(&self, to: Ptr, a: Ptr, b: Ptr, in_place: bool) -> bool {
        self.concatenate_up_to(self.longest_quick_text, to, [a, b], in_place)
    }

    /// If `in_place`, the buffer of `a` is reused and `a` may be left empty.
    #[inline(always)]
    unsafe fn concatenate_up_to(
        &self,
        longest: usize,
        to: Ptr,
        [a, b]: [Ptr; 2],
        in_place: bool,
    ) -> bool {
        let (left, right) = (a.view::<Text>(), b.view::<Text>());
        let length = left.len() + right.len();
        if length > longest || memory::in_use() + length * 2 > self.memory_ceiling {
            return false;
        }
        if in_place && a != b {
            a.edit::<Text>().push(right);
            if to != a {
                *to.edit() = std::mem::take(a.edit::<Text>());
            }
        } else if to == a || to == b {
            *to.edit() = Text::joined(left, right, length + SPARE_UNITS);
        } else {
            to.edit::<Text>().overwrite(left, right);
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
        self.pace()?;
        if self.concatenate_up_to(MAX_LENGTH, to, [a, b], in_place) {
            Ok(())
        } else {
            Err(self.out_of_memory())
        }
    }
}
