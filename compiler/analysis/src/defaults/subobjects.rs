//! `Begin Object` blocks, and the table of them that subclasses inherit.

use quern_syntax::Span;
use quern_syntax::ast::{self, BeginObject, DefaultsBlock, Node, Spelling};
use quern_syntax::parser::DefaultsText;
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

use super::lines::BlockReader;
use super::objects::class_by_path;
use super::{Archetype, Contents, Subobject, VariableOwner, default_blocks};
use crate::classes::{is_in_doubt, lineage};
use crate::db::Db;
use crate::definition::Definition;
use crate::diagnostic::Among;
use crate::inputs::{Class, ClassOrigin};
use crate::resolve::explain_missing_class;
use crate::types::Member;
use crate::{Code, limits};

/// The subobjects that a class's own defaults name, each with the class after its `Class=`, if any.
///
/// This query types no value, so a subclass does not pay for the defaults of its ancestors.
#[salsa::tracked]
pub fn own_subobjects(db: &dyn Db, class: Class) -> FxHashMap<Name, (Ident, Option<Class>)> {
    if class.origin(db) == ClassOrigin::Built {
        return crate::built::subobject_names(db, class);
    }
    let mut table = FxHashMap::default();
    let blocks = default_blocks(db, class).iter().map(|(_, text)| text.as_str());
    for text in blocks.filter(|text| DefaultsText::may_have_subobjects(text)) {
        let text = DefaultsText::new(text);
        let tree = text.parse_subobject_headers();
        let block = DefaultsBlock::cast(tree.root());
        for header in block.into_iter().flat_map(DefaultsBlock::subobject_headers) {
            if let Some(name) = header.name().map(|name| Ident::new(name.text)) {
                let named = header.class().and_then(|(path, _)| class_by_path(db, class, path));
                table.entry(name.name).or_insert((name, named));
            }
        }
        tree.recycle();
    }
    table
}

/// The nearest subobject of this name that one of `classes` defines with `Class=`, and its class.
fn find_subobject(db: &dyn Db, classes: &[Class], name: Name) -> Option<(Member, Class)> {
    classes.iter().find_map(|&definer| {
        let &(name, class) = own_subobjects(db, definer).get(&name)?;
        Some((Member { class: definer, name }, class?))
    })
}

impl BlockReader<'_> {
    /// The class of the subobject that a value names, which the class defines or inherits.
    pub fn named_subobject(&mut self, name: Name, span: Span) -> Option<Class> {
        let (found, class) = find_subobject(self.db, &lineage(self.db, self.class).classes, name)?;
        self.refer(span, || Some(Definition::Subobject(found)));
        Some(class)
    }

    /// Adds a subobject to `siblings`. If it is broken, the subobjects inside it take its place.
    pub fn subobject(&mut self, written: ast::Subobject, siblings: &mut Vec<Subobject>) {
        let Some(header) = written.header() else { return };
        let line = self.text.trimmed(header.span());
        if self.open.len() == limits::NESTING as usize {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            self.findings.add(Code::Limit, line, message);
            return;
        }
        let subobject = self.empty_subobject(header, line);
        let class = subobject.as_ref().map(|subobject| subobject.class);
        self.open.push(class);
        let contents = self.contents(written.lines(), class.map(VariableOwner::Class));
        self.open.pop();
        if !written.has_end() {
            self.findings
                .add(Code::BadDefault, line, "this `Begin Object` has no `End Object`")
                .help("add `End Object` after its values");
        }
        match subobject {
            Some(empty) => siblings.push(Subobject { span: written.span(), contents, ..empty }),
            None => siblings.extend(contents.subobjects),
        }
    }

    /// Resolves a `Begin Object` line.
    fn empty_subobject(&mut self, header: BeginObject, line: Span) -> Option<Subobject> {
        let Some(written) = header.name().filter(|name| !name.text.is_empty()) else {
            self.findings
                .add(Code::BadSubobject, line, "this subobject has no name")
                .help("add `Name=...`");
            return None;
        };
        let (db, name) = (self.db, Ident::new(written.text));
        if let Some(first) = self.seen.insert(name.name, line) {
            self.findings
                .add(Code::BadSubobject, line, format!("the subobject `{name}` is defined twice"))
                .related(first, "it is first defined here");
            return None;
        }
        let ancestors = &lineage(db, self.class).classes[1..];
        let ((definition, class), archetype) = match header.class() {
            Some((path, at)) => {
                let class = self.subobject_class(path, at)?;
                ((Member { class: self.class, name }, class), Archetype::ClassDefaults)
            }
            None => match find_subobject(db, ancestors, name.name) {
                Some(found) => (found, Archetype::Inherited),
                None => {
                    self.no_inherited_subobject(name, ancestors, line);
                    return None;
                }
            },
        };
        self.refer(written.span, || Some(Definition::Subobject(definition)));
        let contents = Contents::default();
        Some(Subobject { name, name_span: written.span, span: line, class, archetype, contents })
    }

    fn subobject_class(&mut self, path: Spelling, at: Span) -> Option<Class> {
        let found = self.named_class(path);
        if found.is_none() {
            let message =
                format!("cannot find the class `{}`, so this subobject is dropped", path.text);
            let finding = self.findings.add(Code::BadSubobject, at, message);
            let name = Ident::new(path.split_path().1.text);
            explain_missing_class(self.db, self.class, name, Among::Classes(self.class), finding);
        }
        found
    }

    fn no_inherited_subobject(&mut self, name: Ident, ancestors: &[Class], line: Span) {
        let tables = || ancestors.iter().map(|&class| own_subobjects(self.db, class));
        // The order of a table depends on interned ids. A large table is left out as a whole,
        // because a suggestion from a part of it would differ between runs.
        let small = tables().filter(|table| table.len() <= limits::DIAGNOSTICS);
        let names = small.flat_map(|table| table.values()).map(|&(name, _)| name).collect();
        if !is_in_doubt(self.db, self.class, self.class)
            && !tables().any(|table| table.contains_key(&name.name))
        {
            self.findings
                .add(
                    Code::BadSubobject,
                    line,
                    format!("no ancestor has a subobject `{name}` to change"),
                )
                .help("to make a new one, add `Class=...`")
                .misspelt(name, Among::Listed(names));
        }
    }
}
