//! The command line, tested through the built binary. `UPDATE_EXPECT=1` refreshes the snapshots.

mod build;
mod cases;
mod diagnostics;
mod dump;
mod explain;
mod projects;
mod support;
mod usage;
mod watch;
