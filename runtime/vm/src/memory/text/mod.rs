//! Script strings, which are reference-counted and copied when a shared one is written.

mod short;

use std::fmt::{self, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use smallvec::SmallVec;

use super::{Ptr, charge, reallocate, refund, spares};
use short::BLOCK;

/// A script string. It holds UTF-16 units, as in Unreal, so indexing takes constant time.
// A `Text` is one word. Zero is the empty string, an odd word holds a length and up to three units
// inline with zeros after them, and any other word points to a shared buffer.
#[derive(Default)]
#[repr(transparent)]
pub struct Text(usize, PhantomData<*const ()>);

#[repr(C)]
pub struct Buffer {
    pub references: usize,
    pub length: u32,
    pub capacity: u32,
}

const INLINE_UNITS: usize = 3;
/// A computed string gets this much room to spare, because more is often appended to it.
pub const SPARE_UNITS: usize = 12;
/// Up to this capacity, moving a string to a spare buffer is quicker than asking the allocator to
/// grow its buffer.
const SHORT_UNITS: usize = 128;

impl Text {
    #[inline(always)]
    fn buffer(&self) -> Option<Ptr> {
        (self.0 & 1 == 0 && self.0 != 0).then_some(Ptr(self.0 as *mut u8))
    }

    /// The buffer, if no other string shares it.
    #[inline(always)]
    fn own_buffer(&self) -> Option<Ptr> {
        // SAFETY: this string keeps the buffer alive.
        self.buffer().filter(|buffer| unsafe { buffer.view::<Buffer>() }.references == 1)
    }

    /// Joins `left` and `right` in a new string that has room for at least `capacity` units.
    #[inline(always)]
    pub(crate) fn joined(left: &[u16], right: &[u16], capacity: usize) -> Text {
        let length = left.len() + right.len();
        if length <= INLINE_UNITS {
            return Text::inline(packed(left) | packed(right) << (16 * left.len()), length);
        }
        let buffer = new_buffer(length, capacity);
        // SAFETY: the buffer has room for both parts.
        unsafe {
            copy_units(buffer.plus(bytes(0)), left);
            copy_units(buffer.plus(bytes(left.len())), right);
        }
        Text(buffer.0 as usize, PhantomData)
    }

    /// Makes a string of `length` units. It asks `unit` for each by its index, from the last to the
    /// first, which is the order in which digits are found.
    #[inline(always)]
    pub(crate) fn from_fn(length: usize, mut unit: impl FnMut(usize) -> u16) -> Text {
        if length <= INLINE_UNITS {
            let units = (0..length).rfold(0, |units, at| units << 16 | usize::from(unit(at)));
            return Text::inline(units, length);
        }
        // SAFETY: the buffer has room for the units, and all of them are written.
        unsafe {
            let buffer = new_buffer(length, length);
            (0..length).rev().for_each(|at| buffer.plus(bytes(at)).set(unit(at)));
            Text(buffer.0 as usize, PhantomData)
        }
    }

    #[inline(always)]
    fn inline(units: usize, length: usize) -> Text {
        Text(if length == 0 { 0 } else { units << 16 | length << 1 | 1 }, PhantomData)
    }

    /// The buffer, if only this string has it and it is a good home for `length` units.
    #[inline(always)]
    fn reusable_buffer(&self, length: usize) -> Option<Ptr> {
        self.own_buffer().filter(|buffer| {
            // SAFETY: this string keeps the buffer alive.
            let capacity = unsafe { buffer.view::<Buffer>() }.capacity as usize;
            length > 0 && (length..=SHORT_UNITS + 2 * length).contains(&capacity)
        })
    }

    /// Like an assignment of [`Text::joined`], but this keeps its buffer if it can. A variable that
    /// is written in a loop then allocates only once.
    #[inline(never)]
    pub(crate) fn overwrite(&mut self, left: &[u16], right: &[u16]) {
        let length = left.len() + right.len();
        let Some(buffer) = self.reusable_buffer(length) else {
            *self = Text::joined(left, right, length + SPARE_UNITS);
            return;
        };
        // SAFETY: the buffer has room, and is this string's alone, so neither part is in it.
        unsafe {
            copy_units(buffer.plus(bytes(0)), left);
            copy_units(buffer.plus(bytes(left.len())), right);
            buffer.edit::<Buffer>().length = length as u32;
        }
    }

    /// Cuts the string down to these units.
    #[inline(never)]
    pub(crate) fn keep(&mut self, range: Range<usize>) {
        assert!(range.end <= self.len());
        let Some(buffer) = self.reusable_buffer(range.len()) else {
            *self = Text::from(&self[range]);
            return;
        };
        // SAFETY: the range lies in the buffer, which is this string's alone.
        unsafe {
            buffer.plus(bytes(0)).copy_from(buffer.plus(bytes(range.start)), range.len() * 2);
            buffer.edit::<Buffer>().length = range.len() as u32;
        }
    }

    /// Appends units. This happens in place unless the buffer is shared.
    #[inline(always)]
    pub fn push(&mut self, units: &[u16]) {
        let (old, new) = (self.len(), self.len() + units.len());
        // SAFETY: a buffer with one reference is this string's alone, so `units` is not in it.
        unsafe {
            let Some(mut buffer) = self.own_buffer() else {
                return self.move_and_push(units, if old == 0 { 0 } else { new + 32 });
            };
            let capacity = buffer.view::<Buffer>().capacity as usize;
            if new > capacity {
                let factor = if capacity * 4 <= SHORT_UNITS { 4 } else { 2 };
                let larger =
                    new.max(capacity * factor).min(new + (1 << 28)).next_multiple_of(BLOCK);
                if larger <= SHORT_UNITS {
                    return self.move_and_push(units, larger);
                }
                buffer = reallocate(buffer, bytes(capacity), bytes(larger));
                charge(bytes(larger) - bytes(capacity));
                buffer.edit::<Buffer>().capacity = count(larger);
                self.0 = buffer.0 as usize;
            }
            debug_assert!(new <= buffer.view::<Buffer>().capacity as usize);
            copy_units(buffer.plus(bytes(old)), units);
            buffer.edit::<Buffer>().length = new as u32;
        }
    }

    #[inline(never)]
    fn move_and_push(&mut self, units: &[u16], capacity: usize) {
        *self = Text::joined(self, units, capacity);
    }

    #[inline(always)]
    pub(crate) fn from_int(value: i32) -> Text {
        if let Ok(value @ ..1000) = usize::try_from(value) {
            let length = 1 + usize::from(value > 9) + usize::from(value > 99);
            let digits = (value / 100) | (value / 10 % 10) << 16 | (value % 10) << 32;
            let units = (digits | 0x30_0030_0030) >> (16 * (INLINE_UNITS - length));
            return Text::inline(units, length);
        }
        Text::from_long_int(value)
    }

    #[inline(never)]
    fn from_long_int(value: i32) -> Text {
        Text::from_decimal(value < 0, value.unsigned_abs().into(), 0)
    }

    /// Formats a float with four decimals, as Unreal does.
    pub(crate) fn from_float(value: f32) -> Text {
        // An `f32` times 10,000 is exact in an `f64`, so this rounds as `format!` does, and it is
        // ten times as fast.
        match (f64::from(value.abs()) * 1e4).round_ties_even() {
            scaled @ ..1e18 => Text::from_decimal(value.is_sign_negative(), scaled as u64, 4),
            _ => Text::from(&*format!("{value:.4}")),
        }
    }

    #[inline(always)]
    fn from_decimal(is_negative: bool, mut digits: u64, decimals: usize) -> Text {
        let count = (digits.checked_ilog10().unwrap_or(0) as usize).max(decimals) + 1;
        let length = usize::from(is_negative) + count + usize::from(decimals > 0);
        Text::from_fn(length, |at| {
            u16::from(match at {
                0 if is_negative => b'-',
                _ if decimals > 0 && at + decimals + 1 == length => b'.',
                _ => {
                    let digit = (digits % 10) as u8;
                    digits /= 10;
                    b'0' + digit
                }
            })
        })
    }
}

/// Packs up to three units into a word. It avoids a loop over the length, which the processor would
/// mispredict.
#[inline(always)]
fn packed(units: &[u16]) -> usize {
    let Some(last) = units.len().checked_sub(1) else { return 0 };
    [0, last / 2, last].iter().fold(0, |word, &at| word | usize::from(units[at]) << (16 * at))
}

/// Allocates a buffer for `length` units, which the caller must write, and with room for at least
/// `capacity`.
#[inline(always)]
fn new_buffer(length: usize, capacity: usize) -> Ptr {
    let capacity = length.max(capacity).next_multiple_of(BLOCK);
    let buffer = spares::take(bytes(capacity));
    charge(bytes(capacity));
    // SAFETY: the buffer starts with room for its header.
    unsafe {
        buffer.set(Buffer { references: 1, length: length as u32, capacity: count(capacity) })
    };
    buffer
}

fn bytes(units: usize) -> usize {
    size_of::<Buffer>() + units * 2
}

fn count(units: usize) -> u32 {
    u32::try_from(units).expect("the memory limit keeps strings shorter")
}

/// Copies units. Most pieces are short and of any length, so a few overlapping moves serve for a
/// whole range of lengths: a branch for each length would be mispredicted.
#[inline(always)]
unsafe fn copy_units(to: Ptr, units: &[u16]) {
    #[inline(always)]
    unsafe fn in_four_moves<const N: usize>(to: Ptr, units: &[u16]) {
        let (from, last) = (Ptr::to(units.as_ptr()), units.len() - N);
        for start in [0, last.min(N), last.min(2 * N), last] {
            // SAFETY: `N` units follow each start, and `to` has room for all the units.
            unsafe { to.plus(start * 2).set(from.plus(start * 2).get::<[u16; N]>()) };
        }
    }
    // SAFETY: `to` has room for the units, and each arm has from `N` to four times `N` of them.
    unsafe {
        match units.len() {
            0 => {}
            1..4 => in_four_moves::<1>(to, units),
            4..=16 => in_four_moves::<4>(to, units),
            17..=64 => in_four_moves::<16>(to, units),
            length => to.copy_from(Ptr::to(units.as_ptr()), length * 2),
        }
    }
}

impl Deref for Text {
    type Target = [u16];

    #[inline(always)]
    fn deref(&self) -> &[u16] {
        // SAFETY: the word or its buffer holds this many units, and only `&mut self` changes them.
        unsafe {
            let (start, length) = match self.buffer() {
                Some(buffer) => (buffer.plus(bytes(0)), buffer.view::<Buffer>().length as usize),
                None => (Ptr::to(self).plus(2), self.0 >> 1 & 3),
            };
            debug_assert!(self.buffer().is_none_or(|it| it.view::<Buffer>().references > 0));
            std::slice::from_raw_parts(start.0.cast(), length)
        }
    }
}

impl Clone for Text {
    #[inline(always)]
    fn clone(&self) -> Text {
        if let Some(buffer) = self.buffer() {
            // SAFETY: this string keeps the buffer alive.
            unsafe { buffer.edit::<Buffer>().references += 1 };
        }
        Text(self.0, PhantomData)
    }
}

impl Drop for Text {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        unsafe fn destroy(buffer: Ptr) {
            // SAFETY: the last reference to the buffer is gone, and it was taken with this size.
            unsafe {
                let size = bytes(buffer.view::<Buffer>().capacity as usize);
                refund(size);
                spares::give_back(buffer, size);
            }
        }
        if let Some(buffer) = self.buffer() {
            // SAFETY: this string holds one of the references.
            unsafe {
                buffer.edit::<Buffer>().references -= 1;
                if buffer.view::<Buffer>().references == 0 {
                    destroy(buffer);
                }
            }
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        if self.buffer().is_none() && other.buffer().is_none() {
            return self.0 == other.0;
        }
        let (a, b) = (&**self, &**other);
        // Most strings that are compared are short, and a call of `memcmp` would take longer.
        a.len() == b.len()
            && match a.len() {
                ..=INLINE_UNITS => packed(a) == packed(b),
                4..=8 => {
                    a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk()
                }
                _ => self.0 == other.0 || a == b,
            }
    }
}

impl Eq for Text {}

impl From<&[u16]> for Text {
    #[inline]
    fn from(units: &[u16]) -> Text {
        Text::joined(units, &[], 0)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        if text.is_ascii() {
            return Text::from_fn(text.len(), |at| text.as_bytes()[at].into());
        }
        text.encode_utf16().collect()
    }
}

impl FromIterator<u16> for Text {
    fn from_iter<I: IntoIterator<Item = u16>>(units: I) -> Text {
        Text::from(&*units.into_iter().collect::<SmallVec<[u16; 64]>>())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        char::decode_utf16(self.iter().copied())
            .try_for_each(|decoded| f.write_char(decoded.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::in_use;

    #[test]
    fn appending_leaves_copies_alone_and_frees_everything() {
        let before = in_use();
        let (mut text, mut model, mut copies) = (Text::default(), String::new(), Vec::new());
        for length in 0..40 {
            let piece = "aé𝄞".chars().cycle().take(length % 20).collect::<String>();
            text.push(&Text::from(&*piece));
            model += &piece;
            if length % 3 == 0 {
                copies.push((text.clone(), model.clone()));
            }
        }
        assert!(copies.drain(..).all(|(text, model)| text.to_string() == model));
        drop(text);
        assert_eq!(in_use(), before);
    }

    #[test]
    fn writing_in_place_leaves_copies_alone_and_frees_everything() {
        let (before, mut random) = (in_use(), fastrand::Rng::with_seed(1));
        let (mut text, mut model, mut copies) = (Text::default(), Vec::new(), Vec::new());
        for _ in 0..5000 {
            let longest = [4, 20, 400][random.usize(..3)];
            let units: Vec<u16> = (0..random.usize(..longest)).map(|_| random.u16(..)).collect();
            let (cut, end) = (random.usize(..=units.len()), random.usize(..=model.len()));
            match random.u8(..6) {
                4 if text.try_push(&Text::from(&*units)) => model.extend(units),
                5 if text.try_overwrite(&Text::from(&*units), cut, &units[cut..]) => {
                    model = units[cut..].to_vec();
                }
                0 => {
                    text.overwrite(&units[..cut], &units[cut..]);
                    model = units;
                }
                1 => {
                    let range = random.usize(..=end)..end;
                    text.keep(range.clone());
                    model = model[range].to_vec();
                }
                2 => {
                    text.push(&units);
                    model.extend(units);
                }
                _ => copies.push((text.clone(), model.clone())),
            }
            assert_eq!(*text, *model);
        }
        assert!(copies.drain(..).all(|(text, model)| *text == *model));
        drop(text);
        assert_eq!(in_use(), before);
    }

    #[test]
    fn every_unit_of_every_length_tells_strings_apart() {
        for length in 0..20 {
            let (plain, mut roomy) = (Text::from_fn(length, |_| 1), Text::from("a roomy buffer"));
            roomy.overwrite(&plain, &[]);
            assert!(plain == roomy && plain != Text::from_fn(length + 1, |_| 1));
            for changed in 0..length {
                assert_ne!(roomy, Text::from_fn(length, |at| 1 + u16::from(at == changed)));
            }
        }
    }

    #[test]
    fn floats_print_as_in_rust() {
        let mut random = fastrand::Rng::with_seed(1);
        let any = std::iter::repeat_with(|| f32::from_bits(random.u32(..))).take(20_000);
        let ties = (-64..64).map(|step| step as f32 / 32.0);
        for value in any.chain(ties).chain([-0.0, f32::NAN, f32::NEG_INFINITY]) {
            assert_eq!(Text::from_float(value).to_string(), format!("{value:.4}"));
        }
    }

    #[test]
    fn ints_print_as_in_rust() {
        for value in (-1100..1100).chain([i32::MAX, i32::MIN]) {
            assert_eq!(Text::from_int(value).to_string(), value.to_string());
        }
    }
}
