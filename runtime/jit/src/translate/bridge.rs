//! The way from a cold block to the VM.
//!
//! An ordinary call there would destroy most registers, and Cranelift would then keep the loop
//! around it in memory: the sieve benchmark took twice as long.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use quern_vm::internal::frame::STATUS;

/// Is added to the addresses of the VM and the frame. They then are new values, and the registers
/// that the call needs do not decide where the loop keeps the old ones.
pub const BIAS: i64 = 8;

/// The VM, a frame, a step, and a helper that takes those three. Its status is left in the frame.
pub fn signature() -> Signature {
    Signature { params: vec![AbiParam::new(I64); 4], ..Signature::new(CallConv::PreserveAll) }
}

pub fn compile(isa: &dyn TargetIsa) -> Option<Vec<u8>> {
    let mut context = Context::new();
    context.func.signature = signature();
    let helper_signature = context.func.import_signature(Signature {
        params: vec![AbiParam::new(I64); 3],
        returns: vec![AbiParam::new(I32)],
        call_conv: isa.default_call_conv(),
    });
    let block = context.func.dfg.make_block();
    let [vm, frame, step, helper] =
        [(); 4].map(|()| context.func.dfg.append_block_param(block, I64));
    let mut cursor = FuncCursor::new(&mut context.func);
    cursor.insert_block(block);
    let bias = cursor.ins().iconst(I64, BIAS);
    let [vm, frame] = [vm, frame].map(|address| cursor.ins().isub(address, bias));
    let call = cursor.ins().call_indirect(helper_signature, helper, &[vm, frame, step]);
    let status = cursor.func.dfg.first_result(call);
    cursor.ins().store(MemFlagsData::trusted(), status, frame, STATUS as i32);
    cursor.ins().return_(&[]);
    Some(context.compile(isa, &mut ControlPlane::default()).ok()?.code_buffer().to_vec())
}
