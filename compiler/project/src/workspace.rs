//! A project together with the compiler that reads it.

use std::sync::Arc;

use quern_driver::{Cancelled, Compiler, Diagnostic, Options, Progress, Tables};

use crate::files::Disk;
use crate::{Message, Needs, Project, Request, Result, hints};

pub struct Workspace {
    /// Watching loads the project again from this request when files come or go.
    pub(crate) request: Request,
    pub project: Project,
    pub files: Arc<Disk>,
    pub compiler: Compiler,
}

impl Workspace {
    pub fn open(request: Request, needs: Needs, options: Options) -> Result<Workspace> {
        let (project, tables) = rayon::join(|| Project::load(&request, needs), Tables::default);
        let project = project?;
        let files = Arc::new(Disk::new(request.cache.as_deref(), &project.spec));
        let compiler = Compiler::with_tables(tables, &project.spec, files.clone(), options);
        Ok(Workspace { request, project, files, compiler })
    }

    /// The diagnostics of the user's classes, and then those of the ini and localization files.
    pub fn check_with_settings(&self, progress: &Progress) -> Result<Vec<Diagnostic>, Cancelled> {
        let mut diagnostics = self.compiler.check(progress)?;
        let packages = self.project.packages_of_mod();
        diagnostics.extend(self.compiler.check_settings(
            &self.project.own_settings(&packages),
            &packages,
            progress,
        )?);
        Ok(diagnostics)
    }

    /// The messages that the user should see: with hints about the project's set-up added, allowed
    /// warnings removed, and denied warnings turned into errors.
    pub fn review(&self, mut messages: Vec<Message>) -> Vec<Message> {
        hints::add(&mut messages, &self.project, &self.compiler);
        messages.into_iter().filter_map(|message| self.project.lints.apply(message)).collect()
    }
}
