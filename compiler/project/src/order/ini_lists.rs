//! The package lists of a game's ini files.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use quern_text::Name;
use quern_text::ini::{self, Ini};

use crate::ini_chain::{chain, entries, entry_named};
use crate::walk::{Root, has_extension};

const EDITOR_SECTIONS: [&str; 2] = ["UnrealEd.EditorEngine", "Editor.EditorEngine"];
/// The section in which older builds of the engine list mods.
const MOD_SECTION: &str = "ModPackages";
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
    ini_files.sort_by_key(|&(root, _)| (roots[root].role, root));
    folders
}

/// The listed packages of all roots. For each root, the preferred ini file with a list counts.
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

/// Ranks an ini file, with 0 as the best.
///
/// `DefaultEngine.ini` ends the chain that people edit. The engine generates a file with the game's
/// name from that chain, which may be out of date. A mod may have only a file of that name.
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
    let mut ini = Ini::default();
    for (_, text) in chain(path, encoding).0 {
        // The other lines are a hundred times as many, and parsing them would be most of the cost.
        let matters = |line: &&str| {
            let key = line[..memchr::memchr(b'=', line.as_bytes()).unwrap_or(0)].trim_end();
            line.trim_start().starts_with('[') || has_suffix(key, "Packages")
        };
        ini.apply(
            &ini::lines(text.trim_start_matches('\u{feff}'))
                .filter(matters)
                .collect::<Vec<_>>()
                .join("\n"),
        );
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
