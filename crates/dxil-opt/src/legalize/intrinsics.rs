//! Expands the scalar operations that no DXIL op does, at whatever width they have.

mod bits;
mod classify;
mod float;
mod integer;
mod wide;

use dxil_ir::{BinOp, Body, Builder, CastOp, Code, Dx, Llvm, Op, Rewrite, Type, Value};

use super::{Fallible, LegalTypes, refuse, sweep};

pub(super) fn expand(body: &mut Body, legal: LegalTypes) -> Fallible<bool> {
    let mut changed = false;
    body.try_rewrite(|b, inst| {
        let value = expansion(b, inst, legal)?;
        changed |= value.is_some();
        Fallible::Ok(value.map_or(Rewrite::Keep, Rewrite::Replace))
    })?;
    if changed {
        sweep::remove_unused(body);
    }
    Ok(changed)
}

/// Whether one DXIL op does this at every target. Some others stay too, depending on more.
pub(super) fn is_native(intrinsic: Llvm, ty: Type) -> bool {
    use Llvm::*;
    match intrinsic {
        Fabs | MinNum | MaxNum | FMulAdd | Sqrt | Exp2 | Log2 => true,
        Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh => true,
        Floor | Ceil | Trunc | RoundEven => ty != Type::F64,
        Fma => ty == Type::F64,
        Ctpop | BitReverse | SMin | SMax | UMin | UMax => ty == Type::I32 || ty == Type::I64,
        _ => false,
    }
}

/// `None` for an instruction that stays.
fn expansion(b: &mut Builder<'_>, inst: Value, legal: LegalTypes) -> Fallible<Option<Value>> {
    let is_wide = |ty: Type| ty.int_bits() > Some(64);
    let (op, ty) = (b.body[inst].op, b.ty(inst));
    let Some(&first) = b.body[inst].args.first() else { return Ok(None) };
    Ok(match op {
        Op::Llvm(intrinsic) if !is_native(intrinsic, ty) => {
            let args = b.body[inst].args.clone();
            match b.ty(first).is_float() {
                true => float::expand(b, intrinsic, &args, ty),
                false => integer::expand(b, intrinsic, &args, ty, legal),
            }
        }
        Op::Binary(BinOp::FRem) if ty == Type::F64 => {
            return refuse(b, Code::INVALID, "DXIL has no `frem` for `double`");
        }
        Op::Binary(op @ (BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem)) if is_wide(ty) => {
            Some(wide::divide(b, op, first, b.body[inst].args[1]))
        }
        Op::Cast(op @ (CastOp::UiToFp | CastOp::SiToFp)) if is_wide(b.ty(first)) => {
            Some(wide::to_float(b, first, ty, op == CastOp::SiToFp))
        }
        Op::Cast(op @ (CastOp::FpToUi | CastOp::FpToSi)) if is_wide(ty) => {
            Some(wide::from_float(b, first, ty, op == CastOp::FpToSi))
        }
        Op::ExtractValue(index) => inserted_member(b.body, first, index),
        _ => None,
    })
}

/// A member of a pair that an expansion has put together.
fn inserted_member(body: &Body, pair: Value, index: u32) -> Option<Value> {
    let inserts = std::iter::successors(Some(pair), |&it| {
        matches!(body[it].op, Op::InsertValue(_)).then(|| body[it].args[0])
    });
    let mut inserts = inserts.take(2);
    inserts.find(|&it| body[it].op == Op::InsertValue(index)).map(|it| body[it].args[1])
}

/// The low and high words of a `double`.
pub(super) fn split_double(b: &mut Builder<'_>, value: Value) -> [Value; 2] {
    let pair = b.inst(Op::Dx(Dx::SplitDouble), Type::tuple(&[Type::I32; 2]), &[value]);
    [0, 1].map(|index| b.extract(pair, index))
}
