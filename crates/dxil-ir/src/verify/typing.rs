//! The types that each operation demands.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{
    AtomicOp, Body, CastOp, Flags, Function, Op, Type, TypeKind, Value, ValueData, print::Commas,
};

type Checked = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if $condition { Ok(()) } else { Err(format!($($message)*)) }
    };
}

pub(super) fn instruction(function: &Function, inst: Value) -> Checked {
    let body = &function.body;
    let data = &body[inst];
    let ty = data.ty;
    let mut types = SmallVec::<[Type; 8]>::new();
    data.call_args().iter().for_each(|&arg| types.push(body.ty(arg)));
    let successors = match data.op {
        Op::Br => 1,
        Op::CondBr => 2,
        Op::Phi | Op::Switch => types.len(),
        _ => 0,
    };
    let is_bool = |it: Type, like: Type| it == like.with_scalar(Type::I1);
    let fits = match (data.op, &types[..]) {
        (Op::Binary(op), &[lhs, rhs]) => {
            let class = if op.is_float() { ty.scalar().is_float() } else { ty.scalar().is_int() };
            class && lhs == ty && rhs == ty
        }
        (Op::FNeg, &[operand]) => operand == ty && ty.scalar().is_float(),
        (Op::Freeze, &[operand]) => operand == ty && ty.is_sized(),
        (Op::Cast(op), &[operand]) => return cast(op, operand, ty),
        (Op::ICmp(_), &[lhs, rhs]) => {
            lhs == rhs && is_bool(ty, lhs) && (lhs.scalar().is_int() || lhs.scalar().is_ptr())
        }
        (Op::FCmp(_), &[lhs, rhs]) => lhs == rhs && is_bool(ty, lhs) && lhs.scalar().is_float(),
        (Op::Select, &[condition, if_true, if_false]) => {
            let chooses = condition == Type::I1 || is_bool(condition, ty);
            chooses && if_true == ty && if_false == ty && ty.is_sized()
        }
        (Op::Phi, incoming) => incoming.iter().all(|&it| it == ty),
        (Op::ExtractElement, &[vector, index]) => {
            vector.is_vector() && index.is_int() && ty == vector.scalar()
        }
        (Op::InsertElement, &[vector, element, index]) => {
            vector.is_vector() && index.is_int() && vector == ty && element == ty.scalar()
        }
        (Op::ShuffleVector, &[lhs, rhs, mask]) => {
            lhs.is_vector()
                && lhs == rhs
                && ty == mask.with_scalar(lhs.scalar())
                && is_mask(body, data.args[2], 2 * lhs.lanes())
        }
        (Op::ExtractValue(index), &[whole]) => member(whole, index) == Some(ty),
        (Op::InsertValue(index), &[whole, new]) => whole == ty && member(ty, index) == Some(new),
        (Op::Alloca { ty: held, .. }, []) => held.is_sized() && points_to(ty, held),
        (Op::Load { .. }, &[pointer]) => ty.is_sized() && points_to(pointer, ty),
        (Op::Store { .. }, &[value, pointer]) => value.is_sized() && points_to(pointer, value),
        (Op::Gep(source), &[base, ..]) => {
            let indices = data.args[1..].iter().map(|&it| (body.ty(it), body.as_int(it)));
            let element = gep(source, base, indices)?;
            points_to(ty, element) && ty.address_space() == base.address_space()
        }
        (Op::AtomicRmw(op, _), &[pointer, value]) => {
            let class = if op >= AtomicOp::FAdd { ty.is_float() } else { ty.is_int() };
            value == ty
                && points_to(pointer, ty)
                && (class || op == AtomicOp::Xchg && ty.is_float())
        }
        (Op::CmpXchg(..), &[pointer, expected, new]) => {
            let result = Type::tuple(&[new, Type::I1]);
            expected == new && new.is_int() && points_to(pointer, new) && ty == result
        }
        (Op::Call(_) | Op::Llvm(_) | Op::Dx(_), _) => return call(body, data, &types),
        (Op::Debug(_), operands) => operands.iter().all(|&it| it == Type::METADATA),
        (Op::Ret, [] | [_]) => {
            let expected = function.signature.function_type().ret;
            let returned = types.first().copied().unwrap_or(Type::VOID);
            ensure!(returned == expected, "value doesn't match function result type '{expected}'")?;
            true
        }
        (Op::CondBr, &[condition]) => condition == Type::I1,
        (Op::Switch, &[condition, ..]) => condition.is_int() && cases(body, data).map(|()| true)?,
        (Op::Br | Op::Unreachable | Op::Fence(_), []) => true,
        _ => false,
    };
    ensure!(
        fits && data.blocks.len() == successors,
        "invalid operand types for `{}`: ({}) giving {ty}",
        data.op.keyword(),
        Commas(&types)
    )
}

