//! The IR types of resources, and the calls that make their handles.

use dxil_ir::{Dx, HandleFlags, Op, Type, Value};
use dxil_spec::ResourceKind;

use super::call::lane_type;
use super::texture::Texel;
use crate::emit::Builder;
use crate::hir::{Binding, CBuffer};
use crate::types::{Access, Norm, Object, ObjectKind, Packing, Qualifiers, Scalar};

pub(crate) fn handle_type(b: &mut Builder, object: Object) -> Type {
    let writable = u32::from(object.is_writable());
    let ordered = u32::from(object.access == Access::RasterizerOrdered);
    match object.kind {
        kind if kind.is_sampler() => Type::target(
            "dx.Sampler",
            &[],
            &[u32::from(kind == ObjectKind::SamplerComparisonState)],
        ),
        kind if kind.is_constants() => {
            let size = b.types.size(object.element, false, Packing::Rows);
            b.cbuffer_type(size)
        }
        kind if kind.is_structured() => {
            Type::target("dx.RawBuffer", &[b.buffer_type(object.element)], &[writable, ordered])
        }
        kind if kind.is_feedback() => {
            Type::target("dx.FeedbackTexture", &[], &[object.count, texture_kind(kind)])
        }
        kind if kind.is_typed() => {
            let Texel { scalar, lanes } = Texel::of(b, object.element);
            let lane = lane_type(if scalar == Scalar::Bool { Scalar::U32 } else { scalar });
            let texel = [if lanes > 1 { Type::vector(lane, lanes as u32) } else { lane }];
            let signed = u32::from(scalar.is_signed_int());
            match kind {
                ObjectKind::Buffer => {
                    Type::target("dx.TypedBuffer", &texel, &[writable, ordered, signed])
                }
                _ if kind.is_multisampled() => Type::target(
                    "dx.MSTexture",
                    &texel,
                    &[writable, object.count, signed, texture_kind(kind)],
                ),
                _ => Type::target(
                    "dx.Texture",
                    &texel,
                    &[writable, ordered, signed, texture_kind(kind)],
                ),
            }
        }
        _ => Type::target("dx.RawBuffer", &[Type::I8], &[writable, ordered]),
    }
}

fn texture_kind(kind: ObjectKind) -> u32 {
    let kind = match kind {
        ObjectKind::Texture1D => ResourceKind::Texture1D,
        ObjectKind::Texture1DArray => ResourceKind::Texture1DArray,
        ObjectKind::Texture2DArray => ResourceKind::Texture2DArray,
        ObjectKind::Texture2DMS => ResourceKind::Texture2DMS,
        ObjectKind::Texture2DMSArray => ResourceKind::Texture2DMSArray,
        ObjectKind::Texture3D => ResourceKind::Texture3D,
        ObjectKind::TextureCube => ResourceKind::TextureCube,
        ObjectKind::TextureCubeArray => ResourceKind::TextureCubeArray,
        ObjectKind::FeedbackTexture2D => ResourceKind::FeedbackTexture2D,
        ObjectKind::FeedbackTexture2DArray => ResourceKind::FeedbackTexture2DArray,
        _ => ResourceKind::Texture2D,
    };
    kind as u32
}

/// The handle of element `index` of a global resource.
pub(crate) fn bind(b: &mut Builder, object: Object, binding: &Binding, index: Value) -> Value {
    let ty = handle_type(b, object);
    from_binding(b, ty, binding, index, flags(object.kind, binding.qualifiers))
}

pub(crate) fn bind_cbuffer(b: &mut Builder, cbuffer: &CBuffer) -> Value {
    let (ty, index) = (b.cbuffer_type(cbuffer.size), b.ir.i32(0));
    let flags = if cbuffer.is_tbuffer { HandleFlags::TBUFFER } else { HandleFlags::empty() };
    from_binding(b, ty, &cbuffer.binding, index, flags)
}

pub(crate) fn from_heap(
    b: &mut Builder,
    object: Object,
    qualifiers: Qualifiers,
    index: Value,
) -> Value {
    let (ty, flags) = (handle_type(b, object), b.ir.i32(flags(object.kind, qualifiers).bits()));
    b.ir.inst(Op::Dx(Dx::HandleFromHeap), ty, &[index, flags])
}

/// A descriptor of a heap is what the variable that holds it says. Bound ones stay what they are.
pub(crate) fn qualify(b: &mut Builder, handle: Value, qualifiers: Qualifiers) -> Value {
    let flags = flags(ObjectKind::HeapResource, qualifiers);
    if flags.is_empty() || b.options.shader_model < (6, 6) {
        return handle;
    }
    let (ty, flags) = (b.ty(handle), b.ir.i32(flags.bits()));
    b.ir.inst(Op::Dx(Dx::QualifyHandle), ty, &[handle, flags])
}

fn from_binding(
    b: &mut Builder,
    ty: Type,
    binding: &Binding,
    index: Value,
    flags: HandleFlags,
) -> Value {
    let (op, first, second) = match binding.register {
        Some(register) => (Dx::HandleFromBinding, binding.space, register),
        // The module's table of resources gives the order.
        None => (Dx::HandleFromImplicitBinding, 0, binding.space),
    };
    let [first, second, count, flags] =
        [first, second, binding.count(), flags.bits()].map(|it| b.ir.i32(it));
    let name = b.string(&binding.key);
    b.ir.inst(Op::Dx(op), ty, &[first, second, count, index, name, flags])
}

fn flags(kind: ObjectKind, qualifiers: Qualifiers) -> HandleFlags {
    let mut flags = HandleFlags::empty();
    flags.set(HandleFlags::GLOBALLY_COHERENT, qualifiers.coherent);
    flags.set(HandleFlags::REORDER_COHERENT, qualifiers.reorder_coherent && !qualifiers.coherent);
    flags.set(HandleFlags::UNORM, qualifiers.norm == Some(Norm::Unorm));
    flags.set(HandleFlags::SNORM, qualifiers.norm == Some(Norm::Snorm));
    flags.set(HandleFlags::TBUFFER, kind == ObjectKind::TextureBuffer);
    flags
}
