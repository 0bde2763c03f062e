//! What a library's metadata says of an entry.

use dxil_container::read::Container;
use dxil_container::{Part, PartName, Signing};
use dxil_ir::{ConstKind, Md, MdNode, interface};
use dxil_reflect::metadata::{EntryRecord, child, number, tag};
use dxil_spec::{
    Entry, InputPrimitive, MeshTopology, OutputPrimitive, Partitioning, ShaderFlags, Stage,
    StageProperties, TessellatorDomain, Topology, WaveSize,
};

use crate::{Result, error};

fn malformed(record: &EntryRecord) -> dxil_ir::Diagnostic {
    error(format!("the description of `{}` is malformed", crate::unmangled(&record.name)))
}

pub fn entry(record: &EntryRecord) -> Result<Entry> {
    let mut signatures = record.signatures().map_err(error)?;
    for list in [&mut signatures.inputs, &mut signatures.outputs, &mut signatures.patch_constants] {
        if list.iter().any(|it| it.columns == 0 || it.indices.is_empty()) {
            return Err(malformed(record));
        }
        list.iter_mut().for_each(|it| (it.location, it.usage_mask, it.dynamic_mask) = (None, 0, 0));
    }
    let properties = properties(record).ok_or_else(|| malformed(record))?;
    Ok(Entry {
        name: record.function.as_deref().unwrap_or_default().into(),
        properties,
        signatures,
    })
}

/// DXC's later releases keep it, as bytes.
pub fn root_signature(record: &EntryRecord) -> Result<Option<MdNode>> {
    let Some(node) = record.properties.node(tag::ROOT_SIGNATURE) else { return Ok(None) };
    let bytes = node.operand(0).and_then(|it| match &it.as_constant()?.kind {
        ConstKind::Bytes(bytes) => Some(bytes.to_vec()),
        _ => None,
    });
    let data = bytes.filter(|it| it.len().is_multiple_of(4)).ok_or_else(|| malformed(record))?;
    let bytes = dxil_container::assemble(
        &[Part { name: PartName::ROOT_SIGNATURE, data }],
        Signing::Unsigned,
    );
    let signature = Container::parse(&bytes).and_then(|it| it.root_signature()).map_err(error)?;
    Ok(signature.map(|it| dxil_hlsl::root_signature_node(&it, Md::Null)))
}

fn properties(record: &EntryRecord) -> Option<StageProperties> {
    use StageProperties as P;
    let tags = &record.properties;
    let [payload_bytes, attribute_bytes] =
        [tag::PAYLOAD_SIZE, tag::ATTRIBUTE_SIZE].map(|it| tags.number(it).unwrap_or(0));
    let threads = |node: &MdNode| {
        let list = child(node, 0)?;
        Some([number(&list, 0)?, number(&list, 1)?, number(&list, 2)?])
    };
    Some(match record.stage()? {
        Stage::Vertex => P::Vertex,
        Stage::Pixel => P::Pixel {
            early_depth_stencil: record.flags().contains(ShaderFlags::EARLY_DEPTH_STENCIL),
        },
        Stage::Compute => {
            let wave_size = tags.numbers(tag::WAVE_SIZE_RANGE).or(tags.numbers(tag::WAVE_SIZE));
            let wave_size = wave_size.map(|[min, max, preferred]| WaveSize { min, max, preferred });
            P::Compute { threads: tags.numbers(tag::THREADS)?, wave_size }
        }
        Stage::Geometry => {
            let [input, max_vertices, stream_mask, topology, instances] =
                tags.numbers(tag::GEOMETRY)?;
            let (input, topology) = (input_primitive(input)?, Topology::from_number(topology)?);
            P::Geometry { input, max_vertices, stream_mask, topology, instances }
        }
        Stage::Domain => {
            let [domain, input_control_points] = tags.numbers(tag::DOMAIN)?;
            P::Domain { domain: TessellatorDomain::from_number(domain)?, input_control_points }
        }
        Stage::Hull => {
            let [_, input_control_points, output_control_points, domain, partitioning, output] =
                tags.numbers(tag::HULL)?;
            let node = tags.node(tag::HULL)?;
            P::Hull {
                patch_constant_function: node.operand(0)?.as_constant()?.as_global()?.to_string(),
                input_control_points,
                output_control_points,
                domain: TessellatorDomain::from_number(domain)?,
                partitioning: Partitioning::from_number(partitioning)?,
                output: OutputPrimitive::from_number(output)?,
                max_tess_factor: node.operand(6)?.as_constant()?.as_bits()? as u32,
            }
        }
        Stage::Mesh => {
            let [_, max_vertices, max_primitives, topology, payload_bytes] =
                tags.numbers(tag::MESH)?;
            let (threads, topology) =
                (threads(&tags.node(tag::MESH)?)?, MeshTopology::from_number(topology)?);
            P::Mesh { threads, max_vertices, max_primitives, topology, payload_bytes }
        }
        Stage::Amplification => {
            let node = tags.node(tag::AMPLIFICATION)?;
            P::Amplification { threads: threads(&node)?, payload_bytes: number(&node, 1)? }
        }
        Stage::RayGeneration => P::RayGeneration,
        Stage::Intersection => P::Intersection,
        Stage::AnyHit => P::AnyHit { payload_bytes, attribute_bytes },
        Stage::ClosestHit => P::ClosestHit { payload_bytes, attribute_bytes },
        Stage::Miss => P::Miss { payload_bytes },
        Stage::Callable => P::Callable { payload_bytes },
        Stage::Node => P::Node(Box::new(interface::node::read(tags.list()?)?)),
        _ => return None,
    })
}

fn input_primitive(number: u32) -> Option<InputPrimitive> {
    use InputPrimitive as I;
    let plain =
        [I::None, I::Point, I::Line, I::Triangle, I::LineWithAdjacency, I::TriangleWithAdjacency];
    plain.into_iter().chain((1..=32).map(I::Patch)).find(|it| it.number() == number)
}
