//! Adding each term of a weighted sum once, as in a filter whose taps overlap.
//!
//! Nothing is subtracted and no weight is negative, so no new order can cancel what the source kept.

use dxil_ir::{BinOp, Body, Builder, Value};
use smallvec::{SmallVec, smallvec};

use super::{MAX_OPERANDS, Trees};

type Terms = SmallVec<[(Value, f32); 8]>;

pub(super) fn gather_like_terms(b: &mut Builder<'_>, trees: &Trees, root: Value) -> Option<Value> {
    trees.is_root(b.body, root, BinOp::FAdd).then_some(())?;
    let terms = like_terms(b.body, trees, root)?;
    let mut groups = Terms::new();
    for (term, weight) in terms {
        match groups.iter_mut().find(|it| it.1 == weight) {
            Some(group) => group.0 = b.binary(BinOp::FAdd, group.0, term),
            None => groups.push((term, weight)),
        }
    }
    let mut sum = None;
    for (group, weight) in groups {
        let weight = b.float(b.ty(root), weight.into());
        let weighted = b.binary(BinOp::FMul, group, weight);
        sum = Some(sum.map_or(weighted, |sum| b.binary(BinOp::FAdd, sum, weighted)));
    }
    sum
}

/// Each with the sum of its weights, if at least two were repeats.
fn like_terms(body: &Body, trees: &Trees, root: Value) -> Option<Terms> {
    let (mut terms, mut repeats) = (Terms::new(), 0);
    let mut pending: Terms = smallvec![(body[root].args[1], 1.0), (body[root].args[0], 1.0)];
    while let Some((value, weight)) = pending.pop() {
        let args = &body[value].args;
        let factor = || body.as_constant(args[1])?.as_float().filter(|&it| it > 0.0);
        if trees.is_inner(body, value, BinOp::FAdd) {
            pending.extend([(args[1], weight), (args[0], weight)]);
        } else if trees.is_inner(body, value, BinOp::FMul)
            && let Some(factor) = factor()
        {
            pending.push((args[0], weight * factor as f32));
        } else if body.as_constant(value).is_some() {
            // It may be there to round, or to cancel.
            return None;
        } else if let Some(term) = terms.iter_mut().find(|it| it.0 == value) {
            term.1 += weight;
            repeats += 1;
        } else {
            terms.push((value, weight));
        }
        (terms.len() + repeats + pending.len() <= MAX_OPERANDS).then_some(())?;
    }
    (repeats >= 2 && terms.iter().all(|it| it.1.is_normal())).then_some(terms)
}
