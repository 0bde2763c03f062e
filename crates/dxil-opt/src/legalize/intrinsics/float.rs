//! Float intrinsics.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

use dxil_ir::{Builder, CastOp, Dx, FloatPredicate::*, IntPredicate, Llvm, Op, Type, Value};

use super::{
    classify::{self, copy_sign},
    wide,
};
use crate::fold::integer::ones;
use crate::legalize::emit::Emit;

pub(super) fn expand(
    b: &mut Builder<'_>,
    intrinsic: Llvm,
    args: &[Value],
    ty: Type,
) -> Option<Value> {
    use Llvm::*;
    let (x, y) = (args[0], *args.get(1).unwrap_or(&args[0]));
    let is_double = b.ty(x) == Type::F64;
    Some(match intrinsic {
        Floor | Ceil | Trunc | RoundEven => round(b, intrinsic, x),
        Rint | NearbyInt => round(b, RoundEven, x),
        Round => b.exactly(|b| round_half_away(b, x)),
        Fma => fuse(b, args),
        Canonicalize => x,
        MinimumNum => b.llvm(MinNum, args),
        MaximumNum => b.llvm(MaxNum, args),
        Minimum | Maximum => b.exactly(|b| extremum(b, x, y, intrinsic == Minimum)),
        CopySign => copy_sign(b, x, y),
        Ldexp => b.exactly(|b| scale(b, x, y)),
        FpToSiSat | FpToUiSat => saturate_to_integer(b, x, ty, intrinsic == FpToSiSat),
        IsFpClass => {
            let mask = b.body.as_u32(y).unwrap_or(0);
            if !is_double && classify::NATIVE_MASKS.contains(&mask) {
                // The ops take a `half` only from Shader Model 6.9.
                let wide = (b.ty(x) == Type::F16).then(|| b.cast(CastOp::FpExt, x, Type::F32))?;
                return Some(b.inst(Op::Llvm(IsFpClass), ty, &[wide, y]));
            }
            classify::is_class(b, x, mask)
        }
        Powi if let Some(power) = b.body.as_constant(y).and_then(|it| it.as_signed()) => {
            constant_power(b, x, power)
        }
        Exp | Exp10 => {
            let power = b.fmul(x, if intrinsic == Exp { LOG2_E } else { LOG2_10 });
            b.llvm(Exp2, &[power])
        }
        Log | Log10 => {
            let logarithm = b.llvm(Log2, &[x]);
            b.fmul(logarithm, if intrinsic == Log { LN_2 } else { LOG10_2 })
        }
        Pow if b.body.as_constant(y).and_then(|it| it.as_float()) == Some(2.0) => b.fmul(x, x),
        Pow => power(b, x, y),
        Powi => integer_power(b, x, y),
        Atan2 => atan2(b, x, y),
        _ => return None,
    })
}

/// Rounds to a whole number in the way that `mode` names.
fn round(b: &mut Builder<'_>, mode: Llvm, x: Value) -> Value {
    if b.ty(x) != Type::F64 {
        return b.llvm(mode, &[x]);
    }
    // From here up a double has no fraction, so adding this rounds to even.
    const WHOLE: f64 = (1u64 << 52) as f64;
    b.exactly(|b| {
        let size = b.llvm(Llvm::Fabs, &[x]);
        let shifted = b.fadd(size, WHOLE);
        let nearest = b.fsub(shifted, WHOLE);
        let (nearest, goal) = match mode {
            Llvm::Floor | Llvm::Ceil => (copy_sign(b, nearest, x), x),
            _ => (nearest, size),
        };
        let result = if mode == Llvm::RoundEven {
            nearest
        } else {
            let (beyond, step) = if mode == Llvm::Ceil { (Olt, 1.0) } else { (Ogt, -1.0) };
            let (overshot, back) = (b.fcmp(beyond, nearest, goal), b.fadd(nearest, step));
            b.select(overshot, back, nearest)
        };
        let (has_fraction, result) = (b.fcompare(Olt, size, WHOLE), copy_sign(b, result, x));
        b.select(has_fraction, result, x)
    })
}

fn round_half_away(b: &mut Builder<'_>, x: Value) -> Value {
    let size = b.llvm(Llvm::Fabs, &[x]);
    let whole = round(b, Llvm::Trunc, size);
    let fraction = b.fsub(size, whole);
    let (goes_up, above) = (b.fcompare(Oge, fraction, 0.5), b.fadd(whole, 1.0));
    let rounded = b.select(goes_up, above, whole);
    copy_sign(b, rounded, x)
}

/// DXIL fuses only doubles, but a type of twice the width holds the product exactly.
fn fuse(b: &mut Builder<'_>, args: &[Value]) -> Value {
    let ty = b.ty(args[0]);
    let wide = if ty == Type::F16 { Type::F32 } else { Type::F64 };
    let args = [0, 1, 2].map(|index| b.cast(CastOp::FpExt, args[index], wide));
    let result = b.llvm(Llvm::FMulAdd, &args);
    b.cast(CastOp::FpTrunc, result, ty)
}

