//! Short texts as numbers, and the hash of any text.

use std::hash::Hasher;

use rustc_hash::FxHasher;

/// A text of up to 23 bytes, packed into three words. It is read in overlapping pieces, so that no
/// loop depends on its length.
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
    /// No text packs to these two, as the low byte of its middle word is never zero.
    pub const UNUSED: Packed = Packed([0; 3]);
    pub const LONG: Packed = Packed([1, 0, 0]);

    #[inline]
    fn new(text: &[u8]) -> Option<Packed> {
        let length = text.len();
        let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
        let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
        let [first, middle, last] = match length {
            0 => [0; 3],
            1..4 => [text[0].into(), u64::from(text[length / 2]) << 8, text[length - 1].into()],
            4..8 => [half(text.first_chunk()?), 0, half(text.last_chunk()?)],
            8..=Packed::LONGEST => {
                [text.first_chunk()?, text[(length - 8) / 2..].first_chunk()?, text.last_chunk()?]
                    .map(word)
            }
            _ => return None,
        };
        // The length overwrites the low byte of the middle word. Nothing is lost, because the first
        // word holds that byte of the text too.
        Some(Packed([first, middle & !0xFF | (length as u64 + 1), last]))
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
        match Packed::new(text.as_bytes()) {
            Some(packed) => Key { text, packed, hash: packed.hash(0) },
            None => Key { text, packed: Packed::LONG, hash: hash_of_long(text.as_bytes(), 0) },
        }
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
