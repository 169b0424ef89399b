//! The results of the most-read queries of each class, in a plain table.
//!
//! Every name in a body reads several of them. Where inputs can change, salsa has to note each
//! read; in a frozen database an index is enough, at a fifth of the cost.

use std::sync::{Arc, OnceLock};

use salsa::plumbing::AsId;

use crate::classes::Lineage;
use crate::db::{Db, project};
use crate::inputs::Class;
use crate::items::Items;
use crate::members::Scope;
use crate::signatures::Signatures;

#[derive(Default)]
pub(crate) struct Shortcuts {
    pub items: OnceLock<Arc<Items>>,
    pub lineage: OnceLock<Arc<Lineage>>,
    pub scope: OnceLock<Scope>,
    pub signatures: OnceLock<Arc<Signatures>>,
}

impl Shortcuts {
    /// Empty entries, by the id of each class.
    pub fn table(db: &dyn Db) -> Box<[Shortcuts]> {
        let classes = project(db).packages(db).iter().flat_map(|package| package.classes(db));
        let count = classes.map(|&class| index(class) + 1).max().unwrap_or(0);
        (0..count).map(|_| Shortcuts::default()).collect()
    }

    #[inline]
    pub fn of(db: &dyn Db, class: Class) -> Option<&Shortcuts> {
        db.context().shortcuts.get()?.get(index(class))
    }

    #[inline]
    pub fn read<'db, T: Clone>(
        db: &'db dyn Db,
        class: Class,
        entry: fn(&Shortcuts) -> &OnceLock<T>,
        query: fn(&'db dyn Db, Class) -> &'db T,
    ) -> &'db T {
        let Some(entry) = Shortcuts::of(db, class).map(entry) else { return query(db, class) };
        entry.get().unwrap_or_else(|| {
            // Not inside `get_or_init`, whose lock salsa could not see when it looks for a deadlock.
            let result = query(db, class);
            entry.get_or_init(|| result.clone())
        })
    }
}

fn index(class: Class) -> usize {
    class.as_id().index() as usize
}
