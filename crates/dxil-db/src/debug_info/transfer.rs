//! Gives an optimised function the watches of its watched version, where their values survive.
//!
//! A value is found again by a hash of how it is computed. A variable that would show a stale value
//! somewhere shows none.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use dxil_hlsl::Loc;
use dxil_hlsl::symbols::{Symbols, VariableKind};
use dxil_ir::{Block, Dominators, Effects, Op, Value};
use rustc_hash::{FxHashMap, FxHasher};

use super::debuggable::{Assignment, Located, watch};
use super::sites::Site;

/// An instruction's block, and its position in the whole function.
type Positions = FxHashMap<Value, (Block, usize)>;

pub(super) fn run(source: &Located, target: &mut Located, sites: &[Site<Loc>], symbols: &Symbols) {
    let (from, to) = (&source.function.body, &target.function.body);
    let (theirs, ours) = (positions(source), positions(target));
    let (source_hashes, target_hashes) = (hashes(source), hashes(target));
    let (unique, found) = (by_hash(&source_hashes), by_hash(&target_hashes));
    // Each with the instruction that it may follow.
    let counterpart = |value: Value| {
        let hash = source_hashes.get(&value)?;
        let same = unique[hash].and(*found.get(hash)?)?;
        Some((same, if to[same].op.is_instruction() { same } else { to.insts().next()? }))
    };
    let (their_guards, our_guards) = (guards(source), guards(target));
    let mut frame_starts = FxHashMap::default();
    for (inst, site) in to.insts().filter_map(|it| Some((it, *target.sites.get(&it)?))) {
        let site = &sites[site as usize];
        frame_starts.entry((site.scope, site.caller)).or_insert(inst);
    }

    let mut leaves = std::collections::BTreeMap::<_, Vec<_>>::new();
    for inst in from.insts() {
        let Some(it) = source.assignments.get(&inst) else { continue };
        // A declaration without a value says nothing.
        if !from.as_constant(from[inst].args[1]).is_some_and(|it| it.is_undefined()) {
            leaves
                .entry((sites[it.site as usize].caller, it.variable, it.leaf))
                .or_default()
                .push(inst);
        }
    }
    let mut moved = Vec::new();
    for (&(_, variable, _), watches) in &leaves {
        let (value, block) =
            (|watch: Value| from[watch].args[1], |it| theirs.get(&it).map(|it| it.0));
        // The value is computed just where it is assigned, in both versions.
        let anchored = |&watch: &Value| {
            let ((same, anchor), own) = (counterpart(value(watch))?, block(watch)?);
            let is_there = block(value(watch)) == Some(own)
                && their_guards.get(&own) == our_guards.get(&ours[&anchor].0);
            is_there.then_some((watch, Ok(same), anchor))
        };
        // A local has its first watch where it is declared, and a static has none there.
        let is_declared = symbols
            .variables
            .get(variable as usize)
            .is_some_and(|it| matches!(it.kind, VariableKind::Local { .. }));
        let last = watches[watches.len() - 1];
        let (first, rest) = watches.split_at(is_declared.into());
        let rest: Option<Vec<_>> = rest.iter().map(anchored).collect();
        let all = rest
            .filter(|it| !it.is_empty())
            .map(|rest| Vec::from_iter(first.iter().filter_map(anchored).chain(rest)));
        match all.filter(|all| all.is_sorted_by(|a, b| ours[&a.2].1 < ours[&b.2].1)) {
            Some(all) => moved.extend(all),
            // All that follows the last one sees its value, whatever came before.
            None if is_declared && block(watches[0]) == block(last) => {
                match from.as_constant(value(last)) {
                    Some(constant) => {
                        let site = &sites[source.assignments[&last].site as usize];
                        moved.extend(
                            frame_starts
                                .get(&(site.scope, site.caller))
                                .map(|&it| (last, Err(constant), it)),
                        );
                    }
                    None => moved.extend(counterpart(value(last)).map(|it| (last, Ok(it.0), it.1))),
                }
            }
            None => {}
        }
    }

    let mut after = FxHashMap::<Value, Vec<Value>>::default();
    for (original, value, anchor) in moved {
        let body = &mut target.function.body;
        let value = value.unwrap_or_else(|constant| body.add_constant(constant.clone()));
        let (watch, assignment): (_, Assignment) =
            (watch(body, value), source.assignments[&original]);
        after.entry(anchor).or_default().push(watch);
        target.assignments.insert(watch, assignment);
    }
    let body = &mut target.function.body;
    for block in body.layout.clone() {
        let (mut insts, mut waiting) = (Vec::new(), Vec::new());
        for inst in std::mem::take(&mut body[block].insts) {
            let mut own = after.remove(&inst).unwrap_or_default();
            // Nothing may stand among the phis, or after the terminator.
            if body[inst].op.is_terminator() {
                waiting.append(&mut own);
            }
            if body[inst].op != Op::Phi {
                insts.append(&mut waiting);
            }
            insts.push(inst);
            waiting.append(&mut own);
        }
        body[block].insts = insts;
    }
}

