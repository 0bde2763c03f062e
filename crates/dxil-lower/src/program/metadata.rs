//! The `dx.*` named metadata.

use dxil_ir::interface::tags::optional;
use dxil_ir::interface::{properties, records};
use dxil_ir::{Constant, Md, MdNode, NamedMetadata, Type};
use dxil_spec::{ResourceClass, ShaderFlags, Signatures};

use super::symbols;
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

fn resource_lists(resources: &Resources, config: &Config) -> Option<MdNode> {
    let lists = ResourceClass::ALL.iter().map(|&class| {
        let members =
            resources.list().iter().zip(&resources.symbols).filter(|(it, _)| it.ty.class == class);
        optional(
            members
                .map(|(it, symbol)| {
                    records::write_resource(it, symbols::pointer(it, symbol, config))
                })
                .collect(),
        )
    });
    (!resources.list().is_empty()).then(|| MdNode::tuple(lists))
}

fn flags_property(flags: ShaderFlags) -> Vec<Md> {
    let value = Md::Value(Constant::int(Type::I64, flags.bits().into()));
    if flags.is_empty() { Vec::new() } else { vec![Md::i32(properties::FLAGS), value] }
}

fn entry_point(point: &EntryPoint, resources: Md, flags: ShaderFlags, config: &Config) -> MdNode {
    let entry = &point.entry;
    let mut properties = Vec::new();
    if config.target.is_library() {
        properties.extend([properties::STAGE, entry.properties.stage() as u32].map(Md::i32));
    }
    properties.extend(flags_property(flags));
    properties.extend(properties::write(&entry.properties, config.target.model));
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

fn signatures(Signatures { inputs, outputs, patch_constants }: &Signatures, config: &Config) -> Md {
    let lists = [inputs, outputs, patch_constants].map(|it| {
        optional(
            (0..)
                .zip(it)
                .map(|(id, it)| records::write_element(id, it, config.validator))
                .collect(),
        )
    });
    if lists.iter().all(|it| *it == Md::Null) { Md::Null } else { Md::tuple(lists) }
}
