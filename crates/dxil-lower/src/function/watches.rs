//! A module that is lowered for its debug info must bind just what the program binds.

use dxil_ir::{Constant, Dx, Function, Name, Op};

use super::handles::{Slots, as_placeholder};

/// Makes undefined each watched value that comes from a resource which is not among `bound`.
pub(super) fn forget_unbound(function: &mut Function, slots: &Slots, bound: &[Name]) -> bool {
    let body = &mut function.body;
    let (insts, mut is_lost) = (Vec::from_iter(body.insts()), body.value_table(false));
    let is_unbound = |slot: usize| {
        let name = slots.declarations[slot].shown_name();
        !name.is_empty() && bound.iter().all(|it| it != name)
    };
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &inst in &insts {
            let is_source = as_placeholder(body, inst).is_some_and(|it| is_unbound(it.0));
            if !is_lost[inst] && (is_source || body[inst].args.iter().any(|&it| is_lost[it])) {
                (is_lost[inst], has_grown) = (true, true);
            }
        }
    }
    let lost = insts.into_iter().filter(|&it| is_lost[it] && body[it].op == Op::Dx(Dx::Watch));
    let lost: Vec<_> = lost.collect();
    for &watch in &lost {
        body[watch].args[1] = body.add_constant(Constant::undef(body.ty(body[watch].args[1])));
    }
    !lost.is_empty()
}
