//! Tidying that several passes need, and the last check of what remains.

use dxil_ir::{Body, Diagnostic, Effects, Op, Value};

use super::Fallible;

/// Removes instructions that nothing uses. Dead cycles are left to the optimiser.
pub(super) fn remove_unused(body: &mut Body) {
    let mut uses = crate::flow::use_counts(body);
    for position in (0..body.layout.len()).rev() {
        let block = body.layout[position];
        let mut insts = std::mem::take(&mut body[block].insts);
        insts.reverse();
        insts.retain(|&inst| {
            let used = uses[inst] > 0 || body.effects(inst).contains(Effects::WRITES);
            if !used {
                body[inst].args.iter().for_each(|&arg| uses[arg] -= 1);
            }
            used
        });
        insts.reverse();
        body[block].insts = insts;
    }
}

/// Moves every alloca to the top of the entry block, after `new` ones that are in no block yet.
pub(super) fn hoist_allocas(body: &mut Body, mut new: Vec<Value>) {
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        let mut insts = std::mem::take(&mut body[block].insts);
        new.extend(insts.extract_if(.., |inst| matches!(body[*inst].op, Op::Alloca { .. })));
        body[block].insts = insts;
    }
    let entry = body.entry();
    body[entry].insts.splice(..0, new);
}

/// Reports instructions that DXIL lacks and that nothing can stand in for.
pub(super) fn reject_forbidden(body: &mut Body) -> Fallible<bool> {
    use dxil_ir::CastOp::{AddrSpaceCast, IntToPtr, PtrToInt};
    remove_unused(body);
    for inst in body.insts() {
        let message = match body[inst].op {
            Op::Fence(_) => "DXIL has no `fence`: use a barrier intrinsic".to_owned(),
            Op::Cast(op @ (PtrToInt | IntToPtr | AddrSpaceCast)) => {
                format!("DXIL has no `{}`: its pointers are not numbers", op.keyword())
            }
            Op::Llvm(it) if !it.info().lanewise => format!("`{}` needs a vector", it.info().name),
            _ => continue,
        };
        return Err(Diagnostic::error(body[inst].origin, message));
    }
    Ok(true)
}
