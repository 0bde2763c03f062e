//! Renumbering a body into its canonical form.

use std::mem;

use la_arena::{Arena, RawIdx};

use super::{Block, BlockData, Body, CalleeId, Lookup, Value, ValueData};
use crate::{Op, Type};

impl Body {
    /// Resolves aliases, drops whatever the layout doesn't use, and numbers the rest in order:
    /// parameters, instructions, then constants by first use. Equal code is `==` afterwards, and
    /// holds no spare memory. Ids from before mean nothing.
    pub fn compact(&mut self) {
        self.resolve_aliases();
        let mut blocks = vec![None; self.blocks.len()];
        for (position, &block) in (0..).zip(&self.layout) {
            blocks[raw(block)] = Some(Block::from_raw(RawIdx::from_u32(position)));
        }
        let (order, values) = self.number_values();
        let renumber = |value: &mut Value| *value = values[raw(*value)].expect("numbered above");

        let mut old_values = mem::replace(&mut self.values, Arena::with_capacity(order.len()));
        let constant_count = order.iter().filter(|&&it| matches!(old_values[it].op, Op::Const(_)));
        let old_constants =
            mem::replace(&mut self.constants, Arena::with_capacity(constant_count.count()));
        let old_callees = mem::take(&mut self.callees);
        let mut callees: Vec<Option<CalleeId>> = vec![None; old_callees.len()];
        for value in order {
            let hole = ValueData::new(Op::Unreachable, Type::VOID, &[]);
            let mut data = mem::replace(&mut old_values[value], hole);
            data.args.iter_mut().for_each(renumber);
            for block in &mut data.blocks {
                *block = blocks[raw(*block)].expect("a block in use is in the layout");
            }
            match &mut data.op {
                Op::Const(id) => *id = self.constants.alloc(old_constants[*id].clone()),
                Op::Call(id) => {
                    let keep = || self.callees.alloc(old_callees[*id].clone());
                    *id = *callees[raw(*id)].get_or_insert_with(keep);
                }
                _ => {}
            }
            self.values.alloc(data);
        }
        self.callees.shrink_to_fit();

        let mut old_blocks =
            mem::replace(&mut self.blocks, Arena::with_capacity(self.layout.len()));
        for block in &mut self.layout {
            let mut insts = mem::take(&mut old_blocks[*block].insts);
            insts.iter_mut().for_each(renumber);
            insts.shrink_to_fit();
            *block = self.blocks.alloc(BlockData { insts });
        }
        self.layout.shrink_to_fit();
        self.index = Lookup::default();
    }

    /// Gives back spare memory, for a body that has no aliases and nothing unused.
    pub(crate) fn trim(&mut self) {
        self.values.shrink_to_fit();
        self.constants.shrink_to_fit();
        self.callees.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.blocks.values_mut().for_each(|block| block.insts.shrink_to_fit());
        self.index = Lookup::default();
    }

    /// The values to keep in their new order, and each old value's new id.
    fn number_values(&mut self) -> (Vec<Value>, Vec<Option<Value>>) {
        let mut order = Vec::with_capacity(self.values.len());
        order.extend(self.params().chain(self.insts()));
        let mut ids = vec![None; self.values.len()];
        let id = |position: usize| Some(Value::from_raw(RawIdx::from_u32(position as u32)));
        for (position, &value) in order.iter().enumerate() {
            ids[raw(value)] = id(position);
        }
        let mut next = 0;
        while let Some(&user) = order.get(next) {
            if self[user].op == Op::Metadata {
                self.resolve_args(user);
            }
            for &arg in &self[user].args {
                if ids[raw(arg)].is_none() {
                    assert!(!self[arg].op.is_instruction(), "a removed instruction is in use");
                    ids[raw(arg)] = id(order.len());
                    order.push(arg);
                }
            }
            next += 1;
        }
        (order, ids)
    }
}

fn raw<T>(id: la_arena::Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
