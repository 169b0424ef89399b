//! The salsa database.

use std::sync::{Arc, OnceLock};

use crate::activity::Activity;
use crate::inputs::{Loader, Project};
use crate::shortcuts::Shortcuts;
use crate::{Files, ProjectSpec};

#[salsa::db]
pub trait Db: salsa::Database {
    fn context(&self) -> &Context;
}

pub struct Context {
    pub(crate) files: Arc<dyn Files>,
    /// No input will change, so nothing needs to know what it depends on.
    pub(crate) is_frozen: bool,
    pub activity: Activity,
    project: OnceLock<Project>,
    /// Only a frozen database has them.
    pub(crate) shortcuts: OnceLock<Box<[Shortcuts]>>,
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
}

impl Database {
    /// Reads no file. The loader applies later changes, which a frozen database cannot take.
    pub fn new(
        spec: &ProjectSpec,
        files: Arc<dyn Files>,
        is_frozen: bool,
        activity: Activity,
    ) -> (Database, Loader) {
        let (project, shortcuts) = Default::default();
        let context = Arc::new(Context { files, is_frozen, activity, project, shortcuts });
        let mut db = Database { storage: salsa::Storage::default(), context };
        let mut loader = Loader::new(&db);
        db.context.project.get_or_init(|| loader.project());
        loader.load(&mut db, spec);
        if is_frozen {
            db.context.shortcuts.get_or_init(|| Shortcuts::table(&db));
        }
        (db, loader)
    }
}

pub fn project(db: &dyn Db) -> Project {
    *db.context().project.get().expect("a database is made with its project")
}

/// Defines a lookup that stands between a body and the tables it searches.
///
/// Where inputs can change it is a query, so that a body depends on the answer and not on the
/// table: a new member of `Actor` then rechecks only the bodies that find it. That costs about ten
/// times the lookup itself, so a frozen database skips it.
macro_rules! firewall {
    ($(#[$doc:meta])* $vis:vis fn $name:ident($db:ident, $($key:ident: $ty:ty),*) -> Option<&$found:ty> $body:block) => {
        $(#[$doc])*
        $vis fn $name(db: &dyn Db, $($key: $ty),*) -> Option<&$found> {
            fn search($db: &dyn Db, $($key: $ty),*) -> Option<&$found> $body

            #[salsa::tracked]
            fn $name(db: &dyn Db, $($key: $ty),*) -> Option<$found> {
                search(db, $($key),*).cloned()
            }

            if db.context().is_frozen { search(db, $($key),*) } else { $name(db, $($key),*).as_ref() }
        }
    };
    ($(#[$doc:meta])* $vis:vis fn $name:ident($db:ident, $($key:ident: $ty:ty),*) -> $found:ty $body:block) => {
        $(#[$doc])*
        $vis fn $name(db: &dyn Db, $($key: $ty),*) -> $found {
            fn search($db: &dyn Db, $($key: $ty),*) -> $found $body

            // With the unit, salsa interns even a single key.
            #[salsa::tracked(returns(clone))]
            fn $name(db: &dyn Db, $($key: $ty,)* _unit: ()) -> $found {
                search(db, $($key),*)
            }

            if db.context().is_frozen { search(db, $($key),*) } else { $name(db, $($key,)* ()) }
        }
    };
}

pub(crate) use firewall;
