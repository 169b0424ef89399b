//! The flags of every command that runs scripts.

use std::sync::Arc;
use std::time::Duration;

use quern_bytecode::CodeSource;
use quern_vm::{Host, LevelOptions, Options, Settings, Vm};

use super::Sieve;
use super::level::LevelArgs;
use super::tiers::{NativeTier, Tier};
use crate::session::Session;
use crate::status::Outcome;

/// The iterations that Unreal allows in one call from the engine.
pub const WORLD_LOOP_LIMIT: u64 = 1_000_000;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Runtime")]
pub struct VmArgs {
    /// When script functions become machine code
    #[arg(long, value_name = "TIER", default_value = "auto")]
    pub tier: Tier,

    /// Start from the machine code that `quern build --native` has stored
    #[arg(long)]
    pub native: bool,

    /// Where the random numbers start
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// The loop iterations allowed in one call from the world; 0 is no limit
    /// [default: 1000000 for an actor as --entry, else 0]
    #[arg(long, value_name = "N")]
    pub loop_limit: Option<u64>,

    /// How deep script calls may nest
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Options::MAX_RECURSION_LIMIT)))]
    pub recursion_limit: Option<u32>,

    /// The memory that a script's objects, arrays and strings may take
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    pub memory_limit: Option<u32>,

    /// Make calling a native function that quern lacks a fault, not a warning
    #[arg(long)]
    pub strict_natives: bool,

    /// Show the warnings that arise in the code of a dependency, and in a test its logs too
    #[arg(long)]
    pub show_sdk: bool,

    #[command(flatten)]
    pub level: LevelArgs,

    /// Collect garbage at every allocation, to test quern itself
    #[arg(long, hide = true)]
    pub collect_always: bool,
}

/// Everything that is needed to start a fresh VM for a program, on any thread.
#[derive(Clone)]
pub struct Machine {
    pub source: Arc<dyn CodeSource>,
    pub settings: Settings,
    pub args: VmArgs,
    pub time_limit: Option<Duration>,
    pub native_tier: NativeTier,
    pub level: LevelOptions,
    pub sieve: Sieve,
}

impl Machine {
    pub fn new(session: &Session, source: Arc<dyn CodeSource>, args: &VmArgs) -> Outcome<Machine> {
        Ok(Machine {
            level: args.level.resolve(&session.project, &*source)?,
            sieve: Sieve::new(&session.project, args.show_sdk),
            source,
            settings: session.settings(),
            args: args.clone(),
            time_limit: None,
            native_tier: NativeTier::new(session, args.tier, args.native),
        })
    }
    pub fn start(&self, host: Box<dyn Host>) -> Vm {
        let (args, mut options) = (&self.args, Options::default());
        options.loop_limit = args.loop_limit.filter(|&limit| limit > 0);
        options.recursion_limit = args.recursion_limit.unwrap_or(options.recursion_limit);
        if let Some(megabytes) = args.memory_limit {
            options.memory_limit = (megabytes as usize).saturating_mul(1 << 20);
        }
        options.time_limit = self.time_limit;
        options.strict_natives = args.strict_natives;
        options.collect_always = args.collect_always;
        let mut vm = Vm::new(self.source.clone(), options, self.sieve.before(host));
        self.native_tier.install(&mut vm, args.tier);
        self.describe_world(&mut vm);
        vm
    }

    /// Makes a VM that this machine has started as good as new.
    pub fn start_again(&self, vm: &mut Vm, host: Box<dyn Host>) {
        vm.start_again(self.sieve.before(host));
        self.describe_world(vm);
    }

    fn describe_world(&self, vm: &mut Vm) {
        vm.set_level_options(self.level.clone());
        vm.set_seed(self.args.seed);
        vm.set_settings(self.settings.clone());
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds, such as 2.5".to_owned())
}
