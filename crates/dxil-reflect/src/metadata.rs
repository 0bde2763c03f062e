//! The `dx.*` metadata of a DXIL module, as typed values.

use dxil_ir::{Constant, Md, MdNode, Module, Name, Type, TypeKind};
use dxil_spec::{
    Binding, Contents, ElementType, FeedbackType, Interpolation, Location, Resource, ResourceClass,
    ResourceKind, ResourceType, SamplerMode, SemanticKind, ShaderFlags, SignatureElement,
    Signatures, Stage, ValidatorVersion,
};

use crate::{Result, malformed};

/// The tags of an entry's properties.
pub mod tag {
    pub const FLAGS: u32 = 0;
    pub const GEOMETRY: u32 = 1;
    pub const DOMAIN: u32 = 2;
    pub const HULL: u32 = 3;
    pub const THREADS: u32 = 4;
    pub const AUTO_BINDING_SPACE: u32 = 5;
    pub const PAYLOAD_SIZE: u32 = 6;
    pub const ATTRIBUTE_SIZE: u32 = 7;
    pub const STAGE: u32 = 8;
    pub const MESH: u32 = 9;
    pub const AMPLIFICATION: u32 = 10;
    pub const WAVE_SIZE: u32 = 11;
    pub const ROOT_SIGNATURE: u32 = 12;
    pub const WAVE_SIZE_RANGE: u32 = 23;
}

/// More than any signature has rows. Nodes may be shared, so a small file could describe billions.
const MOST_ROWS: usize = 256;

/// What a module says of itself.
pub struct Metadata {
    pub stage: Stage,
    /// It may be newer than any that we know. `lib_6_x` is 6.15.
    pub shader_model: (u32, u32),
    pub validator: ValidatorVersion,
    /// By class, and then by id.
    pub resources: Vec<ResourceRecord>,
    /// A shader's one entry. A library's first has no function, and stands for the whole.
    pub entries: Vec<EntryRecord>,
}

pub struct ResourceRecord {
    pub resource: Resource,
    /// A pointer to the resource's type in HLSL: in a library, to its global.
    pub symbol: Constant,
}

pub struct EntryRecord {
    pub function: Option<Name>,
    pub name: String,
    signatures: Option<MdNode>,
    pub properties: Tags,
}

/// A node of tags, each followed by its value.
#[derive(Clone, Default)]
pub struct Tags(Option<MdNode>);

impl Tags {
    /// More than DXIL has.
    const MOST: usize = 64;

    pub fn new(list: Option<Md>) -> Tags {
        Tags(list.and_then(|it| it.as_node().cloned()))
    }

    pub fn list(&self) -> Option<&MdNode> {
        self.0.as_ref()
    }

    pub fn get(&self, tag: u32) -> Option<Md> {
        let node = self.0.as_ref()?;
        let mut places = (0..node.len()).step_by(2).take(Tags::MOST);
        node.operand(places.find(|&at| number(node, at) == Some(tag))? + 1)
    }

    pub fn number(&self, tag: u32) -> Option<u32> {
        self.get(tag)?.as_u32()
    }

    pub fn node(&self, tag: u32) -> Option<MdNode> {
        self.get(tag)?.as_node().cloned()
    }

    /// The first operands of a node. What is missing or no number reads as 0.
    pub fn numbers<const N: usize>(&self, tag: u32) -> Option<[u32; N]> {
        let node = self.node(tag)?;
        Some(std::array::from_fn(|at| number(&node, at).unwrap_or(0)))
    }
}

pub fn number(node: &MdNode, index: usize) -> Option<u32> {
    node.operand(index)?.as_u32()
}

pub fn text(node: &MdNode, index: usize) -> Option<String> {
    match node.operand(index)? {
        Md::String(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        _ => None,
    }
}

pub fn child(node: &MdNode, index: usize) -> Option<MdNode> {
    node.operand(index)?.as_node().cloned()
}

/// The nodes of this name; none if it is absent.
pub fn named<'a>(module: &'a Module, name: &str) -> &'a [MdNode] {
    module.named_metadata(name).map_or(&[], |it| &it.nodes)
}

