//! Functions that are ready for inlining, shared by the modules that have them.
//!
//! The front end hands every shader the same allocation for a function that means the same, so
//! addresses stand for content.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use dashmap::DashMap;
use dxil_ir::Function;
use rustc_hash::FxBuildHasher;

/// The addresses of a function and of its prepared callees.
type Key = Box<[usize]>;

/// How many values may be added between two sweeps, beyond half of what the first left.
const SLACK: usize = 100_000;

pub(crate) struct PreparedFunctions {
    entries: DashMap<Key, Entry, FxBuildHasher>,
    /// The values in all entries, and in those that the last sweep left.
    weight: AtomicUsize,
    swept_weight: AtomicUsize,
}

struct Entry {
    /// They keep the key's addresses from being used again.
    inputs: Box<[Weak<Function>]>,
    prepared: Arc<Function>,
    /// Most large ones serve a single permutation, and go at the next sweep.
    is_shared: AtomicBool,
}

impl Entry {
    fn weight(&self) -> usize {
        self.prepared.body.value_count() + 16
    }
}

impl Default for PreparedFunctions {
    fn default() -> PreparedFunctions {
        // A fixed shard count spares each process a look at the machine's CPU limits.
        let entries = DashMap::with_hasher_and_shard_amount(FxBuildHasher, 8);
        PreparedFunctions { entries, weight: 0.into(), swept_weight: 0.into() }
    }
}

impl PreparedFunctions {
    /// `prepare` may read nothing but `inputs`.
    pub fn get_or_prepare<E>(
        &self,
        inputs: &[Arc<Function>],
        prepare: impl FnOnce() -> Result<Arc<Function>, E>,
    ) -> Result<Arc<Function>, E> {
        let key: Key = inputs.iter().map(|it| Arc::as_ptr(it).addr()).collect();
        if let Some(known) = self.entries.get(&key) {
            known.is_shared.store(true, Relaxed);
            return Ok(known.prepared.clone());
        }
        let inputs = inputs.iter().map(Arc::downgrade).collect();
        let new = Entry { inputs, prepared: prepare()?, is_shared: false.into() };
        let limit = self.swept_weight.load(Relaxed) * 3 / 2 + SLACK;
        if self.weight.fetch_add(new.weight(), Relaxed) > limit {
            self.sweep();
        }
        Ok(self.entries.entry(key).or_insert(new).prepared.clone())
    }

    /// Drops what nobody can ask for again, and what only one module has asked for and let go.
    fn sweep(&self) {
        self.entries.retain(|_, entry| {
            (*entry.is_shared.get_mut() || Arc::strong_count(&entry.prepared) > 1)
                && entry.inputs.iter().all(|it| it.strong_count() > 0)
        });
        let weight = self.entries.iter().map(|it| it.weight()).sum();
        self.weight.store(weight, Relaxed);
        self.swept_weight.store(weight, Relaxed);
    }
}
