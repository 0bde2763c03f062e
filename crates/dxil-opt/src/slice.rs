//! Backward slices: all the instructions that some values are computed from, through memory too.

use dxil_ir::{Body, DataLayout, Effects, Llvm, Op, Table, Value};
use rustc_hash::FxHashMap;

use crate::memory::address::{Address, Root, Spaces, pointer_args};

/// Marks the slice of `seeds`. For each instruction in it, `visit` may push more that it depends on.
pub(crate) fn backward_slice(
    body: &Body,
    layout: DataLayout,
    seeds: Vec<Value>,
    mut visit: impl FnMut(Value, &mut Vec<Value>),
) -> Table<Value, bool> {
    let (mut pending, mut slice) = (seeds, body.value_table(false));
    let mut writers = writers(body, layout);
    while let Some(inst) = pending.pop() {
        let data = &body[inst];
        if !data.op.is_instruction() || std::mem::replace(&mut slice[inst], true) {
            continue;
        }
        pending.extend_from_slice(&data.args);
        visit(inst, &mut pending);
        if !body.effects(inst).contains(Effects::READS) {
            continue;
        }
        for address in pointer_args(body, inst).filter_map(|it| variable(body, layout, it)) {
            let is_merged =
                address.base.is_some_and(|it| matches!(body[it].op, Op::Phi | Op::Select));
            if address.root == Root::Unknown && is_merged {
                pending.extend(writers.drain().flat_map(|(_, writers)| writers));
            } else {
                let roots = [address.root, Root::Unknown];
                pending.extend(roots.iter().filter_map(|it| writers.remove(it)).flatten());
            }
        }
    }
    slice
}

/// The instructions that may write each variable.
fn writers(body: &Body, layout: DataLayout) -> FxHashMap<Root, Vec<Value>> {
    let mut writers = FxHashMap::<_, Vec<_>>::default();
    for inst in body.insts().filter(|&it| body.effects(it).contains(Effects::WRITES)) {
        let written = match body[inst].op {
            Op::Llvm(Llvm::Memcpy | Llvm::Memmove) => 1,
            _ => usize::MAX,
        };
        let pointers = pointer_args(body, inst).take(written);
        for address in pointers.filter_map(|it| variable(body, layout, it)) {
            writers.entry(address.root).or_default().push(inst);
        }
    }
    writers
}

/// What a resource holds counts as an input, whoever wrote it.
fn variable(body: &Body, layout: DataLayout, pointer: Value) -> Option<Address> {
    Some(Address::of(body, layout, pointer))
        .filter(|it| it.spaces.intersects(Spaces::THREAD | Spaces::GROUP))
}
