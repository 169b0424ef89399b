//! `quern run`.

use quern_driver::Options;

use crate::args::ProjectArgs;
use crate::project::Needs;
use crate::runner::{Console, Launch, LaunchArgs};
use crate::session::Session;
use crate::status::{Outcome, Status};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  quern run --entry Hello.Main -- world            a commandlet, with arguments
  quern run MyMod -s C:/UDK --entry MyMod.Fog      an actor or mutator, in a headless world
  quern run build --call MyMod.Tables.Checksum     one function, from built packages")]
pub struct Args {
    #[command(flatten)]
    pub project: ProjectArgs,

    #[command(flatten)]
    pub launch: LaunchArgs,
}

pub fn run(args: &Args) -> Outcome {
    Session::open(&args.project, Needs::Program, Options::default())?.run(|session| {
        let Some(launch) = Launch::prepare(session, &args.launch)? else {
            return Ok(Status::ERRORS);
        };
        let mut vm = launch.start(Box::new(Console));
        let status = launch.run(&mut vm);
        // The process is about to end, which frees the heap faster.
        std::mem::forget(vm);
        status
    })
}
