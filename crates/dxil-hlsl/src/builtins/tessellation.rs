//! The `Process*TessFactors` intrinsics, which clamp and round as the entry's partitioning does.

use dxil_ir::{BinOp, CastOp, FloatPredicate, Llvm, Type, Value};
use dxil_spec::Partitioning;
use smallvec::smallvec;

use super::ops::{Ir, Ops};
use super::{Call, math};
use crate::builder::Lanes;
use crate::types::Scalar;

/// Odd partitioning has no inner ring below this factor.
const CUTOFF: f64 = 3.0;

/// How the edges' factors make the inside's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blend {
    Average,
    Max,
    Min,
}

pub(super) fn isoline(call: &mut Call) -> Lanes {
    let partitioning = partitioning(call);
    for index in 0..2 {
        let (raw, b) = (call.arg(index)[0], call.ir());
        let limited = limit(b, partitioning, raw);
        let rounded = round_up(b, partitioning, limited);
        call.set(2 + index, smallvec![rounded]);
    }
    Lanes::new()
}

/// A triangle or a quad. Each scale goes with an equal share of the edges.
pub(super) fn patch(call: &mut Call, how: Blend) -> Lanes {
    let partitioning = partitioning(call);
    let edges = call.map_first(|b, raw| {
        let limited = limit(b, partitioning, raw);
        round_up(b, partitioning, limited)
    });
    let cleaned = call.map_first(|b, raw| bound(b, Llvm::MaxNum, raw, 1.0));
    let (scales, b) = (call.arg(1), call.ir());
    let inside = |(edges, &scale): (&[Value], &Value)| {
        let (blended, scale) = (blend(b, how, edges), between(b, scale, 0.0, 1.0));
        let scaled = b.mul(blended, scale);
        let mut limited = limit(b, partitioning, scaled);
        if partitioning == Partitioning::FractionalOdd {
            let unscaled = blend(b, if how == Blend::Max { how } else { Blend::Average }, edges);
            let unscaled = limit(b, partitioning, unscaled);
            limited = raise_small(b, limited, unscaled);
        }
        limited
    };
    let mut unrounded: Lanes =
        cleaned.chunks(cleaned.len() / scales.len()).zip(&scales).map(inside).collect();
    if let (Partitioning::FractionalOdd, &[u, v]) = (partitioning, &*unrounded) {
        let larger = b.llvm(Llvm::MaxNum, &[u, v]);
        unrounded = smallvec![raise_small(b, u, larger), raise_small(b, v, larger)];
    }
    let rounded: Lanes = unrounded.iter().map(|&it| round_up(b, partitioning, it)).collect();
    let inside_count = edges.len() / 2;
    let repeated = |lanes: Lanes| lanes.into_iter().cycle().take(inside_count).collect();
    call.set(2, edges);
    call.set(3, repeated(rounded));
    call.set(4, repeated(unrounded));
    Lanes::new()
}

fn partitioning(call: &Call) -> Partitioning {
    call.b.partitioning.expect("the emitter refuses the call without one")
}

fn bound(b: &mut Ir, op: Llvm, x: Value, constant: f64) -> Value {
    let constant = b.like(x, constant);
    b.llvm(op, &[x, constant])
}

fn between(b: &mut Ir, x: Value, low: f64, high: f64) -> Value {
    let operands = [x, b.like(x, low), b.like(x, high)];
    math::clamp(b, Scalar::F32, &operands)
}

fn limit(b: &mut Ir, partitioning: Partitioning, factor: Value) -> Value {
    match partitioning {
        Partitioning::Integer | Partitioning::Pow2 => between(b, factor, 1.0, 64.0),
        Partitioning::FractionalOdd => between(b, factor, 1.0, 63.0),
        Partitioning::FractionalEven => between(b, factor, 2.0, 64.0),
    }
}

fn round_up(b: &mut Ir, partitioning: Partitioning, factor: Value) -> Value {
    match partitioning {
        Partitioning::Integer => b.llvm(Llvm::Ceil, &[factor]),
        Partitioning::Pow2 => {
            // Any bit of the mantissa carries into the exponent.
            let bits = b.cast(CastOp::Bitcast, factor, Type::I32);
            let carried = b.with(BinOp::Add, bits, 0x007f_ffff);
            let power = b.with(BinOp::And, carried, 0x7f80_0000);
            b.cast(CastOp::Bitcast, power, Type::F32)
        }
        Partitioning::FractionalOdd | Partitioning::FractionalEven => factor,
    }
}

fn blend(b: &mut Ir, how: Blend, edges: &[Value]) -> Value {
    let whole = edges[1..].iter().fold(edges[0], |x, &y| match how {
        Blend::Average => b.add(x, y),
        Blend::Max => b.llvm(Llvm::MaxNum, &[x, y]),
        Blend::Min => b.llvm(Llvm::MinNum, &[x, y]),
    });
    if how == Blend::Average { b.scale(whole, 1.0 / edges.len() as f64) } else { whole }
}

/// Replaces a factor below the cutoff with `other`, as far as that stays below it too.
fn raise_small(b: &mut Ir, factor: Value, other: Value) -> Value {
    let is_small = b.compare(FloatPredicate::Olt, factor, CUTOFF);
    let other = bound(b, Llvm::MinNum, other, CUTOFF);
    b.select(is_small, other, factor)
}
