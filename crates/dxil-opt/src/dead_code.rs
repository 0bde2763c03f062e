//! Removing instructions that nothing needs.

use dxil_ir::{Body, Effects, Llvm, Op, Rewrite, ValueData};

/// Keeps what writes, and all that it depends on. Dead cycles of phis go too.
///
/// Blocks must be in reverse postorder: going backwards, only a phi can need what was passed already.
pub(crate) fn remove_dead_code(body: &mut Body) -> bool {
    let mut live = body.value_table(false);
    let mut pending = Vec::new();
    let mut passed_any = false;
    for &block in body.layout.iter().rev() {
        for &inst in body[block].insts.iter().rev() {
            if !live[inst] && !body.effects(inst).contains(Effects::WRITES) {
                passed_any = true;
                continue;
            }
            live[inst] = true;
            match &body[inst] {
                ValueData { op: Op::Phi, args, .. } => pending.extend_from_slice(args),
                ValueData { args, .. } => args.iter().for_each(|&arg| live[arg] = true),
            }
        }
    }
    if !passed_any {
        return false;
    }
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value], true) {
            pending.extend_from_slice(&body[value].args);
        }
    }
    let mut changed = false;
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let insts = &mut body[block].insts;
        let before = insts.len();
        insts.retain(|&inst| live[inst]);
        changed |= insts.len() != before;
    }
    changed
}

/// Whether `op` only tells LLVM something that no pass here uses.
pub(crate) fn is_marker(op: Op) -> bool {
    use Llvm::*;
    matches!(
        op,
        Op::Debug(_)
            | Op::Llvm(LifetimeStart | LifetimeEnd | Assume | NoAliasScopeDecl | DoNothing)
            | Op::Llvm(InvariantStart | InvariantEnd)
            | Op::Llvm(DbgDeclare | DbgValue | PtrAnnotation | Expect)
    )
}

pub(crate) fn remove_markers(body: &mut Body) -> bool {
    let mut changed = false;
    body.rewrite(|b, inst| {
        let data = &b.body[inst];
        changed |= is_marker(data.op);
        match data.op {
            Op::Llvm(Llvm::PtrAnnotation | Llvm::Expect) => Rewrite::Replace(data.args[0]),
            op if is_marker(op) => Rewrite::Remove,
            _ => Rewrite::Keep,
        }
    });
    changed
}
