//! The resources that code binds: reading them from its calls, and giving them other registers.

use std::sync::Arc;

use dxil_ir::interface::handle::{Access, ExplicitLayout, Handle};
use dxil_ir::{
    Body, ConstKind, Constant, DataLayout, Dx, Function, Global, HandleFlags, Name, Op, Type, Value,
};
use dxil_spec::ResourceClass;

use crate::{Result, error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// As in [`DeclaredResource`](dxil_spec::reflection::DeclaredResource).
    pub key: String,
    pub place: BindPoint,
    count: u32,
    handle: Handle,
    flags: HandleFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindPoint {
    pub space: u32,
    pub register: Option<u32>,
}

impl Resource {
    pub fn class(&self) -> ResourceClass {
        match self.handle {
            Handle::CBuffer { .. } if !self.flags.contains(HandleFlags::TBUFFER) => {
                ResourceClass::Cbv
            }
            Handle::Sampler(_) => ResourceClass::Sampler,
            handle if handle.access() == Access::Read => ResourceClass::Srv,
            _ => ResourceClass::Uav,
        }
    }

    /// A compiled library knows no more of a buffer's contents than their size.
    pub fn has_type_of(&self, other: &Resource) -> bool {
        let outline = |it: &Resource| {
            let size = |ty| match ExplicitLayout::of(ty) {
                Some(layout) => layout.size.into(),
                None => DataLayout::ElementAligned.size(ty),
            };
            let contents = match it.handle {
                Handle::RawBuffer { element: ty, .. } | Handle::CBuffer { contents: ty } => {
                    Ok(size(ty))
                }
                Handle::Sampler(_) => Ok(0),
                handle => Err(handle),
            };
            (
                it.count,
                it.flags - HandleFlags::COMPARISON,
                it.handle.kind(),
                it.handle.access(),
                contents,
            )
        };
        outline(self) == outline(other)
    }
}

fn creations(body: &Body) -> impl Iterator<Item = Value> {
    let creates = |op| matches!(op, Op::Dx(Dx::HandleFromBinding | Dx::HandleFromImplicitBinding));
    body.insts().filter(move |&inst| creates(body[inst].op))
}

/// One for each call that creates a handle, in their order.
pub fn bound_by<'a>(
    body: &Body,
    global: &dyn Fn(&Name) -> Option<&'a Global>,
) -> Result<Vec<Resource>> {
    let read = |inst: Value| {
        let &[first, second, count, _, name, flags] = body[inst].call_args() else { return None };
        let (first, second) = (body.as_u32(first)?, body.as_u32(second)?);
        let name = global(body.as_constant(name)?.as_global()?)?.initializer.as_ref()?;
        let ConstKind::Bytes(name) = &name.kind else { return None };
        Some(Resource {
            key: String::from_utf8_lossy(name.split(|&it| it == 0).next()?).into_owned(),
            place: match body[inst].op {
                Op::Dx(Dx::HandleFromBinding) => BindPoint { space: first, register: Some(second) },
                _ => BindPoint { space: second, register: None },
            },
            count: body.as_u32(count)?,
            handle: Handle::of(body.ty(inst))
                .filter(|it| it.element().is_none_or(is_measurable))?,
            flags: HandleFlags::from_bits_truncate(body.as_u32(flags)?),
        })
    };
    let resources = creations(body).map(read).collect::<Option<_>>();
    resources.ok_or_else(|| error("a resource's handle is malformed"))
}

fn is_measurable(ty: Type) -> bool {
    ty.is_sized() || ExplicitLayout::of(ty).is_some()
}

/// `resources` are those of [`bound_by`]. A function that doesn't change stays shared.
pub fn rebind(
    function: &mut Arc<Function>,
    resources: &[Resource],
    place: impl Fn(&Resource) -> BindPoint,
) {
    if resources.iter().all(|it| place(it) == it.place) {
        return;
    }
    let body = &mut Arc::make_mut(function).body;
    for (inst, resource) in Vec::from_iter(creations(body)).into_iter().zip(resources) {
        let (intrinsic, numbers) = match place(resource) {
            BindPoint { space, register: Some(register) } => {
                (Dx::HandleFromBinding, [space, register])
            }
            BindPoint { space, register: None } => (Dx::HandleFromImplicitBinding, [0, space]),
        };
        let numbers = numbers.map(|it| body.add_constant(Constant::i32(it)));
        body[inst].op = Op::Dx(intrinsic);
        body[inst].args[..2].copy_from_slice(&numbers);
    }
    body.compact();
}
