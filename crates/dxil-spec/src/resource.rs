//! Resources: their classes, kinds and element types, and where they are bound.

use std::fmt;

numbered! {
    pub enum ResourceClass {
        Srv = 0 "SRV",
        Uav = 1 "UAV",
        Cbv = 2 "CBV",
        Sampler = 3 "Sampler",
    }
}

impl ResourceClass {
    /// The `t` of `register(t0)`.
    pub const fn register_letter(self) -> char {
        match self {
            Self::Srv => 't',
            Self::Uav => 'u',
            Self::Cbv => 'b',
            Self::Sampler => 's',
        }
    }
}

numbered! {
    pub enum ResourceKind {
        Texture1D = 1 "Texture1D",
        Texture2D = 2 "Texture2D",
        Texture2DMS = 3 "Texture2DMS",
        Texture3D = 4 "Texture3D",
        TextureCube = 5 "TextureCube",
        Texture1DArray = 6 "Texture1DArray",
        Texture2DArray = 7 "Texture2DArray",
        Texture2DMSArray = 8 "Texture2DMSArray",
        TextureCubeArray = 9 "TextureCubeArray",
        TypedBuffer = 10 "TypedBuffer",
        RawBuffer = 11 "RawBuffer",
        StructuredBuffer = 12 "StructuredBuffer",
        CBuffer = 13 "CBuffer",
        Sampler = 14 "Sampler",
        TBuffer = 15 "TBuffer",
        AccelerationStructure = 16 "RTAccelerationStructure",
        FeedbackTexture2D = 17 "FeedbackTexture2D",
        FeedbackTexture2DArray = 18 "FeedbackTexture2DArray",
    }
}

impl ResourceKind {
    /// Feedback textures, which cannot be read, don't count.
    pub fn is_texture(self) -> bool {
        self <= Self::TextureCubeArray
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMS | Self::Texture2DMSArray)
    }

    pub fn is_raw_or_structured(self) -> bool {
        matches!(self, Self::RawBuffer | Self::StructuredBuffer)
    }
}

numbered! {
    /// The type of one component of a typed resource or a signature element, as metadata has it.
    pub enum ElementType {
        I1 = 1 "i1",
        I16 = 2 "i16",
        U16 = 3 "u16",
        I32 = 4 "i32",
        U32 = 5 "u32",
        I64 = 6 "i64",
        U64 = 7 "u64",
        F16 = 8 "f16",
        F32 = 9 "f32",
        F64 = 10 "f64",
        SNormF16 = 11 "snorm_f16",
        UNormF16 = 12 "unorm_f16",
        SNormF32 = 13 "snorm_f32",
        UNormF32 = 14 "unorm_f32",
        SNormF64 = 15 "snorm_f64",
        UNormF64 = 16 "unorm_f64",
        PackedS8x32 = 17 "p32i8",
        PackedU8x32 = 18 "p32u8",
    }
}

impl ElementType {
    /// The bits that a component takes in a register or in memory; a bool takes 32.
    pub const fn bits(self) -> u32 {
        match self {
            Self::I16 | Self::U16 | Self::F16 | Self::SNormF16 | Self::UNormF16 => 16,
            Self::I64 | Self::U64 | Self::F64 | Self::SNormF64 | Self::UNormF64 => 64,
            _ => 32,
        }
    }
}

numbered! {
    pub enum SamplerMode {
        Default = 0 "default",
        Comparison = 1 "comparison",
        Mono = 2 "mono",
    }
}

numbered! {
    pub enum FeedbackType {
        MinMip = 0 "min_mip",
        MipRegionUsed = 1 "mip_region_used",
    }
}

/// What a resource holds, as far as DXIL records it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Contents {
    /// A raw buffer or an acceleration structure.
    Opaque,
    /// A texture or typed buffer of `count` components; `samples` is 0 unless its type says.
    Typed {
        element: ElementType,
        count: u8,
        samples: u8,
    },
    Structured {
        stride: u32,
        align_log2: u8,
    },
    /// A constant buffer of `size` bytes.
    Constants {
        size: u32,
    },
    Sampler(SamplerMode),
    Feedback(FeedbackType),
}

/// All that a handle says about its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceType {
    pub class: ResourceClass,
    pub kind: ResourceKind,
    pub contents: Contents,
    pub rasterizer_ordered: bool,
    pub globally_coherent: bool,
    /// Coherent across the reordering of a ray generation shader's threads.
    pub reorder_coherent: bool,
    pub has_counter: bool,
}

impl ResourceType {
    /// A type that is neither ordered nor coherent, and has no counter.
    pub const fn new(class: ResourceClass, kind: ResourceKind, contents: Contents) -> Self {
        Self {
            class,
            kind,
            contents,
            rasterizer_ordered: false,
            globally_coherent: false,
            reorder_coherent: false,
            has_counter: false,
        }
    }

