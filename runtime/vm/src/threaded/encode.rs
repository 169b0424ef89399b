//! Chooses a handler for each step, or for a pair of them.

use super::handlers::*;
use super::paths::usual_size;
use super::{CLEARED_BY_CALL, CONSTANT, Instr, LAST, SLOT, handler};
use crate::execute::arithmetic::read;
use crate::lower::op::{
    Compared, Direction, Input, Numeric, Op, Operator, Relation, Slot, Target, Test, Unary,
};
use crate::lower::{Linked, Step};
use crate::memory::{Kind, Ptr, Ref, Scalar};

pub(super) struct Encoder {
    pub code: Ref<Linked>,
    pub step: &'static Step,
    instructions: Vec<Instr>,
    /// The slot and type of the value in the accumulator before this step. `result` is the same for
    /// after the step.
    pub last: Option<(Slot, Scalar)>,
    pub result: Option<(Slot, Scalar)>,
    /// The slot whose value this step takes from the accumulator, or 0 if it takes none.
    accumulated: Slot,
}

pub fn encode(code: Ref<Linked>) -> Vec<Instr> {
    // SAFETY: the instructions that refer to these steps belong to the same code.
    let steps = unsafe { &code.get().steps };
    let mut is_target = vec![false; steps.len() + 1];
    let targets = steps.iter().filter_map(|step| step.op.target());
    targets
        .chain(code.labels.iter().map(|label| label.1))
        .for_each(|it| is_target[it as usize] = true);
    // A call usually skips the first step, which only clears the frame, so the second step is a
    // target.
    is_target[1] = true;
    let instructions = Vec::with_capacity(steps.len() + 4);
    let mut encoder =
        Encoder { code, step: &steps[0], instructions, last: None, result: None, accumulated: 0 };
    let (mut starts, mut resumptions, mut index) = (vec![0; steps.len() + 1], Vec::new(), 0);
    while let Some(step) = steps.get(index) {
        let start = encoder.instructions.len();
        starts[index] = start;
        encoder.last = encoder.result.take().filter(|_| !is_target[index]);
        (encoder.step, encoder.accumulated) = (step, 0);
        let next = steps.get(index + 1).filter(|_| !is_target[index + 1]);
        // A call can absorb the copy before it, which saves more than pairing that copy with an
        // earlier one.
        let precedes_call = matches!(steps.get(index + 2), Some(Step { op: Op::Call(_), .. }));
        let fused = next.is_some_and(|next| encoder.pair(&step.op, next, precedes_call).is_some());
        if fused || encoder.single(&step.op).is_some() {
            if encoder.instructions.len() > start {
                resumptions.push((step, start, encoder.accumulated));
            }
        } else {
            encoder.instructions.truncate(start);
            encoder.fall_back();
        }
        index += 1 + usize::from(fused);
    }
    let mut instructions = encoder.instructions;
    for (position, instruction) in instructions.iter_mut().enumerate() {
        if let Some(target) = instruction.step.op.target() {
            let distance = starts[target as usize] as isize - position as isize;
            instruction.f = (distance * size_of::<Instr>() as isize) as u32;
        }
    }
    for (step, start, accumulated) in resumptions {
        // SAFETY: the linked code keeps this vector and never changes it, so its elements do not
        // move.
        step.resumption.set(Some((unsafe { &*instructions.as_ptr().add(start) }, accumulated)));
    }
    instructions
}

/// Returns the instruction at which a call starts, and the offset in the frame at which the call
/// writes its zeros.
pub fn entry(code: Ref<Linked>) -> (*const Instr, Slot) {
    let Op::Clear { to, size } = code.steps[0].op else { unreachable!("code starts by clearing") };
    let skipped = usize::from((1..=CLEARED_BY_CALL).contains(&size));
    (code.instructions()[skipped..].as_ptr(), to)
}

impl Encoder {
    pub(super) fn blank(&self) -> Instr {
        Instr {
            handler: handler!(give_up),
            step: self.step,
            wide: 0,
            a: 0,
            b: 0,
            c: 0,
            d: 0,
            e: 0,
            f: 0,
        }
    }

