//! Reads a package. The tables are read at once, and each object when it is asked for.
//!
//! No input makes this panic. Every count is held against the bytes that are left, and every chain
//! of references is bounded.

mod bodies;
mod container;
mod cursor;
mod script;

use std::io::{Read, Seek};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

pub use container::{Extent, MAX_BYTES, version};
pub use cursor::Cursor;
pub use script::{Expr, Operand, Operation};

use crate::fields::{Body, Field};
use crate::flags::{ObjectBits, PackageBits};
use crate::{ClassName, Kind, Object, Version};

/// No real path has a tenth as many parts. The limit ends a cycle of outers.
const MAX_PATH_PARTS: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(String),
    #[error("it is not an Unreal package")]
    NotAPackage,
    #[error("it has version {0}, and quern reads versions {start} to {end}", start = Version::KNOWN.start(), end = Version::KNOWN.end())]
    UnknownVersion(u16),
    #[error("it is compressed by method {0}, and quern reads only method 2, LZO")]
    UnknownCompression(u32),
    #[error("it holds more than {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is cut short")]
    Truncated,
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Package {
    pub name: Ident,
    pub version: Version,
    pub flags: PackageBits,
    /// The file, expanded if it was compressed.
    bytes: Vec<u8>,
    hash: OnceLock<u64>,
    names: Vec<Ident>,
    imports: Vec<Row<ClassName>>,
    exports: Vec<Row<ExportRow>>,
    /// Each export by the reference to its outer and by its name.
    by_name: OnceLock<FxHashMap<(i32, Name), u32>>,
    /// The exports inside each export.
    by_outer: OnceLock<FxHashMap<i32, Vec<u32>>>,
}

struct Row<T> {
    name: Ident,
    outer: i32,
    rest: T,
    object: OnceLock<Object>,
}

struct ExportRow {
    class: i32,
    archetype: i32,
    flags: ObjectBits,
    offset: u32,
    size: u32,
}

/// An object that a package holds.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    package: &'a Package,
    index: u32,
}

impl Package {
    /// A package does not hold its own name, which is that of its file.
    pub fn read(name: Ident, file: impl Read + Seek, extent: Extent) -> Result<Package> {
        let (summary, bytes) = container::read(file, extent)?;
        let (names, imports, exports, by_name, by_outer) = Default::default();
        let (version, flags) = (summary.version, summary.flags);
        let mut package = Package {
            name,
            version,
            flags,
            bytes,
            hash: OnceLock::new(),
            names,
            imports,
            exports,
            by_name,
            by_outer,
        };
        package.names = package.table(summary.names, |cursor| {
            let name = Ident::new(&cursor.text()?);
            cursor.u64().map(|_flags| name)
        })?;
        package.imports = package.table(summary.imports, |cursor| {
            let rest = ClassName { package: cursor.name()?, name: cursor.name()? };
            Ok(Row { outer: cursor.i32()?, name: cursor.name()?, rest, object: OnceLock::new() })
        })?;
        if extent != Extent::Imports {
            package.exports = package.table(summary.exports, export_row)?;
        }
        let is_cut = |row: &Row<ExportRow>| {
            u64::from(row.rest.offset) + u64::from(row.rest.size) > package.bytes.len() as u64
        };
        if extent == Extent::Whole && package.exports.iter().any(is_cut) {
            return Err(Error::Truncated);
        }
        Ok(package)
    }

    fn table<T>(
        &self,
        table: container::Table,
        mut row: impl FnMut(&mut Cursor) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut cursor =
            Cursor::new(self, self.bytes.get(table.offset as usize..).ok_or(Error::Truncated)?);
        (0..table.count).map(|_| row(&mut cursor)).collect()
    }

    /// A hash of the whole content.
    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| xxhash_rust::xxh3::xxh3_64(&self.bytes))
    }

    pub fn exports(&self) -> impl Iterator<Item = Export<'_>> {
        (0..self.exports.len() as u32).map(|index| Export { package: self, index })
    }

    pub fn classes(&self) -> impl Iterator<Item = Export<'_>> {
        self.exports().filter(|export| export.row().outer == 0 && export.row().rest.class == 0)
    }

    pub fn imports(&self) -> impl Iterator<Item = Result<Object>> {
        (1..=self.imports.len() as i32).map(|number| self.object(-number, 0))
    }

    /// The packages of which this one uses a class.
    pub fn script_dependencies(&self) -> impl Iterator<Item = Ident> {
        let classes = self.imports.iter().filter(|row| row.rest.kind() == Some(Kind::Class));
        classes.filter_map(|row| Some(self.imports.get(usize::try_from(!row.outer).ok()?)?.name))
    }

    /// Finds an export by the parts of its path, without the package's name.
    pub fn find(&self, path: impl IntoIterator<Item = Name>) -> Option<Export<'_>> {
        let by_name = self.by_name.get_or_init(|| {
            self.exports.iter().map(|row| (row.outer, row.name.name)).zip(0..).collect()
        });
        let step = |outer, name| Some(*by_name.get(&(outer, name))? as i32 + 1);
        let reference = path.into_iter().try_fold(0, step)?;
        Some(Export { package: self, index: u32::try_from(reference - 1).ok()? })
    }

    /// Finds an object among the exports, in any letter case.
    pub fn export(&self, object: Object) -> Option<Export<'_>> {
        let index = object.last_export().load(Relaxed);
        if self.exports.get(index as usize).is_some_and(|row| row.object.get() == Some(&object)) {
            return Some(Export { package: self, index });
        }
        let mut path: Vec<Name> = object.ancestry().map(|part| part.name().name).collect();
        path.pop().filter(|&package| package == self.name.name)?;
        self.find(path.into_iter().rev())
    }

    fn reference(&self, reference: i32) -> Result<Option<Object>> {
        (reference != 0).then(|| self.object(reference, 0)).transpose()
    }

    /// A positive reference counts the exports from 1, and a negative one the imports.
    fn object(&self, reference: i32, depth: usize) -> Result<Object> {
        const STRAY: Error = Error::Damaged("a reference lies outside its tables");
        let (name, outer, known) = match reference {
            1.. => self
                .exports
                .get(reference as usize - 1)
                .map(|row| (row.name, row.outer, &row.object)),
            _ => {
                self.imports.get(!reference as usize).map(|row| (row.name, row.outer, &row.object))
            }
        }
        .ok_or(STRAY)?;
        if let Some(&object) = known.get() {
            return Ok(object);
        }
        let too_deep = Error::Damaged("an object lies inside itself");
        if depth == MAX_PATH_PARTS {
            return Err(too_deep);
        }
        let outer = match outer {
            0 => (reference > 0).then(|| Object::package(self.name)),
            _ => Some(self.object(outer, depth + 1)?),
        };
        if outer.is_some_and(|outer| outer.ancestry().count() >= MAX_PATH_PARTS) {
            return Err(too_deep);
        }
        let class = match reference {
            ..0 => self.imports[!reference as usize].rest,
            _ => match self.exports[reference as usize - 1].rest.class {
                0 => Kind::Class.into(),
                class => self.object(class, depth + 1)?.as_class(),
            },
        };
        let object = *known.get_or_init(|| Object::new(outer, name, class));
        if reference > 0 {
            object.last_export().store(reference as u32 - 1, Relaxed);
        }
        Ok(object)
    }
}

