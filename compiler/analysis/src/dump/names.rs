//! Each name in bodies and defaults, with its place and what it stands for.
//!
//! The names are taken from the syntax tree and not from the checker. So a name that the checker
//! has passed over shows up, with `?` as its definition.

use std::fmt::Write;

use quern_syntax::Span;
use quern_syntax::parser::{DefaultsText, parse_flat_body};
use quern_syntax::{Element, Kind};

use super::{show_function, show_member};
use crate::body::{Body, Placement, body_references, typed_body};
use crate::db::Db;
use crate::defaults::references;
use crate::definition::{Definition, Reference};
use crate::inputs::Class;
use crate::items::outline;
use crate::members::enum_value_name;
use crate::operators::operators;
use crate::source::{expanded, line_starts};

pub fn body_names(db: &dyn Db, body: Body) -> String {
    let (text, operators) = (typed_body(db, body).text(), operators(db, body.class(db)));
    let is_operator = |symbol, fixity| operators.get(symbol, fixity).is_some();
    let tree = parse_flat_body(text, body.key(db).form(), &is_operator);
    let placement = Placement::new(db, body);
    let placed = |found: &Reference| Reference { span: placement.span(found.span), ..*found };
    let references: Vec<_> = body_references(db, body).iter().map(placed).collect();
    list(db, body.class(db), words(tree.root()).map(|span| placement.span(span)), &references)
}

pub fn defaults_names(db: &dyn Db, class: Class) -> String {
    let Some(file) = class.file(db) else { return String::new() };
    let mut spans = Vec::new();
    for (_, block) in &outline(db, class).places.defaults {
        let text = DefaultsText::new(block.of(&expanded(db, file).text));
        spans.extend(words(text.parse().root()).map(|span| span.shifted(block.start)));
    }
    list(db, class, spans.into_iter(), &references(db, class))
}

fn words(root: Element) -> impl Iterator<Item = Span> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        loop {
            let next = pending.pop()?;
            if next.kind == Kind::Ident {
                return Some(next.span);
            }
            // The `Class` and `Name` of a `Begin Object` line are keywords there.
            let keys = usize::from(next.kind == Kind::ObjectAttribute);
            pending.extend(next.children().skip(keys));
        }
    })
}

/// Lists the references, and the words that no reference covers. All spans count in the expanded
/// file, and `references` is sorted.
fn list(
    db: &dyn Db,
    class: Class,
    words: impl Iterator<Item = Span>,
    references: &[Reference],
) -> String {
    let Some(file) = class.file(db) else { return String::new() };
    let is_covered = |word: &Span| {
        let next = references.partition_point(|found| found.span.end <= word.start);
        references.get(next).is_some_and(|found| found.span.start < word.end)
    };
    let mut names: Vec<_> =
        words.filter(|word| !is_covered(word)).map(|word| (word, None)).collect();
    names.extend(references.iter().map(|found| (found.span, Some(found.definition))));
    names.sort_by_key(|&(span, _)| span);
    let (expanded, mut text) = (expanded(db, file), String::new());
    for (span, definition) in names {
        let origin = expanded.map.provenance(span).origin;
        let line =
            line_starts(db, origin.source).partition_point(|&start| start <= origin.span.start);
        let meaning = definition.map_or_else(|| "?".to_owned(), |it| show_definition(db, it));
        _ = writeln!(text, "{line:5} {}: {meaning}", span.of(&expanded.text).escape_debug());
    }
    text
}

fn show_definition(db: &dyn Db, definition: Definition) -> String {
    let member = |it| show_member(db, it);
    match definition {
        Definition::Package(package) => format!("package {}", package.name(db)),
        Definition::Class(class) => format!("class {}", class.name(db)),
        Definition::Field(it) => format!("variable {}", member(it)),
        Definition::Const(it) => format!("const {}", member(it)),
        Definition::Struct(it) => format!("struct {}", member(it)),
        Definition::StructField { structure, name } => {
            format!("variable {}.{name}", member(structure))
        }
        Definition::Enum(it) => format!("enum {}", member(it)),
        Definition::EnumValue { enumeration, number } => {
            let name = enum_value_name(db, enumeration, number).map_or("", |it| it.as_str());
            format!("value {}.{name}", member(enumeration))
        }
        Definition::Function(id) => format!("function {}", show_function(db, id)),
        Definition::State(it) => format!("state {}", member(it)),
        Definition::StateLocal { state, name } => format!("local {}.{name}", member(state)),
        Definition::StateLabel { state, name } => format!("label {}.{name}", member(state)),
        Definition::Local(local) => format!("local {}", local.0),
        Definition::InBody(_) => "declared in this body".to_owned(),
        Definition::Subobject(it) => format!("subobject {}", member(it)),
        Definition::Asset(class) => format!("asset of the class {}", class.name(db)),
        Definition::BuiltIn => "built in".to_owned(),
    }
}