    pub(super) fn push(&mut self, instruction: Instr) {
        self.instructions.push(instruction);
    }

    fn fall_back(&mut self) {
        let op = &self.step.op;
        let leaves = op.target().is_some() || matches!(op, Op::Call(_) | Op::Suspend(_));
        let handler = if leaves {
            handler!(give_up)
        } else {
            handler!(perform, matches!(op, Op::Native { .. }) => [false, true])
        };
        self.result = None;
        self.push(Instr { handler, ..self.blank() });
    }

    /// Encodes a scalar operand as its mode, its slot, and its bits if it is a constant.
    pub(super) fn operand(&mut self, source: Input, scalar: Scalar) -> (u8, Slot, u64) {
        match source {
            Input::Slot(slot) if self.last == Some((slot, scalar)) => {
                self.accumulated = slot;
                (LAST, slot, 0)
            }
            Input::Slot(slot) => (SLOT, slot, 0),
            // SAFETY: the constant is a scalar of this type, and its address does not depend on a
            // frame.
            _ => (CONSTANT, 0, unsafe { read(scalar, self.step.address(&source, Ptr::NULL)) }),
        }
    }

    /// Encodes an operand that is read through its address as its mode, its slot, and its address
    /// if it is a constant.
    pub(super) fn indirect(&self, source: &Input) -> (u8, Slot, u64) {
        match *source {
            Input::Slot(slot) => (SLOT, slot, 0),
            _ => (CONSTANT, 0, self.step.address(source, Ptr::NULL).0 as u64),
        }
    }

    /// Puts two operands into an instruction, and returns it with their modes. This fails if both
    /// are constants, because an instruction has room for one.
    fn both(&self, first: (u8, Slot, u64), second: (u8, Slot, u64)) -> Option<(u8, u8, Instr)> {
        let instr = Instr { b: first.1, c: second.1, wide: first.2 | second.2, ..self.blank() };
        (first.0 != CONSTANT || second.0 != CONSTANT).then_some((first.0, second.0, instr))
    }

