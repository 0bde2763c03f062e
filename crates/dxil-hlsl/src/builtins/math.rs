//! Intrinsics on single numbers and on their bits, expanded as DXC expands them.

use dxil_ir::{BinOp, CastOp, Constant, Dx, FloatPredicate, IntPredicate, Llvm, Op, Type, Value};
use dxil_spec::Op as Dxil;
use smallvec::smallvec;

use super::Call;
use super::ops::{Ir, Ops};
use crate::builder::{Builder, Lanes};
use crate::types::Scalar;

pub(super) fn abs(b: &mut Ir, scalar: Scalar, x: &[Value]) -> Value {
    match scalar {
        _ if scalar.is_float() => b.llvm(Llvm::Fabs, x),
        _ if scalar.is_unsigned() => x[0],
        _ => {
            let negated = b.sub_from(0.0, x[0]);
            b.llvm(Llvm::SMax, &[x[0], negated])
        }
    }
}

pub(super) fn clamp(b: &mut Ir, scalar: Scalar, x: &[Value]) -> Value {
    let (max, min) = match scalar {
        _ if scalar.is_float() => (Llvm::MaxNum, Llvm::MinNum),
        _ if scalar.is_unsigned() => (Llvm::UMax, Llvm::UMin),
        _ => (Llvm::SMax, Llvm::SMin),
    };
    let raised = b.llvm(max, &x[..2]);
    b.llvm(min, &[raised, x[2]])
}

pub(super) fn mad(b: &mut Ir, scalar: Scalar, x: &[Value]) -> Value {
    match scalar {
        _ if scalar.is_float() => b.llvm(Llvm::FMulAdd, x),
        _ if scalar.is_unsigned() => b.dx(Dx::UMad, x),
        _ => b.dx(Dx::IMad, x),
    }
}

pub(super) fn sign(b: &mut Ir, scalar: Scalar, x: &[Value]) -> Value {
    let zero = b.like(x[0], 0.0);
    let mut is_less = |left, right| {
        let test = match scalar {
            _ if scalar.is_float() => b.fcmp(FloatPredicate::Olt, left, right),
            _ if scalar.is_unsigned() => b.icmp(IntPredicate::Ne, right, left),
            _ => b.icmp(IntPredicate::Slt, left, right),
        };
        b.cast(CastOp::ZExt, test, Type::I32)
    };
    let positive = is_less(zero, x[0]);
    if scalar.is_unsigned() {
        return positive;
    }
    let negative = is_less(x[0], zero);
    b.sub(positive, negative)
}

pub(super) fn exp(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let exponent = b.scale(x[0], std::f64::consts::LOG2_E);
    b.llvm(Llvm::Exp2, &[exponent])
}

pub(super) fn log(b: &mut Ir, x: Value, log_of_2: f64) -> Value {
    let log2 = b.llvm(Llvm::Log2, &[x]);
    b.scale(log2, log_of_2)
}

pub(super) fn ldexp(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let factor = b.llvm(Llvm::Exp2, &[x[1]]);
    b.mul(factor, x[0])
}

pub(super) fn pow(call: &mut Call) -> Lanes {
    let exponents = call.arg(1);
    let constant = |lane: &Value| call.b.ir.body.as_constant(*lane).and_then(Constant::as_float);
    let common = constant(&exponents[0])
        .filter(|&first| exponents.iter().all(|it| constant(it) == Some(first)));
    let whole = common.filter(|it| it.fract() == 0.0 && it.abs() < 1024.0).map(|it| it as i32);
    // HLSL 2016 multiplies where that takes fewer instructions than a logarithm would.
    let is_cheap = |power: &i32| {
        let multiplications =
            (power.unsigned_abs() | 1).ilog2() + power.unsigned_abs().count_ones();
        multiplications as usize <= exponents.len() * if *power < 0 { 1 } else { 2 } + 2
    };
    match whole.filter(|it| call.b.options.hlsl_version <= 2016 && is_cheap(it)) {
        Some(power) => call.map_first(|b, x| whole_power(b, x, power)),
        None => call.map(|b, x| b.llvm(Llvm::Pow, x)),
    }
}

fn whole_power(b: &mut Ir, mut square: Value, power: i32) -> Value {
    let (mut product, mut bits) = (None, power.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            product = Some(product.map_or(square, |product| b.mul(product, square)));
        }
        bits >>= 1;
        square = if bits == 0 { square } else { b.mul(square, square) };
    }
    let product = product.unwrap_or_else(|| b.like(square, 1.0));
    if power < 0 { b.reciprocal(product) } else { product }
}

