//! The names of a package's files. Finding them takes no database, so any thread can do it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;

use quern_text::Ident;

use crate::PackageSpec;

#[derive(Default)]
pub struct Roster {
    /// Sorted by [`compare_names`](super::compare_names), and namesakes by their paths.
    pub(super) classes: List,
    pub(super) includes: List,
}

#[derive(Default)]
pub(super) struct List {
    stems: String,
    /// Each file, with the place of its name in `stems`.
    files: Vec<(Range<usize>, Arc<Path>)>,
}

pub(super) struct Listed {
    /// The file's name without its extension.
    pub name: Ident,
    pub path: Arc<Path>,
}

impl Roster {
    pub fn of(package: &PackageSpec) -> Roster {
        let mut classes = List::of(&package.classes);
        let lower = classes.stems.as_bytes().to_ascii_lowercase();
        classes.files.sort_by_key(|(stem, _)| &lower[stem.clone()]);
        for namesakes in classes.files.chunk_by_mut(|a, b| lower[a.0.clone()] == lower[b.0.clone()])
        {
            namesakes.sort_by(|a, b| a.1.cmp(&b.1));
        }
        Roster { classes, includes: List::of(&package.includes) }
    }
}

impl List {
    fn of(paths: &[PathBuf]) -> List {
        let mut stems = String::new();
        let add = |path: &PathBuf| {
            let start = stems.len();
            stems += &stem(path);
            (start..stems.len(), path.as_path().into())
        };
        List { files: paths.iter().map(add).collect(), stems }
    }

    /// The names are interned only here, since threads that add names slow one another.
    pub fn into_files(self) -> impl Iterator<Item = Listed> {
        let stem = |index: usize| self.files[index].0.clone();
        let mut names = vec![quern_text::known::NONE.known(); self.files.len()];
        Ident::of_each(&self.stems, &mut names, |_| true, stem);
        names.into_iter().zip(self.files).map(|(name, (_, path))| Listed { name, path })
    }
}

/// `Path::file_stem` is several times slower, which a small mod on a large game would notice.
fn stem(path: &Path) -> Cow<'_, str> {
    let path = path.as_os_str().as_encoded_bytes();
    let start = path.iter().rposition(|&byte| is_separator(byte.into())).map_or(0, |at| at + 1);
    let name = &path[start..];
    let stem = &name[..name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())];
    str::from_utf8(stem).map_or_else(|_| String::from_utf8_lossy(stem), Cow::from)
}
