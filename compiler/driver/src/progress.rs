//! Parallel passes that can be watched and stopped.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use quern_analysis::db::Database;
use rayon::prelude::*;

use crate::Cancelled;

/// How many steps of some work are done. The total grows as more work is found.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Progress {
    pub fn done(&self) -> usize {
        self.done.load(Relaxed)
    }

    pub fn total(&self) -> usize {
        self.total.load(Relaxed)
    }

    /// Stops the work after the file or body at hand. What has been computed is kept.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Runs `work` on each item that `find` passes on, while the search for more goes on.
    pub(crate) fn for_each_found<T: Send>(
        &self,
        db: &Database,
        find: impl FnOnce(&dyn Fn(T)),
        work: impl Fn(&Database, T) + Sync,
    ) {
        rayon::in_place_scope(|scope| {
            find(&|item| {
                let (db, work) = (db.clone(), &work);
                self.total.fetch_add(1, Relaxed);
                scope.spawn(move |_| _ = self.step(|| work(&db, item)));
            });
        });
    }

    fn step<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let result = (!self.is_cancelled.load(Relaxed)).then(work);
        self.done.fetch_add(1, Relaxed);
        result
    }

    /// Runs `work` on every item. The results are in the order of the items.
    pub(crate) fn map<T: Sync, R: Send>(
        &self,
        db: &Database,
        items: &[T],
        work: impl Fn(&Database, &T) -> R + Sync,
    ) -> Result<Vec<R>, Cancelled> {
        /// Files differ in size a thousandfold, so no thread may be left with a long run of them.
        const LONGEST_RUN: usize = 8;
        self.total.fetch_add(items.len(), Relaxed);
        let step = |db: &Database, item| self.step(|| work(db, item));
        let results: Vec<Option<R>> = match items {
            [] | [_] => items.iter().map(|item| step(db, item)).collect(),
            _ => items
                .par_iter()
                .with_max_len((items.len() / 64).clamp(1, LONGEST_RUN))
                .map_with(db.clone(), |db, item| step(db, item))
                .collect(),
        };
        results.into_iter().collect::<Option<_>>().ok_or(Cancelled)
    }
}
