//! Helpers that emit the most common patterns of IR.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, I8, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, InstBuilder, MemFlagsData, Signature, Type, Value,
};
use quern_vm::internal::Scalar;

use super::{Frame, Translator};
use crate::symbols::{Helper, Symbol};

pub fn type_of(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Byte => I8,
        Scalar::Int => I32,
        Scalar::Float => F32,
        Scalar::Word => I64,
    }
}

/// Makes a function start by writing its first two arguments to the native stack.
fn save_arguments(function: &mut ir::Function) -> ir::StackSlot {
    let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 16, 3);
    let slot = function.create_sized_stack_slot(slot);
    let entry = function.layout.entry_block().expect("the entry has been inserted");
    let mut cursor = FuncCursor::new(function).at_first_insertion_point(entry);
    for index in 0..2 {
        let (value, address) =
            (cursor.func.dfg.block_params(entry)[index], cursor.ins().stack_addr(I64, slot, 0));
        cursor.ins().store(MemFlagsData::trusted(), value, address, index as i32 * 8);
    }
    slot
}

/// The offset of a field of one of the VM's types.
macro_rules! field {
    ($ty:ty, $field:ident) => {
        std::mem::offset_of!($ty, $field) as u32
    };
}
pub(super) use field;

impl Translator<'_> {
    pub fn constant(&mut self, ty: Type, value: i64) -> Value {
        if ty == F32 {
            return self.builder.ins().f32const(f32::from_bits(value as u32));
        }
        self.builder.ins().iconst(ty, value & (u64::MAX >> (64 - ty.bits())) as i64)
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: u32) -> Value {
        self.builder.ins().load(ty, MemFlagsData::new().with_notrap(), base, offset as i32)
    }

    pub fn store(&mut self, value: Value, base: Value, offset: u32) {
        self.builder.ins().store(MemFlagsData::new().with_notrap(), value, base, offset as i32);
    }

    /// The address of the outermost frame.
    pub fn frame(&mut self) -> Value {
        match self.frame {
            Frame::Argument(frame) => frame,
            Frame::Pinned { .. } => self.builder.ins().get_pinned_reg(I64),
        }
    }

    pub fn frame_address(&mut self, offset: u32) -> Value {
        let frame = self.frame();
        self.plus(frame, offset.into())
    }

    pub fn load_from_frame(&mut self, ty: Type, offset: u32) -> Value {
        let frame = self.frame();
        self.load(ty, frame, offset)
    }

    pub fn store_in_frame(&mut self, value: Value, offset: u32) {
        let frame = self.frame();
        self.store(value, frame, offset);
    }

    pub fn plus(&mut self, value: Value, amount: i64) -> Value {
        if amount == 0 {
            return value;
        }
        let amount = self.constant(self.builder.func.dfg.value_type(value), amount);
        self.builder.ins().iadd(value, amount)
    }

    pub fn compare_to(&mut self, condition: IntCC, value: Value, constant: i64) -> Value {
        let constant = self.constant(self.builder.func.dfg.value_type(value), constant);
        self.builder.ins().icmp(condition, value, constant)
    }

    /// Loads the VM's address from the native stack. It is needed for calls and little else, so it
    /// is not worth a register.
    pub fn vm(&mut self) -> Value {
        self.saved_argument(0)
    }

    pub fn saved_argument(&mut self, index: u32) -> Value {
        let slot = *self.arguments.get_or_insert_with(|| save_arguments(self.builder.func));
        let arguments = self.builder.ins().stack_addr(I64, slot, 0);
        self.load(I64, arguments, index * 8)
    }

    /// Decrements a counter in the VM, and returns a value that says whether the counter became
    /// negative.
    pub fn count_down(&mut self, ty: Type, counter: usize) -> Value {
        let vm = self.vm();
        let count = self.load(ty, vm, counter as u32);
        let count = self.plus(count, -1);
        self.store(count, vm, counter as u32);
        self.compare_to(IntCC::SignedLessThan, count, 0)
    }

    /// Loads a symbol from the table at the place where it is used. Cranelift would hoist a
    /// constant, even out of a cold block.
    pub fn symbol(&mut self, symbol: Symbol) -> Value {
        let index = *self.symbol_indexes.entry(symbol).or_insert_with(|| {
            self.symbols.push(symbol);
            self.symbols.len() as u32 - 1
        });
        let table = self.builder.ins().symbol_value(I64, self.table);
        self.load(I64, table, index * 8)
    }

    /// Loads the function, class, layout or native code that the current step names.
    pub fn operand(&mut self) -> Value {
        self.symbol(Symbol::Operand(self.at.unit, self.at.step))
    }

    pub fn call_address(
        &mut self,
        address: Value,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Option<Value> {
        let types = arguments.iter().map(|&it| self.builder.func.dfg.value_type(it)).collect();
        let signature =
            *self.signatures.entry((types, result)).or_insert_with_key(|(types, result)| {
                let mut signature = Signature::new(self.builder.func.signature.call_conv);
                let describe = |&ty: &Type| {
                    if ty == I8 { AbiParam::new(ty).uext() } else { AbiParam::new(ty) }
                };
                signature.params.extend(types.iter().map(describe));
                signature.returns.extend(result.map(AbiParam::new));
                self.builder.import_signature(signature)
            });
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call).first().copied()
    }

    pub fn call_helper(&mut self, helper: Helper, arguments: &[Value], result: Type) -> Value {
        let address = self.symbol(Symbol::Helper(helper));
        self.call_address(address, arguments, Some(result)).expect("the call has a result")
    }

    pub fn run_helper(&mut self, helper: Helper, arguments: &[Value]) {
        let address = self.symbol(Symbol::Helper(helper));
        self.call_address(address, arguments, None);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Creates a block, which is cold if the current block is.
    pub fn next_block(&mut self) -> Block {
        if self.is_cold() { self.cold_block() } else { self.builder.create_block() }
    }

    pub fn is_cold(&self) -> bool {
        self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block))
    }

    /// Switches to a block and seals it. All jumps to the block must have been emitted.
    pub fn enter_block(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    pub fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.next_block();
        self.builder.ins().brif(condition, target, &[], next, &[]);
        self.enter_block(next);
    }

    pub fn leave_unless(&mut self, condition: Value, target: Block) {
        let next = self.next_block();
        self.builder.ins().brif(condition, next, &[], target, &[]);
        self.enter_block(next);
    }

    /// Returns the cold block in which the VM runs the current step. Code must not change anything
    /// before it jumps there.
    pub fn unusual(&mut self) -> Block {
        let block = self.at.unusual.unwrap_or_else(|| self.cold_block());
        *self.at.unusual.insert(block)
    }

    pub fn give_up_if(&mut self, condition: Value) {
        let unusual = self.unusual();
        self.leave_if(condition, unusual);
    }

    /// Emits code that gives up if `value` is zero. Returns `value`.
    pub fn require(&mut self, value: Value) -> Value {
        let unusual = self.unusual();
        self.leave_unless(value, unusual);
        value
    }

    /// Loads the word at an offset from `base`, and gives up if that word is null.
    pub fn require_at(&mut self, base: Value, offset: u32) -> Value {
        let word = self.load(I64, base, offset);
        self.require(word)
    }

    /// Emits a choice between the result of `compute`, if `condition` is not zero, and `otherwise`.
    pub fn if_else(
        &mut self,
        condition: Value,
        compute: impl FnOnce(&mut Self) -> Value,
        otherwise: Value,
    ) -> Value {
        let [then, done] = [(); 2].map(|()| self.next_block());
        let result =
            self.builder.append_block_param(done, self.builder.func.dfg.value_type(otherwise));
        self.builder.ins().brif(condition, then, &[], done, &[otherwise.into()]);
        self.enter_block(then);
        let value = compute(self);
        self.builder.ins().jump(done, &[value.into()]);
        self.enter_block(done);
        result
    }
}
