//! The native tier: turns linked code into machine code with Cranelift.
//!
//! Machine code uses the interpreter's frames, and keeps only small values in registers. It does
//! the usual case of each step itself. In any other case it *gives up* and asks the VM to run the
//! step, so both tiers give the same results, warnings and stack traces. Every address that it
//! needs comes from a table of symbols, so the same bytes work in another process.
//!
//! Internal to quern: nothing here is a stable interface.
#![doc(hidden)]

mod assemble;
mod image;
mod loader;
mod plan;
mod symbols;
mod translate;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use quern_vm::Vm;
use quern_vm::internal::machine::{Backend, MachineCode};
use quern_vm::internal::op::Target;
use quern_vm::internal::{Linked, Ref};

use rustc_hash::FxHashMap;

use assemble::{Offer, PROCESSOR, assemble, has_helpers};
pub use image::{Image, ImageError};
use loader::Loader;
use plan::{Callees, Checks, Plan};
pub use quern_vm::internal::machine::CompileWhen;
use translate::translate;

/// Statistics of the native tier's work, summed over all the VMs that share them.
#[derive(Default)]
pub struct Counts {
    pub compiled: AtomicU64,
    pub loops_entered: AtomicU64,
    pub from_images: AtomicU64,
    pub bytes: AtomicU64,
}

/// Has an idle thread set Cranelift up, which is worth it if machine code is sure to be wanted.
pub fn warm_up() {
    if has_helpers() {
        rayon::spawn(|| _ = LazyLock::force(&PROCESSOR));
    }
}

/// Gives a VM the native tier.
pub fn install(vm: &mut Vm, when: CompileWhen, images: Arc<[Image]>, counts: Arc<Counts>) {
    let jit =
        Jit { when, images, counts, started: FxHashMap::default(), loader: Loader::default() };
    vm.set_backend(Box::new(jit), when);
}

struct Jit {
    when: CompileWhen,
    images: Arc<[Image]>,
    counts: Arc<Counts>,
    /// What is being compiled ahead of need. A function has one entry at most for its start, and one
    /// for a loop.
    started: FxHashMap<Entry, Started>,
    loader: Loader,
}

/// The address of some linked code, and whether it is entered at a loop.
type Entry = (usize, bool);

fn entry(code: Ref<Linked>, start: Target) -> Entry {
    (code.address(), start != 0)
}

struct Started {
    start: Target,
    plan: Plan,
    offer: Offer,
}

impl Jit {
    fn plan(&self, vm: &mut Vm, code: Ref<Linked>) -> Plan {
        let callees = match self.when {
            CompileWhen::FirstCalled => Callees::All,
            CompileWhen::Hot => Callees::AlreadyCalled,
        };
        Plan::new(vm, code, callees, Checks::of(vm))
    }

    fn start(&mut self, plan: Plan, start: Target) {
        let offer = Offer::new(translate(&plan, start));
        self.started.insert(entry(plan.units[0].code, start), Started { start, plan, offer });
    }

    /// Starts on the functions that a plan calls, which are likely to be needed next. It leaves out
    /// those for which a further body would have to be compiled from source.
    fn start_callees(&mut self, vm: &mut Vm, plan: &Plan) {
        for &code in &plan.outlined {
            if code.function.machine_code.get().is_none()
                && !code.function.stays_interpreted.get()
                && !self.started.contains_key(&entry(code, 0))
                && let plan = Plan::new(vm, code, Callees::AlreadyCalled, Checks::of(vm))
                && plan.knows_all_callees
            {
                self.start(plan, 0);
            }
        }
    }
}

// SAFETY: `translate` makes code that does what the steps do, and the loader keeps that code alive.
// Stored code is used only for a plan with the same fingerprint as the plan that it was made from.
#[expect(unsafe_code, reason = "the VM runs what this gives it")]
unsafe impl Backend for Jit {
    fn prepare(&mut self, vm: &mut Vm, code: Ref<Linked>, start: Target) -> bool {
        if let Some(started) = self.started.get(&entry(code, start)) {
            return started.start == start && started.offer.is_finished();
        }
        if has_helpers() {
            let plan = self.plan(vm, code);
            self.start(plan, start);
        }
        false
    }

    fn compile(&mut self, vm: &mut Vm, code: Ref<Linked>, start: Target) -> Option<MachineCode> {
        let started = self.started.remove(&entry(code, start)).filter(|it| it.start == start);
        let (plan, offer) =
            started.map_or_else(|| (self.plan(vm, code), None), |it| (it.plan, Some(it.offer)));
        if self.when == CompileWhen::FirstCalled && self.images.is_empty() && has_helpers() {
            self.start_callees(vm, &plan);
        }
        let blob = offer.map_or_else(|| assemble(translate(&plan, start)?), Offer::collect)?;
        let count = if start == 0 { &self.counts.compiled } else { &self.counts.loops_entered };
        count.fetch_add(1, Ordering::Relaxed);
        self.counts.bytes.fetch_add(blob.code.len() as u64, Ordering::Relaxed);
        self.loader.load(&blob, &plan, &PROCESSOR.as_ref()?.bridge)
    }

    fn stored(&mut self, vm: &mut Vm, code: Ref<Linked>) -> Option<MachineCode> {
        if self.images.is_empty() {
            return None;
        }
        let plan = Plan::new(vm, code, Callees::All, Checks::of(vm));
        let fingerprint = plan.fingerprint();
        let (blob, bridge) = self.images.iter().find_map(|image| image.find(fingerprint))?;
        self.counts.from_images.fetch_add(1, Ordering::Relaxed);
        self.loader.load(blob, &plan, bridge)
    }
}
