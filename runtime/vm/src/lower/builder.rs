//! The state of one function's lowering: its frame, its constants, and its entry and exits.

use std::cell::{Cell, OnceCell, RefCell};

use quern_bytecode::{Code, Constant, FunctionFlags, LineTable, RegisterKind, Type};
use quern_text::Ident;

use super::op::{Event, Input, Op, Slot, Target};
use super::{FrameLayout, Linked, Register, Step};
use crate::execute::frame::SELF;
use crate::link::Function;
use crate::memory::{Kind, Layout, Ref, Text};
use crate::{Outcome, Vm};

/// The provisional offset of a callee's frame, which is replaced once the size of this frame is
/// known.
pub const OUTGOING: Slot = 1 << 30;
/// Marks a jump target that is already the index of a step, rather than of a bytecode instruction.
pub const LOWERED: Target = 1 << 31;

pub struct Builder<'a> {
    pub vm: &'a mut Vm,
    pub function: Ref<Function>,
    pub code: &'a Code,
    pub observed: bool,
    pub line: u32,
    pub steps: Vec<Step>,
    /// The first step of the current basic block. The steps after it can be reached only by falling
    /// through.
    pub block_start: usize,
    /// The slot and layout of each of the bytecode's registers.
    pub registers: Vec<Register>,
    pub frame: FrameLayout,
    /// A spare word for a scalar that is used at once or discarded. The collector does not trace
    /// it.
    pub spare: Slot,
    pub largest_call: u32,
    /// The part of the frame from this offset on is zeroed when the function starts.
    cleared_from: Slot,
    /// The index of the first step of each bytecode instruction.
    starts: Vec<Target>,
    constants: Vec<Option<Input>>,
    pool: Vec<u64>,
    texts: Vec<Text>,
}

impl<'a> Builder<'a> {
    pub fn new(
        vm: &'a mut Vm,
        function: Ref<Function>,
        code: &'a Code,
        observed: bool,
    ) -> Outcome<Self> {
        let signature = &function.signature;
        let mut frame = FrameLayout { size: signature.end + 8, ..FrameLayout::default() };
        frame.parts.include(&signature.parts, 0);
        frame.parts.objects.push(SELF);
        let names = function.declaration.params.iter().map(|param| Some(param.name));
        frame.registers.extend(signature.parameters.iter().zip(names).map(|(it, name)| Register {
            slot: it.offset,
            layout: it.layout,
            name,
            by_reference: it.by_reference,
        }));
        let this = vm.layout(code.registers.first().map_or(Type::OBJECT, |this| this.ty))?;
        let mut registers =
            vec![Register { slot: SELF, layout: this, name: None, by_reference: false }];
        registers.extend(&frame.registers);
        let mut builder = Builder {
            vm,
            function,
            code,
            observed,
            line: 0,
            steps: Vec::with_capacity(code.instructions.len() + 4),
            block_start: 0,
            registers,
            frame,
            spare: signature.end,
            largest_call: 0,
            cleared_from: 0,
            starts: Vec::with_capacity(code.instructions.len()),
            constants: vec![None; code.constants.len()],
            pool: Vec::new(),
            texts: Vec::new(),
        };
        builder.lay_out_registers()?;
        Ok(builder)
    }

    /// Gives each register a slot. Temporaries for which any bytes are valid come first, so that
    /// the rest can be zeroed in one run.
    fn lay_out_registers(&mut self) -> Outcome {
        let first = self.registers.len();
        let rest = self.code.registers.get(first..).unwrap_or_default();
        let mut placed = vec![None; rest.len()];
        for (register, placed) in rest.iter().zip(&mut placed) {
            let layout = self.vm.layout(register.ty)?;
            if register.kind == RegisterKind::Temporary && is_numeric(&layout) {
                *placed = Some(self.allocate(layout, None)?);
            }
        }
        self.frame.size = self.frame.size.next_multiple_of(8);
        self.cleared_from = self.frame.size;
        for (register, placed) in rest.iter().zip(placed) {
            let layout = self.vm.layout(register.ty)?;
            let register = match (placed, register.kind) {
                (Some(register), _) => register,
                (_, RegisterKind::Member { of, name }) => {
                    let whole = self.registers[of as usize];
                    let slot = whole.slot + self.member(&whole.layout, name)?.offset;
                    Register { slot, layout, name: Some(name), by_reference: false }
                }
                (_, RegisterKind::Local(name)) => self.allocate(layout, Some(name))?,
                _ => self.allocate(layout, None)?,
            };
            self.registers.push(register);
        }
        Ok(())
    }

