//! What only a shader has: signatures, its stage's properties, and counts of instructions.

use dxil_ir::Module;
use dxil_ir::interface::properties;
use dxil_spec::{
    ElementType, SemanticKind, ShaderFlags, SignatureElement, Stage, TessellatorDomain,
};

use super::REQUIRES_EARLY_DEPTH_STENCIL;
use crate::Result;
use crate::metadata::Metadata;

/// What a stage lacks is 0 or empty. Primitives, topologies and the like have Direct3D's numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    /// Or a mesh shader's outputs for each primitive.
    pub patch_constants: Vec<Parameter>,
    pub threads: [u32; 3],
    /// The `D3D_SHADER_REQUIRES_*` bits.
    pub required_features: u64,
    pub input_primitive: u32,
    pub output_topology: u32,
    pub max_output_vertices: u32,
    pub instances: u32,
    /// A hull shader's outputs, or a domain shader's inputs.
    pub control_points: u32,
    pub tessellator_output: u32,
    pub partitioning: u32,
    pub domain: u32,
    pub statistics: Statistics,
}

/// One row of a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// A system value's is in capitals.
    pub semantic: String,
    pub semantic_index: u32,
    /// `u32::MAX` for what takes none, such as `SV_Depth`.
    pub register: u32,
    /// `D3D_NAME`.
    pub system_value: u32,
    /// `D3D_REGISTER_COMPONENT_TYPE`: 1 for `uint`, 2 for `int`, 3 for `float`.
    pub component_type: u32,
    /// The columns of the register that it takes.
    pub mask: u8,
    /// The columns that an input reads, or that an output never writes.
    pub read_write_mask: u8,
    pub stream: u32,
    /// `D3D_MIN_PRECISION`.
    pub minimum_precision: u32,
}

/// How many instructions of each kind the code has, if its compiler counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    pub instructions: u32,
    pub array_bytes: u32,
    pub array_accesses: u32,
    pub branches: u32,
    pub floats: u32,
    pub ints: u32,
    pub uints: u32,
    pub samples: u32,
    pub loads: u32,
    pub comparisons: u32,
    pub biased_samples: u32,
    pub gradient_samples: u32,
    pub stores: u32,
    pub cuts: u32,
    pub emits: u32,
    pub barriers: u32,
    pub atomics: u32,
}

pub(super) fn early_depth_stencil(flags: ShaderFlags) -> u64 {
    if flags.contains(ShaderFlags::EARLY_DEPTH_STENCIL) { REQUIRES_EARLY_DEPTH_STENCIL } else { 0 }
}

pub(super) fn read(module: &Module, metadata: &Metadata) -> Result<Shader> {
    const PATCH_OF_NO_POINTS: u32 = 7;
    let (entry, flags) = (&metadata.entries[0], metadata.flags());
    let features = flags.features().0 & !REQUIRES_EARLY_DEPTH_STENCIL;
    let mut it = Shader {
        required_features: features | early_depth_stencil(flags),
        statistics: statistics(module),
        ..Shader::default()
    };
    let tags = &entry.properties;
    match metadata.stage {
        Stage::Compute | Stage::Mesh | Stage::Amplification => {
            it.threads = properties::threads(tags).unwrap_or_default()
        }
        Stage::Geometry => {
            [it.input_primitive, it.max_output_vertices, _, it.output_topology, it.instances] =
                tags.numbers(properties::GEOMETRY).unwrap_or_default();
        }
        Stage::Domain => {
            [it.domain, it.control_points] = tags.numbers(properties::DOMAIN).unwrap_or_default();
        }
        Stage::Hull => {
            let inputs;
            [_, inputs, it.control_points, it.domain, it.partitioning, it.tessellator_output] =
                tags.numbers(properties::HULL).unwrap_or_default();
            it.input_primitive = inputs.wrapping_add(PATCH_OF_NO_POINTS);
        }
        _ => {}
    }

    let signatures = entry.signatures()?;
    let (domain, knows_usage) =
        (TessellatorDomain::from_number(it.domain), metadata.validator.at_least(1, 5));
    let rows = |elements: &[SignatureElement], is_input| {
        elements.iter().flat_map(|it| parameters(it, is_input, knows_usage, domain)).collect()
    };
    it.inputs = rows(&signatures.inputs, true);
    it.outputs = rows(&signatures.outputs, false);
    // DXC counts them as outputs even in a domain shader.
    it.patch_constants = rows(&signatures.patch_constants, false);
    Ok(it)
}

fn parameters(
    element: &SignatureElement,
    is_input: bool,
    knows_usage: bool,
    domain: Option<TessellatorDomain>,
) -> impl Iterator<Item = Parameter> {
    use ElementType as E;
    let used = if knows_usage { element.placed(element.usage_mask) } else { element.mask() };
    let (component_type, minimum_precision) = match element.element {
        E::I1 | E::U32 => (1, 0),
        E::U16 => (1, 5),
        E::I32 => (2, 0),
        E::I16 => (2, 4),
        E::F32 => (3, 0),
        E::F16 => (3, 1),
        _ => (0, 0),
    };
    let kind = element.kind;
    let first = element.location.map_or(u32::MAX, |it| it.row);
    (0..).zip(&element.indices).map(move |(row, &semantic_index)| Parameter {
        semantic: match kind {
            SemanticKind::Arbitrary => element.name.clone(),
            _ => element.name.to_ascii_uppercase(),
        },
        semantic_index,
        register: first.wrapping_add(row),
        // Both factors of an isoline are reported as its second.
        system_value: dxil_container::write::system_value(kind, domain, 1),
        component_type,
        mask: element.mask(),
        read_write_mask: if is_input { used } else { used ^ 0xF },
        stream: element.stream.into(),
        minimum_precision,
    })
}

fn statistics(module: &Module) -> Statistics {
    let mut it = Statistics::default();
    let Some(node) = module.nodes("dx.counters").first() else { return it };
    for at in (0..node.len()).step_by(2) {
        let counter = match node.str(at).unwrap_or("") {
            "insts" => &mut it.instructions,
            "array_local_bytes" | "array_static_bytes" | "array_tgsm_bytes" => &mut it.array_bytes,
            "array_local_ldst" | "array_static_ldst" | "array_tgsm_ldst" => &mut it.array_accesses,
            "branches" => &mut it.branches,
            "floats" => &mut it.floats,
            "ints" => &mut it.ints,
            "uints" => &mut it.uints,
            "tex_norm" => &mut it.samples,
            "tex_load" => &mut it.loads,
            "tex_cmp" => &mut it.comparisons,
            "tex_bias" => &mut it.biased_samples,
            "tex_grad" => &mut it.gradient_samples,
            "tex_store" => &mut it.stores,
            "gs_cut" => &mut it.cuts,
            "gs_emit" => &mut it.emits,
            "barrier" => &mut it.barriers,
            "atomic" => &mut it.atomics,
            _ => continue,
        };
        *counter = counter.wrapping_add(node.number(at + 1).unwrap_or(0));
    }
    it
}
