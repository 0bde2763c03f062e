//! What a function's use of a value says about the inputs that would make sense to it.

use dxil_ir::{BinOp, Body, CastOp, IntPredicate, Op as IrOp, Value};
use dxil_spec::Op;

use super::calls::dx_op;
use super::translate::index;
use crate::layout;
use crate::world::Hint;

pub struct Hints<'a> {
    body: &'a Body,
    users: Vec<Vec<Value>>,
}

impl<'a> Hints<'a> {
    pub fn new(body: &'a Body) -> Hints<'a> {
        let mut users = vec![Vec::new(); body.value_count()];
        for inst in body.insts() {
            body[inst].args.iter().for_each(|&arg| users[index(arg)].push(inst));
        }
        Hints { body, users }
    }

    /// For a scalar, or for each lane of a vector.
    pub fn of(&self, value: Value) -> Hint {
        match layout::scalar(self.body.ty(value).scalar()) {
            _ if self.users[index(value)].is_empty() => Hint::Unused,
            Some(ty) if ty.is_float() => Hint::of(ty),
            _ => self.of_integer(value, 3),
        }
    }

    /// For a member of a struct that is only taken apart.
    pub fn of_member(&self, value: Value, member: u32) -> Option<Hint> {
        self.users[index(value)].iter().try_fold(Hint::Unused, |hint, &user| {
            match self.body[user].op {
                IrOp::ExtractValue(taken) if taken == member => Some(hint.max(self.of(user))),
                IrOp::ExtractValue(_) => Some(hint),
                _ => None,
            }
        })
    }

    fn of_integer(&self, value: Value, depth: u32) -> Hint {
        let of_user = |&user: &Value| {
            let data = &self.body[user];
            let further =
                || if depth == 0 { Hint::Count } else { self.of_integer(user, depth - 1) };
            match (data.op, dx_op(self.body, user)) {
                (IrOp::Cast(CastOp::Bitcast), _) => {
                    layout::scalar(data.ty.scalar()).map_or(Hint::Count, Hint::of)
                }
                (IrOp::ICmp(IntPredicate::Eq | IntPredicate::Ne), _) => {
                    self.body.as_u32(data.args[1]).map_or(Hint::Count, Hint::Tested)
                }
                (_, Some(Op::MakeDouble)) => Hint::Float,
                (_, Some(Op::LegacyF16ToF32)) => Hint::Halves,
                (_, Some(Op::Unpack4x8 | Op::FirstbitLo | Op::Countbits)) => Hint::Bits,
                (IrOp::Binary(BinOp::And | BinOp::LShr | BinOp::AShr), _) => {
                    further().max(Hint::Bits)
                }
                (
                    IrOp::Phi | IrOp::Select | IrOp::ExtractElement | IrOp::Cast(CastOp::Trunc),
                    _,
                ) => further(),
                _ => Hint::Count,
            }
        };
        self.users[index(value)].iter().map(of_user).max().unwrap_or(Hint::Count)
    }
}
