//! Speeds up a loop that only gives one value to consecutive elements, by writing many in each round.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use quern_vm::internal::op::{
    Compared, Index, Input, LinkedPlace, Numeric, Op, Operator, Relation, Slot, Test,
};
use quern_vm::internal::{Scalar, machine};

use super::Translator;
use super::emit::type_of;

const VECTOR_BYTES: u32 = 16;
const BYTES_IN_A_ROUND: u32 = 4 * VECTOR_BYTES;

/// `do { place = value; counter++; } while (counter < limit)`, or the same with `<=`, where the
/// place is the element at `counter` of a dynamic array.
struct Fill<'a> {
    place: &'a LinkedPlace,
    value: Input,
    scalar: Scalar,
    counter: Slot,
    limit: Input,
}

impl<'a> Translator<'a> {
    /// Recognises such a loop at its first step.
    fn fill(&self) -> Option<Fill<'a>> {
        let [store, add, branch] = self.code().steps[self.at.step as usize..].first_chunk()?;
        let Op::Store { ref place, from: value, .. } = store.op else { return None };
        let [Index { index: index @ Input::Slot(counter), length: None, element, .. }] =
            place.indexes[..]
        else {
            return None;
        };
        let Op::Branch {
            test: Test { relation, negated: false, compared: Compared::Scalar(Scalar::Int), a, b },
            target,
        } = branch.op
        else {
            return None;
        };
        let counts = matches!(
            add.op,
            Op::Binary { op: Operator::Add, kind: Numeric::Int, to, a, b: Input::Number(1) }
                if to == counter && a == index
        );
        let repeats = target == store.index && relation != Relation::Equal && a == index;
        let scalar = element.scalar()?;
        (counts && repeats && value != index && b != index).then_some(Fill {
            place,
            value,
            scalar,
            counter,
            limit: b,
        })
    }

    /// If the current step starts such a loop, this emits a faster loop before it. That one leaves
    /// the last element to the ordinary rounds, and with it every unusual case.
    pub fn fill_blocks(&mut self) {
        let Some(Fill { place, value, scalar, counter, limit }) = self.fill() else { return };
        let Some(array) = self.hoisted(place) else { return };
        let count = i64::from(BYTES_IN_A_ROUND / scalar.size());
        let [round, done] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().jump(round, &[]);
        self.builder.switch_to_block(round);

        let (first, limit) =
            (self.read(Input::Slot(counter), Scalar::Int), self.read(limit, Scalar::Int));
        let length = self.builder.use_var(array.writable_length);
        // A negative counter becomes larger than any length.
        let start = self.builder.ins().uextend(I64, first);
        let end = self.plus(start, count);
        for bound in [limit, length] {
            let bound = self.builder.ins().sextend(I64, bound);
            let is_inside = self.builder.ins().icmp(IntCC::SignedLessThan, end, bound);
            self.leave_unless(is_inside, done);
        }
        if self.plan.checks.loop_rounds {
            let vm = self.vm();
            let rounds = self.load(I64, vm, machine::ROUNDS as u32);
            let rounds = self.plus(rounds, -count);
            let is_due = self.compare_to(IntCC::SignedLessThan, rounds, 0);
            self.leave_if(is_due, done);
            self.store(rounds, vm, machine::ROUNDS as u32);
        }

        let lanes =
            type_of(scalar).by(VECTOR_BYTES / scalar.size()).expect("scalars fill a vector");
        let (value, elements) = (self.read(value, scalar), self.builder.use_var(array.elements));
        let vector = self.builder.ins().splat(lanes, value);
        let address = self.element(elements, first, scalar.size());
        for offset in (0..BYTES_IN_A_ROUND).step_by(VECTOR_BYTES as usize) {
            self.store(vector, address, offset);
        }
        let next = self.plus(first, count);
        self.write(counter, next);
        self.builder.ins().jump(round, &[]);
        self.builder.seal_block(round);
        self.enter_block(done);
    }
}
