//! Sparing salsa the walk over every function after an edit that can reach only its own chunk.
//!
//! To tell that a chunk's result still holds, salsa visits three memos for each of its functions,
//! which in a large library takes longer than all else after an edit. But a body can affect another
//! chunk only through a lookup of its function by name. So after an edit to bodies that nothing has
//! looked up, the other chunks' results are recalled without asking salsa.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    functions::{LoweredChunk, lower_chunk},
    items::{CheckedChunk, check_items},
};
use crate::database::{Chunk, Content, Db, Item, Settings};

/// The start of the names of the queries here, which run at every edit and do no work.
pub(crate) const QUERY_PREFIX: &str = "recall_";

/// Finding the chunks of more changed functions would cost more than it may save.
const MOST_CHANGES: usize = 64;

#[derive(Default)]
pub(crate) struct Recall(Mutex<Known>);

#[derive(Default)]
struct Known {
    settings: Option<Settings>,
    /// The functions that any query has ever found by name.
    looked_up: FxHashSet<Item>,
    checked: Results<CheckedChunk>,
    lowered: Results<LoweredChunk>,
}

type Results<T> = FxHashMap<Chunk, Arc<T>>;

impl Recall {
    pub(crate) fn note_lookup(&self, function: Item) {
        self.lock().looked_up.insert(function);
    }

    pub(crate) fn note_settings(&self, settings: &Settings) {
        if self.lock().settings.replace(settings.clone()).is_none_or(|last| last != *settings) {
            self.forget_all();
        }
    }

    /// Takes each item that has changed, with what it held. Names and chunks are as they were.
    pub(crate) fn note_changes(&self, db: &dyn Db, changed: &[(Item, Content)]) {
        let is_local = |(item, old): &(Item, Content)| {
            !self.lock().looked_up.contains(item) && old.differs_only_in_body(item.content(db))
        };
        if changed.len() > MOST_CHANGES || !changed.iter().all(is_local) {
            return self.forget_all();
        }
        let mut known = self.lock();
        for chunk in db.root().chunks(db) {
            if changed.iter().any(|(item, _)| chunk.items(db).contains(item)) {
                known.checked.remove(chunk);
                known.lowered.remove(chunk);
            }
        }
    }

    pub(crate) fn forget_all(&self) {
        let mut known = self.lock();
        known.checked.clear();
        known.lowered.clear();
    }

    fn lock(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What [`check_items`] gives.
#[salsa::tracked(returns(deref))]
pub(crate) fn recall_checked(db: &dyn Db, chunk: Chunk) -> Arc<CheckedChunk> {
    recall(db, chunk, |known| &mut known.checked, || check_items(db, chunk))
}

/// What [`lower_chunk`] gives.
#[salsa::tracked(returns(deref))]
pub(crate) fn recall_lowered(db: &dyn Db, chunk: Chunk) -> Arc<LoweredChunk> {
    recall(db, chunk, |known| &mut known.lowered, || lower_chunk(db, chunk))
}

fn recall<'db, T: Eq + 'db>(
    db: &dyn Db,
    chunk: Chunk,
    results: fn(&mut Known) -> &mut Results<T>,
    query: impl Fn() -> &'db Arc<T>,
) -> Arc<T> {
    // So salsa runs this again in each revision, and doesn't follow what it read before.
    db.report_untracked_read();
    let recalled = results(&mut db.recall().lock()).get(&chunk).cloned();
    if let Some(result) = recalled {
        debug_assert!(result == *query(), "an edit reached a chunk that was recalled");
        return result;
    }
    let result = query();
    results(&mut db.recall().lock()).insert(chunk, result.clone());
    result.clone()
}
