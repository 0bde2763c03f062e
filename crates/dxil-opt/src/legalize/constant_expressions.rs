//! Turns constant expressions into instructions, so that other passes know only one form.

use dxil_ir::{Body, Builder, ConstExpr, ConstKind, Constant, Op, Value};
use rustc_hash::FxHashMap;

use super::{Fallible, parts::Values};

/// The instructions go to the entry block, which dominates every use, those in phis too.
pub(super) fn unfold(body: &mut Body) -> Fallible<bool> {
    let users: Vec<Value> = body.insts().collect();
    let entry = body.entry();
    let old = std::mem::take(&mut body[entry].insts);
    let mut b = Builder::new(body, entry);
    let mut unfolded = FxHashMap::default();
    for user in users {
        for index in 0..b.body[user].args.len() {
            let arg = b.body[user].args[index];
            if let Some(constant @ Constant { kind: ConstKind::Expr(_), .. }) =
                b.body.as_constant(arg).cloned()
            {
                b.origin = b.body[user].origin;
                let value = *unfolded.entry(arg).or_insert_with(|| build(&mut b, &constant));
                b.body[user].args[index] = value;
            }
        }
    }
    body[entry].insts.extend(old);
    Ok(true)
}

fn build(b: &mut Builder<'_>, constant: &Constant) -> Value {
    let ConstKind::Expr(expression) = &constant.kind else { return b.constant(constant.clone()) };
    let args: Values = constant.children().map(|child| build(b, child)).collect();
    match **expression {
        ConstExpr::Cast(op, _) => b.inst(Op::Cast(op), constant.ty, &args),
        ConstExpr::Gep { source, flags, .. } => {
            let gep = b.inst(Op::Gep(source), constant.ty, &args);
            b.body[gep].flags = flags;
            gep
        }
    }
}
