//! Handles that pass through phis, selects and local arrays, none of which DXIL allows.
//!
//! Such a handle becomes two integers, a slot and an index, which take the same way. An op makes
//! its handle again from them, and where several slots are possible it branches on the slot.

use std::collections::BTreeSet;

use dxil_ir::{
    Body, Builder, Code, Diagnostic, Function, IntPredicate, Op, Rewrite, Type, TypeKind, Value,
    ValueData,
};
use rustc_hash::FxHashMap;

use super::handles::{Slots, as_placeholder, placeholder};
use crate::ops;

/// A handle's slot and index, or pointers to those.
type Pair = [Value; 2];

/// The slots that may reach a group of connected values.
type Sources = BTreeSet<u32>;

pub(super) fn run(function: &mut Function, slots: &Slots) -> Result<(), Diagnostic> {
    if carriers(&function.body).is_empty() {
        return Ok(());
    }
    // What is left of pointers into resources would count as uses of their handles.
    dxil_opt::cleanup(function);
    let body = &mut function.body;
    let carriers = carriers(body);
    let (groups, sources) = group(body, &carriers);
    let pairs = add_pairs(body, &carriers);
    function.try_rewrite(|b, inst| {
        if let Some(pair) = pairs.get(&inst) {
            pair.iter().for_each(|&it| b.append(it));
            return Ok(Rewrite::Remove);
        }
        let args = &b.body[inst].args;
        let merged = args.iter().enumerate().filter(|(_, arg)| pairs.contains_key(arg));
        let merged: Vec<_> =
            merged.map(|(at, arg)| (at, pairs[arg], &sources[groups[arg]])).collect();
        if merged.is_empty() {
            return Ok(Rewrite::Keep);
        }
        if !ops::is_general(b.body[inst].op) {
            return Err(Code::UNSUPPORTED.error("a resource cannot be used in this way"));
        }
        if merged.iter().any(|(.., sources)| sources.is_empty()) {
            return Err(super::check::UNASSIGNED_RESOURCE.into());
        }
        let op = b.body[inst].clone();
        let members = dispatch(b, op, &merged, slots);
        Ok(match b.ty(inst) {
            ty if ty == Type::VOID => Rewrite::Remove,
            ty if ty.is_aggregate() => Rewrite::Replace(b.compose(ty, &members)),
            _ => Rewrite::Replace(members[0]),
        })
    })?;
    forward_members(&mut function.body);
    Ok(())
}

/// The instructions that move or hold handles, each after those that it uses, but for phis.
fn carriers(body: &Body) -> Vec<Value> {
    let mut storage = rustc_hash::FxHashSet::default();
    let is_carrier = |&inst: &Value| {
        let data = &body[inst];
        match data.op {
            Op::Alloca { ty, .. } => as_integers(ty).is_some() && storage.insert(inst),
            Op::Gep(_) => storage.contains(&data.args[0]) && storage.insert(inst),
            Op::Load { .. } => storage.contains(&data.args[0]),
            Op::Store { .. } => storage.contains(&data.args[1]),
            Op::Phi | Op::Select | Op::Freeze => data.ty.is_handle(),
            _ => false,
        }
    };
    body.insts().filter(is_carrier).collect()
}

/// A handle or an array of them, with `i32` in the handle's place.
fn as_integers(ty: Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::Array(element, len) => Some(Type::array(as_integers(element)?, len)),
        _ => ty.is_handle().then_some(Type::I32),
    }
}

/// Numbers each carrier's group, and finds each group's sources.
fn group(body: &Body, carriers: &[Value]) -> (FxHashMap<Value, usize>, Vec<Sources>) {
    let mut neighbours: FxHashMap<_, Vec<_>> =
        carriers.iter().map(|&it| (it, Vec::new())).collect();
    for &carrier in carriers {
        for &arg in &body[carrier].args {
            neighbours.entry(arg).and_modify(|it| it.push(carrier));
        }
    }
    let (mut groups, mut all) = (FxHashMap::default(), Vec::new());
    for &first in carriers {
        let (mut sources, mut pending) = (Sources::default(), vec![first]);
        while let Some(value) = pending.pop() {
            sources.extend(as_placeholder(body, value).map(|(slot, ..)| slot as u32));
            if let Some(users) = neighbours.remove(&value) {
                groups.insert(value, all.len());
                pending.extend(users.iter().chain(&body[value].args));
            }
        }
        all.push(sources);
    }
    (groups, all)
}

