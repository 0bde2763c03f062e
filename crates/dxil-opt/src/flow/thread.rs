//! Sending an edge straight to where a branch on a phi of constants will take it.
//!
//! Clang leaves a scope by storing a number and switching on it later, and inlined functions return
//! flags that are tested at once. Threading takes away a point where lanes meet again, so it is done
//! only where no convergent operation can follow.

use dxil_ir::{Block, Body, Effects, Op, Predecessors, Value};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::{Order, incoming, make_jump, phis, redirect, terminator};
use crate::{fold::fold, memory::demote_escaping_values};

/// Threading takes time in proportion to the square of this.
const MAX_EDGES: usize = 64;

/// The predecessors from which a block will go to each target.
type Routes = Vec<(Block, Vec<Block>)>;

/// Leaves allocas to promote.
pub(crate) fn thread_jumps(body: &mut Body) -> bool {
    let routed = |&block: &Block| Some((block, routes(body, block)?));
    let mut joins: Vec<_> = body.layout.iter().filter_map(routed).collect();
    if joins.is_empty() {
        return false;
    }
    let (order, predecessors) = (Order::new(body), body.predecessors());
    let before_convergent = before_convergent(body, &predecessors);
    let mut regions = ArenaMap::new();
    joins.retain_mut(|(join, routes)| {
        routes.retain(|&(to, _)| {
            !order.is_back_edge(*join, to) && predecessors.of(to).len() <= MAX_EDGES
        });
        let is_free =
            |&from: &Block| !order.is_back_edge(from, *join) && !regions.contains_idx(from);
        let is_chosen = !routes.is_empty()
            && !before_convergent.contains_idx(*join)
            && predecessors.of(*join).iter().all(is_free);
        regions.extend(is_chosen.then_some((*join, *join)));
        is_chosen
    });
    if joins.is_empty() {
        return false;
    }
    demote_escaping_values(body, &regions);
    for (join, routes) in joins {
        routes.iter().for_each(|(target, sources)| copy_for(body, join, sources, *target));
    }
    body.sort_blocks();
    true
}

/// `None` unless the block only branches on one of its phis.
fn routes(body: &Body, block: Block) -> Option<Routes> {
    let branch = &body[terminator(body, block)];
    let &condition =
        branch.args.first().filter(|_| matches!(branch.op, Op::CondBr | Op::Switch))?;
    let (phis, rest) = body[block].insts.split_at(body.phis(block).count());
    let (phi, test) = match (rest, &body[condition]) {
        ([_], _) => (condition, None),
        (&[it, _], test) if it == condition && matches!(test.op, Op::ICmp(_)) => {
            (test.args[0], Some((test, body.as_constant(test.args[1])?)))
        }
        _ => return None,
    };
    (phis.contains(&phi) && body[phi].args.len().max(branch.blocks.len()) <= MAX_EDGES)
        .then_some(())?;
    let target = |value| {
        let value = body.as_constant(value).filter(|it| !it.is_undefined())?;
        let bits = match test {
            Some((test, rhs)) => fold(test.op, test.ty, &[value, rhs])?.as_int()?,
            None => value.as_int()?,
        };
        Some(crate::flow::branch_target(body, branch, bits))
    };
    let mut routes = Routes::new();
    for (from, to) in body[phi].incoming().filter_map(|(from, it)| Some((from, target(it)?))) {
        match routes.iter_mut().find(|route| route.0 == to) {
            Some(route) => route.1.push(from),
            None => routes.push((to, vec![from])),
        }
    }
    (!routes.is_empty()).then_some(routes)
}

/// The blocks from which a convergent operation can be reached.
fn before_convergent(body: &Body, predecessors: &Predecessors) -> ArenaMap<Block, ()> {
    let is_convergent = |&inst: &Value| body.effects(inst).contains(Effects::CONVERGENT);
    let mut pending = body.layout.clone();
    pending.retain(|&block| body[block].insts.iter().any(is_convergent));
    let mut found = ArenaMap::new();
    while let Some(block) = pending.pop() {
        if found.insert(block, ()).is_none() {
            pending.extend_from_slice(predecessors.of(block));
        }
    }
    found
}

/// Gives `sources` their own copy of `join`, which jumps to `target`.
fn copy_for(body: &mut Body, join: Block, sources: &[Block], target: Block) {
    let block = body.add_block();
    let mut copies = FxHashMap::default();
    for inst in body[join].insts.clone() {
        let mut data = body[inst].clone();
        if data.op == Op::Phi {
            data.retain_incoming(|from| sources.contains(&from));
            body[inst].retain_incoming(|from| !sources.contains(&from));
        } else {
            data.args.iter_mut().for_each(|arg| *arg = *copies.get(arg).unwrap_or(arg));
        }
        let copy = body.add_value(data);
        copies.insert(inst, copy);
        body[block].insts.push(copy);
    }
    make_jump(body, terminator(body, block), target);
    for phi in phis(body, target) {
        let value = incoming(body, phi, join);
        body[phi].add_incoming(block, *copies.get(&value).unwrap_or(&value));
    }
    sources.iter().for_each(|&source| redirect(body, source, join, block));
}
