//! Checks classes in three parallel passes: their files, their signatures, and then the rest.
//!
//! A thread that needs a query which another thread is running has to wait for it. So each pass
//! finishes the results that many classes share in the next one.

use quern_analysis::body::{Body, Flaws, typed_body};
use quern_analysis::classes::{core, parent};
use quern_analysis::db::{Database, project};
use quern_analysis::diagnostic::package_diagnostics;
use quern_analysis::inputs::{Class, Package};
use quern_analysis::items::{BodyKey, header, items};
use quern_analysis::signatures::signatures;
use quern_codegen::Settings;
use quern_text::Name;
use rustc_hash::FxHashSet;

use crate::build::{BodyCode, Compiled, Outputs};
use crate::reports::{Report, Reports};
use crate::unwind::{Bug, catch_bug, catch_cancellation};
use crate::{Cancelled, Diagnostic, Options, Progress, Snapshot, lock, packages};

/// How far each class is taken.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Diagnostics,
    Code(Outputs<'a>),
}

impl<'a> Goal<'a> {
    fn outputs(self) -> Option<Outputs<'a>> {
        if let Goal::Code(outputs) = self { Some(outputs) } else { None }
    }

    /// Whether the typed bodies of a class are still needed once all of them have been checked.
    fn lowers_classes(self) -> bool {
        self.outputs().is_some_and(|outputs| outputs.upk.is_some())
    }
}

impl Snapshot {
    /// The diagnostics of all packages that are not dependencies, by package, file and position.
    pub fn check(&self, progress: &Progress) -> Result<Vec<Diagnostic>, Cancelled> {
        self.check_named(None, progress)
    }

    pub fn check_packages(
        &self,
        names: &[Name],
        progress: &Progress,
    ) -> Result<Vec<Diagnostic>, Cancelled> {
        self.check_named(Some(names), progress)
    }

    /// The diagnostics of the class in one file, without the causes that lie in a dependency. It is
    /// `None` if the file holds none of the user's classes.
    pub fn check_file(&self, path: &std::path::Path) -> Result<Option<Vec<Diagnostic>>, Cancelled> {
        let check = |reader: crate::Reader| {
            let db = reader.db;
            let class = reader.class_at(path).filter(|class| class.is_checked(db))?;
            let keys = items(db, class).bodies.iter();
            let flaws: Vec<Flaws> = keys.filter_map(|&key| Flaws::find(db, class, key)).collect();
            Some(quern_analysis::diagnostic::class_diagnostics(db, class, &flaws))
        };
        self.ask(&Progress::default(), check).or_else(|interrupted| match interrupted {
            crate::Interrupted::Cancelled => Err(Cancelled),
            crate::Interrupted::Bug(panic) => {
                Ok(Some(vec![Diagnostic::internal_error(path.into(), &panic)]))
            }
        })
    }

    fn check_named(
        &self,
        names: Option<&[Name]>,
        progress: &Progress,
    ) -> Result<Vec<Diagnostic>, Cancelled> {
        let db = &self.handle.db();
        catch_cancellation(|| {
            Ok(self.check_in(db, &packages(db, names), Goal::Diagnostics, progress)?.0)
        })
    }

    /// With [`Goal::Code`] and no errors, the second result has every class of the packages.
    pub(crate) fn check_in(
        &self,
        db: &Database,
        packages: &[Package],
        goal: Goal,
        progress: &Progress,
    ) -> Result<(Vec<Diagnostic>, Vec<Compiled>), Cancelled> {
        // The inputs cannot change while this snapshot lives, so a copy of the reports stays valid.
        let mut reports = lock(&self.reports).clone();
        reports.drop_stale(db);
        let classes = packages.iter().flat_map(|package| package.classes(db)).copied();
        let classes = classes.filter(|&class| goal.outputs().is_some() || !lies_beneath(db, class));
        let due: Vec<Class> = classes.clone().filter(|&class| !reports.has(class)).collect();
        // A panic in these passes happens again in the last one, which reports it.
        let prepare = |classes: &[Class], query: fn(&Database, Class)| {
            progress.map(db, classes, |db, &class| _ = catch_bug(db, || query(db, class)))
        };
        prepare(&due, |db, class| _ = (header(db, class), items(db, class)))?;
        if project(db).packages(db).iter().any(|package| package.is_dependency(db)) {
            progress.for_each_found(
                db,
                |found| _ = catch_bug(db, || find_foreign_ancestors(db, &due, found)),
                |db, class| _ = catch_bug(db, || _ = items(db, class)),
            );
        }
        prepare(&due, |db, class| _ = signatures(db, class))?;

        let visited = if goal.outputs().is_some() { classes.collect() } else { due };
        let options = self.options;
        let finish = |db: &Database, class: Class| {
            let is_due = |key: &&_| goal.outputs().is_some() || !reports.is_clean(class, **key);
            let keys: Vec<_> = items(db, class).bodies.iter().filter(is_due).copied().collect();
            let (flaws, code) = check_bodies(db, class, &keys, options, goal, progress)?;
            let report = (!reports.has(class)).then(|| Report::new(db, class, &flaws, options));
            let is_sound =
                || report.as_ref().into_iter().chain(reports.of(&[class])).all(Report::is_sound);
            let compiled = goal
                .outputs()
                .filter(|_| is_sound())
                .map(|outputs| Compiled::new(db, class, code, outputs, options));
            if goal.lowers_classes() && !options.incremental {
                keys.iter().for_each(|&key| typed_body(db, Body::new(db, class, key)).release());
            }
            Ok((report, compiled))
        };
        let results =
            progress.map(db, &visited, |db, &class| catch_bug(db, || finish(db, class)))?;
        let mut compiled = Vec::new();
        for (class, result) in visited.into_iter().zip(results) {
            let (report, code) = match result {
                Ok(Ok(finished)) => finished,
                Ok(Err(Stop::Cancelled)) => return Err(Cancelled),
                Ok(Err(Stop::Bug(bug))) | Err(bug) => (Some(Report::of_bug(db, class, bug)), None),
            };
            if let Some(report) = report {
                reports.insert(class, report);
            }
            compiled.extend(code);
        }
        let diagnostics = gather(db, packages, &reports);
        *lock(&self.reports) = reports;
        Ok((diagnostics, compiled))
    }
}

