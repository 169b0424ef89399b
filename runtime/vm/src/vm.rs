//! The virtual machine's state, and its options.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quern_bytecode::{ClassRef, CodeSource};
use quern_text::Ident;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::observe::Observation;
use crate::execute::Pin;
use crate::execute::frame::{Position, SMALL_FRAME};
use crate::link::{Catalog, Program};
use crate::machine::NativeTier;
use crate::memory::heap::Heap;
use crate::memory::{self, Arena, Instance, Ptr, Stack};
use crate::world::World;
use crate::{Fault, FunctionId, Warning};

/// Limits and switches. Start from the default and change what you need.
#[derive(Clone, Debug)]
pub struct Options {
    /// The loop rounds allowed in one call from Rust.
    pub loop_limit: Option<u64>,
    /// How deep calls may nest. A larger value than [`Options::MAX_RECURSION_LIMIT`] is lowered to
    /// that.
    pub recursion_limit: u32,
    /// The bytes that strings, arrays and objects may take. The memory of all VMs on one thread is
    /// counted together.
    pub memory_limit: usize,
    /// How long after the VM is made a script may still run.
    pub time_limit: Option<Duration>,
    /// Makes a call to a native that is not implemented a fault rather than a warning.
    pub strict_natives: bool,
    /// Collects garbage whenever an object is made or an array resized, to find faults in the VM.
    pub collect_always: bool,
}

impl Options {
    pub const MAX_RECURSION_LIMIT: u32 = 1 << 18;

    fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.time_limit?)
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            loop_limit: None,
            recursion_limit: 4096,
            memory_limit: 1 << 30,
            time_limit: None,
            strict_natives: false,
            collect_always: false,
        }
    }
}

/// Where a script's output goes.
pub trait Host {
    fn log(&mut self, tag: &str, text: &str);

    /// Receives each line of the log together with the class whose code wrote it.
    #[doc(hidden)]
    fn log_from(&mut self, _writer: Option<ClassRef>, tag: &str, text: &str) {
        self.log(tag, text);
    }
    /// Receives a warning the first time that it happens at each place in a script.
    /// [`Vm::warnings`] counts the repeats.
    fn warning(&mut self, warning: &Warning);
}

/// The extra stack for frames larger than [`SMALL_FRAME`]. Pages that are never touched cost
/// nothing.
const STACK_FOR_LARGE_FRAMES: usize = 64 << 20;

/// Runs the classes of a [`CodeSource`], loading each class and function when it is first needed.
// Fields are dropped in order. Those that hold script values come before `arena`, because its
// layouts say how to free the values.
pub struct Vm {
    /// The loop rounds left in the current batch. `rounds_in_reserve` is what the loop limit allows
    /// after this batch.
    pub(crate) rounds: i64,
    pub(crate) rounds_in_reserve: u64,
    pub(crate) calls_until_check: i32,
    pub(crate) top: Position,
    /// Holds the accumulator between instructions, in builds where handlers return to a loop
    /// instead of jumping to each other.
    pub(crate) accumulator: (u64, f32),
    /// The frame of the instruction at which threaded code has returned.
    pub(crate) stopped_frame: Ptr,
    /// Holds a fault while machine code or threaded code returns, since neither can return an
    /// `Outcome`.
    pub(crate) pending_fault: Option<Fault>,
    /// The fault with which an observer answered a native's warning. It is raised when that native
    /// returns.
    pub(crate) deferred_fault: Option<Fault>,
    pub(crate) frames_block: Stack,
    pub(crate) pins: Vec<Pin>,
    /// The objects that Rust code is using, which the collector must keep.
    pub(crate) held: Vec<Instance>,
    /// The object that is the `Outer` of every object that is created without one.
    pub(crate) transient: Option<Instance>,
    pub(crate) heap: Heap,
    pub(crate) memory_ceiling: usize,
    /// Where machine code reads [`memory::in_use`]. A VM never leaves its thread.
    pub(crate) memory_in_use: Ptr,
    pub(crate) made_names: FxHashSet<Ident>,
    pub(crate) deadline: Option<Instant>,
    /// Asked whenever the clock would be, to learn whether the host wants the script to end.
    pub(crate) interruption: Option<Box<dyn Fn() -> bool>>,
    /// The longest string that a concatenation makes without [`Vm::pace`].
    pub(crate) longest_quick_text: usize,
    /// How many rounds or calls lie between two looks at the clock.
    pub(crate) batch: i32,
    pub(crate) options: Options,
    pub(crate) world: World,
    pub(crate) host: Box<dyn Host>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) warnings_by_place: FxHashMap<([usize; 2], u64), usize>,
    /// Each missing native that has had its warning, with the class that called it.
    pub(crate) missed_natives: FxHashSet<(FunctionId, Option<ClassRef>)>,
    /// The texts and values for the message of an assertion that is failing.
    pub(crate) explanations: Vec<(String, String)>,
    pub(crate) observation: Observation,
    pub(crate) native_tier: Option<NativeTier>,
    pub(crate) has_backend: bool,
    pub(crate) catalog: Catalog,
    pub(crate) program: Program,
    pub(crate) arena: Arena,
}

