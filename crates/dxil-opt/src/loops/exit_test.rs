//! Ending a counted loop with `i != n`, as DXC does.
//!
//! From `i < min(n, 32)` a driver derives a bound, and unrolls the loop with an exit in each copy.

use dxil_ir::{BinOp, Block, Body, IntPredicate, Op, Predecessors, Value};

use crate::flow::{incoming, terminator};

/// Loops must have preheaders. It hides a counter's range, so it comes after the last folding.
pub(crate) fn test_for_equality(body: &mut Body) -> bool {
    let predecessors = body.predecessors();
    let tests: Vec<_> =
        body.layout.iter().filter_map(|&it| counted_test(body, &predecessors, it)).collect();
    for &test in &tests {
        let is_less = matches!(body[test].op, Op::ICmp(IntPredicate::Ult | IntPredicate::Slt));
        body[test].op = Op::ICmp(if is_less { IntPredicate::Ne } else { IntPredicate::Eq });
    }
    !tests.is_empty()
}

/// The test `i + 1 < n` at the foot of a loop that is entered only if `i < n`.
fn counted_test(body: &Body, predecessors: &Predecessors, header: Block) -> Option<Value> {
    let &[preheader, latch] = predecessors.of(header) else { return None };
    let &[guard] = predecessors.of(preheader) else { return None };
    let (test, predicate, [next, end]) = condition(body, latch, header)?;
    let (Op::Binary(BinOp::Add), &[counter, step]) = (body[next].op, &body[next].args[..]) else {
        return None;
    };
    let counts = matches!(predicate, IntPredicate::Ult | IntPredicate::Slt)
        && body.as_int(step) == Some(1)
        && body.phis(header).any(|it| it == counter)
        && incoming(body, counter, latch) == next;
    counts.then_some(())?;
    let start = incoming(body, counter, preheader);
    let (_, first, operands) = condition(body, guard, preheader)?;
    let is_guarded = (first, operands) == (predicate, [start, end])
        || (first, operands) == (predicate.swapped(), [end, start]);
    is_guarded.then_some(test)
}

/// The comparison that `from` branches on, with the predicate that holds on the way to `to`.
fn condition(body: &Body, from: Block, to: Block) -> Option<(Value, IntPredicate, [Value; 2])> {
    let branch = &body[terminator(body, from)];
    (branch.op == Op::CondBr && branch.blocks[0] != branch.blocks[1]).then_some(())?;
    let test = branch.args[0];
    let (Op::ICmp(predicate), &[lhs, rhs]) = (body[test].op, &body[test].args[..]) else {
        return None;
    };
    Some((test, if branch.blocks[0] == to { predicate } else { predicate.inverse() }, [lhs, rhs]))
}
