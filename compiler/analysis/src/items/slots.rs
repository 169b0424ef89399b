//! The table of the names that a class declares.

use quern_text::Name;
use rustc_hash::FxHashMap;

use super::{Key, Slot};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Slots {
    /// A bit for each name. A lookup passes most ancestors by, and this spares it their tables.
    filter: [u64; 8],
    table: FxHashMap<Key, Slot>,
}

impl Slots {
    pub fn reserve(&mut self, count: usize) {
        self.table.reserve(count);
    }

    /// Gives the slot that the key has, which is an earlier one if it was taken.
    pub fn insert(&mut self, key: Key, slot: Slot) -> Slot {
        let (word, bit) = filter_bit(key);
        self.filter[word] |= bit;
        *self.table.entry(key).or_insert(slot)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Slot> {
        let (word, bit) = filter_bit(key);
        if self.filter[word] & bit == 0 { None } else { self.table.get(&key).copied() }
    }
}

#[inline]
fn filter_bit(key: Key) -> (usize, u64) {
    let name: Name = match key {
        Key::Value(name)
        | Key::Type(name)
        | Key::EnumValue(name)
        | Key::Function(name)
        | Key::StateFunction(_, name)
        | Key::State(name) => name,
    };
    let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name) as usize;
    (hash / 64 % 8, 1 << (hash % 64))
}
