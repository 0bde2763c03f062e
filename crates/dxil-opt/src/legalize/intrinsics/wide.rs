//! Division and float conversion of integers wider than 64 bits.

use dxil_ir::{BinOp, Builder, CastOp, FloatPredicate, IntPredicate, Llvm, Op, Type, Value};

use super::{
    bits,
    integer::{magnitude, negate_if},
};
use crate::legalize::emit::Emit;

const TWO_TO_64: f64 = 18_446_744_073_709_551_616.0;

/// Any division or remainder, at any width.
pub(super) fn divide(b: &mut Builder<'_>, op: BinOp, x: Value, y: Value) -> Value {
    let is_unsigned = matches!(op, BinOp::UDiv | BinOp::URem);
    if b.width(x) <= 64 || (is_unsigned && b.body.as_int(y).is_some_and(u128::is_power_of_two)) {
        return b.arithmetic(op, x, y);
    } else if is_unsigned {
        return long_division(b, x, y)[usize::from(op == BinOp::URem)];
    }
    let sign = if op == BinOp::SDiv { b.xor(x, y) } else { x };
    let is_negative = b.is_negative(sign);
    let (x, y) = (magnitude(b, x), magnitude(b, y));
    let result = long_division(b, x, y)[usize::from(op == BinOp::SRem)];
    negate_if(b, is_negative, result)
}

/// The quotient and remainder, a bit at a time. The quotient fills the dividend as that moves out.
fn long_division(b: &mut Builder<'_>, dividend: Value, divisor: Value) -> [Value; 2] {
    let (ty, width) = (b.ty(dividend), b.width(dividend));
    let (count, zero) = (b.i32(width), b.zero(ty));
    b.repeat(count, [dividend, zero], |b, _, [digits, remainder]| {
        let (remainder, next) = (b.shl(remainder, 1), b.lshr(digits, width - 1));
        let remainder = b.or(remainder, next);
        let fits = b.icmp(IntPredicate::Uge, remainder, divisor);
        let (digits, digit) = (b.shl(digits, 1), b.fit(fits, ty));
        let reduced = b.sub(remainder, divisor);
        [b.or(digits, digit), b.select(fits, reduced, remainder)]
    })
}

/// The type to compute in: `half` is too small for the factors.
fn working_type(ty: Type) -> Type {
    if ty == Type::F16 { Type::F32 } else { ty }
}

pub(super) fn to_float(b: &mut Builder<'_>, value: Value, ty: Type, signed: bool) -> Value {
    if signed {
        let (is_negative, value) = (b.is_negative(value), magnitude(b, value));
        let positive = to_float(b, value, ty, false);
        let negative = b.inst(Op::FNeg, ty, &[positive]);
        return b.select(is_negative, negative, positive);
    }
    // The top 64 bits, with the last one set if any below it is, round as the whole would.
    let high = b.lshr(value, 64);
    let high = b.fit(high, Type::I64);
    let (zeros, all) = (bits::count_zeros(b, high, true), b.i32(64));
    let dropped = b.sub(all, zeros);
    let (dropped, one) = (b.fit(dropped, b.ty(value)), b.int(b.ty(value), 1));
    let top = b.lshr(value, dropped);
    let back = b.shl(top, dropped);
    let is_inexact = b.icmp(IntPredicate::Ne, back, value);
    let (top, sticky) = (b.fit(top, Type::I64), b.fit(is_inexact, Type::I64));
    let (top, scale) = (b.or(top, sticky), b.shl(one, dropped));
    let is_largest = b.compare(IntPredicate::Eq, zeros, 0);
    let scale = b.fit(scale, Type::I64);
    let [top, scale] = [top, scale].map(|it| b.cast(CastOp::UiToFp, it, working_type(ty)));
    let result = b.exactly(|b| {
        let scale = b.unless(scale, is_largest, TWO_TO_64);
        b.fmul(top, scale)
    });
    b.cast(CastOp::FpTrunc, result, ty)
}

pub(super) fn from_float(b: &mut Builder<'_>, value: Value, ty: Type, signed: bool) -> Value {
    let value = b.cast(CastOp::FpExt, value, working_type(b.ty(value)));
    let [high, low] = b.exactly(|b| {
        let size = b.llvm(Llvm::Fabs, &[value]);
        let high = b.fmul(size, 1.0 / TWO_TO_64);
        let high = b.cast(CastOp::FpToUi, high, Type::I64);
        let taken = b.cast(CastOp::UiToFp, high, b.ty(value));
        let taken = b.fmul(taken, TWO_TO_64);
        let low = b.fsub(size, taken);
        [high, b.cast(CastOp::FpToUi, low, Type::I64)]
    });
    let (high, low) = (b.fit(high, ty), b.fit(low, ty));
    let high = b.shl(high, 64);
    let size = b.or(high, low);
    if !signed {
        return size;
    }
    let is_negative = b.fcompare(FloatPredicate::Olt, value, 0.0);
    negate_if(b, is_negative, size)
}
