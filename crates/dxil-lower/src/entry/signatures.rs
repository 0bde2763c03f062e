//! Checking the elements of an entry's signatures, and giving them registers.
use dxil_spec::{
    ElementType, Interpolation, Interpretation, SemanticKind, SignatureElement, SignaturePoint,
    Signatures, Stage, StageProperties, TessellatorDomain,
};
use rustc_hash::FxHashSet;

use crate::Config;

type Result<T> = std::result::Result<T, String>;

const MAX_ROWS: usize = 32;
const MAX_GEOMETRY_SCALARS: u32 = 1024;

/// The points of a stage's inputs, outputs and patch constants.
fn points(stage: Stage) -> [Option<SignaturePoint>; 3] {
    use SignaturePoint::*;
    match stage {
        Stage::Vertex => [Some(VertexIn), Some(VertexOut), None],
        Stage::Pixel => [Some(PixelIn), Some(PixelOut), None],
        Stage::Geometry => [Some(GeometryVertexIn), Some(GeometryOut), None],
        Stage::Hull => {
            [Some(HullControlPointIn), Some(HullControlPointOut), Some(PatchConstantOut)]
        }
        Stage::Domain => [Some(DomainControlPointIn), Some(DomainOut), Some(DomainIn)],
        Stage::Mesh => [None, Some(MeshVertexOut), Some(MeshPrimitiveOut)],
        _ => [None; 3],
    }
}

pub(super) fn lay_out(
    signatures: &mut Signatures,
    properties: &StageProperties,
    config: &Config,
) -> Result<()> {
    let (stage, Signatures { inputs, outputs, patch_constants }) =
        (properties.stage(), &mut *signatures);
    for (list, point) in [inputs, outputs, patch_constants].into_iter().zip(points(stage)) {
        match point {
            Some(point) => complete(list, point, config)?,
            None if list.is_empty() => {}
            None => return Err(format!("a {stage} shader cannot have this signature")),
        }
    }
    check_stage(signatures, properties)
}

fn complete(
    elements: &mut [SignatureElement],
    point: SignaturePoint,
    config: &Config,
) -> Result<()> {
    let mut seen = FxHashSet::default();
    for element in elements.iter_mut() {
        let name = element.name.to_uppercase();
        if let Some(index) =
            element.indices.iter().find(|&&it| !seen.insert((name.clone(), it, element.stream)))
        {
            return Err(format!("the semantic {}{index} is used twice", element.name));
        }
        interpret(element, point, config)
            .map_err(|problem| format!("the semantic {} {problem}", element.name))?;
    }
    pack(elements, point, config)
}

fn pack(elements: &mut [SignatureElement], point: SignaturePoint, config: &Config) -> Result<()> {
    let pack =
        if config.pack_optimized { SignaturePoint::pack_optimized } else { SignaturePoint::pack };
    pack(point, elements, config.has_native_low_precision()).map_err(|it| it.to_string())
}

/// A pixel shader's view id may arrive as one more input.
pub(super) fn check_room_for_view_id(inputs: &[SignatureElement], config: &Config) -> Result<()> {
    let Some(last) = inputs.last() else { return Ok(()) };
    let view_id = SignatureElement {
        name: SemanticKind::ViewId.name().into(),
        kind: SemanticKind::PrimitiveId,
        indices: vec![0],
        element: ElementType::U32,
        interpolation: Interpolation::Constant,
        columns: 1,
        ..last.clone()
    };
    pack(&mut [inputs, &[view_id]].concat(), SignaturePoint::PixelIn, config)
}

