//! Reads numbers, strings, names, references and tags from a part of a package.

use std::borrow::Cow;

use encoding_rs::UTF_16LE;
use encoding_rs::mem::decode_latin1;
use quern_text::{Ident, known};

use super::{Error, Package, Result};
use crate::fields::Tag;
use crate::{Kind, Object};

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    package: &'a Package,
    bytes: &'a [u8],
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        pub fn $number(&mut self) -> Result<$number> {
            let (first, rest) = self.bytes.split_first_chunk().ok_or(Self::OVERRUN)?;
            self.bytes = rest;
            Ok($number::from_le_bytes(*first))
        }
    )*};
}

impl<'a> Cursor<'a> {
    const OVERRUN: Error = Error::Damaged("a table or an object ends too soon");

    pub(super) fn new(package: &'a Package, bytes: &'a [u8]) -> Self {
        Cursor { package, bytes }
    }

    pub fn package(&self) -> &'a Package {
        self.package
    }

    /// The bytes that have not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.bytes
    }

    numbers!(u8 u16 u32 u64 i32 f32);

    /// Splits off the next `size` bytes.
    pub fn take(&mut self, size: usize) -> Result<Cursor<'a>> {
        let bytes = self.bytes.split_off(..size).ok_or(Self::OVERRUN)?;
        Ok(Cursor { bytes, ..*self })
    }

    /// The length of a list, whose items each take at least a byte.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.u32()? as usize;
        if count <= self.bytes.len() { Ok(count) } else { Err(Self::OVERRUN) }
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub fn string(&mut self) -> Result<String> {
        self.text().map(Cow::into_owned)
    }

    /// A positive length counts Latin-1 bytes and a negative one UTF-16 units, with a final zero.
    pub(super) fn text(&mut self) -> Result<Cow<'a, str>> {
        const ENDLESS: Error = Error::Damaged("a string has no end");
        let length = self.i32()?;
        Ok(match length.unsigned_abs() as usize {
            0 => Cow::Borrowed(""),
            bytes if length > 0 => {
                decode_latin1(self.take(bytes)?.bytes.strip_suffix(&[0]).ok_or(ENDLESS)?)
            }
            units => {
                let bytes = self.take(units.saturating_mul(2))?.bytes;
                UTF_16LE.decode_without_bom_handling(bytes.strip_suffix(&[0, 0]).ok_or(ENDLESS)?).0
            }
        })
    }

    pub fn name(&mut self) -> Result<Ident> {
        let name = self.package.names.get(self.u32()? as usize);
        match (*name.ok_or(Error::Damaged("a name lies outside its table"))?, self.u32()?) {
            (name, 0) => Ok(name),
            (name, number) => Ok(Ident::new(&format!("{name}_{}", number - 1))),
        }
    }

    /// A name, unless it is `None`.
    pub fn optional_name(&mut self) -> Result<Option<Ident>> {
        Ok(Some(self.name()?).filter(|name| name.name != known::NONE))
    }

    pub fn reference(&mut self) -> Result<Option<Object>> {
        self.package.reference(self.i32()?)
    }

    /// A reference that cannot be empty.
    pub fn object(&mut self) -> Result<Object> {
        self.reference()?.ok_or(Error::Damaged("a declaration lacks its type"))
    }

    /// The next tag and its value, or `None` after the last of a list.
    pub fn tag(&mut self) -> Result<Option<(Tag, Cursor<'a>)>> {
        let Some(name) = self.optional_name()? else { return Ok(None) };
        let kind = Kind::named(self.name()?).filter(|kind| kind.is_property());
        let kind = kind.ok_or(Error::Damaged("a value has an unknown type"))?;
        let (size, index) = (self.u32()? as usize, self.u32()?);
        let has_type_name = matches!(kind, Kind::StructProperty | Kind::ByteProperty);
        let type_name = if has_type_name { self.optional_name()? } else { None };
        // The byte of a bool is not counted in its size.
        let value = self.take(if kind == Kind::BoolProperty { 1 } else { size })?;
        Ok(Some((Tag { name, kind, index, type_name }, value)))
    }

    /// The value of a delegate: its object, which is `None` for the holder itself, and its function.
    pub fn delegate(&mut self) -> Result<(Option<Object>, Option<Ident>)> {
        let value = (self.reference()?, self.optional_name()?);
        if self.package.version.has_wide_properties() {
            self.u32()?;
        }
        Ok(value)
    }
}
