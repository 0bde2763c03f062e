//! What each semantic means at each place where values enter or leave a shader.

use super::SemanticKind;
use crate::ShaderModel;

/// A place where values enter or leave a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SignaturePoint {
    VertexIn,
    VertexOut,
    /// The parameters of a patch constant function, other than patches.
    PatchConstantIn,
    /// The parameters of a hull shader, other than its patch.
    HullIn,
    HullControlPointIn,
    HullControlPointOut,
    PatchConstantOut,
    /// The parameters of a domain shader, other than its patch: the patch constants.
    DomainIn,
    DomainControlPointIn,
    DomainOut,
    GeometryVertexIn,
    /// The parameters of a geometry shader, other than its vertices and streams.
    GeometryIn,
    GeometryOut,
    PixelIn,
    PixelOut,
    ComputeIn,
    MeshIn,
    MeshVertexOut,
    MeshPrimitiveOut,
    AmplificationIn,
}

/// How a semantic is treated at one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpretation {
    /// Plain data, whatever its name.
    Arbitrary,
    SystemValue,
    /// Made by the hardware, and packed after everything else in its row.
    Generated,
    ClipCull,
    TessFactor,
    /// In the row that its semantic index names.
    Target,
    /// In the signature, but in no register.
    NotPacked,
    /// In the signature and in no register, and read through an op of its own.
    Shadow,
    /// Read through an op of its own only.
    NotInSignature,
}

impl SignaturePoint {
    /// `None` where the semantic is not allowed.
    pub fn interpret(self, kind: SemanticKind, model: ShaderModel) -> Option<Interpretation> {
        use Interpretation as I;
        use SemanticKind as K;
        use SignaturePoint::*;

        let first_model = match kind {
            K::ViewId | K::Barycentrics => ShaderModel::V6_1,
            K::ShadingRate => ShaderModel::V6_4,
            K::StartVertexLocation | K::StartInstanceLocation => ShaderModel::V6_8,
            _ => ShaderModel::V6_0,
        };
        if model < first_model {
            return None;
        }
        let between_stages = matches!(
            self,
            VertexOut
                | HullControlPointIn
                | HullControlPointOut
                | DomainControlPointIn
                | DomainOut
                | GeometryVertexIn
                | GeometryOut
                | PixelIn
        );
        let only_data = matches!(self, VertexIn | PatchConstantOut | DomainIn);
        let layer = matches!(kind, K::RenderTargetArrayIndex | K::ViewportArrayIndex);
        let distance = matches!(kind, K::ClipDistance | K::CullDistance);
        Some(match (kind, self) {
            (K::Arbitrary, MeshVertexOut | MeshPrimitiveOut) => I::Arbitrary,
            (K::Arbitrary | K::InstanceId, _) if between_stages => I::Arbitrary,
            (K::Arbitrary | K::Position, _) if only_data => I::Arbitrary,
            _ if only_data && (layer || distance) => I::Arbitrary,
            _ if distance && (between_stages || self == MeshVertexOut) => I::ClipCull,
            _ if layer && (between_stages || self == MeshPrimitiveOut) => I::SystemValue,
            (K::Position | K::ShadingRate, _) if between_stages => I::SystemValue,
            (K::VertexId | K::InstanceId, VertexIn)
            | (K::Position, MeshVertexOut)
            | (K::PrimitiveId | K::ShadingRate, MeshPrimitiveOut) => I::SystemValue,
            (K::PrimitiveId | K::IsFrontFace, GeometryOut | PixelIn) => I::Generated,
            (K::PrimitiveId, GeometryIn) | (K::SampleIndex, PixelIn) => I::Shadow,
            (K::TessFactor | K::InsideTessFactor, PatchConstantOut | DomainIn) => I::TessFactor,
            (K::Target, PixelOut) => I::Target,
            (_, PixelOut) if kind.is_depth() => I::NotPacked,
            (K::Coverage | K::StencilRef, PixelOut)
            | (K::Barycentrics, PixelIn)
            | (K::CullPrimitive, MeshPrimitiveOut) => I::NotPacked,
            (K::OutputControlPointId, HullIn)
            | (K::DomainLocation, DomainIn)
            | (K::PrimitiveId | K::ViewId, PatchConstantIn | HullIn | DomainIn)
            | (K::ViewId, VertexIn | GeometryIn | PixelIn | MeshIn)
            | (K::GsInstanceId, GeometryIn)
            | (K::Coverage | K::InnerCoverage | K::CullPrimitive, PixelIn)
            | (K::StartVertexLocation | K::StartInstanceLocation, VertexIn)
            | (
                K::DispatchThreadId | K::GroupId | K::GroupIndex | K::GroupThreadId,
                ComputeIn | MeshIn | AmplificationIn,
            ) => I::NotInSignature,
            _ => return None,
        })
    }
}
