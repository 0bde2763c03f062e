//! Replacing convergence tokens with control flow that says the same.

use dxil_ir::{
    Block, Body, Constant, Diagnostic, Dx, Flags, Function, IntPredicate, Llvm, LoopForest, Op,
    Rewrite, Type, Value,
};
use la_arena::ArenaMap;

use super::{
    communicates, false_edges::add_false_back_edges, has_variable_index, is_wave_op, loops_with,
};
use crate::{Runner, flow};

/// Removes the tokens of a function whose callees have been inlined, and makes its loops keep what
/// must stay in them. It comes before any folding.
pub fn resolve_tokens(
    function: &mut Function,
    runner: &mut Runner<'_>,
) -> Result<bool, Diagnostic> {
    let has_token =
        |body: &Body, inst: Value| body.ty(inst) == Type::TOKEN || body[inst].token().is_some();
    let has_tokens = function.body.insts().any(|inst| has_token(&function.body, inst));
    if has_tokens {
        check_tokens(function)?;
    }
    let (body, constant_operands) = (&mut function.body, runner.constant_operands);
    let is_tied_to_trip = |body: &Body, inst: Value| {
        let is_variable = |&operand: &Value| body.as_constant(operand).is_none();
        communicates(body, inst)
            || has_variable_index(body, inst)
            || matches!(body[inst].op, Op::Dx(_))
                && constant_operands(body, inst).iter().any(is_variable)
    };
    body.sort_blocks();
    let extends = flow::has_loops(body) && body.insts().any(|inst| is_tied_to_trip(body, inst));
    if extends {
        runner.try_run("reducible", function, flow::make_reducible)?;
    }
    Ok(runner.run("convergence", function, |Function { body, .. }| {
        if extends {
            let last_uses = last_uses_outside_cycles(body);
            let more = |header| last_uses.get(header).map_or(&[][..], Vec::as_slice);
            let loops = LoopForest::extended(body, &body.predecessors(), more);
            mark_escaped_indices(body, &loops);
            add_false_back_edges(body, &loops, &loops_with(body, &loops, is_tied_to_trip));
        }
        if has_tokens {
            remove_tokens(body);
        }
        extends || has_tokens
    }))
}

fn check_tokens(function: &Function) -> Result<(), Diagnostic> {
    let body = &function.body;
    let is_undefined = |token| body.as_constant(token).is_some_and(Constant::is_undefined);
    let is_stray =
        |&inst: &Value| body[inst].token().is_some_and(is_undefined) && is_wave_op(body[inst].op);
    let Some(inst) = body.insts().find(is_stray) else { return Ok(()) };
    let message = "the convergence token of this wave operation is undefined";
    let note = "LLVM has deleted the loop that chose its lanes; make the IR at `-O0`";
    Err(Diagnostic::error(function.place(inst), message).with_note(None, note))
}

/// For each header, the blocks outside its cycle that use its token. Each now ends with that use.
fn last_uses_outside_cycles(body: &mut Body) -> ArenaMap<Block, Vec<Block>> {
    let cycles = LoopForest::new(body, &body.predecessors());
    let mut headers = ArenaMap::new();
    for &header in cycles.headers() {
        let hearts = body[header].insts.iter().filter(|&&it| is_heart(body, it));
        headers.extend(hearts.map(|&heart| (heart, header)));
    }
    let mut uses = ArenaMap::<Block, Vec<Block>>::new();
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        // Backwards, so that each split leaves the earlier instructions where they are.
        let mut ends: Vec<(Block, Block)> = Vec::new();
        for index in (0..body[block].insts.len()).rev() {
            let Some(header) = loop_of(body, &headers, body[block].insts[index]) else { continue };
            if !cycles.contains(header, block) && ends.iter().all(|&(it, _)| it != header) {
                let rest = body.split_block(block, index + 1);
                ends.iter_mut().filter(|it| it.1 == block).for_each(|it| it.1 = rest);
                ends.push((header, block));
            }
        }
        ends.into_iter().for_each(|(header, end)| uses.entry(header).or_default().push(end));
    }
    body.sort_blocks();
    uses
}

fn is_heart(body: &Body, inst: Value) -> bool {
    body[inst].op == Op::Llvm(Llvm::ConvergenceLoop)
}

/// The loop that the token of `inst` names. A loop that never goes round stands for its parent.
fn loop_of(body: &Body, headers: &ArenaMap<Value, Block>, inst: Value) -> Option<Block> {
    let mut tokens = std::iter::successors(body[inst].token(), |&token| body[token].token());
    tokens.find_map(|token| headers.get(token).copied())
}

/// An index that a loop made uniform is so for one trip only, and LLVM moves its uses past the end
/// of the loop, where no token ties them. There it must count as non-uniform.
fn mark_escaped_indices(body: &mut Body, loops: &LoopForest) {
    // The loop in which each value is the same for all lanes.
    let mut uniform_in = ArenaMap::<Value, Block>::new();
    body.rewrite(|b, inst| {
        let data = &b.body[inst];
        let inherited = data.args.iter().find_map(|&arg| uniform_in.get(arg).copied());
        match (data.op, inherited) {
            (op, _) if is_wave_op(op) => {
                uniform_in.extend(loops.innermost(b.block).map(|it| (inst, it)))
            }
            (_, None) => {}
            (Op::Phi, _) if data.args.len() > 1 => {}
            // LLVM takes either side of an equality for the other.
            (Op::ICmp(IntPredicate::Eq | IntPredicate::Ne), Some(header)) => {
                let variables = data.args.iter().filter(|&&it| b.body.as_constant(it).is_none());
                uniform_in.extend(variables.map(|&it| (it, header)));
            }
            (Op::Dx(op), Some(header)) if let Some(position) = index_position(op) => {
                if !loops.contains(header, b.block) {
                    let index = data.args[position];
                    b.body[inst].args[position] =
                        b.inst(Op::Dx(Dx::NonUniformIndex), Type::I32, &[index]);
                }
            }
            (_, Some(header)) => _ = uniform_in.insert(inst, header),
        }
        Rewrite::Keep
    });
}

/// Where an intrinsic that creates a handle has its index.
fn index_position(op: Dx) -> Option<usize> {
    match op {
        Dx::HandleFromBinding | Dx::HandleFromImplicitBinding => Some(3),
        Dx::HandleFromHeap => Some(0),
        _ => None,
    }
}

fn remove_tokens(body: &mut Body) {
    use Llvm::*;
    body.rewrite(|b, inst| {
        let data = &mut b.body[inst];
        if data.flags.contains(Flags::CONTROLLED) {
            data.flags.remove(Flags::CONTROLLED);
            data.args.pop();
        }
        match data.op {
            Op::Llvm(ConvergenceEnd) => Rewrite::Remove,
            Op::Llvm(ConvergenceEntry | ConvergenceLoop | ConvergenceAnchor) => {
                Rewrite::Replace(b.zero(Type::TOKEN))
            }
            _ => Rewrite::Keep,
        }
    });
}
