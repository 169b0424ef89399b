//! The options that several commands share. Each command's own are in its module.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueHint;

use crate::commands::Command;
use crate::report::Format;
use crate::terminal::Color;

const EXAMPLES: &str = "\
Examples:
  quern new Hello && cd Hello && quern run --entry Hello.Main
  quern check MyMod -s C:/UDK              check a mod against its SDK
  quern build Development/Src --out build  write a .qpk file for each package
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

// What to compile, and how to report on it.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct ProjectArgs {
    /// A package (a folder that holds `Classes`), or a folder with packages below it
    /// [default: the project of the nearest quern.toml, else `.`]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// A dependency such as the SDK, which is read only as far as it is used; repeatable
    #[arg(short, long = "source", value_name = "PATH", value_hint = ValueHint::DirPath)]
    pub sources: Vec<PathBuf>,

    /// Predefine a macro; VALUE defaults to 1; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,

    /// The encoding of files without a byte order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,

    /// The form of diagnostics; `human` goes to stderr, the others to stdout
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: Format,

    /// Make every warning an error
    #[arg(long)]
    pub deny_warnings: bool,

    /// Hide the warnings of this code; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub allow: Vec<String>,

    /// End stderr with a JSON object that counts the work done
    #[arg(long)]
    pub stats: bool,

    /// Write a Chrome trace of the compiler's queries
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub trace: Option<PathBuf>,

    /// Leave out the compiler's optimisations, to test quern itself
    #[arg(long, hide = true)]
    pub no_optimize: bool,
}
