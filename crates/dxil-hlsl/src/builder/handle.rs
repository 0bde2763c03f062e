//! The IR types of resources, and the calls that make their handles.

use dxil_ir::interface::handle::{self, Handle};
use dxil_ir::{Dx, HandleFlags, Op, Type, Value};
use dxil_spec::{FeedbackType, ResourceKind, SamplerMode};

use super::Builder;
use crate::binding::Binding;
use crate::types::{self, Access, Norm, Object, ObjectKind, Packing, Qualifiers, Scalar};

/// The numbers of a typed resource's element.
#[derive(Clone, Copy)]
pub(crate) struct Texel {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Texel {
    pub fn of(b: &Builder, element: types::Type) -> Texel {
        let leaves = b.types.leaves(element);
        let scalar =
            leaves.first().and_then(|leaf| leaf.as_numeric()).map_or(Scalar::F32, |it| it.scalar);
        Texel { scalar, lanes: leaves.len() }
    }
}

impl Builder<'_> {
    pub fn handle_type(&mut self, object: Object) -> Type {
        let access = match object.access {
            Access::RasterizerOrdered => handle::Access::RasterizerOrdered,
            _ if object.is_writable() => handle::Access::Write,
            _ => handle::Access::Read,
        };
        let kind = texture_kind(object.kind);
        let handle = match object.kind {
            ObjectKind::SamplerComparisonState => Handle::Sampler(SamplerMode::Comparison),
            ObjectKind::AccelerationStructure => Handle::AccelerationStructure,
            it if it.is_sampler() => Handle::Sampler(SamplerMode::Default),
            it if it.is_constants() => {
                let size = self.types.size(object.element, false, Packing::Rows);
                return self.cbuffer_type(size);
            }
            it if it.is_structured() => {
                Handle::RawBuffer { element: self.buffer_type(object.element), access }
            }
            it if it.is_feedback() => {
                let feedback = FeedbackType::from_number(object.count);
                Handle::FeedbackTexture { kind, feedback: feedback.expect("the checker knows two") }
            }
            it if it.is_typed() => {
                let Texel { scalar, lanes } = Texel::of(self, object.element);
                let lane = scalar.in_variable().ir();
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

    /// The handle of element `index` of a global resource.
    pub fn bind(&mut self, object: Object, binding: &Binding, index: Value) -> Value {
        let ty = self.handle_type(object);
        self.bind_range(ty, binding, index, flags(object.kind, binding.qualifiers))
    }

    pub fn bind_cbuffer(&mut self, binding: &Binding, size: u32, is_tbuffer: bool) -> Value {
        let (ty, index) = (self.cbuffer_type(size), self.ir.i32(0));
        let flags = if is_tbuffer { HandleFlags::TBUFFER } else { HandleFlags::empty() };
        self.bind_range(ty, binding, index, flags)
    }

    pub fn bind_from_heap(
        &mut self,
        object: Object,
        qualifiers: Qualifiers,
        index: Value,
    ) -> Value {
        let (ty, flags) =
            (self.handle_type(object), self.ir.i32(flags(object.kind, qualifiers).bits()));
        self.ir.inst(Op::Dx(Dx::HandleFromHeap), ty, &[index, flags])
    }

    /// A descriptor of a heap is what the variable that holds it says. Bound ones stay what they are.
    pub fn qualify(&mut self, handle: Value, qualifiers: Qualifiers) -> Value {
        let flags = flags(ObjectKind::HeapResource, qualifiers);
        if flags.is_empty()
            || !self.ty(handle).is_handle()
            || self.options.shader_model < dxil_spec::ShaderModel::V6_6
        {
            return handle;
        }
        let (ty, flags) = (self.ty(handle), self.ir.i32(flags.bits()));
        self.ir.inst(Op::Dx(Dx::QualifyHandle), ty, &[handle, flags])
    }

    fn bind_range(
        &mut self,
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
            [first, second, binding.count(), flags.bits()].map(|it| self.ir.i32(it));
        let name = self.string(&binding.key);
        self.ir.inst(Op::Dx(op), ty, &[first, second, count, index, name, flags])
    }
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

fn flags(kind: ObjectKind, qualifiers: Qualifiers) -> HandleFlags {
    let mut flags = HandleFlags::empty();
    flags.set(HandleFlags::GLOBALLY_COHERENT, qualifiers.coherent);
    flags.set(HandleFlags::REORDER_COHERENT, qualifiers.reorder_coherent && !qualifiers.coherent);
    flags.set(HandleFlags::UNORM, qualifiers.norm == Some(Norm::Unorm));
    flags.set(HandleFlags::SNORM, qualifiers.norm == Some(Norm::Snorm));
    flags.set(HandleFlags::TBUFFER, kind == ObjectKind::TextureBuffer);
    flags
}
