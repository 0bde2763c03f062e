//! Grouping items into chunks.
//!
//! Whether a chunk ends after an item depends on that item alone, so adding or moving one disturbs
//! no chunk but its own. No output depends on where chunks end.

use std::hash::BuildHasher;

use dxil_ir::Linkage;
use rustc_hash::{FxBuildHasher, FxHashMap};
use salsa::Setter;

use super::Key;
use crate::database::{Chunk, Content, Database, Db, Item};

/// The average [weight](Content::weight) of a chunk, to within a factor of two.
const CHUNK_WEIGHT: u64 = 48 << 10;

/// A guess at what inlining adds to an emitted function for each of its callees.
const CALL_WEIGHT: usize = 2 << 10;

#[derive(Default)]
pub(super) struct Chunks {
    by_first_item: FxHashMap<Item, Chunk>,
    vacant: Vec<Chunk>,
}

pub(super) fn ends_after(key: Option<&Key>, content: &Content) -> bool {
    let inlined = match content {
        Content::Function(function, _) if function.signature.linkage == Linkage::External => {
            function.body.callees().len() * CALL_WEIGHT
        }
        _ => 0,
    };
    // Rounding the weight keeps most edits from changing the answer.
    let weight = (content.weight() + inlined).next_power_of_two() as u64;
    key.is_some_and(|(_, name)| FxBuildHasher.hash_one(name) % CHUNK_WEIGHT < weight)
}

impl Chunks {
    /// Takes every item, and whether a chunk ends after it.
    pub(super) fn update(&mut self, db: &mut Database, items: impl Iterator<Item = (Item, bool)>) {
        let items: Vec<_> = items.collect();
        let runs: Vec<_> = items.split_inclusive(|&(_, ends)| ends).collect();
        let kept: Vec<_> = runs.iter().map(|run| self.by_first_item.remove(&run[0].0)).collect();
        self.vacant.extend(self.by_first_item.drain().map(|(_, chunk)| chunk));

        let mut chunks = Vec::with_capacity(runs.len());
        for (run, kept) in runs.into_iter().zip(kept) {
            let members: Vec<_> = run.iter().map(|&(item, _)| item).collect();
            let chunk = match kept.or_else(|| self.vacant.pop()) {
                Some(chunk) if chunk.items(db) == members => chunk,
                Some(chunk) => {
                    chunk.set_items(db).to(members);
                    chunk
                }
                None => Chunk::new(db, members),
            };
            self.by_first_item.insert(run[0].0, chunk);
            chunks.push(chunk);
        }
        if db.root().chunks(db) != chunks {
            db.root().set_chunks(db).to(chunks);
        }
    }
}
