//! The `PSV0` part: what the runtime checks when it builds a pipeline from the shader.

use dxil_spec::{
    Resource, ResourceClass, ResourceKind, SemanticKind, Shader, ShaderFlags, SignatureElement,
    Signatures, Stage, StageProperties as P, ValidatorVersion, WaveSize,
};

use super::signature::component_type;
use super::{Bytes, table_order};
use crate::{Part, PartName};

const STAGE_INFO_SIZE: usize = 16;
const ELEMENT_SIZE: usize = 16;
const STREAMS: usize = 4;

/// The `PSV0` part, in the layout of the shader's validator version.
pub fn pipeline_state(shader: &Shader) -> Part {
    let validator = shader.validator;
    let mut elements = Elements::of(&shader.entry.signatures, validator);
    let entry_name =
        if validator.at_least(1, 8) { elements.add_string(&shader.entry.name) } else { 0 };
    let rows = Rows::of(&shader.entry.signatures);

    let mut out = Bytes::default();
    let info = runtime_info(shader, &rows, entry_name);
    out.size(info.len()).raw(&info.finish());
    write_resources(&mut out, &shader.resources, validator);
    if validator.at_least(1, 1) {
        elements.write(&mut out);
        write_dependencies(&mut out, shader, &rows);
    }
    out.into_part(PartName::PIPELINE_STATE)
}

/// How many registers each signature spans.
struct Rows {
    input: usize,
    outputs: [usize; STREAMS],
    patch_constant: usize,
}

impl Rows {
    fn of(signatures: &Signatures) -> Self {
        let span = |elements: &[SignatureElement], stream: usize| {
            let in_stream = elements.iter().filter(|it| usize::from(it.stream) == stream);
            let ends = in_stream.filter_map(|it| Some(it.location?.row + it.rows()));
            ends.max().unwrap_or(0) as usize
        };
        Self {
            input: span(&signatures.inputs, 0),
            outputs: std::array::from_fn(|stream| span(&signatures.outputs, stream)),
            patch_constant: span(&signatures.patch_constants, 0),
        }
    }
}

/// Each version only adds fields, so this writes the newest and cuts it to size.
fn runtime_info(shader: &Shader, rows: &Rows, entry_name: usize) -> Bytes {
    let (properties, signatures) = (&shader.entry.properties, &shader.entry.signatures);
    let mut out = stage_info(shader);
    out.words(&properties.wave_size().map_or([0, u32::MAX], WaveSize::bounds));

    out.u8(properties.stage() as u8).u8(shader.flags.contains(ShaderFlags::VIEW_ID).into());
    match *properties {
        P::Geometry { max_vertices, .. } => out.u16(max_vertices as u16),
        P::Mesh { topology, .. } => out.u8(rows.patch_constant as u8).u8(topology as u8),
        _ => out.u8(rows.patch_constant as u8).u8(0),
    };
    for elements in [&signatures.inputs, &signatures.outputs, &signatures.patch_constants] {
        out.u8(elements.len() as u8);
    }
    out.u8(rows.input as u8).raw(&rows.outputs.map(|rows| rows as u8));

    out.words(&properties.threads().unwrap_or_default());
    out.size(entry_name);
    out.u32(properties.threads().map_or(0, |_| shader.group_shared_bytes));

    let sizes = [(10, 56), (8, 52), (6, 48), (1, 36)];
    let size = sizes.into_iter().find(|&(minor, _)| shader.validator.at_least(1, minor));
    out.resize(size.map_or(24, |(_, size)| size));
    out
}

fn stage_info(shader: &Shader) -> Bytes {
    let Signatures { inputs, outputs, .. } = &shader.entry.signatures;
    let writes_position = u32::from(outputs.iter().any(|it| it.kind == SemanticKind::Position));
    let mut out = Bytes::default();
    match shader.entry.properties {
        P::Vertex => out.u32(writes_position),
        P::Hull { input_control_points, output_control_points, domain, output, .. } => {
            out.words(&[input_control_points, output_control_points, domain as u32, output as u32])
        }
        P::Domain { domain, input_control_points } => {
            out.words(&[input_control_points, writes_position, domain as u32])
        }
        P::Geometry { input, topology, stream_mask, .. } => {
            out.words(&[input.number(), topology as u32, stream_mask.max(1), writes_position])
        }
        P::Pixel { .. } => out
            .u8(outputs.iter().any(|it| it.kind.is_depth()).into())
            .u8(inputs.iter().any(SignatureElement::is_per_sample).into()),
        P::Mesh { max_vertices, max_primitives, payload_bytes, .. } => out
            .words(&[shader.group_shared_bytes, 0, payload_bytes])
            .u16(max_vertices as u16)
            .u16(max_primitives as u16),
        P::Amplification { payload_bytes, .. } => out.u32(payload_bytes),
        P::Compute { .. } => &mut out,
        // Only libraries have these.
        P::RayGeneration | P::Intersection | P::AnyHit { .. } | P::ClosestHit { .. } => &mut out,
        P::Miss { .. } | P::Callable { .. } | P::Node(_) => &mut out,
    }
    .resize(STAGE_INFO_SIZE);
    out
}

