//! AMD's wave matrices, which a shader reaches through atomics at addresses that are opcodes.
//!
//! HLSL holds such a matrix as eight words. Proton's translator finds it again in an array only if
//! those stay side by side, and each index is written as `matrix * 8 + word`.

use std::ops::RangeInclusive;

use dxil_ir::{BinOp, Body, Function, Op, Rewrite, Type, Value};

use crate::ops;

const WORDS: u32 = 8;
const MAX_DEPTH: u32 = 4;

/// The top four bits of an address, and its low eight.
const MAGIC: u32 = 5;
const OPCODES: RangeInclusive<u32> = 0x28..=0x35;

pub(super) fn are_used(body: &Body) -> bool {
    let is_opcode = |it: u32| it >> 28 == MAGIC && OPCODES.contains(&(it & 0xff));
    body.insts().filter_map(|inst| ops::as_op(body, inst)).any(|(op, operands)| {
        let address = operands.get(1).filter(|_| op == dxil_spec::Op::AtomicCompareExchange);
        address.and_then(|&it| body.as_u32(it)).is_some_and(is_opcode)
    })
}

/// It belongs after the last folding, which would make a shift of each product.
pub(super) fn spell_indices(function: &mut Function) -> bool {
    let mut changed = false;
    function.body.rewrite(|b, inst| {
        if let (Op::Gep(_), &[_, _, index]) = (b.body[inst].op, &b.body[inst].args[..])
            && b.ty(index) == Type::I32
            && b.body.as_constant(index).is_none()
            && let Some(word) = word(b.body, index, MAX_DEPTH)
        {
            let [shift, words, word] = [WORDS.ilog2(), WORDS, word].map(|it| b.i32(it));
            let matrix = b.binary(BinOp::LShr, index, shift);
            let start = b.binary(BinOp::Mul, matrix, words);
            b.body[inst].args[2] = b.binary(BinOp::Add, start, word);
            changed = true;
        }
        Rewrite::Keep
    });
    changed
}

/// `index % WORDS`, if that is constant.
fn word(body: &Body, index: Value, depth: u32) -> Option<u32> {
    if let Some(constant) = body.as_u32(index) {
        return Some(constant % WORDS);
    }
    let (Op::Binary(op), &[lhs, rhs]) = (body[index].op, &body[index].args[..]) else {
        return None;
    };
    let word = |it| word(body, it, depth.checked_sub(1)?);
    match op {
        BinOp::Add => Some((word(lhs)? + word(rhs)?) % WORDS),
        BinOp::Or => Some(word(lhs)? | word(rhs)?),
        BinOp::Mul | BinOp::And => word(rhs).filter(|&it| it == 0),
        BinOp::Shl => (WORDS.ilog2()..32).contains(&body.as_u32(rhs)?).then_some(0),
        _ => None,
    }
}
