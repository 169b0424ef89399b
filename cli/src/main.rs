//! The `quern` command. It owns files, the terminal and the exit status, and knows no language rules.

mod args;
mod build;
mod commands;
mod debugger;
mod files;
mod hints;
mod program;
mod project;
mod report;
mod runner;
mod session;
mod status;
mod terminal;
mod watch;

use std::num::NonZeroUsize;
use std::{panic, process, thread};

use clap::Parser;

use args::Cli;
use status::{Failure, Outcome, Status};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The stack of every thread that compiles or runs scripts. Only the pages that are used take memory.
pub const STACK_BYTES: usize = 256 << 20;

fn main() {
    let cli = Cli::parse();
    cli.color.install();
    panic::set_hook(Box::new(report_bug));
    watch::child::follow_parent();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let outcome = start_pool(cli.jobs).and_then(|()| cli.command.run());
        Status::of(outcome).exit()
    });
    match worker {
        Ok(worker) => drop(worker.join()),
        Err(error) => Status::of(Err(cannot_start_threads(&error))).exit(),
    }
}

/// The calling thread is one of the pool, so a run on one thread hands no work over.
fn start_pool(jobs: Option<NonZeroUsize>) -> Outcome<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.map_or(0, NonZeroUsize::get))
        .stack_size(STACK_BYTES)
        .use_current_thread()
        .build_global()
        .map_err(|error| cannot_start_threads(&error))
}

fn cannot_start_threads(error: &dyn std::error::Error) -> Failure {
    Failure::new(format!("cannot start a thread: {error}"))
        .help("each reserves 256 MB of address space: ask for fewer with `-j`, or raise the limit")
}

fn report_bug(panic: &panic::PanicHookInfo) {
    let backtrace = std::backtrace::Backtrace::capture();
    let backtrace = match backtrace.status() {
        std::backtrace::BacktraceStatus::Captured => backtrace.to_string(),
        _ => String::new(),
    };
    terminal::err(&format!(
        "error: quern {} {panic}\n{backtrace}\
         This is a bug in quern, not in your code. Please report it with this message, the command \
         and, if you can, the sources.\n",
        env!("CARGO_PKG_VERSION"),
    ));
    process::exit(101);
}
