//! Sending an edge straight to where a branch on a phi of constants will take it.
//!
//! Clang leaves a scope by storing a number and switching on it later, and inlined functions return
//! flags that are tested at once. A latch is left alone: threading its test would take
//! code out of the loop.

use dxil_ir::{Block, Body, Op, Predecessors};
use la_arena::ArenaMap;

use super::{Order, copy_block, terminator};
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
    let mut regions = ArenaMap::new();
    joins.retain_mut(|(join, routes)| {
        routes.retain(|&(to, _)| predecessors.of(to).len() <= MAX_EDGES);
        let is_free =
            |&from: &Block| !order.is_back_edge(from, *join) && !regions.contains_idx(from);
        let is_chosen = !routes.is_empty()
            && !body.successors(*join).iter().any(|&to| order.is_back_edge(*join, to))
            && stays_structured(body, &predecessors, *join, routes)
            && predecessors.of(*join).iter().all(is_free);
        regions.extend(is_chosen.then_some((*join, *join)));
        is_chosen
    });
    if joins.is_empty() {
        return false;
    }
    demote_escaping_values(body, &regions);
    for (join, routes) in joins {
        routes
            .iter()
            .for_each(|(target, sources)| _ = copy_block(body, join, sources, Some(*target)));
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

/// Whether the flag that [`structure`](crate::structure) would need afterwards is no worse than the
/// phi. That is so if no lane has to test it, or if no block comes to be entered from two places.
fn stays_structured(
    body: &Body,
    predecessors: &Predecessors,
    join: Block,
    routes: &Routes,
) -> bool {
    let routed = |to: Block| routes.iter().find(|it| it.0 == to).map_or(0, |it| it.1.len());
    let unknown = predecessors.of(join).len() - routes.iter().map(|it| it.1.len()).sum::<usize>();
    let keeps_one_way_in = |&to: &Block| predecessors.of(to).len() > 1 || routed(to) == 0;
    unknown == 0 || unknown == 1 && body.successors(join).iter().all(keeps_one_way_in)
}
