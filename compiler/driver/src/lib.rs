//! The compiler as the command line sees it.
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

pub use quern_analysis::{
    Code, Diagnostic, Files, Label, PackageSpec, Position, ProjectSpec, Severity, limits,
};
