//! Diagnostics as data. Queries make findings, which hold no file positions; a [`Diagnostic`] is a
//! finding that has been placed.

mod code;
mod finding;
mod place;
mod report;
mod suggest;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use code::{Code, Severity};
pub use finding::{Among, At, Declaration, Finding, Findings};
pub use place::place_in_text;
pub(crate) use report::loses_text;
pub use report::{
    body_diagnostic, body_diagnostics, class_diagnostics, declaration_diagnostics,
    package_diagnostics,
};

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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub path: Arc<Path>,
    /// The whole file, decoded.
    pub text: Arc<str>,
    /// Bytes of `text`, at the bounds of characters. It may be empty.
    pub range: Range<usize>,
    pub start: Position,
    pub end: Position,
    /// It may be empty.
    pub message: String,
}

/// Both count from 1. Only a line feed ends a line, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