    fn single(&mut self, op: &'static Op) -> Option<()> {
        use Scalar::*;
        let blank = self.blank();
        let instr = match *op {
            Op::Clear { size: 0, .. } => return Some(()),
            Op::Clear { to, size: size @ (1 | 4 | 8) } if to % size == 0 => {
                let scalar = [Byte, Int, Word][size as usize / 4];
                Instr {
                    handler: handler!(copy, scalar => [Byte, Int, Word], CONSTANT => [CONSTANT]),
                    a: to,
                    ..blank
                }
            }
            Op::Clear { to, size } => Instr { handler: handler!(clear), a: to, b: size, ..blank },
            Op::Copy { to, ref from, layout, fresh, take } => {
                let (handler, (_, b, wide)) = match (layout.scalar(), self.indirect(from)) {
                    (Some(scalar), _) => {
                        let from = self.operand(*from, scalar);
                        self.result = Some((to, scalar));
                        (
                            handler!(copy, scalar => [Byte, Int, Float, Word], from.0 => [SLOT, CONSTANT, LAST]),
                            from,
                        )
                    }
                    (_, from) if matches!(layout.kind, Kind::Text) => (
                        handler!(copy_text, fresh => [false, true], take => [false, true], from.0 => [SLOT, CONSTANT]),
                        from,
                    ),
                    (_, (mode, slot, _)) if layout.parts.are_owned() => {
                        let handler =
                            handler!(copy_owned, fresh => [false, true], take => [false, true]);
                        (handler, (mode == SLOT).then_some((mode, slot, layout.address() as u64))?)
                    }
                    (_, from) => (
                        handler!(copy_bytes, usual_size(layout.size) => [0, 12, 16], from.0 => [SLOT, CONSTANT]),
                        from,
                    ),
                };
                Instr { handler, a: to, b, c: layout.size, wide, ..blank }
            }
            Op::Unary { op, to, a } => {
                use Unary::*;
                let (mode, b, wide) = self.operand(a, op.scalars()[0]);
                self.result = Some((to, op.scalars()[1]));
                let handler = handler!(
                    unary,
                    op => [NegateInt, Complement, Not, ByteToInt, IntToByte, IntToFloat, FloatToInt, NegateFloat, Sqrt, Abs, TextLength, Sin, Cos, Tan, Exp, Log],
                    mode => [SLOT, CONSTANT, LAST]
                );
                Instr { handler, a: to, b, wide, ..blank }
            }
            Op::Binary { op, kind, to, ref a, ref b } => {
                Instr { a: to, ..self.binary(op, kind, to, a, b)? }
            }
            Op::Test {
                to,
                test:
                    Test {
                        relation,
                        negated,
                        compared: Compared::Scalar(scalar),
                        a: Input::Slot(b),
                        b: right,
                    },
            } => {
                use Relation::*;
                self.last = None;
                let (mode, c, wide) = self.operand(right, scalar);
                self.result = Some((to, Byte));
                let handler = handler!(test, scalar => [Byte, Int, Float, Word], relation => [Equal, Less, LessEqual], mode => [SLOT, CONSTANT]);
                Instr { handler, a: to, b, c, d: negated.into(), wide, ..blank }
            }
            Op::Concat { to, ref a, ref b, take } => {
                let (left, right, instr) = self.both(self.indirect(a), self.indirect(b))?;
                let handler = handler!(concat, left => [SLOT, CONSTANT], right => [SLOT, CONSTANT]);
                Instr { handler, a: to, d: (take || *a == Input::Slot(to)).into(), ..instr }
            }
            Op::Cast { to, from: Input::Slot(b), class, to_class: false }
                if !class.is_interface =>
            {
                self.result = Some((to, Word));
                Instr { handler: handler!(cast), a: to, b, wide: class.address() as u64, ..blank }
            }
            Op::Jump { target } => Instr {
                handler: handler!(jump, self.direction_to(target) => [Direction::Forward, Direction::Backward]),
                ..blank
            },
            Op::Branch { ref test, target } => self.branch(test, self.direction_to(target))?,
            Op::JumpIfGiven { parameter, target } if target > self.step.index => {
                Instr { handler: handler!(jump_if_given), b: parameter, ..blank }
            }
            Op::Assert { condition: Input::Slot(b) } => {
                Instr { handler: handler!(require, Byte => [Byte]), b, ..blank }
            }
            Op::Convert { to, from: Input::Slot(b), layouts: [from, result] }
                if matches!((&from.kind, &result.kind), (Kind::Int, Kind::Text)) =>
            {
                Instr { handler: handler!(int_to_text), a: to, b, ..blank }
            }
            Op::Guard { receiver: Input::Slot(b), .. } => {
                Instr { handler: handler!(require, Word => [Word]), b, ..blank }
            }
            Op::Call(ref call) => self.call(call, (0, 0, 0))?,
            Op::Pure { code, to, result, ref arguments, .. } => match arguments[..] {
                [Some((Input::Slot(b), _))] if !result.parts.are_owned() => Instr {
                    handler: handler!(pure_of_one),
                    a: to,
                    b,
                    wide: code.address() as u64,
                    ..blank
                },
                _ => Instr { handler: handler!(pure), ..blank },
            },
            Op::New { to, class, outer: outer @ (None | Some(Input::Slot(_))), rest: None } => {
                self.last = None;
                let (mode, b, wide) = self.operand(class, Word);
                let d = outer.map_or(0, |outer| self.indirect(&outer).1);
                self.result = Some((to, Word));
                Instr {
                    handler: handler!(new, mode => [SLOT, CONSTANT]),
                    a: to,
                    b,
                    d,
                    wide,
                    ..blank
                }
            }
            Op::Unpin { count } => Instr { handler: handler!(unpin), b: count, ..blank },
            Op::ReleaseFrame if !self.code.frame.parts.are_owned() => {
                self.result = self.last;
                return Some(());
            }
            Op::ReleaseFrame => {
                let wide = Ptr::to(&self.code.frame.parts).0 as u64;
                Instr { handler: handler!(release_frame), wide, ..blank }
            }
            Op::Return { value: None } => {
                Instr { handler: handler!(leave, 4 => [4], SLOT => [SLOT]), ..blank }
            }
            Op::Return { value: Some((value, scalar)) } => {
                let (mode, b, wide) = self.operand(value, scalar);
                let handler = handler!(leave, scalar => [Byte, Int, Float, Word], mode => [SLOT, CONSTANT, LAST]);
                Instr { handler, b, wide, ..blank }
            }
            _ => return self.access(op),
        };
        self.push(instr);
        Some(())
    }

