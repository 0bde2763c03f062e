//! Splits vectors and aggregates into their leaves: the scalars that they hold, in order.

mod bitcast;
mod vector;

use dxil_ir::{
    Body, Builder, CastOp, Code, ConstKind, Constant, DataLayout, Dx, Flags, Llvm, Op, Rewrite,
    Symbols, Type, TypeKind, Value, ValueData,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{
    Fallible,
    address::{Tracer, alignment_of, is_variable},
    census::is_composite,
    emit::Emit,
    parts::{Parts, Values},
    refuse, sweep,
};

/// The most members, at any depth, that one value may have.
const MAX_MEMBERS: u64 = 1 << 16;

pub(super) fn split(body: &mut Body, symbols: &dyn Symbols) -> Fallible<bool> {
    let mut tracer = Tracer::new(symbols.data_layout());
    let pinned = tracer.pinned_variables(body).into_iter().map(|(_, root)| root).collect();
    let mut pass = Scalarizer {
        tracer,
        pinned,
        parts: Parts::default(),
        whole: FxHashSet::default(),
        sizes: FxHashMap::default(),
    };
    let mut at_start = true;
    body.try_rewrite(|b, inst| {
        if std::mem::take(&mut at_start) {
            for param in b.body.params() {
                pass.check_size(b, b.ty(param))?;
                pass.take_apart(b, param);
            }
        }
        pass.visit(b, inst)
    })?;
    pass.parts.close_phis(body, |b, _, value| Ok(pass.leaves(b, value)))?;
    sweep::remove_unused(body);
    Ok(true)
}

/// Whether an instruction that touches a vector or aggregate is still to be split.
pub(super) fn has_work(body: &Body, data: &ValueData) -> bool {
    let op = |value: Value| body[value].op;
    let is_lane = |index: &Value| body.ty(*index) == Type::I32 && body.as_int(*index).is_some();
    let is_source = |value: Value| {
        matches!(op(value), Op::Param(_) | Op::ExtractValue(_) | Op::Load { .. })
            || stays_whole(body, &body[value])
    };
    // Later passes change narrower and wider lanes, and expect to find them as this pass leaves them.
    let has_plain_lanes =
        |ty: Type| ty.is_vector() && [Type::F32, Type::I32].contains(&ty.scalar());
    match (data.op, &data.args[..]) {
        (Op::ExtractValue(_) | Op::ExtractElement, [whole, indices @ ..]) => {
            !is_source(*whole) || !indices.iter().all(is_lane)
        }
        (Op::InsertElement, &[whole, _, index]) => {
            let is_begun = op(whole) == Op::InsertElement || is_plain_constant(body, whole);
            let is_inside = is_lane(&index) && body.as_u32(index) < Some(data.ty.lanes());
            !(has_plain_lanes(data.ty) && is_begun && is_inside)
        }
        (Op::Load { .. }, &[pointer]) => {
            !has_plain_lanes(data.ty) || !is_in_resource(body, pointer)
        }
        (Op::Store { .. }, &[value, pointer]) => {
            !has_plain_lanes(body.ty(value))
                || op(value) != Op::InsertElement
                || !is_in_resource(body, pointer)
        }
        (Op::Call(_) | Op::Ret, args) => args.iter().any(|&arg| op(arg) == Op::InsertElement),
        _ => !stays_whole(body, data),
    }
}

fn is_plain_constant(body: &Body, value: Value) -> bool {
    let is_expression = |it: &Constant| matches!(it.kind, ConstKind::Expr(_));
    body.as_constant(value)
        .is_some_and(|it| !is_expression(it) && !it.children().any(is_expression))
}

/// It gives up on a long chain of steps, which would cost time for each access.
fn is_in_resource(body: &Body, pointer: Value) -> bool {
    let base = |&it: &Value| matches!(body[it].op, Op::Gep(_)).then(|| body[it].args[0]);
    let mut chain = std::iter::successors(Some(pointer), base).take(8);
    chain.any(|it| matches!(body[it].op, Op::Dx(Dx::GetPointer | Dx::GetBasePointer)))
}

fn stays_whole(body: &Body, data: &ValueData) -> bool {
    match data.op {
        Op::Call(_) | Op::Ret | Op::CmpXchg(..) => true,
        Op::Dx(it) if !it.info().lanewise => true,
        Op::Dx(_) | Op::Llvm(_) => {
            !data.ty.is_vector() && !data.args.iter().any(|&arg| body.ty(arg).is_vector())
        }
        _ => false,
    }
}

struct Scalarizer {
    tracer: Tracer,
    pinned: FxHashSet<Value>,
    parts: Parts,
    /// The values that exist whole as well as in leaves.
    whole: FxHashSet<Value>,
    sizes: FxHashMap<Type, Size>,
}

#[derive(Clone, Copy)]
struct Size {
    leaves: u64,
    members: u64,
}

/// A load or store, or a member of one.
#[derive(Clone, Copy)]
struct Access {
    pointer: Value,
    align: u64,
    flags: Flags,
    is_local: bool,
}

impl Scalarizer {
    fn visit(&mut self, b: &mut Builder<'_>, inst: Value) -> Fallible<Rewrite> {
        let data = &b.body[inst];
        let (op, ty) = (data.op, data.ty);
        if !is_composite(ty) && !data.args.iter().any(|&arg| is_composite(b.ty(arg))) {
            return Ok(Rewrite::Keep);
        }
        let args = data.args.clone();
        for value in args.iter().chain([&inst]) {
            self.check_size(b, b.ty(*value))?;
        }
        if stays_whole(b.body, &b.body[inst]) {
            for (index, &arg) in args.iter().enumerate() {
                b.body[inst].args[index] = self.put_together(b, arg);
            }
            b.append(inst);
            self.take_apart(b, inst);
            return Ok(Rewrite::Remove);
        }
        let leaves = match op {
            Op::Phi => {
                let mut types = SmallVec::<[Type; 8]>::new();
                for_each_leaf_type(ty, &mut |leaf| types.push(leaf));
                return Ok(self.parts.split_phi(b, inst, &types));
            }
            Op::Load { align } => {
                let mut leaves = Values::new();
                let access = self.access(b.body, inst, args[0], ty, align);
                load(b, self.tracer.layout, access, ty, &mut leaves);
                leaves
            }
            Op::Store { align } => {
                let ty = b.ty(args[0]);
                let access = self.access(b.body, inst, args[1], ty, align);
                let leaves = self.leaves(b, args[0]);
                store(b, self.tracer.layout, access, ty, &mut leaves.into_iter());
                return Ok(Rewrite::Remove);
            }
            Op::ExtractValue(index) => {
                let range = self.member_range(b.ty(args[0]), index);
                match self.parts.get(args[0]) {
                    Some(leaves) => Values::from_slice(&leaves[range]),
                    None => Values::from_slice(&self.leaves(b, args[0])[range]),
                }
            }
            Op::InsertValue(index) => {
                let range = self.member_range(ty, index);
                let mut leaves = self.leaves(b, args[0]);
                leaves[range].copy_from_slice(&self.leaves(b, args[1]));
                leaves
            }
            _ => {
                let operands: SmallVec<[Values; 3]> =
                    args.iter().map(|&arg| self.leaves(b, arg)).collect();
                compute(b, inst, &operands)?
            }
        };
        Ok(match is_composite(ty) {
            true => self.parts.define(inst, &leaves),
            false => Rewrite::Replace(leaves.first().copied().unwrap_or_else(|| b.undef(ty))),
        })
    }

    fn leaves(&self, b: &mut Builder<'_>, value: Value) -> Values {
        if let Some(leaves) = self.parts.get(value) {
            return Values::from_slice(leaves);
        }
        let mut leaves = Values::new();
        extract_leaves(b, value, &mut leaves);
        leaves
    }

    fn take_apart(&mut self, b: &mut Builder<'_>, value: Value) {
        if is_composite(b.ty(value)) {
            let leaves = self.leaves(b, value);
            self.parts.define(value, &leaves);
            self.whole.insert(value);
        }
    }

    fn put_together(&self, b: &mut Builder<'_>, value: Value) -> Value {
        match self.parts.get(value) {
            Some(leaves) if !self.whole.contains(&value) => {
                compose(b, b.ty(value), &mut leaves.iter().copied())
            }
            _ => value,
        }
    }

    fn access(&mut self, body: &Body, inst: Value, pointer: Value, ty: Type, align: u32) -> Access {
        let root = self.tracer.trace(body, pointer).root;
        Access {
            pointer,
            align: if align == 0 { self.tracer.layout.align(ty) } else { align.into() },
            flags: body[inst].flags,
            is_local: is_variable(body, root) && !self.pinned.contains(&root),
        }
    }

    fn check_size(&mut self, b: &Builder<'_>, ty: Type) -> Fallible<()> {
        if self.size(ty).members > MAX_MEMBERS {
            return refuse(
                b,
                Code::LIMIT,
                format!("a value may have at most {MAX_MEMBERS} members"),
            );
        }
        Ok(())
    }

    fn size(&mut self, ty: Type) -> Size {
        let times = |size: Size, count: u64| Size {
            leaves: size.leaves.saturating_mul(count),
            members: size.members.saturating_add(1).saturating_mul(count),
        };
        match ty.kind() {
            TypeKind::Vector(element, lanes) => times(self.size(element), lanes.into()),
            TypeKind::Array(element, len) => times(self.size(element), len),
            TypeKind::Struct(_) if let Some(&size) = self.sizes.get(&ty) => size,
            TypeKind::Struct(it) => {
                let mut sum = Size { leaves: 0, members: 0 };
                for &field in it.fields {
                    let size = times(self.size(field), 1);
                    sum.leaves = sum.leaves.saturating_add(size.leaves);
                    sum.members = sum.members.saturating_add(size.members);
                }
                self.sizes.insert(ty, sum);
                sum
            }
            _ => Size { leaves: (!ty.is_padding()).into(), members: 0 },
        }
    }

    /// Which of an aggregate's leaves are those of one member.
    fn member_range(&mut self, ty: Type, index: u32) -> std::ops::Range<usize> {
        let len = self.size(ty.member(index.into()).expect("a verified index")).leaves;
        let start = match ty.as_struct() {
            Some(it) => it.fields[..index as usize].iter().map(|&it| self.size(it).leaves).sum(),
            None => len * u64::from(index),
        };
        start as usize..(start + len) as usize
    }
}

/// The leaves of an instruction's result, from those of its operands.
fn compute(b: &mut Builder<'_>, inst: Value, operands: &[Values]) -> Fallible<Values> {
    let (op, ty) = (b.body[inst].op, b.ty(inst));
    Ok(match op {
        Op::ExtractElement => smallvec![vector::extract(b, &operands[0], operands[1][0])],
        Op::InsertElement => vector::insert(b, &operands[0], operands[1][0], operands[2][0]),
        Op::ShuffleVector => vector::shuffle(b, operands),
        Op::Cast(CastOp::Bitcast) if operands[0].len() != ty.lanes() as usize => {
            bitcast::regroup(b, &operands[0], ty)
        }
        Op::Llvm(Llvm::MatrixMultiply) => vector::multiply_matrices(b, operands, ty)?,
        Op::Llvm(Llvm::MatrixTranspose) => vector::transpose(b, operands)?,
        Op::Llvm(it) if let Some(step) = vector::reduction_step(it) => {
            let lanes = operands.iter().flatten().copied();
            lanes.reduce(|sum, lane| b.inst(step, ty, &[sum, lane])).into_iter().collect()
        }
        Op::AtomicRmw(..) => {
            return refuse(b, Code::INVALID, "DXIL has no atomic operations on vectors");
        }
        Op::Llvm(_) | Op::Dx(_) if ty.as_struct().is_some() => {
            let fields: SmallVec<[Type; 2]> = ty.children().map(Type::scalar).collect();
            let types = vec![Type::tuple(&fields); operands[0].len()];
            let calls = lanewise(b, inst, operands, &types);
            let members =
                (0..fields.len() as u32).flat_map(|n| calls.iter().map(move |&it| (it, n)));
            members.map(|(call, field)| b.extract(call, field)).collect()
        }
        _ => {
            let mut types = SmallVec::<[Type; 8]>::new();
            for_each_leaf_type(ty, &mut |leaf| types.push(leaf));
            lanewise(b, inst, operands, &types)
        }
    })
}

/// One copy of `inst` for each of `types`. A scalar operand goes to all of them.
fn lanewise(b: &mut Builder<'_>, inst: Value, operands: &[Values], types: &[Type]) -> Values {
    let copy = |(lane, &ty): (usize, &Type)| {
        let args = operands.iter().map(|leaves| leaves[lane.min(leaves.len() - 1)]);
        b.copy(inst, ty, &args.collect::<Values>())
    };
    types.iter().enumerate().map(copy).collect()
}

fn is_word(ty: Type) -> bool {
    matches!(ty.bits(), Some(16 | 32 | 64))
}

fn members(ty: Type) -> impl Iterator<Item = (u32, Type)> {
    let member =
        move |index| Some((index as u32, ty.member(index).filter(|&it| !it.is_padding())?));
    (0..ty.member_count().unwrap_or(0)).filter_map(member)
}

fn for_each_leaf_type(ty: Type, visit: &mut impl FnMut(Type)) {
    match is_composite(ty) {
        true => members(ty).for_each(|(_, member)| for_each_leaf_type(member, visit)),
        false => visit(ty),
    }
}

fn extract_leaves(b: &mut Builder<'_>, value: Value, leaves: &mut Values) {
    if !is_composite(b.ty(value)) {
        return leaves.push(value);
    }
    for (index, _) in members(b.ty(value)) {
        let member = match b.body.as_constant(value).and_then(|it| it.member(index.into())) {
            Some(constant) => b.constant(constant),
            None => b.extract(value, index),
        };
        extract_leaves(b, member, leaves);
    }
}

fn compose(b: &mut Builder<'_>, ty: Type, leaves: &mut impl Iterator<Item = Value>) -> Value {
    if !is_composite(ty) {
        return leaves.next().expect("as many leaves as the type has");
    }
    let empty = b.constant(Constant::poison(ty));
    members(ty).fold(empty, |whole, (index, member)| {
        let member = compose(b, member, leaves);
        b.insert(whole, index, member)
    })
}

impl Access {
    fn member(self, b: &mut Builder<'_>, layout: DataLayout, ty: Type, index: u32) -> Access {
        let offset = layout.member_offset(ty, index.into()).unwrap_or(0);
        let indices = [b.i32(0), b.i32(index)];
        let pointer = b.gep(ty, self.pointer, &indices);
        Access { pointer, align: self.align.min(alignment_of(offset)), ..self }
    }

    fn splits(self, ty: Type) -> bool {
        ty.is_aggregate() || (ty.is_vector() && (self.is_local || !is_word(ty.scalar())))
    }

    /// The integers that a vector is stored as, if its lanes have no addresses of their own.
    fn packed(layout: DataLayout, ty: Type) -> Option<Vec<Type>> {
        let (bits, lane) = (ty.bits()?, ty.scalar());
        let is_packed = ty.is_vector() && u64::from(lane.bits()?) != 8 * layout.size(lane);
        let words = (0..bits).step_by(32).map(|start| Type::int((bits - start).min(32)));
        is_packed.then(|| words.collect())
    }

    fn word(self, b: &mut Builder<'_>, index: usize) -> Access {
        let pointer = b.byte_gep(self.pointer, 4 * index as i64);
        Access { pointer, align: self.align.min(4), ..self }
    }
}

fn load(b: &mut Builder<'_>, layout: DataLayout, access: Access, ty: Type, leaves: &mut Values) {
    if let Some(types) = Access::packed(layout, ty) {
        let mut words = Values::new();
        for (index, ty) in types.into_iter().enumerate() {
            let access = access.word(b, index);
            load(b, layout, access, ty, &mut words);
        }
        leaves.extend(bitcast::repack(b, &words, members(ty).map(|(_, lane)| lane)));
    } else if access.splits(ty) {
        for (index, member) in members(ty) {
            let access = access.member(b, layout, ty, index);
            load(b, layout, access, member, leaves);
        }
    } else {
        let value = b.inst(Op::Load { align: access.align as u32 }, ty, &[access.pointer]);
        b.body[value].flags = access.flags;
        extract_leaves(b, value, leaves);
    }
}

fn store(
    b: &mut Builder<'_>,
    layout: DataLayout,
    access: Access,
    ty: Type,
    leaves: &mut dyn Iterator<Item = Value>,
) {
    if let Some(types) = Access::packed(layout, ty) {
        let lanes: Values = leaves.take(ty.lanes() as usize).collect();
        for (index, word) in bitcast::repack(b, &lanes, types).into_iter().enumerate() {
            let access = access.word(b, index);
            store(b, layout, access, b.ty(word), &mut std::iter::once(word));
        }
    } else if access.splits(ty) {
        for (index, member) in members(ty) {
            let access = access.member(b, layout, ty, index);
            store(b, layout, access, member, leaves);
        }
    } else {
        let value = compose(b, ty, &mut &mut *leaves);
        let op = Op::Store { align: access.align as u32 };
        let store = b.inst(op, Type::VOID, &[value, access.pointer]);
        b.body[store].flags = access.flags;
    }
}
