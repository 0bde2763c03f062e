//! Passing values through memory, so that the blocks that define them can be copied or bypassed.
//!
//! Promoting afterwards builds the phis. DXIL has no phi of a pointer, a handle or an op's struct, so
//! the first two are computed again where they are used, and a struct is taken apart where it is made.

use std::mem;

use dxil_ir::{Block, Body, Constant, Dominators, Op, Table, Type, Value, ValueData};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use crate::{debug_values::Detached, flow::terminator};

/// `regions` names the region that each block to be copied belongs to. Afterwards the only uses of
/// a region's values outside it are phi entries for edges that leave it.
pub(crate) fn demote_escaping_values(
    body: &mut Body,
    regions: &ArenaMap<Block, Block>,
) -> Detached {
    let escapes = |home, place| regions.get(home).is_some_and(|it| regions.get(place) != Some(it));
    let mut demoter = Demoter::new(body, regions.iter().map(|(block, _)| block), escapes);
    demoter.detached = Detached::new(demoter.body, |it| demoter.homes[it].is_some());
    demoter.run();
    let detached = mem::take(&mut demoter.detached);
    demoter.finish();
    detached
}

/// Mends the uses that their definitions no longer dominate, because of paths that no run takes.
/// Returns whether there were any.
pub(crate) fn demote_undominated_values(body: &mut Body) -> bool {
    let dominators = Dominators::new(body, &body.predecessors());
    let blocks = body.layout.clone();
    let mut demoter = Demoter::new(body, blocks, |home, place| !dominators.dominates(home, place));
    demoter.run();
    // Otherwise the value of an earlier trip would be carried round each loop.
    for (value, slot, place) in mem::take(&mut demoter.reloads) {
        let mut above =
            std::iter::successors(demoter.homes[value], |&it| dominators.immediate_dominator(it));
        let top =
            above.find(|&it| dominators.dominates(it, place)).expect("the entry dominates all");
        let undefined = demoter.body.add_constant(Constant::undef(demoter.body.ty(value)));
        let store = store(demoter.body, undefined, slot);
        demoter.insert_before(terminator(demoter.body, top), top, store);
    }
    demoter.finish()
}

struct Demoter<'a, F> {
    body: &'a mut Body,
    /// Whether a value from the first block must be demoted for a use in the second.
    escapes: F,
    /// The block of each instruction that may escape.
    homes: Table<Value, Option<Block>>,
    slots: ArenaMap<Value, Value>,
    /// Each value that is loaded again, with its slot and the load's block.
    reloads: Vec<(Value, Value, Block)>,
    /// What to put before each instruction, and after it.
    before: FxHashMap<Value, Vec<Value>>,
    after: FxHashMap<Value, Vec<Value>>,
    is_edited: Table<Block, bool>,
    detached: Detached,
}

impl<'a, F: Fn(Block, Block) -> bool> Demoter<'a, F> {
    fn new(body: &'a mut Body, blocks: impl IntoIterator<Item = Block>, escapes: F) -> Self {
        let mut homes = body.value_table(None);
        for block in blocks {
            body[block].insts.iter().for_each(|&inst| homes[inst] = Some(block));
        }
        let (slots, reloads, before, after, detached) = Default::default();
        Demoter {
            is_edited: body.block_table(false),
            body,
            escapes,
            homes,
            slots,
            reloads,
            before,
            after,
            detached,
        }
    }

    /// The block of `value`, if a use in `place` is out of its reach.
    fn escape(&self, value: Value, place: Block) -> Option<Block> {
        self.homes.get(value).copied().flatten().filter(|&home| (self.escapes)(home, place))
    }

    fn run(&mut self) {
        // Phis come last, since what they use may yet move.
        let mut phis = Vec::new();
        for position in 0..self.body.layout.len() {
            let block = self.body.layout[position];
            let mut insts = mem::take(&mut self.body[block].insts);
            insts.retain(|&user| {
                match self.body[user].op {
                    Op::Phi => phis.push(user),
                    Op::ExtractValue(_) => return !self.move_to_operand(user, block),
                    _ => (0..self.body[user].args.len()).for_each(|it| self.mend(user, it, block)),
                }
                true
            });
            self.body[block].insts = insts;
        }
        for phi in phis {
            for index in 0..self.body[phi].args.len() {
                self.mend(phi, index, self.body[phi].blocks[index]);
            }
        }
    }