    fn binary(
        &mut self,
        op: Operator,
        kind: Numeric,
        to: Slot,
        a: &Input,
        b: &Input,
    ) -> Option<Instr> {
        use {Operator::*, Scalar::*};
        if kind == Numeric::Vector {
            let (left, right, instr) = self.both(self.indirect(a), self.indirect(b))?;
            self.result = (op == Dot).then_some((to, Float));
            let handler = handler!(vector, op => [Add, Subtract, Multiply, Scale, Divide, Dot, Cross], left => [SLOT, CONSTANT], right => [SLOT, CONSTANT]);
            return Some(Instr { handler, ..instr });
        }
        let scalar = if kind == Numeric::Int { Int } else { Float };
        let operands = (self.operand(*a, scalar), self.operand(*b, scalar));
        let (left, right, instr) = self.both(operands.0, operands.1)?;
        self.result = Some((to, scalar));
        let handler = match (scalar, op, instr.wide as i32) {
            (Int, Divide | Remainder, divisor @ 2..) if right == CONSTANT => {
                let handler =
                    handler!(divide_by_constant, op => [Divide, Remainder], left => [SLOT, LAST]);
                return Some(Instr {
                    handler,
                    d: divisor as u32,
                    wide: u64::MAX / divisor as u64 + 1,
                    ..instr
                });
            }
            (Int, ..) => handler!(
                binary,
                Int => [Int],
                op => [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned, Min, Max],
                left => [SLOT, CONSTANT, LAST],
                right => [SLOT, CONSTANT, LAST]
            ),
            _ => handler!(
                binary,
                Float => [Float],
                op => [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max],
                left => [SLOT, CONSTANT, LAST],
                right => [SLOT, CONSTANT, LAST]
            ),
        };
        Some(Instr { handler, ..instr })
    }

    fn direction_to(&self, target: Target) -> Direction {
        if target <= self.step.index { Direction::Backward } else { Direction::Forward }
    }

    fn branch(&mut self, test: &Test, direction: Direction) -> Option<Instr> {
        use {Relation::*, Scalar::*};
        let scalar = match test.compared {
            Compared::Scalar(scalar) => scalar,
            Compared::Value(layout)
                if matches!(layout.kind, Kind::Text) && direction == Direction::Forward =>
            {
                let (left, right, instr) =
                    self.both(self.indirect(&test.a), self.indirect(&test.b))?;
                let handler =
                    handler!(branch_on_texts, left => [SLOT, CONSTANT], right => [SLOT, CONSTANT]);
                return Some(Instr { handler, d: test.negated.into(), ..instr });
            }
            Compared::Value(_) => return None,
        };
        let operands = (self.operand(test.a, scalar), self.operand(test.b, scalar));
        let (left, right, instr) = self.both(operands.0, operands.1)?;
        macro_rules! branch_on {
            ($scalars:tt, $relations:tt) => {
                handler!(
                    branch,
                    scalar => $scalars,
                    test.relation => $relations,
                    test.negated => [false, true],
                    left => [SLOT, CONSTANT, LAST],
                    right => [SLOT, CONSTANT, LAST],
                    direction => [Direction::Forward, Direction::Backward]
                )
            };
        }
        let handler = match scalar {
            Int | Float => branch_on!([Int, Float], [Equal, Less, LessEqual]),
            Byte | Word => branch_on!([Byte, Word], [Equal]),
        };
        Some(Instr { handler, ..instr })
    }
}
