//! The diagnostics of each class, kept from one check to the next.
//!
//! salsa would find by itself that an edit inside a body changes no other class, but only by
//! visiting every query of every class. Comparing the edited class with its last version is far quicker.

use std::path::Path;
use std::sync::Arc;

use quern_analysis::body::{Body, Flaws};
use quern_analysis::classes::lineage;
use quern_analysis::db::{Database, Db, project};
use quern_analysis::diagnostic::{body_diagnostic, class_diagnostics, declaration_diagnostics};
use quern_analysis::inputs::{Class, File};
use quern_analysis::items::{BodyKey, items};
use quern_analysis::lints::reads_inherited_defaults;
use quern_text::Ident;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::{Change, Version, takes_a_length_from};
use crate::unwind::{Bug, catch_bug};
use crate::{Code, Diagnostic, Options};

/// Past this many edited files, comparing them one by one would cost more than it saves.
pub(crate) const FEW_EDITS: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Reports {
    by_class: FxHashMap<Class, Arc<Report>>,
    /// The files that have changed since these reports were made.
    edited: Vec<File>,
    /// For an edited class that awaits its new report, the bodies that need no new check.
    clean_bodies: FxHashMap<Class, FxHashSet<BodyKey>>,
}

pub(crate) struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// Why a class without errors of its own cannot be compiled. It is shown only if no checked
    /// class has an error, as the cause then lies in a dependency.
    pub outside_causes: Vec<Diagnostic>,
    version: Option<Version>,
}

impl Report {
    /// `flaws` must hold those of all the class's bodies.
    pub fn new(db: &dyn Db, class: Class, flaws: &[Flaws], options: Options) -> Report {
        let diagnostics = class_diagnostics(db, class, flaws);
        let outside_causes = if diagnostics.iter().any(Diagnostic::is_error) {
            Vec::new()
        } else {
            outside_causes(db, class, flaws)
        };
        Report {
            diagnostics,
            outside_causes,
            // No version holds the values of defaults, so a report that reads them is not kept.
            version: (options.incremental && !reads_inherited_defaults(db, class)).then(|| {
                let faulty: FxHashSet<_> = flaws.iter().map(|it| it.key).collect();
                Version::of(db, class, |key| !faulty.contains(&key))
            }),
        }
    }

    /// The report of a class whose check panicked.
    pub fn of_bug(db: &dyn Db, class: Class, Bug(panic): Bug) -> Report {
        let name = || Path::new(class.name(db).as_str()).into();
        let path = class.file(db).map_or_else(name, |file| file.path(db).clone());
        let diagnostics = vec![Diagnostic::internal_error(path, &panic)];
        Report { diagnostics, outside_causes: Vec::new(), version: None }
    }

    /// Whether the class can be compiled.
    pub fn is_sound(&self) -> bool {
        self.outside_causes.is_empty() && !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn points_into(&self, db: &dyn Db, file: File) -> bool {
        let diagnostics = self.diagnostics.iter().chain(&self.outside_causes);
        let mut labels = diagnostics
            .flat_map(|diagnostic| diagnostic.related.iter().chain([&diagnostic.primary]));
        labels.any(|label| Arc::ptr_eq(&label.path, file.path(db)))
    }
}

fn outside_causes(db: &dyn Db, class: Class, flaws: &[Flaws]) -> Vec<Diagnostic> {
    match flaws.iter().find(|it| it.is_broken) {
        Some(broken) => explain_broken_body(db, Body::new(db, class, broken.key)),
        None if lineage(db, class).fault.is_some() => ancestors_errors(db, class),
        None => Vec::new(),
    }
}

/// The errors that explain why a body has no code although it has no mistake of its own.
pub(crate) fn explain_broken_body(db: &dyn Db, body: Body) -> Vec<Diagnostic> {
    let mut causes = ancestors_errors(db, body.class(db));
    if causes.is_empty() {
        let message =
            format!("`{}` uses a declaration of another class that has a mistake", body.key(db));
        causes.push(body_diagnostic(
            db,
            body,
            Code::UnknownType,
            message,
            "run `quern check` on the packages that it uses",
        ));
    }
    causes
}

pub(crate) fn ancestors_errors(db: &dyn Db, class: Class) -> Vec<Diagnostic> {
    let all =
        lineage(db, class).classes.iter().flat_map(|&class| declaration_diagnostics(db, class));
    all.filter(Diagnostic::is_error).chain(quern_analysis::built::problems(db)).collect()
}

impl Reports {
    pub fn note_edit(&mut self, file: File) {
        if !self.edited.contains(&file) && self.edited.len() <= FEW_EDITS {
            self.edited.push(file);
        }
    }

