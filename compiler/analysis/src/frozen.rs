//! All that differs between a frozen database and an incremental one.
//!
//! A single `check` or `build` never changes its inputs, so it can skip the work that makes a later
//! change cheap. Both modes give the same results. No other module asks which mode is in force.

use std::sync::{Arc, OnceLock};

use quern_syntax::Span;
use salsa::Durability;
use salsa::plumbing::AsId;

use crate::classes::{Core, Lineage};
use crate::db::{Db, project};
use crate::inputs::Class;
use crate::items::Items;
use crate::members::Scope;
use crate::signatures::Signatures;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// No input will change, so no result needs to know what it depends on.
    Frozen,
    Incremental,
}

impl Mode {
    #[inline]
    pub(crate) fn of(db: &dyn Db) -> Mode {
        db.context().mode
    }

    /// The durability of an input. `incremental` is the one that it has if it can change.
    pub(crate) fn durability(self, incremental: Durability) -> Durability {
        if self == Mode::Frozen { Durability::NEVER_CHANGE } else { incremental }
    }

    /// Runs `work`, which matters only if inputs can change. A frozen database skips it.
    #[inline]
    pub(crate) fn if_incremental<T>(self, work: impl FnOnce() -> T) -> Option<T> {
        (self == Mode::Incremental).then(work)
    }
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

            if $crate::frozen::Mode::of(db) == $crate::frozen::Mode::Frozen { search(db, $($key),*) } else { $name(db, $($key),*).as_ref() }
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

            if $crate::frozen::Mode::of(db) == $crate::frozen::Mode::Frozen { search(db, $($key),*) } else { $name(db, $($key,)* ()) }
        }
    };
}

/// Defines a query of a class whose result a single check reads once. A frozen database keeps no memo of it.
macro_rules! read_once {
    ($(#[$doc:meta])* $vis:vis fn $name:ident($db:ident, $class:ident) -> $result:ty $body:block) => {
        $(#[$doc])*
        $vis fn $name(db: &dyn Db, class: Class) -> std::borrow::Cow<'_, $result> {
            fn compute($db: &dyn Db, $class: Class) -> $result $body

            #[salsa::tracked]
            fn $name(db: &dyn Db, class: Class) -> $result {
                compute(db, class)
            }

            let memo = $crate::frozen::Mode::of(db).if_incremental(|| $name(db, class));
            memo.map_or_else(|| std::borrow::Cow::Owned(compute(db, class)), std::borrow::Cow::Borrowed)
        }
    };
}

pub(crate) use {firewall, read_once};

/// The results of the most-read queries of one class, kept in a plain table.
///
/// Every name in a body reads several of them. Where inputs can change, salsa has to note each
/// read. In a frozen database an index is enough, at a fifth of the cost.
#[derive(Default)]
pub(crate) struct Shortcuts {
    pub items: OnceLock<Arc<Items>>,
    pub lineage: OnceLock<Lineage>,
    pub scope: OnceLock<Scope>,
    pub signatures: OnceLock<Arc<Signatures>>,
}

impl Shortcuts {
    /// An empty entry for each class, indexed by its id. An incremental database gets no entries.
    pub fn table(db: &dyn Db) -> Box<[Shortcuts]> {
        if Mode::of(db) == Mode::Incremental {
            return Box::default();
        }
        let classes = project(db).packages(db).iter().flat_map(|package| package.classes(db));
        let count = classes.map(|&class| index(class) + 1).max().unwrap_or(0);
        (0..count).map(|_| Shortcuts::default()).collect()
    }

    #[inline]
    pub fn of(db: &dyn Db, class: Class) -> Option<&Shortcuts> {
        db.context().shortcuts.get()?.get(index(class))
    }

    /// Gives the result of `query`, which is the same for all classes.
    #[inline]
    pub fn core(db: &dyn Db, query: impl FnOnce() -> Core) -> Core {
        let context = db.context();
        context.core.get().copied().unwrap_or_else(|| {
            let core = query();
            if context.mode == Mode::Frozen { *context.core.get_or_init(|| core) } else { core }
        })
    }

    /// Gives the result of `query`. Where there is an entry, `compute` makes the same value for it,
    /// which two threads may do at once.
    #[inline]
    pub fn read<'db, T>(
        db: &'db dyn Db,
        class: Class,
        entry: fn(&Shortcuts) -> &OnceLock<T>,
        query: fn(&'db dyn Db, Class) -> &'db T,
        compute: fn(&dyn Db, Class) -> T,
    ) -> &'db T {
        let Some(entry) = Shortcuts::of(db, class).map(entry) else { return query(db, class) };
        entry.get().unwrap_or_else(|| {
            // This runs outside `get_or_init`, because salsa cannot see that lock when it looks for deadlocks.
            let result = compute(db, class);
            entry.get_or_init(|| result)
        })
    }
}

fn index(class: Class) -> usize {
    class.as_id().index() as usize
}

/// A part of a file's expanded text that compares by its content.
#[derive(Clone, Debug)]
pub struct Excerpt {
    text: Arc<str>,
    span: Span,
}

impl Excerpt {
    pub(crate) fn new(db: &dyn Db, text: &Arc<str>, span: Span) -> Excerpt {
        // A result that outlives edits must not keep the whole of an old text alive.
        if Mode::of(db) == Mode::Frozen {
            Excerpt { text: text.clone(), span }
        } else {
            span.of(text).into()
        }
    }

    pub fn as_str(&self) -> &str {
        self.span.of(&self.text)
    }
}

impl From<&str> for Excerpt {
    fn from(text: &str) -> Excerpt {
        Excerpt { text: text.into(), span: (0..text.len()).into() }
    }
}

impl PartialEq for Excerpt {
    fn eq(&self, other: &Excerpt) -> bool {
        std::ptr::eq(self.as_str(), other.as_str()) || self.as_str() == other.as_str()
    }
}
