//! Interned identifiers.
//!
//! Ids depend on which thread came first, so neither type is `Ord` and no output may follow them.

use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::known;

/// An identifier without its letter case: the only way that identifiers are compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

/// An identifier as it was spelt. Two spellings of one [`Name`] are different values, so that a
/// change of letter case reaches whatever prints the identifier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ident {
    spelling: u32,
    pub name: Name,
}

impl Name {
    pub fn new(text: &str) -> Name {
        Ident::new(text).name
    }

    /// The usual spelling of a constant in [`known`]. Other names have no spelling of their own.
    pub const fn known(self) -> Ident {
        assert!((self.0 as usize) < known::SPELLINGS.len());
        Ident { spelling: self.0, name: self }
    }
}

impl Ident {
    pub fn new(text: &str) -> Ident {
        if text.len() > Recent::LONGEST {
            return INTERNER.intern(text);
        }
        let mut padded = [0; Recent::LONGEST + 1];
        padded[..text.len()].copy_from_slice(text.as_bytes());
        padded[Recent::LONGEST] = text.len() as u8 + 1;
        let slot = FxBuildHasher.hash_one(text.as_bytes()) as usize % Recent::SLOTS;
        RECENT.with_borrow_mut(|recent| {
            let recent = &mut recent[slot];
            if recent.padded != padded {
                *recent = Recent { padded, ident: INTERNER.intern(text) };
            }
            recent.ident
        })
    }

    pub fn as_str(self) -> &'static str {
        INTERNER.spellings[self.spelling as usize]
    }
}

/// Most identifiers repeat within a file. A small table for each thread, with the text in its
/// slots, spares them the shared map's lock and its cache misses.
#[derive(Clone)]
struct Recent {
    /// The text, zeros, and one more than its length.
    padded: [u8; Recent::LONGEST + 1],
    ident: Ident,
}

impl Recent {
    const LONGEST: usize = 23;
    const SLOTS: usize = 4096;
    const EMPTY: Recent = Recent { padded: [0; Recent::LONGEST + 1], ident: known::NONE.known() };
}

thread_local! {
    static RECENT: RefCell<Vec<Recent>> = RefCell::new(vec![Recent::EMPTY; Recent::SLOTS]);
}

static INTERNER: LazyLock<Interner> = LazyLock::new(|| {
    let interner = Interner::default();
    for text in known::SPELLINGS {
        interner.intern(text);
    }
    interner
});

#[derive(Default)]
struct Interner {
    spellings: boxcar::Vec<&'static str>,
    idents: DashMap<&'static str, Ident, FxBuildHasher>,
    /// The first spelling of a name lends it its id.
    names: DashMap<CaseBlind<'static>, Name, FxBuildHasher>,
}

impl Interner {
    fn intern(&self, text: &str) -> Ident {
        if let Some(ident) = self.idents.get(text) {
            return *ident;
        }
        let text: &'static str = Box::leak(text.into());
        *self.idents.entry(text).or_insert_with(|| {
            let spelling = self.spellings.push(text) as u32;
            Ident { spelling, name: *self.names.entry(CaseBlind(text)).or_insert(Name(spelling)) }
        })
    }
}

struct CaseBlind<'a>(&'a str);

impl PartialEq for CaseBlind<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(other.0)
    }
}

impl Eq for CaseBlind<'_> {}

impl std::hash::Hash for CaseBlind<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        for chunk in self.0.as_bytes().chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            // This bit is all that tells a capital from a small letter.
            state.write_u64(u64::from_le_bytes(word) | 0x2020_2020_2020_2020);
        }
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Ident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&INTERNER.spellings[self.0 as usize].to_ascii_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_share_a_name_and_keep_their_case() {
        let (upper, lower) = (Ident::new("MillStone"), Ident::new("millstone"));
        assert_eq!(upper.name, lower.name);
        assert_ne!(upper, lower);
        assert_eq!((upper.as_str(), lower.as_str()), ("MillStone", "millstone"));
        assert_ne!(Name::new("a_"), Name::new("a\x7f"));
    }

    #[test]
    fn known_names_have_their_declared_ids() {
        for (id, text) in known::SPELLINGS.iter().enumerate() {
            assert_eq!(Name::new(&text.to_uppercase()), Name(id as u32), "{text} is listed twice");
            assert_eq!(known::find(&text.to_uppercase()), Some(Name(id as u32)));
            assert_eq!(known::find(&format!("{text}_")), None);
        }
    }
}