fn positions(Located { function, .. }: &Located) -> Positions {
    let body = &function.body;
    let all =
        body.layout.iter().flat_map(|&block| body[block].insts.iter().map(move |&it| (it, block)));
    all.enumerate().map(|(position, (inst, block))| (inst, (block, position))).collect()
}

/// For each block, the site of the nearest branch that decides whether it runs, and its side.
fn guards(
    Located { function, sites, .. }: &Located,
) -> FxHashMap<Block, (Option<u32>, Option<usize>)> {
    let body = &function.body;
    let (predecessors, mut guards) = (body.predecessors(), FxHashMap::default());
    let dominators = Dominators::new(body, &predecessors);
    for block in body.reverse_postorder() {
        let guard = match *predecessors.of(block) {
            [from] if body.successors(from).len() > 1 => {
                let site = body.terminator(from).and_then(|it| sites.get(&it).copied());
                Some((site, body.successors(from).iter().position(|&it| it == block)))
            }
            _ => dominators.immediate_dominator(block).and_then(|it| guards.get(&it).copied()),
        };
        guards.extend(guard.map(|it| (block, it)));
    }
    guards
}

/// Of the parameters and the instructions that have results.
fn hashes(Located { function, sites, .. }: &Located) -> FxHashMap<Value, u64> {
    let body = &function.body;
    let mut hashes = FxHashMap::default();
    // A phi sees the values of its loop only in the second round.
    for _ in 0..2 {
        for value in
            body.params().chain(body.insts()).filter(|&it| body.ty(it) != dxil_ir::Type::VOID)
        {
            let (data, mut hasher) = (&body[value], FxHasher::default());
            data.ty.hash(&mut hasher);
            match data.op {
                Op::Call(callee) => body[callee].name.hash(&mut hasher),
                op => op.hash(&mut hasher),
            }
            // Equal operands give such an instruction other results at other times.
            if matches!(data.op, Op::Phi | Op::Alloca { .. })
                || body.effects(value) != Effects::empty() && !is_fixed(body, value)
            {
                sites.get(&value).hash(&mut hasher);
            }
            for &arg in &data.args {
                (body.as_constant(arg), hashes.get(&arg)).hash(&mut hasher);
            }
            hashes.insert(value, hasher.finish());
        }
    }
    hashes
}

/// A handle or a constant buffer's row, which is made once for all its uses.
fn is_fixed(body: &dxil_ir::Body, value: Value) -> bool {
    let name = body.ty(value).struct_name().unwrap_or_default();
    name == "dx.types.Handle" || name.starts_with("dx.types.CBufRet")
}

/// `None` for a hash that several values have.
fn by_hash(hashes: &FxHashMap<Value, u64>) -> FxHashMap<u64, Option<Value>> {
    let mut values = FxHashMap::default();
    for (&value, &hash) in hashes {
        match values.entry(hash) {
            Entry::Vacant(entry) => _ = entry.insert(Some(value)),
            Entry::Occupied(mut entry) => _ = entry.insert(None),
        }
    }
    values
}
