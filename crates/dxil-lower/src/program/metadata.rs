//! The `dx.*` named metadata.

use dxil_ir::{Constant, Md, MdNode, NamedMetadata, Type};
use dxil_spec::{
    Contents, ElementType, Resource, ResourceClass, ShaderFlags, ShaderModel, SignatureElement,
    Signatures, StageProperties,
};

use super::{procedure, symbols};
use crate::{Config, EntryPoint, Resources};

pub(super) fn named(
    resources: &Resources,
    entries: &[EntryPoint],
    flags: ShaderFlags,
    config: &Config,
) -> Vec<NamedMetadata> {
    let Config { target, validator, .. } = *config;
    let (dxil_major, dxil_minor) = target.model.dxil_version();
    let prefix = Md::string(target.stage.profile_prefix().unwrap_or_default());
    let resources = resource_lists(resources, config);
    let shared = resources.clone().map_or(Md::Null, Md::Node);

    let mut points = Vec::new();
    let mut view_id_state = None;
    if target.is_library() {
        points.push(MdNode::tuple([
            Md::Null,
            Md::string(""),
            Md::Null,
            shared,
            optional(flags_property(flags)),
        ]));
        let own_flags = |it: &EntryPoint| it.flags & ShaderFlags::EARLY_DEPTH_STENCIL;
        points.extend(entries.iter().map(|it| entry_point(it, Md::Null, own_flags(it), config)));
    } else if let [only] = entries {
        points.push(entry_point(only, shared, flags, config));
        view_id_state = words(&only.view_id_state);
    }
    let all = [
        ("dx.version", vec![numbers([dxil_major, dxil_minor])]),
        ("dx.valver", vec![numbers([validator.major, validator.minor])]),
        (
            "dx.shaderModel",
            vec![MdNode::tuple([
                prefix,
                Md::i32(target.model.major()),
                Md::i32(target.model.minor()),
            ])],
        ),
        ("dx.resources", Vec::from_iter(resources)),
        ("dx.viewIdState", Vec::from_iter(view_id_state)),
        ("dx.entryPoints", points),
    ];
    let present = all.into_iter().filter(|(_, nodes)| !nodes.is_empty());
    present.map(|(name, nodes)| NamedMetadata { name: name.into(), nodes }).collect()
}

fn numbers(numbers: impl IntoIterator<Item = u32>) -> MdNode {
    MdNode::tuple(numbers.into_iter().map(Md::i32))
}

fn words(words: &[u32]) -> Option<MdNode> {
    let ty = Type::array(Type::I32, words.len() as u64);
    let array = Constant::aggregate(ty, words.iter().copied().map(Constant::i32).collect());
    (!array.is_zero()).then(|| MdNode::tuple([Md::Value(array)]))
}

/// A tuple, or `null` in place of an empty one.
fn optional(operands: Vec<Md>) -> Md {
    if operands.is_empty() { Md::Null } else { Md::tuple(operands) }
}

fn resource_lists(resources: &Resources, config: &Config) -> Option<MdNode> {
    let lists = ResourceClass::ALL.iter().map(|&class| {
        let members =
            resources.list().iter().zip(&resources.symbols).filter(|(it, _)| it.ty.class == class);
        optional(
            members
                .map(|(it, symbol)| resource(it, symbols::pointer(it, symbol, config)))
                .collect(),
        )
    });
    (!resources.list().is_empty()).then(|| MdNode::tuple(lists))
}

