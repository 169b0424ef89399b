//! The table behind [`Ident`]. Compiling a game looks up millions of identifiers, so a lookup tries
//! its thread's recent ones, then an index that takes no lock, and only then the maps.

mod index;
mod packed;

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::num::NonZero;
use std::ops::{BitOr, Range};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::{Ident, Name, known, numbered};
use index::Index;
use packed::{Key, Packed, case_blind_hash};

pub(crate) fn intern(text: &str) -> Ident {
    RECENT.with_borrow_mut(|recent| recent.find(Key::new(text)))
}

/// Interns a text as it is, even if it ends in a large number.
pub(crate) fn intern_whole(text: &str) -> Ident {
    INTERNER.find(text, Key::new(text).hash)
}

/// Interns many parts of a text. Most of a lookup's time is spent waiting for memory, so this takes a batch
/// of them through each stage together, and their waits overlap.
pub(crate) fn intern_all(
    text: &str,
    idents: &mut [Ident],
    is_wanted: impl Fn(usize) -> bool,
    range: impl Fn(usize) -> Range<usize>,
) {
    // Whether a part is wanted, or known, is hard to predict. So no branch depends on either.
    RECENT.with_borrow_mut(|recent| {
        let (mut hashes, mut missed_hashes) = ([0; BATCH], [0; BATCH]);
        for (first, idents) in (0..).step_by(BATCH).zip(idents.chunks_mut(BATCH)) {
            let positions = 0..idents.len();
            let wanted = positions.rfold(0, |set, at| set << 1 | u64::from(is_wanted(first + at)));
            let mut missed = 0;
            for at in members(wanted) {
                let (packed, hash) = Packed::of_part(text.as_bytes(), range(first + at));
                let (known, ident) = *recent.slot(hash);
                (idents[at], hashes[at % BATCH]) = (ident, hash);
                missed |= u64::from(known != packed) << at;
            }
            if missed == 0 {
                continue;
            }
            let missed_hashes = &mut missed_hashes[..missed.count_ones() as usize];
            missed_hashes.iter_mut().zip(members(missed)).for_each(|(it, at)| *it = hashes[at]);
            INTERNER.touch(missed_hashes);
            for at in members(missed) {
                let range = range(first + at);
                let (packed, hash) = Packed::of_part(text.as_bytes(), range.clone());
                idents[at] = recent.find(Key { text: &text[range], packed, hash });
            }
        }
    });
}

/// The positions of the bits that are set.
#[inline]
fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = NonZero::new(set)?.trailing_zeros();
        set &= set - 1;
        Some(lowest as usize)
    })
}

#[inline]
pub(crate) fn spelling(id: u32) -> &'static str {
    #[cold]
    fn spell_out(stem: Ident, number: u32) -> u32 {
        intern_whole(&format!("{stem}_{number}")).spelling
    }
    let whole = numbered::parts(id).map_or(id, |(stem, number)| spell_out(stem, number));
    // The known spellings have their ids before the interner is made.
    SPELLINGS.0.get(whole as usize).map_or_else(|| known::SPELLINGS[whole as usize], |it| it.text)
}

const BATCH: usize = u64::BITS as usize;
const RECENT_BITS: u32 = 12;

/// A thread's cache of short identifiers. Most repeat within a file.
struct Recent(Box<[(Packed, Ident); 1 << RECENT_BITS]>);

thread_local! {
    static RECENT: RefCell<Recent> =
        RefCell::new(Recent(Box::new([(Packed::UNUSED, known::NONE.known()); _])));
}

impl Recent {
    #[inline(always)]
    fn slot(&mut self, hash: u32) -> &mut (Packed, Ident) {
        &mut self.0[(hash >> (32 - RECENT_BITS)) as usize]
    }

    #[inline(always)]
    fn find(&mut self, key: Key) -> Ident {
        let (packed, ident) = *self.slot(key.hash);
        if packed == key.packed { ident } else { self.fetch(key) }
    }

    #[inline(always)]
    fn fetch(&mut self, key: Key) -> Ident {
        let whole = || INTERNER.find(key.text, key.hash);
        let ident = numbered::find(key.text, || whole().spelling).unwrap_or_else(whole);
        if key.packed != Packed::LONG {
            *self.slot(key.hash) = (key.packed, ident);
        }
        ident
    }
}

static INTERNER: LazyLock<Interner> = LazyLock::new(|| {
    let names = DashMap::with_capacity_and_hasher(index::FIRST_SIZE / 3, FxBuildHasher);
    let interner = Interner { names, index: Apart::default(), others: DashMap::default() };
    for text in known::SPELLINGS {
        interner.add(text, Key::new(text).hash);
    }
    interner
});

static SPELLINGS: Apart<boxcar::Vec<Spelling>> = Apart(boxcar::Vec::new());

/// The tables that all threads share. A [`Name`] has the id of the first of its spellings to be
/// interned.
struct Interner {
    index: Apart<Index>,
    names: DashMap<CaseBlind, (), FxBuildHasher>,
    /// All but the first spelling of each name.
    others: DashMap<&'static str, u32, FxBuildHasher>,
}

/// Keeps a value off the cache lines of its neighbours, so that writes to one do not slow reads of
/// the other.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

