//! Regrouping sums and products, so that parts of them are shared or leave a loop.
//!
//! It only builds the new groups: [`simplify`](crate::simplify) merges the equal ones. Floats take part
//! if they are `float`s with the fast-math flags, which nothing `precise` has.

mod affine;
mod choices;
mod differences;
mod indices;
mod products;
mod sums;

use std::ops::Range;

use dxil_ir::{BinOp, Block, Body, Flags, LoopForest, Op, Rewrite, Table, Type, Value};

use self::products::Products;
use crate::flow::{has_loops, homes};
use crate::runner::IsUniform;

/// The most operands that one sum or product is taken apart into.
const MAX_OPERANDS: usize = 64;

/// A value that waits for more instructions than this costs more as a register than it saves as work.
/// Vector registers limit the waves that fit.
const MAX_GAP: u32 = 64;

/// Which instructions are inner nodes of a tree of arithmetic, and what their results occupy.
struct Trees {
    /// From a value's position among the instructions to that of its last user.
    lifetimes: Table<Value, Range<u32>>,
    is_uniform: IsUniform,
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

pub(crate) fn reassociate(body: &mut Body, is_uniform: IsUniform) -> bool {
    let trees = Trees::new(body, is_uniform);
    let products = Products::new(body, &trees);
    let mut changed = false;
    body.rewrite(|b, inst| {
        let value = match b.body[inst].op {
            Op::Binary(BinOp::FMul) => {
                affine::distribute(b, &trees, inst).or_else(|| products.regroup(b, inst))
            }
            Op::Binary(BinOp::FAdd) => sums::gather_like_terms(b, &trees, inst)
                .or_else(|| differences::factor_out(b, &trees, inst)),
            Op::Binary(BinOp::FSub) => differences::factor_out(b, &trees, inst),
            Op::Select => choices::choose_operand(b, &trees, inst),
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
    fn new(body: &Body, is_uniform: IsUniform) -> Trees {
        let (mut users, mut lifetimes) = (body.value_table(Users::None), body.value_table(0..0));
        for (position, inst) in (0..).zip(body.insts()) {
            lifetimes[inst].start = position;
            // A phi keeps a value only on some ways to it.
            let is_phi = body[inst].op == Op::Phi;
            for &arg in &body[inst].args {
                if !is_phi {
                    lifetimes[arg].end = position;
                }
                users[arg] = if users[arg] == Users::None { Users::One(inst) } else { Users::Many };
            }
        }
        let loops = has_loops(body).then(|| LoopForest::new(body, &body.predecessors()));
        Trees { lifetimes, is_uniform, users, homes: homes(body), loops }
    }

    /// Whether `value` needs no vector register. Many GPUs multiply floats only in those, so a product does.
    fn is_scalar(&self, body: &Body, value: Value) -> bool {
        body.as_constant(value).is_some() || (self.is_uniform)(body, value)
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
