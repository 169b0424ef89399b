//! The global names of a dependency's classes, as the host keeps them from one run to the next.
//!
//! The host knows whether a class's file has changed. All else that decides its names is either in
//! the key under which the summaries are kept, or among a summary's includes.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::index::{Topic, declared_names};
use crate::db::{Db, project};
use crate::inputs::{Class, File, Package};
use crate::source::{expanded, extra_globals, globals, source};

/// What one file of a dependency declares.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    names: Box<[u64]>,
    /// Each file that it includes, as a hash of its path and a hash of its text.
    includes: Box<[(u64, u64)]>,
}

impl PartialEq for Summary {
    /// Most lists are empty, and on some processors `memcmp` is slowest for those.
    fn eq(&self, other: &Summary) -> bool {
        self.names.iter().eq(&other.names) && self.includes.iter().eq(&other.includes)
    }
}

/// The names of those classes of the package that have a summary which still holds, in their order.
/// The other classes of dependencies are read here, on all threads.
pub(super) fn recalled(db: &dyn Db, package: Package, topic: Topic) -> Vec<(Class, Box<[u64]>)> {
    let on_disk = |&class: &Class| {
        let file = class.file(db).filter(|it| it.is_dependency(db) && it.unsaved(db).is_none())?;
        // The summary stands in for the text, so it must go out of date with it.
        file.version(db);
        Some((class, file))
    };
    let (classes, files): (Vec<_>, Vec<_>) = package.classes(db).iter().filter_map(on_disk).unzip();
    if classes.is_empty() {
        return Vec::new();
    }
    let paths: Vec<_> = files.iter().map(|file| file.path(db).clone()).collect();
    let (includes, mut recalled) = (Includes::of(db), Vec::new());
    db.context().files.with_summaries(
        key(db, package, topic, &classes),
        &paths,
        &mut |summaries| {
            let mut unknown = Vec::new();
            for (&class, summary) in classes.iter().zip(&mut *summaries) {
                summary.take_if(|summary| !includes.are_as_in(db, summary));
                match summary {
                    Some(summary) => recalled.push((class, summary.names.clone())),
                    None => unknown.push(class),
                }
            }
            db.context().warm(db, &unknown, &|db, class| _ = declared_names(db, class, topic));
            for ((&class, &file), summary) in classes.iter().zip(&files).zip(summaries) {
                if summary.is_none() {
                    *summary = includes.summarize(db, file, declared_names(db, class, topic));
                }
            }
        },
    );
    recalled
}

/// A hash of the list of classes, and of what decides the macros and includes that they see.
fn key(db: &dyn Db, package: Package, topic: Topic, classes: &[Class]) -> u64 {
    let (project, mut hasher) = (project(db), Xxh3Default::new());
    let name = package.name(db).as_str();
    (topic, name, project.target(db).name, project.encoding(db).name()).hash(&mut hasher);
    (project.defines(db), project.mods(db).is_some()).hash(&mut hasher);
    classes.iter().for_each(|class| class.name(db).as_str().hash(&mut hasher));

    let visible = &project.packages(db)[..=package.rank(db)];
    let of_packages = visible.iter().filter_map(|&it| it.globals(db).zip(globals(db, it).as_ref()));
    let extra = project.extra_globals(db).iter().copied().zip(extra_globals(db, project));
    for (file, (expansion, _)) in of_packages.chain(extra) {
        [&file]
            .into_iter()
            .chain(&expansion.includes)
            .for_each(|&it| text_hash(db, it).hash(&mut hasher));
    }
    // A new file may take the place of one that is included. Those of other mods cannot, which
    // lets mods share the summaries of their SDK.
    let matters = |file: File| file.is_dependency(db) || file.package(db) == package;
    let paths = project.includes(db).iter().filter(|&(_, &file)| matters(file));
    paths.fold(0, |all, (path, _)| all ^ xxh3_64(path.as_bytes())).hash(&mut hasher);
    hasher.finish()
}

#[salsa::tracked(returns(copy))]
fn text_hash(db: &dyn Db, file: File) -> u64 {
    xxh3_64(source(db, file).text.as_bytes())
}

/// The project's include files, and the hashes of their paths.
struct Includes {
    by_path: FxHashMap<u64, File>,
    paths: FxHashMap<File, u64>,
}

impl Includes {
    fn of(db: &dyn Db) -> Includes {
        let all = project(db).includes(db).iter().map(|(path, &it)| (xxh3_64(path.as_bytes()), it));
        Includes {
            paths: all.clone().map(|(path, file)| (file, path)).collect(),
            by_path: all.collect(),
        }
    }

    fn are_as_in(&self, db: &dyn Db, summary: &Summary) -> bool {
        let text_at = |path| self.by_path.get(path).map(|&file| text_hash(db, file));
        summary.includes.iter().all(|(path, text)| text_at(path) == Some(*text))
    }

    /// A file whose macros fail gets no summary, as it may lack an include that turns up later.
    fn summarize(&self, db: &dyn Db, file: File, names: &[u64]) -> Option<Summary> {
        let expansion = Some(expanded(db, file)).filter(|it| it.errors.is_empty())?;
        let entry = |file| Some((*self.paths.get(file)?, text_hash(db, *file)));
        let includes = expansion.includes.iter().map(entry).collect::<Option<_>>()?;
        Some(Summary { names: names.into(), includes })
    }
}
