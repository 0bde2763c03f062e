//! `(x * a + b) * c` as `x * (a * c) + b * c`, so that a mapping and its inverse cancel.

use dxil_ir::{BinOp, Builder, Value};

use super::{Trees, is_loose};

pub(super) fn distribute(b: &mut Builder<'_>, trees: &Trees, outer: Value) -> Option<Value> {
    let body = &*b.body;
    let with_constant = |value: Value| {
        let &[operand, constant] = &body[value].args[..] else { return None };
        Some((operand, body.as_constant(constant)?.as_float()? as f32))
    };
    let (sum, c) = with_constant(outer).filter(|_| is_loose(body, outer, BinOp::FMul))?;
    let (product, offset) =
        with_constant(sum).filter(|_| trees.is_inner(body, sum, BinOp::FAdd))?;
    let (x, a) = with_constant(product).filter(|_| trees.is_inner(body, product, BinOp::FMul))?;
    let constants = [a * c, offset * c];
    // A large offset may be there to round.
    (offset.abs() <= 256.0 && constants.iter().all(|it| it.is_normal())).then(|| {
        let [factor, offset] = constants.map(|it| b.float(b.ty(outer), it.into()));
        let scaled = b.binary(BinOp::FMul, x, factor);
        b.binary(BinOp::FAdd, scaled, offset)
    })
}
