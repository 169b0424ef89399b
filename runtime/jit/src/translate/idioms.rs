//! Translates the calls with which scripts scan a string, so that their usual case needs no call.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I16X8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use quern_vm::internal::op::{Argument, Idiom, Input, Slot};
use quern_vm::internal::{Layout, Scalar, TextBuffer};

use super::Translator;
use super::emit::field;
use crate::symbols::Helper;

const FIRST_UNIT: u32 = size_of::<TextBuffer>() as u32;
/// A buffer's capacity is a multiple of this many units, which is also what one comparison tests.
const BLOCK: i64 = 8;
/// Cranelift can compare a whole block on every processor of these kinds.
const HAS_VECTORS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

impl Translator<'_> {
    pub fn idiom(
        &mut self,
        idiom: Idiom,
        to: Slot,
        result: &Layout,
        arguments: &[Argument],
    ) -> Option<()> {
        let given: Vec<Input> = arguments.iter().flatten().map(|&(input, _)| input).collect();
        let text = self.read(*given.first()?, Scalar::Word);
        let general = |this: &mut Self| this.pure(to, result, arguments);
        match idiom {
            Idiom::FirstUnit => {
                let unit = self.first_unit(text);
                self.write(to, unit);
            }
            Idiom::OneUnit => self.in_buffer_or(text, general, |this, otherwise| {
                this.one_unit(to, text, given[1], otherwise)
            }),
            Idiom::FindUnit(unit) if HAS_VECTORS => {
                self.in_buffer_or(text, general, |this, otherwise| {
                    this.find_unit(to, text, unit, otherwise)
                })
            }
            Idiom::FindUnit(_) => general(self),
        }
        Some(())
    }

    /// Emits `quick` for a string that has a buffer. `general` serves any other, and is the block to
    /// which `quick` can leave.
    fn in_buffer_or(
        &mut self,
        text: Value,
        general: impl FnOnce(&mut Self),
        quick: impl FnOnce(&mut Self, Block),
    ) {
        let [otherwise, done] = [(); 2].map(|()| self.next_block());
        let has_buffer = self.has_buffer(text);
        self.leave_unless(has_buffer, otherwise);
        quick(self, otherwise);
        self.builder.ins().jump(done, &[]);
        self.enter_block(otherwise);
        general(self);
        self.builder.ins().jump(done, &[]);
        self.enter_block(done);
    }

    /// No buffer is empty, and a word without one has its first unit from bit 16 on.
    fn first_unit(&mut self, text: Value) -> Value {
        let (sixteen, has_buffer) = (self.constant(I64, 16), self.has_buffer(text));
        let units = self.builder.ins().ushr(text, sixteen);
        let short = self.builder.ins().ireduce(I16, units);
        let unit = self.if_else(has_buffer, |this| this.load(I16, text, FIRST_UNIT), short);
        self.builder.ins().uextend(I32, unit)
    }

    fn one_unit(&mut self, to: Slot, buffer: Value, index: Input, otherwise: Block) {
        let (index, length) =
            (self.read(index, Scalar::Int), self.load(I32, buffer, field!(TextBuffer, length)));
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.leave_unless(is_inside, otherwise);
        let address = self.element(buffer, index, 2);
        let (unit, sixteen) = (self.load(I16, address, FIRST_UNIT), self.constant(I64, 16));
        let unit = self.builder.ins().uextend(I64, unit);
        let units = self.builder.ins().ishl(unit, sixteen);
        // The low bits say that the word holds the string, and that its length is one.
        let word = self.plus(units, 0b11);

        let (variable, [release, write]) =
            (self.slot_address(to), [(); 2].map(|()| self.next_block()));
        let old = self.load(I64, variable, 0);
        let owns = self.has_buffer(old);
        self.builder.ins().brif(owns, release, &[], write, &[]);
        self.enter_block(release);
        self.run_helper(Helper::ClearText, &[variable]);
        self.builder.ins().jump(write, &[]);
        self.enter_block(write);
        self.store(word, variable, 0);
    }

    /// Searches the first two blocks. It goes to `otherwise` if they lack the unit and more follow.
    fn find_unit(&mut self, to: Slot, buffer: Value, unit: u8, otherwise: Block) {
        let length = self.load(I32, buffer, field!(TextBuffer, length));
        let is_long = self.compare_to(IntCC::UnsignedGreaterThan, length, BLOCK);
        let [block, zero, missing] = [BLOCK, 0, -1].map(|number| self.constant(I32, number));
        let second = self.builder.ins().select(is_long, block, zero);
        let wanted = self.constant(I16, unit.into());
        let wanted = self.builder.ins().splat(I16X8, wanted);
        let [near, far] = [buffer, self.element(buffer, second, 2)].map(|start| {
            let units = self.load(I16X8, start, FIRST_UNIT);
            let hits = self.builder.ins().icmp(IntCC::Equal, units, wanted);
            self.builder.ins().vhigh_bits(I32, hits)
        });
        let far = self.builder.ins().ishl(far, second);
        let hits = self.builder.ins().bor(near, far);
        let position = self.builder.ins().ctz(hits);

        let (has_none, has_more) = (
            self.compare_to(IntCC::Equal, hits, 0),
            self.compare_to(IntCC::UnsignedGreaterThan, length, 2 * BLOCK),
        );
        let is_undecided = self.builder.ins().band(has_none, has_more);
        self.leave_if(is_undecided, otherwise);
        // A block may reach past the string's end, where the buffer holds anything.
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, position, length);
        let found = self.builder.ins().select(is_inside, position, missing);
        self.write(to, found);
    }
}
