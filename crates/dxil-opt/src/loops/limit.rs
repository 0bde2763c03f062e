//! HLSL's `[unroll(n)]`, which ends some loops after `n` trips.
//!
//! DXC cuts a loop short only if it is tested at its foot by the time it is unrolled: a `do` loop,
//! or one whose test was simple enough to be moved there. Any other runs to its end. Shaders rely
//! on both, so this looks at a loop as DXC does, after inlining and before folding.

use dxil_ir::{BinOp, Block, Body, Builder, IntPredicate, Op, Predecessors, Type, Value};

use super::Loop;
use crate::flow::{LOOP_HINTS, terminator};

/// The loop property that holds `n`.
const LIMIT: &str = "dx.ext.loop.limit";
/// DXC moves a test of up to 16 instructions, which is about this many operators.
const MAX_OPERATORS: usize = 6;

pub(crate) fn apply_trip_limits(body: &mut Body) -> bool {
    if !body.layout.iter().any(|&block| limit(body, block).is_some()) {
        return false;
    }
    let predecessors = body.predecessors();
    for it in Loop::all(body) {
        let Some((latch, trips)) = it.latches.iter().find_map(|&it| Some((it, limit(body, it)?)))
        else {
            continue;
        };
        if it.exit_test(body, latch).is_some() {
            cut(body, &predecessors, &it, latch, trips - 1);
        } else if has_simple_test(body, &it) && has_work(body, latch) {
            cut(body, &predecessors, &it, it.header(), trips);
        }
        let branch = terminator(body, latch);
        let hint = body[branch].attachments.iter_mut().find(|it| it.kind == LOOP_HINTS);
        hint.into_iter().for_each(|it| it.node = super::policy::unroll_if_possible());
    }
    true
}

fn limit(body: &Body, latch: Block) -> Option<u32> {
    body[terminator(body, latch)].attachment(LOOP_HINTS)?.operands().find_map(|operand| {
        let node = operand.as_node()?;
        (node.str(0)? == LIMIT).then_some(())?;
        node.number(1).filter(|&trips| trips > 0)
    })
}

/// Whether the header is a short test that uses no `&&` or `||`, and no resource but the constant
/// buffers of its own function.
fn has_simple_test(body: &Body, it: &Loop) -> bool {
    let insts = body[it.header()].insts.iter().filter(|&&inst| body[inst].op != Op::Phi);
    let is_handle = |value: &Value| body.ty(*value).as_target().is_some();
    let is_simple = |inst: &Value| {
        let data = &body[*inst];
        let is_logical = data.op == Op::Select && data.ty == Type::I1;
        !is_logical && !is_handle(inst) && !data.args.iter().any(is_handle)
    };
    let computes = |inst: &&Value| {
        matches!(
            body[**inst].op,
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Llvm(_) | Op::Dx(_)
        )
    };
    // The instructions of one operator share their origin.
    let mut operators: Vec<_> = insts.clone().filter(computes).map(|&it| body[it].origin).collect();
    operators.dedup();
    it.exit_test(body, it.header()).is_some()
        && insts.clone().all(is_simple)
        && operators.len() <= MAX_OPERATORS
}

/// DXC loses the hint with a latch that only jumps.
fn has_work(body: &Body, latch: Block) -> bool {
    body[latch].insts.len() > body.phis(latch).count() + 1
}

/// Makes the exit test in `block` stay in the loop at most `passes` times.
fn cut(body: &mut Body, predecessors: &Predecessors, it: &Loop, block: Block, passes: u32) {
    let Some(stays_if) = it.exit_test(body, block) else { return };
    let (header, branch) = (it.header(), terminator(body, block));
    let mut b = Builder { origin: body[branch].origin, ..Builder::new(body, header) };
    let (zero, one, passes) = (b.i32(0), b.i32(1), b.i32(passes));
    let insts = std::mem::take(&mut b.body[header].insts);
    let trip = b.phi(Type::I32, []);
    let (phis, rest) = insts.split_at(insts.partition_point(|&it| b.body[it].op == Op::Phi));
    b.body[header].insts.extend(phis);
    let next = b.binary(BinOp::Add, trip, one);
    let predicate = if stays_if { IntPredicate::Ult } else { IntPredicate::Uge };
    let counted = b.icmp(predicate, trip, passes);
    b.body[header].insts.extend(rest);
    for &from in predecessors.of(header) {
        b.body[trip].add_incoming(from, if it.contains(from) { next } else { zero });
    }

    b.block = block;
    b.body[block].insts.pop();
    let condition = b.body[branch].args[0];
    b.body[branch].args[0] =
        b.binary(if stays_if { BinOp::And } else { BinOp::Or }, condition, counted);
    b.append(branch);
}
