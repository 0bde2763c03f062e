//! Operations on scalar floats.
//!
//! They are computed in double precision and rounded, which for the basic operations on narrower
//! types is exact. Functions come from `libm`, so every host gives the same bits.

use std::{cmp::Ordering, f64::consts::PI};

use dxil_ir::{BinOp, CastOp, Constant, Dx, FloatPredicate, Llvm, Op, Type};
use half::f16;
use smallvec::SmallVec;

use super::integer::ones;

/// `bits` holds the bits of each of `args`.
pub(super) fn fold(op: Op, ty: Type, args: &[&Constant], bits: &[u128]) -> Option<Constant> {
    let number = |it: &&Constant| it.as_float().or(it.as_signed().map(|it| it as f64));
    let values: SmallVec<[f64; 4]> = args.iter().map(|it| number(it).unwrap_or(0.0)).collect();
    let (x, width) = (values[0], ty.bits()?);
    let sign = 1 << (width - 1);
    let bits = match op {
        Op::FNeg => bits[0] ^ sign,
        Op::Llvm(Llvm::Fabs) => bits[0] & !sign,
        Op::Llvm(Llvm::CopySign) => bits[0] & !sign | bits[1] & sign,
        Op::FCmp(predicate) => compare(predicate, x, values[1]).into(),
        Op::Cast(CastOp::FpToUi) | Op::Llvm(Llvm::FpToUiSat) => (x as u128).min(ones(width)),
        Op::Cast(CastOp::FpToSi) | Op::Llvm(Llvm::FpToSiSat) => {
            (x as i128).clamp(i128::MIN >> (128 - width), i128::MAX >> (128 - width)) as u128
        }
        Op::Dx(Dx::IsNan) => x.is_nan().into(),
        Op::Dx(Dx::IsInf) => x.is_infinite().into(),
        Op::Dx(Dx::Sign) => x.partial_cmp(&0.0).map_or(0, |order| order as i128 as u128),
        // Hardware may round either way.
        Op::Dx(Dx::F32ToF16) if f16::from_f64(x).to_f64() == x => f16::from_f64(x).to_bits().into(),
        _ if ty.is_float() => return arithmetic(op, ty, &values).map(|it| constant(ty, it)),
        _ => return None,
    };
    Some(Constant::from_bits(ty, bits))
}

/// The sign and payload of a computed NaN depend on the host.
fn constant(ty: Type, value: f64) -> Constant {
    let quiet_nan = match ty.bits() {
        Some(16) => 0x7e00,
        Some(32) => 0x7fc0_0000,
        _ => 0x7ff8 << 48,
    };
    match value {
        _ if value.is_nan() => Constant::from_bits(ty, quiet_nan),
        _ if ty == Type::F16 => Constant::float(ty, rounded_to_odd(value)),
        _ => Constant::float(ty, value),
    }
}

/// Cuts a value to single precision, setting the last bit if any were lost. Some hosts reach `half`
/// by way of `float`, and this keeps them from rounding twice.
fn rounded_to_odd(value: f64) -> f64 {
    const LAST: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    let bits = value.to_bits();
    f64::from_bits(if bits.is_multiple_of(LAST) { bits } else { bits & !(LAST - 1) | LAST })
}

fn compare(predicate: FloatPredicate, x: f64, y: f64) -> bool {
    let outcome = match x.partial_cmp(&y) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate as u8 & outcome != 0
}

