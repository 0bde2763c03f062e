//! The parts of a ray tracing state object that a library can hold.

use crate::root_signature::RootSignature;

/// `R` is a root signature, in the form that its holder has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subobject<R = RootSignature> {
    pub name: String,
    pub kind: SubobjectKind<R>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SubobjectKind<R = RootSignature> {
    StateObjectConfig {
        flags: u32,
    },
    RootSignature {
        is_local: bool,
        signature: R,
    },
    Association {
        subobject: String,
        exports: Vec<String>,
    },
    ShaderConfig {
        payload_bytes: u32,
        attribute_bytes: u32,
    },
    /// With flags, it is the kind that Direct3D numbers 1.
    PipelineConfig {
        max_depth: u32,
        flags: Option<u32>,
    },
    /// A shader that is absent has an empty name.
    HitGroup {
        is_procedural: bool,
        any_hit: String,
        closest_hit: String,
        intersection: String,
    },
}

/// A subobject's contents as metadata and runtime data list them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubobjectField<'a, R> {
    Number(u32),
    Name(&'a str),
    Names(&'a [String]),
    RootSignature(&'a R),
}

/// Gives the fields of a subobject in their order.
pub trait SubobjectReader<R> {
    fn number(&mut self) -> Option<u32>;
    fn name(&mut self) -> Option<String>;
    fn names(&mut self) -> Option<Vec<String>>;
    fn root_signature(&mut self, is_local: bool) -> Option<R>;
}

impl<R> SubobjectKind<R> {
    /// Its number in Direct3D, and its fields.
    pub fn write(&self) -> (u32, Vec<SubobjectField<'_, R>>) {
        use SubobjectField::*;
        match *self {
            Self::StateObjectConfig { flags } => (0, vec![Number(flags)]),
            Self::RootSignature { is_local, ref signature } => {
                (1 + u32::from(is_local), vec![RootSignature(signature)])
            }
            Self::Association { ref subobject, ref exports } => {
                (8, vec![Name(subobject), Names(exports)])
            }
            Self::ShaderConfig { payload_bytes, attribute_bytes } => {
                (9, vec![Number(payload_bytes), Number(attribute_bytes)])
            }
            Self::PipelineConfig { max_depth, flags: None } => (10, vec![Number(max_depth)]),
            Self::PipelineConfig { max_depth, flags: Some(flags) } => {
                (12, vec![Number(max_depth), Number(flags)])
            }
            Self::HitGroup { is_procedural, ref any_hit, ref closest_hit, ref intersection } => (
                11,
                vec![
                    Number(is_procedural.into()),
                    Name(any_hit),
                    Name(closest_hit),
                    Name(intersection),
                ],
            ),
        }
    }

    /// Undoes [`write`](Self::write).
    pub fn read(number: u32, fields: &mut impl SubobjectReader<R>) -> Option<Self> {
        Some(match number {
            0 => Self::StateObjectConfig { flags: fields.number()? },
            1 | 2 => Self::RootSignature {
                is_local: number == 2,
                signature: fields.root_signature(number == 2)?,
            },
            8 => Self::Association { subobject: fields.name()?, exports: fields.names()? },
            9 => Self::ShaderConfig {
                payload_bytes: fields.number()?,
                attribute_bytes: fields.number()?,
            },
            10 => Self::PipelineConfig { max_depth: fields.number()?, flags: None },
            12 => {
                Self::PipelineConfig { max_depth: fields.number()?, flags: Some(fields.number()?) }
            }
            11 => Self::HitGroup {
                is_procedural: fields.number()? != 0,
                any_hit: fields.name()?,
                closest_hit: fields.name()?,
                intersection: fields.name()?,
            },
            _ => return None,
        })
    }

    /// The type that declares it in HLSL.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::StateObjectConfig { .. } => "StateObjectConfig",
            Self::RootSignature { is_local: false, .. } => "GlobalRootSignature",
            Self::RootSignature { is_local: true, .. } => "LocalRootSignature",
            Self::Association { .. } => "SubobjectToExportsAssociation",
            Self::ShaderConfig { .. } => "RaytracingShaderConfig",
            Self::PipelineConfig { flags: None, .. } => "RaytracingPipelineConfig",
            Self::PipelineConfig { .. } => "RaytracingPipelineConfig1",
            Self::HitGroup { is_procedural: false, .. } => "TriangleHitGroup",
            Self::HitGroup { .. } => "ProceduralPrimitiveHitGroup",
        }
    }
}
