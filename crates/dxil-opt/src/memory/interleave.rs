//! Copying a large value piece by piece. Read whole and then written, it would need a register for
//! each scalar.

use dxil_ir::{Block, Body, DataLayout, Dx, Effects, Op, Table, Value};

use super::address::{Spaces, pointer_args, written_spaces};
use crate::flow::use_counts;

/// A block that copies no more scalars than this may as well wait for all of them at once.
const MAX_WHOLE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Stays,
    /// Only writes in its block need it.
    Moves,
    Waits,
}

pub(crate) fn interleave_copies(body: &mut Body, layout: DataLayout) -> bool {
    let writes = |block: Block| body[block].insts.iter().filter(|&&it| is_write(body, it)).count();
    let blocks: Vec<_> =
        body.layout.iter().copied().filter(|&it| 4 * writes(it) > MAX_WHOLE).collect();
    if blocks.is_empty() {
        return false;
    }
    let (mut uses, mut states) = (use_counts(body), body.value_table(State::Stays));
    let mut changed = false;
    for block in blocks {
        changed |= mark(body, block, &mut uses, &mut states) > MAX_WHOLE
            && reorder(body, layout, block, &mut states);
    }
    changed
}

fn is_write(body: &Body, inst: Value) -> bool {
    matches!(body[inst].op, Op::Store { .. } | Op::Dx(Dx::WriteOp))
}

/// Marks the reads that only feed writes, and the steps between. Returns how many scalars they get.
fn mark(
    body: &Body,
    block: Block,
    uses: &mut Table<Value, u32>,
    states: &mut Table<Value, State>,
) -> usize {
    let mut scalars = 0;
    for &inst in body[block].insts.iter().rev() {
        let data = &body[inst];
        let is_read = matches!(data.op, Op::Dx(Dx::PureOp | Dx::ReadOp))
            && data.ty.is_aggregate()
            && pointer_args(body, inst).next().is_none();
        let is_step = matches!(data.op, Op::ExtractValue(_) | Op::Cast(_))
            || matches!(data.op, Op::ICmp(_)) && body.as_constant(data.args[1]).is_some();
        if uses[inst] == 0 && (is_read || is_step) {
            states[inst] = State::Moves;
            scalars += usize::from(matches!(data.op, Op::ExtractValue(_)));
        }
        if is_write(body, inst) || is_step && uses[inst] == 0 {
            data.args.iter().for_each(|&arg| uses[arg] -= 1);
        }
    }
    scalars
}

fn reorder(
    body: &mut Body,
    layout: DataLayout,
    block: Block,
    states: &mut Table<Value, State>,
) -> bool {
    let mut order = Vec::with_capacity(body[block].insts.len());
    // Those of the waiting reads that a write to a resource could change.
    let mut reads = Vec::new();
    for &inst in &body[block].insts {
        if states[inst] == State::Moves {
            states[inst] = State::Waits;
            reads.extend(body.effects(inst).contains(Effects::READS).then_some(inst));
            continue;
        }
        if written_spaces(body, layout, inst).contains(Spaces::DEVICE) {
            reads.drain(..).for_each(|read| place(body, read, states, &mut order));
        }
        body[inst].args.iter().for_each(|&arg| place(body, arg, states, &mut order));
        order.push(inst);
    }
    std::mem::replace(&mut body[block].insts, order) != body[block].insts
}

/// Puts `value` next if it is waiting, after its operands that are.
fn place(body: &Body, value: Value, states: &mut Table<Value, State>, order: &mut Vec<Value>) {
    let (start, mut next) = (order.len(), Some(value));
    while let Some(value) = next.filter(|&it| states[it] == State::Waits) {
        states[value] = State::Stays;
        order.push(value);
        next = body[value].args.first().copied();
    }
    order[start..].reverse();
}
