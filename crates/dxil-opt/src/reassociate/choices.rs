//! `c ? x >> k : x` as `x >> (c ? k : 0)`, where the choice then needs only scalar registers.

use dxil_ir::{BinOp, Builder, Op, Value};

use super::Trees;

pub(super) fn choose_operand(b: &mut Builder<'_>, trees: &Trees, select: Value) -> Option<Value> {
    use BinOp::*;
    let body = &*b.body;
    let &[condition, if_true, if_false] = &body[select].args[..] else { return None };
    let is_scalar = |&it: &Value| trees.is_scalar(body, it);
    // For each of these, a second operand of zero changes nothing.
    let step = |changed: Value, x: Value| match (body[changed].op, &body[changed].args[..]) {
        (Op::Binary(op @ (Add | Sub | Or | Xor | Shl | LShr | AShr)), &[lhs, k]) if lhs == x => {
            is_scalar(&k).then_some((op, x, k))
        }
        _ => None,
    };
    let (op, x, k) = step(if_true, if_false).or_else(|| step(if_false, if_true))?;
    let is_comparison = matches!(body[condition].op, Op::ICmp(_) | Op::FCmp(_));
    (is_comparison && body[condition].args.iter().all(is_scalar)).then(|| {
        let zero = b.zero(b.ty(x));
        let [if_true, if_false] = if x == if_false { [k, zero] } else { [zero, k] };
        let operand = b.select(condition, if_true, if_false);
        b.binary(op, x, operand)
    })
}
