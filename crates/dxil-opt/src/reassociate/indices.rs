//! `a[(y + 1) * 16 + x + 1]` as `a[y * 16 + x + 17]`: neighbors then share one address, and the
//! constant becomes part of the instruction.

use dxil_ir::{BinOp, Body, Builder, Op, Type, Value};
use smallvec::SmallVec;

use super::Trees;

const MAX_DEPTH: u32 = 6;
const MAX_TERMS: usize = 4;

/// It wraps at 32 bits, as the arithmetic does.
#[derive(Default)]
struct Sum {
    terms: SmallVec<[(Value, u32); MAX_TERMS]>,
    constant: u32,
}

pub(super) fn add_constant_last(b: &mut Builder<'_>, trees: &Trees, gep: Value) -> bool {
    let &[_, _, index] = &b.body[gep].args[..] else { return false };
    let mut sum = Sum::default();
    let variable = match (b.body[index].op, &b.body[index].args[..]) {
        (Op::Binary(BinOp::Add), &[x, y]) if let Some(constant) = b.body.as_u32(y) => {
            sum.constant = constant;
            x
        }
        _ => index,
    };
    let outer = sum.constant;
    sum.add(b.body, variable, 1, MAX_DEPTH);
    if b.ty(index) != Type::I32
        || sum.constant == outer
        || !(1..=MAX_TERMS).contains(&sum.terms.len())
    {
        return false;
    }
    sum.terms.sort_by_key(|it| !trees.is_invariant(it.0, gep));
    let mut total = b.i32(0);
    for (term, factor) in sum.terms {
        let factor = b.i32(factor);
        let product = b.binary(BinOp::Mul, term, factor);
        total = b.binary(BinOp::Add, product, total);
    }
    let constant = b.i32(sum.constant);
    b.body[gep].args[2] = b.binary(BinOp::Add, total, constant);
    true
}

impl Sum {
    /// A part without a constant stays one term.
    fn add(&mut self, body: &Body, value: Value, factor: u32, depth: u32) {
        let (data, terms, constant) = (&body[value], self.terms.len(), self.constant);
        let by = data.args.get(1).and_then(|&it| body.as_u32(it));
        match (data.op, by) {
            _ if let Some(constant) = body.as_u32(value) => {
                self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
                return;
            }
            _ if depth == 0 => {}
            (Op::Binary(BinOp::Add), _) => {
                data.args.iter().for_each(|&it| self.add(body, it, factor, depth - 1))
            }
            (Op::Binary(BinOp::Mul), Some(by)) => {
                self.add(body, data.args[0], factor.wrapping_mul(by), depth - 1)
            }
            (Op::Binary(BinOp::Shl), Some(by @ ..32)) => {
                self.add(body, data.args[0], factor << by, depth - 1)
            }
            _ => {}
        }
        if self.constant == constant {
            self.terms.truncate(terms);
            self.terms.push((value, factor));
        }
    }
}
