//! Declarations that a switch may have left out, which can explain a missing name.

use std::path::Path;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use quern_syntax::unexpanded::guarded::{self, Reach};
use quern_text::{Ident, Name};
use rustc_hash::FxHashSet;

use super::MissingName;
use crate::classes::{enclosing, lineage};
use crate::db::{Db, project};
use crate::inputs::File;
use crate::source::{expanded, line_starts, source};

#[derive(Clone)]
pub struct GuardedDeclaration {
    pub name: Ident,
    /// The macro that must be set for the declaration to be compiled.
    pub switch: Ident,
    pub path: Arc<Path>,
    pub line: usize,
    visibility: Visibility,
}

#[derive(Clone)]
enum Visibility {
    Everywhere,
    /// Those of the classes that were searched which would have the member.
    Classes(FxHashSet<Name>),
    /// A local or a parameter is visible up to this line.
    Until(usize),
}

impl GuardedDeclaration {
    /// Whether the declaration would have been found by the search that failed at this place.
    pub fn explains(&self, missing: &MissingName, path: &Path, line: usize) -> bool {
        self.name.name == missing.name.name
            && match &self.visibility {
                Visibility::Everywhere => true,
                Visibility::Classes(classes) => {
                    missing.scope.is_some_and(|scope| classes.contains(&scope.name))
                }
                Visibility::Until(last) => {
                    *self.path == *path && (self.line..=*last).contains(&line)
                }
            }
    }
}

/// The declarations of the missing names under switches that are not predefined, by path and line.
/// Only files that have already been read are searched, so this is no query: its answer depends on
/// what has been asked.
pub fn guarded_declarations(db: &dyn Db, missing: &[MissingName]) -> Vec<GuardedDeclaration> {
    let defines = project(db).defines(db);
    let names: FxHashSet<Name> = missing.iter().map(|missing| missing.name.name).collect();
    let scopes: FxHashSet<Name> =
        missing.iter().filter_map(|missing| Some(missing.scope?.name)).collect();
    let mut found = Vec::new();
    let includes: FxHashSet<File> = project(db).includes(db).values().copied().collect();
    let may_lack_text = |&file: &File| {
        includes.contains(&file)
            || file.class(db).is_some() && !expanded(db, file).map.inactive_branches().is_empty()
    };
    let words: FxHashSet<&str> = missing.iter().map(|missing| missing.name.as_str()).collect();
    let search = search_for(words.into_iter());
    // Searching for the names is ten times as fast as lexing.
    let may_declare = |&file: &File| {
        let text = &*source(db, file).text;
        guarded::first_conditional(text)
            .is_some_and(|first| search.as_ref().is_none_or(|it| it.is_match(&text[first..])))
    };
    for file in
        db.context().activity.distinct_files().into_iter().filter(may_lack_text).filter(may_declare)
    {
        let line = |offset: usize| {
            line_starts(db, file).partition_point(|&start| start as usize <= offset)
        };
        for guarded in guarded::declarations(&source(db, file).text) {
            let name = Ident::new(guarded.name);
            if !names.contains(&name.name)
                || defines.iter().any(|(defined, _)| defined.eq_ignore_ascii_case(guarded.switch))
            {
                continue;
            }
            let visibility = match guarded.reach {
                Reach::Global => Visibility::Everywhere,
                Reach::Class => Visibility::Classes(
                    scopes.iter().copied().filter(|&scope| sees(db, scope, file)).collect(),
                ),
                Reach::Function { end } => Visibility::Until(line(end)),
            };
            let (switch, path) = (Ident::new(guarded.switch), file.path(db).clone());
            found.push(GuardedDeclaration {
                name,
                switch,
                path,
                line: line(guarded.offset),
                visibility,
            });
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

/// Finds any of these words in any letter case. It is `None` for very many, since the time to build
/// it grows with the square of their number.
pub fn search_for<'a>(words: impl ExactSizeIterator<Item = &'a str>) -> Option<AhoCorasick> {
    const MOST_WORDS: usize = 2000;
    let words = Some(words).filter(|words| words.len() <= MOST_WORDS)?;
    AhoCorasick::builder().ascii_case_insensitive(true).build(words).ok()
}

/// Whether a class of this name has the members that `file` declares. Any class may include a file.
fn sees(db: &dyn Db, scope: Name, file: File) -> bool {
    let Some(owner) = file.class(db) else { return true };
    let classes = project(db).classes(db).get(&scope).into_iter().flatten();
    classes
        .flat_map(|&(_, class)| enclosing(db, class))
        .any(|class| lineage(db, class).classes.contains(&owner))
}