    fn allocate(&mut self, layout: Ref<Layout>, name: Option<Ident>) -> Outcome<Register> {
        let slot = self.vm.place_after(&mut self.frame.size, &layout)?;
        let register = Register { slot, layout, name, by_reference: false };
        self.frame.parts.include(&layout.parts, slot);
        self.frame.registers.push(register);
        Ok(register)
    }

    /// Allocates an extra variable in the frame, for the lowering's own use.
    pub fn scratch(&mut self, layout: Ref<Layout>) -> Outcome<Slot> {
        Ok(self.allocate(layout, None)?.slot)
    }

    pub fn emit(&mut self, op: Op) {
        let (line, index) = (self.line, self.steps.len() as Target);
        self.steps.push(Step {
            op,
            line,
            index,
            code: Cell::new(None),
            resumption: Cell::new(None),
            last_state: Cell::new(None),
        });
    }

    /// Makes the step with this index jump to the next one to be emitted.
    pub fn land(&mut self, jump: usize) {
        let here = self.steps.len();
        *self.steps[jump].op.target_mut().expect("the step jumps") = here as Target | LOWERED;
        self.block_start = here;
    }

    pub fn constant(&mut self, index: u32) -> Outcome<Input> {
        if let Some(source) = self.constants[index as usize] {
            return Ok(source);
        }
        let constant = &self.code.constants[index as usize];
        let source = match *constant {
            Constant::None => Input::ZERO,
            Constant::Bool(value) => Input::Number(value.into()),
            Constant::Byte(value) => Input::Number(value.into()),
            Constant::Int(value) => Input::Number(value.cast_unsigned().into()),
            Constant::Float(value) => Input::Number(value.to_bits().into()),
            Constant::Name(value) => self.pooled(&value),
            Constant::Vector(value) => self.pooled(&value),
            Constant::Rotator(value) => self.pooled(&value),
            Constant::String(ref value) => {
                let text = Text::from(&**value);
                let source = self.pooled(&text);
                self.texts.push(text);
                source
            }
            Constant::Class(_) | Constant::Enum(_) | Constant::Object { .. } => {
                let object = self.vm.constant_object(constant)?;
                self.pooled(&object)
            }
        };
        self.constants[index as usize] = Some(source);
        Ok(source)
    }

    /// Copies the bytes of a value into the function's pool of constants.
    pub fn pooled<T>(&mut self, value: &T) -> Input {
        let start = self.pool.len();
        self.pool.resize(start + size_of::<T>().div_ceil(8), 0);
        // SAFETY: the pool has just been given the room.
        unsafe { self.pool[start..].as_mut_ptr().cast::<T>().copy_from(value, 1) };
        Input::Pool(start as u32 * 8)
    }

    /// Emits steps that set uninitialized memory to zero, with its struct defaults.
    pub fn initialize(&mut self, to: Slot, layout: Ref<Layout>) -> Outcome {
        match self.vm.initial_bytes(layout)? {
            Some(initial) => {
                // The defaults are loaded when the step runs, because they may be only half made
                // now.
                let place = self.place_at(initial, layout);
                self.emit(Op::Clear { to, size: layout.size });
                self.emit(Op::Load { to, place });
            }
            None => self.emit(Op::Clear { to, size: layout.size }),
        }
        Ok(())
    }

    pub fn prologue(&mut self) -> Outcome {
        self.emit(Op::Clear { to: self.cleared_from, size: 0 });
        for (register, declared) in self.registers.clone().into_iter().zip(&self.code.registers) {
            if matches!(declared.kind, RegisterKind::Local(_))
                && self.vm.initial_bytes(register.layout)?.is_some()
            {
                self.initialize(register.slot, register.layout)?;
            }
        }
        if self.observed {
            self.emit(Op::Observe(Event::Enter));
        }
        if self.function.is(FunctionFlags::SINGULAR) {
            let flag = self.vm.layout(Type::BOOL)?;
            let claimed = self.scratch(flag)?;
            self.frame.claimed = Some(claimed);
            let claim = self.steps.len();
            self.emit(Op::Claim { claimed, target: 0 });
            self.emit(Op::Jump { target: 0 });
            self.land(claim);
            self.return_zero()?;
            self.land(claim + 1);
        }
        Ok(())
    }

