//! Translates a plan into Cranelift's IR.

mod arrays;
pub mod bridge;
mod calls;
mod effects;
mod emit;
mod fills;
mod hoisting;
mod idioms;
mod operators;
mod places;
mod registers;
mod steps;
mod strings;

use std::mem::take;
use std::ops::RangeInclusive;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, SigRef, Type, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use quern_vm::internal::frame::DEPTH;
use quern_vm::internal::machine::{self, Status};
use quern_vm::internal::op::{Op, Target};
use quern_vm::internal::{Linked, Step};
use rustc_hash::FxHashMap;

use crate::assemble::PROCESSOR;
use crate::plan::{Plan, Style};
use crate::symbols::{Helper, Symbol};
use registers::Registers;

/// Each time calls nest this much deeper, one call goes through the interpreter, which grows the
/// native stack if need be.
const LEVELS_PER_STACK_CHECK: i64 = 256;
/// Longer functions stay interpreted, because Cranelift's compile time grows faster than a
/// function's size.
const MAX_STEPS: usize = 20_000;

/// A function in Cranelift's IR. It refers to nothing in the VM, so any thread can take it further.
pub struct Translation {
    pub function: ir::Function,
    pub symbols: Vec<Symbol>,
    pub style: Style,
}

/// Translates a plan's function, starting at the step `start`. That is step 0, or the start of a
/// loop that is already running.
pub fn translate(plan: &Plan, start: Target) -> Option<Translation> {
    if plan.units[0].code.steps.len() > MAX_STEPS {
        return None;
    }
    let isa = &PROCESSOR.as_ref()?.plain;
    let (mut function, mut context) = (ir::Function::new(), FunctionBuilderContext::new());
    function.signature.call_conv = isa.default_call_conv();
    function.signature.params.extend([AbiParam::new(I64); 3]);
    function.signature.returns.push(AbiParam::new(I32));
    let (builder, style) = (FunctionBuilder::new(&mut function, &mut context), plan.style(start));
    let mut translator = Translator::new(builder, plan, style);
    translator.function(start);
    let Translator { builder, symbols, .. } = translator;
    builder.finalize(isa.frontend_config());
    Some(Translation { function, symbols, style })
}

struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    plan: &'a Plan,
    /// A slot on the native stack that holds the addresses of the VM and of the outermost frame.
    /// A function that never reads them has none.
    arguments: Option<ir::StackSlot>,
    frame: Frame,
    table: ir::GlobalValue,
    symbols: Vec<Symbol>,
    symbol_indexes: FxHashMap<Symbol, u32>,
    signatures: FxHashMap<(Vec<Type>, Option<Type>), SigRef>,
    /// Which variables live in machine registers, for each unit.
    registers: Vec<Registers>,
    /// The loops with hoisted arrays, for each unit.
    loops: Vec<Vec<hoisting::Loop>>,
    bridge: SigRef,
    /// The block that returns `Status::Fault` after a callee or a helper has faulted.
    fault: Block,
    at: Cursor,
}

/// Where the address of the outermost frame is.
#[derive(Clone, Copy)]
enum Frame {
    Argument(Value),
    /// It is in Cranelift's pinned register, whose old value the caller must get back.
    Pinned {
        old: Value,
    },
}

/// The step that is being translated.
#[derive(Clone, Copy, Default)]
struct Cursor {
    unit: usize,
    step: Target,
    /// If the next call is inlined, this is the callee's unit, to which that call's arguments are
    /// written.
    callee: Option<usize>,
    /// The block to which an inlined unit's `Return` jumps.
    exit: Option<Block>,
    /// The block that has the VM run the step. It is made when the usual case first needs to give
    /// up.
    unusual: Option<Block>,
    /// The frames of the inlined units up to this level are known to have their headers.
    headers: u32,
}

