//! Signatures: the values that pass between stages, and the semantics that name them.

mod grid;
mod packing;
mod point;

pub use packing::DoesNotFit;
pub use point::{Interpretation, SignaturePoint};

use crate::ElementType;

numbered! {
    /// The meaning of a semantic, numbered as in metadata.
    pub enum SemanticKind {
        Arbitrary = 0 "Arbitrary",
        VertexId = 1 "SV_VertexID",
        InstanceId = 2 "SV_InstanceID",
        Position = 3 "SV_Position",
        RenderTargetArrayIndex = 4 "SV_RenderTargetArrayIndex",
        ViewportArrayIndex = 5 "SV_ViewportArrayIndex",
        ClipDistance = 6 "SV_ClipDistance",
        CullDistance = 7 "SV_CullDistance",
        OutputControlPointId = 8 "SV_OutputControlPointID",
        DomainLocation = 9 "SV_DomainLocation",
        PrimitiveId = 10 "SV_PrimitiveID",
        GsInstanceId = 11 "SV_GSInstanceID",
        SampleIndex = 12 "SV_SampleIndex",
        IsFrontFace = 13 "SV_IsFrontFace",
        Coverage = 14 "SV_Coverage",
        InnerCoverage = 15 "SV_InnerCoverage",
        Target = 16 "SV_Target",
        Depth = 17 "SV_Depth",
        DepthLessEqual = 18 "SV_DepthLessEqual",
        DepthGreaterEqual = 19 "SV_DepthGreaterEqual",
        StencilRef = 20 "SV_StencilRef",
        DispatchThreadId = 21 "SV_DispatchThreadID",
        GroupId = 22 "SV_GroupID",
        GroupIndex = 23 "SV_GroupIndex",
        GroupThreadId = 24 "SV_GroupThreadID",
        TessFactor = 25 "SV_TessFactor",
        InsideTessFactor = 26 "SV_InsideTessFactor",
        ViewId = 27 "SV_ViewID",
        Barycentrics = 28 "SV_Barycentrics",
        ShadingRate = 29 "SV_ShadingRate",
        CullPrimitive = 30 "SV_CullPrimitive",
        StartVertexLocation = 31 "SV_StartVertexLocation",
        StartInstanceLocation = 32 "SV_StartInstanceLocation",
    }
}

impl SemanticKind {
    /// The kind of a semantic name without its index; `None` for an unknown `SV_` name.
    pub fn of_semantic(name: &str) -> Option<Self> {
        let is_system = name.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_"));
        if is_system { Self::from_name(name) } else { Some(Self::Arbitrary) }
    }

    pub fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthLessEqual | Self::DepthGreaterEqual)
    }
}

numbered! {
    pub enum Interpolation {
        Undefined = 0 "undefined",
        Constant = 1 "nointerpolation",
        Linear = 2 "linear",
        LinearCentroid = 3 "centroid",
        LinearNoPerspective = 4 "noperspective",
        LinearNoPerspectiveCentroid = 5 "noperspective centroid",
        LinearSample = 6 "sample",
        LinearNoPerspectiveSample = 7 "noperspective sample",
    }
}

impl Interpolation {
    pub fn is_per_sample(self) -> bool {
        matches!(self, Self::LinearSample | Self::LinearNoPerspectiveSample)
    }
}

/// Where an element starts in the grid of four-component registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub row: u32,
    pub column: u8,
}

/// One element of a signature. Its id is its position in the list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignatureElement {
    /// The semantic without its index.
    pub name: String,
    /// [`SemanticKind::Arbitrary`] also for a system value that is plain data at this point.
    pub kind: SemanticKind,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    pub element: ElementType,
    pub interpolation: Interpolation,
    pub columns: u8,
    /// `None` for what takes no register, such as `SV_Depth`.
    pub location: Option<Location>,
    pub stream: u8,
    /// A bit for each column that is read (of an input) or written, counted from the element's first.
    pub usage_mask: u8,
    /// Likewise, for each column whose row is chosen at run time.
    pub dynamic_mask: u8,
}

impl SignatureElement {
    /// Whether a pixel shader with this input runs for each sample.
    pub fn is_per_sample(&self) -> bool {
        self.interpolation.is_per_sample() || self.kind == SemanticKind::SampleIndex
    }

    pub fn rows(&self) -> u32 {
        self.indices.len() as u32
    }

    /// Moves a mask that counts from the element's first column to where the element lies.
    pub fn placed(&self, mask: u8) -> u8 {
        (mask << self.location.map_or(0, |location| location.column & 3)) & 0xF
    }

    /// A bit for each column of its registers that the element occupies.
    pub fn mask(&self) -> u8 {
        self.placed((1 << self.columns.min(4)) - 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signatures {
    pub inputs: Vec<SignatureElement>,
    pub outputs: Vec<SignatureElement>,
    /// The patch constants of a hull or domain shader, or the primitives of a mesh shader.
    pub patch_constants: Vec<SignatureElement>,
}
