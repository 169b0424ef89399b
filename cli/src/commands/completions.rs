//! `quern completions`.

use clap::{Args as _, CommandFactory};

use super::Cli;
use crate::status::{Outcome, Status};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  quern completions bash > ~/.local/share/bash-completion/completions/quern
  quern completions powershell | Out-String | Invoke-Expression     as a line of $PROFILE")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    // clap lists what can follow `help` before it describes the deferred commands.
    let mut command = Cli::command().mut_subcommands(|command| match command.get_name() {
        "watch" => super::watch::Args::augment_args(command).defer(|described| described),
        _ => command,
    });
    clap_complete::generate(args.shell, &mut command, "quern", &mut script);
    terminal::out(&String::from_utf8_lossy(&script))?;
    Ok(Status::SUCCESS)
}
