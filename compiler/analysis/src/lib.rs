//! The meaning of UnrealScript sources, as memoized queries.
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

mod diagnostic;
pub mod limits;
mod spec;

pub use diagnostic::{Code, Diagnostic, Label, Position, Severity};
pub use spec::{Files, PackageSpec, ProjectSpec};