fn write_resources(out: &mut Bytes, resources: &[Resource], validator: ValidatorVersion) {
    let fields = if validator.at_least(1, 6) { 6 } else { 4 };
    out.size(resources.len());
    if !resources.is_empty() {
        out.size(4 * fields);
    }
    for resource in table_order(resources).into_iter().map(|index| &resources[index]) {
        let Resource { binding, ty, used_by_atomic64, .. } = *resource;
        let record = [
            binding_type(resource),
            binding.space,
            binding.lower,
            binding.upper(),
            ty.kind as u32,
            used_by_atomic64.into(),
        ];
        out.words(&record[..fields]);
    }
}

fn binding_type(resource: &Resource) -> u32 {
    let shape = match resource.ty.kind {
        ResourceKind::StructuredBuffer if resource.ty.has_counter => 3,
        ResourceKind::StructuredBuffer => 2,
        ResourceKind::RawBuffer | ResourceKind::AccelerationStructure => 1,
        _ => 0,
    };
    match resource.ty.class {
        ResourceClass::Sampler => 1,
        ResourceClass::Cbv => 2,
        ResourceClass::Srv => 3 + shape,
        ResourceClass::Uav => 6 + shape,
    }
}

/// The signature elements, with the tables of names and semantic indices that they point into.
#[derive(Default)]
struct Elements {
    strings: Bytes,
    indices: Vec<u32>,
    records: Bytes,
}

impl Elements {
    fn of(signatures: &Signatures, validator: ValidatorVersion) -> Self {
        let mut elements = Self::default();
        elements.add_string("");
        let Signatures { inputs, outputs, patch_constants } = signatures;
        for element in inputs.iter().chain(outputs).chain(patch_constants) {
            elements.add(element, validator);
        }
        elements
    }

    /// Equal strings are stored again, as DXC does.
    fn add_string(&mut self, text: &str) -> usize {
        let offset = self.strings.len();
        self.strings.c_string(text);
        offset
    }

    fn add_indices(&mut self, run: &[u32]) -> usize {
        let known = (0..self.indices.len()).find(|&at| self.indices[at..].starts_with(run));
        known.unwrap_or_else(|| {
            self.indices.extend(run);
            self.indices.len() - run.len()
        })
    }

    fn add(&mut self, element: &SignatureElement, validator: ValidatorVersion) {
        const ALLOCATED: u8 = 0x40;
        let is_named = element.kind == SemanticKind::Arbitrary && !element.name.is_empty();
        let name = if is_named { self.add_string(&element.name) } else { 0 };
        let indices = self.add_indices(&element.indices);
        let (row, placement) =
            element.location.map_or((0, 0), |at| (at.row as u8, ALLOCATED | at.column << 4));
        self.records.size(name).size(indices).raw(&[
            element.rows() as u8,
            row,
            element.columns | placement,
            element.kind as u8,
            component_type(element.element, validator),
            element.interpolation as u8,
            element.dynamic_mask | element.stream << 4,
            0,
        ]);
    }

    fn write(mut self, out: &mut Bytes) {
        self.strings.align();
        out.size(self.strings.len()).raw(&self.strings.finish());
        out.size(self.indices.len()).words(&self.indices);
        if self.records.len() > 0 {
            out.size(ELEMENT_SIZE).raw(&self.records.finish());
        }
    }
}

/// Restates `!dx.viewIdState`, which counts components, in whole registers and with all view id
/// masks ahead of all tables. What the metadata doesn't say is zero.
fn write_dependencies(out: &mut Bytes, shader: &Shader, rows: &Rows) {
    let stage = shader.target().stage;
    let uses_view_id = shader.flags.contains(ShaderFlags::VIEW_ID);
    let mut state = shader.view_id_state.iter().copied();
    let (mut masks, mut tables) = (Bytes::default(), Bytes::default());
    let next_count = |state: &mut dyn Iterator<Item = u32>| state.next().unwrap_or(0) as usize;
    let mut copy = |state: &mut dyn Iterator<Item = u32>, from: (usize, usize), to_rows, masked| {
        let (from_components, from_rows) = from;
        let mask_words = usize::div_ceil(to_rows, 8);
        let mut append = |out: &mut Bytes, given: usize, wanted: usize| {
            let end = out.len() + 4 * wanted;
            out.words(&state.take(given).collect::<Vec<_>>()).resize(end);
        };
        if masked {
            append(&mut masks, mask_words, mask_words);
        }
        append(&mut tables, from_components * mask_words, 4 * from_rows * mask_words);
    };

    let input = (next_count(&mut state), rows.input);
    let streams = if stage == Stage::Geometry { STREAMS } else { 1 };
    for &output_rows in &rows.outputs[..streams] {
        next_count(&mut state);
        copy(&mut state, input, output_rows, uses_view_id);
    }
    let patch_constant = (next_count(&mut state), rows.patch_constant);
    match stage {
        Stage::Hull | Stage::Mesh => copy(&mut state, input, rows.patch_constant, uses_view_id),
        Stage::Domain => copy(&mut state, patch_constant, rows.outputs[0], false),
        _ => {}
    }
    out.raw(&masks.finish()).raw(&tables.finish());
}
