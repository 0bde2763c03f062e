//! Removing stores that nothing can read.

use dxil_ir::{Block, Body, DataLayout, Effects, Flags, Llvm, Op, Value};
use la_arena::ArenaMap;

use super::address::{Address, Root, Spaces};

/// How many later stores each store is compared with.
const WINDOW: usize = 32;

pub(crate) fn remove_dead_stores(body: &mut Body, layout: DataLayout) -> bool {
    let read = read_allocas(body);
    let mut changed = false;
    for position in 0..body.layout.len() {
        changed |= sweep(body, layout, body.layout[position], &read);
    }
    changed
}

/// The position of the pointer that `op` writes through and does nothing else with.
fn destination(op: Op) -> Option<usize> {
    match op {
        Op::Store { .. } => Some(1),
        Op::Llvm(Llvm::Memcpy | Llvm::Memmove | Llvm::Memset) => Some(0),
        _ => None,
    }
}

/// The allocas whose address is used for anything but writing.
fn read_allocas(body: &Body) -> ArenaMap<Value, ()> {
    let (mut roots, mut has_allocas) = (ArenaMap::new(), false);
    for inst in body.insts() {
        let root = match body[inst].op {
            Op::Alloca { .. } => Some(inst),
            Op::Gep(_) => roots.get(body[inst].args[0]).copied(),
            _ => None,
        };
        if let Some(root) = root {
            roots.insert(inst, root);
            has_allocas = true;
        }
    }
    let mut read = ArenaMap::new();
    for inst in body.insts().take_while(|_| has_allocas) {
        let data = &body[inst];
        for (position, &arg) in data.args.iter().enumerate() {
            if let Some(&root) = roots.get(arg)
                && !matches!(data.op, Op::Gep(_))
                && Some(position) != destination(data.op)
            {
                read.insert(root, ());
            }
        }
    }
    read
}

fn sweep(body: &mut Body, layout: DataLayout, block: Block, read: &ArenaMap<Value, ()>) -> bool {
    // The places that are written later in the block, before anything reads them.
    let mut overwritten = Vec::<(Address, u64)>::new();
    let mut dead = Vec::new();
    for &inst in body[block].insts.iter().rev() {
        let data = &body[inst];
        let target = destination(data.op).map(|it| Address::of(body, layout, data.args[it]));
        match (data.op, target) {
            (_, Some(Address { root: Root::Alloca(it), .. })) if !read.contains_idx(it) => {
                dead.push(inst);
            }
            _ if data.flags.contains(Flags::VOLATILE) => overwritten.clear(),
            (Op::Store { .. }, Some(address)) if address.is_plain() => {
                let size = layout.store_size(body.ty(data.args[0]));
                let covers = |(later, later_size): &(Address, u64)| {
                    let gap = later.distance(&address).and_then(|it| u64::try_from(it).ok());
                    gap.is_some_and(|gap| gap.saturating_add(size) <= *later_size)
                };
                if overwritten.iter().any(covers) {
                    dead.push(inst);
                } else if !body.ty(data.args[0]).is_aggregate() {
                    overwritten.drain(..overwritten.len().saturating_sub(WINDOW));
                    overwritten.push((address, size));
                }
            }
            (Op::Load { .. }, _) if !overwritten.is_empty() => {
                let address = Address::of(body, layout, data.args[0]);
                let size = layout.store_size(data.ty);
                overwritten.retain(|(later, it)| !later.may_overlap(*it, &address, size));
            }
            (Op::Load { .. } | Op::Store { .. }, _) => {}
            _ if body.effects(inst) == Effects::empty() => {}
            (Op::Dx(_), _) if data.args.iter().all(|&arg| !body.ty(arg).is_ptr()) => {
                overwritten.retain(|(later, _)| later.spaces == Spaces::THREAD);
            }
            _ => overwritten.clear(),
        }
    }
    let changed = !dead.is_empty();
    body[block].insts.retain(|inst| dead.pop_if(|last| last == inst).is_none());
    changed
}
