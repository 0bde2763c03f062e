//! Passes that reshape control flow. Each takes and leaves blocks in reverse postorder.

mod branches;
mod bypass;
mod flatten;
mod hoist;
mod merge;
mod reducible;
mod sink;
mod thread;

pub(crate) use branches::{simplify_branches, skip_empty_arms};
pub(crate) use bypass::bypass_empty_blocks;
use dxil_ir::{Block, Body, Builder, Op, Table, Value};
pub(crate) use flatten::flatten;
pub(crate) use hoist::hoist_common_code;
pub(crate) use merge::merge_blocks;
pub(crate) use reducible::make_reducible;
use rustc_hash::FxHashMap;
pub(crate) use sink::sink_common_code;
pub(crate) use thread::thread_jumps;

/// The attachment of a loop's back edge that holds its hints.
pub(crate) const LOOP_HINTS: &str = "llvm.loop";

/// Each block's place in reverse postorder, which tells back edges from the others.
pub(crate) struct Order(Table<Block, u32>);

impl Order {
    pub(crate) fn new(body: &Body) -> Order {
        let mut positions = body.block_table(u32::MAX);
        body.layout.iter().zip(0..).for_each(|(&block, position)| positions[block] = position);
        Order(positions)
    }

    pub(crate) fn position(&self, block: Block) -> u32 {
        self.0[block]
    }

    pub(crate) fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.0[to] <= self.0[from]
    }

    pub(crate) fn back_edges(&self, body: &Body) -> impl Iterator<Item = (Block, Block)> {
        let edges = |&from: &Block| body.successors(from).iter().map(move |&to| (from, to));
        body.layout.iter().flat_map(edges).filter(|&(from, to)| self.is_back_edge(from, to))
    }
}

pub(crate) fn has_loops(body: &Body) -> bool {
    body.layout.len() > 1 && Order::new(body).back_edges(body).next().is_some()
}

pub(crate) fn terminator(body: &Body, block: Block) -> Value {
    body.terminator(block).expect("a block ends with a terminator")
}

/// Turns a branch into a jump. Phis are not told.
pub(crate) fn make_jump(body: &mut Body, branch: Value, target: Block) {
    let data = &mut body[branch];
    data.op = Op::Br;
    data.args.clear();
    data.blocks.clear();
    data.blocks.push(target);
    data.attachments.retain(|it| it.kind == LOOP_HINTS);
}

/// Sends the edges from `block` to `old` to `new` instead. Phis are not told.
pub(crate) fn redirect(body: &mut Body, block: Block, old: Block, new: Block) {
    let branch = terminator(body, block);
    body[branch].blocks.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
}

/// Puts an empty block on the edges from `from` to `to`, and returns it.
pub(crate) fn split_edge(body: &mut Body, from: Block, to: Block) -> Block {
    let (block, origin) = (body.add_block(), body[terminator(body, from)].origin);
    Builder { origin, ..Builder::new(body, block) }.br(to);
    redirect(body, from, to, block);
    body.rename_predecessor(to, from, block);
    block
}

/// Gives `sources` their own copy of `block`, which goes on to `target` if that is known. Only phis
/// may use the block's values outside it.
pub(crate) fn copy_block(
    body: &mut Body,
    block: Block,
    sources: &[Block],
    target: Option<Block>,
) -> Block {
    let copy = body.add_block();
    let mut copies = FxHashMap::default();
    for inst in body[block].insts.clone() {
        let mut data = body[inst].clone();
        if data.op == Op::Phi {
            data.retain_incoming(|from| sources.contains(&from));
            body[inst].retain_incoming(|from| !sources.contains(&from));
        } else {
            data.args.iter_mut().for_each(|arg| *arg = *copies.get(arg).unwrap_or(arg));
        }
        let value = body.add_value(data);
        copies.insert(inst, value);
        body[copy].insts.push(value);
    }
    if let Some(target) = target {
        make_jump(body, terminator(body, copy), target);
    }
    for edge in 0..body.successors(copy).len() {
        for phi in phis(body, body.successors(copy)[edge]) {
            let value = incoming(body, phi, block);
            body[phi].add_incoming(copy, *copies.get(&value).unwrap_or(&value));
        }
    }
    sources.iter().for_each(|&source| redirect(body, source, block, copy));
    copy
}

/// What a phi yields after the edge from `block`.
pub(crate) fn incoming(body: &Body, phi: Value, block: Block) -> Value {
    let entry = body[phi].incoming().find(|&(from, _)| from == block);
    entry.expect("a phi has an entry for each predecessor").1
}

pub(crate) fn phis(body: &Body, block: Block) -> smallvec::SmallVec<[Value; 8]> {
    body.phis(block).collect()
}

/// How many edges lead to each block.
pub(crate) fn edges_in(body: &Body) -> Table<Block, u32> {
    let mut counts = body.block_table(0);
    for &block in &body.layout {
        body.successors(block).iter().for_each(|&successor| counts[successor] += 1);
    }
    counts
}

/// The block of each instruction. For any other value it is the entry.
pub(crate) fn homes(body: &Body) -> Table<Value, Block> {
    let mut homes = body.value_table(body.entry());
    for &block in &body.layout {
        body[block].insts.iter().for_each(|&inst| homes[inst] = block);
    }
    homes
}

/// How often each value is an operand.
pub(crate) fn use_counts(body: &Body) -> Table<Value, u32> {
    let mut counts = body.value_table(0);
    body.insts().for_each(|inst| body[inst].args.iter().for_each(|&arg| counts[arg] += 1));
    counts
}

/// Where a conditional branch or a switch goes when its condition has these bits.
pub(crate) fn branch_target(body: &Body, branch: &dxil_ir::ValueData, bits: u128) -> Block {
    if branch.op == Op::CondBr {
        return branch.blocks[usize::from(bits == 0)];
    }
    let case = branch.incoming().skip(1).find(|&(_, case)| body.as_int(case) == Some(bits));
    case.map_or(branch.blocks[0], |(target, _)| target)
}
