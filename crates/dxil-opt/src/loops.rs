//! Passes over natural loops, in a reducible function whose blocks are in reverse postorder.

mod delete;
mod exit_test;
mod invariants;
mod limit;
mod policy;
mod rotate;
mod steady;
mod trips;
mod unroll;

pub(crate) use delete::delete_idle_loops;
use dxil_ir::{Block, Body, Op, Predecessors, Value};
pub(crate) use exit_test::test_for_equality;
pub(crate) use invariants::{add_preheaders, hoist_invariants};
use la_arena::ArenaMap;
pub(crate) use limit::apply_trip_limits;
pub(crate) use policy::{unroll_loops, warn_of_rolled_loops};
pub(crate) use rotate::rotate_loops;
pub(crate) use steady::fold_steady_variables;

use crate::flow::{Order, terminator};

/// Loops are searched until their sizes add up to this many times the function's.
const MAX_DEPTH: usize = 32;

pub(crate) struct Loop {
    /// In reverse postorder, so the header comes first.
    blocks: Vec<Block>,
    latches: Vec<Block>,
    members: rustc_hash::FxHashSet<Block>,
}

impl Loop {
    /// Inner loops come before those around them.
    pub(crate) fn all(body: &Body) -> Vec<Loop> {
        let order = Order::new(body);
        let mut latches = ArenaMap::<Block, Vec<Block>>::new();
        order.back_edges(body).for_each(|(from, to)| latches.entry(to).or_default().push(from));
        if latches.values().next().is_none() {
            return Vec::new();
        }
        let predecessors = body.predecessors();
        let mut budget = MAX_DEPTH * body.layout.len();
        let headers = body.layout.iter().rev().filter_map(|&it| Some((it, latches.remove(it)?)));
        headers
            .map(|(header, latches)| Loop::new(header, latches, &predecessors, &order))
            .take_while(|it| {
                budget.checked_sub(it.blocks.len()).map(|left| budget = left).is_some()
            })
            .collect()
    }

    fn new(
        header: Block,
        mut latches: Vec<Block>,
        predecessors: &Predecessors,
        order: &Order,
    ) -> Loop {
        latches.dedup();
        let mut members = rustc_hash::FxHashSet::from_iter([header]);
        let mut pending = latches.clone();
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                pending.extend_from_slice(predecessors.of(block));
            }
        }
        let mut blocks: Vec<_> = members.iter().copied().collect();
        blocks.sort_unstable_by_key(|&block| order.position(block));
        Loop { blocks, latches, members }
    }

    fn header(&self) -> Block {
        self.blocks[0]
    }

    fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    fn insts(&self, body: &Body) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| body[block].insts.iter().copied())
    }

    /// If `block` ends in a choice between staying and leaving, the condition's value that stays.
    fn exit_test(&self, body: &Body, block: Block) -> Option<bool> {
        let branch = &body[terminator(body, block)];
        let (Op::CondBr, &[if_true, if_false]) = (branch.op, &branch.blocks[..]) else {
            return None;
        };
        (self.contains(if_true) != self.contains(if_false)).then(|| self.contains(if_true))
    }

    /// The distinct blocks outside the loop that it can go to.
    fn exits(&self, body: &Body) -> Vec<Block> {
        let successors = self.blocks.iter().flat_map(|&block| body.successors(block));
        let mut exits: Vec<_> = successors.copied().filter(|&it| !self.contains(it)).collect();
        exits.sort_unstable();
        exits.dedup();
        exits
    }

    /// Marks the blocks of a loop that is to be changed, so that those around it wait their turn.
    fn claim(&self, regions: &mut ArenaMap<Block, Block>) {
        regions.extend(self.blocks.iter().map(|&block| (block, self.header())));
    }

    fn is_unclaimed(&self, regions: &ArenaMap<Block, Block>) -> bool {
        !self.blocks.iter().any(|&block| regions.contains_idx(block))
    }

    /// Leaves the header with its phis' entries from outside, and a jump to `target`.
    fn replace_with_jump(&self, body: &mut Body, target: Block) {
        let header = self.header();
        let phis = crate::flow::phis(body, header);
        phis.iter().for_each(|&phi| body[phi].retain_incoming(|from| !self.contains(from)));
        body[header].insts.truncate(phis.len());
        dxil_ir::Builder::new(body, header).br(target);
    }
}
