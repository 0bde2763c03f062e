//! The ops that only compute, on one lane.

use dxil_ir::{AtomicOp, CastOp};
use dxil_spec::Op;

use super::arithmetic::{atomic, cast};
use crate::number::{I32, Scalar};
use crate::program::Call;
use crate::variation::{Rule, Variation};

/// Nothing, for another kind of op.
pub fn compute(
    variation: &Variation,
    op: Op,
    call: &Call,
    args: &[u64],
    out: &mut [u64],
) -> Option<()> {
    let ty = call.args.first()?.ty;
    match (op, args, out) {
        (_, _, [out]) if ty.is_float() => *out = of_floats(variation, op, call, args)?,
        (_, _, [out]) => *out = call.results[0].ty.wrap(of_integers(variation, op, call, args)?),
        (Op::SplitDouble, &[x], [low, high]) => (*low, *high) = (I32.wrap(x), x >> 32),
        (Op::IMul, &[a, b], [high, low]) => {
            let product = (I32.signed(a) * I32.signed(b)) as u64;
            (*high, *low) = (product >> 32, I32.wrap(product));
        }
        (Op::UMul, &[a, b], [high, low]) => (*high, *low) = ((a * b) >> 32, I32.wrap(a * b)),
        (Op::UDiv, &[a, b], [quotient, rest]) => {
            [*quotient, *rest] =
                [a.checked_div(b), a.checked_rem(b)].map(|it| it.unwrap_or(u32::MAX.into()));
        }
        (Op::UAddc, &[a, b], [sum, carry]) => (*sum, *carry) = (I32.wrap(a + b), (a + b) >> 32),
        (Op::USubb, &[a, b], [rest, borrow]) => {
            (*rest, *borrow) = (I32.wrap(a.wrapping_sub(b)), (a < b).into());
        }
        (Op::Unpack4x8, &[is_signed, word], out) => {
            for (out, byte) in out.iter_mut().zip(bytes(word, is_signed == 1)) {
                *out = call.results[0].ty.wrap(byte as u64);
            }
        }
        _ => return None,
    }
    Some(())
}

fn of_floats(variation: &Variation, op: Op, call: &Call, args: &[u64]) -> Option<u64> {
    let ty = call.args[0].ty;
    let arg = |index: usize| call.args[index].ty.decode(args[index]);
    let x = arg(0);
    let round = |exact| variation.round(ty, call.rule, exact);
    let step = |exact| ty.decode(round(exact));
    let exactly = |value| variation.round(ty, Rule::Loose, value);
    let nearly = |value| if call.rule == Rule::Fast { round(value) } else { exactly(value) };
    Some(match op {
        Op::FAbs => args[0] & !(1 << (ty.bits() - 1)),
        Op::Saturate => exactly(if x > 0.0 { x.min(1.0) } else { 0.0 }),
        Op::IsNaN => x.is_nan().into(),
        Op::IsInf => x.is_infinite().into(),
        Op::IsFinite => x.is_finite().into(),
        Op::IsNormal => (x.is_finite() && x.abs() >= ty.decode(least_normal(ty))).into(),
        Op::Cos => nearly(x.cos()),
        Op::Sin => nearly(x.sin()),
        Op::Tan => nearly(x.tan()),
        Op::Acos => nearly(x.acos()),
        Op::Asin => nearly(x.asin()),
        Op::Atan => nearly(x.atan()),
        Op::Hcos => nearly(x.cosh()),
        Op::Hsin => nearly(x.sinh()),
        Op::Htan => nearly(x.tanh()),
        Op::Exp => nearly(x.exp2()),
        Op::Log => nearly(x.log2()),
        Op::Sqrt => nearly(x.sqrt()),
        Op::Rsqrt => nearly(x.sqrt().recip()),
        Op::Frc => exactly(x - x.floor()),
        Op::RoundNe => exactly(x.round_ties_even()),
        Op::RoundNi => exactly(x.floor()),
        Op::RoundPi => exactly(x.ceil()),
        Op::RoundZ => exactly(x.trunc()),
        // Of two zeros, Rust may give either.
        Op::FMax => exactly(if x > arg(1) || arg(1).is_nan() { x } else { arg(1) }),
        Op::FMin => exactly(if x < arg(1) || arg(1).is_nan() { x } else { arg(1) }),
        Op::FMad => round(step(x * arg(1)) + arg(2)),
        Op::Fma => round(x.mul_add(arg(1), arg(2))),
        Op::Dot2 | Op::Dot3 | Op::Dot4 | Op::FDot => {
            let count = args.len() / 2;
            let products = (0..count).map(|index| step(arg(index) * arg(count + index)));
            ty.encode(products.reduce(|sum, product| step(sum + product))?)
        }
        Op::Dot2AddHalf => {
            let product = |a, b| {
                Scalar::Half.decode(variation.round(Scalar::Half, Rule::Loose, arg(a) * arg(b)))
            };
            round(x + step(product(1, 3) + product(2, 4)))
        }
        Op::BitcastF16toI16 | Op::BitcastF32toI32 | Op::BitcastF64toI64 => args[0],
        Op::LegacyF32ToF16 => variation.round(Scalar::Half, Rule::Loose, x),
        Op::LegacyDoubleToFloat => Scalar::Float.encode(x),
        Op::LegacyDoubleToSInt32 => cast(variation, CastOp::FpToSi, [I32, ty], args[0]),
        Op::LegacyDoubleToUInt32 => cast(variation, CastOp::FpToUi, [I32, ty], args[0]),
        _ => return None,
    })
}

