//! Writes of up to 16 units that need no allocation, which are most of what scripts do with strings.
//!
//! They copy two blocks of eight units whatever the length, since a branch on it would be
//! mispredicted. Each function changes nothing and returns false if it cannot do the write.

use std::mem::MaybeUninit;

use super::{Buffer, INLINE_UNITS, Ptr, SHORT_UNITS, Text, bytes, packed};

/// A capacity is a multiple of this many units.
pub const BLOCK: usize = 8;

/// Where the last block of `length` units starts, if they fill one or two.
#[inline(always)]
fn last_block(length: usize) -> Option<usize> {
    let last_unit = length.wrapping_sub(1);
    (last_unit < 2 * BLOCK).then_some(last_unit & BLOCK)
}

#[inline(always)]
unsafe fn copy_blocks(to: Ptr, from: Ptr, last: usize) {
    for start in [0, last] {
        // SAFETY: the caller has checked that both blocks lie within both buffers.
        unsafe { to.plus(start * 2).set(from.plus(start * 2).get::<MaybeUninit<[u16; BLOCK]>>()) };
    }
}

impl Text {
    #[inline(always)]
    pub(crate) fn try_push(&mut self, tail: &Text) -> bool {
        let Some(buffer) = self.own_buffer() else { return false };
        // SAFETY: only this string has its buffer, so the tail has another. The tail's capacity
        // covers its last block, and the room for that block here is checked.
        unsafe {
            let Buffer { length, capacity, .. } = *buffer.view();
            let (end, room) = (buffer.plus(bytes(length as usize)), (capacity - length) as usize);
            let added = tail.len();
            let Some(last) = last_block(added).filter(|last| last + BLOCK <= room) else {
                return false;
            };
            match tail.buffer() {
                Some(source) => copy_blocks(end, source.plus(bytes(0)), last),
                None => end.set((tail.0 >> 16).to_le_bytes()),
            }
            buffer.edit::<Buffer>().length = length + added as u32;
        }
        true
    }

    /// Makes this string a copy of `part`, which starts `start` units into `source`.
    #[inline(always)]
    pub(crate) fn try_overwrite(&mut self, source: &Text, start: usize, part: &[u16]) -> bool {
        let Some(last) = last_block(part.len()) else { return false };
        if self.buffer().is_none() && part.len() <= INLINE_UNITS {
            let text = Text::inline(packed(part), part.len());
            std::mem::forget(std::mem::replace(self, text));
            return true;
        }
        let (Some(to), Some(from)) = (self.own_buffer(), source.buffer()) else { return false };
        // SAFETY: only this string has its buffer, so the source has another. Both capacities are
        // checked to cover the last block.
        unsafe {
            let [room, readable] = [to, from].map(|it| it.view::<Buffer>().capacity as usize);
            if !(last + BLOCK..=SHORT_UNITS).contains(&room) || start + last + BLOCK > readable {
                return false;
            }
            copy_blocks(to.plus(bytes(0)), from.plus(bytes(start)), last);
            to.edit::<Buffer>().length = part.len() as u32;
        }
        true
    }
}