    fn move_to_operand(&mut self, extract: Value, block: Block) -> bool {
        let whole = self.body[extract].args[0];
        let Some(home) = self.escape(whole, block) else { return false };
        self.homes[extract] = Some(home);
        self.insert_after(whole, home, extract);
        true
    }

    #[inline]
    fn mend(&mut self, user: Value, index: usize, place: Block) {
        if self.escape(self.body[user].args[index], place).is_some() {
            self.replace_operand(user, index, place);
        }
    }

    fn replace_operand(&mut self, user: Value, index: usize, place: Block) {
        let (mut pending, mut added) = (vec![(user, index)], Vec::new());
        while let Some((user, index)) = pending.pop() {
            let value = self.body[user].args[index];
            let Some(home) = self.escape(value, place) else { continue };
            let new = if is_recomputed(self.body, value) {
                let copy = self.body.add_value(self.body[value].clone());
                pending.extend((0..self.body[copy].args.len()).map(|index| (copy, index)));
                copy
            } else {
                let slot = self.slot(value, home);
                self.reloads.push((value, slot, place));
                self.body.add_value(ValueData::new(
                    Op::Load { align: 0 },
                    self.body.ty(value),
                    &[slot],
                ))
            };
            self.detached.reloaded(self.body, value, new, user);
            self.body[user].args[index] = new;
            added.push(new);
        }
        let next = if self.body[user].op == Op::Phi { terminator(self.body, place) } else { user };
        added.into_iter().rev().for_each(|inst| self.insert_before(next, place, inst));
    }

    fn slot(&mut self, value: Value, home: Block) -> Value {
        if let Some(&slot) = self.slots.get(value) {
            return slot;
        }
        let alloca = Op::Alloca { ty: self.body.ty(value), align: 0 };
        let slot = self.body.add_value(ValueData::new(alloca, Type::PTR, &[]));
        self.slots.insert(value, slot);
        let store = store(self.body, value, slot);
        self.insert_after(value, home, store);
        slot
    }

    fn insert_before(&mut self, next: Value, block: Block, inst: Value) {
        self.before.entry(next).or_default().push(inst);
        self.is_edited[block] = true;
    }

    fn insert_after(&mut self, previous: Value, block: Block, inst: Value) {
        self.after.entry(previous).or_default().push(inst);
        self.is_edited[block] = true;
    }

    /// Returns whether anything changed.
    fn finish(mut self) -> bool {
        let edited: Vec<_> =
            self.body.layout.iter().copied().filter(|&it| self.is_edited[it]).collect();
        for &block in &edited {
            let (mut insts, mut waiting) = (Vec::new(), Vec::new());
            for inst in mem::take(&mut self.body[block].insts) {
                while self.body[inst].op != Op::Phi
                    && let Some(next) = waiting.pop()
                {
                    insts.push(next);
                    waiting.extend(self.after.remove(&next).into_iter().flatten().rev());
                }
                insts.extend(self.before.remove(&inst).into_iter().flatten());
                insts.push(inst);
                waiting.extend(self.after.remove(&inst).into_iter().flatten().rev());
            }
            self.body[block].insts = insts;
        }
        let entry = self.body.entry();
        self.body[entry].insts.splice(..0, self.slots.values().copied());
        !edited.is_empty()
    }
}

fn is_recomputed(body: &Body, value: Value) -> bool {
    let data = &body[value];
    (data.ty.is_ptr() || data.ty.as_target().is_some())
        && matches!(data.op, Op::Gep(_) | Op::Dx(_))
        && body.effects(value).is_empty()
}

fn store(body: &mut Body, value: Value, slot: Value) -> Value {
    body.add_value(ValueData::new(Op::Store { align: 0 }, Type::VOID, &[value, slot]))
}