impl<'a> Translator<'a> {
    fn new(mut builder: FunctionBuilder<'a>, plan: &'a Plan, style: Style) -> Self {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        builder.ensure_inserted_block();
        let name = builder.func.declare_imported_user_function(ir::UserExternalName::new(0, 0));
        let table = builder.create_global_value(ir::GlobalValueData::Symbol {
            name: ir::ExternalName::User(name),
            offset: 0.into(),
            colocated: false,
            tls: false,
        });
        let address = builder.block_params(entry)[1];
        let frame = if style == Style::PinnedFrame {
            let old = builder.ins().get_pinned_reg(I64);
            builder.ins().set_pinned_reg(address);
            Frame::Pinned { old }
        } else {
            Frame::Argument(address)
        };
        Translator {
            arguments: None,
            frame,
            registers: plan
                .units
                .iter()
                .map(|unit| Registers::new(&mut builder, &unit.code))
                .collect(),
            loops: plan
                .units
                .iter()
                .map(|unit| hoisting::loops(&mut builder, &unit.code))
                .collect(),
            bridge: builder.import_signature(bridge::signature()),
            fault: builder.create_block(),
            builder,
            plan,
            table,
            symbols: Vec::new(),
            symbol_indexes: FxHashMap::default(),
            signatures: FxHashMap::default(),
            at: Cursor::default(),
        }
    }