/// Why the bodies of a class were not all checked.
enum Stop {
    Cancelled,
    Bug(Bug),
}

/// Checks these bodies of a class. Returns their flaws, and the code of each if the goal is a `.qpk`
/// file.
fn check_bodies(
    db: &Database,
    class: Class,
    keys: &[BodyKey],
    options: Options,
    goal: Goal,
    progress: &Progress,
) -> Result<(Vec<Flaws>, Vec<BodyCode>), Stop> {
    /// A class with fewer bodies stays on one thread, whose cache then holds all that they look up.
    const MANY: usize = 64;
    let settings = Settings { optimize: options.optimize, keep: options.incremental };
    let check = |db: &Database, key: BodyKey| {
        let Some(outputs) = goal.outputs() else { return (Flaws::find(db, class, key), None) };
        let body = Body::new(db, class, key);
        let flaws = Flaws::of(db, body);
        let code = outputs.qpk.then(|| quern_codegen::body(db, body, settings));
        if !options.incremental && !goal.lowers_classes() {
            typed_body(db, body).release();
        }
        (flaws, code)
    };
    let (mut flaws, mut code) = (Vec::new(), Vec::new());
    let mut keep = |checked: (Option<Flaws>, Option<BodyCode>)| {
        flaws.extend(checked.0);
        code.extend(checked.1);
    };
    if keys.len() < MANY {
        keys.iter().for_each(|&key| keep(check(db, key)));
    } else {
        let results = progress.map(db, keys, |db, &key| catch_bug(db, || check(db, key)));
        for result in results.map_err(|Cancelled| Stop::Cancelled)? {
            keep(result.map_err(Stop::Bug)?);
        }
    }
    Ok((flaws, code))
}

fn gather(db: &Database, packages: &[Package], reports: &Reports) -> Vec<Diagnostic> {
    let mut diagnostics = quern_analysis::built::problems(db);
    for &package in packages {
        match catch_bug(db, || package_diagnostics(db, package)) {
            Ok(found) => diagnostics.extend(found),
            Err(Bug(panic)) => diagnostics.extend(
                package
                    .globals(db)
                    .map(|file| Diagnostic::internal_error(file.path(db).clone(), &panic)),
            ),
        }
        for class in package.classes(db) {
            let found =
                reports.of(std::slice::from_ref(class)).flat_map(|report| &report.diagnostics);
            diagnostics.extend(
                found.filter(|found| found.is_error() || !lies_beneath(db, *class)).cloned(),
            );
        }
    }
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let classes = packages.iter().flat_map(|package| reports.of(package.classes(db)));
        for cause in
            classes.flat_map(|report| &report.outside_causes).take(crate::limits::DIAGNOSTICS)
        {
            diagnostics.extend((!diagnostics.contains(cause)).then(|| cause.clone()));
        }
    }
    diagnostics
}

/// Whether the class is a dependency's part of one of the user's packages. A check skips it, and a
/// build needs its code but hides its warnings.
fn lies_beneath(db: &Database, class: Class) -> bool {
    class.is_dependency(db) && !class.package(db).is_dependency(db)
}

/// Passes on each ancestor that lies in a dependency. For a small mod, parsing them is most of the
/// work, and each must be read before the next is known. `Object` is sure to come, so it is first.
fn find_foreign_ancestors(db: &Database, classes: &[Class], found: &dyn Fn(Class)) {
    let mut seen = FxHashSet::default();
    let root = classes.first().map(|_| core(db).object);
    for &start in root.iter().chain(classes) {
        let mut next = Some(start);
        while let Some(class) = next.filter(|&class| seen.insert(class)) {
            next = if Some(class) == root { None } else { parent(db, class) };
            if class.is_dependency(db) {
                found(class);
            }
        }
    }
}
