//! `quern watch`: one compiler that lives on, and a round of work after each change.

mod changes;
pub mod child;

use std::io::{self, IsTerminal};
use std::time::Instant;

use quern_driver::{Options, Progress};

use crate::args::ProjectArgs;
use crate::commands::{self, check};
use crate::project::{Needs, Project};
use crate::report::{Counts, Format};
use crate::session::{Session, with_progress};
use crate::status::{Outcome, Status};
use crate::{build, terminal};
use changes::{Batch, Changes};
use child::Child;

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    after_help = "\
Examples:
  quern watch MyMod -s C:/UDK
  quern watch run --entry MyMod.Main
  quern watch build --message-format json"
)]
pub struct Args {
    #[command(subcommand)]
    task: Option<Task>,

    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Check after each change (the default)
    Check(check::Args),
    /// Build after each change
    Build(commands::build::Args),
    /// Start the program afresh after each change
    Run(commands::run::Command),
    /// Run the script tests after each change
    Test(commands::test::Args),
}

impl Task {
    fn project(&self) -> &ProjectArgs {
        match self {
            Task::Check(args) => &args.project,
            Task::Build(args) => &args.project,
            Task::Run(command) => &command.args.project,
            Task::Test(args) => &args.project,
        }
    }

    /// Whether it runs scripts, which read settings and text besides their code.
    fn runs_scripts(&self) -> bool {
        !matches!(self, Task::Check(_) | Task::Build(_))
    }
}

struct Watch {
    task: Task,
    session: Session,
    changes: Changes,
    child: Option<Child>,
    /// The work of the rounds that have been reported.
    bodies_checked: usize,
}

pub fn run(args: Args) -> Outcome {
    let mut start = Instant::now();
    let task = args.task.unwrap_or(Task::Check(check::Args { project: args.project }));
    let session = Session::open(
        task.project(),
        Needs::Sources,
        Options { incremental: true, ..Options::default() },
    )?;
    let mut changes = Changes::new()?;
    changes.follow(&session.project)?;
    let mut watch = Watch { task, session, changes, child: None, bodies_checked: 0 };
    // A file may have come between the first listing and the start of watching.
    let mut batch = Batch { may_restructure: true, ..Batch::default() };
    let mut is_due = true;
    while !terminal::is_closed() {
        let progress = watch.changes.new_round();
        match watch.apply(&batch) {
            Ok(has_changed) if has_changed || is_due => is_due = !watch.round(&progress, start)?,
            Ok(_) => {}
            Err(failure) => {
                watch.begin_screen();
                failure.print();
                watch.finish(
                    "Cannot load the project",
                    Counts { errors: 1, warnings: 0 },
                    start,
                )?;
                is_due = true;
                watch.changes.postpone(batch);
            }
        }
        batch = watch.changes.wait(&watch.session.project);
        start = Instant::now();
    }
    Ok(Status::SUCCESS)
}

impl Watch {
    /// Tells the compiler what has changed. Returns whether anything has.
    fn apply(&mut self, batch: &Batch) -> Outcome<bool> {
        let session = &mut self.session;
        let (mut has_new_spec, mut has_new_settings) = (false, false);
        if batch.may_restructure {
            let project = Project::load(&session.args, Needs::Sources)?;
            self.changes.follow(&project)?;
            has_new_spec = project.spec != session.project.spec;
            has_new_settings = project.manifest != session.project.manifest;
            session.project = project;
        }
        if let Some(log) = session.files.log.get() {
            log.forget(&batch.sources);
        }
        let has_new_code = has_new_spec || !batch.sources.is_empty();
        if has_new_code {
            session.compiler.update(has_new_spec.then_some(&session.project.spec), &batch.sources);
        }
        Ok(has_new_code || has_new_settings || (batch.has_data && self.task.runs_scripts()))
    }

    /// Returns false if a change cut it short.
    fn round(&mut self, progress: &Progress, start: Instant) -> Outcome<bool> {
        self.child = None;
        let (counts, summary) = if let Task::Build(args) = &self.task {
            let session = &self.session;
            let Ok(built) =
                with_progress(progress, || build::build(session, &args.out(session), progress))
            else {
                return Ok(false);
            };
            self.begin_screen();
            args.publish(&self.session, built).unwrap_or_else(|failure| {
                failure.print();
                (Counts { errors: 1, warnings: 0 }, "Cannot write the packages".to_owned())
            })
        } else {
            let Ok(diagnostics) = with_progress(progress, || self.session.compiler.check(progress))
            else {
                return Ok(false);
            };
            self.begin_screen();
            (self.session.report(diagnostics)?, check::checked(&self.session.project))
        };
        self.finish(&summary, counts, start)?;
        if self.task.runs_scripts() && counts.errors == 0 {
            self.child = Some(Child::start()?);
        }
        Ok(true)
    }

    fn begin_screen(&self) {
        if self.session.args.message_format == Format::Human && io::stderr().is_terminal() {
            terminal::clear();
        }
    }

    fn finish(&mut self, summary: &str, counts: Counts, start: Instant) -> Outcome<()> {
        let total = self.session.compiler.stats().bodies_checked;
        let bodies_checked = total - std::mem::replace(&mut self.bodies_checked, total);
        if self.session.args.message_format == Format::Json {
            let (Counts { errors, warnings }, elapsed) =
                (counts, start.elapsed().as_secs_f64() * 1000.0);
            terminal::out(&format!(
                "{{\"event\":\"finished\",\"errors\":{errors},\"warnings\":{warnings},\
                 \"elapsed_ms\":{elapsed:.3},\"bodies_checked\":{bodies_checked}}}\n"
            ))?;
        } else {
            check::summarize(summary, counts, start);
        }
        self.session.account()
    }
}