    fn code(&self) -> &'a Linked {
        &self.plan.units[self.at.unit].code
    }

    fn step(&self) -> &'a Step {
        &self.code().steps[self.at.step as usize]
    }

    fn function(&mut self, start: Target) {
        let code = self.code();
        if start == 0 && code.steps.iter().any(|step| matches!(step.op, Op::Call(_))) {
            self.decline_if_due();
        }
        self.reload_range(
            0,
            0..if start == 0 { code.function.signature.end } else { code.frame.size },
        );
        self.unit(start);
        self.builder.set_cold_block(self.fault);
        self.builder.switch_to_block(self.fault);
        self.finish(Status::Fault);
        self.builder.seal_all_blocks();
    }

    /// Emits the test that hands this call to the interpreter when a check is due. The one test
    /// covers the recursion limit and the native stack for all the calls that the function makes.
    fn decline_if_due(&mut self) {
        let decline = self.cold_block();
        let deepest = self.plan.units.iter().map(|unit| unit.level).max().unwrap_or(0);
        let depth = self.load_from_frame(I32, DEPTH);
        let mask = self.constant(I32, LEVELS_PER_STACK_CHECK - 1);
        let level = self.builder.ins().band(depth, mask);
        let is_due = self.compare_to(IntCC::UnsignedLessThanOrEqual, level, deepest.into());
        self.leave_if(is_due, decline);
        if self.plan.checks.calls {
            let is_due = self.count_down(I32, machine::CALLS);
            self.leave_if(is_due, decline);
        }
        let body = self.builder.create_block();
        self.builder.ins().jump(body, &[]);
        self.enter_block(decline);
        let (vm, first) = (self.vm(), self.symbol(Symbol::Step(0, 0)));
        let frame = self.frame();
        let status = self.call_helper(Helper::Decline, &[vm, frame, first], I32);
        self.return_with(status);
        self.enter_block(body);
    }

    /// Translates the current unit from the step `start`. It begins in the current block, and
    /// leaves no block open.
    fn unit(&mut self, start: Target) {
        let steps = &self.code().steps;
        let mut blocks: Vec<Option<Block>> = vec![None; steps.len()];
        for target in steps.iter().filter_map(|step| step.op.target()) {
            blocks[target as usize].get_or_insert_with(|| self.builder.create_block());
        }
        self.hoist(start);
        let entries = match outer_loop(steps, start) {
            Some(outer) => self.finish_round(start, outer, &mut blocks),
            None => {
                if let Some(block) = blocks[start as usize].filter(|_| start != 0) {
                    self.builder.ins().jump(block, &[]);
                }
                vec![start]
            }
        };
        self.steps(&reachable(steps, entries, |_| true), &blocks, start == 0);
    }

    /// Translates a copy of the `outer` loop that goes from `start` to the end of that round, and
    /// returns the steps at which it leaves. A loop that is entered in its middle gets poor use of
    /// the registers, and this way only one round suffers.
    fn finish_round(
        &mut self,
        start: Target,
        outer: RangeInclusive<Target>,
        blocks: &mut [Option<Block>],
    ) -> Vec<Target> {
        let (steps, after) = (&self.code().steps, *outer.end() as usize + 1);
        let is_inside = |index: Target| index != *outer.start() && outer.contains(&index);
        let mut copies = blocks.to_vec();
        let inner = &mut copies[*outer.start() as usize + 1..after];
        inner.iter_mut().flatten().for_each(|block| *block = self.builder.create_block());
        let mut reached = reachable(steps, vec![start], is_inside);
        let is_exit = |&index: &Target| !is_inside(index) && take(&mut reached[index as usize]);
        let exits = (0..steps.len() as Target).filter(is_exit).collect();

        self.builder.ins().jump(copies[start as usize].expect("a loop starts there"), &[]);
        if self.steps(&reached, &copies, false) {
            let next = *blocks[after].get_or_insert_with(|| self.builder.create_block());
            self.builder.ins().jump(next, &[]);
        }
        exits
    }

    /// Translates the chosen steps of the current unit. `is_open` says whether the current block
    /// leads into the first, and the result says whether the last leaves a block open.
    fn steps(&mut self, chosen: &[bool], blocks: &[Option<Block>], mut is_open: bool) -> bool {
        let (steps, headers) = (&self.code().steps, self.at.headers);
        let mut last_jump = vec![0; steps.len()];
        for step in steps {
            step.op.target().inspect(|&target| last_jump[target as usize] = step.index);
        }
        let mut calls = steps.iter().filter(|step| matches!(step.op, Op::Call(_))).peekable();
        for step in steps.iter().filter(|step| chosen[step.index as usize]) {
            if let Some(block) = blocks[step.index as usize] {
                if is_open {
                    self.builder.ins().jump(block, &[]);
                }
                self.builder.switch_to_block(block);
                if last_jump[step.index as usize] < step.index {
                    self.builder.seal_block(block);
                }
                self.at.headers = headers;
            }
            while calls.next_if(|call| call.index < step.index).is_some() {}
            self.at.step = step.index;
            self.at.callee =
                calls.peek().and_then(|call| self.plan.inlined(self.at.unit, call.index));
            self.translate_step(step.op.target().and_then(|target| blocks[target as usize]));
            is_open = falls_through(&step.op);
            if is_open && self.enters_loop(step.index + 1) {
                self.hoist(step.index + 1);
            }
        }
        is_open
    }

    fn finish(&mut self, status: Status) {
        let status = self.constant(I32, status as i64);
        self.return_with(status);
    }

    fn return_with(&mut self, status: Value) {
        if let Frame::Pinned { old } = self.frame {
            self.builder.ins().set_pinned_reg(old);
        }
        self.builder.ins().return_(&[status]);
    }
}

fn falls_through(op: &Op) -> bool {
    !matches!(op, Op::Jump { .. } | Op::Return { .. })
}

/// The outermost loop around the loop at `start`, if it is short enough to translate twice.
fn outer_loop(steps: &[Step], start: Target) -> Option<RangeInclusive<Target>> {
    const LONGEST: Target = 300;
    let loops = steps.iter().filter_map(|step| Some(step.op.target()?..=step.index));
    let around = loops.filter(|it| *it.start() < start && start <= *it.end());
    around.filter(|it| it.end() - it.start() <= LONGEST).max_by_key(|it| it.end() - it.start())
}

/// Marks the steps that the `pending` ones lead to, by way of those that may be passed.
fn reachable(
    steps: &[Step],
    mut pending: Vec<Target>,
    passes: impl Fn(Target) -> bool,
) -> Vec<bool> {
    let mut reached = vec![false; steps.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reached[index as usize], true) && passes(index) {
            let op = &steps[index as usize].op;
            pending.extend(op.target().into_iter().chain(falls_through(op).then_some(index + 1)));
        }
    }
    reached
}
