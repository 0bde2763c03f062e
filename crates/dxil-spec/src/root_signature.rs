//! Root signatures: how an application supplies a shader's registers.
//!
//! Fields hold the numbers that the input gave, valid or not, so that [`RootSignature::check_values`] can
//! report every fault at once.

mod coverage;
mod problem;
mod values;

pub use problem::{Objection, Piece, Problem};

use crate::{Binding, ResourceClass, Stage};

numbered! {
    /// Numbered as in metadata and in the RTS0 part.
    pub enum Version {
        V1_0 = 1 "rootsig_1_0",
        V1_1 = 2 "rootsig_1_1",
        V1_2 = 3 "rootsig_1_2",
    }
}

numbered! {
    /// The stages that see a parameter or a static sampler.
    pub enum Visibility {
        All = 0 "SHADER_VISIBILITY_ALL",
        Vertex = 1 "SHADER_VISIBILITY_VERTEX",
        Hull = 2 "SHADER_VISIBILITY_HULL",
        Domain = 3 "SHADER_VISIBILITY_DOMAIN",
        Geometry = 4 "SHADER_VISIBILITY_GEOMETRY",
        Pixel = 5 "SHADER_VISIBILITY_PIXEL",
        Amplification = 6 "SHADER_VISIBILITY_AMPLIFICATION",
        Mesh = 7 "SHADER_VISIBILITY_MESH",
    }
}

bitflags::bitflags! {
    /// The names are HLSL's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RootFlags: u32 {
        const ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1;
        const DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2;
        const DENY_HULL_SHADER_ROOT_ACCESS = 0x4;
        const DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8;
        const DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10;
        const DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20;
        const ALLOW_STREAM_OUTPUT = 0x40;
        const LOCAL_ROOT_SIGNATURE = 0x80;
        const DENY_AMPLIFICATION_SHADER_ROOT_ACCESS = 0x100;
        const DENY_MESH_SHADER_ROOT_ACCESS = 0x200;
        const CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED = 0x400;
        const SAMPLER_HEAP_DIRECTLY_INDEXED = 0x800;
    }

    /// The flags of a root descriptor (`DATA_*` only) or a range. The names are HLSL's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct DescriptorFlags: u32 {
        const DESCRIPTORS_VOLATILE = 0x1;
        const DATA_VOLATILE = 0x2;
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        const DATA_STATIC = 0x8;
        const DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000;
    }
}

impl DescriptorFlags {
    /// What version 1.0, which stores no flags, means for a root descriptor.
    pub const ROOT_DESCRIPTOR_1_0: Self = Self::DATA_VOLATILE;

    /// What version 1.0 means for a range.
    pub const fn range_1_0(class: ResourceClass) -> Self {
        match class {
            ResourceClass::Sampler => Self::DESCRIPTORS_VOLATILE,
            _ => Self::DESCRIPTORS_VOLATILE.union(Self::DATA_VOLATILE),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RootSignature {
    pub version: Version,
    pub flags: RootFlags,
    pub parameters: Vec<Parameter>,
    pub samplers: Vec<StaticSampler>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// The number of a [`Visibility`].
    pub visibility: u32,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ParameterKind {
    Table(Vec<Range>),
    Constants {
        register: u32,
        space: u32,
        count: u32,
    },
    /// `class` is never [`ResourceClass::Sampler`].
    Descriptor {
        class: ResourceClass,
        register: u32,
        space: u32,
        flags: DescriptorFlags,
    },
}

impl ParameterKind {
    /// The parameter type of Direct3D.
    pub const fn number(&self) -> u32 {
        match self {
            Self::Table(_) => 0,
            Self::Constants { .. } => 1,
            Self::Descriptor { class: ResourceClass::Srv, .. } => 3,
            Self::Descriptor { class: ResourceClass::Uav, .. } => 4,
            Self::Descriptor { .. } => 2,
        }
    }
}

/// A run of descriptors in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub class: ResourceClass,
    pub binding: Binding,
    /// From the start of the table, or [`Self::APPEND`].
    pub offset: u32,
    pub flags: DescriptorFlags,
}

impl Range {
    /// The offset of a range that starts where the previous one ends.
    pub const APPEND: u32 = u32::MAX;
}

/// The three `*lod*` fields hold the bits of an `f32`. The default is HLSL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticSampler {
    pub filter: u32,
    /// U, V and W.
    pub address: [u32; 3],
    pub mip_lod_bias: u32,
    pub max_anisotropy: u32,
    pub comparison: u32,
    pub border_color: u32,
    pub min_lod: u32,
    pub max_lod: u32,
    pub register: u32,
    pub space: u32,
    pub visibility: u32,
    /// From version 1.2.
    pub flags: u32,
}

impl StaticSampler {
    /// The fields in the order of both the metadata and the RTS0 part.
    pub const fn to_words(self) -> [u32; 14] {
        [
            self.filter,
            self.address[0],
            self.address[1],
            self.address[2],
            self.mip_lod_bias,
            self.max_anisotropy,
            self.comparison,
            self.border_color,
            self.min_lod,
            self.max_lod,
            self.register,
            self.space,
            self.visibility,
            self.flags,
        ]
    }

    pub const fn from_words(words: [u32; 14]) -> Self {
        Self {
            filter: words[0],
            address: [words[1], words[2], words[3]],
            mip_lod_bias: words[4],
            max_anisotropy: words[5],
            comparison: words[6],
            border_color: words[7],
            min_lod: words[8],
            max_lod: words[9],
            register: words[10],
            space: words[11],
            visibility: words[12],
            flags: words[13],
        }
    }
}

impl Default for StaticSampler {
    fn default() -> Self {
        Self {
            filter: 0x55,
            address: [1; 3],
            max_anisotropy: 16,
            comparison: 4,
            border_color: 2,
            max_lod: f32::MAX.to_bits(),
            ..Self::from_words([0; 14])
        }
    }
}

/// The visibility that is meant for `stage`, and the flag that shuts the stage out.
const fn stage_access(stage: Stage) -> (Visibility, RootFlags) {
    match stage {
        Stage::Vertex => (Visibility::Vertex, RootFlags::DENY_VERTEX_SHADER_ROOT_ACCESS),
        Stage::Hull => (Visibility::Hull, RootFlags::DENY_HULL_SHADER_ROOT_ACCESS),
        Stage::Domain => (Visibility::Domain, RootFlags::DENY_DOMAIN_SHADER_ROOT_ACCESS),
        Stage::Geometry => (Visibility::Geometry, RootFlags::DENY_GEOMETRY_SHADER_ROOT_ACCESS),
        Stage::Pixel => (Visibility::Pixel, RootFlags::DENY_PIXEL_SHADER_ROOT_ACCESS),
        Stage::Mesh => (Visibility::Mesh, RootFlags::DENY_MESH_SHADER_ROOT_ACCESS),
        Stage::Amplification => {
            (Visibility::Amplification, RootFlags::DENY_AMPLIFICATION_SHADER_ROOT_ACCESS)
        }
        _ => (Visibility::All, RootFlags::empty()),
    }
}
