//! The inputs of the database.

mod loader;
mod roster;

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use quern_target::{ModFolder, Target};
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::activity::Running;
use crate::built::BuiltFile;
use crate::db::{Db, project};
use crate::engine_classes::EngineClass;
pub use loader::Loader;
pub use roster::Roster;

/// A source file or an include file. Its text is not an input: the first query that needs it reads it.
#[salsa::input(debug)]
pub struct File {
    pub path: Arc<Path>,
    /// The file's name without its extension.
    #[returns(copy)]
    pub name: Ident,
    #[returns(copy)]
    pub package: Package,
    /// The user's own package may lie over a dependency, and then has files of both kinds.
    #[returns(copy)]
    pub is_dependency: bool,
    /// The loader raises this number whenever the file may have changed.
    #[returns(copy)]
    pub version: u64,
    /// An editor's text, which stands in for the file on disk.
    #[default]
    pub unsaved: Option<Arc<str>>,
}

/// A class or an interface. Its name comes from its origin, so naming it reads nothing.
#[salsa::input(debug)]
pub struct Class {
    #[returns(copy)]
    pub name: Ident,
    #[returns(copy)]
    pub package: Package,
    #[returns(copy)]
    pub origin: ClassOrigin,
}

/// Where the declarations of a class come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassOrigin {
    Source(File),
    /// The engine declares the class in C++, and quern has a table of it.
    Engine(&'static EngineClass),
    /// The class lies in its package's `.u` file.
    Built,
}

#[salsa::input(debug)]
pub struct Package {
    #[returns(copy)]
    pub name: Ident,
    #[returns(copy)]
    pub is_dependency: bool,
    /// Its place in [`Project::packages`].
    #[returns(copy)]
    pub rank: usize,
    /// Sorted by [`compare_names`].
    pub classes: Vec<Class>,
    #[returns(copy)]
    pub globals: Option<File>,
    #[default]
    pub built: Option<Arc<BuiltFile>>,
}

#[salsa::input]
pub struct Project {
    #[returns(copy)]
    pub target: &'static Target,
    #[returns(copy)]
    pub encoding: &'static Encoding,
    pub defines: Vec<(String, String)>,
    pub packages: Vec<Package>,
    /// The classes of each name with the ranks of their packages, earliest first.
    pub classes: FxHashMap<Name, SmallVec<[(u32, Class); 1]>>,
    /// By [`include_key`].
    pub includes: FxHashMap<String, File>,
    #[default]
    #[returns(copy)]
    pub mods: Option<&'static ModFolder>,
    #[default]
    pub extra_globals: Vec<File>,
    /// See [`crate::surveys`].
    #[default]
    #[returns(copy)]
    pub surveys_version: u32,
}

impl File {
    pub fn trace<'db>(self, db: &'db dyn Db, query: &'static str) -> Running<'db> {
        db.context().activity.start(query, || self.name(db).to_string())
    }

    /// The class that this file declares. An include file has none.
    pub fn class(self, db: &dyn Db) -> Option<Class> {
        let mut namesakes = project(db).classes(db).get(&self.name(db).name)?.iter();
        namesakes.find(|(_, class)| class.file(db) == Some(self)).map(|&(_, class)| class)
    }
}

impl Class {
    pub fn file(self, db: &dyn Db) -> Option<File> {
        match self.origin(db) {
            ClassOrigin::Source(file) => Some(file),
            ClassOrigin::Engine(_) | ClassOrigin::Built => None,
        }
    }

    pub fn trace<'db>(self, db: &'db dyn Db, query: &'static str) -> Running<'db> {
        db.context().activity.start(query, || self.name(db).to_string())
    }

    /// Whether the class is the user's own, so that its mistakes are reported.
    pub fn is_checked(self, db: &dyn Db) -> bool {
        self.file(db).is_some_and(|file| !file.is_dependency(db))
    }

    /// Whether the class is read only as far as it is used.
    pub fn is_dependency(self, db: &dyn Db) -> bool {
        self.file(db)
            .map_or_else(|| self.package(db).is_dependency(db), |file| file.is_dependency(db))
    }
}

/// Alphabetical order without letter case.
pub fn compare_names(a: Ident, b: Ident) -> Ordering {
    let lower = |name: Ident| name.as_str().bytes().map(|byte| byte.to_ascii_lowercase());
    lower(a).cmp(lower(b))
}

/// A path from the folder that holds the packages, in the one form that is compared.
pub(crate) fn include_key(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).map(str::trim) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/").to_lowercase()
}
