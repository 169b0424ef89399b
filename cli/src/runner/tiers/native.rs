//! Sets up the native tier, and reads and writes native images.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use quern_bytecode::Package;
use quern_jit::{CompileWhen, Counts, Image};
use quern_project::build;
use quern_vm::{Host, Options, Vm, Warning};
use rayon::prelude::*;
use serde_json::Value;

use super::Tier;
use crate::program::Program;
use crate::session::Session;
use crate::status::{Failure, Outcome};
use crate::terminal;

const EXTENSION: &str = "qni";

#[derive(Clone)]
pub struct NativeTier {
    images: Arc<[Image]>,
    counts: Arc<Counts>,
}

impl NativeTier {
    /// Loads the images if they are wanted. An image that does not match its package or this quern
    /// is skipped with a note.
    pub fn new(session: &Session, tier: Tier, with_images: bool) -> NativeTier {
        if tier == Tier::Jit {
            quern_jit::warm_up();
        }
        let packages = if with_images { &session.project.built[..] } else { &[] };
        if with_images && packages.is_empty() {
            terminal::err(
                "note: `--native` needs the packages that `quern build --native` writes\n",
            );
        }
        let read = |package: &PathBuf| {
            let path = package.with_extension(EXTENSION);
            let note =
                |why| terminal::err(&format!("note: ignoring `{}`: {why}\n", path.display()));
            read_image(&path, package).map_err(note).ok()
        };
        NativeTier { images: packages.iter().filter_map(read).collect(), counts: Arc::default() }
    }

    pub fn install(&self, vm: &mut Vm, tier: Tier) {
        let when = match tier {
            Tier::Vm => return,
            Tier::Auto => CompileWhen::Hot,
            Tier::Jit => CompileWhen::FirstCalled,
        };
        quern_jit::install(vm, when, self.images.clone(), self.counts.clone());
    }

    pub fn statistics(&self) -> Vec<(&'static str, Value)> {
        let Counts { compiled, loops_entered, from_images, bytes } = &*self.counts;
        let counts = [
            ("functions_compiled", compiled),
            ("loops_compiled", loops_entered),
            ("functions_from_images", from_images),
            ("machine_code_bytes", bytes),
        ];
        counts.map(|(name, count)| (name, count.load(Ordering::Relaxed).into())).to_vec()
    }
}

fn read_image(path: &Path, package: &Path) -> Result<Image, Box<dyn std::error::Error>> {
    Ok(Image::from_bytes(&fs::read(path)?, &build::identity(), &fs::read(package)?)?)
}

/// Writes an image beside each package that a build has put in `out`.
pub fn write_images(session: &Session, out: &Path) -> Outcome<()> {
    let (program, packages) = (Program::new(session)?, build::packages_in(&session.project, out));
    packages.par_iter().try_for_each(|path| {
        let bytes = fs::read(path).map_err(|error| Failure::io("read", path, &error))?;
        let cannot = |why: &dyn std::fmt::Display| {
            Failure::new(format!("cannot make a native image of `{}`: {why}", path.display()))
        };
        let package = Package::from_bytes(&bytes).map_err(|error| cannot(&error))?;
        let classes: Vec<_> = package.classes.iter().map(|class| class.declaration.name).collect();
        let mut vm = Vm::new(program.clone(), Options::default(), Box::new(Silent));
        let image = Image::make(&mut vm, &classes, &build::identity(), &bytes)
            .map_err(|error| cannot(&error))?;
        // The write need not be atomic: an image that is cut short fails its checksum, and is then
        // ignored.
        let path = path.with_extension(EXTENSION);
        fs::write(&path, image).map_err(|error| Failure::io("write", &path, &error))
    })
}

/// A host that drops all output, since no script runs while images are made.
struct Silent;

impl Host for Silent {
    fn log(&mut self, _: &str, _: &str) {}
    fn warning(&mut self, _: &Warning) {}
}
