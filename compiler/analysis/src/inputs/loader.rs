//! Sets the inputs from a [`ProjectSpec`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quern_text::{Ident, Name, known};
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};
use smallvec::SmallVec;

use super::roster::{List, Listed, Roster};
use super::{Class, ClassOrigin, File, Package, Project, compare_names, include_key};
use crate::db::Database;
use crate::frozen::Mode;
use crate::{PackageSpec, ProjectSpec, engine_classes};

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

    /// `rosters` has the roster of each of the spec's packages.
    pub fn load(&mut self, db: &mut Database, spec: &ProjectSpec, rosters: Vec<Roster>) {
        let before = std::mem::take(&mut self.present);
        self.set_inputs(db, spec, rosters);
        // Nobody has told of the changes to a file while it was outside the project.
        for &file in self.present.difference(&before).filter(|_| !before.is_empty()) {
            let version = file.version(db) + 1;
            file.set_version(db).to(version);
        }
    }

    fn set_inputs(&mut self, db: &mut Database, spec: &ProjectSpec, rosters: Vec<Roster>) {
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
        let added = (!has_core).then(|| (&bare_core, Roster::default()));
        let specs = added.into_iter().chain(spec.packages.iter().zip(rosters));
        let count = spec.packages.iter().map(|package| package.classes.len()).sum::<usize>();
        let mut by_name: FxHashMap<Name, SmallVec<[(u32, Class); 1]>> = FxHashMap::default();
        by_name.reserve(count + engine_classes::COUNT);
        let (mut packages, mut includes) = (Vec::new(), FxHashMap::default());
        let (durability, extra_paths) = (self.durability, &spec.extra_globals);
        let mut extra_globals = vec![None; extra_paths.len()];
        for (rank, (spec, roster)) in specs.enumerate() {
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
            let classes = self.classes(db, package, spec, roster.classes, &by_name);
            for &(name, class) in classes.iter().rev() {
                by_name.entry(name.name).or_default().push((rank as u32, class));
            }
            for listed in roster.includes.into_files() {
                let path = spec.relative(&listed.path).display();
                let key = include_key(&format!("{}/{path}", spec.name));
                let extra = extra_paths.iter().position(|extra| *extra == *listed.path);
                let file = self.file(db, package, spec, listed);
                includes.insert(key, file);
                if let Some(index) = extra {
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

    /// The classes of the package's files, and the engine's classes that none of those declares. They
    /// are sorted by name.
    fn classes(
        &mut self,
        db: &mut Database,
        package: Package,
        spec: &PackageSpec,
        files: List,
        earlier: &FxHashMap<Name, SmallVec<[(u32, Class); 1]>>,
    ) -> Vec<(Ident, Class)> {
        let mut classes = Vec::with_capacity(spec.classes.len());
        for listed in files.into_files() {
            let (name, file) = (listed.name, self.file(db, package, spec, listed));
            classes.push(self.class(db, package, name, ClassOrigin::Source(file)));
        }
        for export in spec.built.iter().flat_map(|file| file.package.classes()) {
            classes.push(self.class(db, package, export.name(), ClassOrigin::Built));
        }
        if spec.built.is_some() {
            classes.sort_by(|a, b| compare_names(a.0, b.0));
        }
        let mut own: Option<FxHashSet<Name>> = None;
        for declared in engine_classes::of_package(spec.name) {
            let own = own.get_or_insert_with(|| classes.iter().map(|it| it.0.name).collect());
            let exists = |name: &str| {
                let name = Name::new(name);
                earlier.contains_key(&name) || own.contains(&name)
            };
            if !exists(declared.name) && declared.needs().all(exists) {
                let name = Ident::new(declared.name);
                own.insert(name.name);
                let place = classes.partition_point(|it| compare_names(it.0, name).is_lt());
                classes.insert(place, self.class(db, package, name, ClassOrigin::Engine(declared)));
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
        Listed { name, path }: Listed,
    ) -> File {
        let (mode, is_dependency) = (Mode::of(db), !spec.owns(&path));
        let is_own =
            |file: &&File| file.package(db) == package && file.is_dependency(db) == is_dependency;
        if let Some(&file) = self.files.get(&path).into_iter().flatten().find(is_own) {
            self.present.insert(file);
            return file;
        }
        let edits = if is_dependency { self.durability } else { mode.durability(Durability::LOW) };
        let file = File::builder(path, name, package, is_dependency, 0)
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
