//! The built-in object types: buffers, textures, samplers, and those that we can only name.

use dxil_spec::NodeFlags;

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Object {
    pub kind: ObjectKind,
    pub access: Access,
    /// `Void` where the kind has no element.
    pub element: Type,
    /// The samples of a multisampled texture, the feedback type, or [a query's flags](Self::query_flags).
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectKind {
    Buffer,
    StructuredBuffer,
    AppendStructuredBuffer,
    ConsumeStructuredBuffer,
    ByteAddressBuffer,
    ConstantBuffer,
    TextureBuffer,
    Texture1D,
    Texture1DArray,
    Texture2D,
    Texture2DArray,
    Texture2DMS,
    Texture2DMSArray,
    Texture3D,
    TextureCube,
    TextureCubeArray,
    FeedbackTexture2D,
    FeedbackTexture2DArray,
    SamplerState,
    SamplerComparisonState,
    /// An element of `ResourceDescriptorHeap`, until it is converted to a resource.
    HeapResource,
    HeapSampler,
    PointStream,
    LineStream,
    TriangleStream,
    AccelerationStructure,
    RayQuery,
    HitObject,
    /// An input or output of a work graph's node, or the records of an output.
    Node(NodeFlags),
    /// By its name in [`SUBOBJECTS`].
    Subobject(&'static str),
    /// A type of a feature that we refuse wherever a shader uses it.
    Unsupported(&'static Unsupported),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    ReadOnly,
    ReadWrite,
    RasterizerOrdered,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unsupported {
    pub name: &'static str,
    pub feature: &'static str,
}

const KINDS: &[(&str, ObjectKind)] = {
    use ObjectKind::*;
    macro_rules! node {
        ($($flag:ident)*) => { Node(NodeFlags::empty()$(.union(NodeFlags::$flag))*) };
    }
    &[
        ("RaytracingAccelerationStructure", AccelerationStructure),
        ("RayQuery", RayQuery),
        ("DispatchNodeInputRecord", node!(INPUT DISPATCH)),
        ("GroupNodeInputRecords", node!(INPUT GROUP)),
        ("ThreadNodeInputRecord", node!(INPUT THREAD)),
        ("EmptyNodeInput", node!(INPUT EMPTY)),
        ("NodeOutput", node!(OUTPUT WRITABLE)),
        ("NodeOutputArray", node!(OUTPUT WRITABLE ARRAY)),
        ("EmptyNodeOutput", node!(OUTPUT EMPTY)),
        ("EmptyNodeOutputArray", node!(OUTPUT EMPTY ARRAY)),
        ("GroupNodeOutputRecords", node!(OUTPUT WRITABLE GROUP)),
        ("ThreadNodeOutputRecords", node!(OUTPUT WRITABLE THREAD)),
        ("Buffer", Buffer),
        ("StructuredBuffer", StructuredBuffer),
        ("AppendStructuredBuffer", AppendStructuredBuffer),
        ("ConsumeStructuredBuffer", ConsumeStructuredBuffer),
        ("ByteAddressBuffer", ByteAddressBuffer),
        ("ConstantBuffer", ConstantBuffer),
        ("TextureBuffer", TextureBuffer),
        ("Texture1D", Texture1D),
        ("Texture1DArray", Texture1DArray),
        ("Texture2D", Texture2D),
        ("Texture2DArray", Texture2DArray),
        ("Texture2DMS", Texture2DMS),
        ("Texture2DMSArray", Texture2DMSArray),
        ("Texture3D", Texture3D),
        ("TextureCube", TextureCube),
        ("TextureCubeArray", TextureCubeArray),
        ("FeedbackTexture2D", FeedbackTexture2D),
        ("FeedbackTexture2DArray", FeedbackTexture2DArray),
        ("SamplerState", SamplerState),
        ("sampler", SamplerState),
        ("SamplerComparisonState", SamplerComparisonState),
        ("PointStream", PointStream),
        ("LineStream", LineStream),
        ("TriangleStream", TriangleStream),
    ]
};

/// Each subobject's name, its number in Direct3D, and its fields.
pub(crate) const SUBOBJECTS: [(&str, u32, &str); 9] = [
    ("StateObjectConfig", 0, "flags"),
    ("GlobalRootSignature", 1, "\"root signature\""),
    ("LocalRootSignature", 2, "\"root signature\""),
    ("SubobjectToExportsAssociation", 8, "\"subobject\", \"exports\""),
    ("RaytracingShaderConfig", 9, "payload bytes, attribute bytes"),
    ("RaytracingPipelineConfig", 10, "depth"),
    ("RaytracingPipelineConfig1", 12, "depth, flags"),
    ("TriangleHitGroup", 11, "\"any hit\", \"closest hit\""),
    ("ProceduralPrimitiveHitGroup", 11, "\"any hit\", \"closest hit\", \"intersection\""),
];

macro_rules! unsupported {
    ($($feature:literal: $($name:ident)*;)*) => {
        &[$($(Unsupported { name: stringify!($name), feature: $feature },)*)*]
    };
}

const UNSUPPORTED: &[Unsupported] = unsupported! {
    "Direct3D 9 effects": texture sampler1D sampler2D sampler3D samplerCUBE;
    "the effects framework": Texture pixelshader PixelShader vertexshader VertexShader pixelfragment
        vertexfragment ComputeShader DomainShader GeometryShader HullShader BlendState
        DepthStencilState DepthStencilView RasterizerState RenderTargetView;
};

impl ObjectKind {
    pub fn named(name: &str) -> Option<(ObjectKind, Access)> {
        let (base, access) = if let Some(base) = name.strip_prefix("RW") {
            (base, Access::ReadWrite)
        } else if let Some(base) = name.strip_prefix("RasterizerOrdered") {
            (base, Access::RasterizerOrdered)
        } else {
            (name, Access::ReadOnly)
        };
        let Some(&(_, kind)) = KINDS.iter().find(|(spelling, _)| *spelling == base) else {
            if let Some(&(name, ..)) = SUBOBJECTS.iter().find(|it| it.0 == name) {
                return Some((ObjectKind::Subobject(name), Access::ReadOnly));
            }
            let unsupported = UNSUPPORTED.iter().find(|unsupported| unsupported.name == name)?;
            return Some((ObjectKind::Unsupported(unsupported), Access::ReadOnly));
        };
        match access {
            Access::ReadOnly if kind.is_always_writable() => Some((kind, Access::ReadWrite)),
            Access::ReadOnly => Some((kind, access)),
            Access::ReadWrite if matches!(kind, ObjectKind::Node(it) if it.contains(NodeFlags::INPUT) && !it.contains(NodeFlags::EMPTY)) => {
                Some((kind, access))
            }
            _ => kind.has_writable_form().then_some((kind, access)),
        }
    }

    /// Every spelling without a prefix, to suggest one.
    pub fn names() -> impl Iterator<Item = &'static str> {
        KINDS.iter().map(|it| it.0).chain(SUBOBJECTS.iter().map(|it| it.0))
    }

    fn is_always_writable(self) -> bool {
        use ObjectKind::*;
        self.is_feedback()
            || matches!(self, AppendStructuredBuffer | ConsumeStructuredBuffer)
            || matches!(self, Node(flags) if flags.contains(NodeFlags::WRITABLE))
    }

    /// Whether the application binds it.
    pub fn is_resource(self) -> bool {
        !self.is_stream()
            && !self.is_constructed()
            && !matches!(self, ObjectKind::Node(_) | ObjectKind::Subobject(_))
    }

    /// Whether a variable of it has a value without being given one.
    pub fn is_constructed(self) -> bool {
        matches!(self, ObjectKind::RayQuery | ObjectKind::HitObject)
    }

    fn has_writable_form(self) -> bool {
        use ObjectKind::*;
        matches!(self, StructuredBuffer | ByteAddressBuffer) || (self.is_typed() && !self.is_cube())
    }

    /// A `Buffer` or a texture: its elements are texels in a format.
    pub fn is_typed(self) -> bool {
        !self.is_feedback() && self.coordinates() > 0
    }

    pub fn is_structured(self) -> bool {
        use ObjectKind::*;
        matches!(self, StructuredBuffer | AppendStructuredBuffer | ConsumeStructuredBuffer)
    }

    /// `ConstantBuffer<T>` or `TextureBuffer<T>`, which stand for their `T`.
    pub fn is_constants(self) -> bool {
        matches!(self, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer)
    }

    pub fn is_sampler(self) -> bool {
        matches!(self, ObjectKind::SamplerState | ObjectKind::SamplerComparisonState)
    }

    pub fn is_cube(self) -> bool {
        matches!(self, ObjectKind::TextureCube | ObjectKind::TextureCubeArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, ObjectKind::Texture2DMS | ObjectKind::Texture2DMSArray)
    }

    pub fn is_feedback(self) -> bool {
        matches!(self, ObjectKind::FeedbackTexture2D | ObjectKind::FeedbackTexture2DArray)
    }

    pub fn is_stream(self) -> bool {
        use ObjectKind::*;
        matches!(self, PointStream | LineStream | TriangleStream)
    }

    /// How many numbers name a texel, the array slice included; 0 for what has no texels.
    pub fn coordinates(self) -> usize {
        use ObjectKind::*;
        match self {
            Buffer | Texture1D => 1,
            Texture1DArray | Texture2D | Texture2DMS | FeedbackTexture2D => 2,
            Texture2DArray | Texture2DMSArray | Texture3D | TextureCube => 3,
            FeedbackTexture2DArray => 3,
            TextureCubeArray => 4,
            _ => 0,
        }
    }

    fn base_name(self) -> &'static str {
        match self {
            ObjectKind::Unsupported(unsupported) => unsupported.name,
            ObjectKind::Subobject(name) => name,
            ObjectKind::HitObject => "dx::HitObject",
            ObjectKind::HeapResource => "ResourceDescriptorHeap[]",
            ObjectKind::HeapSampler => "SamplerDescriptorHeap[]",
            _ => KINDS.iter().find(|&&(_, kind)| kind == self).map_or("", |&(name, _)| name),
        }
    }
}

impl Object {
    /// Read-only, and without an element.
    pub fn plain(kind: ObjectKind) -> Object {
        Object { kind, access: Access::ReadOnly, element: Type::Void, count: 0 }
    }

    pub fn is_writable(self) -> bool {
        self.access != Access::ReadOnly
    }

    /// The two arguments of a `RayQuery`: the flags of its rays, and its own.
    pub fn query_flags(self) -> (u32, u32) {
        (self.count & 0xFFFF, self.count >> 16)
    }

    pub fn node_flags(self) -> Option<NodeFlags> {
        let ObjectKind::Node(flags) = self.kind else { return None };
        Some(if self.is_writable() { flags | NodeFlags::WRITABLE } else { flags })
    }

    /// A node's input, or records for an output.
    pub fn is_node_records(self) -> bool {
        self.node_flags().is_some_and(|it| it.intersects(NodeFlags::INPUT | NodeFlags::DISPATCH))
    }

    /// The name without template arguments: `RWTexture2D`.
    pub fn name(self) -> String {
        let prefix = match self.access {
            Access::ReadWrite if !self.kind.is_always_writable() => "RW",
            Access::RasterizerOrdered => "RasterizerOrdered",
            _ => "",
        };
        format!("{prefix}{}", self.kind.base_name())
    }

    /// The letter of its registers.
    pub fn register_class(self) -> char {
        match self.kind {
            ObjectKind::ConstantBuffer => 'b',
            kind if kind.is_sampler() => 's',
            _ if self.is_writable() => 'u',
            _ => 't',
        }
    }
}
