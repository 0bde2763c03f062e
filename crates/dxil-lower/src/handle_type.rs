//! What the target type of a handle says about its resource.

use dxil_ir::interface::handle::{Access, ExplicitLayout, Handle, Texel};
use dxil_ir::{DataLayout, HandleFlags, StructType, Type, TypeKind};
use dxil_spec::{Contents, ElementType, ResourceClass, ResourceKind, ResourceType, SamplerMode};

const MAX_STRIDE: u64 = 2048;
const MAX_CBUFFER_BYTES: u64 = 65536;

/// Structured buffers are laid out as DXC lays them out, whatever the module's own layout is.
pub(crate) const BUFFER_LAYOUT: DataLayout = DataLayout::ElementAligned;

pub(crate) fn is_writable(handle: Type) -> bool {
    Handle::of(handle).is_some_and(|it| it.access() != Access::Read)
}

/// The type of a buffer's or texture's elements, or a constant buffer's layout.
pub(crate) fn element(handle: Type) -> Type {
    Handle::of(handle).and_then(Handle::element).unwrap_or(Type::VOID)
}

pub(crate) fn kind(handle: Type) -> Result<ResourceKind, String> {
    read(handle).map(Handle::kind)
}

fn read(handle: Type) -> Result<Handle, String> {
    Handle::of(handle).ok_or_else(|| format!("`{handle}` is no resource type of DirectX"))
}

/// Counters, and samplers that only their uses show to compare, are found later.
pub(crate) fn describe(
    handle: Type,
    flags: HandleFlags,
    layout: DataLayout,
) -> Result<ResourceType, String> {
    use ResourceKind as K;
    let handle = read(handle)?;
    let (mut kind, is_uav) = (handle.kind(), handle.access() != Access::Read);
    let mut class = if is_uav { ResourceClass::Uav } else { ResourceClass::Srv };
    let contents = match handle {
        Handle::RawBuffer { element, .. } if kind == K::StructuredBuffer => {
            structured(stored_element(element, layout))?
        }
        Handle::RawBuffer { .. } | Handle::AccelerationStructure => Contents::Opaque,
        Handle::CBuffer { contents } => {
            match flags.contains(HandleFlags::TBUFFER) {
                true => kind = K::TBuffer,
                false => class = ResourceClass::Cbv,
            }
            let size =
                ExplicitLayout::of(contents).map_or(layout.size(contents), |it| it.size.into());
            if size > MAX_CBUFFER_BYTES && kind == K::CBuffer {
                return Err(format!(
                    "the constant buffer has {size} bytes, and at most {MAX_CBUFFER_BYTES} are allowed"
                ));
            }
            Contents::Constants { size: size as u32 }
        }
        Handle::Sampler(mode) => {
            class = ResourceClass::Sampler;
            let compares = flags.contains(HandleFlags::COMPARISON);
            Contents::Sampler(if compares { SamplerMode::Comparison } else { mode })
        }
        Handle::FeedbackTexture { feedback, .. } => Contents::Feedback(feedback),
        Handle::TypedBuffer { texel, .. } | Handle::Texture { texel, .. } => {
            typed(texel, 0, flags)?
        }
        Handle::MultisampledTexture { texel, samples, .. } => typed(texel, samples as u8, flags)?,
    };
    if is_uav && matches!(kind, K::TextureCube | K::TextureCubeArray) {
        return Err("a cube texture cannot be writable".into());
    }
    Ok(ResourceType {
        rasterizer_ordered: handle.access() == Access::RasterizerOrdered,
        globally_coherent: is_uav && flags.contains(HandleFlags::GLOBALLY_COHERENT),
        reorder_coherent: is_uav
            && flags.contains(HandleFlags::REORDER_COHERENT)
            && !flags.contains(HandleFlags::GLOBALLY_COHERENT),
        ..ResourceType::new(class, kind, contents)
    })
}

/// A structured buffer's element as it lies in memory. Clang 22 pads what holds vectors of three as
/// if they had four lanes, and here those fields have no size.
pub(crate) fn stored_element(element: Type, layout: DataLayout) -> Type {
    let may_be_padded =
        layout == DataLayout::PackedTriples && layout.size(element) <= 2 * MAX_STRIDE;
    if may_be_padded { without_padding(element).unwrap_or(element) } else { element }
}

