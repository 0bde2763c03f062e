//! Variables that a loop would change only if they had changed already.

use dxil_ir::{Body, Op, Symbols, Value};

use super::{Loop, trips};

/// Replaces them with their first values.
pub(crate) fn fold_steady_variables(
    body: &mut Body,
    symbols: &dyn Symbols,
    loops: &[Loop],
) -> bool {
    let mut steady = Vec::new();
    for it in loops {
        // Counters are many, and never steady.
        let is_candidate = |&phi: &Value| {
            body.ty(phi).is_int()
                && body[phi].incoming().all(|(from, value)| match it.contains(from) {
                    true => body[value].op != Op::Binary(dxil_ir::BinOp::Add),
                    false => body.as_constant(value).is_some(),
                })
        };
        let candidates: Vec<_> = body.phis(it.header()).filter(is_candidate).collect();
        if !candidates.is_empty() {
            steady.extend(trips::steady_phis(body, symbols, it, &candidates));
        }
    }
    for (phi, constant) in &steady {
        let constant = body.add_constant(constant.clone());
        body.replace(*phi, constant);
    }
    if !steady.is_empty() {
        body.resolve_aliases();
    }
    !steady.is_empty()
}
