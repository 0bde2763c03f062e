//! A body's constants and callees, each held once.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Body, Callee, CalleeId, ConstId, Value, ValueData};
use crate::{Constant, Op};

/// Up to this many, searching is faster than hashing.
const MOST_SEARCHED: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PooledConstant {
    pub(super) constant: Constant,
    pub(super) value: Value,
}

/// Finds the entries of large pools. Filled on demand, and no part of equality.
#[derive(Debug, Default)]
pub(super) struct Lookup(Option<Box<Tables>>);

#[derive(Debug, Default)]
struct Tables {
    constants: HashTable<ConstId>,
    callees: HashTable<CalleeId>,
}

impl PartialEq for Lookup {
    fn eq(&self, _: &Lookup) -> bool {
        true
    }
}

impl Eq for Lookup {}

impl Body {
    /// The one value of this body for `constant`.
    #[inline]
    pub fn add_constant(&mut self, constant: Constant) -> Value {
        let known = match self.constants.len() <= MOST_SEARCHED {
            true => self.constants.values().find(|it| it.constant == constant).map(|it| it.value),
            false => self.look_up_constant(&constant),
        };
        known.unwrap_or_else(|| self.new_constant(constant))
    }

    fn look_up_constant(&mut self, constant: &Constant) -> Option<Value> {
        let (pool, table) = (&self.constants, &mut self.index.0.get_or_insert_default().constants);
        let hash = |&id: &ConstId| FxBuildHasher.hash_one(&pool[id].constant);
        if table.is_empty() {
            table.reserve(4 * pool.len(), hash);
        }
        for id in (table.len()..pool.len()).map(id_at) {
            table.insert_unique(hash(&id), id, hash);
        }
        let found =
            table.find(FxBuildHasher.hash_one(constant), |&id| pool[id].constant == *constant);
        found.map(|&id| pool[id].value)
    }

    fn new_constant(&mut self, constant: Constant) -> Value {
        let op = Op::Const(id_at(self.constants.len()));
        let value = self.add_value(ValueData::new(op, constant.ty, &[]));
        self.constants.alloc(PooledConstant { constant, value });
        value
    }

    /// The one id of this body for a function of that name and type.
    pub fn add_callee(&mut self, callee: &Callee) -> CalleeId {
        let pool = &self.callees;
        let is_it = |&id: &CalleeId| pool[id].ty == callee.ty && pool[id].name == callee.name;
        // Types tell most callees apart at once, so searching stays cheap for longer.
        let known = if pool.len() <= 4 * MOST_SEARCHED {
            (0..pool.len()).map(id_at).find(is_it)
        } else {
            let table = &mut self.index.0.get_or_insert_default().callees;
            let hash = |&id: &CalleeId| FxBuildHasher.hash_one(&pool[id].name);
            for id in (table.len()..pool.len()).map(id_at) {
                table.insert_unique(hash(&id), id, hash);
            }
            table.find(FxBuildHasher.hash_one(&callee.name), is_it).copied()
        };
        known.unwrap_or_else(|| self.callees.alloc(callee.clone()))
    }
}

#[inline]
pub(super) fn id_at<T>(position: usize) -> la_arena::Idx<T> {
    la_arena::Idx::from_raw((position as u32).into())
}
