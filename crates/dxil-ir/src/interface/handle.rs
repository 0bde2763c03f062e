//! DirectX's target types: the handles of resources, and the two that describe a layout.

use dxil_spec::{FeedbackType, ResourceKind, SamplerMode};

use crate::{TargetType, Type};

/// What the type of a handle says about its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// With `i8` or `void` as its element it is addressed by bytes, and otherwise structured.
    RawBuffer {
        element: Type,
        access: Access,
    },
    TypedBuffer {
        texel: Texel,
        access: Access,
    },
    Texture {
        kind: ResourceKind,
        texel: Texel,
        access: Access,
    },
    MultisampledTexture {
        kind: ResourceKind,
        texel: Texel,
        is_writable: bool,
        samples: u32,
    },
    FeedbackTexture {
        kind: ResourceKind,
        feedback: FeedbackType,
    },
    /// `contents` is a struct, or an [`ExplicitLayout`].
    CBuffer {
        contents: Type,
    },
    Sampler(SamplerMode),
    AccelerationStructure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    RasterizerOrdered,
}

/// The element of a typed buffer or a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texel {
    pub ty: Type,
    pub is_signed: bool,
}

/// A struct in a constant buffer, as clang 21 writes it.
#[derive(Clone, Copy, Debug)]
pub struct ExplicitLayout {
    pub fields: Type,
    pub size: u32,
    pub offsets: &'static [u32],
}

/// A value that only ops can look into, and that is no resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    HitObject,
    Node,
    NodeRecord,
}

const OPAQUE: [(Opaque, &str); 3] = [
    (Opaque::HitObject, "dx.HitObject"),
    (Opaque::Node, "dx.Node"),
    (Opaque::NodeRecord, "dx.NodeRecord"),
];

impl Opaque {
    pub fn of(ty: Type) -> Option<Opaque> {
        let name = ty.as_target()?.name;
        OPAQUE.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn to_type(self) -> Type {
        Type::target(OPAQUE[self as usize].1, &[], &[])
    }
}

const RAW_BUFFER: &str = "dx.RawBuffer";
const TYPED_BUFFER: &str = "dx.TypedBuffer";
const TEXTURE: &str = "dx.Texture";
const MULTISAMPLED_TEXTURE: &str = "dx.MSTexture";
const FEEDBACK_TEXTURE: &str = "dx.FeedbackTexture";
const CBUFFER: &str = "dx.CBuffer";
const SAMPLER: &str = "dx.Sampler";
const ACCELERATION_STRUCTURE: &str = "dx.RTAccelerationStructure";
const LAYOUT: &str = "dx.Layout";
const PADDING: &str = "dx.Padding";

impl Handle {
    /// `None` for any other type, and for a handle whose numbers name no resource.
    pub fn of(ty: Type) -> Option<Handle> {
        let target = ty.as_target()?;
        let (element, int) = (target.first_type(), |index| target.int(index));
        let access = match (int(0), int(1)) {
            (0, _) => Access::Read,
            (_, 0) => Access::Write,
            _ => Access::RasterizerOrdered,
        };
        let texel = Texel { ty: element, is_signed: int(2) != 0 };
        let texture = || ResourceKind::from_number(int(3)).filter(|it| it.is_texture());
        Some(match target.name {
            RAW_BUFFER => Handle::RawBuffer { element, access },
            TYPED_BUFFER => Handle::TypedBuffer { texel, access },
            TEXTURE => Handle::Texture { kind: texture()?, texel, access },
            MULTISAMPLED_TEXTURE => {
                let (is_writable, samples) = (int(0) != 0, int(1));
                Handle::MultisampledTexture { kind: texture()?, texel, is_writable, samples }
            }
            FEEDBACK_TEXTURE => Handle::FeedbackTexture {
                kind: ResourceKind::from_number(int(1))
                    .filter(|&it| it >= ResourceKind::FeedbackTexture2D)?,
                feedback: FeedbackType::from_number(int(0))?,
            },
            CBUFFER => Handle::CBuffer { contents: element },
            SAMPLER => Handle::Sampler(SamplerMode::from_number(int(0))?),
            ACCELERATION_STRUCTURE => Handle::AccelerationStructure,
            _ => return None,
        })
    }

    pub fn to_type(self) -> Type {
        let writable = u32::from(self.access() != Access::Read);
        let ordered = u32::from(self.access() == Access::RasterizerOrdered);
        let typed = |name, texel: Texel, second, kind: &[u32]| {
            let ints = [&[writable, second, texel.is_signed.into()], kind].concat();
            Type::target(name, &[texel.ty], &ints)
        };
        match self {
            Handle::RawBuffer { element, .. } => {
                Type::target(RAW_BUFFER, &[element], &[writable, ordered])
            }
            Handle::TypedBuffer { texel, .. } => typed(TYPED_BUFFER, texel, ordered, &[]),
            Handle::Texture { kind, texel, .. } => typed(TEXTURE, texel, ordered, &[kind as u32]),
            Handle::MultisampledTexture { kind, texel, samples, .. } => {
                typed(MULTISAMPLED_TEXTURE, texel, samples, &[kind as u32])
            }
            Handle::FeedbackTexture { kind, feedback } => {
                Type::target(FEEDBACK_TEXTURE, &[], &[feedback as u32, kind as u32])
            }
            Handle::CBuffer { contents } => Type::target(CBUFFER, &[contents], &[]),
            Handle::Sampler(mode) => Type::target(SAMPLER, &[], &[mode as u32]),
            Handle::AccelerationStructure => Type::target(ACCELERATION_STRUCTURE, &[], &[]),
        }
    }

