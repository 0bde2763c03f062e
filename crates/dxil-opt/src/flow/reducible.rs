//! Giving each loop a single entry.
//!
//! A cycle that can be entered at several blocks gets a new header. Every edge to one of those
//! blocks goes there instead, with a number that says where to go on. No code is copied.

use dxil_ir::{
    Block, Body, Builder, Code, Diagnostic, Dominators, Function, Op, Predecessors, Type,
};
use la_arena::ArenaMap;

use super::{Order, phis, redirect, terminator};

/// Each repair looks at the whole function.
const MAX_REPAIRS: usize = 256;

struct Entry {
    block: Block,
    /// Its predecessors outside the cycle, and those inside.
    sources: [Vec<Block>; 2],
}

pub(crate) fn make_reducible(function: &mut Function) -> Result<bool, Diagnostic> {
    let mut repairs = 0;
    loop {
        let body = &mut function.body;
        let order = Order::new(body);
        let predecessors = body.predecessors();
        let dominators = Dominators::new(body, &predecessors);
        let stray = order.back_edges(body).find(|&(from, to)| !dominators.dominates(to, from));
        let Some((from, to)) = stray else { return Ok(repairs > 0) };
        if repairs == MAX_REPAIRS {
            let branch = terminator(body, from);
            let message = format!("more than {MAX_REPAIRS} loops have several entries");
            return Err(Code::LIMIT.error(message).at(function.place(branch)));
        }
        let entries = entries(body, to, &predecessors, &dominators);
        add_header(body, &entries);
        body.sort_blocks();
        repairs += 1;
    }
}

/// The entries of the largest cycle through `block` that avoids its immediate dominator.
fn entries(
    body: &Body,
    block: Block,
    predecessors: &Predecessors,
    dominators: &Dominators,
) -> Vec<Entry> {
    let top = dominators.immediate_dominator(block).expect("the entry has no predecessor");
    let reach = |forwards: bool| {
        let mut found = ArenaMap::new();
        let mut pending = vec![block];
        while let Some(next) = pending.pop() {
            if next != top && dominators.dominates(top, next) && found.insert(next, ()).is_none() {
                pending.extend(if forwards {
                    body.successors(next)
                } else {
                    predecessors.of(next)
                });
            }
        }
        found
    };
    let (after, before) = (reach(true), reach(false));
    let in_cycle = |it: Block| after.contains_idx(it) && before.contains_idx(it);
    let entry = |&block: &Block| {
        let (inside, outside): (Vec<_>, Vec<_>) =
            predecessors.of(block).iter().partition(|&&it| in_cycle(it));
        (!outside.is_empty()).then_some(Entry { block, sources: [outside, inside] })
    };
    body.layout.iter().filter(|&&it| in_cycle(it)).filter_map(entry).collect()
}

fn add_header(body: &mut Body, entries: &[Entry]) {
    let header = body.add_block();
    // Each gathers some of the edges to one entry.
    let mut gathers = Vec::new();
    for (number, entry) in (0..).zip(entries) {
        for sources in &entry.sources {
            let gather = body.add_block();
            sources.iter().for_each(|&from| redirect(body, from, entry.block, gather));
            gathers.push((gather, number, sources));
        }
    }
    for (number, entry) in (0..).zip(entries) {
        let moved = phis(body, entry.block);
        body[entry.block].insts.drain(..moved.len());
        body[header].insts.extend(&moved);
        for phi in moved {
            let old = body[phi].clone();
            body[phi].retain_incoming(|_| false);
            for &(gather, target, sources) in &gathers {
                let mut b = Builder::new(body, gather);
                let value = match target == number {
                    true => {
                        b.phi(old.ty, old.incoming().filter(|(from, _)| sources.contains(from)))
                    }
                    false => b.undef(old.ty),
                };
                body[phi].add_incoming(gather, value);
            }
        }
    }
    gathers.iter().for_each(|&(gather, ..)| _ = Builder::new(body, gather).br(header));
    let mut b = Builder::new(body, header);
    let mut args: Vec<_> = (0..entries.len() as u32).map(|number| b.i32(number)).collect();
    args[0] = b.phi(Type::I32, gathers.iter().map(|&(gather, it, _)| (gather, args[it as usize])));
    b.terminate(Op::Switch, &args, &entries.iter().map(|it| it.block).collect::<Vec<_>>());
}
