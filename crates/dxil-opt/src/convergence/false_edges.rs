//! Back edges that are never taken, and keep the code before a loop's exits inside the loop.

use dxil_ir::{
    Block, Body, Builder, Constant, Global, IntPredicate, Linkage, Llvm, LoopForest, Op,
    Predecessors, Rewrite, Table, Type, Value,
};
use la_arena::ArenaMap;
use rustc_hash::FxHashSet;

use super::{communicates, false_back_edge, has_variable_index, loops_with};
use crate::flow::{make_jump, phis, split_edge, terminator};

/// Puts one on each way out of each loop that is `chosen`. The test in a loop's header or in its only
/// latch needs none, since that block is in the loop for as long as there is a loop.
pub(super) fn add_false_back_edges(
    body: &mut Body,
    loops: &LoopForest,
    chosen: &Table<Block, bool>,
) {
    let predecessors = body.predecessors();
    let is_fixed = |header: Block, block: Block| {
        let mut latches = predecessors.of(header).iter().filter(|&&it| loops.contains(header, it));
        block == header || latches.all(|&it| it == block)
    };
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let mut targets = body.successors(block).to_vec();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            let left = loops.around(block).take_while(|&it| !loops.contains(it, target));
            let mut from = block;
            for header in left.filter(|&it| chosen[it] && !is_fixed(it, block)) {
                from = add_false_back_edge(body, from, target, header);
            }
        }
    }
    body.sort_blocks();
}

/// Returns the block that now stands between `from` and `to`.
fn add_false_back_edge(body: &mut Body, from: Block, to: Block, header: Block) -> Block {
    let block = split_edge(body, from, to);
    phis(body, header).into_iter().for_each(|phi| body[phi].add_incoming(block, phi));
    let jump = body[block].insts.remove(0);
    let mut b = Builder { origin: body[jump].origin, ..Builder::new(body, block) };
    let leaves = b.inst(Op::Llvm(Llvm::Break), Type::I1, &[]);
    b.cond_br(leaves, to, header);
    block
}

/// Removes the false back edges without which a loop would lose nothing but arithmetic.
pub(crate) fn drop_idle_back_edges(body: &mut Body) -> bool {
    let has_edge = |&block: &Block| false_back_edge(body, block).is_some();
    let ends: Vec<_> = body.layout.iter().copied().filter(has_edge).collect();
    if ends.is_empty() {
        return false;
    }
    let predecessors = body.predecessors();
    let loops = LoopForest::new(body, &predecessors);
    let is_communicating = loops_with(body, &loops, communicates);
    let mut by_loop = ArenaMap::<Block, Vec<Block>>::new();
    let mut changed = false;
    for end in ends {
        match loops.innermost(end) {
            Some(header) => by_loop.entry(header).or_default().push(end),
            None => changed |= drop_edge(body, end),
        }
    }
    for &header in loops.headers().iter().rev() {
        let Some(ends) = by_loop.get(header) else { continue };
        let cycle = true_cycle(body, &loops, &predecessors, header);
        let is_work = if is_communicating[header] { is_work } else { has_variable_index };
        let mut seen = FxHashSet::default();
        for &end in ends {
            let mut holds_work = false;
            let mut pending = vec![end];
            // What an earlier edge keeps in the loop needs no other.
            while let Some(block) = pending.pop() {
                if cycle.contains(&header) && !cycle.contains(&block) && seen.insert(block) {
                    holds_work |= body[block].insts.iter().any(|&inst| is_work(body, inst));
                    pending.extend(predecessors.of(block));
                }
            }
            changed |= !holds_work && drop_edge(body, end);
        }
    }
    if changed {
        body.sort_blocks();
    }
    changed
}

/// The blocks that would be in the loop without its false back edges.
fn true_cycle(
    body: &Body,
    loops: &LoopForest,
    predecessors: &Predecessors,
    header: Block,
) -> FxHashSet<Block> {
    let (mut cycle, mut pending) = (FxHashSet::default(), vec![header]);
    while let Some(block) = pending.pop() {
        for &from in predecessors.of(block).iter().filter(|&&it| loops.contains(header, it)) {
            let is_false = loops.innermost(from) == Some(header)
                && false_back_edge(body, from).is_some_and(|(_, back)| back == block);
            // An inner loop's edge may be gone already.
            let is_there = body.successors(from).contains(&block);
            if !is_false && is_there && cycle.insert(from) && from != header {
                pending.push(from);
            }
        }
    }
    cycle
}

/// Whether it can matter when `inst` runs, or with which other lanes.
fn is_work(body: &Body, inst: Value) -> bool {
    let data = &body[inst];
    let has_effects = !body.effects(inst).is_empty()
        && !data.op.is_terminator()
        && data.op != Op::Llvm(Llvm::Break);
    has_effects || data.args.iter().any(|&arg| body.ty(arg).as_target().is_some())
}

fn drop_edge(body: &mut Body, block: Block) -> bool {
    let Some((onward, back)) = false_back_edge(body, block) else { return false };
    let branch = terminator(body, block);
    let condition = body[branch].args[0];
    body[block].insts.retain(|&inst| inst != condition);
    make_jump(body, branch, onward);
    if back != onward {
        phis(body, back).into_iter().for_each(|phi| body[phi].retain_incoming(|it| it != block));
    }
    true
}

/// Reads each false edge's condition from a constant array, as DXC does, and returns that array.
pub(crate) fn load_break_conditions(body: &mut Body) -> Option<Global> {
    let is_break = |body: &Body, inst: Value| body[inst].op == Op::Llvm(Llvm::Break);
    (body.layout.len() > 1 && body.insts().any(|inst| is_break(body, inst))).then_some(())?;
    let ty = Type::array(Type::I32, 1);
    let global = Global {
        linkage: Linkage::Internal,
        is_constant: true,
        initializer: Some(Constant::zero(ty)),
        ..Global::new("dx.break.cond".into(), ty)
    };
    body.rewrite(|b, inst| {
        if !is_break(b.body, inst) {
            return Rewrite::Keep;
        }
        let (array, zero) = (b.constant(global.address()), b.i32(0));
        let pointer = b.gep(ty, array, &[zero, zero]);
        let word = b.load(Type::I32, pointer);
        Rewrite::Replace(b.icmp(IntPredicate::Eq, word, zero))
    });
    Some(global)
}
