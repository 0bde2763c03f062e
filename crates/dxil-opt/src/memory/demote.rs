//! Passing values through memory, so that the blocks that define them can be copied.
//!
//! Promoting afterwards builds the phis that join the copies.

use std::mem;

use dxil_ir::{Block, Body, Op, Type, Value, ValueData};
use la_arena::ArenaMap;

/// `regions` names the region that each block to be copied belongs to. Afterwards the only uses of
/// a region's values outside it are phi entries for edges that leave it.
pub(crate) fn demote_escaping_values(body: &mut Body, regions: &ArenaMap<Block, Block>) {
    let defined_in: ArenaMap<Value, Block> = regions
        .iter()
        .flat_map(|(block, &region)| body[block].insts.iter().map(move |&inst| (inst, region)))
        .collect();
    let mut slots = ArenaMap::<Value, Value>::new();
    // The loads to put before each instruction.
    let mut loads = ArenaMap::<Value, Vec<Value>>::new();
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        for user in body[block].insts.clone() {
            for index in 0..body[user].args.len() {
                let value = body[user].args[index];
                let Some(region) = defined_in.get(value) else { continue };
                let (place, before) = match body[user].op {
                    Op::Phi => (body[user].blocks[index], None),
                    _ => (block, Some(user)),
                };
                if regions.get(place) == Some(region) {
                    continue;
                }
                let ty = body.ty(value);
                let alloca = ValueData::new(Op::Alloca { ty, align: 0 }, Type::PTR, &[]);
                let slot = *slots.entry(value).or_insert_with(|| body.add_value(alloca));
                let load = body.add_value(ValueData::new(Op::Load { align: 0 }, ty, &[slot]));
                body[user].args[index] = load;
                let before = before.or(body.terminator(place)).expect("a block has a terminator");
                loads.entry(before).or_default().push(load);
            }
        }
    }
    for position in 0..body.layout.len() {
        insert_accesses(body, body.layout[position], &slots, &loads);
    }
    let entry = body.entry();
    body[entry].insts.splice(..0, slots.values().copied());
}

fn insert_accesses(
    body: &mut Body,
    block: Block,
    slots: &ArenaMap<Value, Value>,
    loads: &ArenaMap<Value, Vec<Value>>,
) {
    let mut stores = Vec::new();
    for inst in mem::take(&mut body[block].insts) {
        if body[inst].op != Op::Phi {
            body[block].insts.append(&mut stores);
        }
        body[block].insts.extend(loads.get(inst).into_iter().flatten().chain([&inst]));
        if let Some(&slot) = slots.get(inst) {
            let store = ValueData::new(Op::Store { align: 0 }, Type::VOID, &[inst, slot]);
            stores.push(body.add_value(store));
        }
    }
}
