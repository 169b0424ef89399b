//! Decides which calls are inlined.

use std::hash::{Hash, Hasher};

use quern_bytecode::FunctionFlags;
use quern_vm::Vm;
use quern_vm::internal::frame::SMALL_FRAME;
use quern_vm::internal::machine::MAX_INLINE_DEPTH;
use quern_vm::internal::op::{Call, Callee, Op, Target};
use quern_vm::internal::{Function, Linked, Ref};
use xxhash_rust::xxh3::Xxh3Default;

/// A callee is inlined anywhere if it has at most this many steps. The next two limits are for a
/// function that calls itself, and for a call inside a loop.
const TINY: usize = 14;
const SMALL_RECURSIVE: usize = 24;
const SMALL_IN_LOOP: usize = 48;
/// The most steps that inlining adds to one function.
const BUDGET: usize = 160;
const MAX_SELF_INLINING: u32 = 2;
/// Loops that nest more deeply count as this deep.
const DEEPEST_LOOP: usize = 16;

/// A function to compile, with the callees that are inlined into it.
pub struct Plan {
    /// The first unit is the function itself, and the others are its inlined callees.
    pub units: Vec<Unit>,
    pub checks: Checks,
    /// Whether the code of each callee that might be inlined was at hand.
    pub knows_all_callees: bool,
    /// The other functions that are called directly, and not inlined.
    pub outlined: Vec<Ref<Linked>>,
}

/// One copy of a function's code within a plan. An inlined unit has its frame where a real call
/// would have put it.
pub struct Unit {
    pub code: Ref<Linked>,
    /// The offset of the unit's frame from the outermost frame.
    pub base: u32,
    /// How many calls lie between this unit and the outermost function.
    pub level: u32,
    /// The unit and step that call this unit. The outermost unit has none.
    pub caller: Option<(usize, Target)>,
    is_in_loop: bool,
}

/// How Cranelift is set up for a function.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// The frame's address has a register to itself. In a loop with calls it would be the first
    /// value to be spilled, since it lives the longest.
    PinnedFrame,
    /// A good part of the steps lie in loops without real calls. Only there do the optimiser's gains
    /// outweigh its time, and its habit of moving work past calls.
    Optimized,
}

/// Counts of a unit together with those that are inlined into it.
#[derive(Clone, Copy, Default)]
struct Tally {
    steps: usize,
    in_tight_loops: usize,
    real_calls: usize,
}

/// Which callees are considered for inlining.
#[derive(Clone, Copy, PartialEq)]
pub enum Callees {
    All,
    AlreadyCalled,
}

/// Which limits the machine code has to keep counters for.
#[derive(Clone, Copy, Hash)]
pub struct Checks {
    pub loop_rounds: bool,
    pub calls: bool,
}

impl Checks {
    pub fn of(vm: &Vm) -> Checks {
        let (loop_rounds, calls) = vm.limits_to_check();
        Checks { loop_rounds, calls }
    }
}

impl Plan {
    pub fn new(vm: &mut Vm, code: Ref<Linked>, callees: Callees, checks: Checks) -> Plan {
        let mut units = vec![Unit { code, base: 0, level: 0, caller: None, is_in_loop: false }];
        let (mut budget, mut next) = (BUDGET, 0);
        let (mut knows_all_callees, mut outlined) = (true, Vec::new());
        while let Some(&Unit { code: outer, base, level, is_in_loop, .. }) = units.get(next) {
            let in_loops = steps_in_loops(&outer);
            for step in outer.steps.iter().filter(|_| (level as i32) < MAX_INLINE_DEPTH) {
                let Op::Call(call) = &step.op else { continue };
                if !may_be_inlined(call) {
                    continue;
                }
                let callee = code_of(vm, call.function, callees);
                knows_all_callees &= callee.is_some();
                let fits = |code: &Ref<Linked>| code.frame.extent <= SMALL_FRAME && !code.observed;
                let Some(callee) = callee.filter(fits) else { continue };
                let is_in_loop = is_in_loop || in_loops[step.index as usize];
                let most = match callee == code {
                    true if level < MAX_SELF_INLINING => SMALL_RECURSIVE,
                    true => 0,
                    false if calls_itself(&callee) => 0,
                    false if is_in_loop && !steps_in_loops(&callee).contains(&true) => {
                        SMALL_IN_LOOP
                    }
                    false => TINY,
                };
                if callee.steps.len() <= most.min(budget) {
                    budget -= callee.steps.len();
                    let (base, caller) = (base + outer.frame.size, Some((next, step.index)));
                    units.push(Unit { code: callee, base, level: level + 1, caller, is_in_loop });
                } else if callee != code && call.callee == Callee::Exact {
                    outlined.push(callee);
                }
            }
            next += 1;
        }
        let has_loop = units.iter().any(|unit| steps_in_loops(&unit.code).contains(&true));
        let checks = Checks { loop_rounds: checks.loop_rounds && has_loop, ..checks };
        Plan { units, checks, knows_all_callees, outlined }
    }