/// Reads each operand of a list, which is `null` if it is empty.
fn list<T>(list: Option<MdNode>, read: impl Fn(u32, &MdNode) -> Option<T>) -> Option<Vec<T>> {
    let items = list.iter().flat_map(MdNode::operands);
    (0..).zip(items).map(|(index, item)| read(index, item.as_node()?)).collect()
}

impl Metadata {
    pub fn read(module: &Module) -> Result<Metadata> {
        let first = |name| named(module, name).first();
        let target = first("dx.shaderModel").and_then(|node| {
            Some((Stage::from_profile_prefix(&text(node, 0)?)?, number(node, 1)?, number(node, 2)?))
        });
        let (stage, major, minor) = target.ok_or_else(|| malformed("dx.shaderModel"))?;
        let version = |node| Some(ValidatorVersion::new(number(node, 0)?, number(node, 1)?));
        let validator = first("dx.valver").map_or(Some(ValidatorVersion::new(1, 0)), version);

        let mut resources = Vec::new();
        for &class in ResourceClass::ALL {
            let nodes = first("dx.resources").and_then(|it| child(it, class as usize));
            let records = list(nodes, |id, node| resource(class, id, node));
            resources.extend(records.ok_or_else(|| malformed("dx.resources"))?);
        }
        let entries: Option<Vec<_>> = named(module, "dx.entryPoints").iter().map(entry).collect();
        Ok(Metadata {
            stage,
            shader_model: (major, minor),
            validator: validator.ok_or_else(|| malformed("dx.valver"))?,
            resources,
            entries: entries
                .filter(|it| !it.is_empty())
                .ok_or_else(|| malformed("dx.entryPoints"))?,
        })
    }

    pub fn flags(&self) -> ShaderFlags {
        self.entries[0].flags()
    }

    pub fn of_class(&self, class: ResourceClass) -> impl Iterator<Item = &ResourceRecord> {
        self.resources.iter().filter(move |it| it.resource.ty.class == class)
    }

    /// In the order that parts and reflection list them.
    pub fn resources_in_table_order(&self) -> impl Iterator<Item = &ResourceRecord> {
        use ResourceClass::*;
        [Cbv, Sampler, Srv, Uav].into_iter().flat_map(|class| self.of_class(class))
    }

    /// Such as `ps_6_0`.
    pub fn profile(&self) -> String {
        let prefix = self.stage.profile_prefix().unwrap_or_default();
        match self.shader_model {
            (major, 15) => format!("{prefix}_{major}_x"),
            (major, minor) => format!("{prefix}_{major}_{minor}"),
        }
    }
}

impl ResourceRecord {
    /// The type of one resource, and the lengths of the arrays around it, outermost first.
    pub fn hlsl_type(&self) -> (Type, Vec<u64>) {
        match self.symbol.ty.kind() {
            TypeKind::TypedPtr(pointee, _) => without_arrays(pointee),
            _ => (Type::VOID, Vec::new()),
        }
    }
}

pub(crate) fn without_arrays(mut ty: Type) -> (Type, Vec<u64>) {
    let mut lengths = Vec::new();
    while let TypeKind::Array(element, length) = ty.kind() {
        lengths.push(length);
        ty = element;
    }
    (ty, lengths)
}