    /// As the metadata has it, which also gives one to a `tbuffer` and an acceleration structure.
    pub fn element_type(self) -> Option<ElementType> {
        match self.contents {
            Contents::Typed { element, .. } => Some(element),
            Contents::Opaque if !self.kind.is_raw_or_structured() => Some(ElementType::I32),
            Contents::Constants { .. } if self.class != ResourceClass::Cbv => {
                Some(ElementType::U32)
            }
            _ => None,
        }
    }

    /// What the `Dim` column of a listing says.
    pub fn dimension(self) -> String {
        use ResourceKind::*;
        let name = match self.kind {
            RawBuffer | StructuredBuffer if self.class == ResourceClass::Srv => "r/o",
            RawBuffer | StructuredBuffer if self.has_counter => "r/w+cnt",
            RawBuffer | StructuredBuffer => "r/w",
            CBuffer | Sampler => "NA",
            TypedBuffer => "buf",
            Texture1D => "1d",
            Texture2D => "2d",
            Texture2DMS => "2dMS",
            Texture3D => "3d",
            TextureCube => "cube",
            Texture1DArray => "1darray",
            Texture2DArray => "2darray",
            Texture2DMSArray => "2darrayMS",
            TextureCubeArray => "cubearray",
            TBuffer => "tbuffer",
            AccelerationStructure => "ras",
            FeedbackTexture2D => "fbtex2d",
            FeedbackTexture2DArray => "fbtex2darray",
        };
        match self.contents {
            Contents::Typed { samples: samples @ 1.., .. } => format!("{name}{samples}"),
            _ => name.into(),
        }
    }

    /// The `%dx.types.ResourceProperties` that `annotateHandle` takes.
    pub fn annotation(self) -> [u32; 2] {
        let (align_log2, detail) = match self.contents {
            Contents::Opaque | Contents::Sampler(_) => (0, 0),
            Contents::Typed { element, count, samples } => {
                (0, u32::from_le_bytes([element as u8, count, samples, 0]))
            }
            Contents::Structured { stride, align_log2 } => (align_log2, stride),
            Contents::Constants { size } => (0, size),
            Contents::Feedback(feedback) => (0, feedback as u32),
        };
        let compares = self.contents == Contents::Sampler(SamplerMode::Comparison);
        let basic = self.kind as u32
            | u32::from(align_log2 & 0xF) << 8
            | u32::from(self.class == ResourceClass::Uav) << 12
            | u32::from(self.rasterizer_ordered) << 13
            | u32::from(self.globally_coherent) << 14
            | u32::from(self.has_counter || compares) << 15
            | u32::from(self.reorder_coherent) << 16;
        [basic, detail]
    }
}

/// A run of registers in one space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    pub space: u32,
    pub lower: u32,
    /// The number of registers, or [`Self::UNBOUNDED`].
    pub size: u32,
}

impl Binding {
    pub const UNBOUNDED: u32 = u32::MAX;

    pub const fn is_unbounded(self) -> bool {
        self.size == Self::UNBOUNDED
    }

    /// The last register.
    pub const fn upper(self) -> u32 {
        if self.is_unbounded() {
            u32::MAX
        } else {
            self.lower.saturating_add(self.size.saturating_sub(1))
        }
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.space == other.space && self.lower <= other.upper() && other.lower <= self.upper()
    }
}

/// A bound resource of a compiled module. It displays as its register, such as `u3, space2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub name: String,
    /// Counts from 0 in each class.
    pub id: u32,
    pub binding: Binding,
    pub ty: ResourceType,
    pub used_by_atomic64: bool,
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.ty.class.register_letter(), self.binding.lower)?;
        match self.binding.space {
            0 => Ok(()),
            space => write!(f, ", space{space}"),
        }
    }
}

impl Resource {
    /// Its row in a listing's table of bindings: name, type, format, dimension, id, register and count.
    pub fn listing_row(&self, element: Option<ElementType>) -> [String; 7] {
        let Resource { name, id, binding, ty, .. } = self;
        let (class, prefix) = match ty.class {
            ResourceClass::Srv => ("texture", "t"),
            ResourceClass::Uav => ("UAV", "u"),
            ResourceClass::Cbv => ("cbuffer", "cb"),
            ResourceClass::Sampler => ("sampler", "s"),
        };
        let format = match ty.kind {
            ResourceKind::StructuredBuffer => "struct",
            ResourceKind::RawBuffer => "byte",
            _ => element.map_or("NA", ElementType::name),
        };
        let space =
            if binding.space == 0 { String::new() } else { format!(",space{}", binding.space) };
        [
            name.clone(),
            class.into(),
            format.into(),
            ty.dimension(),
            format!("{}{id}", prefix.to_uppercase()),
            format!("{prefix}{}{space}", binding.lower),
            if binding.is_unbounded() { "unbounded".into() } else { binding.size.to_string() },
        ]
    }
}
