//! Integer intrinsics.

use dxil_ir::{BinOp, Builder, IntPredicate, Llvm, Type, Value};

use super::{bits, wide};
use crate::fold::integer::ones;
use crate::legalize::{LegalTypes, emit::Emit};

pub(super) fn expand(
    b: &mut Builder<'_>,
    intrinsic: Llvm,
    args: &[Value],
    ty: Type,
    legal: LegalTypes,
) -> Option<Value> {
    use IntPredicate::{Sgt, Slt, Ugt, Ult};
    use Llvm::*;
    let (x, y) = (args[0], *args.get(1).unwrap_or(&args[0]));
    let is_legal = legal.is_legal_int(ty);
    Some(match intrinsic {
        Ctpop | BitReverse | SMin | SMax | UMin | UMax if is_legal => return None,
        SMin => pick(b, Slt, x, y),
        SMax => pick(b, Sgt, x, y),
        UMin => pick(b, Ult, x, y),
        UMax => pick(b, Ugt, x, y),
        Abs if is_legal => {
            let negated = b.neg(x);
            b.llvm(SMax, &[x, negated])
        }
        Abs => magnitude(b, x),
        Ctpop | Ctlz | Cttz => {
            let count = match intrinsic {
                Ctpop => bits::count_ones(b, x),
                _ => bits::count_zeros(b, x, intrinsic == Ctlz),
            };
            b.fit(count, ty)
        }
        BitReverse => bits::reverse(b, x),
        Bswap => bits::swap_bytes(b, x),
        Fshl | Fshr => bits::funnel(b, [x, y, args[2]], intrinsic == Fshl),
        SCmp | UCmp => {
            let above = if intrinsic == SCmp { Sgt } else { Ugt };
            let (above, below) = (b.icmp(above, x, y), b.icmp(above, y, x));
            let (above, below) = (b.fit(above, ty), b.fit(below, ty));
            b.sub(above, below)
        }
        SAddSat => saturating(b, BinOp::Add, true, x, y),
        UAddSat => saturating(b, BinOp::Add, false, x, y),
        SSubSat => saturating(b, BinOp::Sub, true, x, y),
        USubSat => saturating(b, BinOp::Sub, false, x, y),
        SShlSat => saturating(b, BinOp::Shl, true, x, y),
        UShlSat => saturating(b, BinOp::Shl, false, x, y),
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
            let op = match intrinsic {
                SAddOverflow | UAddOverflow => BinOp::Add,
                SSubOverflow | USubOverflow => BinOp::Sub,
                _ => BinOp::Mul,
            };
            let signed = matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow);
            let pair = checked(b, op, signed, x, y);
            b.compose(ty, &pair)
        }
        _ => return None,
    })
}

fn pick(b: &mut Builder<'_>, predicate: IntPredicate, x: Value, y: Value) -> Value {
    let holds = b.icmp(predicate, x, y);
    b.select(holds, x, y)
}

/// The absolute value, as an unsigned number.
pub(super) fn magnitude(b: &mut Builder<'_>, value: Value) -> Value {
    let is_negative = b.is_negative(value);
    negate_if(b, is_negative, value)
}

pub(super) fn negate_if(b: &mut Builder<'_>, condition: Value, value: Value) -> Value {
    let negated = b.neg(value);
    b.select(condition, negated, value)
}

/// The least signed number if `negative`, or else the greatest.
fn signed_limit(b: &mut Builder<'_>, ty: Type, negative: Value) -> Value {
    let negative = b.fit(negative, ty);
    let greatest = ones(b.width(negative) - 1);
    b.add(negative, greatest)
}

fn saturating(b: &mut Builder<'_>, op: BinOp, signed: bool, x: Value, y: Value) -> Value {
    let [result, overflows] = checked(b, op, signed, x, y);
    if !signed {
        return b.unless(result, overflows, if op == BinOp::Sub { 0 } else { -1 });
    }
    let is_negative = b.is_negative(x);
    let limit = signed_limit(b, b.ty(x), is_negative);
    b.select(overflows, limit, result)
}

/// The wrapped result, and whether it differs from the true one.
fn checked(b: &mut Builder<'_>, op: BinOp, signed: bool, x: Value, y: Value) -> [Value; 2] {
    let result = b.binary(op, x, y);
    let overflows = match (op, signed) {
        (BinOp::Add, false) => b.icmp(IntPredicate::Ult, result, x),
        (BinOp::Sub, false) => b.icmp(IntPredicate::Ult, x, y),
        (BinOp::Add | BinOp::Sub, true) => {
            let lowers = if op == BinOp::Add { IntPredicate::Slt } else { IntPredicate::Sgt };
            let should_fall = b.compare(lowers, y, 0);
            let fell = b.icmp(IntPredicate::Slt, result, x);
            b.xor(should_fall, fell)
        }
        (BinOp::Shl, _) => {
            let back = if signed { b.ashr(result, y) } else { b.lshr(result, y) };
            b.icmp(IntPredicate::Ne, back, x)
        }
        (_, false) => product_overflows(b, x, y, result),
        (_, true) => {
            let signs = b.xor(x, y);
            let is_negative = b.is_negative(signs);
            let limit = signed_limit(b, b.ty(x), is_negative);
            let (x, y) = (magnitude(b, x), magnitude(b, y));
            let [product, wraps] = checked(b, op, false, x, y);
            let exceeds = b.icmp(IntPredicate::Ugt, product, limit);
            b.or(wraps, exceeds)
        }
    };
    [result, overflows]
}

/// Divides back, which needs no wider type.
fn product_overflows(b: &mut Builder<'_>, x: Value, y: Value, product: Value) -> Value {
    let is_zero = b.compare(IntPredicate::Eq, x, 0);
    let divisor = b.unless(x, is_zero, 1);
    let quotient = wide::divide(b, BinOp::UDiv, product, divisor);
    let differs = b.icmp(IntPredicate::Ne, quotient, y);
    b.unless(differs, is_zero, 0)
}
