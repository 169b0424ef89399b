//! Decides which parts of a frame live in machine registers.
//!
//! A small value that owns nothing, and whose address is never taken, becomes one *cell* for each
//! scalar. A cell is an SSA variable. Its bytes in the frame are stale until the VM runs a step
//! that needs them. Objects are the exception: they are always written to the frame too, so that
//! the collector finds them.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use quern_vm::internal::frame::SELF;
use quern_vm::internal::op::{Base, Input, Op, Slot};
use quern_vm::internal::{Layout, Linked, Scalar, Step};

use super::Translator;
use super::effects;
use super::emit::type_of;
use crate::symbols::Symbol;

/// The most cells in one unit. More would only be spilled to the native frame, which has to stay
/// small.
const MAX_CELLS: usize = 160;

pub struct Registers {
    cells: BTreeMap<Slot, Cell>,
    /// Maps the start of each variable that stays in the frame to its end.
    in_frame: BTreeMap<Slot, Slot>,
}

#[derive(Clone, Copy)]
struct Cell {
    variable: Variable,
    scalar: Scalar,
    is_traced: bool,
    /// The start and end of the whole value that this cell is a part of.
    whole: (Slot, Slot),
}

impl Registers {
    pub fn new(builder: &mut FunctionBuilder, code: &Linked) -> Registers {
        let mut addressed: Vec<Slot> = code.frame.claimed.into_iter().collect();
        for step in &code.steps {
            addressed.extend(
                effects::place(&step.op).filter(|it| it.base == Base::Frame).map(|it| it.offset),
            );
            if let Op::Reference { scratch, .. } = step.op {
                addressed.push(scratch);
            }
        }
        addressed.sort_unstable();
        let is_native = code.steps.iter().any(|step| matches!(step.op, Op::Native { .. }));
        let word = vec![(0, Scalar::Word)];
        let mut registers = Registers { cells: BTreeMap::new(), in_frame: BTreeMap::new() };
        let declared = code.frame.registers.iter().map(|register| match register.by_reference {
            true => (register.slot, 8, Some(&word), &[][..]),
            false => {
                let Layout { size, scalars, parts, .. } = &*register.layout;
                (register.slot, *size, scalars.as_ref(), &parts.objects[..])
            }
        });
        for (start, size, scalars, objects) in
            std::iter::once((SELF, 8, Some(&word), &[][..])).chain(declared)
        {
            let whole = (start, start + size);
            let is_addressed = addressed
                .get(addressed.partition_point(|&it| it < start))
                .is_some_and(|&it| it < whole.1);
            let is_free = !is_addressed && !is_native && registers.cells.len() < MAX_CELLS;
            let Some(scalars) = scalars.filter(|_| is_free || start == SELF) else {
                registers.in_frame.insert(whole.0, whole.1);
                continue;
            };
            for &(offset, scalar) in scalars {
                let (variable, is_traced) =
                    (builder.declare_var(type_of(scalar)), objects.contains(&offset));
                registers.cells.insert(start + offset, Cell { variable, scalar, is_traced, whole });
            }
        }
        registers
    }

    /// Finds the cell that the byte at `slot` lies in, and the cell's start.
    fn covering(&self, slot: Slot) -> Option<(Slot, Cell)> {
        let (&start, &cell) = self.cells.range(..=slot).next_back()?;
        (slot < start + cell.scalar.size()).then_some((start, cell))
    }

    fn within(&self, range: Range<Slot>) -> Vec<(Slot, Cell)> {
        self.cells.range(range).map(|(&slot, &cell)| (slot, cell)).collect()
    }
}

