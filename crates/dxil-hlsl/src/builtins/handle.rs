//! The IR types of resources, and the calls that make their handles.

use dxil_ir::interface::handle::{self, Handle};
use dxil_ir::{Dx, HandleFlags, Op, Type, Value};
use dxil_spec::{FeedbackType, ResourceKind, SamplerMode};

use super::call::lane_type;
use super::texture::Texel;
use crate::emit::Builder;
use crate::hir::{Binding, CBuffer};
use crate::types::{Access, Norm, Object, ObjectKind, Packing, Qualifiers, Scalar};

pub(crate) fn handle_type(b: &mut Builder, object: Object) -> Type {
    let access = match object.access {
        Access::RasterizerOrdered => handle::Access::RasterizerOrdered,
        _ if object.is_writable() => handle::Access::Write,
        _ => handle::Access::Read,
    };
    let kind = texture_kind(object.kind);
    let handle = match object.kind {
        ObjectKind::SamplerComparisonState => Handle::Sampler(SamplerMode::Comparison),
        it if it.is_sampler() => Handle::Sampler(SamplerMode::Default),
        it if it.is_constants() => {
            let size = b.types.size(object.element, false, Packing::Rows);
            return b.cbuffer_type(size);
        }
        it if it.is_structured() => {
            Handle::RawBuffer { element: b.buffer_type(object.element), access }
        }
        it if it.is_feedback() => {
            let feedback = FeedbackType::from_number(object.count);
            Handle::FeedbackTexture { kind, feedback: feedback.expect("the checker knows two") }
        }
        it if it.is_typed() => {
            let Texel { scalar, lanes } = Texel::of(b, object.element);
            let lane = lane_type(if scalar == Scalar::Bool { Scalar::U32 } else { scalar });
            let ty = if lanes > 1 { Type::vector(lane, lanes as u32) } else { lane };
            let texel = handle::Texel { ty, is_signed: scalar.is_signed_int() };
            let (is_writable, samples) = (object.is_writable(), object.count);
            match it {
                ObjectKind::Buffer => Handle::TypedBuffer { texel, access },
                _ if it.is_multisampled() => {
                    Handle::MultisampledTexture { kind, texel, is_writable, samples }
                }
                _ => Handle::Texture { kind, texel, access },
            }
        }
        _ => Handle::RawBuffer { element: Type::I8, access },
    };
    handle.to_type()
}

fn texture_kind(kind: ObjectKind) -> ResourceKind {
    match kind {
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
    }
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
