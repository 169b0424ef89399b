//! The names of a package's files. Finding them takes no database, so any thread can do it.

use std::borrow::Cow;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;

use quern_text::Ident;

use crate::PackageSpec;

#[derive(Default)]
pub struct Roster {
    /// Sorted by [`compare_names`](super::compare_names), and namesakes by their paths.
    pub(super) classes: Vec<Listed>,
    pub(super) includes: Vec<Listed>,
}

pub(super) struct Listed {
    /// The file's name without its extension.
    pub name: Ident,
    pub path: Arc<Path>,
}

impl Roster {
    pub fn of(package: &PackageSpec) -> Roster {
        Roster { classes: list(&package.classes, true), includes: list(&package.includes, false) }
    }
}

fn list(paths: &[PathBuf], sorts: bool) -> Vec<Listed> {
    let mut stems = String::new();
    let add = |path: &PathBuf| {
        let start = stems.len();
        stems += &stem(path);
        start..stems.len()
    };
    let ranges: Vec<_> = paths.iter().map(add).collect();
    let names = Ident::of_each(&ranges, |range| &stems[range.clone()]);
    stems.make_ascii_lowercase();
    let keys = ranges.into_iter().map(|range| &stems.as_bytes()[range]);
    let mut entries: Vec<_> = keys.zip(paths).zip(names).collect();
    if sorts {
        entries.sort_by_key(|&(key, _)| key);
    }
    let listed =
        |((_, path), name): ((_, &PathBuf), _)| Listed { name, path: path.as_path().into() };
    entries.into_iter().map(listed).collect()
}

/// `Path::file_stem` is several times slower, which a small mod on a large game would notice.
fn stem(path: &Path) -> Cow<'_, str> {
    let path = path.as_os_str().as_encoded_bytes();
    let start = path.iter().rposition(|&byte| is_separator(byte.into())).map_or(0, |at| at + 1);
    let name = &path[start..];
    let stem = &name[..name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len())];
    str::from_utf8(stem).map_or_else(|_| String::from_utf8_lossy(stem), Cow::from)
}
