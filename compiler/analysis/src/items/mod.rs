//! What a class declares, with the names in its declarations still unresolved.
//!
//! [`Items`] hold no offsets, bodies or comments, so an edit to any of those leaves them equal and
//! spreads no further. Where each item stands is kept beside them in [`Places`], and what its
//! comment and metadata say is a query of its own, [`annotations`].

mod annotation;
mod class;
mod flags;
mod functions;
mod ids;
mod lower;
mod model;
mod names;
mod recovery;
mod states;
mod variables;

use std::sync::Arc;

use quern_syntax::Span;
use quern_syntax::ast::{self, Node};
use quern_syntax::parser;
pub use quern_syntax::parser::Fixity;
use quern_text::{Ident, Name};
use rustc_hash::FxHashMap;

pub use annotation::{Annotation, annotations};
pub use flags::*;
pub use functions::delegate_variable;
pub use ids::*;
pub(crate) use lower::Lowering;
pub use model::*;
pub(crate) use variables::VariableKind;
pub use variables::generated_last_value;

use crate::built;
use crate::classes::find_class;
use crate::db::Db;
use crate::diagnostic::Findings;
use crate::frozen::Shortcuts;
use crate::inputs::{Class, ClassOrigin};
use crate::literal::Literal;
use crate::resolve::primitive;
use crate::source::{expanded, tokens};

/// The class declaration alone. It needs the tokens of the whole file, but parses nothing else.
#[salsa::tracked]
pub fn header(db: &dyn Db, class: Class) -> Option<Header> {
    let file = match class.origin(db) {
        ClassOrigin::Source(file) => file,
        ClassOrigin::Engine(declared) => return Some(declared.header()),
        ClassOrigin::Built => return built::header(db, class).ok(),
    };
    let (text, tokens) = (&expanded(db, file).text, tokens(db, file));
    let _running = class.trace(db, "header");
    let tree = parser::parse_header(text, tokens);
    let header = Lowering::new(text).header(ast::File::cast(tree.root())?.header()?);
    tree.recycle();
    Some(header)
}

/// The items with their places. It runs again after every edit of the file.
#[salsa::tracked(no_eq)]
pub fn outline(db: &dyn Db, class: Class) -> Outline {
    let file = match class.origin(db) {
        ClassOrigin::Source(file) => file,
        ClassOrigin::Built => return built_outline(db, class),
        ClassOrigin::Engine(declared) => {
            let is_type = |name| {
                primitive(db, name).is_some() || find_class(db, class.package(db), name).is_some()
            };
            return Outline { items: Arc::new(declared.items(is_type)), ..Outline::default() };
        }
    };
    let (expanded, tokens) = (expanded(db, file), tokens(db, file));
    let _running = class.trace(db, "outline");
    let tree = parser::parse_outline(&expanded.text, tokens);
    let outline =
        Lowering::new(&expanded.text).file(&tree, crate::diagnostic::loses_text(db, file));
    tree.recycle();
    outline
}

/// The outline of a text that no file holds, and that has no macros.
pub fn outline_of_text(text: &str) -> Outline {
    let tokens = quern_syntax::lexer::lex_outline(text);
    Lowering::new(text).file(&parser::parse_outline(text, &tokens), false)
}

fn built_outline(db: &dyn Db, class: Class) -> Outline {
    let _running = class.trace(db, "outline");
    let items = built::items(db, class).unwrap_or_else(|error| {
        built::note_problem(db, class, error);
        Items { is_partial: true, ..Items::default() }
    });
    Outline { items: Arc::new(items), ..Outline::default() }
}

/// The items without their places. They change only when a declaration does.
pub fn items(db: &dyn Db, class: Class) -> &Arc<Items> {
    #[salsa::tracked]
    fn items(db: &dyn Db, class: Class) -> Arc<Items> {
        of_outline(db, class)
    }

    fn of_outline(db: &dyn Db, class: Class) -> Arc<Items> {
        outline(db, class).items.clone()
    }

    Shortcuts::read(db, class, |known| &known.items, items, of_outline)
}

#[derive(Default)]
pub struct Outline {
    pub items: Arc<Items>,
    pub places: Places,
    pub findings: Findings,
}

/// Where the parts of a class stand in its expanded text. A class without a file has no places.
#[derive(Default)]
pub struct Places {
    marks: Vec<Span>,
    /// These are sorted by their marks.
    extents: Vec<Extent>,
    pub bodies: FxHashMap<BodyKey, Span>,
    /// The braces of each block of defaults, with the struct that it belongs to, if any.
    pub defaults: Vec<(Option<Ident>, Span)>,
    /// Each `cpptext` with its keyword, and the struct that it belongs to, if any.
    pub cpp_texts: Vec<(Option<Ident>, Span)>,
    /// The opening brace of the replication block.
    pub replication: Option<Span>,
}

/// How far one declaration reaches.
#[derive(Clone, Copy)]
struct Extent {
    name: Mark,
    whole: Span,
    /// This span is empty if the declaration has no metadata.
    metadata: Span,
}

impl Places {
    pub fn span(&self, mark: Mark) -> Option<Span> {
        self.marks.get(mark.0 as usize).copied()
    }

    /// The whole declaration whose name has this mark.
    pub fn extent(&self, name: Mark) -> Option<Span> {
        let index = self.extents.binary_search_by_key(&name, |extent| extent.name).ok()?;
        Some(self.extents[index].whole)
    }
}
