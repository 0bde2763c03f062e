//! Intrinsics at compile time, so that their results can be lengths, labels and literals.

use std::f64::consts::PI;

use super::{Row, Signature};
use crate::constant::{self, Constant};
use crate::types::Scalar;

/// The result of a call whose arguments are all constant, already converted to the parameters.
pub(crate) fn fold(signature: &Signature, args: &[&[u64]], hlsl_version: u32) -> Option<Constant> {
    let result = signature.result.as_numeric()?;
    let scalar = signature.params.last()?.ty.as_numeric()?.scalar;
    let name = signature.row.name;
    let lane = |lane: usize| {
        let x: Constant = args.iter().map(|arg| arg[lane % arg.len()]).collect();
        if let Some(bits) = reinterpret(name, &x, scalar, result.scalar) {
            return Some(bits);
        }
        if scalar.is_float() {
            let x: Vec<_> = x.iter().map(|&bits| f64::from_bits(bits)).collect();
            let value = match name {
                // Only constants round their halves away from zero, and only in HLSL 2016.
                "round" if hlsl_version <= 2016 => x[0].round(),
                _ => real(name)?(&x),
            };
            // Processors disagree on the sign of a new NaN.
            let value = if value.is_nan() { f64::NAN } else { value };
            return Some(constant::convert(value.to_bits(), Scalar::F64, result.scalar));
        }
        let x: Vec<_> = x.iter().map(|&bits| constant::wide(bits, scalar)).collect();
        Some(constant::int(integer(name)?(&x) as u64, result.scalar))
    };
    signature.row.on.is_none().then(|| (0..result.lanes()).map(lane).collect())?
}

/// Whether the row folds for whichever literals it admits.
pub(super) fn is_total(row: &Row) -> bool {
    row.on.is_none() && real(row.name).is_some()
}

fn real(name: &str) -> Option<fn(&[f64]) -> f64> {
    Some(match name {
        "abs" => |x| x[0].abs(),
        "acos" => |x| libm::acos(x[0]),
        "asin" => |x| libm::asin(x[0]),
        "atan" => |x| libm::atan(x[0]),
        "atan2" => |x| libm::atan2(x[0], x[1]),
        "ceil" => |x| x[0].ceil(),
        "clamp" => |x| x[0].max(x[1]).min(x[2]),
        "cos" => |x| libm::cos(x[0]),
        "cosh" => |x| libm::cosh(x[0]),
        "degrees" => |x| x[0] * (180.0 / PI),
        "exp" => |x| libm::exp(x[0]),
        "exp2" => |x| libm::exp2(x[0]),
        "floor" => |x| x[0].floor(),
        "frac" => |x| x[0] - x[0].floor(),
        "lerp" => |x| x[0] + x[2] * (x[1] - x[0]),
        "log" => |x| libm::log(x[0]),
        "log10" => |x| libm::log10(x[0]),
        "log2" => |x| libm::log2(x[0]),
        "max" => |x| x[0].max(x[1]),
        "min" => |x| x[0].min(x[1]),
        "pow" => |x| libm::pow(x[0], x[1]),
        "radians" => |x| x[0] * (PI / 180.0),
        "rcp" => |x| 1.0 / x[0],
        "round" => |x| x[0].round_ties_even(),
        "rsqrt" => |x| 1.0 / x[0].sqrt(),
        "saturate" => |x| if x[0] > 0.0 { x[0].min(1.0) } else { 0.0 },
        "sign" => |x| f64::from(i8::from(x[0] > 0.0) - i8::from(x[0] < 0.0)),
        "sin" => |x| libm::sin(x[0]),
        "sinh" => |x| libm::sinh(x[0]),
        "sqrt" => |x| x[0].sqrt(),
        "tan" => |x| libm::tan(x[0]),
        "tanh" => |x| libm::tanh(x[0]),
        "trunc" => |x| x[0].trunc(),
        _ => return None,
    })
}

fn integer(name: &str) -> Option<fn(&[i128]) -> i128> {
    Some(match name {
        "abs" => |x| x[0].abs(),
        "clamp" => |x| x[0].max(x[1]).min(x[2]),
        "max" => |x| x[0].max(x[1]),
        "min" => |x| x[0].min(x[1]),
        "sign" => |x| x[0].signum(),
        _ => return None,
    })
}

/// The `as*` intrinsics. A NaN is left to the IR, as an `f64` wouldn't keep its bits.
fn reinterpret(name: &str, x: &[u64], from: Scalar, to: Scalar) -> Option<u64> {
    let real = |value: f64| (!value.is_nan()).then(|| value.to_bits());
    match name {
        "asdouble" => real(f64::from_bits(x[0] | x[1] << 32)),
        "asfloat" | "asint" | "asuint" if from.is_float() == to.is_float() => {
            Some(constant::convert(x[0], from, to))
        }
        "asfloat" => real(f32::from_bits(x[0] as u32).into()),
        "asint" | "asuint" => {
            let bits = (f64::from_bits(real(f64::from_bits(x[0]))?) as f32).to_bits();
            Some(constant::int(bits.into(), to))
        }
        _ => None,
    }
}