pub(crate) fn cast(op: CastOp, from: Type, to: Type) -> Checked {
    let (a, b) = (from.scalar(), to.scalar());
    let same_shape = to == from.with_scalar(b);
    let fits = match op {
        CastOp::Bitcast if from.is_ptr() => from.address_space() == to.address_space(),
        CastOp::Bitcast => from.bits().is_some() && from.bits() == to.bits(),
        _ if !same_shape => false,
        CastOp::Trunc => a.is_int() && b.is_int() && a.bits() > b.bits(),
        CastOp::ZExt | CastOp::SExt => a.is_int() && b.is_int() && a.bits() < b.bits(),
        CastOp::FpTrunc => a.is_float() && b.is_float() && a.bits() > b.bits(),
        CastOp::FpExt => a.is_float() && b.is_float() && a.bits() < b.bits(),
        CastOp::FpToUi | CastOp::FpToSi => a.is_float() && b.is_int(),
        CastOp::UiToFp | CastOp::SiToFp => a.is_int() && b.is_float(),
        CastOp::PtrToInt => a.is_ptr() && b.is_int(),
        CastOp::IntToPtr => a.is_int() && b.is_ptr(),
        CastOp::AddrSpaceCast => a.is_ptr() && b.is_ptr() && a.address_space() != b.address_space(),
    };
    ensure!(fits, "invalid cast opcode for cast from '{from}' to '{to}'")
}

/// The type that a `getelementptr` arrives at. Each index is its type and, if constant, its value.
pub fn gep(
    source: Type,
    base: Type,
    indices: impl Iterator<Item = (Type, Option<u128>)>,
) -> Result<Type, String> {
    ensure!(points_to(base, source), "base of getelementptr must be a pointer, not '{base}'")?;
    let mut ty = source;
    for (position, (index, value)) in indices.enumerate() {
        ensure!(index.is_int(), "getelementptr index must be an integer, not '{index}'")?;
        let member = match ty.kind() {
            _ if position == 0 => Some(ty),
            TypeKind::Struct(_) if index != Type::I32 => None,
            TypeKind::Struct(_) => value.and_then(|value| ty.member(value.try_into().ok()?)),
            _ => ty.member(0),
        };
        ty = member.ok_or_else(|| format!("invalid getelementptr indices into '{ty}'"))?;
    }
    Ok(ty)
}

fn call(body: &Body, data: &ValueData, types: &[Type]) -> Checked {
    if data.flags.contains(Flags::CONTROLLED) {
        let token = data.args.last().map(|&token| body.ty(token));
        ensure!(token == Some(Type::TOKEN), "the operand of `convergencectrl` must be a token")?;
    }
    let (ty, written) = (data.ty, Commas(types));
    if let Op::Call(callee) = data.op {
        let (name, declared) = (&body[callee].name, body[callee].ty);
        let fits = declared.as_function().is_some_and(|it| {
            it.ret == ty
                && if it.variadic { types.starts_with(it.params) } else { types == it.params }
        });
        return ensure!(
            fits,
            "`@{name}` has type '{declared}', but is called as '{ty} ({written})'"
        );
    }
    let info = data.op.intrinsic().expect("a call is to a function or an intrinsic");
    let immediates = data.args.iter().map(|&arg| body.as_int(arg).is_some());
    let args: SmallVec<[_; 8]> = types.iter().copied().zip(immediates).collect();
    ensure!(
        info.accepts(ty, &args),
        "intrinsic `{}` cannot be called as '{ty} ({written})'",
        info.name
    )
}

fn cases(body: &Body, switch: &ValueData) -> Checked {
    let ty = body.ty(switch.args[0]);
    let mut seen = FxHashSet::default();
    switch.args[1..].iter().try_for_each(|&case| {
        let value = body.as_int(case).filter(|_| body.ty(case) == ty);
        let value = value.ok_or_else(|| format!("case value is not a constant '{ty}'"))?;
        ensure!(seen.insert(value), "duplicate case value {value} in switch")
    })
}

fn is_mask(body: &Body, mask: Value, lanes: u32) -> bool {
    body.as_constant(mask).is_some_and(|mask| {
        let in_range = |lane: &crate::Constant| {
            lane.is_undefined() || lane.as_int().is_some_and(|it| it < lanes.into())
        };
        let is_literal = !matches!(mask.kind, crate::ConstKind::Expr(_));
        mask.ty.is_vector()
            && mask.ty.scalar() == Type::I32
            && is_literal
            && mask.children().all(in_range)
    })
}

fn member(whole: Type, index: u32) -> Option<Type> {
    let in_range = whole.is_aggregate() && Some(u64::from(index)) < whole.member_count();
    whole.member(index.into()).filter(|_| in_range)
}

fn points_to(pointer: Type, pointee: Type) -> bool {
    match pointer.kind() {
        TypeKind::TypedPtr(ty, _) => ty == pointee,
        kind => matches!(kind, TypeKind::Ptr(_)),
    }
}
