//! Interned identifiers.
//!
//! An id depends on which thread interned its text first. Neither type is therefore `Ord`, and no
//! output may be ordered by id.

use std::fmt;

use crate::{interner, known, numbered};

/// An identifier without its letter case. Identifiers are only ever compared in this form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

/// An identifier as it was spelt. Two spellings of one [`Name`] are different values, so that a
/// change of letter case reaches whatever prints the identifier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ident {
    pub(crate) spelling: u32,
    pub name: Name,
}

impl Name {
    pub fn new(text: &str) -> Name {
        Ident::new(text).name
    }

    /// Returns the usual spelling of a constant in [`known`]. It panics for other names, which have
    /// no usual spelling.
    pub const fn known(self) -> Ident {
        assert!((self.0 as usize) < known::SPELLINGS.len());
        Ident { spelling: self.0, name: self }
    }
}

impl Ident {
    #[inline]
    pub fn new(text: &str) -> Ident {
        interner::intern(text)
    }

    /// Sets each wanted entry of `idents` to what [`Ident::new`] gives for a part of `text`, but more
    /// quickly. Both functions get the entry's index.
    #[doc(hidden)]
    pub fn of_each(
        text: &str,
        idents: &mut [Ident],
        is_wanted: impl Fn(usize) -> bool,
        range: impl Fn(usize) -> std::ops::Range<usize>,
    ) {
        interner::intern_all(text, idents, is_wanted, range)
    }

    /// This keeps the text for ever, which formatting the identifier does not.
    pub fn as_str(self) -> &'static str {
        interner::spelling(self.spelling)
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match numbered::parts(self.spelling) {
            Some((stem, number)) => f.pad(&format!("{stem}_{number}")),
            None => f.pad(self.as_str()),
        }
    }
}

impl fmt::Debug for Ident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&interner::spelling(self.0).to_ascii_lowercase())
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
    fn a_name_with_a_large_number_is_like_any_other() {
        let texts = [
            "Bee_1023",
            "Bee_1024",
            "Bee_2047",
            "Bee_2048",
            "Bee_02048",
            "Bee_+2048",
            "_2048",
            "Bee_2048_2048",
            "Wasp_2048",
            "Bee_4294967295",
            "Bee_4294967296",
        ];
        for (index, text) in texts.into_iter().enumerate() {
            let (ident, upper) = (Ident::new(text), Ident::new(&text.to_uppercase()));
            assert_eq!((ident.as_str(), upper.to_string()), (text, text.to_uppercase()));
            assert_eq!((Ident::new(text), upper.name), (ident, ident.name));
            assert!(texts[..index].iter().all(|other| Name::new(other) != ident.name), "{text}");
        }
    }

    #[test]
    fn known_names_have_their_declared_ids() {
        for (id, text) in known::SPELLINGS.iter().enumerate() {
            assert_eq!(Name::new(&text.to_uppercase()), Name(id as u32), "{text} is listed twice");
        }
    }
}