pub(super) fn fmod(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let quotient = b.fdiv(x[0], x[1]);
    let negated = b.fneg(quotient);
    let is_positive = b.fcmp(FloatPredicate::Oge, quotient, negated);
    let magnitude = b.llvm(Llvm::Fabs, &[quotient]);
    let fraction = b.dx(Dx::Frac, &[magnitude]);
    let negative = b.fneg(fraction);
    let signed = b.select(is_positive, fraction, negative);
    b.mul(signed, x[1])
}

pub(super) fn lerp(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let span = b.sub(x[1], x[0]);
    let part = b.mul(x[2], span);
    b.add(x[0], part)
}

pub(super) fn smoothstep(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let (span, offset) = (b.sub(x[1], x[0]), b.sub(x[2], x[0]));
    let ratio = b.fdiv(offset, span);
    let s = b.dx(Dx::Saturate, &[ratio]);
    let twice = b.scale(s, 2.0);
    let slope = b.sub_from(3.0, twice);
    let curve = b.mul(s, slope);
    b.mul(s, curve)
}

pub(super) fn step(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let is_below = b.fcmp(FloatPredicate::Olt, x[1], x[0]);
    let (zero, one) = (b.like(x[0], 0.0), b.like(x[0], 1.0));
    b.select(is_below, zero, one)
}

pub(super) fn fwidth(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    let [across, down] = [Dx::DdxCoarse, Dx::DdyCoarse].map(|derivative| {
        let change = b.dx(derivative, x);
        b.llvm(Llvm::Fabs, &[change])
    });
    b.add(across, down)
}

pub(super) fn is_finite(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    b.dxil(Dxil::IsFinite, Type::I1, x)
}

pub(super) fn is_normal(b: &mut Ir, scalar: Scalar, x: &[Value]) -> Value {
    if scalar.bits() == 32 {
        return b.dxil(Dxil::IsNormal, Type::I1, x);
    }
    // Widening would make a subnormal `half` normal.
    let wide = b.cast(CastOp::FpExt, x[0], Type::F32);
    let magnitude = b.llvm(Llvm::Fabs, &[wide]);
    let is_large = b.compare(FloatPredicate::Oge, magnitude, half::f16::MIN_POSITIVE.to_f64());
    let is_finite = is_finite(b, scalar, &[wide]);
    b.binary(BinOp::And, is_large, is_finite)
}

pub(super) fn frexp(call: &mut Call) -> Lanes {
    let (lanes, b) = (call.arg(0), call.ir());
    let split = |x| {
        let is_nonzero = b.compare(FloatPredicate::Une, x, 0.0);
        let keep = b.cast(CastOp::SExt, is_nonzero, Type::I32);
        let bits = b.cast(CastOp::Bitcast, x, Type::I32);
        let mut field = |mask, op, constant| {
            let field = b.with(BinOp::And, bits, mask);
            let adjusted = b.with(op, field, constant);
            b.binary(BinOp::And, adjusted, keep)
        };
        let exponent = field(0x7f80_0000, BinOp::Add, -0x3f00_0000);
        let mantissa = field(0x007f_ffff, BinOp::Or, 0x3f00_0000);
        let exponent = b.with(BinOp::AShr, exponent, 23);
        (b.cast(CastOp::Bitcast, mantissa, Type::F32), b.cast(CastOp::SiToFp, exponent, Type::F32))
    };
    let (mantissas, exponents) = lanes.into_iter().map(split).unzip();
    call.set(1, exponents);
    mantissas
}

pub(super) fn modf(call: &mut Call) -> Lanes {
    let wholes = call.map_first(|b, x| b.llvm(Llvm::Trunc, &[x]));
    call.set(1, wholes);
    call.map(|b, x| b.sub(x[0], x[1]))
}

pub(super) fn sincos(call: &mut Call) -> Lanes {
    for (index, op) in [(1, Llvm::Sin), (2, Llvm::Cos)] {
        let lanes = call.map_first(|b, x| b.llvm(op, &[x]));
        call.set(index, lanes);
    }
    Lanes::new()
}

/// `all` or `any`.
pub(super) fn reduce_truth(call: &mut Call, op: BinOp) -> Lanes {
    let scalar = call.scalar();
    let truths: Lanes =
        call.arg(0).into_iter().map(|x| call.b.convert(x, scalar, Scalar::Bool)).collect();
    if call.is_long_vector(&truths) {
        let reduce = if op == BinOp::And { Dxil::VectorReduceAnd } else { Dxil::VectorReduceOr };
        let vector = call.b.pack(&truths);
        return smallvec![call.ir().dxil(reduce, Type::I1, &[vector])];
    }
    truths.into_iter().reduce(|x, y| call.ir().binary(op, x, y)).into_iter().collect()
}

