//! Drops what only informs an optimiser or a debugger.

use dxil_ir::{Body, Llvm, Op, Rewrite, Type};

use super::Fallible;

pub(super) fn is_hint(op: Op) -> bool {
    use Llvm::*;
    matches!(
        op,
        Op::Debug(_)
            | Op::Llvm(LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | Assume)
            | Op::Llvm(NoAliasScopeDecl | DbgDeclare | DbgValue | DoNothing)
            | Op::Llvm(PtrAnnotation | Expect)
    )
}

pub(super) fn drop(body: &mut Body) -> Fallible<bool> {
    body.rewrite(|b, inst| match (b.body[inst].op, b.ty(inst)) {
        (Op::Llvm(Llvm::PtrAnnotation | Llvm::Expect), _) => Rewrite::Replace(b.body[inst].args[0]),
        (Op::Freeze, ty) if ty.is_ptr() => Rewrite::Replace(b.body[inst].args[0]),
        (op, _) if !is_hint(op) => Rewrite::Keep,
        (_, ty) if ty == Type::VOID => Rewrite::Remove,
        (_, ty) => Rewrite::Replace(b.undef(ty)),
    });
    Ok(true)
}
