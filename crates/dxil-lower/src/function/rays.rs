//! What ray tracing asks of control flow.

use dxil_ir::{Builder, Function, Op as IrOp, Rewrite};
use dxil_spec::{Op, ShaderModel, op::Attributes};
use rustc_hash::FxHashSet;

use crate::ops;

/// Ends a block with `unreachable` right after an op that doesn't return, where drivers expect it.
pub(super) fn end_blocks(function: &mut Function) -> bool {
    let (body, mut has_changed) = (&mut function.body, false);
    for block in body.layout.clone() {
        let stops = |&inst: &_| {
            ops::as_op(body, inst).is_some_and(|(op, _)| {
                op.attributes(ShaderModel::LATEST).contains(Attributes::NO_RETURN)
            })
        };
        let Some(last) = body[block].insts.iter().position(stops) else { continue };
        let origin = body[body[block].insts[last]].origin;
        body.split_block(block, last + 1);
        body[block].insts.truncate(last + 1);
        Builder { origin, ..Builder::new(body, block) }.terminate(IrOp::Unreachable, &[], &[]);
        has_changed = true;
    }
    if has_changed {
        body.sort_blocks();
    }
    has_changed
}

/// A query that nothing uses would still ask the device for ray tracing.
pub(super) fn drop_unused_queries(function: &mut Function) -> bool {
    let body = &mut function.body;
    let is_query = |&inst: &_| {
        matches!(ops::as_op(body, inst), Some((Op::AllocateRayQuery | Op::AllocateRayQuery2, _)))
    };
    let mut unused: FxHashSet<_> = body.insts().filter(is_query).collect();
    if !unused.is_empty() {
        body.insts().flat_map(|inst| &body[inst].args).for_each(|arg| _ = unused.remove(arg));
    }
    if !unused.is_empty() {
        body.rewrite(
            |_, inst| if unused.contains(&inst) { Rewrite::Remove } else { Rewrite::Keep },
        );
    }
    !unused.is_empty()
}
