//! Computing once, before a branch, what both of its arms compute.

use dxil_ir::{Block, Body, Effects, Op, Operands, Type, Value};
use rustc_hash::FxHashMap;

use super::edges_in;
use crate::convergence::has_variable_index;

/// Inner branches come first, so what they share can move further.
pub(crate) fn hoist_common_code(body: &mut Body) -> bool {
    let (edges_in, mut changed) = (edges_in(body), false);
    for position in (0..body.layout.len()).rev() {
        let head = body.layout[position];
        if let &[first, second] = body.successors(head)
            && edges_in[first] == 1
            && edges_in[second] == 1
        {
            changed |= hoist(body, head, first, second);
        }
    }
    if changed {
        body.resolve_aliases();
    }
    changed
}

/// An operand from within an arm is the same in both only once it has moved, so nothing moves past
/// what it uses.
fn hoist(body: &mut Body, head: Block, first: Block, second: Block) -> bool {
    let others = movable(body, second);
    if others.is_empty() {
        return false;
    }
    let mut candidates: FxHashMap<_, _> =
        movable(body, first).into_iter().map(|it| (key(body, it), it)).collect();
    let mut moved = Vec::new();
    for other in others {
        if let Some(inst) = candidates.remove(&key(body, other))
            && body[inst].flags == body[other].flags
        {
            body.replace(other, inst);
            moved.push(inst);
        }
    }
    let end = body[head].insts.len() - 1;
    body[head].insts.splice(end..end, moved.iter().copied());
    moved.sort_unstable();
    body[first].insts.retain(|inst| moved.binary_search(inst).is_err());
    !moved.is_empty()
}

fn key(body: &Body, inst: Value) -> (Op, Type, Operands) {
    let data = &body[inst];
    (data.op, data.ty, data.args.iter().map(|&arg| body.resolve(arg)).collect())
}

/// A descriptor's index may be uniform in each arm, and not in both together.
fn movable(body: &Body, block: Block) -> Vec<Value> {
    let mut has_written = false;
    let is_movable = |&inst: &Value| {
        let (data, effects) = (&body[inst], body.effects(inst));
        has_written |= effects.contains(Effects::WRITES);
        let uses_variable_handle =
            data.args.iter().any(|&arg| has_variable_index(body, body.resolve(arg)));
        (effects.is_empty() || effects == Effects::READS && !has_written)
            && !matches!(data.op, Op::Phi | Op::Alias | Op::Alloca { .. })
            && !has_variable_index(body, inst)
            && !uses_variable_handle
    };
    body[block].insts.iter().copied().filter(is_movable).collect()
}
