//! Memory that a function shares with another: pointer parameters, payloads, records, and locals passed on.
//!
//! It keeps its declared type, so each access gets the GEP that leads there through that type.

use dxil_ir::{
    Attributes, Body, Builder, CastOp, Code, DataLayout, Diagnostic, Function, Llvm, Op, Rewrite,
    Type, TypeKind, Value,
};
use rustc_hash::FxHashMap;

use super::{check::PASSED_RESOURCE, error_at_symbol};
use crate::{Context, facts, offset::Offset, ops};

/// What each shared pointer points to.
pub(super) type Pointees = FxHashMap<Value, Type>;

pub(super) fn run(function: &mut Function, context: &dyn Context) -> Result<Pointees, Diagnostic> {
    let layout = context.data_layout();
    let mut pointees = pointees(function, layout)?;
    add_payloads(&function.body, context, &mut pointees);
    if pointees.is_empty() {
        return Ok(pointees);
    }
    function.try_rewrite(|b, inst| {
        let Some((pointer, ty)) = access(b.body, inst) else { return Ok(Rewrite::Keep) };
        let (root, offset) = Offset::trace(b.body, layout, pointer);
        let Some(&pointee) = pointees.get(&root) else { return Ok(Rewrite::Keep) };
        let object = Object { root, ty: pointee, layout };
        let rewrite = match b.body[inst].op {
            Op::Load { .. } => object.load(b, &offset, ty).map(Rewrite::Replace),
            Op::Store { .. } => {
                object.store(b, &offset, b.body[inst].args[0]).map(|()| Rewrite::Remove)
            }
            _ => object.pointer(b, &offset, ty).map(|(typed, _)| {
                b.body[inst]
                    .args
                    .iter_mut()
                    .filter(|it| **it == pointer)
                    .for_each(|it| *it = typed);
                Rewrite::Keep
            }),
        };
        rewrite.ok_or_else(|| {
            Code::UNSUPPORTED
                .error(format!("this `{ty}` is no part of the `{pointee}` that it lies in"))
        })
    })?;
    dxil_opt::cleanup(function);
    Ok(pointees)
}

fn declared(param: &Attributes) -> Option<Type> {
    ["byval", "sret", "byref", "elementtype"].iter().find_map(|it| param.typed(it))
}

/// Copies a whole parameter as a value of its declared type, so that it is split by its members.
pub(super) fn copy_by_type(
    Function { signature, body }: &mut Function,
    layout: DataLayout,
) -> bool {
    if !signature.param_attributes.iter().any(|it| declared(it).is_some()) {
        return false;
    }
    let mut changed = false;
    body.rewrite(|b, inst| {
        let (Op::Llvm(Llvm::Memcpy | Llvm::Memmove), &[to, from, size, ..]) =
            (b.body[inst].op, &b.body[inst].args[..])
        else {
            return Rewrite::Keep;
        };
        let whole = [to, from].into_iter().find_map(|pointer| {
            let Op::Param(index) = b.body[pointer].op else { return None };
            let ty = declared(signature.param_attributes(index as usize))?;
            (b.body.as_int(size) == Some(layout.size(ty).into())).then_some(ty)
        });
        let Some(ty) = whole else { return Rewrite::Keep };
        let value = b.load(ty, from);
        b.store(value, to);
        changed = true;
        Rewrite::Remove
    });
    changed
}

/// The variables that ops are handed, and the memory that ops yield.
fn add_payloads(body: &Body, context: &dyn Context, pointees: &mut Pointees) {
    for (inst, record) in body.insts().filter_map(|it| Some((it, ops::carried_struct(body, it)?))) {
        let Some((pointer, _)) = access(body, inst) else {
            pointees.insert(inst, record);
            continue;
        };
        let (root, _) = Offset::trace(body, context.data_layout(), pointer);
        let global = || Some(context.global(body.as_constant(root)?.as_global()?)?.ty);
        let ty = if let Op::Alloca { ty, .. } = body[root].op { Some(ty) } else { global() };
        pointees.extend(ty.map(|ty| (root, ty)));
    }
}