    pub fn kind(self) -> ResourceKind {
        match self {
            Handle::RawBuffer { element, .. } if [Type::I8, Type::VOID].contains(&element) => {
                ResourceKind::RawBuffer
            }
            Handle::RawBuffer { .. } => ResourceKind::StructuredBuffer,
            Handle::TypedBuffer { .. } => ResourceKind::TypedBuffer,
            Handle::Texture { kind, .. }
            | Handle::MultisampledTexture { kind, .. }
            | Handle::FeedbackTexture { kind, .. } => kind,
            Handle::CBuffer { .. } => ResourceKind::CBuffer,
            Handle::Sampler(_) => ResourceKind::Sampler,
            Handle::AccelerationStructure => ResourceKind::AccelerationStructure,
        }
    }

    pub fn access(self) -> Access {
        match self {
            Handle::RawBuffer { access, .. }
            | Handle::TypedBuffer { access, .. }
            | Handle::Texture { access, .. } => access,
            Handle::MultisampledTexture { is_writable: true, .. }
            | Handle::FeedbackTexture { .. } => Access::Write,
            Handle::MultisampledTexture { .. }
            | Handle::CBuffer { .. }
            | Handle::Sampler(_)
            | Handle::AccelerationStructure => Access::Read,
        }
    }

    /// The type of a buffer's or a texture's elements, or a constant buffer's contents.
    pub fn element(self) -> Option<Type> {
        match self {
            Handle::RawBuffer { element, .. } | Handle::CBuffer { contents: element } => {
                Some(element)
            }
            Handle::TypedBuffer { texel, .. }
            | Handle::Texture { texel, .. }
            | Handle::MultisampledTexture { texel, .. } => Some(texel.ty),
            Handle::FeedbackTexture { .. } | Handle::Sampler(_) | Handle::AccelerationStructure => {
                None
            }
        }
    }
}

impl ExplicitLayout {
    pub fn of(ty: Type) -> Option<ExplicitLayout> {
        let target = ty.as_target().filter(|it| it.name == LAYOUT)?;
        let offsets = target.ints.get(1..).unwrap_or_default();
        Some(ExplicitLayout { fields: target.first_type(), size: target.int(0), offsets })
    }

    pub fn to_type(self) -> Type {
        Type::target(LAYOUT, &[self.fields], &[&[self.size], self.offsets].concat())
    }
}

impl Type {
    /// Whether this is a target type that is neither opaque nor part of a layout. It may be no valid [`Handle`].
    pub fn is_handle(self) -> bool {
        self.as_target().is_some_and(|it| !matches!(it.name, PADDING | LAYOUT))
            && Opaque::of(self).is_none()
    }

    /// Whether this is a gap in a constant buffer.
    #[inline]
    pub fn is_padding(self) -> bool {
        self.as_target().and_then(TargetType::padding).is_some()
    }
}

impl TargetType<'_> {
    /// The size of a gap.
    pub(crate) fn padding(self) -> Option<u32> {
        (self.name == PADDING).then(|| self.int(0))
    }

    fn int(self, index: usize) -> u32 {
        self.ints.get(index).copied().unwrap_or(0)
    }

    fn first_type(self) -> Type {
        self.types.first().copied().unwrap_or(Type::VOID)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handles_have_the_types_of_llvm() {
        let texel = Texel { ty: Type::I32, is_signed: true };
        let (kind, access) = (ResourceKind::Texture2DMS, Access::RasterizerOrdered);
        let handles = [
            (Handle::RawBuffer { element: Type::I8, access }, "RawBuffer\", i8, 1, 1"),
            (Handle::TypedBuffer { texel, access: Access::Read }, "TypedBuffer\", i32, 0, 0, 1"),
            (
                Handle::Texture { kind: ResourceKind::Texture3D, texel, access: Access::Write },
                "Texture\", i32, 1, 0, 1, 4",
            ),
            (
                Handle::MultisampledTexture { kind, texel, is_writable: false, samples: 8 },
                "MSTexture\", i32, 0, 8, 1, 3",
            ),
            (Handle::Sampler(SamplerMode::Comparison), "Sampler\", 1"),
        ];
        for (handle, text) in handles {
            assert_eq!(handle.to_type().to_string(), format!("target(\"dx.{text})"));
            assert_eq!(Handle::of(handle.to_type()), Some(handle));
        }
    }
}
