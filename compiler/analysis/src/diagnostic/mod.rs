//! Diagnostics as data. Queries make findings, which hold no file positions; a [`Diagnostic`] is a
//! finding that has been placed.

mod allow;
mod code;
mod finding;
mod fix;
mod guarded;
mod place;
mod report;
mod suggest;
mod syntax;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use quern_text::Ident;

pub(crate) use allow::is_allowed;
pub use code::{Code, Severity};
pub use finding::{Among, At, Declaration, Finding, Findings};
pub use fix::{Edit, Fix};
pub use guarded::{GuardedDeclaration, guarded_declarations, search_for};
pub use place::place_in_text;
pub(crate) use report::loses_text;
pub use report::{
    body_diagnostic, body_diagnostics, class_diagnostics, declaration_diagnostics,
    package_diagnostics, placed_in_class,
};
pub use syntax::syntax_error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub primary: Label,
    /// The declarations concerned, and the macros and includes that the place came through.
    pub related: Vec<Label>,
    pub notes: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
    /// The name that was not found, if that is what the diagnostic reports.
    pub missing: Option<MissingName>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingName {
    /// The name without its qualifier.
    pub name: Ident,
    /// The name stands after `extends` in a class's header.
    pub is_superclass: bool,
    /// The existing name that the help suggests.
    pub nearest: Option<Ident>,
    /// The class among whose members the name was looked for.
    pub scope: Option<Ident>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub path: Arc<Path>,
    /// The whole file, decoded.
    pub text: Arc<str>,
    /// A range of bytes in `text` that splits no character. The range may be empty.
    pub range: Range<usize>,
    pub start: Position,
    pub end: Position,
    /// What to write beside the place. The message may be empty.
    pub message: String,
}

/// Lines and columns count from 1. Only a line feed ends a line, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Diagnostic {
    /// Reports a panic that happened while the file at `path` was checked. It asks no query, since
    /// any of them might panic again.
    pub fn internal_error(path: Arc<Path>, panic: &str) -> Diagnostic {
        let message = "a bug in quern kept it from checking this file".to_owned();
        Diagnostic {
            notes: vec![format!("quern {} panicked: {panic}", env!("CARGO_PKG_VERSION"))],
            help: Some(
                "please report it with this message, the command and, if you can, the sources"
                    .to_owned(),
            ),
            ..Diagnostic::of_file(Code::InternalError, path, message)
        }
    }

    /// A diagnostic about a file as a whole, which shows none of its text.
    pub fn of_file(code: Code, path: Arc<Path>, message: String) -> Diagnostic {
        let start = Position { line: 1, column: 1 };
        Diagnostic {
            code,
            severity: code.severity(),
            message,
            primary: Label {
                path,
                text: "".into(),
                range: 0..0,
                start,
                end: start,
                message: String::new(),
            },
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            missing: None,
            fix: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
