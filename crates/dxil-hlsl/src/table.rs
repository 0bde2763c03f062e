//! A list that threads share, in which each key has one value for good.

use std::hash::Hash;
use std::ops::Index;

use dashmap::DashMap;
use la_arena::Idx;
use rustc_hash::FxBuildHasher;

/// An index depends on which thread came first, so it must never reach an output or decide an order.
pub(crate) struct Table<K, V> {
    ids: DashMap<K, Idx<V>, FxBuildHasher>,
    values: boxcar::Vec<V>,
}

impl<K: Eq + Hash, V> Default for Table<K, V> {
    fn default() -> Self {
        // A fixed shard count spares each process a look at the machine's CPU limits.
        let ids = DashMap::with_hasher_and_shard_amount(FxBuildHasher, 8);
        Table { ids, values: boxcar::Vec::new() }
    }
}

impl<K: Eq + Hash, V> Table<K, V> {
    /// `make` must not intern into this table.
    pub fn intern(&self, key: K, make: impl FnOnce() -> V) -> Idx<V> {
        self.get(&key).unwrap_or_else(|| *self.ids.entry(key).or_insert_with(|| self.add(make())))
    }

    pub fn get(&self, key: &K) -> Option<Idx<V>> {
        self.ids.get(key).map(|it| *it)
    }

    /// For what only one query makes, and so needs no key.
    pub fn add(&self, value: V) -> Idx<V> {
        Idx::from_raw((self.values.push(value) as u32).into())
    }
}

impl<K, V> Index<Idx<V>> for Table<K, V> {
    type Output = V;

    fn index(&self, id: Idx<V>) -> &V {
        &self.values[id.into_raw().into_u32() as usize]
    }
}