/// The pointer that an instruction reads or writes through, and the type there.
fn access(body: &Body, inst: Value) -> Option<(Value, Type)> {
    match (body[inst].op, &body[inst].args[..]) {
        (Op::Load { .. }, &[pointer]) => Some((pointer, body.ty(inst))),
        (Op::Store { .. }, &[value, pointer]) => Some((pointer, body.ty(value))),
        (Op::AtomicRmw(..) | Op::CmpXchg(..), &[pointer, value, ..]) => {
            Some((pointer, body.ty(value)))
        }
        (Op::Dx(_), &[.., pointer, _]) if body.ty(pointer).is_ptr() => {
            Some((pointer, ops::carried_struct(body, inst)?))
        }
        _ => None,
    }
}

fn pointees(function: &Function, layout: DataLayout) -> Result<Pointees, Diagnostic> {
    let (body, mut pointees) = (&function.body, Pointees::default());
    for (index, param) in body.params().enumerate().filter(|&(_, it)| body.ty(it).is_ptr()) {
        let attributes = function.signature.param_attributes(index);
        let size = attributes.iter().find_map(|it| match it {
            dxil_ir::Attribute::Word(word, Some(bytes)) if word == "dereferenceable" => {
                bytes.trim_matches(['(', ')']).parse().ok()
            }
            _ => None,
        });
        let pointee =
            declared(attributes).or_else(|| infer(body, layout, param, size)).ok_or_else(|| {
                let message = format!(
                    "nothing says what parameter {} points to; give it `elementtype(T)`",
                    index + 1
                );
                error_at_symbol(&function.signature, message)
            })?;
        pointees.insert(param, pointee);
    }
    let calls = body.insts().filter(|&inst| matches!(body[inst].op, Op::Call(_)));
    for (call, &arg) in calls.flat_map(|call| body[call].args.iter().map(move |arg| (call, arg))) {
        if let Op::Alloca { ty, .. } = body[arg].op {
            if facts::holds_handle(ty) {
                return Err(Diagnostic::error(function.place(call), PASSED_RESOURCE));
            }
            pointees.insert(arg, ty);
        }
    }
    Ok(pointees)
}

/// A type that has a member for each access through `param`, and `size` bytes if that is known.
fn infer(body: &Body, layout: DataLayout, param: Value, size: Option<u64>) -> Option<Type> {
    let indexed = body.insts().find_map(|inst| match body[inst].op {
        Op::Gep(ty) if body[inst].args[0] == param => ty.struct_name().and(Some(ty)),
        _ => None,
    });
    if indexed.is_some() {
        return indexed;
    }
    let (mut accesses, mut extent) = (Vec::new(), 0);
    for (pointer, ty) in body.insts().filter_map(|inst| access(body, inst)) {
        let (root, offset) = Offset::trace(body, layout, pointer);
        if root == param {
            accesses.push((offset.as_constant().map(u64::from), ty));
            extent = extent.max(u64::try_from(offset.constant).unwrap_or(0) + layout.size(ty));
        }
    }
    let (size, is_fixed) =
        (extent.max(size.unwrap_or(0)), accesses.iter().all(|it| it.0.is_some()));
    if let Some(&(_, whole)) = accesses.iter().find(|it| is_fixed && layout.size(it.1) == size)
        && accesses.iter().all(|it| it.1.scalar().bits() == whole.scalar().bits())
    {
        return Some(whole);
    }
    let scalar = accesses.first().map_or(Type::I32, |it| it.1.scalar());
    if accesses.iter().all(|it| it.1.scalar().bits() == scalar.bits()) {
        let count = size.div_ceil(layout.size(scalar).max(1));
        return Some(if count <= 1 && is_fixed { scalar } else { Type::array(scalar, count) });
    }
    let mut scalars = std::collections::BTreeMap::new();
    for &(offset, ty) in &accesses {
        let (offset, step) = (offset?, layout.size(ty.scalar()));
        scalars.extend((0..ty.lanes().into()).map(|lane: u64| (offset + lane * step, ty.scalar())));
    }
    Some(packed_struct(&scalars, size, layout))
}

