//! Computing once, where branches meet, what each of them does last.

use dxil_ir::{Body, Op, Table, Value, ValueData};

use super::{Order, phis, use_counts};
use crate::fold::is_lanewise;

/// A phi of `f(x)` and `f(y)` becomes `f` of a phi of `x` and `y`.
pub(crate) fn sink_common_code(body: &mut Body) -> bool {
    let (order, uses, mut changed) = (Order::new(body), use_counts(body), false);
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let mut sunk = Vec::new();
        for (index, mut phi) in phis(body, block).into_iter().enumerate() {
            if body[phi].blocks.iter().any(|&from| order.is_back_edge(from, block)) {
                break;
            }
            while let Some(operand) = differing_operand(body, &uses, phi) {
                let args = body[phi].args.iter().map(|&it| body[it].args[operand]).collect();
                let mut last = body[body[phi].args[0]].clone();
                let inner =
                    ValueData { args, ty: body.ty(last.args[operand]), ..body[phi].clone() };
                let inner = body.add_value(inner);
                last.args[operand] = inner;
                (body[phi], body[block].insts[index]) = (last, inner);
                sunk.push(std::mem::replace(&mut phi, inner));
            }
        }
        changed |= !sunk.is_empty();
        let end = body.phis(block).count();
        body[block].insts.splice(end..end, sunk.into_iter().rev());
    }
    changed
}

/// If the phi's inputs are alike but for one operand, and the others are constants.
fn differing_operand(body: &Body, uses: &Table<Value, u32>, phi: Value) -> Option<usize> {
    let first = &body[body[phi].args[0]];
    (is_lanewise(first.op) && !matches!(first.op, Op::ICmp(_) | Op::FCmp(_))).then_some(())?;
    let operand = first.args.iter().position(|&it| body.as_constant(it).is_none())?;
    let is_alike = |&input: &Value| {
        let data = &body[input];
        let is_same = |(index, (&own, &other)): (usize, (&Value, &Value))| match index == operand {
            true => body.ty(own) == body.ty(other),
            false => own == other && body.as_constant(own).is_some(),
        };
        (data.op, data.flags, uses.get(input)) == (first.op, first.flags, Some(&1))
            && data.args.iter().zip(&first.args).enumerate().all(is_same)
    };
    body[phi].args.iter().all(is_alike).then_some(operand)
}
