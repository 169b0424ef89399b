//! The native tier, as far as the command line deals with it: `--tier`, images and statistics.
//!
//! Without the cargo feature `jit` the flags are still taken, and everything is interpreted.

#[cfg(feature = "jit")]
mod native;

#[cfg(feature = "jit")]
pub use native::{NativeTier, write_images};
use quern_vm::{Form, Vm};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Tier {
    /// Compile a function to machine code once it is hot
    #[default]
    Auto,
    /// Only interpret
    Vm,
    /// Compile each function at its first call
    Jit,
}

/// Lists the script functions that are interpreted and those that are machine code, for `--stats`.
pub fn statistics(vm: &Vm) -> Vec<(&'static str, Value)> {
    let functions = vm.functions();
    let names = |form| {
        let scripted = functions.iter().filter(|it| it.form == form && it.file.is_some());
        json!(scripted.map(|function| function.name.to_string()).collect::<Vec<_>>())
    };
    vec![("interpreted", names(Form::Bytecode)), ("native", names(Form::Native))]
}

#[cfg(not(feature = "jit"))]
pub use absent::{NativeTier, write_images};

#[cfg(not(feature = "jit"))]
mod absent {
    use std::path::Path;

    use super::{Tier, Value, Vm};
    use crate::session::Session;
    use crate::status::Outcome;
    use crate::terminal;

    const NOTE: &str = "note: this quern has no native tier, so `--native` does nothing\n";

    #[derive(Clone)]
    pub struct NativeTier;

    impl NativeTier {
        pub fn new(_: &Session, _: Tier, with_images: bool) -> NativeTier {
            if with_images {
                terminal::err(NOTE);
            }
            NativeTier
        }

        pub fn install(&self, _: &mut Vm, _: Tier) {}

        pub fn statistics(&self) -> Vec<(&'static str, Value)> {
            Vec::new()
        }
    }

    pub fn write_images(_: &Session, _: &Path) -> Outcome<()> {
        terminal::err(NOTE);
        Ok(())
    }
}