fn resource(resource: &Resource, symbol: Constant) -> Md {
    const ELEMENT_TYPE: u32 = 0;
    const STRIDE: u32 = 1;
    const FEEDBACK: u32 = 2;
    const ATOMIC_64: u32 = 3;
    const REORDER_COHERENT: u32 = 4;
    let Resource { name, id, binding, ty, used_by_atomic64 } = resource;
    let mut fields = vec![Md::i32(*id), Md::Value(symbol), Md::string(name)];
    fields.extend([binding.space, binding.lower, binding.size].map(Md::i32));
    let (mut tags, detail) = match ty.contents {
        Contents::Typed { element, samples, .. } => {
            (vec![ELEMENT_TYPE, element as u32], samples.into())
        }
        Contents::Structured { stride, .. } => (vec![STRIDE, stride], 0),
        Contents::Feedback(feedback) => (vec![FEEDBACK, feedback as u32], 0),
        Contents::Constants { size } if ty.class == ResourceClass::Cbv => (Vec::new(), size),
        Contents::Sampler(mode) => (Vec::new(), mode as u32),
        Contents::Opaque if ty.kind.is_raw_or_structured() => (Vec::new(), 0),
        Contents::Opaque => (vec![ELEMENT_TYPE, ElementType::I32 as u32], 0),
        Contents::Constants { .. } => (vec![ELEMENT_TYPE, ElementType::U32 as u32], 0),
    };
    tags.extend(used_by_atomic64.then_some([ATOMIC_64, 1]).into_iter().flatten());
    match ty.class {
        ResourceClass::Srv => fields.extend([ty.kind as u32, detail].map(Md::i32)),
        ResourceClass::Uav => {
            fields.push(Md::i32(ty.kind as u32));
            let traits = [ty.globally_coherent, ty.has_counter, ty.rasterizer_ordered];
            fields.extend(traits.map(|it| Md::Value(Constant::bool(it))));
        }
        ResourceClass::Cbv | ResourceClass::Sampler => fields.push(Md::i32(detail)),
    }
    let mut tags: Vec<_> = tags.into_iter().map(Md::i32).collect();
    if ty.reorder_coherent {
        tags.extend([Md::i32(REORDER_COHERENT), Md::Value(Constant::bool(true))]);
    }
    fields.push(optional(tags));
    Md::tuple(fields)
}

/// The tags of an entry's properties.
mod tag {
    pub(super) const FLAGS: u32 = 0;
    pub(super) const GEOMETRY: u32 = 1;
    pub(super) const DOMAIN: u32 = 2;
    pub(super) const HULL: u32 = 3;
    pub(super) const THREADS: u32 = 4;
    pub(super) const PAYLOAD_BYTES: u32 = 6;
    pub(super) const ATTRIBUTE_BYTES: u32 = 7;
    pub(super) const STAGE: u32 = 8;
    pub(super) const MESH: u32 = 9;
    pub(super) const AMPLIFICATION: u32 = 10;
    pub(super) const WAVE_SIZE: u32 = 11;
    pub(super) const WAVE_SIZE_RANGE: u32 = 23;
}

fn flags_property(flags: ShaderFlags) -> Vec<Md> {
    let value = Md::Value(Constant::int(Type::I64, flags.bits().into()));
    if flags.is_empty() { Vec::new() } else { vec![Md::i32(tag::FLAGS), value] }
}

fn entry_point(point: &EntryPoint, resources: Md, flags: ShaderFlags, config: &Config) -> MdNode {
    let entry = &point.entry;
    let mut properties = Vec::new();
    if config.target.is_library() {
        properties.extend([tag::STAGE, entry.properties.stage() as u32].map(Md::i32));
    }
    properties.extend(flags_property(flags));
    for (tag, node) in stage_properties(&entry.properties, config) {
        properties.extend([Md::i32(tag), Md::Node(node)]);
    }
    let sizes =
        [tag::PAYLOAD_BYTES, tag::ATTRIBUTE_BYTES].into_iter().zip(entry.properties.ray_sizes());
    properties.extend(sizes.filter_map(|(tag, size)| Some([tag, size?].map(Md::i32))).flatten());
    if let StageProperties::Node(node) = &entry.properties {
        properties.extend(dxil_ir::interface::node::write(node));
    }
    let function =
        Md::Value(Constant::global(Type::typed_ptr(point.ty, 0), entry.name.as_str().into()));
    MdNode::tuple([
        function,
        Md::string(&entry.name),
        signatures(&entry.signatures, config),
        resources,
        optional(properties),
    ])
}

