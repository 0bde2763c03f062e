//! Finding an earlier instruction that computes the same value.

use std::hash::{Hash, Hasher};

use dxil_ir::{Block, Effects, Flags, Op, Value, ValueData};
use rustc_hash::FxHasher;

use super::{
    Simplifier,
    loads::{Source, Version},
};

/// A chained table that only grows at its end, so that a walk over a large body stays in the cache.
pub(super) struct Numbering {
    /// For each class of hashes, its last entry. 0 stands for none.
    buckets: Box<[u32]>,
    entries: Vec<Entry>,
}

struct Entry {
    hash: u32,
    inst: Value,
    block: Block,
    version: Version,
    previous: u32,
}

impl Numbering {
    pub(super) fn with_capacity(capacity: usize) -> Numbering {
        let buckets = vec![0; (2 * capacity).next_power_of_two()].into();
        Numbering { buckets, entries: Vec::with_capacity(capacity) }
    }

    /// The entry that `is_equal`, or else `None` once `new` is in the table.
    #[inline]
    fn find_or_add(&mut self, new: Entry, is_equal: impl Fn(&Entry) -> bool) -> Option<&mut Entry> {
        let bucket = &mut self.buckets[new.hash as usize & (self.buckets.len() - 1)];
        let mut next = *bucket;
        while let Some(index) = (next as usize).checked_sub(1) {
            let old = &self.entries[index];
            if old.hash == new.hash && is_equal(old) {
                return Some(&mut self.entries[index]);
            }
            next = old.previous;
        }
        self.entries.push(Entry { previous: *bucket, ..new });
        *bucket = self.entries.len() as u32;
        None
    }
}

impl Simplifier<'_> {
    /// An available value that equals `inst`. If there is none, `inst` becomes available.
    pub(super) fn reuse(&mut self, inst: Value) -> Option<Value> {
        let effects = self.body.effects(inst);
        if effects.contains(Effects::WRITES) {
            self.note_write(inst);
            return None;
        }
        if matches!(self.body[inst].op, Op::Alloca { .. }) {
            return None;
        }
        let version = match effects.contains(Effects::READS).then(|| self.source(inst)) {
            Some(Source::Stored(value)) => return Some(value),
            Some(Source::Version(version)) => version,
            None => Version::ENTRY,
        };
        // Only in one block do the same lanes reach both, or do two phis make the same choice.
        let is_local =
            effects.contains(Effects::CONVERGENT) || matches!(self.body[inst].op, Op::Phi);
        let (body, block) = (&*self.body, self.block);
        let hash = hash(&body[inst], version, is_local.then_some(block));
        let is_equal = |it: &Entry| {
            it.version == version
                && (!is_local || it.block == block)
                && same(&body[it.inst], &body[inst])
        };
        let new = Entry { hash, inst, block, version, previous: 0 };
        let old = self.numbering.find_or_add(new, is_equal)?;
        if self.flow.as_ref().is_none_or(|flow| flow.dominates(old.block, block)) {
            let flags = self.body[inst].flags;
            self.body[old.inst].flags &= flags;
            return Some(old.inst);
        }
        (old.inst, old.block) = (inst, block);
        None
    }
}

fn is_commutative(op: Op) -> bool {
    matches!(op, Op::Binary(op) if op.is_commutative())
}

/// It leaves out what can tell only a few instructions apart, such as the kind of arithmetic.
fn hash(data: &ValueData, version: Version, block: Option<Block>) -> u32 {
    let mut hasher = FxHasher::default();
    version.hash(&mut hasher);
    block.iter().for_each(|block| block.hash(&mut hasher));
    match (data.op, &data.args[..]) {
        (Op::Binary(_), &[lhs, rhs]) => (lhs.min(rhs), lhs.max(rhs)).hash(&mut hasher),
        (op, args) => {
            match op {
                Op::Call(callee) => callee.hash(&mut hasher),
                Op::ExtractValue(member) | Op::InsertValue(member) => member.hash(&mut hasher),
                Op::Gep(source) => source.hash(&mut hasher),
                _ => {}
            }
            args.iter().for_each(|arg| arg.hash(&mut hasher));
        }
    }
    hasher.finish() as u32
}

fn same(old: &ValueData, new: &ValueData) -> bool {
    let is_swapped = || is_commutative(old.op) && old.args.iter().eq(new.args.iter().rev());
    old.op == new.op
        && old.ty == new.ty
        && !(old.flags ^ new.flags).contains(Flags::PRECISE)
        && (old.args == new.args || is_swapped())
        && old.blocks == new.blocks
}
