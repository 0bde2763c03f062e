//! Counting and moving the bits of an integer of any width.

use dxil_ir::{BinOp, Builder, Dx, IntPredicate, Llvm, Op, Type, Value};

use super::wide;
use crate::legalize::emit::Emit;

/// `value` in the narrowest of `i32` and `i64` that holds it.
fn to_word(b: &mut Builder<'_>, value: Value) -> Value {
    let ty = if b.width(value) <= 32 { Type::I32 } else { Type::I64 };
    b.fit(value, ty)
}

/// The low 64 bits and the rest, if there are more.
fn halves(b: &mut Builder<'_>, value: Value) -> Option<(Value, Value)> {
    let rest = b.width(value).checked_sub(64).filter(|&rest| rest > 0)?;
    let high = b.lshr(value, 64);
    Some((b.fit(value, Type::I64), b.fit(high, Type::int(rest))))
}

/// The number of set bits, as an `i32`.
pub(super) fn count_ones(b: &mut Builder<'_>, value: Value) -> Value {
    if let Some((low, high)) = halves(b, value) {
        let (low, high) = (count_ones(b, low), count_ones(b, high));
        return b.add(low, high);
    }
    let word = to_word(b, value);
    let count = b.llvm(Llvm::Ctpop, &[word]);
    b.fit(count, Type::I32)
}

/// The number of zeros above the highest set bit or below the lowest, as an `i32`.
pub(super) fn count_zeros(b: &mut Builder<'_>, value: Value, leading: bool) -> Value {
    if let Some((low, high)) = halves(b, value) {
        let (first, second) = if leading { (high, low) } else { (low, high) };
        let (count, more) = (count_zeros(b, first, leading), count_zeros(b, second, leading));
        let (is_empty, total) = (b.compare(IntPredicate::Eq, first, 0), b.add(count, more));
        return b.select(is_empty, total, count);
    }
    let word = to_word(b, value);
    let unused = if leading { b.width(word) - b.width(value) } else { 0 };
    let op = if leading { Dx::FirstBitUHigh } else { Dx::FirstBitLow };
    // The op gives -1 for zero.
    let found = b.inst(Op::Dx(op), Type::I32, &[word]);
    let width = b.width(value);
    let (count, width) = (b.sub(found, unused), b.i32(width));
    b.llvm(Llvm::UMin, &[count, width])
}

pub(super) fn reverse(b: &mut Builder<'_>, value: Value) -> Value {
    let (ty, width) = (b.ty(value), b.width(value));
    if let Some((low, high)) = halves(b, value) {
        let (low, high) = (reverse(b, low), reverse(b, high));
        let (low, high) = (b.fit(low, ty), b.fit(high, ty));
        let top = b.shl(low, width - 64);
        return b.or(top, high);
    }
    let word = to_word(b, value);
    let (reversed, unused) = (b.llvm(Llvm::BitReverse, &[word]), b.width(word) - width);
    let reversed = b.lshr(reversed, unused);
    b.fit(reversed, ty)
}

pub(super) fn swap_bytes(b: &mut Builder<'_>, value: Value) -> Value {
    let last = (b.width(value) / 8).saturating_sub(1);
    (0..=last).fold(b.zero(b.ty(value)), |result, index| {
        let byte = b.lshr(value, 8 * index);
        let byte = if index == 0 || index == last { byte } else { b.and(byte, 0xff) };
        let byte = b.shl(byte, 8 * (last - index));
        b.or(result, byte)
    })
}

/// Shifts the concatenation of `high` and `low`, and keeps the half that it moves towards.
pub(super) fn funnel(b: &mut Builder<'_>, [high, low, count]: [Value; 3], left: bool) -> Value {
    let width = b.width(high);
    let constant = b.body.as_int(count).map(|count| (count % u128::from(width)) as u32);
    let (high, low) = match constant {
        _ if width == 1 || constant == Some(0) => return if left { high } else { low },
        Some(count) => {
            let up = if left { count } else { width - count };
            (b.shl(high, up), b.lshr(low, width - up))
        }
        // The other half moves in two steps, since a shift by the whole width is poison.
        None => {
            let [width, most] = [width, width - 1].map(|it| b.int(b.ty(high), it.into()));
            let count = wide::divide(b, BinOp::URem, count, width);
            let rest = b.sub(most, count);
            if left {
                let low = b.lshr(low, 1);
                (b.shl(high, count), b.lshr(low, rest))
            } else {
                let high = b.shl(high, 1);
                (b.shl(high, rest), b.lshr(low, count))
            }
        }
    };
    b.or(high, low)
}
