//! Operations on scalar integers, which are held zero-extended.

use dxil_ir::{BinOp, CastOp, Constant, Dx, IntPredicate, Llvm, Op, Type};
use half::f16;

/// The number whose `width` low bits are set.
pub(crate) fn ones(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

pub(crate) fn signed(value: u128, width: u32) -> i128 {
    ((value << (128 - width)) as i128) >> (128 - width)
}

/// `width` is that of the first argument.
pub(super) fn fold(op: Op, ty: Type, width: u32, args: &[u128]) -> Option<Constant> {
    let x = args[0];
    let bits = match op {
        Op::Binary(op) => binary(op, width, x, args[1])?,
        Op::ICmp(predicate) => compare(predicate, width, x, args[1]).into(),
        Op::Cast(CastOp::Trunc | CastOp::ZExt) => x,
        Op::Cast(CastOp::SExt) => signed(x, width) as u128,
        // Going by way of a double would round a wide integer twice.
        Op::Cast(CastOp::UiToFp) if ty == Type::F32 => (x as f32).to_bits().into(),
        Op::Cast(CastOp::SiToFp) if ty == Type::F32 => (signed(x, width) as f32).to_bits().into(),
        Op::Cast(CastOp::UiToFp) => return Some(Constant::float(ty, x as f64)),
        Op::Cast(CastOp::SiToFp) => return Some(Constant::float(ty, signed(x, width) as f64)),
        Op::Dx(Dx::F16ToF32) => return Some(Constant::float(ty, f16::from_bits(x as u16).into())),
        Op::Llvm(it) => llvm(it, width, args)?,
        Op::Dx(it) => dx(it, width, args)?,
        _ => return None,
    };
    Some(Constant::from_bits(ty, bits))
}

pub(crate) fn binary(op: BinOp, width: u32, x: u128, y: u128) -> Option<u128> {
    let (signed_x, signed_y) = (signed(x, width), signed(y, width));
    let count = (y % u128::from(width)) as u32;
    let result = match op {
        BinOp::Add => x.wrapping_add(y),
        BinOp::Sub => x.wrapping_sub(y),
        BinOp::Mul => x.wrapping_mul(y),
        BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem if y == 0 => u128::MAX,
        BinOp::UDiv => x / y,
        BinOp::URem => x % y,
        BinOp::SDiv => signed_x.wrapping_div(signed_y) as u128,
        BinOp::SRem => signed_x.wrapping_rem(signed_y) as u128,
        BinOp::Shl => x << count,
        BinOp::LShr => x >> count,
        BinOp::AShr => (signed_x >> count) as u128,
        BinOp::And => x & y,
        BinOp::Or => x | y,
        BinOp::Xor => x ^ y,
        BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem => return None,
    };
    Some(result & ones(width))
}

pub(crate) fn compare(predicate: IntPredicate, width: u32, x: u128, y: u128) -> bool {
    use IntPredicate::*;
    let order =
        if predicate.is_signed() { signed(x, width).cmp(&signed(y, width)) } else { x.cmp(&y) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

fn llvm(intrinsic: Llvm, width: u32, args: &[u128]) -> Option<u128> {
    let unused = 128 - width;
    let s = |index: usize| signed(args[index], width);
    let saturate = |x: i128| x.clamp(i128::MIN >> unused, i128::MAX >> unused) as u128;
    let x = args[0];
    Some(match intrinsic {
        Llvm::Ctpop => x.count_ones().into(),
        Llvm::BitReverse => x.reverse_bits() >> unused,
        Llvm::Bswap => x.swap_bytes() >> unused,
        Llvm::Abs => s(0).unsigned_abs(),
        Llvm::Ctlz => (x.leading_zeros() - unused).into(),
        Llvm::Cttz => x.trailing_zeros().min(width).into(),
        Llvm::SMin => s(0).min(s(1)) as u128,
        Llvm::SMax => s(0).max(s(1)) as u128,
        Llvm::UMin => x.min(args[1]),
        Llvm::UMax => x.max(args[1]),
        Llvm::SAddSat => saturate(s(0).saturating_add(s(1))),
        Llvm::SSubSat => saturate(s(0).saturating_sub(s(1))),
        Llvm::UAddSat => x.saturating_add(args[1]).min(ones(width)),
        Llvm::USubSat => x.saturating_sub(args[1]),
        Llvm::SCmp => s(0).cmp(&s(1)) as i128 as u128,
        Llvm::UCmp => x.cmp(&args[1]) as i128 as u128,
        Llvm::Fshl | Llvm::Fshr => match ((args[2] % u128::from(width)) as u32, intrinsic) {
            (0, Llvm::Fshl) => x,
            (0, _) => args[1],
            (count, Llvm::Fshl) => x << count | args[1] >> (width - count),
            (count, _) => x << (width - count) | args[1] >> count,
        },
        _ => return None,
    })
}

fn dx(intrinsic: Dx, width: u32, args: &[u128]) -> Option<u128> {
    let s = |index: usize| signed(args[index], width);
    let from_top = |x: u128| match x {
        0 => u128::MAX,
        _ => (x.leading_zeros() - (128 - width)).into(),
    };
    let x = args[0];
    Some(match intrinsic {
        Dx::Sign => s(0).signum() as u128,
        Dx::SClamp => s(0).max(s(1)).min(s(2)) as u128,
        Dx::UClamp => x.max(args[1]).min(args[2]),
        Dx::IMad | Dx::UMad => x.wrapping_mul(args[1]).wrapping_add(args[2]),
        Dx::FirstBitLow if x == 0 => u128::MAX,
        Dx::FirstBitLow => x.trailing_zeros().into(),
        Dx::FirstBitUHigh => from_top(x),
        Dx::FirstBitSHigh => from_top(if s(0) < 0 { !x & ones(width) } else { x }),
        Dx::AsDouble if width == 32 => x | args[1] << 32,
        _ => return None,
    })
}