fn stage_properties(properties: &StageProperties, config: &Config) -> Vec<(u32, MdNode)> {
    match *properties {
        StageProperties::Compute { threads, wave_size } => {
            let wave_size = wave_size.map(|it| match config.at_least(ShaderModel::V6_8) {
                true => (tag::WAVE_SIZE_RANGE, numbers([it.min, it.max, it.preferred])),
                false => (tag::WAVE_SIZE, numbers([it.min])),
            });
            [(tag::THREADS, numbers(threads))].into_iter().chain(wave_size).collect()
        }
        StageProperties::Geometry { input, max_vertices, stream_mask, topology, instances } => {
            vec![(
                tag::GEOMETRY,
                numbers([input.number(), max_vertices, stream_mask, topology as u32, instances]),
            )]
        }
        StageProperties::Mesh {
            threads,
            max_vertices,
            max_primitives,
            topology,
            payload_bytes,
        } => {
            let rest = [max_vertices, max_primitives, topology as u32, payload_bytes].map(Md::i32);
            vec![(tag::MESH, MdNode::tuple([Md::Node(numbers(threads))].into_iter().chain(rest)))]
        }
        StageProperties::Amplification { threads, payload_bytes } => {
            vec![(
                tag::AMPLIFICATION,
                MdNode::tuple([Md::Node(numbers(threads)), Md::i32(payload_bytes)]),
            )]
        }
        StageProperties::Domain { domain, input_control_points } => {
            vec![(tag::DOMAIN, numbers([domain as u32, input_control_points]))]
        }
        StageProperties::Hull {
            ref patch_constant_function,
            input_control_points,
            output_control_points,
            domain,
            partitioning,
            output,
            max_tess_factor,
        } => {
            let mut fields = vec![Md::Value(procedure(patch_constant_function.as_str().into()))];
            fields.extend(
                [
                    input_control_points,
                    output_control_points,
                    domain as u32,
                    partitioning as u32,
                    output as u32,
                ]
                .map(Md::i32),
            );
            fields.push(Md::Value(Constant::from_bits(Type::F32, max_tess_factor.into())));
            vec![(tag::HULL, MdNode::tuple(fields))]
        }
        _ => Vec::new(),
    }
}

fn signatures(Signatures { inputs, outputs, patch_constants }: &Signatures, config: &Config) -> Md {
    let lists = [inputs, outputs, patch_constants]
        .map(|it| optional((0..).zip(it).map(|(id, it)| element(id, it, config)).collect()));
    if lists.iter().all(|it| *it == Md::Null) { Md::Null } else { Md::tuple(lists) }
}

fn element(id: u32, element: &SignatureElement, config: &Config) -> Md {
    const STREAM: u32 = 0;
    const DYNAMIC_MASK: u32 = 2;
    const USAGE_MASK: u32 = 3;
    let byte = |value: u8| Md::Value(Constant::int(Type::I8, value.into()));
    let usage_mask = if config.validator.at_least(1, 5) { element.usage_mask } else { 0 };
    let tags =
        [(STREAM, element.stream), (DYNAMIC_MASK, element.dynamic_mask), (USAGE_MASK, usage_mask)];
    let tags = tags
        .into_iter()
        .filter(|&(_, value)| value != 0)
        .flat_map(|(tag, value)| [tag, value.into()]);
    Md::tuple([
        Md::i32(id),
        Md::string(&element.name),
        byte(element.element as u8),
        byte(element.kind as u8),
        Md::Node(numbers(element.indices.iter().copied())),
        byte(element.interpolation as u8),
        Md::i32(element.rows()),
        byte(element.columns),
        Md::i32(element.location.map_or(u32::MAX, |it| it.row)),
        byte(element.location.map_or(u8::MAX, |it| it.column)),
        optional(tags.map(Md::i32).collect()),
    ])
}