/// Creates two instructions like each carrier, in no block yet.
fn add_pairs(body: &mut Body, carriers: &[Value]) -> FxHashMap<Value, Pair> {
    let mut pairs = FxHashMap::default();
    for &carrier in carriers {
        let mut data = body[carrier].clone();
        if let Op::Alloca { ty, .. } | Op::Gep(ty) = &mut data.op {
            *ty = as_integers(*ty).unwrap_or(*ty);
        }
        data.ty = as_integers(data.ty).unwrap_or(data.ty);
        pairs.insert(carrier, [data.clone(), data].map(|it| body.add_value(it)));
    }
    for &carrier in carriers {
        for position in 0..body[carrier].args.len() {
            let arg = body[carrier].args[position];
            let pair = match (pairs.get(&arg), as_placeholder(body, arg)) {
                (Some(&pair), _) => pair,
                (_, Some((slot, index, _))) => {
                    [body.add_constant(dxil_ir::Constant::i32(slot as u32)), index]
                }
                _ if body.ty(arg).is_handle() => {
                    [body.add_constant(dxil_ir::Constant::undef(Type::I32)); 2]
                }
                _ => continue,
            };
            (0..2).for_each(|half| body[pairs[&carrier][half]].args[position] = pair[half]);
        }
    }
    pairs
}

/// Appends `op` for each choice of its merged handles, and returns the members of its result.
fn dispatch(
    b: &mut Builder<'_>,
    mut op: ValueData,
    merged: &[(usize, Pair, &Sources)],
    slots: &Slots,
) -> Vec<Value> {
    let Some((&(position, [which, index], sources), rest)) = merged.split_first() else {
        let (ty, result) = (op.ty, b.body.add_value(op));
        b.append(result);
        return match ty.member_count() {
            Some(count) => (0..count as u32).map(|member| b.extract(result, member)).collect(),
            None => Vec::from_iter((ty != Type::VOID).then_some(result)),
        };
    };
    let ty = b.ty(op.args[position]);
    let mut with_slot = |b: &mut Builder<'_>, slot: u32| {
        let is_array = slots.declarations[slot as usize].count != 1;
        let index = if is_array { index } else { b.i32(0) };
        // Lanes may have taken different ways here, whatever each index was by itself.
        op.args[position] = placeholder(b, ty, slot, index, is_array);
        dispatch(b, op.clone(), rest, slots)
    };
    let last = *sources.last().expect("the caller checked");
    if sources.len() == 1 {
        return with_slot(b, last);
    }
    let (join, mut arms) = (b.body.add_detached_block(), Vec::new());
    for &slot in sources {
        let mut next = join;
        if slot != last {
            let (arm, number) = (b.body.add_block(), b.i32(slot));
            next = b.body.add_block();
            let is_this = b.icmp(IntPredicate::Eq, which, number);
            b.cond_br(is_this, arm, next);
            b.block = arm;
        }
        let members = with_slot(b, slot);
        b.br(join);
        arms.push((std::mem::replace(&mut b.block, next), members));
    }
    b.body.layout.push(join);
    (0..arms[0].1.len())
        .map(|member| {
            b.phi(b.ty(arms[0].1[member]), arms.iter().map(|(arm, it)| (*arm, it[member])))
        })
        .collect()
}

/// Takes members from the structs that [`run`] composed, which leaves those unused.
fn forward_members(body: &mut Body) {
    body.sort_blocks();
    body.rewrite(|b, inst| {
        let Op::ExtractValue(index) = b.body[inst].op else { return Rewrite::Keep };
        let chain = std::iter::successors(Some(b.body[inst].args[0]), |&it| {
            b.body[it].args.first().copied()
        });
        let mut inserts = chain.take_while(|&it| matches!(b.body[it].op, Op::InsertValue(_)));
        let insert = inserts.find(|&it| b.body[it].op == Op::InsertValue(index));
        insert.map_or(Rewrite::Keep, |it| Rewrite::Replace(b.body[it].args[1]))
    });
}