struct Spelling {
    text: &'static str,
    /// It is set before the spelling is added to the index.
    name: AtomicU32,
}

impl Interner {
    /// Brings what [`Interner::find`] will read for these hashes into the processor's cache. It
    /// overwrites them.
    fn touch(&self, hashes: &mut [u32]) {
        let text = |id: &u32| SPELLINGS.0[*id as usize].text;
        hashes.iter_mut().for_each(|hash| *hash = self.index.0.guess(*hash));
        black_box(hashes.iter().filter_map(|id| text(id).bytes().next()).fold(0, BitOr::bitor));
    }

    fn find(&self, text: &str, hash: u32) -> Ident {
        let known = self.index.0.ids(hash).find_map(|spelling| {
            let entry = &SPELLINGS.0[spelling as usize];
            (entry.text == text).then(|| Ident { spelling, name: Name(entry.name.load(Relaxed)) })
        });
        known.unwrap_or_else(|| self.add(Box::leak(text.into()), hash))
    }

    /// The maps have the last word, since two threads may add one text at once. The entry of the
    /// later one then stays unused.
    #[inline(never)]
    fn add(&self, text: &'static str, hash: u32) -> Ident {
        let (spellings, index) = (&SPELLINGS.0, &self.index.0);
        let id = spellings.push(Spelling { text, name: AtomicU32::new(0) }) as u32;
        index.make_room_for(id);
        let name =
            self.names.entry(CaseBlind { id, hash: case_blind_hash(text) }).or_default().key().id;
        let is_first = name == id || spellings[name as usize].text == text;
        let spelling = if is_first { name } else { *self.others.entry(text).or_insert(id) };
        spellings[spelling as usize].name.store(name, Relaxed);
        index.add(hash, spelling);
        Ident { spelling, name: Name(name) }
    }
}

/// A spelling that equals the same letters in any case.
struct CaseBlind {
    id: u32,
    hash: u32,
}

impl PartialEq for CaseBlind {
    fn eq(&self, other: &Self) -> bool {
        let text = |it: &CaseBlind| SPELLINGS.0[it.id as usize].text;
        self.hash == other.hash && text(self).eq_ignore_ascii_case(text(other))
    }
}

impl Eq for CaseBlind {}

impl Hash for CaseBlind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.hash);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_every_length_tells_texts_apart() {
        for length in 0..40 {
            let plain = "q".repeat(length);
            assert_eq!(intern(&plain).as_str(), plain);
            for at in 0..length {
                let with = |letter| format!("{}{letter}{}", &plain[..at], &plain[at + 1..]);
                assert_ne!(intern(&with('r')).name, intern(&plain).name);
                assert_eq!(intern(&with('Q')).name, intern(&plain).name);
                assert_eq!(intern(&with('Q')).as_str(), with('Q'));
            }
        }
    }

    #[test]
    fn the_spellings_of_one_name_do_not_crowd_one_place_of_the_index() {
        for word in ["millstones", "amillstonethatistoolongtobepacked"] {
            let spelt = |capitals: u32| -> String {
                let letter = |(at, letter): (usize, char)| match capitals >> (at % 10) & 1 {
                    0 => letter,
                    _ => letter.to_ascii_uppercase(),
                };
                word.chars().enumerate().map(letter).collect()
            };
            assert!((0..1024).all(|it| intern(&spelt(it)).name == intern(word).name));
            assert!(INTERNER.index.0.ids(Key::new(word).hash).count() <= 2);
        }
    }

    #[test]
    fn a_batch_gives_what_single_lookups_give() {
        let words = ["", "Mill", "MILL", "Mill_4096", "AMillstoneThatIsTooLongToBePacked"];
        let text = |number: usize| {
            format!("{}{}", words[number % 5], ["", "s"][number / 5 % 2].repeat(number / 40))
        };
        let texts: Vec<String> = (0..600).map(text).collect();
        let start = |index: usize| texts[..index].iter().map(String::len).sum();
        let range = |index| start(index)..start(index + 1);
        let mut idents = vec![known::NONE.known(); texts.len()];
        intern_all(&texts.concat(), &mut idents, |index| index % 7 > 0, range);
        for (index, (ident, text)) in idents.into_iter().zip(&texts).enumerate() {
            let text = if index % 7 > 0 { text } else { "None" };
            assert_eq!((ident, ident.as_str()), (intern(text), text));
        }
    }

    #[test]
    fn threads_agree_on_every_id_while_the_index_grows() {
        let spellings = |number: u32| {
            let text = format!("Sack{}Of{number}Grain", "Big".repeat(number as usize % 8));
            [intern(&text), intern(&text.to_uppercase())]
        };
        let all = || (0..10_000).map(spellings).collect::<Vec<_>>();
        let found = std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(all)).map(|thread| thread.join().unwrap())
        });
        assert!(found.iter().all(|ids| *ids == all()));
        assert!(found[0].iter().all(|[mixed, upper]| mixed.name == upper.name && mixed != upper));
        assert_eq!(found[0][9999][1].as_str(), "SACKBIGBIGBIGBIGBIGBIGBIGOF9999GRAIN");
    }
}
