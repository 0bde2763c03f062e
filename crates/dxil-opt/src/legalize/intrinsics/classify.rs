//! What the bits of a float say: its sign and its class.

use dxil_ir::{Builder, CastOp, IntPredicate, Llvm, Op, Type, Value};

use super::split_double;
use crate::fold::integer::ones;
use crate::legalize::emit::Emit;

/// The masks of `llvm.is.fpclass` that one DXIL op tests: NaN, infinite and finite.
pub(super) const NATIVE_MASKS: [u32; 3] = [0x3, 0x204, 0x1f8];

/// Whether the sign bit is set, as it is in `-0.0`.
pub(super) fn has_sign(b: &mut Builder<'_>, value: Value) -> Value {
    let word = match b.ty(value) == Type::F64 {
        true => split_double(b, value)[1],
        // By way of `float`, since minimum precision has no 16-bit casts.
        false => {
            let value = b.cast(CastOp::FpExt, value, Type::F32);
            b.bits_of(value)
        }
    };
    b.is_negative(word)
}

pub(super) fn copy_sign(b: &mut Builder<'_>, size: Value, sign: Value) -> Value {
    let ty = b.ty(size);
    if ty == Type::F32 {
        let (size, sign) = (b.bits_of(size), b.bits_of(sign));
        let (size, sign) = (b.and(size, i32::MAX), b.and(sign, i32::MIN));
        let bits = b.or(size, sign);
        return b.bitcast(bits, ty);
    }
    let is_negative = has_sign(b, sign);
    b.exactly(|b| {
        let positive = b.llvm(Llvm::Fabs, &[size]);
        let negative = b.inst(Op::FNeg, ty, &[positive]);
        b.select(is_negative, negative, positive)
    })
}

pub(super) fn is_class(b: &mut Builder<'_>, value: Value, mask: u32) -> Value {
    // A double's low word matters only in whether it is zero.
    let (word, fraction_bits) = if b.ty(value) == Type::F64 {
        let [low, high] = split_double(b, value);
        let is_set = b.compare(IntPredicate::Ne, low, 0);
        let sticky = b.fit(is_set, Type::I32);
        (b.or(high, sticky), 20)
    } else {
        (b.bits_of(value), if b.ty(value) == Type::F16 { 10 } else { 23 })
    };
    let sign = 1 << (b.width(word) - 1);
    let infinity = (sign - 1) & !ones(fraction_bits);
    let (normal, quiet) = (1 << fraction_bits, infinity | 1 << (fraction_bits - 1));
    // Each class's magnitudes, and its bit in the mask when positive and when negative.
    let classes = [
        (0..1, 6, 5),
        (1..normal, 7, 4),
        (normal..infinity, 8, 3),
        (infinity..infinity + 1, 9, 2),
        (infinity + 1..quiet, 0, 0),
        (quiet..sign, 1, 1),
    ];
    let size = b.and(word, sign - 1);
    let mut result = b.zero(Type::I1);
    for (range, positive, negative) in classes {
        let (tested, start) = match (mask >> positive & 1, mask >> negative & 1) {
            (1, 1) => (size, range.start),
            (1, 0) => (word, range.start),
            (0, 1) => (word, range.start + sign),
            _ => continue,
        };
        let distance = b.sub(tested, start);
        let is_inside = b.compare(IntPredicate::Ult, distance, range.end - range.start);
        result = b.or(result, is_inside);
    }
    result
}