    /// Returns the unit of the function that this step calls, if that call is inlined.
    pub fn inlined(&self, unit: usize, step: Target) -> Option<usize> {
        self.units.iter().position(|callee| callee.caller == Some((unit, step)))
    }

    /// Code that starts at a loop has little before it, and keeps its frame in a register unaided.
    pub fn style(&self, start: Target) -> Style {
        const CAN_PIN: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        let tally = self.tally(0);
        if CAN_PIN
            && start == 0
            && tally.in_tight_loops * 2 < tally.steps
            && self.calls_in_deepest_loop()
        {
            Style::PinnedFrame
        } else if tally.in_tight_loops * 4 >= tally.steps {
            Style::Optimized
        } else {
            Style::Plain
        }
    }

    /// Whether a real call lies in as many of the function's loops as any other step does.
    fn calls_in_deepest_loop(&self) -> bool {
        let (steps, mut heads) = (&self.units[0].code.steps, Vec::new());
        let depths = steps.iter().rev().map(|step| {
            heads.retain(|&head| head <= step.index);
            let head = step.op.target().filter(|it| *it <= step.index && !heads.contains(it));
            heads.extend(head.filter(|_| heads.len() < DEEPEST_LOOP));
            let calls = matches!(&step.op, Op::Call(call) if self.of_call(0, step.index, call).real_calls > 0);
            (heads.len(), calls)
        });
        matches!(depths.max(), Some((1.., true)))
    }

    /// What a call adds to the tally of its unit, besides its own step.
    fn of_call(&self, unit: usize, step: Target, call: &Call) -> Tally {
        let inlined = self.inlined(unit, step).map(|callee| self.tally(callee));
        // A guess that is inlined keeps the call for when it is wrong.
        let stays = inlined.is_none() || call.callee != Callee::Exact;
        let tally = inlined.unwrap_or_default();
        Tally { real_calls: tally.real_calls + usize::from(stays), ..tally }
    }

    fn tally(&self, unit: usize) -> Tally {
        // Each entry is the tally of the steps before one step.
        let (mut before, mut tally) = (Vec::new(), Tally::default());
        for step in &self.units[unit].code.steps {
            before.push(tally);
            tally.steps += 1;
            if let Op::Call(call) = &step.op {
                let Tally { steps, in_tight_loops, real_calls } =
                    self.of_call(unit, step.index, call);
                tally.steps += steps;
                tally.in_tight_loops += in_tight_loops;
                tally.real_calls += real_calls;
            }
            let start = step.op.target().and_then(|target| before.get(target as usize));
            if let Some(start) = start.filter(|start| start.real_calls == tally.real_calls) {
                let with_loop = start.in_tight_loops + tally.steps - start.steps;
                tally.in_tight_loops = tally.in_tight_loops.max(with_loop);
            }
        }
        tally
    }

    /// Hashes the plan. Two plans have the same fingerprint only if they give the same machine
    /// code.
    pub fn fingerprint(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        self.checks.hash(&mut hasher);
        for Unit { code, caller, .. } in &self.units {
            let frame = &code.frame;
            (caller, frame.size, &frame.parts, frame.claimed, code.function.signature.end)
                .hash(&mut hasher);
            hasher.write_usize(frame.registers.len());
            frame
                .registers
                .iter()
                .for_each(|it| (it.slot, it.layout, it.by_reference).hash(&mut hasher));
            hasher.write_usize(code.steps.len());
            code.steps.iter().for_each(|step| step.op.hash(&mut hasher));
        }
        hasher.digest128()
    }
}

/// Whether a call is likely to run the function that it names, and that function could be inlined.
/// An inlined virtual call checks at run time that the guess was right.
fn may_be_inlined(call: &Call) -> bool {
    let function = call.function;
    let is_likely = match call.callee {
        Callee::Exact => true,
        Callee::Virtual | Callee::Static => {
            function.is(FunctionFlags::HAS_BODY) && !function.class.is_interface
        }
        Callee::Global | Callee::Interface | Callee::Delegate(_) => false,
    };
    is_likely && !function.is(FunctionFlags::NATIVE | FunctionFlags::SINGULAR)
}

fn code_of(vm: &mut Vm, function: Ref<Function>, callees: Callees) -> Option<Ref<Linked>> {
    match callees {
        #[expect(unsafe_code, reason = "the VM lends its code")]
        // SAFETY: this VM's code names the function, and a plan ends with its compilation.
        Callees::All => unsafe { vm.try_link(function) },
        Callees::AlreadyCalled => function.linked.get(),
    }
}

fn calls_itself(code: &Linked) -> bool {
    code.steps
        .iter()
        .any(|step| matches!(&step.op, Op::Call(call) if call.function == code.function))
}

/// For each step, whether a backward jump spans it.
fn steps_in_loops(code: &Linked) -> Vec<bool> {
    let (mut inside, mut reach) = (vec![false; code.steps.len()], Target::MAX);
    for step in code.steps.iter().rev() {
        reach = reach.min(step.op.target().filter(|&it| it <= step.index).unwrap_or(reach));
        inside[step.index as usize] = reach <= step.index;
    }
    inside
}
