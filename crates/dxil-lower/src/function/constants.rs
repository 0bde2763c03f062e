//! The operands that DXIL takes only as constants, so that the loops which compute them are unrolled.

use dxil_ir::{Body, Dx, Op as IrOp, Operands, Value};
use dxil_spec::{Op, ShaderModel, op::Ty};

use crate::{Config, operands, ops};

/// An intrinsic that is still to become an op shows its operands only then.
pub(super) fn required(body: &Body, inst: Value, config: &Config) -> Operands {
    let Some((op, operands)) = ops::as_op(body, inst) else {
        return evaluated_input(body, inst).into_iter().chain(vertex(body, inst)).collect();
    };
    let is_fixed = |index: usize| match (op, index) {
        (Op::ThreadId | Op::GroupId | Op::ThreadIdInGroup | Op::AllocateRayQuery, 0) => true,
        (Op::Barrier | Op::BarrierByMemoryType, _) => true,
        (Op::BarrierByMemoryHandle | Op::BarrierByNodeRecordHandle | Op::AtomicBinOp, 1) => true,
        (Op::TextureGather | Op::TextureGatherCmp, 8) => true,
        // Every `i8` is a mask, a column, a vertex or a mode.
        _ => op.row().params.get(index) == Some(&Ty::I8),
    };
    let has_fixed_offsets = !config.at_least(ShaderModel::V6_7);
    scalars(body, operands, |index| is_fixed(index) || has_fixed_offsets && is_offset(op, index))
}

/// From Shader Model 6.7 they may vary, but only on a device with Advanced Texture Ops.
pub(super) fn texel_offsets(body: &Body, inst: Value) -> Operands {
    let Some((op, operands)) = ops::as_op(body, inst) else { return Operands::new() };
    scalars(body, operands, |index| is_offset(op, index))
}

fn is_offset(op: Op, index: usize) -> bool {
    operands::has_texel_offsets(op)
        && operands::addressing(op).is_some_and(|it| it.offsets.contains(&index))
}

/// Until the op is expanded, a vector may stand for several operands.
fn scalars(body: &Body, operands: &[Value], is_wanted: impl Fn(usize) -> bool) -> Operands {
    let scalars = operands.iter().take_while(|&&it| !body.ty(it).is_vector()).enumerate();
    scalars.filter(|it| is_wanted(it.0)).map(|(_, &operand)| operand).collect()
}

/// The value that `inst` evaluates elsewhere, while it is still a choice among inputs.
fn evaluated_input(body: &Body, inst: Value) -> Option<Value> {
    let mut input = *body[inst].args.get(1).filter(|_| body[inst].op == IrOp::Dx(Dx::Evaluate))?;
    while let IrOp::Cast(_) = body[input].op {
        input = body[input].args[0];
    }
    let is_choice = matches!(body[input].op, IrOp::Select | IrOp::Phi | IrOp::Load { .. });
    is_choice.then_some(input)
}

fn vertex(body: &Body, inst: Value) -> Option<Value> {
    let (IrOp::Dx(Dx::Evaluate), &[opcode, _, vertex]) = (body[inst].op, body[inst].call_args())
    else {
        return None;
    };
    (body.as_u32(opcode)? == Op::AttributeAtVertex.opcode()).then_some(vertex)
}
