//! The entries that this process has seen lately.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;

use crate::Key;
use crate::entry::Entry;

pub(crate) struct Memory {
    /// Each entry with the reading of `clock` at its last use.
    entries: DashMap<Key, (u64, Entry)>,
    /// Counts the bytes put in. An entry's age is how many came after it.
    clock: AtomicU64,
    limit: u64,
}

impl Memory {
    pub(crate) fn new(limit: u64) -> Memory {
        Memory { entries: DashMap::new(), clock: AtomicU64::new(0), limit }
    }

    pub(crate) fn get(&self, key: Key) -> Option<Entry> {
        let mut slot = self.entries.get_mut(&key)?;
        let (used, entry) = &mut *slot;
        // Renewing only old entries keeps one that is read often from ageing the others.
        if self.clock.load(Relaxed).saturating_sub(*used) > self.limit / 4 {
            *used = self.clock.fetch_add(entry.size(), Relaxed);
        }
        Some(entry.clone())
    }

    pub(crate) fn put(&self, key: Key, entry: Entry) {
        let size = entry.size();
        let before = self.clock.fetch_add(size, Relaxed);
        self.entries.insert(key, (before, entry));
        let (now, half) = (before + size, (self.limit / 2).max(1));
        if now / half != before / half {
            self.entries.retain(|_, (used, _)| now.saturating_sub(*used) <= half);
        }
    }

    pub(crate) fn clear(&self) {
        self.entries.clear();
    }
}
