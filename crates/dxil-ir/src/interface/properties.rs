//! The list of tags in which DXIL has an entry's [`StageProperties`].

use dxil_spec::{
    InputPrimitive, MeshTopology, OutputPrimitive, Partitioning, ShaderFlags, ShaderModel, Stage,
    StageProperties, StageProperties as P, TessellatorDomain, Topology, WaveSize,
};

use super::node;
use super::tags::{Tags, tagged};
use crate::{Constant, Md, Type};

pub const FLAGS: u32 = 0;
pub const GEOMETRY: u32 = 1;
pub const DOMAIN: u32 = 2;
pub const HULL: u32 = 3;
pub const THREADS: u32 = 4;
pub const PAYLOAD_BYTES: u32 = 6;
pub const ATTRIBUTE_BYTES: u32 = 7;
pub const STAGE: u32 = 8;
pub const MESH: u32 = 9;
pub const AMPLIFICATION: u32 = 10;
pub const WAVE_SIZE: u32 = 11;
pub const ROOT_SIGNATURE: u32 = 12;
pub const WAVE_SIZE_RANGE: u32 = 23;

/// All but [`STAGE`] and [`FLAGS`], which come first.
pub fn write(properties: &StageProperties, model: ShaderModel) -> Vec<Md> {
    let state = |tag, first: Option<Md>, numbers: &[u32], last: Option<Md>| {
        let fields = first.into_iter().chain(numbers.iter().copied().map(Md::i32)).chain(last);
        vec![Md::i32(tag), Md::tuple(fields)]
    };
    match *properties {
        P::Vertex | P::Pixel { .. } | P::RayGeneration | P::Intersection => Vec::new(),
        P::Compute { threads, wave_size } => {
            let (tag, count) =
                if model >= ShaderModel::V6_8 { (WAVE_SIZE_RANGE, 3) } else { (WAVE_SIZE, 1) };
            let wave_size = wave_size.map(|it| Md::numbers(it.numbers().into_iter().take(count)));
            tagged([(THREADS, Some(Md::numbers(threads))), (tag, wave_size)])
        }
        P::Geometry { input, max_vertices, stream_mask, topology, instances } => {
            let numbers = [input.number(), max_vertices, stream_mask, topology as u32, instances];
            state(GEOMETRY, None, &numbers, None)
        }
        P::Domain { domain, input_control_points } => {
            state(DOMAIN, None, &[domain as u32, input_control_points], None)
        }
        P::Hull {
            ref patch_constant_function,
            input_control_points: inputs,
            output_control_points: outputs,
            domain,
            partitioning,
            output,
            max_tess_factor,
        } => {
            let function = Constant::procedure(patch_constant_function.as_str().into());
            let numbers = [inputs, outputs, domain as u32, partitioning as u32, output as u32];
            let factor = Constant::from_bits(Type::F32, max_tess_factor.into());
            state(HULL, Some(Md::Value(function)), &numbers, Some(Md::Value(factor)))
        }
        P::Mesh { threads, max_vertices, max_primitives, topology, payload_bytes } => {
            let numbers = [max_vertices, max_primitives, topology as u32, payload_bytes];
            state(MESH, Some(Md::numbers(threads)), &numbers, None)
        }
        P::Amplification { threads, payload_bytes } => {
            state(AMPLIFICATION, Some(Md::numbers(threads)), &[payload_bytes], None)
        }
        P::AnyHit { .. } | P::ClosestHit { .. } | P::Miss { .. } | P::Callable { .. } => {
            let [payload, attributes] = properties.ray_sizes().map(|it| it.map(Md::i32));
            tagged([(PAYLOAD_BYTES, payload), (ATTRIBUTE_BYTES, attributes)])
        }
        P::Node(ref it) => node::write(it),
    }
}

pub fn flags(tags: &Tags) -> ShaderFlags {
    let bits = tags.get(FLAGS).and_then(|it| it.as_constant()?.as_int());
    ShaderFlags::from_bits_retain(bits.unwrap_or(0) as u64)
}

/// Of an entry with thread groups, whichever tag has them.
pub fn threads(tags: &Tags) -> Option<[u32; 3]> {
    let state = tags.node(MESH).or_else(|| tags.node(AMPLIFICATION));
    let list = state.map_or_else(|| tags.node(THREADS), |it| it.child(0))?;
    Some([list.number(0)?, list.number(1)?, list.number(2)?])
}

/// Of a library's entry, which has a [`STAGE`].
pub fn read(tags: &Tags) -> Option<StageProperties> {
    let stage = Stage::from_number(tags.number(STAGE)?)?;
    Some(match stage {
        Stage::Vertex => P::Vertex,
        Stage::Pixel => {
            P::Pixel { early_depth_stencil: flags(tags).contains(ShaderFlags::EARLY_DEPTH_STENCIL) }
        }
        Stage::Compute => {
            let wave_size = tags.numbers(WAVE_SIZE_RANGE).or(tags.numbers(WAVE_SIZE));
            P::Compute { threads: threads(tags)?, wave_size: wave_size.map(WaveSize::new) }
        }
        Stage::Geometry => {
            let [input, max_vertices, stream_mask, topology, instances] = tags.numbers(GEOMETRY)?;
            let input = InputPrimitive::all().find(|it| it.number() == input)?;
            let topology = Topology::from_number(topology)?;
            P::Geometry { input, max_vertices, stream_mask, topology, instances }
        }
        Stage::Domain => {
            let [domain, input_control_points] = tags.numbers(DOMAIN)?;
            P::Domain { domain: TessellatorDomain::from_number(domain)?, input_control_points }
        }
        Stage::Hull => {
            let [_, input_control_points, output_control_points, domain, partitioning, output] =
                tags.numbers(HULL)?;
            let node = tags.node(HULL)?;
            P::Hull {
                patch_constant_function: node.constant(0)?.as_global()?.to_string(),
                input_control_points,
                output_control_points,
                domain: TessellatorDomain::from_number(domain)?,
                partitioning: Partitioning::from_number(partitioning)?,
                output: OutputPrimitive::from_number(output)?,
                max_tess_factor: node.constant(6)?.as_bits()? as u32,
            }
        }
        Stage::Mesh => {
            let [_, max_vertices, max_primitives, topology, payload_bytes] = tags.numbers(MESH)?;
            let (threads, topology) = (threads(tags)?, MeshTopology::from_number(topology)?);
            P::Mesh { threads, max_vertices, max_primitives, topology, payload_bytes }
        }
        Stage::Amplification => {
            let payload_bytes = tags.node(AMPLIFICATION)?.number(1)?;
            P::Amplification { threads: threads(tags)?, payload_bytes }
        }
        Stage::RayGeneration
        | Stage::Intersection
        | Stage::AnyHit
        | Stage::ClosestHit
        | Stage::Miss
        | Stage::Callable => {
            let size = |tag| tags.number(tag).unwrap_or(0);
            P::for_rays(stage, size(PAYLOAD_BYTES), size(ATTRIBUTE_BYTES))?
        }
        Stage::Node => P::Node(Box::new(node::read(tags)?)),
        Stage::Library => return None,
    })
}