    pub fn body(&mut self, lines: &LineTable) -> Outcome {
        let instructions = &self.code.instructions;
        let mut is_target = vec![false; instructions.len()];
        let labels = self.code.labels.iter().map(|label| label.1);
        for target in instructions.iter().filter_map(|it| it.target()).chain(labels) {
            is_target[target as usize] = true;
        }
        let mut entries = lines.entries.iter().peekable();
        for (at, &instruction) in instructions.iter().enumerate() {
            self.starts.push(self.steps.len() as Target);
            if is_target[at] || at == 0 {
                self.block_start = self.steps.len();
            }
            while let Some(entry) = entries.next_if(|entry| entry.instruction as usize <= at) {
                self.line = entry.line;
                if self.observed && entry.statement {
                    self.emit(Op::Observe(Event::Statement(at as u32)));
                }
            }
            self.instruction(instruction, at)?;
        }
        Ok(())
    }

    pub fn return_zero(&mut self) -> Outcome {
        let value = match self.function.signature.result {
            Some(layout) if layout.scalar().is_some() => Some(Input::ZERO),
            Some(layout) => Some(Input::Slot(self.scratch(layout)?)),
            None => None,
        };
        self.leave(value);
        Ok(())
    }

    pub fn leave(&mut self, value: Option<Input>) {
        let signature = self.function.map(|function| &function.signature);
        let value = value.zip(signature.result);
        if self.observed {
            self.emit(Op::Observe(Event::Leave(value)));
        }
        if let Some(claimed) = self.frame.claimed {
            self.emit(Op::Unclaim { claimed });
        }
        if let Some((from, layout)) = value.filter(|(_, layout)| layout.scalar().is_none()) {
            let take = layout.parts.are_owned() && matches!(from, Input::Slot(_));
            self.emit(Op::Copy { to: signature.result_offset, from, layout, fresh: true, take });
        }
        self.emit(Op::ReleaseFrame);
        self.emit(Op::Return { value: value.and_then(|(from, it)| Some((from, it.scalar()?))) });
    }

    pub fn finish(mut self, file: Option<Ident>) -> Outcome<Linked> {
        let size = self.frame.size.next_multiple_of(8);
        self.frame.size = size;
        self.frame.extent = size + self.largest_call;
        self.steps[0].op = Op::Clear { to: self.cleared_from, size: size - self.cleared_from };
        let relocate = |slot: &mut Slot| {
            if *slot >= OUTGOING {
                *slot = *slot - OUTGOING + size;
            }
        };
        for Step { op, .. } in &mut self.steps {
            op.destination_mut().map(relocate);
            if let Op::Copy { from: Input::Slot(slot), .. } = op {
                relocate(slot);
            }
            if let Some(target) = op.target_mut() {
                let lowered = *target & LOWERED != 0;
                *target = if lowered { *target - LOWERED } else { self.starts[*target as usize] };
            }
        }
        let labels = self.code.labels.iter();
        Ok(Linked {
            function: self.function,
            labels: labels.map(|&(name, at)| (name.name, self.starts[at as usize])).collect(),
            steps: self.steps,
            frame: self.frame,
            observed: self.observed,
            file,
            size: self.code.instructions.len(),
            loop_entries: RefCell::default(),
            pool: self.pool,
            _texts: self.texts,
            instructions: OnceCell::new(),
        })
    }
}

/// Whether every bit pattern is a valid value of this layout.
fn is_numeric(layout: &Layout) -> bool {
    match &layout.kind {
        Kind::Bool | Kind::Byte | Kind::Int | Kind::Float | Kind::Opaque => true,
        Kind::Struct(_) => {
            layout.scalars.as_ref().is_some_and(|all| all.iter().all(|it| it.1.size() < 8))
        }
        _ => false,
    }
}
