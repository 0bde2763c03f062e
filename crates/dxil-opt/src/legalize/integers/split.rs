//! Computes `i128` in two halves of `i64`.

use dxil_ir::{BinOp, Body, Builder, CastOp, Code, IntPredicate, Op, Rewrite, Type, Value};

use crate::legalize::{
    Fallible,
    emit::Emit,
    parts::{Parts, Values},
    refuse, sweep,
};

/// The low half, then the high one.
type Pair = [Value; 2];

pub(in crate::legalize) fn split(body: &mut Body) -> Fallible<bool> {
    let mut parts = Parts::default();
    let wide = Type::int(128);
    body.try_rewrite(|b, inst| {
        let data = &b.body[inst];
        if data.ty != wide && !data.args.iter().any(|&arg| b.ty(arg) == wide) {
            return Ok(Rewrite::Keep);
        }
        let (op, ty, args) = (data.op, data.ty, data.args.clone());
        let pair = |b: &mut Builder<'_>, index: usize| halves(b, &parts, args[index]);
        let result = match op {
            Op::Phi => return Ok(parts.split_phi(b, inst, &[Type::I64; 2])),
            Op::Binary(op) => {
                let (x, y) = (pair(b, 0)?, pair(b, 1)?);
                binary(b, op, x, y)
            }
            Op::Select => {
                let (x, y) = (pair(b, 1)?, pair(b, 2)?);
                [0, 1].map(|half| b.select(args[0], x[half], y[half]))
            }
            Op::Freeze => pair(b, 0)?.map(|half| b.inst(op, Type::I64, &[half])),
            Op::Cast(CastOp::Bitcast) => pair(b, 0)?,
            Op::Cast(CastOp::ZExt) => [b.fit(args[0], Type::I64), b.zero(Type::I64)],
            Op::Cast(CastOp::SExt) => {
                let low = b.resize(args[0], Type::I64, true);
                [low, b.ashr(low, 63)]
            }
            Op::Cast(CastOp::Trunc) => {
                let [low, _] = pair(b, 0)?;
                return Ok(Rewrite::Replace(b.fit(low, ty)));
            }
            Op::ICmp(predicate) => {
                let (x, y) = (pair(b, 0)?, pair(b, 1)?);
                return Ok(Rewrite::Replace(compare(b, predicate, x, y)));
            }
            _ => return refuse(b, Code::INVALID, ONLY_ARITHMETIC),
        };
        Ok(parts.define(inst, &result))
    })?;
    parts.close_phis(body, |b, _, value| Ok(Values::from_slice(&halves(b, &parts, value)?)))?;
    sweep::remove_unused(body);
    Ok(true)
}

const ONLY_ARITHMETIC: &str = "DXIL has no integers wider than 64 bits outside of arithmetic";

fn halves(b: &mut Builder<'_>, parts: &Parts, value: Value) -> Fallible<Pair> {
    match (parts.get(value), b.body.as_constant(value)) {
        (Some(&[low, high]), _) => Ok([low, high]),
        (_, Some(constant)) => {
            let bits = constant.as_int().unwrap_or(0);
            Ok([bits, bits >> 64].map(|half| b.int(Type::I64, half as i128)))
        }
        _ => refuse(b, Code::INVALID, ONLY_ARITHMETIC),
    }
}

fn binary(b: &mut Builder<'_>, op: BinOp, x: Pair, y: Pair) -> Pair {
    if matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr) {
        return shift(b, op, x, y[0]);
    }
    let low = b.arithmetic(op, x[0], y[0]);
    let high = match op {
        BinOp::Add | BinOp::Sub => {
            let (less, more) = if op == BinOp::Add { (low, x[0]) } else { (x[0], y[0]) };
            let carry = b.icmp(IntPredicate::Ult, less, more);
            let (high, carry) = (b.arithmetic(op, x[1], y[1]), b.fit(carry, Type::I64));
            b.arithmetic(op, high, carry)
        }
        BinOp::Mul => {
            let terms = [b.mul(x[0], y[1]), b.mul(x[1], y[0])];
            terms.into_iter().fold(multiply_high(b, x[0], y[0]), |sum, term| b.add(sum, term))
        }
        BinOp::And | BinOp::Or | BinOp::Xor => b.arithmetic(op, x[1], y[1]),
        _ => unreachable!("wide division is expanded first"),
    };
    [low, high]
}

/// The upper 64 bits of a product.
fn multiply_high(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let words = |b: &mut Builder<'_>, value| (b.and(value, u32::MAX), b.lshr(value, 32));
    let multiply_add = |b: &mut Builder<'_>, x, y, carry| {
        let product = b.mul(x, y);
        b.add(product, carry)
    };
    let ((x0, x1), (y0, y1)) = (words(b, x), words(b, y));
    let lowest = b.mul(x0, y0);
    let carry = b.lshr(lowest, 32);
    let first = multiply_add(b, x1, y0, carry);
    let (kept, first_carry) = words(b, first);
    let second = multiply_add(b, x0, y1, kept);
    let second_carry = b.lshr(second, 32);
    let carry = b.add(first_carry, second_carry);
    multiply_add(b, x1, y1, carry)
}

fn shift(b: &mut Builder<'_>, op: BinOp, [low, high]: Pair, count: Value) -> Pair {
    // Bits leave the `source` half and enter the `target` half.
    let (source, target, forth, back) = match op {
        BinOp::Shl => (low, high, BinOp::Shl, BinOp::LShr),
        _ => (high, low, BinOp::LShr, BinOp::Shl),
    };
    let within = b.and(count, 63);
    let (moved, stayed) = (b.arithmetic(op, source, within), b.arithmetic(forth, target, within));
    let (crossing, rest) = (b.arithmetic(back, source, 1), b.xor(within, 63));
    let crossing = b.arithmetic(back, crossing, rest);
    let joined = b.or(stayed, crossing);
    let fill = if op == BinOp::AShr { b.ashr(source, 63) } else { b.zero(Type::I64) };
    let is_far = b.compare(IntPredicate::Ugt, count, 63);
    let (source, target) = (b.select(is_far, fill, moved), b.select(is_far, moved, joined));
    if op == BinOp::Shl { [source, target] } else { [target, source] }
}

fn compare(b: &mut Builder<'_>, predicate: IntPredicate, x: Pair, y: Pair) -> Value {
    use IntPredicate::*;
    let unsigned = match predicate {
        Sgt => Ugt,
        Sge => Uge,
        Slt => Ult,
        Sle => Ule,
        other => other,
    };
    let (by_low, by_high) = (b.icmp(unsigned, x[0], y[0]), b.icmp(predicate, x[1], y[1]));
    let is_tie = b.icmp(Eq, x[1], y[1]);
    b.select(is_tie, by_low, by_high)
}
