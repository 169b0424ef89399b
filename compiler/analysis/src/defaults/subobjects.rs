//! `Begin Object` blocks, and the table of them that subclasses inherit.

use quern_syntax::Span;
use quern_syntax::defaults::{Block, Entry};
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

use super::{Reader, Subobject, default_blocks};
use crate::classes::{is_in_doubt, lineage, resolve_class};
use crate::db::Db;
use crate::diagnostic::Among;
use crate::inputs::Class;
use crate::resolve::explain_missing_class;
use crate::{Code, limits};

/// The subobjects that a class's own defaults name, each with the class that it gives, if any.
///
/// It types no value, so a subclass does not pay for the defaults of its ancestors.
#[salsa::tracked]
pub fn own_subobjects(db: &dyn Db, class: Class) -> FxHashMap<Name, (Ident, Option<Class>)> {
    let mut table = FxHashMap::default();
    let blocks = default_blocks(db, class).iter().map(|(_, text)| text.as_str());
    for text in blocks.filter(|text| Block::may_have_objects(text)) {
        for line in Block::new(text).object_lines() {
            if let Entry::BeginObject { class: named, name: Some(name) } = line.entry {
                let name = Ident::new(name);
                let named = named.and_then(|(path, _)| class_by_path(db, class, path));
                table.entry(name.name).or_insert((name, named));
            }
        }
    }
    table
}

/// The class of the nearest subobject of this name in `classes`.
fn subobject_class(db: &dyn Db, classes: &[Class], name: Name) -> Option<Class> {
    classes.iter().find_map(|&class| own_subobjects(db, class).get(&name)?.1)
}

/// `Class` or `Package.Class`
pub(super) fn class_by_path(db: &dyn Db, from: Class, path: &str) -> Option<Class> {
    let (package, name) = split_path(path);
    resolve_class(db, from, package, name.name)
}

pub(super) fn split_path(path: &str) -> (Option<Ident>, Ident) {
    match path.rsplit_once('.') {
        Some((package, name)) => (Some(Ident::new(package)), Ident::new(name)),
        None => (None, Ident::new(path)),
    }
}

impl Reader<'_> {
    /// The class of a subobject that a value can name: the class's own, or an inherited one.
    pub(super) fn subobject(&self, name: Name) -> Option<Class> {
        subobject_class(self.db, &lineage(self.db, self.class).classes, name)
    }

    pub(super) fn begin_object(
        &mut self,
        class: Option<(&str, Span)>,
        name: Option<&str>,
        span: Span,
    ) {
        let subobject = if self.open.len() == limits::NESTING as usize {
            self.findings.add(
                Code::Limit,
                span,
                format!("this is nested more than {} levels deep", limits::NESTING),
            );
            None
        } else {
            self.new_subobject(class, name, span)
        };
        self.open.push((span, subobject));
    }

    fn new_subobject(
        &mut self,
        class: Option<(&str, Span)>,
        name: Option<&str>,
        span: Span,
    ) -> Option<Subobject> {
        let db = self.db;
        let Some(name) = name.filter(|name| !name.is_empty()).map(Ident::new) else {
            self.findings
                .add(Code::BadSubobject, span, "this subobject has no name")
                .help("add `Name=...`");
            return None;
        };
        if let Some(first) = self.seen.insert(name.name, span) {
            self.findings
                .add(Code::BadSubobject, span, format!("the subobject `{name}` is defined twice"))
                .related(first, "it is first defined here");
            return None;
        }
        let ancestors = &lineage(db, self.class).classes[1..];
        let (class, inherits) = match class {
            Some((path, at)) => {
                let Some(class) = class_by_path(db, self.class, path) else {
                    let finding = self.findings.add(
                        Code::BadSubobject,
                        at,
                        format!("cannot find the class `{path}`, so this subobject is dropped"),
                    );
                    explain_missing_class(
                        db,
                        self.class,
                        split_path(path).1,
                        Among::Classes(self.class),
                        finding,
                    );
                    return None;
                };
                (class, false)
            }
            None => match subobject_class(db, ancestors, name.name) {
                Some(class) => (class, true),
                None => return self.no_inherited_subobject(name, ancestors, span),
            },
        };
        Some(Subobject { name, class, inherits, edits: Vec::new() })
    }

    fn no_inherited_subobject(
        &mut self,
        name: Ident,
        ancestors: &[Class],
        span: Span,
    ) -> Option<Subobject> {
        let tables = || ancestors.iter().map(|&class| own_subobjects(self.db, class));
        // A table's order is that of interned ids, so none may be searched in part.
        let small = tables().filter(|table| table.len() <= limits::DIAGNOSTICS);
        let names = small.flat_map(|table| table.values()).map(|&(name, _)| name).collect();
        if !is_in_doubt(self.db, self.class, self.class)
            && !tables().any(|table| table.contains_key(&name.name))
        {
            self.findings
                .add(
                    Code::BadSubobject,
                    span,
                    format!("no ancestor has a subobject `{name}` to change"),
                )
                .help("to make a new one, add `Class=...`")
                .misspelt(name, Among::Listed(names));
        }
        None
    }

    pub(super) fn end_object(&mut self, span: Span) {
        match self.open.pop() {
            Some((_, subobject)) => self.subobjects.extend(subobject),
            None => {
                _ = self.findings.add(
                    Code::BadDefault,
                    span,
                    "this `End Object` has no `Begin Object`",
                )
            }
        }
    }
}