/// `None` unless `ty` holds a vector of three.
fn without_padding(ty: Type) -> Option<Type> {
    match ty.kind() {
        _ if BUFFER_LAYOUT.size(ty) == 0 => None,
        TypeKind::Vector(_, 3) => Some(ty),
        TypeKind::Array(element, len) => Some(Type::array(without_padding(element)?, len)),
        TypeKind::Struct(it) => {
            let stripped: Vec<_> = it.fields.iter().map(|&field| without_padding(field)).collect();
            let first = stripped.iter().position(Option::is_some)?;
            let fields =
                it.fields.iter().zip(&stripped).enumerate().map(|(index, (&field, &new))| {
                    let is_bytes =
                        matches!(field.kind(), TypeKind::Array(byte, _) if byte == Type::I8);
                    let is_padding = is_bytes && index > first && stripped[index - 1].is_some();
                    if is_padding { Type::array(Type::I8, 0) } else { new.unwrap_or(field) }
                });
            Some(Type::new(TypeKind::Struct(StructType {
                fields: &fields.collect::<Vec<_>>(),
                ..it
            })))
        }
        _ => None,
    }
}

fn structured(element: Type) -> Result<Contents, String> {
    let stride = BUFFER_LAYOUT.size(element);
    if stride > MAX_STRIDE {
        return Err(format!(
            "a structured buffer's elements have at most {MAX_STRIDE} bytes, and `{element}` has {stride}"
        ));
    }
    let align_log2 = if element.is_aggregate() { widest_scalar(element).ilog2() as u8 } else { 0 };
    Ok(Contents::Structured { stride: stride as u32, align_log2 })
}

/// In bytes. Clang packs its structs, so their own alignment says nothing.
fn widest_scalar(ty: Type) -> u64 {
    let members = ty.children().filter(|&it| BUFFER_LAYOUT.size(it) != 0);
    members.map(widest_scalar).max().unwrap_or(BUFFER_LAYOUT.align(ty))
}

fn typed(
    Texel { ty, is_signed }: Texel,
    samples: u8,
    flags: HandleFlags,
) -> Result<Contents, String> {
    use ElementType as E;
    let by_range = |plain, unorm, snorm| match () {
        () if flags.contains(HandleFlags::UNORM) => unorm,
        () if flags.contains(HandleFlags::SNORM) => snorm,
        () => plain,
    };
    let element = match ty.scalar().kind() {
        TypeKind::Half if flags.intersects(HandleFlags::UNORM | HandleFlags::SNORM) => {
            return Err("a `unorm` or `snorm` element has 32-bit floats".into());
        }
        TypeKind::Half => E::F16,
        TypeKind::Float => by_range(E::F32, E::UNormF32, E::SNormF32),
        TypeKind::Int(16) if is_signed => E::I16,
        TypeKind::Int(16) => E::U16,
        TypeKind::Int(32) if is_signed => E::I32,
        // No format has 64-bit components, so they are pairs of words.
        TypeKind::Int(32 | 64) | TypeKind::Double => E::U32,
        _ => return Err(format!("`{ty}` cannot be the element of a typed buffer or texture")),
    };
    if ty.lanes() > 4 || ty.bits() > Some(128) {
        return Err(format!(
            "the element of a typed buffer or texture must fit in four 32-bit values, and `{ty}` does not"
        ));
    }
    Ok(Contents::Typed { element, count: ty.lanes() as u8, samples })
}

/// How many operands of each sort address a resource.
#[derive(Clone, Copy)]
pub(crate) struct Dimensions {
    pub(crate) coordinates: usize,
    pub(crate) offsets: usize,
    /// The coordinates without an array index.
    pub(crate) axes: usize,
}

pub(crate) fn dimensions(kind: ResourceKind) -> Dimensions {
    use ResourceKind as K;
    let (coordinates, offsets, axes) = match kind {
        K::Texture1D => (1, 1, 1),
        K::Texture1DArray => (2, 1, 1),
        K::Texture2D | K::Texture2DMS | K::FeedbackTexture2D => (2, 2, 2),
        K::Texture2DArray | K::Texture2DMSArray | K::FeedbackTexture2DArray => (3, 2, 2),
        K::Texture3D => (3, 3, 3),
        K::TextureCube => (3, 0, 3),
        K::TextureCubeArray => (4, 0, 3),
        K::StructuredBuffer => (2, 0, 0),
        _ => (1, 0, 0),
    };
    Dimensions { coordinates, offsets, axes }
}
