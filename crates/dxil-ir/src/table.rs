//! Side tables that hold something for every value or block of a body.

use std::{
    marker::PhantomData,
    ops::{Index, IndexMut},
};

use la_arena::Idx;

use crate::{Block, Body, Value};

/// Unlike an `ArenaMap` it is full from the start, so an access is a plain index. It has no entry
/// for what the body gains afterwards.
#[derive(Clone, Debug)]
pub struct Table<K, V>(Box<[V]>, PhantomData<K>);

impl Body {
    pub fn value_table<V: Clone>(&self, initial: V) -> Table<Value, V> {
        Table(vec![initial; self.value_count()].into(), PhantomData)
    }

    pub fn block_table<V: Clone>(&self, initial: V) -> Table<Block, V> {
        Table(vec![initial; self.block_count()].into(), PhantomData)
    }

    /// For a value that is costly to clone even when it is empty.
    pub fn default_block_table<V: Default>(&self) -> Table<Block, V> {
        Table((0..self.block_count()).map(|_| V::default()).collect(), PhantomData)
    }
}

impl<T, V> Table<Idx<T>, V> {
    /// `None` for what is newer than the table.
    #[inline]
    pub fn get(&self, id: Idx<T>) -> Option<&V> {
        self.0.get(position(id))
    }
}

impl<T, V> Index<Idx<T>> for Table<Idx<T>, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: Idx<T>) -> &V {
        &self.0[position(id)]
    }
}

impl<T, V> IndexMut<Idx<T>> for Table<Idx<T>, V> {
    #[inline]
    fn index_mut(&mut self, id: Idx<T>) -> &mut V {
        &mut self.0[position(id)]
    }
}

#[inline]
fn position<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
