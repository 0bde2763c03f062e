//! Arithmetic at compile time.
//!
//! A number is 64 bits: an integer extended as its type says, or an `f64` rounded to its type.

use dxil_hlsl_syntax::ast::BinaryOp;
use smallvec::SmallVec;

use crate::types::Scalar;

/// One number for each leaf of a type.
pub(crate) type Constant = SmallVec<[u64; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    /// Flips every bit, of which a `bool` has one.
    Complement,
}

/// Wraps an integer to the width of `scalar`.
pub(crate) fn int(value: u64, scalar: Scalar) -> u64 {
    let spare = 64 - scalar.bits();
    let high = value << spare;
    if scalar.is_signed_int() { (high as i64 >> spare) as u64 } else { high >> spare }
}

/// Rounds a float to the precision of `scalar`.
pub(crate) fn float(value: f64, scalar: Scalar) -> u64 {
    match scalar.bits() {
        16 => half::f16::from_f64(value).to_f64(),
        32 => f64::from(value as f32),
        _ => value,
    }
    .to_bits()
}

pub(crate) fn convert(bits: u64, from: Scalar, to: Scalar) -> u64 {
    let real = f64::from_bits(bits);
    match (from.is_float(), to.is_float()) {
        (true, _) if to == Scalar::Bool => u64::from(real != 0.0),
        (false, _) if to == Scalar::Bool => u64::from(bits != 0),
        (true, true) => float(real, to),
        (false, false) => int(bits, to),
        (true, false) => {
            let magnitude = to.bits() - u32::from(to.is_signed_int());
            let least = if to.is_signed_int() { -(1 << magnitude) } else { 0 };
            (real as i128).clamp(least, (1 << magnitude) - 1) as u64
        }
        (false, true) if to.bits() == 32 => f64::from(wide(bits, from) as f32).to_bits(),
        (false, true) => float(wide(bits, from) as f64, to),
    }
}

/// An integer's mathematical value.
pub(crate) fn wide(bits: u64, scalar: Scalar) -> i128 {
    if scalar.is_signed_int() { (bits as i64).into() } else { bits.into() }
}

/// Whether an integer type has `value` in its range.
pub(crate) fn holds(scalar: Scalar, value: i128) -> bool {
    wide(int(value as u64, scalar), scalar) == value
}

pub(crate) fn unary(op: UnaryOp, bits: u64, scalar: Scalar) -> u64 {
    match op {
        UnaryOp::Negate if scalar.is_float() => (-f64::from_bits(bits)).to_bits(),
        UnaryOp::Negate => int(bits.wrapping_neg(), scalar),
        UnaryOp::Complement => int(!bits, scalar),
    }
}

/// `None` for an integer division by zero.
pub(crate) fn binary(op: BinaryOp, left: u64, right: u64, scalar: Scalar) -> Option<u64> {
    if scalar.is_float() {
        let (left, right) = (f64::from_bits(left), f64::from_bits(right));
        let value = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            BinaryOp::Mul => left * right,
            BinaryOp::Div => left / right,
            BinaryOp::Rem => left % right,
            _ => return compare(op, left, right),
        };
        // Processors disagree on the sign of a new NaN.
        return Some(float(if value.is_nan() { f64::NAN } else { value }, scalar));
    }
    let (left, right) = (wide(left, scalar), wide(right, scalar));
    let count = right as u32 & (scalar.bits() - 1);
    let value = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div => left.checked_div(right)?,
        BinaryOp::Rem => left.checked_rem(right)?,
        BinaryOp::Shl => left << count,
        BinaryOp::Shr => left >> count,
        BinaryOp::BitAnd | BinaryOp::And => left & right,
        BinaryOp::BitOr | BinaryOp::Or => left | right,
        BinaryOp::BitXor => left ^ right,
        _ => return compare(op, left, right),
    };
    Some(int(value as u64, scalar))
}

fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> Option<u64> {
    let holds = match op {
        BinaryOp::Lt => left < right,
        BinaryOp::Gt => left > right,
        BinaryOp::Le => left <= right,
        BinaryOp::Ge => left >= right,
        BinaryOp::Eq => left == right,
        BinaryOp::Ne => left != right,
        _ => return None,
    };
    Some(holds.into())
}