fn resource(class: ResourceClass, id: u32, node: &MdNode) -> Option<ResourceRecord> {
    const ELEMENT_TYPE: u32 = 0;
    const STRIDE: u32 = 1;
    const FEEDBACK: u32 = 2;
    const ATOMIC_64: u32 = 3;
    const REORDER_COHERENT: u32 = 4;
    use ResourceKind as K;

    let field = |index| number(node, index);
    let is_uav = class == ResourceClass::Uav;
    let (kind, tags) = match class {
        ResourceClass::Cbv => (K::CBuffer, 7),
        ResourceClass::Sampler => (K::Sampler, 7),
        _ => {
            let kind =
                K::from_number(field(6)?).filter(|it| !matches!(it, K::CBuffer | K::Sampler));
            (kind?, if is_uav { 10 } else { 8 })
        }
    };
    let tags = Tags::new(node.operand(tags));
    let symbol = node.operand(1)?.as_constant()?.clone();
    let contents = match kind {
        K::CBuffer => Contents::Constants { size: field(6)? },
        K::TBuffer => Contents::Constants { size: 0 },
        K::Sampler => Contents::Sampler(SamplerMode::from_number(field(6)?)?),
        K::RawBuffer | K::AccelerationStructure => Contents::Opaque,
        K::StructuredBuffer => {
            Contents::Structured { stride: tags.number(STRIDE).unwrap_or(0), align_log2: 0 }
        }
        K::FeedbackTexture2D | K::FeedbackTexture2DArray => {
            Contents::Feedback(FeedbackType::from_number(tags.number(FEEDBACK).unwrap_or(0))?)
        }
        _ => {
            let texel = symbol.ty.children().next().and_then(|it| without_arrays(it).0.member(0));
            Contents::Typed {
                element: ElementType::from_number(tags.number(ELEMENT_TYPE)?)?,
                count: texel.map_or(1, Type::lanes) as u8,
                samples: if is_uav { 0 } else { field(7)? as u8 },
            }
        }
    };
    let is_set = |index| is_uav && field(index) == Some(1);
    let resource = Resource {
        name: text(node, 2)?,
        id: field(0).filter(|&it| it == id)?,
        binding: Binding { space: field(3)?, lower: field(4)?, size: field(5)? },
        ty: ResourceType {
            globally_coherent: is_set(7),
            has_counter: is_set(8),
            rasterizer_ordered: is_set(9),
            reorder_coherent: tags.number(REORDER_COHERENT) == Some(1),
            ..ResourceType::new(class, kind, contents)
        },
        used_by_atomic64: tags.number(ATOMIC_64) == Some(1),
    };
    Some(ResourceRecord { resource, symbol })
}

fn entry(node: &MdNode) -> Option<EntryRecord> {
    Some(EntryRecord {
        function: node.operand(0)?.as_constant().and_then(Constant::as_global).cloned(),
        name: text(node, 1)?,
        signatures: child(node, 2),
        properties: Tags::new(node.operand(4)),
    })
}

impl EntryRecord {
    pub fn flags(&self) -> ShaderFlags {
        let bits = self.properties.get(tag::FLAGS).and_then(|it| it.as_constant()?.as_int());
        ShaderFlags::from_bits_retain(bits.unwrap_or(0) as u64)
    }

    /// Of a library's entry.
    pub fn stage(&self) -> Option<Stage> {
        Stage::from_number(self.properties.number(tag::STAGE)?)
    }

    pub fn signatures(&self) -> Result<Signatures> {
        let read = |index| {
            let nodes = self.signatures.as_ref().and_then(|it| child(it, index));
            let is_short = nodes.as_ref().is_none_or(|it| it.len() <= MOST_ROWS);
            let elements = is_short.then(|| list(nodes, |_, node| element(node))).flatten();
            elements.ok_or_else(|| malformed("dx.entryPoints"))
        };
        Ok(Signatures { inputs: read(0)?, outputs: read(1)?, patch_constants: read(2)? })
    }
}

fn element(node: &MdNode) -> Option<SignatureElement> {
    const STREAM: u32 = 0;
    const DYNAMIC_MASK: u32 = 2;
    const USAGE_MASK: u32 = 3;
    let (field, tags) = (|index| number(node, index), Tags::new(node.operand(10)));
    let small = |tag, limit| Some(tags.number(tag).unwrap_or(0)).filter(|&it| it < limit);
    let indices = child(node, 4).filter(|it| it.len() <= MOST_ROWS)?;
    Some(SignatureElement {
        name: text(node, 1)?,
        element: ElementType::from_number(field(2)?)?,
        kind: SemanticKind::from_number(field(3)?)?,
        indices: indices.operands().map(|it| it.as_u32()).collect::<Option<_>>()?,
        interpolation: Interpolation::from_number(field(5)?)?,
        columns: field(7).filter(|&it| it <= 4)? as u8,
        location: match (field(8)?, field(9)?) {
            (u32::MAX, _) => None,
            (row @ ..256, column @ ..4) => Some(Location { row, column: column as u8 }),
            _ => return None,
        },
        stream: small(STREAM, 4)? as u8,
        usage_mask: small(USAGE_MASK, 16)? as u8,
        dynamic_mask: small(DYNAMIC_MASK, 16)? as u8,
    })
}