fn packed_struct(
    scalars: &std::collections::BTreeMap<u64, Type>,
    size: u64,
    layout: DataLayout,
) -> Type {
    let (mut fields, mut end) = (Vec::new(), 0);
    for (offset, ty) in
        scalars.iter().map(|(&offset, &ty)| (offset, Some(ty))).chain([(size, None)])
    {
        let gap = offset.saturating_sub(end);
        let filler = if gap.is_multiple_of(4) { Type::I32 } else { Type::I16 };
        fields.extend((gap != 0).then(|| Type::array(filler, gap / layout.size(filler))));
        fields.extend(ty);
        end = offset + ty.map_or(0, |it| layout.size(it));
    }
    Type::new(TypeKind::Struct(dxil_ir::StructType { name: None, fields: &fields, packed: true }))
}

struct Object {
    root: Value,
    ty: Type,
    layout: DataLayout,
}

impl Object {
    fn load(&self, b: &mut Builder<'_>, offset: &Offset, ty: Type) -> Option<Value> {
        if let Some((pointer, found)) = self.pointer(b, offset, ty) {
            let value = b.load(found, pointer);
            return Some(b.cast(CastOp::Bitcast, value, ty));
        }
        let lanes = self.lane_offsets(offset, ty)?.map(|it| self.load(b, &it, ty.scalar()));
        let lanes = lanes.collect::<Option<Vec<_>>>()?;
        Some(b.compose(ty, &lanes))
    }

    fn store(&self, b: &mut Builder<'_>, offset: &Offset, value: Value) -> Option<()> {
        if let Some((pointer, found)) = self.pointer(b, offset, b.ty(value)) {
            let value = b.cast(CastOp::Bitcast, value, found);
            b.store(value, pointer);
            return Some(());
        }
        (0..).zip(self.lane_offsets(offset, b.ty(value))?).try_for_each(|(lane, offset)| {
            let lane = b.extract(value, lane);
            self.store(b, &offset, lane)
        })
    }

    fn lane_offsets(&self, offset: &Offset, vector: Type) -> Option<impl Iterator<Item = Offset>> {
        let size = self.layout.size(vector.scalar()) as u32;
        vector.is_vector().then(|| (0..vector.lanes()).map(move |lane| offset.plus(lane * size)))
    }

    /// A pointer to the `wanted` at `offset`, or to a scalar of its size, with the type found.
    fn pointer(&self, b: &mut Builder<'_>, offset: &Offset, wanted: Type) -> Option<(Value, Type)> {
        let (mut rest, mut ty, mut path) = (offset.clone(), self.ty, vec![Offset::default()]);
        let fits = |ty: Type| {
            let is_scalar = |ty: Type| ty.bits().is_some() && !ty.is_vector();
            ty == wanted || (ty.bits() == wanted.bits() && is_scalar(ty) && is_scalar(wanted))
        };
        while !fits(ty) || rest.as_constant() != Some(0) {
            if let TypeKind::Array(element, _) | TypeKind::Vector(element, _) = ty.kind() {
                path.push(rest.take_elements(self.layout.size(element) as u32));
                ty = element;
            } else {
                let (index, field) = rest.take_field(self.layout, ty)?;
                path.push(Offset::default().plus(index));
                ty = field;
            }
        }
        if path.len() == 1 {
            return Some((self.root, ty));
        }
        let indices: Vec<_> = path.iter().map(|it| it.build(b)).collect();
        Some((b.gep(self.ty, self.root, &indices), ty))
    }
}
