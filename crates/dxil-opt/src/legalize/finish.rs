//! Removes what only an optimiser has use for, and what the validator refuses as undefined.

use dxil_ir::{
    BinOp, Body, Builder, ConstKind, Constant, Flags, Function, Op, Rewrite, Type, TypeKind, Value,
};

pub(super) fn finish(function: &mut Function) -> bool {
    let ret = function.signature.function_type().ret;
    let body = &mut function.body;
    if !body.insts().any(|inst| has_work(body, inst)) {
        return false;
    }
    if drop_unreachable_defaults(body) {
        body.sort_blocks();
    }
    body.rewrite(|b, inst| {
        if !has_work(b.body, inst) {
            return Rewrite::Keep;
        }
        define_operands(b, inst);
        rewrite(b, inst, ret)
    });
    true
}

fn has_work(body: &Body, inst: Value) -> bool {
    let data = &body[inst];
    let needs_mending = |(index, &arg): (usize, &Value)| match body[arg].op {
        Op::Const(id) if matches!(body[id].kind, ConstKind::Int(_) | ConstKind::Float(_)) => false,
        Op::Const(_) => defined_operand(body, inst, index).is_some(),
        Op::Gep(_) => is_out_of_bounds(body, arg),
        _ => false,
    };
    let has_own = match data.op {
        Op::Freeze | Op::FNeg | Op::Unreachable => true,
        Op::Binary(_) => divides_by_zero(body, inst),
        Op::Gep(_) => is_out_of_bounds(body, inst),
        _ => false,
    };
    has_own
        || data.flags.contains(Flags::VOLATILE)
        || data.args.iter().enumerate().any(needs_mending)
}

fn rewrite(b: &mut Builder<'_>, inst: Value, ret: Type) -> Rewrite {
    b.body[inst].flags.remove(Flags::VOLATILE);
    let data = &b.body[inst];
    let (ty, first) = (data.ty, data.args.first().copied());
    let is_stray = data.args.iter().any(|&arg| is_out_of_bounds(b.body, arg));
    match (data.op, first) {
        (Op::Freeze, Some(operand)) => Rewrite::Replace(operand),
        (Op::FNeg, Some(operand)) => {
            let zero = b.float(ty, -0.0);
            Rewrite::Replace(b.binary(BinOp::FSub, zero, operand))
        }
        (Op::Unreachable, _) => {
            let value = (ret != Type::VOID).then(|| b.zero(ret));
            b.ret(value);
            Rewrite::Remove
        }
        // What Direct3D gives for unsigned division.
        _ if divides_by_zero(b.body, inst) => Rewrite::Replace(b.int(ty, -1)),
        (Op::Store { .. }, _) if is_stray => Rewrite::Remove,
        (Op::Load { .. } | Op::AtomicRmw(..), _) if is_stray => Rewrite::Replace(b.zero(ty)),
        _ if is_out_of_bounds(b.body, inst) => Rewrite::Remove,
        _ => {
            clamp_operands(b, inst);
            Rewrite::Keep
        }
    }
}

/// Gives a user that must stay the first element in place of one that is out of bounds.
fn clamp_operands(b: &mut Builder<'_>, inst: Value) {
    for index in 0..b.body[inst].args.len() {
        let gep = b.body[inst].args[index];
        if is_out_of_bounds(b.body, gep) {
            let (op, base, zero) = (b.body[gep].op, b.body[gep].args[0], b.i32(0));
            b.body[inst].args[index] = b.inst(op, b.ty(gep), &[base, zero, zero]);
        }
    }
}

fn divides_by_zero(body: &Body, inst: Value) -> bool {
    let data = &body[inst];
    matches!(data.op, Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem))
        && body.as_int(data.args[1]) == Some(0)
}

fn is_out_of_bounds(body: &Body, value: Value) -> bool {
    let data = &body[value];
    let (Op::Gep(source), &[_, _, index]) = (data.op, &data.args[..]) else { return false };
    let TypeKind::Array(element, len) = source.kind() else { return false };
    element.bits().is_some() && body.as_int(index).is_some_and(|index| index >= len.into())
}

fn define_operands(b: &mut Builder<'_>, inst: Value) {
    for index in 0..b.body[inst].args.len() {
        if let Some(constant) = defined_operand(b.body, inst, index) {
            b.body[inst].args[index] = b.constant(constant);
        }
    }
}

/// What must stand in place of an operand that is undefined, wholly or in part.
fn defined_operand(body: &Body, inst: Value, index: usize) -> Option<Constant> {
    let constant = body.as_constant(body[inst].args[index])?;
    let allows_undef = match body[inst].op {
        Op::Phi | Op::Call(_) | Op::Dx(_) => true,
        Op::Store { .. } | Op::InsertElement | Op::InsertValue(_) => index == 0,
        _ => false,
    };
    if constant.is_undefined() && !allows_undef {
        return Some(Constant::zero(constant.ty));
    }
    constant.without_poison()
}

/// A switch that covers every value takes its last case as the default.
fn drop_unreachable_defaults(body: &mut Body) -> bool {
    let mut changed = false;
    for position in 0..body.layout.len() {
        let Some(switch) = body.terminator(body.layout[position]) else { continue };
        let data = &body[switch];
        if data.op == Op::Switch
            && data.blocks.len() > 2
            && body[body[data.blocks[0]].insts[0]].op == Op::Unreachable
        {
            body[switch].args.pop();
            body[switch].blocks.swap_remove(0);
            changed = true;
        }
    }
    changed
}
