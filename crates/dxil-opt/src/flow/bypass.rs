//! Sending edges past blocks that only jump on.

use dxil_ir::{Block, Body, Op, Predecessors, Value};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LOOP_HINTS, Order, phis, terminator, use_counts};

pub(crate) fn bypass_empty_blocks(body: &mut Body) -> bool {
    let empty: Vec<_> = body.layout[1..]
        .iter()
        .rev()
        .filter_map(|&it| Some((it, jump_target(body, it)?)))
        .collect();
    if empty.is_empty() {
        return false;
    }
    let predecessors = body.predecessors();
    let bypassed = choose(body, &empty, &predecessors);
    if bypassed.values().next().is_none() {
        return false;
    }
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        if !bypassed.contains_idx(block) {
            phis(body, block)
                .into_iter()
                .for_each(|phi| expand_phi(body, phi, &bypassed, &predecessors));
            redirect_edges(body, block, &bypassed);
        }
    }
    body.layout.retain(|&block| !bypassed.contains_idx(block));
    true
}

/// Where a block of nothing but phis and a jump leads.
fn jump_target(body: &Body, block: Block) -> Option<Block> {
    let (&jump, rest) = body[block].insts.split_last()?;
    let is_empty = body[jump].op == Op::Br && rest.last().is_none_or(|&it| body[it].op == Op::Phi);
    is_empty.then(|| body[jump].blocks[0])
}

/// No two blocks in a row are chosen, so each can be bypassed without regard to the others.
fn choose(
    body: &Body,
    empty: &[(Block, Block)],
    predecessors: &Predecessors,
) -> ArenaMap<Block, Block> {
    let order = Order::new(body);
    let mut edges = FxHashSet::default();
    for &from in &body.layout {
        edges.extend(body.successors(from).iter().map(|&to| (from, to)));
    }
    let stuck = phis_with_other_uses(body, empty);
    let mut bypassed = ArenaMap::new();
    for &(block, target) in empty {
        let sources = predecessors.of(block);
        let is_header = sources.iter().any(|&from| order.is_back_edge(from, block));
        // Lanes meet again at a loop's latch, and its branch holds the hints of that one loop.
        let is_needed_latch = order.is_back_edge(block, target)
            && !matches!(sources, &[from] if body.successors(from).iter().all(|&to| !order.is_back_edge(from, to)));
        let has_phis = body.phis(target).next().is_some();
        let conflicts = |&from: &Block| {
            bypassed.contains_idx(from) || has_phis && edges.contains(&(from, target))
        };
        if is_header
            || is_needed_latch
            || stuck.contains_idx(block)
            || bypassed.contains_idx(target)
            || sources.iter().any(conflicts)
        {
            continue;
        }
        edges.extend(sources.iter().map(|&from| (from, target)));
        bypassed.insert(block, target);
    }
    bypassed
}

/// The blocks with a phi that is used other than by the target's phis for the edge from there.
fn phis_with_other_uses(body: &Body, empty: &[(Block, Block)]) -> ArenaMap<Block, ()> {
    let owned = |&(block, _): &(Block, Block)| body.phis(block).map(move |phi| (phi, block));
    let owners: FxHashMap<Value, Block> = empty.iter().flat_map(owned).collect();
    if owners.is_empty() {
        return ArenaMap::new();
    }
    let mut uses = use_counts(body);
    for phi in body.layout.iter().flat_map(|&block| body.phis(block)) {
        for (_, value) in body[phi].incoming().filter(|(from, it)| owners.get(it) == Some(from)) {
            uses[value] -= 1;
        }
    }
    let used = owners.into_iter().filter(|&(phi, _)| uses.get(phi).is_some_and(|&it| it > 0));
    used.map(|(_, block)| (block, ())).collect()
}

/// Replaces each entry for a bypassed block with one for each of its predecessors.
fn expand_phi(
    body: &mut Body,
    phi: Value,
    bypassed: &ArenaMap<Block, Block>,
    predecessors: &Predecessors,
) {
    let mut entries = Vec::new();
    for (from, value) in body[phi].incoming().filter(|&(from, _)| bypassed.contains_idx(from)) {
        if body[value].op == Op::Phi && body[from].insts.contains(&value) {
            entries.extend(body[value].incoming());
        } else {
            entries.extend(predecessors.of(from).iter().map(|&source| (source, value)));
        }
    }
    body[phi].retain_incoming(|from| !bypassed.contains_idx(from));
    entries.into_iter().for_each(|(from, value)| body[phi].add_incoming(from, value));
}

fn redirect_edges(body: &mut Body, block: Block, bypassed: &ArenaMap<Block, Block>) {
    let branch = terminator(body, block);
    for edge in 0..body[branch].blocks.len() {
        let old = body[branch].blocks[edge];
        let Some(&target) = bypassed.get(old) else { continue };
        body[branch].blocks[edge] = target;
        let jump = &body[terminator(body, old)];
        let hints = jump.attachments.iter().find(|it| it.kind == LOOP_HINTS).cloned();
        if body[branch].attachment(LOOP_HINTS).is_none() {
            body[branch].attachments.extend(hints);
        }
    }
}
