//! Replacing a loop with one copy of its blocks for each trip.

use dxil_ir::{Block, Body, Builder, Constant, Op, Table, Value};
use rustc_hash::FxHashMap;

use super::Loop;
use crate::{
    convergence::false_back_edge,
    debug_values::Detached,
    flow::{LOOP_HINTS, phis, terminator},
};

struct Unroller<'a> {
    body: &'a mut Body,
    it: &'a Loop,
    /// This trip's copies.
    values: &'a mut Copies,
    blocks: FxHashMap<Block, Block>,
}

type Copies = Table<Value, Option<Value>>;

/// Only phis may use a loop's values outside it. Folding then removes the exits not taken.
pub(super) fn unroll(body: &mut Body, loops: &[(&Loop, usize)], detached: &Detached) {
    let mut copies = body.value_table(None);
    for &(it, trips) in loops {
        let insts = Vec::from_iter(it.insts(body));
        unroll_one(body, it, trips, &mut copies, detached);
        insts.into_iter().for_each(|inst| copies[inst] = None);
    }
}

fn unroll_one(body: &mut Body, it: &Loop, trips: usize, values: &mut Copies, detached: &Detached) {
    let header = it.header();
    let exit_entries = take_exit_entries(body, it);
    let counters = phis(body, header);
    let first = body.add_block();
    let mut unroller = Unroller { body, it, values, blocks: FxHashMap::default() };
    let mut start = first;
    let mut entries: Vec<Vec<_>> = counters.iter().map(|&phi| vec![(header, phi)]).collect();
    for _ in 0..trips {
        let next = unroller.body.add_block();
        unroller.copy_trip(start, next, detached);
        for (&phi, entries) in counters.iter().zip(&mut entries) {
            let copy = &mut unroller.body[copy_of(unroller.values, phi)];
            copy.retain_incoming(|_| false);
            entries.drain(..).for_each(|(from, value)| copy.add_incoming(from, value));
            let back_edges = unroller.body[phi].incoming().filter(|&(from, _)| it.contains(from));
            entries.extend(back_edges.map(|entry| unroller.entry(entry)));
        }
        for &(phi, entry) in &exit_entries {
            let (from, value) = unroller.entry(entry);
            unroller.body[phi].add_incoming(from, value);
        }
        start = next;
    }
    Builder::new(body, start).terminate(Op::Unreachable, &[], &[]);
    it.replace_with_jump(body, first);
}

/// Removes the entries that phis outside the loop have for it, and returns them.
fn take_exit_entries(body: &mut Body, it: &Loop) -> Vec<(Value, (Block, Value))> {
    let mut entries = Vec::new();
    for exit in it.exits(body) {
        for phi in phis(body, exit) {
            let own = body[phi].incoming().filter(|&(from, _)| it.contains(from));
            entries.extend(own.map(|entry| (phi, entry)));
            body[phi].retain_incoming(|from| !it.contains(from));
        }
    }
    entries
}

impl Unroller<'_> {
    /// Copies the header into `start`. The back edges lead to `next`.
    fn copy_trip(&mut self, start: Block, next: Block, detached: &Detached) {
        let (header, first) = (self.it.header(), self.body.value_count() as u32);
        for &block in &self.it.blocks {
            let copy = if block == header { start } else { self.body.add_block() };
            self.blocks.insert(block, copy);
            self.body[copy].insts = self.body[block].insts.clone();
            for index in 0..self.body[block].insts.len() {
                let inst = self.body[block].insts[index];
                let value = self.body.add_value(self.body[inst].clone());
                self.values[inst] = Some(value);
                detached.unrolled(self.body, inst, value);
                self.body[copy].insts[index] = value;
            }
        }
        for raw in first..self.body.value_count() as u32 {
            let data = &mut self.body[Value::from_raw(raw.into())];
            let is_phi = data.op == Op::Phi;
            data.args.iter_mut().for_each(|arg| *arg = copy_of(self.values, *arg));
            for block in &mut data.blocks {
                *block = if *block == header && !is_phi {
                    next
                } else {
                    *self.blocks.get(block).unwrap_or(block)
                };
            }
        }
        for latch in &self.it.latches {
            let branch = terminator(self.body, self.blocks[latch]);
            self.body[branch].attachments.retain(|it| it.kind != LOOP_HINTS);
        }
        self.drop_false_back_edges();
    }

    /// They keep code to the lanes of one trip, which now has a copy of its own.
    fn drop_false_back_edges(&mut self) {
        for &block in &self.it.blocks {
            if false_back_edge(self.body, block)
                .is_some_and(|(onward, _)| !self.it.contains(onward))
            {
                let copy = self.blocks[&block];
                let branch = terminator(self.body, copy);
                let always = self.body.add_constant(Constant::bool(true));
                let condition = std::mem::replace(&mut self.body[branch].args[0], always);
                self.body[copy].insts.retain(|&inst| inst != condition);
            }
        }
    }

    /// A phi's entry for an edge from the loop, as it is for this trip.
    fn entry(&self, (from, value): (Block, Value)) -> (Block, Value) {
        (self.blocks[&from], copy_of(self.values, value))
    }
}

fn copy_of(copies: &Copies, value: Value) -> Value {
    copies.get(value).copied().flatten().unwrap_or(value)
}
