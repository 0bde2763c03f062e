//! Functions that are ready for inlining, shared by the modules that have them.
//!
//! The front end hands every shader the same allocation for a function that means the same, so
//! addresses stand for content.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use dashmap::DashMap;
use dxil_ir::Function;
use rustc_hash::FxBuildHasher;

/// The addresses of a function and of its prepared callees.
type Key = Box<[usize]>;

pub(crate) struct PreparedFunctions {
    entries: DashMap<Key, Entry, FxBuildHasher>,
    len: AtomicUsize,
    /// How many entries the last sweep left.
    swept_len: AtomicUsize,
}

struct Entry {
    /// They keep the key's addresses from being used again.
    inputs: Box<[Weak<Function>]>,
    prepared: Arc<Function>,
}

impl Default for PreparedFunctions {
    fn default() -> PreparedFunctions {
        // A fixed shard count spares each process a look at the machine's CPU limits.
        let entries = DashMap::with_hasher_and_shard_amount(FxBuildHasher, 8);
        PreparedFunctions { entries, len: 0.into(), swept_len: 0.into() }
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
            return Ok(known.prepared.clone());
        }
        let new =
            Entry { inputs: inputs.iter().map(Arc::downgrade).collect(), prepared: prepare()? };
        if self.len.fetch_add(1, Relaxed) > 2 * self.swept_len.load(Relaxed) + 64 {
            self.sweep();
        }
        Ok(self.entries.entry(key).or_insert(new).prepared.clone())
    }

    /// Drops what nobody can ask for again.
    fn sweep(&self) {
        self.entries.retain(|_, entry| entry.inputs.iter().all(|it| it.strong_count() > 0));
        self.len.store(self.entries.len(), Relaxed);
        self.swept_len.store(self.entries.len(), Relaxed);
    }
}
