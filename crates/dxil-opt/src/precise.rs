//! Spreading HLSL's `precise` backwards, to everything that a precise value is computed from.

use dxil_ir::{Body, DataLayout, Dx, Flags, Llvm, Op, Rewrite, Value};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use crate::memory::address::{Address, Root};

pub(crate) fn spread_precise(body: &mut Body, layout: DataLayout) -> bool {
    let is_marker = |body: &Body, inst: Value| body[inst].op == Op::Dx(Dx::Precise);
    let is_seed =
        |&inst: &Value| is_marker(body, inst) || body[inst].flags.contains(Flags::PRECISE);
    let mut pending: Vec<_> = body.insts().filter(is_seed).collect();
    let mut writers = writers(body, layout);
    let mut seen = ArenaMap::with_capacity(body.value_count());
    let mut changed = false;
    while let Some(value) = pending.pop() {
        if seen.insert(value, ()).is_some() || !body[value].op.is_instruction() {
            continue;
        }
        let source = match body[value].op {
            Op::Load { .. } => Some(body[value].args[0]),
            Op::Llvm(Llvm::Memcpy | Llvm::Memmove) => Some(body[value].args[1]),
            _ => None,
        };
        match source.map(|pointer| Address::of(body, layout, pointer)) {
            Some(Address { root: Root::Unknown, base: Some(base), .. })
                if matches!(body[base].op, Op::Phi | Op::Select) =>
            {
                pending.extend(writers.drain().flat_map(|(_, writers)| writers));
            }
            Some(Address { root: Root::Unknown, .. }) | None => {}
            Some(Address { root, .. }) => {
                pending.extend(
                    [root, Root::Unknown].iter().filter_map(|it| writers.remove(it)).flatten(),
                );
            }
        }
        pending.extend_from_slice(&body[value].args);
        changed |= mark(body, value);
    }
    body.rewrite(|b, inst| {
        changed |= is_marker(b.body, inst);
        if is_marker(b.body, inst) { Rewrite::Replace(b.body[inst].args[0]) } else { Rewrite::Keep }
    });
    changed
}

/// The instructions that may write each variable.
fn writers(body: &Body, layout: DataLayout) -> FxHashMap<Root, Vec<Value>> {
    let mut writers = FxHashMap::<_, Vec<_>>::default();
    for inst in body.insts() {
        let pointer = match body[inst].op {
            Op::Store { .. } => body[inst].args[1],
            Op::Llvm(Llvm::Memcpy | Llvm::Memmove) => body[inst].args[0],
            _ => continue,
        };
        let address = Address::of(body, layout, pointer);
        if address.spaces != crate::memory::address::Spaces::DEVICE {
            writers.entry(address.root).or_default().push(inst);
        }
    }
    writers
}

fn mark(body: &mut Body, inst: Value) -> bool {
    let data = &mut body[inst];
    let before = data.flags;
    let computes_floats = match data.op {
        Op::FCmp(_) => true,
        Op::Binary(_) | Op::FNeg | Op::Call(_) | Op::Llvm(_) | Op::Dx(_) => {
            data.ty.scalar().is_float()
        }
        _ => false,
    };
    data.flags.remove(Flags::FAST);
    if computes_floats {
        data.flags.insert(Flags::PRECISE);
    }
    data.flags != before
}
