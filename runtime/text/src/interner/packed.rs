//! Short texts as numbers, and the hash of any text.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

/// A text of up to 23 bytes in three words: its bytes, then zeros, and last one more than its length.
#[derive(Clone, Copy, Eq)]
pub struct Packed([u64; 3]);

impl PartialEq for Packed {
    /// A derived comparison would load two words at once, and wait for the stores that made them.
    #[inline(always)]
    fn eq(&self, other: &Packed) -> bool {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        (a ^ x) | (b ^ y) | (c ^ z) == 0
    }
}

impl Packed {
    const LONGEST: usize = 23;
    /// No text packs to these two, as its last byte is never zero.
    pub const UNUSED: Packed = Packed([0; 3]);
    pub const LONG: Packed = Packed([1, 0, 0]);

    #[inline]
    fn new(text: &[u8]) -> Option<Packed> {
        let length = text.len();
        let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
        let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
        // The end is read in a piece that overlaps the one before, so that no loop is needed.
        let rest = || Some(word(text.last_chunk()?) >> 8 >> (56 - length % 8 * 8));
        let words = match length {
            0..4 => [text.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0, 0],
            4..8 => {
                [half(text.first_chunk()?) | half(text.last_chunk()?) << (length * 8 - 32), 0, 0]
            }
            8..16 => [word(text.first_chunk()?), rest()?, 0],
            16..=Packed::LONGEST => {
                [word(text.first_chunk()?), word(text[8..].first_chunk()?), rest()?]
            }
            _ => return None,
        };
        Some(Packed::with_length(words, length))
    }

    #[inline(always)]
    fn with_length([first, middle, last]: [u64; 3], length: usize) -> Packed {
        Packed([first, middle, last | (length as u64 + 1) << 56])
    }

    /// What [`Key::new`] gives for a part of a text. It reads past the part and masks the excess,
    /// so that no branch depends on the length of a short one.
    #[inline(always)]
    pub fn of_part(text: &[u8], part: Range<usize>) -> (Packed, u32) {
        static MASKS: [[u8; 24]; 2] = [[0xFF; 24], [0; 24]];
        let length = part.end - part.start;
        let (Some(bytes), 0..=Packed::LONGEST) = (text[part.start..].first_chunk::<24>(), length)
        else {
            return Packed::with_hash(&text[part]);
        };
        let masks = &MASKS.as_flattened()[24 - length..];
        let word = |bytes: &[u8], index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let masked = |index| word(bytes, index) & word(masks, index);
        let packed = Packed::with_length([masked(0), masked(1), masked(2)], length);
        (packed, packed.hash(0))
    }

    #[inline(always)]
    fn with_hash(text: &[u8]) -> (Packed, u32) {
        match Packed::new(text) {
            Some(packed) => (packed, packed.hash(0)),
            None => (Packed::LONG, hash_of_long(text, 0)),
        }
    }

    #[inline]
    fn hash(self, ignored_bits: u64) -> u32 {
        let [first, middle, last] = self.0.map(|word| word | ignored_bits);
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let mixed = fold(first ^ 0x9E37_79B9_7F4A_7C15, middle ^ 0xC2B2_AE3D_27D4_EB4F)
            ^ fold(last, 0xD6E8_FEB8_6659_FD93);
        (mixed >> 32) as u32
    }
}

/// In each byte, the one bit in which an ASCII capital differs from its small letter.
const CASE_BITS: u64 = 0x2020_2020_2020_2020;

/// A text with what a lookup needs of it.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub text: &'a str,
    /// It is [`Packed::LONG`] for a text that is too long.
    pub packed: Packed,
    pub hash: u32,
}

impl Key<'_> {
    #[inline(always)]
    pub fn new(text: &str) -> Key<'_> {
        let (packed, hash) = Packed::with_hash(text.as_bytes());
        Key { text, packed, hash }
    }
}

/// A hash that is the same for each letter case.
pub fn case_blind_hash(text: &str) -> u32 {
    let bytes = text.as_bytes();
    Packed::new(bytes).map_or_else(|| hash_of_long(bytes, CASE_BITS), |it| it.hash(CASE_BITS))
}

fn hash_of_long(text: &[u8], ignored_bits: u64) -> u32 {
    let mut hasher = FxHasher::default();
    for &word in text.as_chunks().0.iter().chain(text.last_chunk()) {
        hasher.write_u64(u64::from_le_bytes(word) | ignored_bits);
    }
    hasher.finish() as u32
}
