//! The owner of the database, which alone can change its inputs.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quern_analysis::activity::Activity;
use quern_analysis::db::{Database, Db, Tables};
use quern_analysis::frozen::Mode;
use quern_analysis::inputs::{Loader, Roster};
use quern_analysis::source::set_unsaved;
use quern_analysis::surveys::{self, Share};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::reports::FEW_EDITS;
use crate::unwind::catch_bug;
use crate::{Files, Handle, ProjectSpec, Snapshot, lock};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether the compiler will take changes. If it will not, nothing tracks what it reads.
    pub incremental: bool,
    pub optimize: bool,
    pub trace: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { incremental: false, optimize: true, trace: false }
    }
}

/// Fewer files than this are named sooner than another thread wakes up.
const FILES_FOR_THREADS: usize = 256;

fn rosters(spec: &ProjectSpec) -> Vec<Roster> {
    if spec.packages.iter().map(|package| package.classes.len()).sum::<usize>() < FILES_FOR_THREADS
    {
        return spec.packages.iter().map(Roster::of).collect();
    }
    spec.packages.par_iter().with_max_len(1).map(Roster::of).collect()
}

/// salsa never frees what it knows of a file, so after this many have left, the database is made anew.
const DEPARTED_FILES: usize = 8;

/// Takes changes and hands out snapshots. It also answers a snapshot's questions itself.
///
/// A change cancels the work of all snapshots, and waits until each of them, and each
/// [`OnDemandCode`](crate::OnDemandCode), has been dropped. So the thread that makes a change must
/// hold none.
pub struct Compiler {
    current: Snapshot,
    loader: Loader,
    files: Arc<dyn Files>,
    /// The unsaved texts by path. A path need not be in the project yet.
    unsaved: FxHashMap<PathBuf, Arc<str>>,
}

impl Compiler {
    /// Making a compiler reads no file.
    pub fn new(spec: &ProjectSpec, files: Arc<dyn Files>, options: Options) -> Compiler {
        Compiler::with_tables(Tables::default(), spec, files, options)
    }

    pub fn with_tables(
        tables: Tables,
        spec: &ProjectSpec,
        files: Arc<dyn Files>,
        options: Options,
    ) -> Compiler {
        let mode = if options.incremental { Mode::Incremental } else { Mode::Frozen };
        let activity = if options.trace { Activity::traced() } else { Activity::default() };
        let (db, loader) =
            Database::new(tables, (spec, rosters(spec)), files.clone(), mode, activity);
        db.context().warmer.get_or_init(|| crate::warm::warm);
        db.context().detacher.get_or_init(|| crate::warm::detach);
        db.context().decompiler.get_or_init(|| quern_decompile::body_text);
        let current = Snapshot {
            handle: Handle::new(db),
            options,
            reports: Arc::default(),
            earlier: Default::default(),
        };
        Compiler { current, loader, files, unsaved: FxHashMap::default() }
    }

    /// A view of the inputs as they are now, which can be sent to another thread.
    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    /// Takes note of files that have changed on disk. Pass a new `spec` if files have come or gone,
    /// or settings have changed.
    pub fn update(&mut self, spec: Option<&ProjectSpec>, changed: &[PathBuf]) {
        if spec.is_none() && changed.len() <= FEW_EDITS {
            return changed.iter().for_each(|path| self.refresh_one(path));
        }
        changed.iter().for_each(|path| self.refresh(path));
        surveys::outdate(self.current.db_to_change());
        if let Some((spec, rosters)) = spec.map(|spec| (spec, rosters(spec))) {
            self.loader.load(self.current.db_to_change(), spec, rosters);
            if self.loader.departed() > DEPARTED_FILES {
                let new = Compiler::new(spec, self.files.clone(), self.options());
                self.current = Snapshot { earlier: self.stats(), ..new.current };
                self.loader = new.loader;
            }
            // Loading may have made new inputs for files that have unsaved text.
            let open: Vec<PathBuf> = self.unsaved.keys().cloned().collect();
            open.iter().for_each(|path| self.refresh(path));
            lock(&self.current.reports).clear();
        }
    }

    /// Makes an editor's `text` stand in for the file at `path`, which must be spelt as in the
    /// project's spec. With `None`, the file on disk counts again.
    pub fn set_unsaved(&mut self, path: &Path, text: Option<Arc<str>>) {
        match text {
            Some(text) => self.unsaved.insert(path.to_owned(), text),
            None => self.unsaved.remove(path),
        };
        self.refresh_one(path);
    }

    /// Keeps the surveys if the edit leaves the file's share in them as it was.
    fn refresh_one(&mut self, path: &Path) {
        let shares = |this: &mut Self| {
            let db = &*this.current.db_to_change();
            let files = this.loader.files_at(path).iter();
            files
                .map(|&file| catch_bug(db, || Share::of(db, file)).ok()?)
                .collect::<Option<Vec<_>>>()
        };
        let before = shares(self);
        self.refresh(path);
        if before.is_none() || before != shares(self) {
            surveys::outdate(self.current.db_to_change());
        }
    }

    fn refresh(&mut self, path: &Path) {
        for &file in self.loader.touch(self.current.db_to_change(), path) {
            set_unsaved(self.current.db_to_change(), file, self.unsaved.get(path).cloned());
            lock(&self.current.reports).note_edit(file);
        }
    }
}

impl Deref for Compiler {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.current
    }
}
