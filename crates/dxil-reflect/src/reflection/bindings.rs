//! Where each resource is bound: `D3D12_SHADER_INPUT_BIND_DESC`.

use dxil_spec::{Contents, ElementType, Resource, ResourceClass, ResourceKind, SamplerMode};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    pub name: String,
    pub kind: BindingKind,
    pub register: u32,
    pub space: u32,
    /// 0 for an unbounded array, but `u32::MAX` for one of constant buffers.
    pub count: u32,
    /// Counts from 0 in each class of register.
    pub id: u32,
    /// The `D3D_SIF_*` bits.
    pub flags: u32,
    pub return_type: ReturnType,
    pub dimension: Dimension,
    /// A structured buffer's stride. `u32::MAX` for a texture that has no samples.
    pub samples: u32,
}

/// `D3D_SHADER_INPUT_TYPE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BindingKind {
    ConstantBuffer = 0,
    TextureBuffer = 1,
    /// Or a typed buffer.
    Texture = 2,
    Sampler = 3,
    RwTyped = 4,
    Structured = 5,
    RwStructured = 6,
    ByteAddress = 7,
    RwByteAddress = 8,
    RwStructuredWithCounter = 11,
    AccelerationStructure = 12,
    FeedbackTexture = 13,
}

/// `D3D_RESOURCE_RETURN_TYPE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReturnType {
    None = 0,
    UNorm = 1,
    SNorm = 2,
    Int = 3,
    UInt = 4,
    Float = 5,
    Mixed = 6,
    Double = 7,
}

/// `D3D_SRV_DIMENSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Unknown = 0,
    Buffer = 1,
    Texture1D = 2,
    Texture1DArray = 3,
    Texture2D = 4,
    Texture2DArray = 5,
    Texture2DMs = 6,
    Texture2DMsArray = 7,
    Texture3D = 8,
    TextureCube = 9,
    TextureCubeArray = 10,
}

/// `stride` is the size of a structured buffer's element.
pub(super) fn describe(resource: &Resource, stride: u32) -> Binding {
    const USER_PACKED: u32 = 1;
    const COMPARISON_SAMPLER: u32 = 2;
    const COMPONENTS_SHIFT: u32 = 2;
    let Resource { binding, ty, .. } = *resource;
    let (flags, return_type, samples) = match ty.contents {
        Contents::Constants { .. } => (USER_PACKED, ReturnType::None, 0),
        Contents::Sampler(SamplerMode::Comparison) => (COMPARISON_SAMPLER, ReturnType::None, 0),
        Contents::Sampler(_) => (0, ReturnType::None, 0),
        Contents::Structured { .. } => (0, ReturnType::Mixed, stride),
        Contents::Opaque if ty.kind == ResourceKind::RawBuffer => (0, ReturnType::Mixed, 0),
        Contents::Opaque => (0, ReturnType::Int, u32::MAX),
        Contents::Feedback(_) => (0, ReturnType::Mixed, u32::MAX),
        Contents::Typed { element, count, samples } => {
            let more_components = if count <= 4 { count.saturating_sub(1) } else { 0 };
            // Only the low byte is kept of a count of -1.
            let is_counted = ty.kind.is_multisampled() && samples != u8::MAX;
            let samples = if is_counted { samples.into() } else { u32::MAX };
            (u32::from(more_components) << COMPONENTS_SHIFT, return_type(element), samples)
        }
    };
    let is_endless = binding.is_unbounded() && ty.class != ResourceClass::Cbv;
    Binding {
        name: resource.name.clone(),
        kind: kind(resource),
        register: binding.lower,
        space: binding.space,
        count: if is_endless { 0 } else { binding.size },
        id: resource.id,
        flags,
        return_type,
        dimension: dimension(ty.kind),
        samples,
    }
}

fn kind(Resource { ty, .. }: &Resource) -> BindingKind {
    use {BindingKind as B, ResourceKind as K};
    match (ty.kind, ty.class == ResourceClass::Uav) {
        (K::CBuffer, _) => B::ConstantBuffer,
        (K::TBuffer, _) => B::TextureBuffer,
        (K::Sampler, _) => B::Sampler,
        (K::RawBuffer, false) => B::ByteAddress,
        (K::RawBuffer, true) => B::RwByteAddress,
        (K::StructuredBuffer, false) => B::Structured,
        (K::StructuredBuffer, true) if ty.has_counter => B::RwStructuredWithCounter,
        (K::StructuredBuffer, true) => B::RwStructured,
        (K::AccelerationStructure, _) => B::AccelerationStructure,
        (K::FeedbackTexture2D | K::FeedbackTexture2DArray, _) => B::FeedbackTexture,
        (_, false) => B::Texture,
        (_, true) => B::RwTyped,
    }
}

fn return_type(element: ElementType) -> ReturnType {
    use ElementType as E;
    match element {
        E::F64 => ReturnType::Double,
        E::UNormF16 | E::UNormF32 | E::UNormF64 => ReturnType::UNorm,
        E::SNormF16 | E::SNormF32 | E::SNormF64 => ReturnType::SNorm,
        E::I16 | E::I32 | E::I64 => ReturnType::Int,
        E::U16 | E::U32 | E::U64 | E::PackedS8x32 | E::PackedU8x32 => ReturnType::UInt,
        E::F16 | E::F32 => ReturnType::Float,
        E::I1 => ReturnType::Mixed,
    }
}

fn dimension(kind: ResourceKind) -> Dimension {
    use {Dimension as D, ResourceKind as K};
    match kind {
        K::TypedBuffer | K::RawBuffer | K::StructuredBuffer => D::Buffer,
        K::Texture1D => D::Texture1D,
        K::Texture1DArray => D::Texture1DArray,
        K::Texture2D | K::FeedbackTexture2D => D::Texture2D,
        K::Texture2DArray | K::FeedbackTexture2DArray => D::Texture2DArray,
        K::Texture2DMS => D::Texture2DMs,
        K::Texture2DMSArray => D::Texture2DMsArray,
        K::Texture3D => D::Texture3D,
        K::TextureCube => D::TextureCube,
        K::TextureCubeArray => D::TextureCubeArray,
        K::CBuffer | K::TBuffer | K::Sampler | K::AccelerationStructure => D::Unknown,
    }
}
