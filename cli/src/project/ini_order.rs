//! The package lists of a game's ini files.

use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use quern_text::Name;
use quern_text::ini::{self, Ini};

use super::{Root, has_extension};
use crate::files;

const EDITOR_SECTIONS: [&str; 2] = ["UnrealEd.EditorEngine", "Editor.EditorEngine"];
/// Where Unreal Tournament 3 lists mods.
const MOD_SECTION: &str = "ModPackages";
const MAX_CHAIN: usize = 16;
/// The preference of a file that is not named after the engine.
const OTHER: u8 = 4;

/// For each root in `GAME/Development`, adds the engine's files in `GAME/*/Config`. Returns their
/// folders.
pub fn add_neighbours(roots: &[Root], ini_files: &mut Vec<(usize, PathBuf)>) -> Vec<PathBuf> {
    let is_development = |path: &&Path| {
        path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("Development"))
    };
    let mut folders = Vec::new();
    for (index, root) in roots.iter().enumerate() {
        let game = root.canonical.ancestors().take(3).find(is_development).and_then(Path::parent);
        for folder in
            game.into_iter().flat_map(entries).filter_map(|folder| entry_named(&folder, "Config"))
        {
            let files = entries(&folder)
                .filter(|path| has_extension(path, "ini") && preference(path) < OTHER);
            ini_files.extend(files.map(|path| (index, path)));
            folders.push(folder);
        }
    }
    ini_files.sort_by_key(|(root, _)| *root);
    folders
}

/// The first list of each root, joined.
pub fn listed(ini_files: &[(usize, PathBuf)], encoding: &'static Encoding) -> Vec<Name> {
    let mut names = Vec::new();
    for of_root in ini_files.chunk_by(|a, b| a.0 == b.0) {
        let mut candidates: Vec<&Path> = of_root.iter().map(|(_, path)| path.as_path()).collect();
        candidates.sort_by_cached_key(|path| (preference(path), path.components().count(), *path));
        let mut lists = candidates.iter().map(|path| list(path, encoding));
        for name in lists.find(|list| !list.is_empty()).unwrap_or_default() {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// `DefaultEngine.ini` ends the chain that people edit. The engine generates files such as
/// `UDKEngine.ini` from that chain, and those may be out of date.
fn preference(path: &Path) -> u8 {
    match path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "defaultengine" => 0,
        name if name.starts_with("defaultengine") => 1,
        "baseengine" | "mobileengine" => 3,
        name if name.contains("engine") => 2,
        _ => OTHER,
    }
}

fn list(path: &Path, encoding: &'static Encoding) -> Vec<Name> {
    let mut chain = Vec::new();
    let mut next = Some(path.to_owned());
    while let Some(path) = next.take().filter(|_| chain.len() < MAX_CHAIN) {
        let Ok(text) = files::read_text(&path, encoding) else { break };
        next = ini::based_on(&text).and_then(|base| locate(&path, base));
        chain.push(text);
    }
    let mut ini = Ini::default();
    for text in chain.iter().rev() {
        // The other lines are a hundred times as many, and parsing them would be most of the cost.
        let matters = |line: &&str| {
            let key = line.split_once('=').map_or("", |(key, _)| key.trim_end());
            line.trim_start().starts_with('[') || has_suffix(key, "Packages")
        };
        ini.apply(&text.lines().filter(matters).collect::<Vec<_>>().join("\n"));
    }
    let keys = ["EditPackages", "ModEditPackages"].into_iter();
    let of_editor = keys.flat_map(|key| EDITOR_SECTIONS.map(|section| ini.values(section, key)));
    let values = of_editor.chain([ini.values(MOD_SECTION, "ModPackages")]).flatten();
    values.map(|value| Name::new(value.trim_matches('"'))).collect()
}

fn has_suffix(text: &str, suffix: &str) -> bool {
    let start = text.len().checked_sub(suffix.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}

/// `BasedOn` starts from the engine's own folder, as in `..\Engine\Config\BaseEngine.ini`. What
/// follows its dots is therefore looked for from each folder above the file.
fn locate(file: &Path, base: &str) -> Option<PathBuf> {
    let parts = || base.split(['\\', '/']).filter(|part| !matches!(*part, "" | "." | ".."));
    let file = std::path::absolute(file).ok()?;
    let folders = || file.ancestors().skip(1).take(4);
    let as_spelt = folders().map(|folder| folder.join(parts().collect::<PathBuf>()));
    let in_any_case = folders().filter_map(|folder| {
        parts().try_fold(folder.to_owned(), |path, part| entry_named(&path, part))
    });
    as_spelt.chain(in_any_case).find(|path| *path != file && path.is_file())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn entry_named(folder: &Path, name: &str) -> Option<PathBuf> {
    entries(folder).find(|path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
}
