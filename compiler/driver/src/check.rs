//! Checks classes in passes: files, signatures, bodies, reports. A thread that needs a running
//! query waits for it, so each pass finishes what the next one shares.

use quern_analysis::body::{Body, typed_body};
use quern_analysis::classes::lineage;
use quern_analysis::db::{Database, project};
use quern_analysis::diagnostic::package_diagnostics;
use quern_analysis::inputs::{Class, Package};
use quern_analysis::items::{BodyKey, header, items};
use quern_analysis::signatures::signatures;
use quern_text::Name;
use rustc_hash::FxHashSet;

use crate::reports::Report;
use crate::{Cancelled, Compiler, Diagnostic, Progress, lock, packages};

impl Compiler {
    /// The diagnostics of all packages that are no dependencies, by package, file and position.
    pub fn check(&self, progress: &Progress) -> Result<Vec<Diagnostic>, Cancelled> {
        let db = &self.handle.db();
        self.check_in(db, &packages(db, None), false, progress)
    }

    pub fn check_packages(
        &self,
        names: &[Name],
        progress: &Progress,
    ) -> Result<Vec<Diagnostic>, Cancelled> {
        let db = &self.handle.db();
        self.check_in(db, &packages(db, Some(names)), false, progress)
    }

    pub(crate) fn check_in(
        &self,
        db: &Database,
        packages: &[Package],
        will_build: bool,
        progress: &Progress,
    ) -> Result<Vec<Diagnostic>, Cancelled> {
        let mut reports = lock(&self.reports);
        reports.drop_stale(db);
        let classes = packages.iter().flat_map(|package| package.classes(db)).copied();
        let due: Vec<Class> = classes.filter(|&class| !reports.has(class)).collect();
        progress.map(db, &due, |db, &class| _ = (header(db, class), items(db, class)))?;
        if project(db).packages(db).iter().any(|package| package.is_dependency(db)) {
            progress.map(db, &foreign_ancestors(db, &due), |db, &class| _ = items(db, class))?;
        }
        progress.map(db, &due, |db, &class| _ = signatures(db, class))?;
        let bodies: Vec<_> = due.iter().flat_map(|&class| bodies(db, class)).collect();
        let incremental = self.options.incremental;
        progress.map(db, &bodies, |db, &(class, key)| {
            let body = Body::new(db, class, key);
            let checked = typed_body(db, body);
            if will_build {
                quern_codegen::prepare(db, body);
            }
            if !incremental {
                checked.release();
            }
        })?;
        reports.extend(
            due.iter()
                .copied()
                .zip(progress.map(db, &due, |db, &class| Report::new(db, class, incremental))?),
        );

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
        Ok(diagnostics)
    }
}

/// The ancestors that lie in dependencies. For a small mod, parsing them is most of the work.
fn foreign_ancestors(db: &Database, classes: &[Class]) -> Vec<Class> {
    let mut seen = FxHashSet::default();
    let ancestors = classes.iter().flat_map(|&class| &lineage(db, class).classes).copied();
    ancestors.filter(|&class| class.package(db).is_dependency(db) && seen.insert(class)).collect()
}

pub(crate) fn bodies(db: &Database, class: Class) -> impl Iterator<Item = (Class, BodyKey)> {
    items(db, class).bodies.iter().map(move |&key| (class, key))
}
