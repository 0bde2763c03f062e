//! Which lanes run an instruction together.
//!
//! Control flow alone says so. **Lanes run a block together if they reach it in the same trip of
//! each natural loop around it.** So a pass may reshape control flow as it likes, provided that it
//! keeps each convergent instruction in its loops, runs it for the same lanes, and copies it only
//! for another trip.
//!
//! A source loop holds more than its cycle: the code before a `break` never goes round. Tokens say
//! how far the loop reaches, and [`resolve_tokens`] says the same in control flow. Where it can matter
//! on which trip something runs, each way out gets a *false back edge*, on a condition that no pass
//! can decide. After that no folding or threading can take a block out of the loop. When those are
//! done, [`drop_idle_back_edges`] removes the edges that turned out to hold nothing.

mod false_edges;
mod tokens;

use dxil_ir::{Block, Body, Dx, Effects, Llvm, LoopForest, Op, Table, Value};
pub(crate) use false_edges::{drop_idle_back_edges, load_break_conditions};
pub use tokens::resolve_tokens;

use crate::flow::terminator;

/// Where `block` always goes, and where its false back edge leads, if it has one.
pub(crate) fn false_back_edge(body: &Body, block: Block) -> Option<(Block, Block)> {
    let branch = &body[terminator(body, block)];
    (branch.op == Op::CondBr && body[branch.args[0]].op == Op::Llvm(Llvm::Break))
        .then(|| (branch.blocks[0], branch.blocks[1]))
}

/// Whether a lane can learn from `inst` what the others are doing, and so wait for its turn.
///
/// A derivative doesn't count: it is defined only where a whole quad takes the same way.
fn communicates(body: &Body, inst: Value) -> bool {
    const ATOMIC_OPCODES: [u32; 2] = [78, 79];
    let data = &body[inst];
    match data.op {
        Op::Call(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => true,
        Op::Dx(Dx::Atomic | Dx::AtomicCmpXchg | Dx::ResourceAtomic | Dx::ResourceCmpXchg) => true,
        Op::Dx(Dx::InterlockedAdd | Dx::InterlockedOr) => true,
        Op::Dx(Dx::WriteOp) => {
            body.as_u32(data.args[0]).is_some_and(|it| ATOMIC_OPCODES.contains(&it))
        }
        op @ Op::Dx(it) => {
            is_wave_op(op) || it.info().effects.contains(Effects::CONVERGENT | Effects::WRITES)
        }
        _ => false,
    }
}

/// Whether `inst` creates a handle from an index that must be the same in all lanes. A loop's counter
/// is that for one trip, and not once lanes that left on different trips have met.
pub(crate) fn has_variable_index(body: &Body, inst: Value) -> bool {
    let is_variable = |&arg: &Value| {
        body.as_constant(arg).is_none() && body[arg].op != Op::Dx(Dx::NonUniformIndex)
    };
    let data = &body[inst];
    matches!(data.op, Op::Dx(_))
        && data.ty.as_target().is_some()
        && data.call_args().iter().any(is_variable)
}

/// Whether the result depends on which lanes are active.
pub(crate) fn is_wave_op(op: Op) -> bool {
    match op {
        Op::Dx(Dx::WaveLaneIndex) => false,
        Op::Dx(Dx::WaveOp) => true,
        Op::Dx(it) if it.info().effects.contains(Effects::CONVERGENT) => {
            ["llvm.dx.wave.", "llvm.dx.quad."].iter().any(|name| it.info().name.starts_with(name))
        }
        _ => false,
    }
}

/// Marks the header of each loop that holds such an instruction.
fn loops_with(
    body: &Body,
    loops: &LoopForest,
    is_such: impl Fn(&Body, Value) -> bool,
) -> Table<Block, bool> {
    let mut found = body.block_table(false);
    for &block in body.layout.iter().rev() {
        let Some(header) = loops.innermost(block) else { continue };
        found[header] = found[header] || body[block].insts.iter().any(|&it| is_such(body, it));
        if let Some(parent) = loops.parent(header) {
            found[parent] |= found[header];
        }
    }
    found
}
