//! Plants a fault in a program, to measure how many a comparison finds.

use dxil_ir::BinOp;

use super::{Inst, Program};
use crate::number::mix;

impl Program {
    /// Changes the meaning of one instruction that the seed picks, if there is any that can be.
    pub fn plant_fault(&mut self, seed: u64) -> bool {
        let start = mix([seed]) as usize % self.code.len();
        let (before, after) = self.code.split_at_mut(start);
        after.iter_mut().chain(before).any(damage)
    }
}

fn damage(inst: &mut Inst) -> bool {
    match inst {
        Inst::Binary(op @ BinOp::FAdd, ..) => *op = BinOp::FSub,
        Inst::Binary(op, ..) if op.is_float() => *op = BinOp::FAdd,
        Inst::Binary(op @ BinOp::And, ..) => *op = BinOp::Or,
        Inst::Binary(op, ..) => *op = BinOp::And,
        Inst::ICmp(predicate, ..) => *predicate = predicate.inverse(),
        Inst::FCmp(predicate, ..) => *predicate = predicate.inverse(),
        Inst::Select([_, _, if_true, if_false]) => std::mem::swap(if_true, if_false),
        Inst::Store(..) => *inst = Inst::Moves([].into()),
        _ => return false,
    }
    true
}
