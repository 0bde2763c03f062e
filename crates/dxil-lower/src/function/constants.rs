//! The operands that DXIL takes only as constants, so that the loops which compute them are unrolled.

use dxil_ir::{Body, Dx, Op as IrOp, Operands, Value};
use dxil_spec::{Op, ShaderModel, op::Ty};

use crate::{Config, operands, ops};

/// An intrinsic that is still to become an op shows its operands only then.
pub(super) fn required(body: &Body, inst: Value, config: &Config) -> Operands {
    let Some((op, operands)) = ops::as_op(body, inst) else {
        return evaluated_input(body, inst).into_iter().chain(vertex(body, inst)).collect();
    };
    let has_fixed_offsets =
        (operands::is_sample(op) || op == Op::TextureLoad) && !config.at_least(ShaderModel::V6_7);
    let offsets = operands::addressing(op).filter(|_| has_fixed_offsets).map(|it| it.offsets);
    let is_fixed = |index: usize| match (op, index) {
        (Op::ThreadId | Op::GroupId | Op::ThreadIdInGroup | Op::AllocateRayQuery, 0) => true,
        (Op::Barrier | Op::BarrierByMemoryType, _) => true,
        (Op::BarrierByMemoryHandle | Op::BarrierByNodeRecordHandle | Op::AtomicBinOp, 1) => true,
        (Op::TextureGather | Op::TextureGatherCmp, 8) => true,
        // Every `i8` is a mask, a column, a vertex or a mode.
        _ => op.row().params.get(index) == Some(&Ty::I8),
    };
    // Until the op is expanded, a vector may stand for several operands.
    let scalars = operands.iter().take_while(|&&it| !body.ty(it).is_vector()).enumerate();
    let required = scalars.filter(|(index, _)| {
        is_fixed(*index) || offsets.as_ref().is_some_and(|it| it.contains(index))
    });
    required.map(|(_, &operand)| operand).collect()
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
