//! A tree of sources. The user's own is only ever read: edits go to a copy.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use quern_syntax::Kind;
use quern_syntax::lexer::lex_outline;
use walkdir::WalkDir;

/// Sorted.
pub fn files(root: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let is_wanted = |path: &PathBuf| {
        path.extension()
            .is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
    };
    visible.flatten().map(|entry| entry.into_path()).filter(is_wanted).collect()
}

pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// The folder above `Development/Src`, where the ini files and the manifest are.
pub fn game_root(tree: &Path) -> &Path {
    let development = tree.ancestors().take(2).find(|folder| is_named(folder, "Development"));
    development.and_then(Path::parent).unwrap_or(tree)
}

/// Copies what quern reads of a canonical `tree` into `folder`. Returns the copy's path.
pub fn copy(tree: &Path, folder: &Path) -> Result<PathBuf> {
    let root = game_root(tree);
    let copy = folder.join(root.file_name().context("the tree is the root folder")?);
    for path in [files(tree, &["uc", "uci", "toml"]), files(root, &["ini"])].concat() {
        write(&copy.join(path.strip_prefix(root)?), fs::read(&path)?)?;
    }
    Ok(copy.join(tree.strip_prefix(root)?).components().collect())
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The function bodies that are compiled just as they are written, with their braces.
pub fn plain_bodies(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    if lower.contains("`define") {
        return Vec::new();
    }
    let conditionals = |end: usize, words: [&str; 2]| {
        words.map(|word| lower[..end].matches(word).count()).iter().sum::<usize>()
    };
    let has_conditionals = conditionals(text.len(), ["`if", "`{if"]) > 0;
    let is_conditional = |end| {
        has_conditionals
            && conditionals(end, ["`if", "`{if"]) != conditionals(end, ["`endif", "`{endif"])
    };
    let tokens = lex_outline(text);
    let bodies = (1..tokens.kinds.len())
        .filter(|&index| tokens.kinds[index - 1..=index] == [Kind::CloseParen, Kind::Opaque]);
    let is_plain =
        |body: &Range<usize>| !text[body.clone()].contains('`') && !is_conditional(body.start);
    bodies.map(|index| tokens.spans[index].range()).filter(is_plain).collect()
}
