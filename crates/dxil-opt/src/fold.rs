//! Evaluating operations on constants.
//!
//! Where LLVM leaves a result undefined, it is what Direct3D's hardware gives: shift counts wrap,
//! conversions saturate, and division by zero sets every bit.

mod float;
pub(crate) mod integer;
mod memory;

use dxil_ir::{CastOp, Constant, Dx, Effects, Llvm, Op, Type};
pub(crate) use memory::load;
use smallvec::SmallVec;

/// Inserting into a constant copies it, so only small ones take part.
const MAX_REBUILT_MEMBERS: u64 = 64;

/// The result of `op`, of type `ty`, if it can be known here.
pub(crate) fn fold(op: Op, ty: Type, args: &[&Constant]) -> Option<Constant> {
    match op {
        Op::ExtractValue(index) => args[0].member(index.into()),
        Op::ExtractElement => args[0].member(index(args[1])?).or(Some(Constant::poison(ty))),
        Op::InsertValue(index) => insert(args[0], index.into(), args[1]),
        Op::InsertElement => insert(args[0], index(args[2])?, args[1]),
        Op::ShuffleVector => shuffle(ty, args),
        Op::Select if !args[0].ty.is_vector() => Some(choose(args)),
        Op::Cast(CastOp::Bitcast) if args[0].is_undefined() => Some(Constant::undef(ty)),
        Op::Cast(CastOp::Bitcast) => from_bits(ty, bits(args[0])?),
        Op::Dx(Dx::All) => truths(args[0]).map(|it| Constant::bool(!it.contains(&false))),
        Op::Dx(Dx::Any) => truths(args[0]).map(|it| Constant::bool(it.contains(&true))),
        Op::Dx(Dx::SplitDouble) if args[0].ty == Type::F64 => split_double(ty, args[0]),
        _ if !is_lanewise(op) => None,
        _ if ty.is_vector() => lanewise(op, ty, args),
        _ => scalar(op, ty, args),
    }
}

/// Whether `op` is plain arithmetic, which on vectors works lane by lane.
pub(crate) fn is_lanewise(op: Op) -> bool {
    match op {
        Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) => true,
        Op::Select | Op::Freeze => true,
        Op::Dx(Dx::Precise) => false,
        _ => op.intrinsic().is_some_and(|it| it.lanewise && it.effects == Effects::empty()),
    }
}

fn lanewise(op: Op, ty: Type, args: &[&Constant]) -> Option<Constant> {
    let lane = |lane| {
        let of = |arg: &&Constant| {
            if arg.ty.is_vector() { arg.member(lane) } else { Some((*arg).clone()) }
        };
        let args: SmallVec<[_; 4]> = args.iter().map(of).collect::<Option<_>>()?;
        scalar(op, ty.scalar(), &args.iter().collect::<SmallVec<[_; 4]>>())
    };
    Some(Constant::aggregate(ty, (0..ty.lanes().into()).map(lane).collect::<Option<_>>()?))
}

fn scalar(op: Op, ty: Type, args: &[&Constant]) -> Option<Constant> {
    if op == Op::Select {
        return Some(choose(args));
    }
    ty.bits()?;
    let numbers: SmallVec<[_; 4]> = args.iter().map(|it| bits(it)).collect::<Option<_>>()?;
    let source = args.first()?.ty;
    match op {
        Op::Freeze => Some(Constant::from_bits(ty, numbers[0])),
        Op::Llvm(Llvm::Ldexp | Llvm::Powi) if args[1].is_undefined() => None,
        _ if source.is_float() => float::fold(op, ty, args, &numbers),
        _ => integer::fold(op, ty, source.int_bits()?, &numbers),
    }
}

fn choose(args: &[&Constant]) -> Constant {
    args[if args[0].as_int() == Some(1) { 1 } else { 2 }].clone()
}

fn index(constant: &Constant) -> Option<u64> {
    constant.as_int()?.try_into().ok()
}

fn members(whole: &Constant) -> Option<Vec<Constant>> {
    let count = whole.ty.member_count().filter(|&count| count <= MAX_REBUILT_MEMBERS)?;
    (0..count).map(|index| whole.member(index)).collect()
}

fn insert(whole: &Constant, index: u64, member: &Constant) -> Option<Constant> {
    let mut members = members(whole)?;
    *members.get_mut(usize::try_from(index).ok()?)? = member.clone();
    Some(Constant::aggregate(whole.ty, members))
}

fn shuffle(ty: Type, args: &[&Constant]) -> Option<Constant> {
    let width = u64::from(args[0].ty.lanes());
    let lane = |lane| match index(&args[2].member(lane)?) {
        Some(pick) if pick < width => args[0].member(pick),
        Some(pick) => args[1].member(pick - width),
        None => Some(Constant::poison(ty.scalar())),
    };
    Some(Constant::aggregate(ty, (0..ty.lanes().into()).map(lane).collect::<Option<_>>()?))
}

/// Whether each lane differs from zero.
fn truths(value: &Constant) -> Option<Vec<bool>> {
    let lanes = if value.ty.is_vector() { members(value)? } else { vec![value.clone()] };
    let truth = |it: &Constant| it.as_float().map(|x| x != 0.0).or(it.as_int().map(|x| x != 0));
    lanes.iter().map(truth).collect()
}

fn split_double(ty: Type, value: &Constant) -> Option<Constant> {
    let bits = bits(value)?;
    let halves = vec![Constant::i32(bits as u32), Constant::i32((bits >> 32) as u32)];
    (ty.as_struct()?.fields == [Type::I32; 2]).then(|| Constant::aggregate(ty, halves))
}

/// The bits of a number or of a small vector, the first lane lowest. Undefined ones are zero.
fn bits(value: &Constant) -> Option<u128> {
    value.ty.bits().filter(|&width| width <= 128)?;
    if !value.ty.is_vector() {
        return value.as_bits().or(value.is_undefined().then_some(0));
    }
    let width = value.ty.scalar().bits()?;
    (0..value.ty.lanes())
        .try_fold(0, |low, lane| Some(low | bits(&value.member(lane.into())?)? << (lane * width)))
}

fn from_bits(ty: Type, bits: u128) -> Option<Constant> {
    ty.bits().filter(|&width| width <= 128)?;
    if !ty.is_vector() {
        return Some(Constant::from_bits(ty, bits));
    }
    let width = ty.scalar().bits()?;
    let lane = |lane| Constant::from_bits(ty.scalar(), bits >> (lane * width));
    Some(Constant::aggregate(ty, (0..ty.lanes()).map(lane).collect()))
}