    pub fn clear(&mut self) {
        *self = Reports::default();
    }

    /// Keeps only the reports that the edits since the last check cannot have changed.
    pub fn drop_stale(&mut self, db: &Database) {
        let edited = std::mem::take(&mut self.edited);
        let change = |file: &File| {
            let class = file.class(db)?;
            let version = self.by_class.get(&class)?.version.as_ref()?;
            Some((class, catch_bug(db, || version.change(db, class)).ok()?))
        };
        let changes = (edited.len() <= FEW_EDITS)
            .then(|| edited.iter().map(change).collect::<Option<Vec<_>>>());
        let Some(changes) = changes.flatten() else { return self.clear() };
        let mut affected = FxHashSet::default();
        let is_all_inside =
            changes.iter().all(|(_, change)| matches!(change, Change::Inside { .. }));
        self.clean_bodies.clear();
        for (class, change) in changes {
            let reached = match change {
                Change::Inside { clean_bodies } => {
                    self.clean_bodies.extend(is_all_inside.then_some((class, clean_bodies)));
                    Some(Vec::new())
                }
                Change::Variables(names) => {
                    catch_bug(db, || self.affected_by(db, class, &names)).ok().flatten()
                }
                Change::Other => None,
            };
            let Some(reached) = reached else { return self.clear() };
            affected.extend(reached.into_iter().chain([class]));
        }
        self.by_class.retain(|class, report| {
            // A report without a version may come from a panic, whose cause is unknown.
            report.version.is_some()
                && !affected.contains(class)
                && !edited.iter().any(|&file| report.points_into(db, file))
        });
    }

    /// The classes whose reports a change to these variables of `owner` can alter: its subclasses,
    /// those that spell one of the names, and those with diagnostics, which may suggest one. It is
    /// `None` if the change can spread further.
    fn affected_by(&self, db: &Database, owner: Class, names: &[Ident]) -> Option<Vec<Class>> {
        let later = &project(db).packages(db)[owner.package(db).rank(db)..];
        let mut later = later.iter().flat_map(|package| package.classes(db));
        let version = |class: &Class| self.by_class.get(class)?.version.as_ref();
        let passes_them_on = |class: &Class| {
            let known = version(class).filter(|_| *class != owner).map(|it| &it.items);
            takes_a_length_from(known.unwrap_or_else(|| items(db, *class)), names)
        };
        let is_unread = |class: &Class| class.is_dependency(db);
        if takes_a_length_from(&version(&owner)?.items, names)
            || later.any(|it| is_unread(it) || passes_them_on(it))
        {
            return None;
        }
        let search =
            quern_analysis::diagnostic::search_for(names.iter().map(|name| name.as_str()))?;
        let is_concerned = |report: &Report| {
            !(report.diagnostics.is_empty() && report.outside_causes.is_empty())
                || report.version.as_ref().is_none_or(|it| search.is_match(&*it.text))
        };
        let concerned = self.by_class.par_iter().filter(|(_, report)| is_concerned(report));
        let mut affected: Vec<Class> = concerned.map(|(&class, _)| class).collect();
        affected
            .extend(self.by_class.keys().filter(|&&it| lineage(db, it).classes.contains(&owner)));
        Some(affected)
    }

    /// Whether the body is known to have no finding, although its class has no report yet.
    pub fn is_clean(&self, class: Class, key: BodyKey) -> bool {
        self.clean_bodies.get(&class).is_some_and(|keys| keys.contains(&key))
    }

    pub fn has(&self, class: Class) -> bool {
        self.by_class.contains_key(&class)
    }

    pub fn insert(&mut self, class: Class, report: Report) {
        self.clean_bodies.remove(&class);
        self.by_class.insert(class, Arc::new(report));
    }

    pub fn of<'a>(&'a self, classes: &'a [Class]) -> impl Iterator<Item = &'a Report> {
        classes.iter().filter_map(|class| self.by_class.get(class)).map(|report| &**report)
    }
}
