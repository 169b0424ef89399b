//! Finds the ids that have a hash, without a lock.
//!
//! So several lookups can be under way at once. The index may lack an id that was added while it grew.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

/// A small mod and the names of its game's classes fit without growing.
pub const FIRST_SIZE: usize = 1 << 15;

/// Open addressing. A slot holds a hash in its upper half and one more than an id in its lower half.
type Table = Box<[AtomicU64]>;

/// Each table has twice the size of the one before. Old ones stay, as a thread may still read them.
#[derive(Default)]
pub struct Index {
    tables: [OnceLock<Table>; 22],
    current: AtomicUsize,
}

impl Index {
    #[inline]
    pub fn ids(&self, hash: u32) -> impl Iterator<Item = u32> {
        let entries = slots(self.table(), hash).map(|slot| slot.load(Ordering::Acquire));
        entries
            .take_while(|&entry| entry != 0)
            .filter(move |entry| (entry >> 32) as u32 == hash)
            .map(|entry| entry as u32 - 1)
    }

    /// The id in the first slot for a hash if it has that hash, or else zero.
    #[inline]
    pub fn guess(&self, hash: u32) -> u32 {
        let first = slots(self.table(), hash).next().map_or(0, |it| it.load(Ordering::Acquire));
        if (first >> 32) as u32 == hash { (first as u32).saturating_sub(1) } else { 0 }
    }

    pub fn add(&self, hash: u32, id: u32) {
        put(self.table(), u64::from(hash) << 32 | u64::from(id + 1));
    }

    /// Keeps the table at most half full. It must be told of each id once, when that is given out.
    pub fn make_room_for(&self, id: u32) {
        let count = id as usize;
        if count < FIRST_SIZE / 2 || !count.is_power_of_two() {
            return;
        }
        let (generation, larger) = ((count * 4 / FIRST_SIZE).ilog2() as usize, empty(count * 4));
        let entries = self.table().iter().map(|slot| slot.load(Ordering::Acquire));
        entries.filter(|&entry| entry != 0).for_each(|entry| put(&larger, entry));
        self.tables[generation].get_or_init(|| larger);
        self.current.fetch_max(generation, Ordering::AcqRel);
    }

    #[inline]
    fn table(&self) -> &Table {
        self.tables[self.current.load(Ordering::Acquire)].get_or_init(|| empty(FIRST_SIZE))
    }
}

fn empty(size: usize) -> Table {
    (0..size).map(|_| AtomicU64::new(0)).collect()
}

/// Each slot of the table, starting with the one that is best for a hash.
#[inline]
fn slots(table: &[AtomicU64], hash: u32) -> impl Iterator<Item = &AtomicU64> {
    (0..table.len()).map(move |step| &table[(hash as usize + step) & (table.len() - 1)])
}

fn put(table: &[AtomicU64], entry: u64) {
    let claim = |slot: &AtomicU64| {
        slot.load(Ordering::Relaxed) == 0
            && slot.compare_exchange(0, entry, Ordering::Release, Ordering::Relaxed).is_ok()
    };
    // A table is full only while another thread makes the next one.
    _ = slots(table, (entry >> 32) as u32).any(claim);
}
