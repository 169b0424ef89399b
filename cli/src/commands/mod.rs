//! The grammar of the command line, and one module for each command.

pub mod build;
pub mod check;
mod completions;
mod dap;
mod debug;
mod decompile;
mod dump;
pub mod eval;
mod explain;
mod fmt;
mod init;
mod lsp;
mod new;
mod profile;
pub mod run;
pub mod test;
pub mod watch;

use std::num::NonZeroUsize;

use crate::status::Outcome;
use crate::terminal::Color;

const EXAMPLES: &str = "\
Examples:
  quern new Hello && cd Hello && quern run --entry Hello.Main
  quern check MyMod -s C:/UDK              check a mod against its SDK
  quern build MyMod -s C:/UDK --emit u     write MyMod.u, which the game loads
  quern watch check MyMod -s C:/UDK        check again at every save

Exit status: 0 success, 1 compile errors or failed tests, 2 bad usage or unreadable input,
3 a script fault.";

/// Checks, builds and runs UnrealScript (Unreal Engine 3) without the engine
#[derive(clap::Parser)]
#[command(name = "quern", bin_name = "quern", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// The number of threads [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", display_order = 100)]
    pub jobs: Option<NonZeroUsize>,

    /// When to colour messages
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub color: Color,
}

#[derive(clap::Subcommand)]
// Describing only the arguments of the chosen command saves a tenth of a small run.
#[command(defer = true)]
pub enum Command {
    /// Report every error and warning
    Check(check::Command),
    /// Check, and write each package for the game (.u) or for quern's VM (.qpk)
    Build(build::Args),
    /// Run a commandlet, an actor in a headless world, or one function
    Run(run::Command),
    /// Run script tests
    Test(test::Args),
    /// Format the sources in place
    Fmt(fmt::Args),
    /// Repeat a command after each change
    Watch(watch::Args),
    /// Run, and show what each function and line costs
    Profile(profile::Args),
    /// Run under a debugger that reads commands
    Debug(debug::Args),
    /// Be an editor's debugger, through the Debug Adapter Protocol on stdio
    Dap(dap::Args),
    /// Be an editor's language server, through the Language Server Protocol on stdio
    Lsp(lsp::Args),
    /// Run an expression or statements, and print the value
    Eval(eval::Args),
    /// Try code line by line
    Repl(eval::repl::Args),
    /// Turn a .u file back into source
    Decompile(decompile::Args),
    /// Show a stage of the compiler
    Dump(dump::Args),
    /// Explain the code of a diagnostic, or list all codes
    Explain(explain::Args),
    /// Start a project with one package that runs
    New(new::Args),
    /// Write quern.toml for an existing mod
    Init(init::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Check(args) => check::run(&args),
            Command::Build(args) => build::run(&args),
            Command::Run(args) => run::run(&args),
            Command::Test(args) => test::run(&args),
            Command::Fmt(args) => fmt::run(&args),
            Command::Profile(args) => profile::run(&args),
            Command::Debug(args) => debug::run(&args),
            Command::Dap(args) => dap::run(&args),
            Command::Lsp(args) => lsp::run(&args),
            Command::Eval(args) => eval::run(&args),
            Command::Repl(args) => eval::repl::run(&args),
            Command::Watch(args) => watch::run(args),
            Command::Decompile(args) => decompile::run(&args),
            Command::Dump(args) => dump::run(&args),
            Command::Explain(args) => explain::run(&args),
            Command::New(args) => new::run(&args),
            Command::Init(args) => init::run(&args),
            Command::Completions(args) => completions::run(&args),
        }
    }
}
