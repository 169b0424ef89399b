//! `quern build`.

use std::path::PathBuf;
use std::time::Instant;

use quern_driver::{Options, Progress};

use super::check;
use crate::args::ProjectArgs;
use crate::build;
use crate::project::Needs;
use crate::report::Format;
use crate::session::{Session, with_progress};
use crate::status::Outcome;

#[derive(clap::Args)]
#[command(after_help = "\
Packages that have not changed are skipped. A build with errors writes nothing.

Examples:
  quern build MyMod -s C:/UDK --out build
  quern run build -s C:/UDK --entry MyMod.MyCommandlet")]
pub struct Args {
    #[command(flatten)]
    pub project: ProjectArgs,

    /// The folder for the .qpk files [default: build]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, display_order = 0)]
    out: Option<PathBuf>,
}

impl Args {
    pub fn out(&self, session: &Session) -> PathBuf {
        self.out
            .clone()
            .or_else(|| session.project.manifest.out.clone())
            .unwrap_or_else(|| "build".into())
    }
}

pub fn run(args: &Args) -> Outcome {
    let start = Instant::now();
    Session::open(&args.project, Needs::Sources, Options::default())?.run(|session| {
        let progress = Progress::default();
        let built =
            with_progress(&progress, || build::build(session, &args.out(session), &progress));
        let (counts, summary) = built.expect("nothing cancels this build").publish(session)?;
        if args.project.message_format == Format::Human {
            check::summarize(&summary, counts, start);
        }
        Ok(counts.status())
    })
}