impl Vm {
    pub fn new(source: Arc<dyn CodeSource>, mut options: Options, host: Box<dyn Host>) -> Vm {
        options.recursion_limit = options.recursion_limit.clamp(1, Options::MAX_RECURSION_LIMIT);
        let small_frames = (options.recursion_limit as usize + 2) * SMALL_FRAME as usize;
        Vm {
            rounds: 0,
            rounds_in_reserve: 0,
            calls_until_check: 0,
            top: Position { step: None, frame: Ptr::NULL },
            accumulator: (0, 0.0),
            stopped_frame: Ptr::NULL,
            pending_fault: None,
            deferred_fault: None,
            frames_block: Stack::new(small_frames + STACK_FOR_LARGE_FRAMES),
            pins: Vec::new(),
            held: Vec::new(),
            transient: None,
            heap: Heap::new(),
            memory_ceiling: memory::in_use().saturating_add(options.memory_limit),
            memory_in_use: memory::in_use_address(),
            made_names: FxHashSet::default(),
            deadline: options.deadline(),
            interruption: None,
            longest_quick_text: if options.time_limit.is_some() {
                1 << 16
            } else {
                crate::execute::strings::MAX_LENGTH
            },
            batch: crate::execute::ROUNDS_PER_BATCH as i32,
            options,
            world: World::default(),
            host,
            warnings: Vec::new(),
            warnings_by_place: FxHashMap::default(),
            missed_natives: FxHashSet::default(),
            explanations: Vec::new(),
            observation: Observation::default(),
            native_tier: None,
            has_backend: false,
            catalog: Catalog::new(source),
            program: Program::default(),
            arena: Arena::default(),
        }
    }

    /// Forgets all that scripts have done, but keeps the linked code and the defaults, which are
    /// slow to make. The settings, level options and seed must be given again, and must not differ.
    /// This panics if a script is running or is observed.
    #[doc(hidden)]
    pub fn start_again(&mut self, host: Box<dyn Host>) {
        assert!(self.top.step.is_none() && !self.observation.is_active());
        (self.host, self.world, self.deferred_fault) = (host, World::default(), None);
        self.held.clear();
        self.made_names.clear();
        self.warnings.clear();
        self.warnings_by_place.clear();
        self.missed_natives.clear();
        self.explanations.clear();
        self.restore_pristine();
        self.collect();
        self.memory_ceiling = memory::in_use().saturating_add(self.options.memory_limit);
        self.deadline = self.options.deadline();
        self.batch = crate::execute::ROUNDS_PER_BATCH as i32;
    }

    /// Whether a script may have acted otherwise than in a new VM, since [`Vm::start_again`].
    #[doc(hidden)]
    pub fn has_seen_the_past(&self) -> bool {
        self.world.has_seen_the_past
    }

    pub fn source(&self) -> &Arc<dyn CodeSource> {
        &self.catalog.source
    }

    /// Writes a line to the host's log, unless the Engine ini has `Suppress=` with its tag.
    pub fn log(&mut self, tag: &str, text: &str) {
        if !self.world.suppresses(tag) {
            self.host.log_from(self.responsible_class(), tag, text);
        }
    }
}