impl Translator<'_> {
    /// Turns a slot of the current unit into an offset from the outermost frame.
    pub fn offset_of(&self, slot: Slot) -> u32 {
        self.plan.units[self.at.unit].base + slot
    }

    pub fn slot_address(&mut self, slot: Slot) -> Value {
        self.frame_address(self.offset_of(slot))
    }

    /// Returns the unit that owns a slot, and the slot within that unit. An argument's slot belongs
    /// to the inlined callee, if there is one.
    fn owner(&self, slot: Slot) -> (usize, Slot) {
        match self.at.callee.zip(slot.checked_sub(self.code().frame.size)) {
            Some(in_callee) => in_callee,
            None => (self.at.unit, slot),
        }
    }

    pub fn read(&mut self, source: Input, scalar: Scalar) -> Value {
        let ty = type_of(scalar);
        match source {
            Input::Number(bits) => self.constant(ty, bits as i64),
            Input::Pool(offset) if scalar == Scalar::Word => {
                self.symbol(Symbol::Constant(self.at.unit, offset))
            }
            Input::Pool(offset) => {
                let pool = self.symbol(Symbol::Pool(self.at.unit));
                self.load(ty, pool, offset)
            }
            Input::Slot(slot) => match self.registers[self.at.unit].covering(slot) {
                None => self.load_from_frame(ty, self.offset_of(slot)),
                Some((_, cell)) if cell.scalar == scalar => self.builder.use_var(cell.variable),
                // Only a part of the cell is read, which happens when a comparison takes the
                // case-blind half of a name.
                Some((start, cell)) => {
                    let (name, shift) = (
                        self.builder.use_var(cell.variable),
                        self.constant(I32, i64::from(slot - start) * 8),
                    );
                    let shifted = self.builder.ins().ushr(name, shift);
                    self.builder.ins().ireduce(ty, shifted)
                }
            },
        }
    }

    pub fn write(&mut self, slot: Slot, value: Value) {
        let (unit, own_slot) = self.owner(slot);
        self.write_in(unit, own_slot, value);
    }

    /// Whether one of the next few steps reads `slot` after a branch.
    pub fn is_read_after_branch(&self, slot: Slot) -> bool {
        const REACH: usize = 12;
        let later = self.code().steps[self.at.step as usize + 1..].iter().take(REACH);
        let mut has_branched = false;
        for Step { op, index, .. } in later {
            if has_branched && effects::reads(op).contains(&Input::Slot(slot)) {
                return true;
            }
            let is_overwritten = effects::result(op).is_some_and(|(to, _)| to == slot);
            if is_overwritten || op.target().is_some_and(|target| target <= *index) {
                break;
            }
            has_branched |= matches!(op, Op::Branch { .. });
        }
        false
    }

    /// Makes Cranelift compute a value here, by also storing it in its slot. Its optimiser would
    /// otherwise compute it anew on each path that needs it, and keep all its inputs until then.
    pub fn pin(&mut self, slot: Slot, value: Value) {
        self.store_in_frame(value, self.offset_of(slot));
    }

    pub fn write_in(&mut self, unit: usize, slot: Slot, value: Value) {
        let cell = self.registers[unit].cells.get(&slot).copied();
        if let Some(cell) = cell {
            self.builder.def_var(cell.variable, value);
        }
        if cell.is_none_or(|cell| cell.is_traced) {
            self.store_in_frame(value, self.plan.units[unit].base + slot);
        }
    }

    pub fn read_all(&mut self, source: Input, scalars: &[(u32, Scalar)]) -> Vec<Value> {
        scalars.iter().map(|&(offset, scalar)| self.read(source.part(offset), scalar)).collect()
    }

    pub fn write_all(&mut self, slot: Slot, scalars: &[(u32, Scalar)], values: Vec<Value>) {
        scalars
            .iter()
            .zip(values)
            .for_each(|(&(offset, _), value)| self.write(slot + offset, value));
    }

    /// Returns the address of a value for Rust to read. A value in registers is first written to
    /// memory.
    pub fn address(&mut self, source: &Input) -> Value {
        match *source {
            Input::Slot(slot) => {
                self.spill(slot);
                self.slot_address(slot)
            }
            Input::Pool(offset) => {
                let pool = self.symbol(Symbol::Pool(self.at.unit));
                self.plus(pool, offset.into())
            }
            Input::Number(bits) => {
                use cranelift_codegen::ir::{StackSlotData, StackSlotKind};
                let slot = self.builder.create_sized_stack_slot(StackSlotData::new(
                    StackSlotKind::ExplicitSlot,
                    8,
                    3,
                ));
                let (address, value) =
                    (self.builder.ins().stack_addr(I64, slot, 0), self.constant(I64, bits as i64));
                self.store(value, address, 0);
                address
            }
        }
    }

    /// Writes the whole variable that this slot is a part of from its registers to the frame.
    pub fn spill(&mut self, slot: Slot) {
        if let Some((_, cell)) = self.registers[self.at.unit].cells.range(..=slot).next_back()
            && slot < cell.whole.1
        {
            self.spill_range(self.at.unit, cell.whole.0..cell.whole.1);
        }
    }

    pub fn spill_range(&mut self, unit: usize, range: Range<Slot>) {
        for (slot, cell) in self.registers[unit].within(range) {
            // Traced cells and the outermost `self` are always up to date in the frame.
            if !cell.is_traced && (unit, slot) != (0, SELF) {
                let value = self.builder.use_var(cell.variable);
                self.store_in_frame(value, self.plan.units[unit].base + slot);
            }
        }
    }

    /// Loads the cells in these bytes from the frame, after Rust has written to them.
    pub fn reload(&mut self, slot: Slot, size: u32) {
        let (unit, slot) = self.owner(slot);
        self.reload_range(unit, slot..slot + size);
    }

    pub fn reload_range(&mut self, unit: usize, range: Range<Slot>) {
        for (slot, cell) in self.registers[unit].within(range) {
            let value =
                self.load_from_frame(type_of(cell.scalar), self.plan.units[unit].base + slot);
            self.builder.def_var(cell.variable, value);
        }
    }

    /// Zeroes `size` bytes at `to`. If that would take too many stores, this emits nothing and
    /// returns false.
    pub fn clear(&mut self, to: Slot, size: u32) -> bool {
        const MAX_BYTES: u32 = 256;
        let (unit, start) = self.owner(to);
        let (registers, end) = (&self.registers[unit], start + size);
        let cells = registers.within(start..end);
        // A range without cells may be an argument or a part of a variable, which `in_frame` does
        // not list, so it is cleared as it is.
        let in_frame: Vec<Range<Slot>> = match cells.is_empty() {
            true => std::iter::once(start..end).collect(),
            false => registers.in_frame.range(start..end).map(|(&from, &to)| from..to).collect(),
        };
        if in_frame.iter().map(|range| range.end - range.start).sum::<u32>() > MAX_BYTES {
            return false;
        }
        for (slot, cell) in cells {
            let zero = self.constant(type_of(cell.scalar), 0);
            self.write_in(unit, slot, zero);
        }
        for Range { mut start, end } in in_frame {
            while let Some(scalar) = [Scalar::Word, Scalar::Int, Scalar::Byte]
                .into_iter()
                .find(|it| start + it.size() <= end)
            {
                let zero = self.constant(type_of(scalar), 0);
                self.store_in_frame(zero, self.plan.units[unit].base + start);
                start += scalar.size();
            }
        }
        true
    }
}
