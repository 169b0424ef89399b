//! Interned identifiers.
//!
//! Ids depend on which thread came first, so neither type is `Ord` and no output may follow them.

use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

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
        // Most identifiers repeat, and a table for each thread spares them the shared map's lock.
        SEEN.with_borrow_mut(|seen| {
            if let Some(&ident) = seen.get(text) {
                return ident;
            }
            let ident = INTERNER.intern(text);
            seen.insert(ident.as_str(), ident);
            ident
        })
    }

    pub fn as_str(self) -> &'static str {
        INTERNER.spellings[self.spelling as usize]
    }
}

thread_local! {
    static SEEN: RefCell<FxHashMap<&'static str, Ident>> = RefCell::default();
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
    /// Every spelling of a name, the first of which lends the name its id.
    by_name: DashMap<CaseBlind<'static>, Spellings, FxBuildHasher>,
}

struct Spellings {
    first: u32,
    others: Vec<u32>,
}

impl Interner {
    fn intern(&self, text: &str) -> Ident {
        let text: &'static str = Box::leak(text.into());
        let store = || self.spellings.push(text) as u32;
        let mut entry = self
            .by_name
            .entry(CaseBlind(text))
            .or_insert_with(|| Spellings { first: store(), others: Vec::new() });
        let name = Name(entry.first);
        let mut all = std::iter::once(&entry.first).chain(&entry.others).copied();
        let spelling = all.find(|&id| self.spellings[id as usize] == text).unwrap_or_else(|| {
            let id = store();
            entry.others.push(id);
            id
        });
        Ident { spelling, name }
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
        }
    }
}
