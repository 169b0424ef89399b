//! The `.qpk` file: a header of 16 bytes, a table of names, and the classes in postcard encoding.

use std::cell::Cell;
use std::sync::Arc;

use quern_text::{Ident, name_table};
use serde::{Deserialize, Deserializer, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Body, BodyRef, ClassDecl, Defaults};

pub const FORMAT_VERSION: u32 = 1;
const MAGIC: &[u8; 4] = b"QPK\0";
const HEADER_LENGTH: usize = 16;
/// Deeper than the compiler reads, and shallow enough for any thread's stack.
const MAX_VALUE_DEPTH: u32 = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub name: Ident,
    /// Sorted by lower-cased name.
    pub classes: Vec<CompiledClass>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompiledClass {
    pub declaration: Arc<ClassDecl>,
    pub defaults: Arc<Defaults>,
    pub bodies: Vec<(BodyRef, Body)>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PackageError {
    #[error("it is not a quern package")]
    NotAPackage,
    #[error(
        "it has format version {0} and this quern reads version {FORMAT_VERSION}: upgrade quern, or build the package again"
    )]
    UnknownVersion(u32),
    #[error("it is damaged ({0}): build it again")]
    Damaged(&'static str),
}

impl Package {
    pub fn to_bytes(&self) -> Vec<u8> {
        const INFALLIBLE: &str = "a vector takes whatever is written";
        let (classes, names) = name_table::collect(|| postcard::to_stdvec(self).expect(INFALLIBLE));
        let names: Vec<&str> = names.into_iter().map(Ident::as_str).collect();
        let mut payload = postcard::to_stdvec(&names).expect(INFALLIBLE);
        payload.extend_from_slice(&classes);
        seal(&payload)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Package, PackageError> {
        let header = bytes.strip_prefix(MAGIC).ok_or(PackageError::NotAPackage)?;
        let cut_short = PackageError::Damaged("it is cut short");
        let (version, rest) = header.split_first_chunk().ok_or(cut_short.clone())?;
        let (checksum, payload) = rest.split_first_chunk().ok_or(cut_short)?;
        let version = u32::from_le_bytes(*version);
        if version != FORMAT_VERSION {
            return Err(PackageError::UnknownVersion(version));
        }
        if u64::from_le_bytes(*checksum) != xxh3_64(payload) {
            return Err(PackageError::Damaged("its checksum does not match"));
        }
        let malformed = |_| PackageError::Damaged("its contents are malformed");
        let (names, classes): (Vec<&str>, _) =
            postcard::take_from_bytes(payload).map_err(malformed)?;
        let names = names.into_iter().map(Ident::new).collect();
        name_table::provide(names, || postcard::from_bytes(classes)).map_err(malformed)
    }
}

/// Puts the header before a payload.
pub fn seal(payload: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(HEADER_LENGTH + payload.len());
    bytes.extend_from_slice(MAGIC);
    bytes.extend_from_slice(&FORMAT_VERSION.to_le_bytes());
    bytes.extend_from_slice(&xxh3_64(payload).to_le_bytes());
    bytes.extend_from_slice(payload);
    bytes
}

/// Deserializes a recursive part, refusing a file that would overflow the stack.
pub(crate) fn nested<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    if DEPTH.get() == MAX_VALUE_DEPTH {
        return Err(serde::de::Error::custom("a value is nested too deeply"));
    }
    DEPTH.set(DEPTH.get() + 1);
    let value = T::deserialize(deserializer);
    DEPTH.set(DEPTH.get() - 1);
    value
}
