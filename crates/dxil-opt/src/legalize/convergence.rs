//! Removes convergence tokens, once control flow says what they said.
//!
//! DXIL has no tokens: a driver decides from the shape of a loop which lanes run together. A block
//! that ends in `break` is outside its loop's cycle, so lanes that leave on different trips would
//! meet there. An edge back to the header, never taken, keeps the block inside.

use dxil_ir::{
    Block, Body, Builder, Constant, Dx, Flags, Global, IntPredicate, Linkage, Llvm, Op, Rewrite,
    Type, Value,
};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::Emit;

pub(super) fn strip(body: &mut Body) -> bool {
    let has_tokens = |inst: Value| is_token(body[inst].op) || token_of(body, inst).is_some();
    if !body.insts().any(has_tokens) {
        return false;
    }
    if body.insts().any(|inst| is_wave_op(body[inst].op) && loop_token_of(body, inst).is_some()) {
        body.sort_blocks();
        extend_loops(body);
        body.sort_blocks();
    }
    body.rewrite(|b, inst| {
        let data = &mut b.body[inst];
        if data.flags.contains(Flags::CONTROLLED) {
            data.flags.remove(Flags::CONTROLLED);
            data.args.pop();
        }
        if is_token(data.op) { Rewrite::Replace(b.zero(Type::TOKEN)) } else { Rewrite::Keep }
    });
    true
}

fn is_token(op: Op) -> bool {
    matches!(op, Op::Llvm(Llvm::ConvergenceEntry | Llvm::ConvergenceLoop | Llvm::ConvergenceAnchor))
}

/// Whether the result depends on which lanes are active.
fn is_wave_op(op: Op) -> bool {
    match op {
        Op::Dx(Dx::WaveLaneIndex | Dx::WaveLaneCount) => false,
        Op::Dx(Dx::WaveOp) => true,
        Op::Dx(it) => {
            ["llvm.dx.wave.", "llvm.dx.quad."].iter().any(|p| it.info().name.starts_with(p))
        }
        _ => false,
    }
}

fn token_of(body: &Body, inst: Value) -> Option<Value> {
    body[inst].args.last().copied().filter(|_| body[inst].flags.contains(Flags::CONTROLLED))
}

fn loop_token_of(body: &Body, inst: Value) -> Option<Value> {
    token_of(body, inst).filter(|&token| body[token].op == Op::Llvm(Llvm::ConvergenceLoop))
}

/// Goes backwards, so that it knows every use of a token on reaching it, and extends inner loops
/// before outer ones.
fn extend_loops(body: &mut Body) {
    let order = body.layout.clone();
    let positions: ArenaMap<Block, usize> = order.iter().copied().zip(0..).collect();
    let old = body.predecessors();
    let mut predecessors: ArenaMap<Block, Vec<Block>> =
        order.iter().map(|&block| (block, old.of(block).to_vec())).collect();
    let mut uses: FxHashMap<Value, Vec<Block>> = FxHashMap::default();
    for &block in order.iter().rev() {
        for inst in body[block].insts.clone().into_iter().rev() {
            let users = uses.remove(&inst);
            if let Some(token) = loop_token_of(body, inst)
                && (users.is_some() || is_wave_op(body[inst].op))
            {
                uses.entry(token).or_default().push(block);
            }
            let is_latch = |it: &Block| positions.get(*it).is_none_or(|&it| it >= positions[block]);
            if let Some(users) = users
                && old.of(block).iter().any(is_latch)
            {
                let latches = predecessors[block].iter().copied().filter(is_latch).collect();
                extend_loop(body, &mut predecessors, block, latches, &users);
            }
        }
    }
}

fn extend_loop(
    body: &mut Body,
    predecessors: &mut ArenaMap<Block, Vec<Block>>,
    header: Block,
    mut pending: Vec<Block>,
    users: &[Block],
) {
    let mut inside = FxHashSet::from_iter([header]);
    for &user in users {
        while let Some(block) = pending.pop() {
            if inside.insert(block) {
                pending.extend(&predecessors[block]);
            }
        }
        if inside.contains(&user) {
            continue;
        }
        let rest = add_back_edge(body, user, header);
        for &successor in body.successors(rest) {
            predecessors[successor].iter_mut().filter(|it| **it == user).for_each(|it| *it = rest);
        }
        predecessors.insert(rest, vec![user]);
        predecessors[header].push(user);
        pending.push(user);
    }
}

/// Returns the new block that has the old terminator.
fn add_back_edge(body: &mut Body, block: Block, header: Block) -> Block {
    let rest = body.add_block();
    let terminator = body[block].insts.pop().expect("a block has a terminator");
    body[rest].insts.push(terminator);
    for successor in body.successors(rest).to_vec() {
        body.rename_predecessor(successor, block, rest);
    }
    for phi in body.phis(header).collect::<Vec<_>>() {
        body[phi].add_incoming(block, phi);
    }
    let mut b = Builder::new(body, block);
    b.origin = b.body[terminator].origin;
    let leaves = b.inst(Op::Llvm(Llvm::Break), Type::I1, &[]);
    b.cond_br(leaves, rest, header);
    rest
}

/// Reads each break condition from a constant array, as DXC does, and returns that array.
pub(super) fn load_break_conditions(body: &mut Body) -> Global {
    let ty = Type::array(Type::I32, 1);
    let global = Global {
        linkage: Linkage::Internal,
        is_constant: true,
        initializer: Some(Constant::zero(ty)),
        ..Global::new("dx.break.cond".into(), ty)
    };
    body.rewrite(|b, inst| {
        if b.body[inst].op != Op::Llvm(Llvm::Break) {
            return Rewrite::Keep;
        }
        let (array, zero) = (b.constant(global.address()), b.i32(0));
        let pointer = b.gep(ty, array, &[zero, zero]);
        let word = b.inst(Op::Load { align: 4 }, Type::I32, &[pointer]);
        // Otherwise one condition would decide the next.
        b.body[word].flags = Flags::VOLATILE;
        Rewrite::Replace(b.compare(IntPredicate::Eq, word, 0))
    });
    global
}
