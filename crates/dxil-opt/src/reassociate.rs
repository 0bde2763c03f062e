//! Regrouping sums and products, so that parts of them are shared or leave a loop.
//!
//! It only builds the new groups: [`simplify`](crate::simplify) merges the equal ones. Floats take part
//! if they are `float`s with the fast-math flags, which nothing `precise` has.

mod indices;
mod products;
mod sums;

use dxil_ir::{BinOp, Block, Body, Flags, LoopForest, Op, Rewrite, Table, Type, Value};

use self::products::Products;
use crate::flow::{has_loops, homes};

/// The most operands that one sum or product is taken apart into.
const MAX_OPERANDS: usize = 64;

/// Which instructions are inner nodes of a tree of arithmetic.
struct Trees {
    users: Table<Value, Users>,
    homes: Table<Value, Block>,
    loops: Option<LoopForest>,
}

#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    One(Value),
    Many,
}

pub(crate) fn reassociate(body: &mut Body) -> bool {
    let trees = Trees::new(body);
    let products = Products::new(body, &trees);
    let mut changed = false;
    body.rewrite(|b, inst| {
        let value = match b.body[inst].op {
            Op::Binary(BinOp::FMul) => products.regroup(b, inst),
            Op::Binary(BinOp::FAdd) => sums::gather_like_terms(b, &trees, inst),
            Op::Gep(_) => {
                changed |= indices::add_constant_last(b, &trees, inst);
                None
            }
            _ => None,
        };
        changed |= value.is_some();
        value.map_or(Rewrite::Keep, Rewrite::Replace)
    });
    changed
}

impl Trees {
    fn new(body: &Body) -> Trees {
        let mut users = body.value_table(Users::None);
        for inst in body.insts() {
            for &arg in &body[inst].args {
                users[arg] = if users[arg] == Users::None { Users::One(inst) } else { Users::Many };
            }
        }
        let loops = has_loops(body).then(|| LoopForest::new(body, &body.predecessors()));
        Trees { users, homes: homes(body), loops }
    }

    /// Whether `value` is an `op` whose only user is in its own block.
    fn is_inner(&self, body: &Body, value: Value, op: BinOp) -> bool {
        self.user(value).is_some() && is_loose(body, value, op)
    }

    /// Whether `value` is an `op`, and no inner node of a tree of them.
    fn is_root(&self, body: &Body, value: Value, op: BinOp) -> bool {
        is_loose(body, value, op) && !self.user(value).is_some_and(|it| is_loose(body, it, op))
    }

    fn user(&self, value: Value) -> Option<Value> {
        match self.users.get(value) {
            Some(&Users::One(user)) if self.homes[user] == self.homes[value] => Some(user),
            _ => None,
        }
    }

    /// Whether `value` comes from outside the innermost loop around `inst`.
    fn is_invariant(&self, value: Value, inst: Value) -> bool {
        let Some(loops) = &self.loops else { return false };
        let is_outside =
            |header| self.homes.get(value).is_some_and(|&it| !loops.contains(header, it));
        loops.innermost(self.homes[inst]).is_some_and(is_outside)
    }
}

fn is_loose(body: &Body, value: Value, op: BinOp) -> bool {
    let data = &body[value];
    data.op == Op::Binary(op) && data.ty == Type::F32 && data.flags == Flags::FAST
}
