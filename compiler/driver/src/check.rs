//! Checks classes in passes: files, signatures, and then all the rest of each class. A thread that
//! needs a running query waits for it, so each pass finishes what the next one shares.

use quern_analysis::body::{Body, typed_body};
use quern_analysis::classes::lineage;
use quern_analysis::db::{Database, project};
use quern_analysis::diagnostic::package_diagnostics;
use quern_analysis::inputs::{Class, Package};
use quern_analysis::items::{header, items};
use quern_analysis::signatures::signatures;
use quern_codegen::Settings;
use quern_text::Name;
use rustc_hash::FxHashSet;

use crate::build::{BodyCode, Compiled};
use crate::reports::{Report, Reports};
use crate::{Cancelled, Compiler, Diagnostic, Options, Progress, lock, packages};

impl Compiler {
    /// The diagnostics of all packages that are no dependencies, by package, file and position.
    pub fn check(&self, progress: &Progress) -> Result<Vec<Diagnostic>, Cancelled> {
        let db = &self.handle.db();
        Ok(self.check_in(db, &packages(db, None), false, progress)?.0)
    }

    pub fn check_packages(
        &self,
        names: &[Name],
        progress: &Progress,
    ) -> Result<Vec<Diagnostic>, Cancelled> {
        let db = &self.handle.db();
        Ok(self.check_in(db, &packages(db, Some(names)), false, progress)?.0)
    }

    /// With `will_build`, it also gives every class of the packages, compiled.
    pub(crate) fn check_in(
        &self,
        db: &Database,
        packages: &[Package],
        will_build: bool,
        progress: &Progress,
    ) -> Result<(Vec<Diagnostic>, Vec<Compiled>), Cancelled> {
        let mut reports = lock(&self.reports);
        reports.drop_stale(db);
        let classes = packages.iter().flat_map(|package| package.classes(db)).copied();
        let due: Vec<Class> = classes.clone().filter(|&class| !reports.has(class)).collect();
        progress.map(db, &due, |db, &class| _ = (header(db, class), items(db, class)))?;
        if project(db).packages(db).iter().any(|package| package.is_dependency(db)) {
            progress.map(db, &foreign_ancestors(db, &due), |db, &class| _ = items(db, class))?;
        }
        progress.map(db, &due, |db, &class| _ = signatures(db, class))?;

        let visited = if will_build { classes.collect() } else { due };
        let (options, known) = (self.options, &*reports);
        let results = progress.map(db, &visited, |db, &class| {
            let keys = items(db, class).bodies.iter();
            let bodies: Vec<Body> = keys.map(|&key| Body::new(db, class, key)).collect();
            let code = check_bodies(db, &bodies, options, will_build, progress)?;
            let report =
                (!known.has(class)).then(|| Report::new(db, class, &bodies, options.incremental));
            Ok((report, will_build.then(|| Compiled::new(db, class, code))))
        })?;
        let mut compiled = Vec::new();
        for (class, result) in visited.into_iter().zip(results) {
            let (report, code) = result?;
            if let Some(report) = report {
                reports.insert(class, report);
            }
            compiled.extend(code);
        }
        Ok((gather(db, packages, &reports), compiled))
    }
}

/// Gives their code if it is wanted.
fn check_bodies(
    db: &Database,
    bodies: &[Body],
    options: Options,
    will_build: bool,
    progress: &Progress,
) -> Result<Vec<BodyCode>, Cancelled> {
    /// A class with fewer stays on one thread, whose cache then holds all that they look up.
    const MANY: usize = 64;
    let settings = Settings { optimize: options.optimize, keep: options.incremental };
    let check = |db: &Database, &body: &Body| {
        let checked = typed_body(db, body);
        let code = will_build.then(|| quern_codegen::body(db, body, settings));
        if !options.incremental {
            checked.release();
        }
        code
    };
    Ok(match bodies.len() < MANY {
        true => bodies.iter().filter_map(|body| check(db, body)).collect(),
        false => progress.map(db, bodies, check)?.into_iter().flatten().collect(),
    })
}

fn gather(db: &Database, packages: &[Package], reports: &Reports) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for &package in packages {
        diagnostics.extend(package_diagnostics(db, package));
        diagnostics.extend(
            reports.of(package.classes(db)).flat_map(|report| &report.diagnostics).cloned(),
        );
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

/// The ancestors that lie in dependencies. For a small mod, parsing them is most of the work.
fn foreign_ancestors(db: &Database, classes: &[Class]) -> Vec<Class> {
    let mut seen = FxHashSet::default();
    let ancestors = classes.iter().flat_map(|&class| &lineage(db, class).classes).copied();
    ancestors.filter(|&class| class.package(db).is_dependency(db) && seen.insert(class)).collect()
}