pub(super) fn clip(call: &mut Call) -> Lanes {
    let tests = call.map_first(|b, x| b.compare(FloatPredicate::Olt, x, 0.0));
    let any = tests.into_iter().reduce(|x, y| call.ir().binary(BinOp::Or, x, y));
    call.ir().inst(Op::Dx(Dx::Discard), Type::VOID, any.as_slice());
    Lanes::new()
}

pub(crate) fn discard(b: &mut Builder) {
    let always = b.ir.constant(Constant::bool(true));
    b.ir.inst(Op::Dx(Dx::Discard), Type::VOID, &[always]);
}

pub(super) fn bitcast(call: &mut Call) -> Lanes {
    let ty = call.result_lane();
    call.map_first(|b, x| b.cast(CastOp::Bitcast, x, ty))
}

pub(super) fn split_double(call: &mut Call) -> Lanes {
    let halves = Type::tuple(&[Type::I32; 2]);
    let pairs = call.map_first(|b, x| b.inst(Op::Dx(Dx::SplitDouble), halves, &[x]));
    for half in 0..2 {
        let lanes = pairs.iter().map(|&pair| call.ir().extract(pair, half)).collect();
        call.set(1 + half as usize, lanes);
    }
    Lanes::new()
}

pub(super) fn count_bits(b: &mut Ir, _: Scalar, x: &[Value]) -> Value {
    match b.ty(x[0]) == Type::I32 {
        true => b.llvm(Llvm::Ctpop, x),
        false => b.dxil(Dxil::Countbits, Type::I32, x),
    }
}

/// DXIL counts from the top bit, and HLSL from the bottom.
pub(super) fn first_bit_high(b: &mut Ir, scalar: Scalar, x: &[Value]) -> Value {
    let op = if scalar.is_unsigned() { Dx::FirstBitUHigh } else { Dx::FirstBitSHigh };
    let from_top = b.inst(Op::Dx(op), Type::I32, x);
    let from_bottom = b.sub_from(f64::from(scalar.bits() - 1), from_top);
    let none = b.i32(u32::MAX);
    let is_none = b.icmp(IntPredicate::Eq, from_top, none);
    b.select(is_none, none, from_bottom)
}

pub(super) fn add_uint64(call: &mut Call) -> Lanes {
    let (x, y, b) = (call.arg(0), call.arg(1), call.ir());
    let add = |(x, y): (&[Value], &[Value])| {
        let sum = b.dxil(Dxil::UAddc, Type::tuple(&[Type::I32, Type::I1]), &[x[0], y[0]]);
        let (low, carry, high) = (b.extract(sum, 0), b.extract(sum, 1), b.add(x[1], y[1]));
        let carry = b.cast(CastOp::ZExt, carry, Type::I32);
        [low, b.add(high, carry)]
    };
    x.chunks(2).zip(y.chunks(2)).flat_map(add).collect()
}

pub(super) fn color_to_bytes(call: &mut Call) -> Lanes {
    let mut bytes = call.map_first(|b, x| {
        let scaled = b.scale(x, 255.001953);
        b.cast(CastOp::FpToSi, scaled, Type::I32)
    });
    bytes.swap(0, 2);
    bytes
}

/// A dot product that is added to the last argument, which `op` takes first.
pub(super) fn packed_dot(call: &mut Call, op: Dx) -> Lanes {
    let operands: Lanes = [2, 0, 1].into_iter().flat_map(|index| call.arg(index)).collect();
    smallvec![call.ir().dx(op, &operands)]
}

pub(super) fn msad4(call: &mut Call) -> Lanes {
    let (reference, source, sums, b) = (call.arg(0)[0], call.arg(1), call.arg(2), call.ir());
    let compare = |(sum, shift): (Value, i128)| {
        let mut window = source[0];
        if shift > 0 {
            let (low, high) =
                (b.with(BinOp::LShr, window, shift), b.with(BinOp::Shl, source[1], 32 - shift));
            window = b.binary(BinOp::Or, low, high);
        }
        b.dxil(Dxil::Msad, Type::I32, &[reference, window, sum])
    };
    sums.into_iter().zip([0, 8, 16, 24]).map(compare).collect()
}

/// `mode` is DXIL's: truncate 0, clamp as unsigned 1, clamp as signed 2.
pub(super) fn pack(call: &mut Call, mode: u32) -> Lanes {
    let operands: Lanes = [call.ir().i32(mode)].into_iter().chain(call.arg(0)).collect();
    call.dxil_for_result(Dxil::Pack4x8, &operands)
}

pub(super) fn unpack(call: &mut Call) -> Lanes {
    let is_signed = call.result().is_some_and(|result| result.scalar.is_signed_int());
    let operands = [call.ir().i32(is_signed.into()), call.arg(0)[0]];
    call.dxil_for_result(Dxil::Unpack4x8, &operands)
}