fn least_normal(ty: Scalar) -> u64 {
    match ty {
        Scalar::Half => 1 << 10,
        Scalar::Float => 1 << 23,
        _ => 1 << 52,
    }
}

fn of_integers(variation: &Variation, op: Op, call: &Call, args: &[u64]) -> Option<u64> {
    let ty = call.args[0].ty;
    let (bits, none) = (u64::from(ty.bits()), u64::MAX);
    let from_top = |x: u64| if x == 0 { none } else { u64::from(x.leading_zeros()) + bits - 64 };
    let low_bits = |count: u64| (1 << (count & 31)) - 1;
    Some(match (op, args) {
        (Op::Bfrev, &[x]) => x.reverse_bits() >> (64 - bits),
        (Op::Countbits, &[x]) => x.count_ones().into(),
        (Op::FirstbitLo, &[0]) => none,
        (Op::FirstbitLo, &[x]) => x.trailing_zeros().into(),
        (Op::FirstbitHi, &[x]) => from_top(x),
        (Op::FirstbitSHi, &[x]) => from_top(if ty.signed(x) < 0 { ty.wrap(!x) } else { x }),
        (Op::IMax, &[a, b]) => atomic(AtomicOp::Max, ty, a, b),
        (Op::IMin, &[a, b]) => atomic(AtomicOp::Min, ty, a, b),
        (Op::UMax, &[a, b]) => a.max(b),
        (Op::UMin, &[a, b]) => a.min(b),
        (Op::IMad | Op::UMad, &[a, b, c]) => a.wrapping_mul(b).wrapping_add(c),
        (Op::Msad, &[reference, source, sum]) => {
            let pairs = bytes(reference, false).into_iter().zip(bytes(source, false));
            let gaps = pairs.filter(|pair| pair.0 != 0).map(|(a, b)| a.abs_diff(b));
            (sum + gaps.sum::<u64>()).min(u32::MAX.into())
        }
        (Op::Ubfe, &[width, offset, x]) => x >> (offset & 31) & low_bits(width),
        (Op::Ibfe, &[width, _, _]) if width & 31 == 0 => 0,
        (Op::Ibfe, &[width, offset, x]) => {
            Scalar::Int(width as u8 & 31).signed((ty.signed(x) >> (offset & 31)) as u64) as u64
        }
        (Op::Bfi, &[width, offset, x, base]) => {
            let mask = low_bits(width) << (offset & 31);
            x << (offset & 31) & mask | base & !mask
        }
        (Op::Dot4AddI8Packed | Op::Dot4AddU8Packed, &[sum, a, b]) => {
            let [a, b] = [a, b].map(|word| bytes(word, op == Op::Dot4AddI8Packed));
            sum.wrapping_add_signed(a.into_iter().zip(b).map(|(a, b)| a * b).sum())
        }
        (Op::Pack4x8, &[mode, ref parts @ ..]) => parts.iter().rfold(0, |word, &part| {
            let value = call.args[1].ty.signed(part);
            let byte = [value, value.clamp(0, 255), value.clamp(-128, 127)][mode as usize % 3];
            word << 8 | u64::from(byte as u8)
        }),
        (Op::BitcastI16toF16 | Op::BitcastI32toF32 | Op::BitcastI64toF64, &[x]) => x,
        (Op::MakeDouble, &[low, high]) => high << 32 | low,
        (Op::LegacyF16ToF32, &[x]) => {
            variation.round(Scalar::Float, Rule::Precise, Scalar::Half.decode(x))
        }
        (Op::CheckAccessFullyMapped, &[status]) => (status != 0).into(),
        (Op::VectorReduceAnd, _) => args.iter().fold(u64::MAX, |all, lane| all & lane),
        (Op::VectorReduceOr, _) => args.iter().fold(0, |any, lane| any | lane),
        _ => return None,
    })
}

fn bytes(word: u64, is_signed: bool) -> [i64; 4] {
    (word as u32)
        .to_le_bytes()
        .map(|byte| if is_signed { (byte as i8).into() } else { byte.into() })
}