fn arithmetic(op: Op, ty: Type, args: &[f64]) -> Option<f64> {
    let round = |x: f64| constant(ty, x).as_float().unwrap_or(x);
    let x = args[0];
    Some(match op {
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => x,
        Op::Binary(BinOp::FAdd) => x + args[1],
        Op::Binary(BinOp::FSub) => x - args[1],
        Op::Binary(BinOp::FMul) => x * args[1],
        Op::Binary(BinOp::FDiv) => x / args[1],
        Op::Binary(BinOp::FRem) => libm::fmod(x, args[1]),
        Op::Llvm(Llvm::Floor) => x.floor(),
        Op::Llvm(Llvm::Ceil) => x.ceil(),
        Op::Llvm(Llvm::Trunc) => x.trunc(),
        Op::Llvm(Llvm::Round) => x.round(),
        Op::Llvm(Llvm::RoundEven | Llvm::Rint | Llvm::NearbyInt) => x.round_ties_even(),
        Op::Llvm(Llvm::MinNum | Llvm::MinimumNum) => min(x, args[1]),
        Op::Llvm(Llvm::MaxNum | Llvm::MaximumNum) => max(x, args[1]),
        Op::Llvm(Llvm::FMulAdd) => round(x * args[1]) + args[2],
        Op::Llvm(Llvm::Fma) if ty == Type::F64 => libm::fma(x, args[1], args[2]),
        Op::Dx(Dx::Saturate) => min(max(x, 0.0), 1.0),
        Op::Dx(Dx::NClamp) => min(max(x, args[1]), args[2]),
        Op::Dx(Dx::Step) => f64::from(u8::from(args[1].partial_cmp(&x) != Some(Ordering::Less))),
        Op::Dx(Dx::Lerp) => x + round(args[2] * round(args[1] - x)),
        Op::Dx(Dx::Degrees) => x * round(180.0 / PI),
        Op::Dx(Dx::Radians) => x * round(PI / 180.0),
        Op::Dx(Dx::Dot2 | Dx::Dot3 | Dx::Dot4) => {
            let (left, right) = args.split_at(args.len() / 2);
            left.iter().zip(right).map(|(x, y)| round(x * y)).reduce(|x, y| round(x + y))?
        }
        // Outside a function's domain, hardware and `libm` may disagree.
        _ => function(op, args).filter(|it| it.is_finite() && x.is_finite())?,
    })
}

fn function(op: Op, args: &[f64]) -> Option<f64> {
    let x = args[0];
    Some(match op {
        Op::Llvm(Llvm::Sqrt) => x.sqrt(),
        Op::Llvm(Llvm::Sin) => libm::sin(x),
        Op::Llvm(Llvm::Cos) => libm::cos(x),
        Op::Llvm(Llvm::Tan) => libm::tan(x),
        Op::Llvm(Llvm::Asin) => libm::asin(x),
        Op::Llvm(Llvm::Acos) => libm::acos(x),
        Op::Llvm(Llvm::Atan) => libm::atan(x),
        Op::Llvm(Llvm::Sinh) => libm::sinh(x),
        Op::Llvm(Llvm::Cosh) => libm::cosh(x),
        Op::Llvm(Llvm::Tanh) => libm::tanh(x),
        Op::Llvm(Llvm::Exp) => libm::exp(x),
        Op::Llvm(Llvm::Exp2) => libm::exp2(x),
        Op::Llvm(Llvm::Exp10) => libm::exp10(x),
        Op::Llvm(Llvm::Log) => libm::log(x),
        Op::Llvm(Llvm::Log2) => libm::log2(x),
        Op::Llvm(Llvm::Log10) => libm::log10(x),
        Op::Llvm(Llvm::Pow) if x > 0.0 => libm::pow(x, args[1]),
        Op::Llvm(Llvm::Powi) => libm::pow(x, args[1]),
        Op::Llvm(Llvm::Ldexp) => libm::ldexp(x, args[1] as i32),
        Op::Llvm(Llvm::Atan2) if x != 0.0 => libm::atan2(x, args[1]),
        Op::Dx(Dx::Rsqrt) => 1.0 / x.sqrt(),
        Op::Dx(Dx::Frac) => x - x.floor(),
        _ => return None,
    })
}

/// Unlike `f64::min`, it orders the two zeros on every host.
fn min(x: f64, y: f64) -> f64 {
    if x == y && y.is_sign_negative() || y < x || x.is_nan() { y } else { x }
}

fn max(x: f64, y: f64) -> f64 {
    -min(-x, -y)
}
