//! Serializes each [`Ident`] as an index into a table that is stored once.
//!
//! serde passes no context, so the table is lent to the current thread for the length of a call.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Ident;

#[derive(Default)]
struct Table {
    idents: Vec<Ident>,
    indices: FxHashMap<Ident, u32>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// Runs `serialize`, and gives the identifiers it wrote in the order of their indices.
pub fn collect<T>(serialize: impl FnOnce() -> T) -> (T, Vec<Ident>) {
    let outer = TABLE.take();
    let result = serialize();
    (result, TABLE.replace(outer).idents)
}

/// Runs `deserialize` with the table that [`collect`] gave.
pub fn provide<T>(idents: Vec<Ident>, deserialize: impl FnOnce() -> T) -> T {
    let outer = TABLE.replace(Table { idents, indices: FxHashMap::default() });
    let result = deserialize();
    TABLE.set(outer);
    result
}

impl Serialize for Ident {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(TABLE.with_borrow_mut(|Table { idents, indices }| {
            *indices.entry(*self).or_insert_with(|| {
                idents.push(*self);
                idents.len() as u32 - 1
            })
        }))
    }
}

impl<'de> Deserialize<'de> for Ident {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let index = u32::deserialize(deserializer)? as usize;
        let ident = TABLE.with_borrow(|table| table.idents.get(index).copied());
        ident.ok_or_else(|| D::Error::custom("a name is not in the table"))
    }
}
