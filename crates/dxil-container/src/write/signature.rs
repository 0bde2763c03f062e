//! The `ISG1`, `OSG1` and `PSG1` parts: one record for each row of each element.

use dxil_spec::{
    ElementType, SemanticKind, Shader, ShaderFlags, SignatureElement, Stage, TessellatorDomain,
    ValidatorVersion,
};

use super::{Bytes, row_order};
use crate::{Part, PartName};

const HEADER_SIZE: usize = 8;
const RECORD_SIZE: usize = 32;

/// The `ISG1` part.
pub fn input_signature(shader: &Shader) -> Part {
    signature(shader, &shader.entry.signatures.inputs, true).into_part(PartName::INPUT_SIGNATURE)
}

/// The `OSG1` part.
pub fn output_signature(shader: &Shader) -> Part {
    signature(shader, &shader.entry.signatures.outputs, false).into_part(PartName::OUTPUT_SIGNATURE)
}

/// The `PSG1` part, if the shader has patch constants or per-primitive outputs.
pub fn patch_constant_signature(shader: &Shader) -> Option<Part> {
    let elements = &shader.entry.signatures.patch_constants;
    let is_input = shader.target().stage == Stage::Domain;
    (!elements.is_empty()).then(|| {
        signature(shader, elements, is_input).into_part(PartName::PATCH_CONSTANT_SIGNATURE)
    })
}

struct Row<'a> {
    element: &'a SignatureElement,
    /// Counted within the element.
    position: usize,
    register: u32,
    name_offset: usize,
}

fn signature(shader: &Shader, elements: &[SignatureElement], is_input: bool) -> Bytes {
    let is_compact = shader.validator.at_least(1, 7);
    let row_count = elements.iter().map(|element| element.indices.len()).sum::<usize>();
    let names_start = HEADER_SIZE + row_count * RECORD_SIZE;

    let mut names = Bytes::default();
    let mut stored: Vec<(&str, usize)> = Vec::new();
    let mut rows = Vec::with_capacity(row_count);
    for element in elements {
        let is_system = element.kind != SemanticKind::Arbitrary;
        let name = if is_system { element.kind.name() } else { &element.name };
        let shared = stored.iter().find(|(it, _)| *it == name && (is_compact || is_system));
        let name_offset = shared.map(|&(_, offset)| offset).unwrap_or_else(|| {
            let offset = names_start + names.len();
            names.c_string(name);
            stored.push((name, offset));
            offset
        });
        rows.extend((0..element.indices.len()).map(|position| {
            let register = element.location.map_or(u32::MAX, |at| at.row + position as u32);
            Row { element, position, register, name_offset }
        }));
    }
    row_order::sort_by_key(&mut rows, &|row: &Row| {
        (row.element.stream, row.register, row.name_offset)
    });

    let domain = shader.entry.properties.tessellator_domain();
    let is_native = shader.flags.contains(ShaderFlags::NATIVE_LOW_PRECISION);
    let mut out = Bytes::default();
    out.size(row_count).size(HEADER_SIZE);
    for Row { element, position, register, name_offset } in rows {
        out.u32(element.stream.into()).size(name_offset).u32(element.indices[position]);
        out.u32(system_value(element.kind, domain, position));
        out.u32(component_type(element.element, shader.validator).into()).u32(register);
        out.u8(element.mask()).u8(access_mask(element, is_input, shader.validator)).u16(0);
        out.u32(if is_native { 0 } else { minimum_precision(element.element) });
    }
    out.raw(&names.finish());
    if is_compact {
        out.align();
    }
    out
}

/// The columns that an input always reads, or that an output never writes.
fn access_mask(element: &SignatureElement, is_input: bool, validator: ValidatorVersion) -> u8 {
    match (validator.at_least(1, 5), is_input) {
        (true, true) => element.placed(element.usage_mask),
        (true, false) => element.placed(element.usage_mask) ^ 0xF,
        (false, true) => 0,
        (false, false) => !element.mask(),
    }
}

/// `D3D_NAME`, for the row at `position` in its element.
pub fn system_value(kind: SemanticKind, domain: Option<TessellatorDomain>, position: usize) -> u32 {
    use SemanticKind::*;
    use TessellatorDomain::*;
    match (kind, domain) {
        (Position, _) => 1,
        (ClipDistance, _) => 2,
        (CullDistance, _) => 3,
        (RenderTargetArrayIndex, _) => 4,
        (ViewportArrayIndex, _) => 5,
        (VertexId, _) => 6,
        (PrimitiveId, _) => 7,
        (InstanceId, _) => 8,
        (IsFrontFace, _) => 9,
        (SampleIndex, _) => 10,
        (TessFactor, Some(Quad)) => 11,
        (InsideTessFactor, Some(Quad)) => 12,
        (TessFactor, Some(Triangle)) => 13,
        (InsideTessFactor, Some(Triangle)) => 14,
        (TessFactor, Some(Isoline)) if position > 0 => 15,
        (TessFactor, Some(Isoline)) => 16,
        (Barycentrics, _) => 23,
        (ShadingRate, _) => 24,
        (CullPrimitive, _) => 25,
        (Target, _) => 64,
        (Depth, _) => 65,
        (Coverage, _) => 66,
        (DepthGreaterEqual, _) => 67,
        (DepthLessEqual, _) => 68,
        (StencilRef, _) => 69,
        (InnerCoverage, _) => 70,
        _ => 0,
    }
}

/// `D3D_REGISTER_COMPONENT_TYPE`.
pub(super) fn component_type(element: ElementType, validator: ValidatorVersion) -> u8 {
    match element {
        ElementType::I1 => validator.at_least(1, 5).into(),
        ElementType::U32 => 1,
        ElementType::I32 => 2,
        ElementType::F32 => 3,
        ElementType::U16 => 4,
        ElementType::I16 => 5,
        ElementType::F16 => 6,
        ElementType::U64 => 7,
        ElementType::I64 => 8,
        ElementType::F64 => 9,
        _ => 0,
    }
}

/// `D3D_MIN_PRECISION`.
fn minimum_precision(element: ElementType) -> u32 {
    match element {
        ElementType::F16 => 1,
        ElementType::I16 => 4,
        ElementType::U16 => 5,
        _ => 0,
    }
}
