//! Making per-thread globals into locals of the function that has them to itself.

use std::sync::Arc;

use dxil_ir::interface::handle::Handle;
use dxil_ir::{Body, Builder, DataLayout, Global, Llvm, Name, Op, Symbols, Type, Value};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    address::{Address, Root, global_offset},
    shape::{fits, holds_reference},
    split::MAX_MEMBERS,
};

struct Candidate {
    global: Arc<Global>,
    /// Whether every access is at a constant offset, so that as a local it would become values.
    is_promotable: bool,
    /// The constants that point into it, with their offsets.
    pointers: Vec<(Value, i64)>,
}

/// An array that is indexed at run time stays a global if that saves the code to fill it.
pub(crate) fn localize_globals(body: &mut Body, symbols: &dyn Symbols) -> bool {
    let is_variable = |constant| {
        let global = global_offset(symbols.data_layout(), constant);
        global.and_then(|(name, _)| symbols.global(name)).is_some_and(|it| is_per_thread(&it))
    };
    if !body.constants().filter(|it| it.ty == Type::PTR).any(is_variable) {
        return false;
    }
    let mut candidates = candidates(body, symbols).unwrap_or_default();
    if candidates.is_empty() {
        return false;
    }
    let filled = filled_at_once(body, symbols.data_layout(), &candidates);
    let is_filled =
        |global: &Global| filled.get(&global.name) == Some(&symbols.data_layout().size(global.ty));
    candidates
        .retain(|it| it.is_promotable || holds_reference(it.global.ty) || is_filled(&it.global));
    if candidates.is_empty() {
        return false;
    }
    let entry = body.entry();
    let rest = std::mem::take(&mut body[entry].insts);
    let mut b = Builder::new(body, entry);
    let mut locals = ArenaMap::new();
    for Candidate { global, pointers, .. } in candidates {
        let alloca = b.alloca(global.ty);
        if let Some(initializer) =
            global.initializer.clone().filter(|it| !it.is_undefined() && !is_filled(&global))
        {
            let initializer = b.constant(initializer);
            b.store(initializer, alloca);
        }
        for (pointer, offset) in pointers {
            locals.insert(pointer, super::split::offset_pointer(&mut b, alloca, offset));
        }
    }
    body[entry].insts.extend(rest);
    for inst in body.insts().collect::<Vec<_>>() {
        for arg in &mut body[inst].args {
            *arg = locals.get(*arg).copied().unwrap_or(*arg);
        }
    }
    true
}

/// How many bytes of each global the entry block writes, in order, before anything can read them.
fn filled_at_once(
    body: &Body,
    layout: DataLayout,
    candidates: &[Candidate],
) -> FxHashMap<Name, u64> {
    let mut filled = FxHashMap::default();
    let mut open: FxHashSet<_> = candidates.iter().map(|it| &it.global.name).collect();
    for &inst in &body[body.entry()].insts {
        let data = &body[inst];
        for (position, &arg) in
            data.args.iter().enumerate().filter(|(_, it)| body.ty(**it).is_ptr())
        {
            let Address { root: Root::Global(name), base, offset, .. } =
                Address::of(body, layout, arg)
            else {
                continue;
            };
            let size = match (data.op, position) {
                (Op::Gep(_), _) if Address::of(body, layout, inst).root != Root::Unknown => {
                    continue;
                }
                (Op::Store { .. }, 1) => Some(layout.store_size(body.ty(data.args[0]))),
                (Op::Llvm(Llvm::Memcpy), 0) => body.as_u32(data.args[2]).map(u64::from),
                _ => None,
            };
            match size.filter(|_| base.is_none() && open.contains(&name)) {
                Some(size) => {
                    let end = filled.entry(name).or_default();
                    *end += if offset as u64 == *end { size } else { 0 };
                }
                None => _ = open.remove(&name),
            }
        }
    }
    filled
}

/// `None` if a global may be reached in a way that this pass does not follow.
fn candidates(body: &Body, symbols: &dyn Symbols) -> Option<Vec<Candidate>> {
    let layout = symbols.data_layout();
    let mut candidates = Vec::<Candidate>::new();
    let mut by_name = FxHashMap::<&Name, Option<usize>>::default();
    let mut by_pointer = ArenaMap::<Value, usize>::new();
    for inst in body.insts() {
        let data = &body[inst];
        for (position, &arg) in data.args.iter().enumerate() {
            if let Some(constant) = body.as_constant(arg).filter(|_| !by_pointer.contains_idx(arg))
            {
                let Some((name, offset)) = global_offset(layout, constant) else {
                    (!mentions_global(constant)).then_some(())?;
                    continue;
                };
                if constant.ty == Type::PTR && !by_name.contains_key(name) {
                    let global = symbols.global(name);
                    let initializer = global.as_ref().and_then(|it| it.initializer.as_ref());
                    (!initializer.is_some_and(mentions_global)).then_some(())?;
                    let global = global.filter(|it| is_per_thread(it));
                    by_name.insert(name, global.is_some().then_some(candidates.len()));
                    let new = |global| Candidate { global, is_promotable: true, pointers: vec![] };
                    candidates.extend(global.map(new));
                }
                if let Some(&Some(index)) = by_name.get(name) {
                    candidates[index].pointers.push((arg, offset));
                    by_pointer.insert(arg, index);
                }
            }
            let Some(&index) = by_pointer.get(arg) else { continue };
            candidates[index].is_promotable &= match (data.op, position) {
                (Op::Load { .. }, _) | (Op::Store { .. }, 1) => true,
                (Op::Llvm(Llvm::Memcpy | Llvm::Memmove | Llvm::Memset), _) => true,
                (Op::Gep(source), _) => {
                    by_pointer.insert(inst, index);
                    let indices = data.args[1..].iter().map(|&it| body.as_constant(it));
                    layout.gep_offset(source, indices).is_some()
                }
                _ => false,
            };
        }
    }
    Some(candidates)
}

fn mentions_global(constant: &dxil_ir::Constant) -> bool {
    let mut found = false;
    constant.for_each_global(&mut |_| found = true);
    found
}

/// The global that holds a `cbuffer`'s handle is how metadata names that buffer, so it stays.
fn is_per_thread(global: &Global) -> bool {
    let is_cbuffer = matches!(Handle::of(global.ty), Some(Handle::CBuffer { .. }));
    !global.is_constant
        && global.initializer.is_some()
        && !is_cbuffer
        && fits(global.ty, MAX_MEMBERS)
}
