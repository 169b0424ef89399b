//! UnrealScript as text and trees. This crate knows nothing of salsa or of types.
//!
//! The checker reads a file in two steps. The file's *outline* holds the declarations, with each
//! body and each block of defaults as one opaque token. These get a tree of their own when they
//! are checked. Tools get one lossless tree of the whole file from [`parser::parse_file`].
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

pub mod annotation;
pub mod ast;
mod error;
mod kind;
pub mod lexer;
pub mod limits;
pub mod parser;
pub mod preprocess;
mod scan;
mod span;
mod spare;
mod tree;
pub mod unexpanded;

pub use error::{ErrorKind, Repair, SyntaxError};
pub use kind::Kind;
pub use span::Span;
pub use spare::Spare;
pub use tree::{
    Children, Element, FlatTree, SyntaxElement, SyntaxNode, SyntaxToken, Tree, UnrealScript,
    dump_lossless,
};
