//! Spreading HLSL's `precise` backwards, to everything that a precise value depends on: what it is
//! computed from, and the conditions that decide whether it is computed or which one is chosen.

use dxil_ir::{Block, Body, DataLayout, Dominators, Dx, Flags, Op, Rewrite, Table, Value};
use smallvec::SmallVec;

use crate::{
    flow::{homes, terminator},
    slice::backward_slice,
};

pub(crate) fn spread_precise(body: &mut Body, layout: DataLayout) -> bool {
    let is_marker = |body: &Body, inst: Value| body[inst].op == Op::Dx(Dx::Precise);
    let is_seed =
        |&inst: &Value| is_marker(body, inst) || body[inst].flags.contains(Flags::PRECISE);
    let seeds = body.insts().filter(is_seed).collect();
    let homes = homes(body);
    let mut controls = controlling_branches(body);
    let slice = backward_slice(body, layout, seeds, |inst, pending| {
        pending.extend(controls[homes[inst]].drain(..));
        if body[inst].op == Op::Phi {
            pending.extend(body[inst].blocks.iter().map(|&from| terminator(body, from)));
        }
    });

    let mut changed = false;
    body.rewrite(|b, inst| {
        changed |= slice[inst] && mark(b.body, inst) || is_marker(b.body, inst);
        if is_marker(b.body, inst) { Rewrite::Replace(b.body[inst].args[0]) } else { Rewrite::Keep }
    });
    changed
}

/// For each block, the branches that it is control dependent on.
fn controlling_branches(body: &Body) -> Table<Block, SmallVec<[Value; 2]>> {
    let mut controls = body.default_block_table::<SmallVec<_>>();
    let after = Dominators::reversed(body, &body.predecessors());
    for &fork in body.layout.iter().filter(|&&it| body.successors(it).len() > 1) {
        let (branch, join) = (terminator(body, fork), after.immediate_dominator(fork));
        for &successor in body.successors(fork) {
            let way = std::iter::successors(Some(successor), |&it| after.immediate_dominator(it));
            for block in way.take_while(|&it| Some(it) != join) {
                if controls[block].last() == Some(&branch) {
                    break;
                }
                controls[block].push(branch);
            }
        }
    }
    controls
}

fn mark(body: &mut Body, inst: Value) -> bool {
    let data = &mut body[inst];
    let before = data.flags;
    let computes_floats = match data.op {
        Op::FCmp(_) => true,
        Op::Binary(_) | Op::FNeg | Op::Call(_) | Op::Llvm(_) | Op::Dx(_) => {
            data.ty.scalar().is_float()
        }
        _ => false,
    };
    data.flags.remove(Flags::FAST);
    if computes_floats {
        data.flags.insert(Flags::PRECISE);
    }
    data.flags != before
}
