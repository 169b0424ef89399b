//! Translates the operators of strings. With a few units, the commonest case, they need no call.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use quern_vm::internal::op::Input;
use quern_vm::internal::{Scalar, TextBuffer};

use super::Translator;
use super::emit::field;
use crate::symbols::Helper;

/// The units that one store of a word writes.
const UNITS_IN_A_WORD: i64 = 4;

impl Translator<'_> {
    /// A string's word points to a buffer unless it is zero or odd.
    pub fn has_buffer(&mut self, text: Value) -> Value {
        let one = self.constant(I64, 1);
        let rotated = self.builder.ins().rotr(text, one);
        self.compare_to(IntCC::SignedGreaterThan, rotated, 0)
    }

    /// Emits `Len`. A short string has its length in bits 1 and 2 of its word, and a longer one has
    /// it in its buffer.
    pub fn text_length(&mut self, text: Value) -> Value {
        let (low, one, three) =
            (self.builder.ins().ireduce(I32, text), self.constant(I32, 1), self.constant(I32, 3));
        let halved = self.builder.ins().ushr(low, one);
        let (short, has_buffer) = (self.builder.ins().band(halved, three), self.has_buffer(text));
        self.if_else(has_buffer, |this| this.load(I32, text, field!(TextBuffer, length)), short)
    }

    /// Two strings without buffers are equal if their words are.
    pub fn texts_equal(&mut self, a: Input, b: Input) -> Value {
        let words = [a, b].map(|text| self.read(text, Scalar::Word));
        let is_same = self.builder.ins().icmp(IntCC::Equal, words[0], words[1]);
        let [first, second] = words.map(|word| self.has_buffer(word));
        let has_buffer = self.builder.ins().bor(first, second);
        let by_units = |this: &mut Self| {
            let texts = [this.address(&a), this.address(&b)];
            this.call_helper(Helper::TextsEqual, &texts, I8)
        };
        self.if_else(has_buffer, by_units, is_same)
    }

    /// The arguments are the addresses of strings.
    pub fn concat(&mut self, to: Value, a: Value, b: Value, in_place: bool) {
        let (vm, in_place) = (self.vm(), self.constant(I8, in_place.into()));
        let is_done = self.call_helper(Helper::Concat, &[vm, to, a, b, in_place], I8);
        self.require(is_done);
    }

    /// Emits `to $= tail`, for the addresses of two strings.
    pub fn append(&mut self, to: Value, tail: Value) {
        let [otherwise, done] = [(); 2].map(|()| self.next_block());
        self.append_short(to, tail, otherwise);
        self.builder.ins().jump(done, &[]);
        self.enter_block(otherwise);
        let in_place = true;
        self.concat(to, to, tail, in_place);
        self.builder.ins().jump(done, &[]);
        self.enter_block(done);
    }

    /// Appends a string that lies in its word to one that has a buffer to itself, with room for that
    /// whole word. An odd word holds a length in bits 1 and 2, and the units from bit 16 on.
    fn append_short(&mut self, to: Value, tail: Value, otherwise: Block) {
        let [buffer, tail] = [to, tail].map(|address| self.load(I64, address, 0));
        let [one, three, sixteen] = [1, 3, 16].map(|number| self.constant(I64, number));
        let is_short = self.builder.ins().band(tail, one);
        self.leave_unless(is_short, otherwise);
        let is_short = self.builder.ins().band(buffer, one);
        self.leave_if(is_short, otherwise);
        self.leave_unless(buffer, otherwise);
        let references = self.load(I64, buffer, field!(TextBuffer, references));
        let is_shared = self.compare_to(IntCC::NotEqual, references, 1);
        self.leave_if(is_shared, otherwise);
        let [length, capacity] = [field!(TextBuffer, length), field!(TextBuffer, capacity)]
            .map(|offset| self.load(I32, buffer, offset));
        let needed = self.plus(length, UNITS_IN_A_WORD);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, needed, capacity);
        self.leave_if(is_full, otherwise);

        let (units, end) =
            (self.builder.ins().ushr(tail, sixteen), self.element(buffer, length, 2));
        self.store(units, end, size_of::<TextBuffer>() as u32);
        let halved = self.builder.ins().ushr(tail, one);
        let added = self.builder.ins().band(halved, three);
        let added = self.builder.ins().ireduce(I32, added);
        let longer = self.builder.ins().iadd(length, added);
        self.store(longer, buffer, field!(TextBuffer, length));
    }
}
