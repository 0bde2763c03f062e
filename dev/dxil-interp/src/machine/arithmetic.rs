//! LLVM's arithmetic, on one lane.

use dxil_ir::{AtomicOp, BinOp, CastOp, Flags, FloatPredicate, IntPredicate};

use crate::number::Scalar;
use crate::variation::{Rule, Variation};

#[inline]
pub fn binary(variation: &Variation, op: BinOp, ty: Scalar, flags: Flags, a: u64, b: u64) -> u64 {
    if op.is_float() {
        let (x, y) = (ty.decode(a), ty.decode(b));
        let exact = match op {
            BinOp::FAdd => x + y,
            BinOp::FSub => x - y,
            BinOp::FMul => x * y,
            BinOp::FDiv => x / y,
            _ => x % y,
        };
        let rule = if flags.contains(Flags::FAST) { Rule::Fast } else { Rule::Precise };
        return variation.round(ty, rule, exact);
    }
    // DXC writes an `i33` now and then.
    let count = b & u64::from(ty.bits().next_power_of_two() - 1);
    let (x, y) = (ty.signed(a), ty.signed(b));
    let is_division = matches!(op, BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem);
    let result = ty.wrap(match op {
        _ if is_division && b == 0 => u64::MAX,
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::UDiv => a / b,
        BinOp::SDiv => x.wrapping_div(y) as u64,
        BinOp::URem => a % b,
        BinOp::SRem => x.wrapping_rem(y) as u64,
        BinOp::Shl => a << count,
        BinOp::LShr => a >> count,
        BinOp::AShr => (x >> count) as u64,
        BinOp::And => a & b,
        BinOp::Or => a | b,
        _ => a ^ b,
    });
    if !variation.exploits_undefined {
        return result;
    }
    let overflows = |exact: i128| flags.contains(Flags::NSW) && exact != ty.signed(result).into();
    let is_undefined = match op {
        BinOp::Add => overflows(i128::from(x) + i128::from(y)),
        BinOp::Sub => overflows(i128::from(x) - i128::from(y)),
        BinOp::Mul => overflows(i128::from(x) * i128::from(y)),
        BinOp::Shl | BinOp::LShr | BinOp::AShr => count != b,
        _ => is_division && b == 0,
    };
    if is_undefined { variation.junk(ty) } else { result }
}

pub fn compare_integers(predicate: IntPredicate, ty: Scalar, a: u64, b: u64) -> bool {
    use IntPredicate::*;
    let order = match predicate {
        Sgt | Sge | Slt | Sle => ty.signed(a).cmp(&ty.signed(b)),
        _ => a.cmp(&b),
    };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

pub fn compare_floats(
    variation: &Variation,
    predicate: FloatPredicate,
    rule: Rule,
    a: f64,
    b: f64,
) -> bool {
    // A predicate's bits stand for equal, greater, less and unordered.
    let bit = a.partial_cmp(&b).map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
    let free = (rule == Rule::Fast).then(|| variation.compare_fast(a, b)).flatten();
    free.unwrap_or(predicate as u8 >> bit & 1 == 1)
}

pub fn cast(variation: &Variation, op: CastOp, [to, from]: [Scalar; 2], a: u64) -> u64 {
    // A `half` of minimum precision need not be rounded at all.
    let rule = if to == Scalar::Half { Rule::Loose } else { Rule::Precise };
    let integer = |value: i128| match to {
        Scalar::Float if from.bits() == 64 => (value as f32).to_bits().into(),
        _ => variation.round(to, rule, value as f64),
    };
    let saturate = |least: i128, most: i128| {
        let value = from.decode(a);
        let result = to.wrap((value as i128).clamp(least, most) as u64);
        let fits = !value.is_nan() && (least..=most).contains(&(value as i128));
        if fits { result } else { variation.undefined(to, result) }
    };
    let half_range = 1 << (to.bits() - 1);
    match op {
        CastOp::SExt => to.wrap(from.signed(a) as u64),
        CastOp::FpToUi => saturate(0, 2 * half_range - 1),
        CastOp::FpToSi => saturate(-half_range, half_range - 1),
        CastOp::UiToFp => integer(a.into()),
        CastOp::SiToFp => integer(from.signed(a).into()),
        CastOp::FpTrunc | CastOp::FpExt => variation.round(to, rule, from.decode(a)),
        _ => to.wrap(a),
    }
}

/// On integers.
pub fn atomic(op: AtomicOp, ty: Scalar, old: u64, value: u64) -> u64 {
    ty.wrap(match op {
        AtomicOp::Add => old.wrapping_add(value),
        AtomicOp::Sub => old.wrapping_sub(value),
        AtomicOp::And => old & value,
        AtomicOp::Nand => !(old & value),
        AtomicOp::Or => old | value,
        AtomicOp::Xor => old ^ value,
        AtomicOp::Max => ty.signed(old).max(ty.signed(value)) as u64,
        AtomicOp::Min => ty.signed(old).min(ty.signed(value)) as u64,
        AtomicOp::UMax => old.max(value),
        AtomicOp::UMin => old.min(value),
        _ => value,
    })
}
