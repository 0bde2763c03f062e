//! Moving a loop's test to its foot, with a copy of the test before the loop.

use dxil_ir::{Block, Body, Effects, Op};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::{Loop, trips::cost};
use crate::{
    convergence::{false_back_edge, is_wave_op},
    flow::{LOOP_HINTS, Order, copy_block, edges_in, split_edge, terminator},
    memory::demote_escaping_values,
};

/// The most scalar instructions that are copied. A longer test stays, and sets a flag for the latch.
const MAX_TEST: usize = 16;

/// Leaves allocas to promote.
pub(crate) fn rotate_loops(body: &mut Body, loops: &[Loop]) -> bool {
    let chosen: Vec<_> = loops.iter().filter(|it| is_worth_rotating(body, it)).collect();
    if chosen.is_empty() {
        return false;
    }
    let new_latches = separate_from_other_loops(body, &chosen);
    let regions: ArenaMap<_, _> = chosen.iter().map(|it| (it.header(), it.header())).collect();
    demote_escaping_values(body, &regions);
    for it in chosen {
        let moved = |&latch: &Block| *new_latches.get(&(latch, it.header())).unwrap_or(&latch);
        let latches: Vec<_> = it.latches.iter().map(moved).collect();
        let foot = copy_block(body, it.header(), &latches, None);
        latches.iter().for_each(|&latch| move_hints(body, latch, foot));
    }
    body.sort_blocks();
    true
}

/// Splits edges so that no test leads straight to another loop's header. Returns the block that now
/// stands on each back edge among them.
fn separate_from_other_loops(body: &mut Body, loops: &[&Loop]) -> FxHashMap<(Block, Block), Block> {
    let (order, edges_in) = (Order::new(body), edges_in(body));
    let mut new_latches = FxHashMap::default();
    for it in loops {
        let header = it.header();
        for target in body.successors(header).to_vec() {
            if order.is_back_edge(header, target) {
                let latch = split_edge(body, header, target);
                move_hints(body, header, latch);
                new_latches.insert((header, target), latch);
            } else if it.contains(target) && edges_in[target] > 1 {
                split_edge(body, header, target);
            }
        }
    }
    new_latches
}

fn is_worth_rotating(body: &Body, it: &Loop) -> bool {
    let is_test =
        |block| it.exit_test(body, block).is_some() && false_back_edge(body, block).is_none();
    let test = || body[it.header()].insts.iter().copied().filter(|&inst| body[inst].op != Op::Phi);
    is_test(it.header())
        && !it.latches.iter().any(|&latch| is_test(latch))
        && test().map(|inst| cost(body, inst)).sum::<usize>() <= MAX_TEST
        && !test().any(|inst| {
            body.effects(inst).contains(Effects::CONVERGENT) && !is_wave_op(body[inst].op)
        })
}

fn move_hints(body: &mut Body, from: Block, to: Block) {
    let (from, to) = (terminator(body, from), terminator(body, to));
    if let Some(index) = body[from].attachments.iter().position(|it| it.kind == LOOP_HINTS) {
        let hints = body[from].attachments.remove(index);
        body[to].attachments.retain(|it| it.kind != LOOP_HINTS);
        body[to].attachments.push(hints);
    }
}
