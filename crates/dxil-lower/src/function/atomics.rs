//! Atomic intrinsics as the instructions that the other passes know.

use dxil_ir::{AtomicOp, CastOp, Diagnostic, Dx, Function, Op, Ordering, Rewrite, Type};

/// By DXIL's code for each.
pub(crate) const ATOMIC_CODES: [AtomicOp; 9] = {
    use AtomicOp::*;
    [Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg]
};

pub(super) fn run(function: &mut Function) -> Result<bool, Diagnostic> {
    let is_atomic = |op| {
        matches!(
            op,
            Op::Dx(Dx::InterlockedAdd | Dx::InterlockedOr | Dx::Atomic | Dx::AtomicCmpXchg)
        )
    };
    if !function.body.insts().any(|inst| is_atomic(function.body[inst].op)) {
        return Ok(false);
    }
    function.try_rewrite(|b, inst| {
        let data = b.body[inst].clone();
        let (op, values) = match (data.op, data.call_args()) {
            (Op::Dx(Dx::InterlockedAdd), [_, value @ ..]) => (Some(AtomicOp::Add), value),
            (Op::Dx(Dx::InterlockedOr), [_, value @ ..]) => (Some(AtomicOp::Or), value),
            (Op::Dx(Dx::AtomicCmpXchg), [_, values @ ..]) => (None, values),
            (Op::Dx(Dx::Atomic), [_, code, value @ ..]) => {
                let op = b.body.as_u32(*code).and_then(|it| ATOMIC_CODES.get(it as usize).copied());
                let op = op.filter(|&it| data.ty.is_int() || it == AtomicOp::Xchg);
                (Some(op.ok_or("no atomic operation has this code and type")?), value)
            }
            _ => return Ok(Rewrite::Keep),
        };
        let bits = data.ty.bits().filter(|_| !data.ty.is_vector());
        let integer = Type::int(bits.ok_or("an atomic operation needs a scalar")?);
        let mut args = vec![data.args[0]];
        args.extend(values.iter().map(|&it| b.cast(CastOp::Bitcast, it, integer)));
        let old = match op {
            Some(op) => b.inst(Op::AtomicRmw(op, Ordering::SeqCst), integer, &args),
            None => {
                let op = Op::CmpXchg(Ordering::SeqCst, Ordering::SeqCst);
                let pair = b.inst(op, Type::tuple(&[integer, Type::I1]), &args);
                b.extract(pair, 0)
            }
        };
        Ok(Rewrite::Replace(b.cast(CastOp::Bitcast, old, data.ty)))
    })?;
    Ok(true)
}
