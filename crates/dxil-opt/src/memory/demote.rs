//! Passing values through memory, so that the blocks that define them can be copied.
//!
//! Promoting afterwards builds the phis that join the copies.

use std::mem;

use dxil_ir::{Block, Body, Op, Type, Value, ValueData};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use crate::flow::terminator;

/// `regions` names the region that each block to be copied belongs to. Afterwards the only uses of
/// a region's values outside it are phi entries for edges that leave it.
pub(crate) fn demote_escaping_values(body: &mut Body, regions: &ArenaMap<Block, Block>) {
    let mut defined_in = body.value_table(None);
    for (block, &region) in regions.iter() {
        body[block].insts.iter().for_each(|&inst| defined_in[inst] = Some(region));
    }
    let mut escapes = Vec::new();
    for &block in &body.layout {
        for &user in &body[block].insts {
            let data = &body[user];
            for (index, &value) in data.args.iter().enumerate() {
                let Some(region) = &defined_in[value] else { continue };
                let place = if data.op == Op::Phi { data.blocks[index] } else { block };
                escapes
                    .extend((regions.get(place) != Some(region)).then_some((user, index, place)));
            }
        }
    }

    let mut slots = ArenaMap::<Value, Value>::new();
    // The loads to put before each instruction.
    let mut loads = FxHashMap::<Value, Vec<Value>>::default();
    let mut has_loads = body.block_table(false);
    for (user, index, place) in escapes {
        let value = body[user].args[index];
        let ty = body.ty(value);
        let alloca = ValueData::new(Op::Alloca { ty, align: 0 }, Type::PTR, &[]);
        let slot = *slots.entry(value).or_insert_with(|| body.add_value(alloca));
        let load = body.add_value(ValueData::new(Op::Load { align: 0 }, ty, &[slot]));
        body[user].args[index] = load;
        let before = if body[user].op == Op::Phi { terminator(body, place) } else { user };
        loads.entry(before).or_default().push(load);
        has_loads[place] = true;
    }
    for position in 0..body.layout.len() {
        let block = body.layout[position];
        if has_loads[block] || regions.contains_idx(block) {
            insert_accesses(body, block, &slots, &loads);
        }
    }
    let entry = body.entry();
    body[entry].insts.splice(..0, slots.values().copied());
}

fn insert_accesses(
    body: &mut Body,
    block: Block,
    slots: &ArenaMap<Value, Value>,
    loads: &FxHashMap<Value, Vec<Value>>,
) {
    let mut stores = Vec::new();
    let mut insts = Vec::with_capacity(body[block].insts.len() + 4);
    for inst in mem::take(&mut body[block].insts) {
        if !stores.is_empty() && body[inst].op != Op::Phi {
            insts.append(&mut stores);
        }
        if let Some(loads) = loads.get(&inst) {
            insts.extend(loads);
        }
        insts.push(inst);
        if let Some(&slot) = slots.get(inst) {
            let store = ValueData::new(Op::Store { align: 0 }, Type::VOID, &[inst, slot]);
            stores.push(body.add_value(store));
        }
    }
    body[block].insts = insts;
}
