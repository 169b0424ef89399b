//! A stub through which cold blocks call the VM without changing any register.
//!
//! An ordinary call would clobber most registers, and Cranelift would then keep the variables of
//! the surrounding loop in memory. That made the sieve benchmark take twice as long.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use quern_vm::internal::frame::STATUS;

/// The stub takes the VM, a frame, a step, and a helper to call with those three. It leaves the
/// helper's status in the frame's `STATUS` slot.
///
/// The addresses of the VM and the frame come with their bits inverted. Cranelift then sees new
/// values, so the registers that the call needs do not decide where the loop keeps the originals.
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
    let [vm, frame] = [vm, frame].map(|address| cursor.ins().bnot(address));
    let call = cursor.ins().call_indirect(helper_signature, helper, &[vm, frame, step]);
    let status = cursor.func.dfg.first_result(call);
    cursor.ins().store(MemFlagsData::trusted(), status, frame, STATUS as i32);
    cursor.ins().return_(&[]);
    Some(context.compile(isa, &mut ControlPlane::default()).ok()?.code_buffer().to_vec())
}
