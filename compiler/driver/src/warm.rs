//! Lets a query that needs a little of many files have them read on all threads.
//!
//! The threads are not rayon's. A worker that waits for rayon takes on other work meanwhile, and
//! that would start a query inside the one that is waiting.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Scope};

use quern_analysis::db::{Db, FileQuery};
use quern_analysis::inputs::Class;

use crate::unwind::catch_bug;

/// The stack of every thread that compiles or runs scripts. Only the pages that are used take memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Fewer files than this do not pay for starting a thread.
const FILES_FOR_EACH_THREAD: usize = 32;

/// See [`quern_analysis::db::Detacher`].
pub(crate) fn detach(db: &dyn Db, work: &mut (dyn FnMut(&dyn Db) + Send)) {
    let work = RefCell::new(work);
    thread::scope(|scope| help(scope, db, move |db| work.borrow_mut()(db)));
}

/// Runs `work` on a new thread, if one can be had. The caller asks for the same results, and so
/// meets any panic or cancellation itself.
fn help<'scope>(
    scope: &'scope Scope<'scope, '_>,
    db: &dyn Db,
    work: impl Fn(&dyn Db) + Send + 'scope,
) {
    let db = db.fork();
    let work = move || _ = catch_unwind(AssertUnwindSafe(|| catch_bug(&db, || work(&db))));
    _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
}

pub(crate) fn warm(db: &dyn Db, classes: &[Class], query: FileQuery) {
    let next = AtomicUsize::new(0);
    let take = || classes.get(next.fetch_add(1, Relaxed)).copied();
    let threads = rayon::current_num_threads().min(classes.len() / FILES_FOR_EACH_THREAD);
    let all = |db: &dyn Db| std::iter::from_fn(take).for_each(|class| query(db, class));
    thread::scope(|scope| {
        (1..threads).for_each(|_| help(scope, db, all));
        all(db);
    });
}
