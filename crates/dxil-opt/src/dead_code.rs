//! Removing instructions that nothing needs.

use dxil_ir::{Body, Effects, Llvm, Op, Rewrite, Value};
use smallvec::{SmallVec, smallvec};

/// Keeps what writes, and all that it depends on. Dead cycles of phis go too.
pub(crate) fn remove_dead_code(body: &mut Body) -> bool {
    let index = |value: Value| value.into_raw().into_u32() as usize;
    let mut live: SmallVec<[bool; 256]> = smallvec![false; body.value_count()];
    let mut pending = SmallVec::<[Value; 64]>::new();
    for root in body.insts().filter(|&inst| body.effects(inst).contains(Effects::WRITES)) {
        live[index(root)] = true;
        pending.push(root);
        while let Some(user) = pending.pop() {
            for &arg in &body[user].args {
                if !std::mem::replace(&mut live[index(arg)], true) {
                    pending.push(arg);
                }
            }
        }
    }
    let mut changed = false;
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let insts = &mut body[block].insts;
        let before = insts.len();
        insts.retain(|&inst| live[index(inst)]);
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
