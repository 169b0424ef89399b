//! The salsa database.

use std::sync::{Arc, OnceLock};

use crate::activity::Activity;
use crate::frozen::{Mode, Shortcuts};
use crate::inputs::{Class, Loader, Project, Roster};
use crate::{Files, ProjectSpec};

#[salsa::db]
pub trait Db: salsa::Database {
    fn context(&self) -> &Context;

    /// A handle for another thread.
    fn fork(&self) -> Database;
}

/// What all handles of a database share besides salsa's storage.
pub struct Context {
    pub(crate) files: Arc<dyn Files>,
    pub(crate) mode: Mode,
    pub activity: Activity,
    /// Gives the text of a body that exists only as bytecode. The decompiler builds on this crate, so the driver sets it.
    pub decompiler: OnceLock<crate::built::Decompiler>,
    /// This crate starts no threads, so the driver sets how.
    pub warmer: OnceLock<Warmer>,
    pub detacher: OnceLock<Detacher>,
    project: OnceLock<Project>,
    pub(crate) shortcuts: OnceLock<Box<[Shortcuts]>>,
    pub(crate) core: OnceLock<crate::classes::Core>,
}

/// A query of one class that needs nothing but the class's own file and its macros.
pub type FileQuery<'a> = &'a (dyn Fn(&dyn Db, Class) + Sync);

/// Runs a query for each class on several threads, while another query waits for it.
pub type Warmer = fn(&dyn Db, &[Class], FileQuery);

/// Runs work on another handle, so that the caller does not depend on what it reads. It may also
/// give up, and leave the work undone.
pub type Detacher = fn(&dyn Db, &mut (dyn FnMut(&dyn Db) + Send));

impl Context {
    /// Computes results that the caller is about to ask for. It may also do nothing.
    pub(crate) fn warm(&self, db: &dyn Db, classes: &[Class], query: FileQuery) {
        self.warmer.get().inspect(|warm| warm(db, classes, query));
    }
}

/// A handle for one thread. Clones share all results.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    context: Arc<Context>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn context(&self) -> &Context {
        &self.context
    }

    fn fork(&self) -> Database {
        self.clone()
    }
}

/// The empty tables of a database. They can be made while the project is still being found.
#[derive(Default)]
pub struct Tables(salsa::StorageHandle<Database>);

impl Database {
    /// Making a database reads no file. The loader applies later changes, which a frozen database cannot take.
    pub fn new(
        tables: Tables,
        (spec, rosters): (&ProjectSpec, Vec<Roster>),
        files: Arc<dyn Files>,
        mode: Mode,
        activity: Activity,
    ) -> (Database, Loader) {
        let (project, shortcuts, core) = Default::default();
        let context = Arc::new(Context {
            files,
            mode,
            activity,
            decompiler: OnceLock::new(),
            warmer: OnceLock::new(),
            detacher: OnceLock::new(),
            project,
            shortcuts,
            core,
        });
        let mut db = Database { storage: tables.0.into_storage(), context };
        let mut loader = Loader::new(&db);
        db.context.project.get_or_init(|| loader.project());
        loader.load(&mut db, spec, rosters);
        db.context.shortcuts.get_or_init(|| Shortcuts::table(&db));
        (db, loader)
    }
}

pub fn project(db: &dyn Db) -> Project {
    *db.context().project.get().expect("a database is made with its project")
}
