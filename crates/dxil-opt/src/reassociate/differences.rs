//! `x * a - y * a` as `(x - y) * a`, where that frees the register of a product.
//!
//! A filter subtracts its centre's `y * a` at each tap, and often keeps `y` for its result as well.

use dxil_ir::{BinOp, Body, Builder, Op, Value};

use super::{MAX_GAP, Trees, is_loose};

pub(super) fn factor_out(b: &mut Builder<'_>, trees: &Trees, inst: Value) -> Option<Value> {
    let body = &*b.body;
    let (Op::Binary(op), &[lhs, rhs]) = (body[inst].op, &body[inst].args[..]) else { return None };
    let is_product = |it| is_loose(body, it, BinOp::FMul);
    (is_loose(body, inst, op) && is_product(lhs) && is_product(rhs)).then_some(())?;
    // `x * -c + y * c` is `y * c - x * c`.
    let is_negative = |it| number(body, it).is_some_and(|it| it < 0.0);
    let is_reversed = op == BinOp::FAdd && is_negative(body[lhs].args[1]);
    let (lhs, rhs) = if is_reversed { (rhs, lhs) } else { (lhs, rhs) };
    let (x, y, factor) = common_factor(body, op, lhs, rhs)?;

    let (now, is_scalar) = (trees.lifetimes[inst].start, |it| trees.is_scalar(body, it));
    let is_kept = |it| is_scalar(it) || trees.lifetimes.get(it).is_some_and(|it| it.end > now);
    let is_old = |it| trees.lifetimes.get(it).is_some_and(|it| it.start + MAX_GAP < now);
    let is_inner = |it| trees.is_inner(body, it, BinOp::FMul);
    let can_go = |product, rest| {
        is_inner(product)
            || is_scalar(rest) && is_scalar(factor)
            || is_old(product) && is_kept(rest)
    };
    let has_factor = is_inner(lhs) || is_inner(rhs) || is_kept(factor);
    (has_factor && can_go(lhs, x) && can_go(rhs, y)).then(|| {
        let difference = b.binary(BinOp::FSub, x, y);
        b.binary(BinOp::FMul, difference, factor)
    })
}

/// The rest of each product, and the factor. In a sum, the second product has its negation.
fn common_factor(body: &Body, op: BinOp, lhs: Value, rhs: Value) -> Option<(Value, Value, Value)> {
    let is_common = |first, second| match op {
        BinOp::FSub => first == second,
        _ => number(body, first).is_some_and(|it| number(body, second) == Some(-it)),
    };
    let (lhs, rhs) = (&body[lhs].args, &body[rhs].args);
    let (i, j) =
        [(1, 1), (1, 0), (0, 1), (0, 0)].into_iter().find(|&(i, j)| is_common(lhs[i], rhs[j]))?;
    Some((lhs[1 - i], rhs[1 - j], lhs[i]))
}

fn number(body: &Body, value: Value) -> Option<f64> {
    body.as_constant(value)?.as_float()
}