fn export_row(cursor: &mut Cursor) -> Result<Row<ExportRow>> {
    let (class, _parent, outer) = (cursor.i32()?, cursor.i32()?, cursor.i32()?);
    let (name, archetype) = (cursor.name()?, cursor.i32()?);
    let flags = ObjectBits::from_bits_retain(cursor.u64()?);
    let (size, offset, _export_flags) = (cursor.u32()?, cursor.u32()?, cursor.u32()?);
    let _generations = cursor.list(Cursor::u32)?;
    let _package_guid_and_flags = cursor.take(20)?;
    Ok(Row {
        name,
        outer,
        rest: ExportRow { class, archetype, flags, offset, size },
        object: OnceLock::new(),
    })
}

impl<'a> Export<'a> {
    fn row(self) -> &'a Row<ExportRow> {
        &self.package.exports[self.index as usize]
    }

    pub fn package(self) -> &'a Package {
        self.package
    }

    pub fn name(self) -> Ident {
        self.row().name
    }

    pub fn flags(self) -> ObjectBits {
        self.row().rest.flags
    }

    pub fn object(self) -> Result<Object> {
        self.package.object(self.index as i32 + 1, 0)
    }

    /// Gives what `object()?.class().kind()` would, without interning this export's path.
    pub fn kind(self) -> Result<Option<Kind>> {
        let class = self.package.reference(self.row().rest.class)?;
        Ok(class.map_or(Some(Kind::Class), |class| class.as_class().kind()))
    }

    pub fn archetype(self) -> Result<Option<Object>> {
        self.package.reference(self.row().rest.archetype)
    }

    /// The exports whose outer is this one, in the order of the table.
    pub fn inner(self) -> impl Iterator<Item = Export<'a>> {
        let package = self.package;
        let by_outer = package.by_outer.get_or_init(|| {
            let mut table = FxHashMap::<i32, Vec<u32>>::default();
            package
                .exports
                .iter()
                .zip(0..)
                .for_each(|(row, index)| table.entry(row.outer).or_default().push(index));
            table
        });
        by_outer
            .get(&(self.index as i32 + 1))
            .into_iter()
            .flatten()
            .map(move |&index| Export { package, index })
    }

    pub fn body(self) -> Result<Body<Cursor<'a>>> {
        let ExportRow { offset, size, .. } = self.row().rest;
        let bytes =
            self.package.bytes.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        bodies::read(
            Cursor::new(self.package, bytes.ok_or(Error::Truncated)?),
            self.object()?,
            self.flags(),
        )
    }

    /// The data of an export that must be a field.
    pub fn field(self) -> Result<Field<Cursor<'a>>> {
        match self.body()? {
            Body::Field { field, .. } => Ok(field),
            _ => Err(Error::Damaged("a declaration is an object of another kind")),
        }
    }

    /// The children of a class, state, struct or function, in the order of their chain.
    pub fn children(self) -> Result<Vec<(Export<'a>, Field<Cursor<'a>>)>> {
        const BROKEN: Error = Error::Damaged("a chain of declarations is broken");
        let mut link = self.field()?.scope().and_then(|scope| scope.first_child);
        let (mut children, room) = (Vec::new(), self.inner().count());
        while let Some(object) = link {
            let child = self
                .package
                .export(object)
                .filter(|child| child.row().outer == self.index as i32 + 1);
            let child = child.filter(|_| children.len() < room).ok_or(BROKEN)?;
            let Body::Field { next, field } = child.body()? else { return Err(BROKEN) };
            children.push((child, field));
            link = next;
        }
        Ok(children)
    }
}

/// Two packages are equal if they were read from the same bytes under the same name.
impl PartialEq for Package {
    fn eq(&self, other: &Package) -> bool {
        std::ptr::eq(self, other) || (self.name, &self.bytes) == (other.name, &other.bytes)
    }
}

impl std::fmt::Debug for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of version {}", self.name, self.version.file)
    }
}
