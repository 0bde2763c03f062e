//! Computing before a loop what would be the same on each trip.

use dxil_ir::{Block, Body, Builder, Dominators, LoopForest, Op, Table, Value};

use crate::flow::{Order, homes, phis, redirect, terminator};

/// An instruction leaves at most this many loops.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy)]
struct Loop {
    /// The only way in, which leads nowhere else.
    preheader: Block,
    /// It and its dominators in the loop run before anything leaves or goes round.
    last_certain: Block,
}

/// Only what every trip runs moves: the rest would hold registers for nothing. Nothing that reads
/// writable memory does, since a loop may be waiting for another thread. Loops must have preheaders.
pub(crate) fn hoist_invariants(body: &mut Body) -> bool {
    let mut changed = false;
    let predecessors = body.predecessors();
    let (forest, dominators) =
        (LoopForest::new(body, &predecessors), Dominators::new(body, &predecessors));
    let loops = describe(body, &forest, &dominators);
    let mut homes = homes(body);
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        if forest.innermost(block).is_none() {
            continue;
        }
        let mut insts = std::mem::take(&mut body[block].insts);
        insts.retain(|&inst| {
            let mut place = block;
            for header in
                forest.around(block).take(if is_movable(body, inst) { MAX_DEPTH } else { 0 })
            {
                let Some(it) = loops[header] else { break };
                let is_inside = |&arg: &Value| {
                    body[arg].op.is_instruction() && forest.contains(header, homes[arg])
                };
                if body[inst].args.iter().any(is_inside)
                    || !dominators.dominates(place, it.last_certain)
                {
                    break;
                }
                place = it.preheader;
            }
            if place != block {
                let end = body[place].insts.len() - 1;
                body[place].insts.insert(end, inst);
                (homes[inst], changed) = (place, true);
            }
            place == block
        });
        body[block].insts = insts;
    }
    changed
}

fn is_movable(body: &Body, inst: Value) -> bool {
    body.effects(inst).is_empty()
        && !matches!(body[inst].op, Op::Phi | Op::Alloca { .. } | Op::Gep(_))
}

/// By header.
fn describe(
    body: &Body,
    forest: &LoopForest,
    dominators: &Dominators,
) -> Table<Block, Option<Loop>> {
    let mut loops = body.block_table(None);
    let mut ends = body.block_table(None);
    for &from in &body.layout {
        for &to in body.successors(from) {
            let is_end = |&header: &Block| to == header || !forest.contains(header, to);
            for header in forest.around(from).take_while(is_end) {
                let mut above = std::iter::successors(ends[header].or(Some(from)), |&it| {
                    dominators.immediate_dominator(it)
                });
                ends[header] = above.find(|&it| dominators.dominates(it, from));
            }
        }
    }
    for &header in forest.headers() {
        let parts = dominators.immediate_dominator(header).zip(ends[header]);
        loops[header] = parts.map(|(preheader, last_certain)| Loop { preheader, last_certain });
    }
    loops
}

pub(crate) fn add_preheaders(body: &mut Body) -> bool {
    let (order, predecessors) = (Order::new(body), body.predecessors());
    let blocks = body.layout.len();
    for position in 0..blocks {
        let header = body.layout[position];
        let all = predecessors.of(header);
        let entries = &all[..all.partition_point(|&from| !order.is_back_edge(from, header))];
        if entries.len() == all.len()
            || matches!(entries, &[only] if body.successors(only).len() == 1)
        {
            continue;
        }
        let (preheader, origin) = (body.add_block(), body[terminator(body, entries[0])].origin);
        let mut b = Builder { origin, ..Builder::new(body, preheader) };
        for phi in phis(b.body, header) {
            let values: Vec<_> =
                b.body[phi].incoming().filter(|(from, _)| entries.contains(from)).collect();
            let first = values[0].1;
            let value = if values.iter().all(|it| it.1 == first) {
                first
            } else {
                b.phi(b.ty(phi), values)
            };
            b.body[phi].retain_incoming(|from| !entries.contains(&from));
            b.body[phi].add_incoming(preheader, value);
        }
        b.br(header);
        entries.iter().for_each(|&from| redirect(body, from, header, preheader));
    }
    let changed = body.layout.len() != blocks;
    if changed {
        body.sort_blocks();
    }
    changed
}