/// Settles an element's kind and interpolation, and checks it by itself.
fn interpret(element: &mut SignatureElement, point: SignaturePoint, config: &Config) -> Result<()> {
    use SignaturePoint as P;
    let kind = SemanticKind::of_semantic(&element.name).ok_or("is no system value")?;
    // A geometry shader's own parameters share a signature with its vertices.
    let shadow = || {
        P::GeometryIn.interpret(kind, config.target.model).filter(|_| point == P::GeometryVertexIn)
    };
    element.kind = match point.interpret(kind, config.target.model).or_else(shadow) {
        None | Some(Interpretation::NotInSignature) => {
            return Err("is not allowed in this signature".into());
        }
        Some(Interpretation::Arbitrary) => SemanticKind::Arbitrary,
        Some(_) => kind,
    };
    if matches!(point, P::VertexIn | P::PixelOut | P::PatchConstantOut | P::DomainIn) {
        element.interpolation = Interpolation::Undefined;
    }
    if !(1..=64).contains(&element.name.len()) {
        Err("must have from 1 to 64 characters".into())
    } else if element.indices.len() > MAX_ROWS {
        Err(format!("has more than {MAX_ROWS} rows"))
    } else if element.element.bits() == 64 || element.element >= ElementType::PackedS8x32 {
        Err(format!("cannot have the type {}", element.element))
    } else if element.stream != 0 && point != P::GeometryOut {
        Err("has a stream, which only a geometry shader's outputs can".into())
    } else if !is_float(element) && element.interpolation > Interpolation::Constant {
        Err("is an integer, so it cannot be interpolated".into())
    } else {
        check_system_value(element)
    }
}

fn is_float(element: &SignatureElement) -> bool {
    element.element >= ElementType::F16
}

fn check_system_value(element: &SignatureElement) -> Result<()> {
    use ElementType as E;
    use SemanticKind as K;
    let (kind, columns, is_float) = (element.kind, element.columns, is_float(element));
    let (fits, wanted) = match kind {
        K::Arbitrary => return Ok(()),
        K::Target => (true, ""),
        K::Position => (is_float && columns == 4, "a float4"),
        K::Barycentrics => (
            is_float && columns == 3 && element.interpolation > Interpolation::Constant,
            "an interpolated float3",
        ),
        K::ClipDistance | K::CullDistance => (is_float, "made of floats"),
        K::TessFactor | K::InsideTessFactor => (is_float && columns == 1, "made of floats"),
        _ if kind.is_depth() => (is_float && columns == 1, "a float"),
        K::IsFrontFace => {
            (matches!(element.element, E::U32 | E::I32) && columns == 1, "a bool or a uint")
        }
        K::CullPrimitive => (element.element == E::I1 && columns == 1, "a bool"),
        K::Coverage => (element.element == E::U32 && columns == 1, "a uint"),
        _ => (matches!(element.element, E::U32 | E::U16) && columns == 1, "a uint"),
    };
    let (last_index, may_have_rows) = match kind {
        K::ClipDistance | K::CullDistance => (u32::MAX, true),
        K::TessFactor | K::InsideTessFactor => (0, true),
        K::Target => (7, false),
        K::Barycentrics => (1, false),
        _ => (0, false),
    };
    if !fits {
        Err(format!("must be {wanted}"))
    } else if element.indices[0] > last_index {
        Err(format!("can have an index of at most {last_index}"))
    } else if element.rows() > 1 && !may_have_rows {
        Err("cannot have several rows".into())
    } else {
        Ok(())
    }
}

fn check_stage(signatures: &Signatures, properties: &StageProperties) -> Result<()> {
    let Signatures { inputs, outputs, patch_constants } = signatures;
    match *properties {
        StageProperties::Pixel { .. } => check_pixel(inputs, outputs),
        StageProperties::Mesh { max_vertices, max_primitives, payload_bytes, .. } => {
            check_mesh([(outputs, max_vertices), (patch_constants, max_primitives)], payload_bytes)
        }
        StageProperties::Geometry { max_vertices, stream_mask, .. } => {
            let scalars = max_vertices
                * outputs.iter().map(|it| it.rows() * u32::from(it.columns)).sum::<u32>();
            if let Some(stray) = outputs.iter().find(|it| stream_mask & 1 << it.stream == 0) {
                Err(format!(
                    "the semantic {} is in a stream that \"hlsl.streams\" lacks",
                    stray.name
                ))
            } else if scalars > MAX_GEOMETRY_SCALARS {
                Err(format!(
                    "the geometry shader can output {scalars} scalars, and at most {MAX_GEOMETRY_SCALARS} are allowed"
                ))
            } else {
                Ok(())
            }
        }
        StageProperties::Hull { input_control_points: 0, .. } if !inputs.is_empty() => {
            Err("a hull shader with inputs needs input control points".into())
        }
        StageProperties::Hull { domain, .. } => check_factors(patch_constants, domain, true),
        StageProperties::Domain { domain, .. } => check_factors(patch_constants, domain, false),
        _ => Ok(()),
    }
}

