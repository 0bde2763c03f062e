//! Renumbering a body into its canonical form.

use std::mem;

use la_arena::Arena;
use smallvec::{SmallVec, smallvec};

use super::{
    BlockData, Body, CalleeId, Value, ValueData,
    pools::{Lookup, PooledConstant, id_at},
};
use crate::{Constant, Op, Table, Type};

/// The values to keep in their new order, and each old value's new id.
struct Numbering {
    order: Vec<Value>,
    ids: Table<Value, Option<Value>>,
}

impl Body {
    /// Resolves aliases, drops whatever the layout doesn't use, and numbers the rest in order:
    /// parameters, instructions, then constants by first use. Equal code is `==` afterwards.
    /// Ids from before mean nothing.
    pub fn compact(&mut self) {
        let mut numbering =
            Numbering { order: Vec::with_capacity(self.values.len()), ids: self.value_table(None) };
        self.params().for_each(|param| _ = numbering.add(param));
        let mut blocks = self.block_table(None);
        let mut old_blocks =
            mem::replace(&mut self.blocks, Arena::with_capacity(self.layout.len()));
        for block in &mut self.layout {
            let mut insts = mem::take(&mut old_blocks[*block].insts);
            insts.retain_mut(|inst| {
                let stays = !matches!(self.values[*inst].op, Op::Alias);
                stays.then(|| *inst = numbering.add(*inst)).is_some()
            });
            let id = self.blocks.alloc(BlockData { insts });
            blocks[mem::replace(block, id)] = Some(id);
        }
        let inside = numbering.order.len();
        self.renumber_args(&mut numbering);
        let mut debug_values = mem::take(&mut self.debug_values);
        debug_values.retain_mut(|it| {
            it.moved(self, |value| numbering.ids[value]).map(|moved| *it = moved).is_some()
        });
        self.debug_values = debug_values;

        let order = numbering.order;
        let mut old_constants =
            mem::replace(&mut self.constants, Arena::with_capacity(order.len() - inside));
        let old_callees = mem::take(&mut self.callees);
        let mut callees: SmallVec<[Option<CalleeId>; 16]> = smallvec![None; old_callees.len()];
        self.callees = Arena::with_capacity(old_callees.len());
        let moved = order.iter().enumerate().map(|(position, &value)| {
            let old = &mut self.values[value];
            let op = match old.op {
                Op::Const(id) => {
                    let hole = Constant::undef(Type::VOID);
                    let constant = mem::replace(&mut old_constants[id].constant, hole);
                    Op::Const(
                        self.constants.alloc(PooledConstant { constant, value: id_at(position) }),
                    )
                }
                Op::Call(id) => {
                    let keep = || self.callees.alloc(old_callees[id].clone());
                    Op::Call(*callees[id.into_raw().into_u32() as usize].get_or_insert_with(keep))
                }
                op => op,
            };
            for block in &mut old.blocks {
                *block = blocks[*block].expect("a block in use is in the layout");
            }
            ValueData { op, ..old.take() }
        });
        self.values = moved.collect();
        self.index = Lookup::default();
    }

    /// Numbers what is in no block as it is first used.
    fn renumber_args(&mut self, numbering: &mut Numbering) {
        let mut next = 0;
        while let Some(&user) = numbering.order.get(next) {
            let mut args = mem::take(&mut self[user].args);
            for arg in &mut args {
                *arg = numbering.ids[*arg].unwrap_or_else(|| numbering.add_operand(self, *arg));
            }
            self[user].args = args;
            next += 1;
        }
    }
}

impl Numbering {
    #[inline]
    fn add(&mut self, value: Value) -> Value {
        let id = id_at(self.order.len());
        self.order.push(value);
        self.ids[value] = Some(id);
        id
    }

    fn add_operand(&mut self, body: &Body, operand: Value) -> Value {
        let mut target = operand;
        while self.ids[target].is_none() && matches!(body[target].op, Op::Alias) {
            target = body[target].args[0];
        }
        let id = self.ids[target].unwrap_or_else(|| {
            assert!(!body[target].op.is_instruction(), "a removed instruction is in use");
            self.add(target)
        });
        let mut link = operand;
        while link != target {
            self.ids[link] = Some(id);
            link = body[link].args[0];
        }
        id
    }
}
