//! Removing loops whose work nothing uses.

use dxil_ir::{Block, Body, DataLayout, Effects, Op, Table, Value};
use la_arena::ArenaMap;

use super::Loop;
use crate::{
    flow::{phis, use_counts},
    memory::address::{Address, Spaces, is_read_only},
};

pub(crate) fn delete_idle_loops(body: &mut Body, layout: DataLayout, loops: &[Loop]) -> bool {
    let is_idle = |it: &&Loop| it.insts(body).all(|inst| is_idle(body, layout, inst));
    let loops: Vec<_> = loops.iter().filter(is_idle).collect();
    if loops.is_empty() {
        return false;
    }
    let mut uses = use_counts(body);
    let mut regions = ArenaMap::new();
    let mut changed = false;
    for it in loops.iter().rev() {
        if it.is_unclaimed(&regions)
            && !has_results(body, it, &mut uses)
            && let Some(exit) = only_exit(body, it)
        {
            it.claim(&mut regions);
            for phi in phis(body, exit) {
                let value = body[phi].incoming().find(|&(from, _)| it.contains(from));
                body[phi].retain_incoming(|from| !it.contains(from));
                value.into_iter().for_each(|(_, value)| body[phi].add_incoming(it.header(), value));
            }
            it.replace_with_jump(body, exit);
            changed = true;
        }
    }
    if changed {
        body.sort_blocks();
    }
    changed
}

/// A loop that reads what other threads write may be waiting for them.
fn is_idle(body: &Body, layout: DataLayout, inst: Value) -> bool {
    match (body[inst].op, body.effects(inst)) {
        (Op::Load { .. }, Effects::READS) => {
            Spaces::THREAD.contains(Address::of(body, layout, body[inst].args[0]).spaces)
        }
        (Op::Dx(_), Effects::READS) => {
            let mut handles =
                body[inst].args.iter().map(|&it| body.ty(it)).filter(|it| it.as_target().is_some());
            handles.next().is_some_and(is_read_only)
        }
        (op, effects) => op.is_terminator() || effects.is_empty(),
    }
}

/// Leaves `uses` as it was.
fn has_results(body: &Body, it: &Loop, uses: &mut Table<Value, u32>) -> bool {
    let args = || it.insts(body).flat_map(|inst| &body[inst].args);
    args().for_each(|&arg| uses[arg] -= 1);
    let is_used_outside = it.insts(body).any(|inst| uses[inst] > 0);
    args().for_each(|&arg| uses[arg] += 1);
    is_used_outside
}

/// The block that the loop leaves to, if it makes no difference which edge it takes.
fn only_exit(body: &Body, it: &Loop) -> Option<Block> {
    let &[exit] = &it.exits(body)[..] else { return None };
    let agrees = |phi: Value| {
        let mut values = body[phi].incoming().filter(|&(from, _)| it.contains(from)).map(|it| it.1);
        let first = values.next();
        values.all(|value| Some(value) == first)
    };
    body.phis(exit).all(agrees).then_some(exit)
}