/// Unlike `minnum` and `maxnum`, it yields any NaN and puts `-0.0` below `0.0`.
fn extremum(b: &mut Builder<'_>, x: Value, y: Value, least: bool) -> Value {
    let number = b.llvm(if least { Llvm::MinNum } else { Llvm::MaxNum }, &[x, y]);
    let is_negative = classify::has_sign(b, x);
    let by_sign = if least { b.select(is_negative, x, y) } else { b.select(is_negative, y, x) };
    let (is_tie, has_nan) = (b.fcmp(Oeq, x, y), b.fcmp(Uno, x, y));
    let result = b.select(is_tie, by_sign, number);
    b.unless(result, has_nan, f64::NAN)
}

/// `x * 2^exponent`, in three steps, since the power itself may be out of range.
fn scale(b: &mut Builder<'_>, x: Value, exponent: Value) -> Value {
    let ty = b.ty(x);
    let (bias, fraction_bits) = if ty == Type::F64 { (1023, 20) } else { (127, 23) };
    let limit = 3 * (bias - 3);
    let wide = Type::int(b.width(exponent).max(32));
    let mut exponent = b.resize(exponent, wide, true);
    for (beyond, limit) in [(IntPredicate::Sgt, limit), (IntPredicate::Slt, -limit)] {
        let is_beyond = b.compare(beyond, exponent, limit);
        exponent = b.unless(exponent, is_beyond, limit);
    }
    let exponent = b.fit(exponent, Type::I32);
    let third = b.sdiv(exponent, 3);
    let two_thirds = b.add(third, third);
    let rest = b.sub(exponent, two_thirds);
    let [third, rest] = [third, rest].map(|exponent| {
        let biased = b.add(exponent, bias);
        let (high, low) = (b.shl(biased, fraction_bits), b.i32(0));
        match ty == Type::F64 {
            true => b.inst(Op::Dx(Dx::AsDouble), ty, &[low, high]),
            false => b.bitcast(high, Type::F32),
        }
    });
    let x = b.cast(CastOp::FpExt, x, b.ty(third));
    let result = [third, third, rest].into_iter().fold(x, |x, factor| b.fmul(x, factor));
    b.cast(CastOp::FpTrunc, result, ty)
}

fn saturate_to_integer(b: &mut Builder<'_>, x: Value, ty: Type, signed: bool) -> Value {
    let bits = ty.bits().expect("an integer");
    let value_bits = bits - u32::from(signed);
    let (limit, greatest) = (2f64.powi(value_bits as i32), ones(value_bits));
    let (floor, least) = if signed { (-limit, !greatest) } else { (0.0, 0) };
    let converted = match bits > 64 {
        true => wide::from_float(b, x, ty, signed),
        false => b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, x, ty),
    };
    let cases = [(Oge, limit, greatest), (Ole, floor, least), (Uno, 0.0, 0)];
    cases.into_iter().fold(converted, |result, (predicate, bound, value)| {
        let holds = b.exactly(|b| b.fcompare(predicate, x, bound));
        b.unless(result, holds, value)
    })
}

/// As in HLSL, a negative base gives NaN.
fn power(b: &mut Builder<'_>, base: Value, exponent: Value) -> Value {
    let logarithm = b.llvm(Llvm::Log2, &[base]);
    let product = b.fmul(logarithm, exponent);
    b.llvm(Llvm::Exp2, &[product])
}

fn constant_power(b: &mut Builder<'_>, base: Value, exponent: i128) -> Value {
    let one = b.float(b.ty(base), 1.0);
    let size = exponent.unsigned_abs();
    let Some(top) = size.checked_ilog2() else { return one };
    let result = (0..top).rev().fold(base, |result, bit| {
        let square = b.fmul(result, result);
        if size >> bit & 1 == 1 { b.fmul(square, base) } else { square }
    });
    if exponent < 0 { b.fdiv(one, result) } else { result }
}

fn integer_power(b: &mut Builder<'_>, base: Value, exponent: Value) -> Value {
    let exponent = b.resize(exponent, Type::I32, true);
    let (size, real) = (b.llvm(Llvm::Fabs, &[base]), b.cast(CastOp::SiToFp, exponent, b.ty(base)));
    let positive = power(b, size, real);
    let (is_odd, signed) = (b.fit(exponent, Type::I1), copy_sign(b, positive, base));
    let (result, is_zero) =
        (b.select(is_odd, signed, positive), b.compare(IntPredicate::Eq, exponent, 0));
    b.unless(result, is_zero, 1.0)
}

/// As in DXC, a `y` of zero counts as positive.
fn atan2(b: &mut Builder<'_>, y: Value, x: Value) -> Value {
    let ty = b.ty(x);
    let slope = b.fdiv(y, x);
    let angle = b.llvm(Llvm::Atan, &[slope]);
    let is_below = b.fcompare(Olt, y, 0.0);
    let [half_turn, quarter_turn] = [PI, FRAC_PI_2].map(|turn| {
        let above = b.float(ty, turn);
        b.unless(above, is_below, -turn)
    });
    let (is_left, turned) = (b.fcompare(Olt, x, 0.0), b.fadd(angle, half_turn));
    let (is_upright, angle) = (b.fcompare(Oeq, x, 0.0), b.select(is_left, turned, angle));
    b.select(is_upright, quarter_turn, angle)
}
