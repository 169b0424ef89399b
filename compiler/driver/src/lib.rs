//! The compiler as its users see it. A [`Compiler`] takes changes, and its [`Snapshot`]s answer
//! questions on any thread. Only this crate runs work in parallel: a query never does.
//!
//! Work runs on rayon's current pool. Its threads, and any thread that asks a snapshot, need a
//! large stack, since expressions are walked recursively up to the limits.
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

mod build;
mod change;
mod check;
mod decompile;
mod digest;
mod dump;
mod format;
mod host;
mod manifest;
mod on_demand;
mod progress;
mod provenance;
mod reports;
mod settings;
mod snapshot;
mod tools;
mod unwind;
mod warm;

pub use quern_analysis::activity::TraceEvent;
pub use quern_analysis::built::BuiltFile;
pub use quern_analysis::db::Tables;
pub use quern_analysis::diagnostic::GuardedDeclaration;
pub use quern_analysis::settings::{SettingsFile, SettingsKind};
pub use quern_analysis::source::with_line_feeds;
pub use quern_analysis::{
    Code, Diagnostic, Edit, Files, Fix, Label, Layer, MissingName, PackageSpec, Position,
    ProjectSpec, Severity, limits,
};
pub use quern_upk_codegen::{Content, Lookup, Settings as UpkSettings};

pub use build::{Build, BuiltPackage, Outputs};
pub use decompile::{Bodies, Decompiled, class_text};
pub use digest::Digest;
pub use dump::{Dump, Stage};
pub use format::{Formatted, Unformatted};
pub use host::{Compiler, Options};
pub use on_demand::{CompiledSnippet, OnDemandCode, Snippet};
pub use progress::Progress;
pub use quern_analysis::globals::Summary;
pub use snapshot::{ClassInfo, Snapshot, Stats};
pub use tools::{Interrupted, Reader};
pub use unwind::{Cancelled, will_report_panic};
pub use warm::STACK_BYTES;

use snapshot::{Handle, lock, packages};
