//! The table of the names that a class declares.

use quern_text::Name;
use rustc_hash::FxHashMap;

use super::{ItemId, Key};

/// The classes at the top of a game's tree declare some 600 names each, which must leave most bits clear.
const FILTER_WORDS: usize = 64;

#[derive(Debug, PartialEq)]
pub(crate) struct NameTable {
    /// Each name sets two bits here. Most lookups miss in most ancestors, and a clear bit says so
    /// without a search of the table.
    filter: [u64; FILTER_WORDS],
    table: FxHashMap<Key, ItemId>,
}

impl Default for NameTable {
    fn default() -> NameTable {
        NameTable { filter: [0; FILTER_WORDS], table: FxHashMap::default() }
    }
}

impl NameTable {
    pub fn reserve(&mut self, count: usize) {
        self.table.reserve(count);
    }

    /// Gives the item that the key now names, which is an earlier one if the name was taken.
    pub fn insert(&mut self, key: Key, id: ItemId) -> ItemId {
        let (word, bits) = filter_bits(key);
        self.filter[word] |= bits;
        *self.table.entry(key).or_insert(id)
    }

    /// Inlined into a loop over ancestors, this hashes the name once for all of them.
    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<ItemId> {
        let (word, bits) = filter_bits(key);
        if self.filter[word] & bits != bits { None } else { self.search(key) }
    }

    #[inline(never)]
    fn search(&self, key: Key) -> Option<ItemId> {
        self.table.get(&key).copied()
    }
}

#[inline(always)]
fn filter_bits(key: Key) -> (usize, u64) {
    let name: Name = match key {
        Key::Value(name)
        | Key::Type(name)
        | Key::EnumValue(name)
        | Key::Function(name)
        | Key::StateFunction(_, name)
        | Key::StateLocal(_, name)
        | Key::Operator(name, _)
        | Key::State(name) => name,
    };
    let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name) as usize;
    (hash / 64 % FILTER_WORDS, 1 << (hash % 64) | 1 << (hash / 4096 % 64))
}
