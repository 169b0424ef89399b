//! The table of the names that a class declares.
//!
//! A lookup waits for memory most of its time, so the table is laid out to touch few cache lines.

use std::hash::BuildHasher;

use quern_text::Name;
use rustc_hash::FxBuildHasher;

use super::{ItemId, Key};

/// There is a word in the filter for this many slots, which leaves most of its bits clear.
const SLOTS_PER_WORD: usize = 8;

type Slot = Option<(Key, ItemId)>;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct NameTable {
    /// Each name sets two bits of one word. Most lookups miss in most ancestors, and a clear bit says
    /// so without a search of the slots.
    filter: Box<[u64]>,
    /// Open addressing. At least a quarter of the slots are free.
    slots: Box<[Slot]>,
    count: usize,
}

impl NameTable {
    /// Makes room for `more` names.
    pub fn reserve(&mut self, more: usize) {
        let needed = (self.count + more).div_ceil(3) * 4;
        if needed <= self.slots.len() {
            return;
        }
        let size = needed.max(self.slots.len() * 2);
        let filter = vec![0; size.div_ceil(SLOTS_PER_WORD)].into();
        let larger = NameTable { filter, slots: vec![None; size].into(), count: 0 };
        for &(key, id) in std::mem::replace(self, larger).slots.iter().flatten() {
            self.insert(key, id);
        }
    }

    /// Gives the item that the key now names, which is an earlier one if the name was taken.
    pub fn insert(&mut self, key: Key, id: ItemId) -> ItemId {
        self.reserve(1);
        let (word, bits) = self.filter_bits(key);
        self.filter[word] |= bits;
        let slot = &mut self.slots[self.position(key)];
        self.count += usize::from(slot.is_none());
        slot.get_or_insert((key, id)).1
    }

    /// Inlined into a loop over ancestors, this hashes the name once for all of them.
    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<ItemId> {
        let (word, bits) = self.filter_bits(key);
        if self.filter.get(word)? & bits != bits {
            return None;
        }
        Some(self.slots[self.position(key)]?.1)
    }

    /// The slot that has the key, or else the one that would get it.
    #[inline(always)]
    fn position(&self, key: Key) -> usize {
        let (name, qualifier) = parts(key);
        let mut position = scaled(hash(name).wrapping_add(qualifier), self.slots.len());
        while self.slots[position].is_some_and(|(taken, _)| taken != key) {
            position = if position + 1 == self.slots.len() { 0 } else { position + 1 };
        }
        position
    }

    #[inline(always)]
    fn filter_bits(&self, key: Key) -> (usize, u64) {
        let hash = hash(parts(key).0);
        (scaled(hash, self.filter.len()), 1 << (hash % 64) | 1 << (hash / 64 % 64))
    }
}

/// The name in a key, and a hash of the state or overload that tells it from its namesakes.
#[inline(always)]
fn parts(key: Key) -> (Name, u32) {
    match key {
        Key::Value(name)
        | Key::Type(name)
        | Key::EnumValue(name)
        | Key::Function(name)
        | Key::State(name) => (name, 0),
        Key::StateFunction(state, name) | Key::StateLocal(state, name) => (name, hash((state, 0))),
        Key::Operator(name, overload) => (name, hash(overload)),
    }
}

/// The upper bits choose the slot, and those of a plain Fx hash are alike for evenly spaced ids.
#[inline(always)]
fn hash(value: impl std::hash::Hash) -> u32 {
    (FxBuildHasher.hash_one(value).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

/// Spreads hashes evenly over the numbers below `size`.
#[inline(always)]
fn scaled(hash: u32, size: usize) -> usize {
    ((u64::from(hash) * size as u64) >> 32) as usize
}
