//! The inputs of the database, and the loader that sets them from a [`ProjectSpec`].

use std::borrow::Cow;
use std::cmp::Ordering;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;

use encoding_rs::Encoding;
use quern_target::{ModFolder, Target};
use quern_text::{Ident, Name, known};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};
use smallvec::SmallVec;

use crate::activity::Running;
use crate::built::BuiltFile;
use crate::db::{Database, Db, project};
use crate::engine_classes::{self, EngineClass};
use crate::frozen::Mode;
use crate::{PackageSpec, ProjectSpec};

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

/// The name of each file without its extension.
fn file_names(paths: &[PathBuf]) -> Vec<Ident> {
    let texts: Vec<_> = paths
        .iter()
        .map(|it| it.to_str().map_or_else(|| it.to_string_lossy(), Cow::from))
        .collect();
    // `Path::file_stem` is several times slower, which a small mod on a large game would notice.
    let stems = texts.iter().map(|path| {
        let start = path.bytes().rposition(|byte| is_separator(byte.into())).map_or(0, |at| at + 1);
        path[start..].rsplit_once('.').map_or(&path[start..], |(stem, _)| stem)
    });
    Ident::of_each(&stems.collect::<Vec<_>>(), |stem| stem)
}

/// Sorts as [`compare_names`] does, and namesakes by their paths.
fn sort_classes(db: &dyn Db, classes: &mut [(Ident, Class)]) {
    classes.sort_by_cached_key(|(name, _)| name.as_str().to_ascii_lowercase());
    for namesakes in classes.chunk_by_mut(|a, b| a.0.name == b.0.name) {
        namesakes.sort_by_key(|(_, class)| class.file(db).map(|file| file.path(db)));
    }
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

/// Keeps each package and file the same input for as long as it exists.
pub struct Loader {
    project: Project,
    durability: Durability,
    packages: FxHashMap<(Ident, bool), Package>,
    /// These two tables stay empty in a frozen database, which is loaded only once.
    files: FxHashMap<Arc<Path>, SmallVec<[File; 1]>>,
    classes: FxHashMap<(Package, Ident, ClassOrigin), Class>,
    /// Those of `files` that are in the project now.
    present: FxHashSet<File>,
}

/// Sets a field only if it differs, since salsa takes every write for a change.
macro_rules! update {
    ($db:ident, $input:expr, $old:expr, $setter:ident, $new:expr, $durability:expr) => {{
        let new = $new;
        if $old != new {
            $input.$setter($db).with_durability($durability).to(new);
        }
    }};
}

impl Loader {
    pub(crate) fn new(db: &Database) -> Loader {
        let (classes, includes) = Default::default();
        Loader {
            project: Project::new(
                db,
                &quern_target::UDK,
                encoding_rs::UTF_8,
                vec![],
                vec![],
                classes,
                includes,
            ),
            durability: Mode::of(db).durability(Durability::HIGH),
            packages: FxHashMap::default(),
            files: FxHashMap::default(),
            classes: FxHashMap::default(),
            present: FxHashSet::default(),
        }
    }

    pub(crate) fn project(&self) -> Project {
        self.project
    }

    /// The inputs that a path stands for.
    pub fn files_at(&self, path: &Path) -> &[File] {
        self.files.get(path).map_or(&[], |files| files)
    }

    /// Marks a file as changed, and gives the inputs that it stands for.
    pub fn touch(&self, db: &mut Database, path: &Path) -> &[File] {
        let files = self.files_at(path);
        for &file in files {
            let version = file.version(db) + 1;
            file.set_version(db).to(version);
        }
        files
    }

    /// How many files have left the project. salsa keeps what it knows of them.
    pub fn departed(&self) -> usize {
        self.files.values().map(SmallVec::len).sum::<usize>() - self.present.len()
    }

    pub fn load(&mut self, db: &mut Database, spec: &ProjectSpec) {
        let before = std::mem::take(&mut self.present);
        self.set_inputs(db, spec);
        // Nobody has told of the changes to a file while it was outside the project.
        for &file in self.present.difference(&before).filter(|_| !before.is_empty()) {
            let version = file.version(db) + 1;
            file.set_version(db).to(version);
        }
    }

    fn set_inputs(&mut self, db: &mut Database, spec: &ProjectSpec) {
        let bare_core = PackageSpec {
            name: known::CORE.known(),
            folder: PathBuf::from("Core"),
            classes: Vec::new(),
            includes: Vec::new(),
            is_dependency: true,
            beneath: Vec::new(),
            built: None,
        };
        let has_core = spec.packages.iter().any(|package| package.name.name == known::CORE);
        let specs = (!has_core).then_some(&bare_core).into_iter().chain(&spec.packages);
        let count = spec.packages.iter().map(|package| package.classes.len()).sum::<usize>();
        let mut by_name: FxHashMap<Name, SmallVec<[(u32, Class); 1]>> = FxHashMap::default();
        by_name.reserve(count + engine_classes::COUNT);
        let (mut packages, mut includes) = (Vec::new(), FxHashMap::default());
        let (durability, extra_paths) = (self.durability, &spec.extra_globals);
        let mut extra_globals = vec![None; extra_paths.len()];
        for (rank, spec) in specs.enumerate() {
            let key = (spec.name, spec.is_dependency);
            let package = *self.packages.entry(key).or_insert_with(|| {
                Package::builder(spec.name, spec.is_dependency, usize::MAX, Vec::new(), None)
                    .name_durability(durability)
                    .is_dependency_durability(durability)
                    .built(spec.built.clone())
                    .built_durability(durability)
                    .new(db)
            });
            // A file that was read again is set again, so that its problems are found afresh.
            if package.built(db).as_ref().map(Arc::as_ptr) != spec.built.as_ref().map(Arc::as_ptr) {
                package.set_built(db).with_durability(durability).to(spec.built.clone());
            }
            let mut classes = self.classes(db, package, spec, &by_name);
            sort_classes(db, &mut classes);
            for &(name, class) in classes.iter().rev() {
                by_name.entry(name.name).or_default().push((rank as u32, class));
            }
            for (path, name) in spec.includes.iter().zip(file_names(&spec.includes)) {
                let key = include_key(&format!("{}/{}", spec.name, spec.relative(path).display()));
                let file = self.file(db, package, spec, path, name);
                includes.insert(key, file);
                if let Some(index) = extra_paths.iter().position(|extra| extra == path) {
                    extra_globals[index] = Some(file);
                }
            }
            let globals =
                includes.get(&include_key(&format!("{}/globals.uci", spec.name))).copied();
            let classes: Vec<_> = classes.into_iter().map(|(_, class)| class).collect();
            let is_new = package.rank(db) == usize::MAX;
            if is_new {
                package.set_classes(db).with_durability(durability).to(classes);
                package.set_globals(db).with_durability(durability).to(globals);
            } else {
                update!(db, package, *package.classes(db), set_classes, classes, durability);
                update!(db, package, package.globals(db), set_globals, globals, durability);
            }
            update!(db, package, package.rank(db), set_rank, rank, durability);
            packages.push(package);
        }
        let project = self.project;
        let extra_globals: Vec<File> = extra_globals.into_iter().flatten().collect();
        if project.packages(db).is_empty() {
            project.set_mods(db).with_durability(durability).to(spec.mods);
            project.set_extra_globals(db).with_durability(durability).to(extra_globals);
            project.set_target(db).with_durability(durability).to(spec.target);
            project.set_encoding(db).with_durability(durability).to(spec.encoding);
            project.set_defines(db).with_durability(durability).to(spec.defines.clone());
            project.set_includes(db).with_durability(durability).to(includes);
        } else {
            update!(db, project, project.mods(db), set_mods, spec.mods, durability);
            update!(
                db,
                project,
                *project.extra_globals(db),
                set_extra_globals,
                extra_globals,
                durability
            );
            update!(db, project, project.target(db), set_target, spec.target, durability);
            update!(db, project, project.encoding(db), set_encoding, spec.encoding, durability);
            update!(
                db,
                project,
                *project.defines(db),
                set_defines,
                spec.defines.clone(),
                durability
            );
            update!(db, project, *project.includes(db), set_includes, includes, durability);
        }
        update!(db, project, *project.packages(db), set_packages, packages, durability);
        update!(db, project, *project.classes(db), set_classes, by_name, durability);
    }

    /// The classes of the package's files, and the engine's classes that none of those declares.
    fn classes(
        &mut self,
        db: &mut Database,
        package: Package,
        spec: &PackageSpec,
        earlier: &FxHashMap<Name, SmallVec<[(u32, Class); 1]>>,
    ) -> Vec<(Ident, Class)> {
        let mut classes = Vec::with_capacity(spec.classes.len());
        for (path, name) in spec.classes.iter().zip(file_names(&spec.classes)) {
            let file = self.file(db, package, spec, path, name);
            classes.push(self.class(db, package, file.name(db), ClassOrigin::Source(file)));
        }
        for export in spec.built.iter().flat_map(|file| file.package.classes()) {
            classes.push(self.class(db, package, export.name(), ClassOrigin::Built));
        }
        for declared in engine_classes::of_package(spec.name) {
            let exists = |name: &str| {
                let name = Name::new(name);
                earlier.contains_key(&name) || classes.iter().any(|(class, _)| class.name == name)
            };
            if !exists(declared.name) && declared.needs().all(exists) {
                let name = Ident::new(declared.name);
                classes.push(self.class(db, package, name, ClassOrigin::Engine(declared)));
            }
        }
        classes
    }

    fn class(
        &mut self,
        db: &Database,
        package: Package,
        name: Ident,
        origin: ClassOrigin,
    ) -> (Ident, Class) {
        if let Some(&class) = self.classes.get(&(package, name, origin)) {
            return (name, class);
        }
        let class =
            Class::builder(name, package, origin).durability(Durability::NEVER_CHANGE).new(db);
        Mode::of(db).if_incremental(|| _ = self.classes.insert((package, name, origin), class));
        (name, class)
    }

    fn file(
        &mut self,
        db: &Database,
        package: Package,
        spec: &PackageSpec,
        path: &Path,
        name: Ident,
    ) -> File {
        let (mode, is_dependency) = (Mode::of(db), !spec.owns(path));
        let is_own =
            |file: &&File| file.package(db) == package && file.is_dependency(db) == is_dependency;
        if let Some(&file) = self.files.get(path).into_iter().flatten().find(is_own) {
            self.present.insert(file);
            return file;
        }
        let edits = if is_dependency { self.durability } else { mode.durability(Durability::LOW) };
        let file = File::builder(path.into(), name, package, is_dependency, 0)
            .durability(Durability::NEVER_CHANGE)
            .version_durability(edits)
            .unsaved_durability(edits)
            .new(db);
        mode.if_incremental(|| {
            self.files.entry(file.path(db).clone()).or_default().push(file);
            self.present.insert(file);
        });
        file
    }
}