/// Each signature comes with the number of its vertices or primitives.
fn check_mesh(outputs: [(&Vec<SignatureElement>, u32); 2], payload_bytes: u32) -> Result<()> {
    const MAX_OUTPUT_BYTES: u32 = 32 << 10;
    const MAX_BYTES_WITH_PAYLOAD: u32 = 47 << 10;
    let (mut rows, mut bytes) = (0, 0);
    for (elements, count) in outputs {
        rows +=
            elements.iter().filter_map(|it| Some(it.location?.row + it.rows())).max().unwrap_or(0);
        bytes += count.next_multiple_of(32)
            * elements.iter().map(|it| 4 * it.rows() * u32::from(it.columns)).sum::<u32>();
    }
    if let Some(smooth) = outputs[1].0.iter().find(|it| it.interpolation > Interpolation::Constant)
    {
        Err(format!(
            "the semantic {} belongs to a primitive, so it cannot be interpolated",
            smooth.name
        ))
    } else if rows as usize > MAX_ROWS {
        Err(format!(
            "a mesh shader's vertex and primitive take {rows} rows, and at most {MAX_ROWS} are allowed"
        ))
    } else if bytes > MAX_OUTPUT_BYTES {
        Err(format!(
            "a mesh shader's outputs take {bytes} bytes, and at most {MAX_OUTPUT_BYTES} are allowed"
        ))
    } else if bytes + payload_bytes > MAX_BYTES_WITH_PAYLOAD {
        let total = bytes + payload_bytes;
        Err(format!(
            "a mesh shader's outputs and payload take {total} bytes, and at most {MAX_BYTES_WITH_PAYLOAD} are allowed"
        ))
    } else {
        Ok(())
    }
}

fn check_pixel(inputs: &[SignatureElement], outputs: &[SignatureElement]) -> Result<()> {
    use Interpolation as I;
    let of_kind = |kind| inputs.iter().filter(move |it| it.kind == kind);
    let depths: Vec<_> = outputs.iter().map(|it| it.kind).filter(|it| it.is_depth()).collect();
    let per_sample = inputs
        .iter()
        .any(|it| it.kind == SemanticKind::SampleIndex || it.interpolation.is_per_sample());
    let is_conservative = depths.first().is_some_and(|&it| it != SemanticKind::Depth);
    let off_centroid = |it: &SignatureElement| {
        !matches!(it.interpolation, I::Undefined | I::LinearNoPerspectiveCentroid)
    };
    let has_perspective = |it: &SignatureElement| {
        matches!(it.interpolation, I::Linear | I::LinearCentroid | I::LinearSample)
    };
    let perspectives: Vec<_> = of_kind(SemanticKind::Barycentrics).map(has_perspective).collect();
    if depths.len() > 1 {
        Err("a pixel shader can output only one kind of depth".into())
    } else if is_conservative && !per_sample && of_kind(SemanticKind::Position).any(off_centroid) {
        Err("with a conservative depth, SV_Position must be `noperspective centroid` or `noperspective sample`".into())
    } else if matches!(perspectives[..], [one, other] if one == other) {
        Err("of two SV_Barycentrics, one must be `noperspective` and the other not".into())
    } else {
        Ok(())
    }
}

fn check_factors(
    elements: &[SignatureElement],
    domain: TessellatorDomain,
    are_required: bool,
) -> Result<()> {
    for (kind, wanted) in domain.factors() {
        let rows = elements.iter().find(|it| it.kind == kind).map_or(0, SignatureElement::rows);
        if rows != wanted && (rows != 0 || are_required) {
            return Err(format!("the {domain} domain needs {wanted} values of {kind}, not {rows}"));
        }
    }
    Ok(())
}
