//! An [`Entry`] as LLVM writes one: `hlsl.*` attributes, and a node of [`SIGNATURES`]. That has the
//! function, its three signatures, and for a work graph the list of [`node`](super::node).

use std::str::FromStr;

use dxil_spec::{
    ElementType, Entry, InputPrimitive, Interpolation, MeshTopology, OutputPrimitive, Partitioning,
    SemanticKind, SignatureElement, Signatures, Stage, StageProperties, StageProperties as P,
    TessellatorDomain, Topology, WaveSize,
};

use super::tags::Tags;
use crate::{Attribute, Attributes, Constant, Md, MdNode, Name, NamedMetadata, Signature, Type};

pub const SIGNATURES: &str = "dx.semantic.signatures";

type Result<T> = std::result::Result<T, String>;

/// Whether it claims to be one, even of an unknown stage.
pub fn is_entry(function: &Signature) -> bool {
    Reader(&function.attributes).get("shader").is_some()
}

pub fn stage(function: &Signature) -> Option<Stage> {
    Stage::from_name(Reader(&function.attributes).get("shader")?)
}

pub fn patch_constant_function(function: &Signature) -> Option<&Name> {
    Reader(&function.attributes).get("patchconstantfunc")
}

/// It checks no limit. Registers and masks are found afresh, so they are not read.
pub fn read(function: &Signature, signatures: Option<&NamedMetadata>) -> Result<Entry> {
    let node = signatures.and_then(|it| node_of(function, &it.nodes));
    let list = |index| {
        let Some(Md::Node(elements)) = node.and_then(|it| it.operand(index)) else {
            return Ok(Vec::new());
        };
        let element = |(id, element): (u32, Md)| {
            let element = element.as_node().and_then(|it| read_element(it, id));
            element.ok_or_else(|| format!("element {id} of a list in `!{SIGNATURES}` is malformed"))
        };
        (0..).zip(elements.operands()).map(element).collect::<Result<_>>()
    };
    Ok(Entry {
        name: function.name.to_string(),
        properties: Reader(&function.attributes)
            .properties(&Tags::new(node.and_then(|it| it.operand(4))))?,
        signatures: Signatures { inputs: list(1)?, outputs: list(2)?, patch_constants: list(3)? },
    })
}

/// The first of `nodes` that starts with the function's address.
pub fn node_of<'a>(function: &Signature, nodes: &'a [MdNode]) -> Option<&'a MdNode> {
    nodes.iter().find(|it| it.constant(0).and_then(Constant::as_global) == Some(&function.name))
}

/// Takes away the attributes that [`write`] gives.
pub fn strip(function: &mut Signature) {
    let is_entrys =
        |it: &Attribute| matches!(it, Attribute::String(key, _) if key.starts_with("hlsl."));
    function.attributes = function.attributes.iter().filter(|it| !is_entrys(it)).cloned().collect();
}

/// Gives the entry's function its attributes, and returns its node if it has signatures.
pub fn write(entry: &Entry, function: &mut Signature) -> Option<MdNode> {
    let stage = ("shader", entry.properties.stage().to_string());
    let pairs = [stage].into_iter().chain(attributes(&entry.properties));
    let added = pairs.map(|(key, value)| Attribute::string(&format!("hlsl.{key}"), &value));
    function.attributes = added.chain(function.attributes.iter().cloned()).collect();
    let Signatures { inputs, outputs, patch_constants } = &entry.signatures;
    let lists = [inputs, outputs, patch_constants].map(|list| match list.is_empty() {
        true => Md::Null,
        false => Md::tuple((0..).zip(list).map(|(id, it)| write_element(it, id))),
    });
    let node = match &entry.properties {
        StageProperties::Node(node) => Some(Md::tuple(super::node::write(node))),
        _ => None,
    };
    let lists = Vec::from_iter(lists.into_iter().chain(node));
    let address = Md::Value(Constant::global(Type::PTR, function.name.clone()));
    lists
        .iter()
        .any(|it| *it != Md::Null)
        .then(|| MdNode::tuple([address].into_iter().chain(lists)))
}

fn attributes(properties: &StageProperties) -> Vec<(&'static str, String)> {
    let triple = |[a, b, c]: [u32; 3]| format!("{a},{b},{c}");
    macro_rules! list {
        ($($key:ident: $value:expr),* $(,)?) => { vec![$((stringify!($key), $value.to_string())),*] };
    }
    match *properties {
        P::Pixel { early_depth_stencil: true } => list![earlydepthstencil: ""],
        // A node's are in its metadata.
        P::Pixel { .. } | P::Vertex | P::RayGeneration | P::Intersection | P::Node(_) => Vec::new(),
        P::Compute { threads, wave_size } => {
            let size = wave_size.map(|it| ("wavesize", triple(it.numbers())));
            list![numthreads: triple(threads)].into_iter().chain(size).collect()
        }
        P::Geometry { input, max_vertices, stream_mask, topology, instances } => {
            list![
                inputprimitive: input,
                maxvertexcount: max_vertices,
                outputtopology: topology,
                streams: stream_mask,
                instance: instances,
            ]
        }
        P::Domain { domain, input_control_points } => {
            list![domain: domain, inputcontrolpoints: input_control_points]
        }
        P::Hull {
            ref patch_constant_function,
            input_control_points,
            output_control_points,
            domain,
            partitioning,
            output,
            max_tess_factor,
        } => list![
            patchconstantfunc: patch_constant_function,
            domain: domain,
            inputcontrolpoints: input_control_points,
            outputcontrolpoints: output_control_points,
            partitioning: partitioning,
            outputtopology: output,
            maxtessfactor: f32::from_bits(max_tess_factor),
        ],
        P::Mesh { threads, max_vertices, max_primitives, topology, payload_bytes } => list![
            numthreads: triple(threads),
            maxvertexcount: max_vertices,
            maxprimitivecount: max_primitives,
            outputtopology: topology,
            payloadbytes: payload_bytes,
        ],
        P::Amplification { threads, .. } => list![numthreads: triple(threads)],
        P::AnyHit { .. } | P::ClosestHit { .. } | P::Miss { .. } | P::Callable { .. } => {
            let sizes = ["payloadbytes", "attributebytes"].into_iter().zip(properties.ray_sizes());
            sizes.filter_map(|(key, size)| Some((key, size?.to_string()))).collect()
        }
    }
}

/// Its keys lack their `hlsl.`.
struct Reader<'a>(&'a Attributes);

impl<'a> Reader<'a> {
    fn get(&self, key: &str) -> Option<&'a Name> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::String(own, value) if own.strip_prefix("hlsl.") == Some(key) => Some(value),
            _ => None,
        })
    }

    fn parsed<T>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let text =
            self.get(key).ok_or_else(|| format!("the entry needs the attribute \"hlsl.{key}\""))?;
        parse(text).ok_or_else(|| format!("\"hlsl.{key}\" cannot be \"{text}\""))
    }

    fn number<T: FromStr>(&self, key: &str, default: Option<T>) -> Result<T> {
        match default.filter(|_| self.get(key).is_none()) {
            Some(default) => Ok(default),
            None => self.parsed(key, |it| it.trim().parse().ok()),
        }
    }

    /// Three numbers, of which the last two may be left out for `rest`.
    fn triple(&self, key: &str, rest: Option<u32>) -> Result<[u32; 3]> {
        self.parsed(key, |text| {
            let mut numbers: Vec<u32> =
                text.split(',').map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
            numbers.extend(rest.into_iter().cycle().take(3usize.saturating_sub(numbers.len())));
            numbers.try_into().ok()
        })
    }

    fn wave_size(&self) -> Result<Option<WaveSize>> {
        self.get("wavesize")
            .map(|_| self.triple("wavesize", Some(0)).map(WaveSize::new))
            .transpose()
    }

    fn properties(&self, node: &Tags) -> Result<StageProperties> {
        let domain = || self.parsed("domain", TessellatorDomain::from_name);
        Ok(match self.parsed("shader", Stage::from_name)? {
            Stage::Pixel => {
                P::Pixel { early_depth_stencil: self.get("earlydepthstencil").is_some() }
            }
            Stage::Vertex => P::Vertex,
            Stage::Compute => P::Compute {
                threads: self.triple("numthreads", None)?,
                wave_size: self.wave_size()?,
            },
            Stage::Geometry => P::Geometry {
                topology: self.parsed("outputtopology", Topology::from_name)?,
                stream_mask: self.number("streams", Some(1))?,
                input: self.parsed("inputprimitive", InputPrimitive::from_name)?,
                max_vertices: self.number("maxvertexcount", None)?,
                instances: self.number("instance", Some(1))?,
            },
            Stage::Hull => P::Hull {
                domain: domain()?,
                output: self.parsed("outputtopology", OutputPrimitive::from_name)?,
                patch_constant_function: self.parsed("patchconstantfunc", |it| Some(it.into()))?,
                input_control_points: self.number("inputcontrolpoints", Some(0))?,
                output_control_points: self.number("outputcontrolpoints", None)?,
                partitioning: self.parsed("partitioning", Partitioning::from_name)?,
                max_tess_factor: self.number("maxtessfactor", Some(64f32))?.to_bits(),
            },
            Stage::Domain => P::Domain {
                domain: domain()?,
                input_control_points: self.number("inputcontrolpoints", Some(0))?,
            },
            Stage::Mesh => P::Mesh {
                threads: self.triple("numthreads", None)?,
                max_vertices: self.number("maxvertexcount", None)?,
                max_primitives: self.number("maxprimitivecount", None)?,
                topology: self.parsed("outputtopology", MeshTopology::from_name)?,
                payload_bytes: self.number("payloadbytes", Some(0))?,
            },
            Stage::Amplification => {
                P::Amplification { threads: self.triple("numthreads", None)?, payload_bytes: 0 }
            }
            Stage::Node => {
                let node = super::node::read(node);
                P::Node(node.ok_or(format!("`!{SIGNATURES}` doesn't describe the node"))?.into())
            }
            stage => {
                let [payload, attributes] =
                    ["payloadbytes", "attributebytes"].map(|it| self.number(it, Some(0)));
                P::for_rays(stage, payload?, attributes?)
                    .ok_or("`library` is no stage of an entry")?
            }
        })
    }
}

fn read_element(node: &MdNode, id: u32) -> Option<SignatureElement> {
    let number = |index| node.number(index);
    let (name, indices) = (node.str(1)?.to_owned(), node.child(4)?.numbers()?);
    let is_consistent =
        number(0)? == id && number(6)? as usize == indices.len() && !indices.is_empty();
    is_consistent.then_some(SignatureElement {
        name,
        kind: SemanticKind::from_number(number(3)?)?,
        indices,
        element: ElementType::from_number(number(2)?)?,
        interpolation: Interpolation::from_number(number(5)?)?,
        columns: number(7).filter(|it| (1..=4).contains(it))? as u8,
        location: None,
        stream: number(12).filter(|&it| it < 4)? as u8,
        usage_mask: 0,
        dynamic_mask: 0,
    })
}

fn write_element(element: &SignatureElement, id: u32) -> Md {
    let byte = |value: i128| Md::Value(Constant::int(Type::I8, value));
    Md::tuple([
        Md::i32(id),
        Md::string(&element.name),
        Md::i32(element.element as u32),
        Md::i32(element.kind as u32),
        Md::numbers(element.indices.iter().copied()),
        Md::i32(element.interpolation as u32),
        Md::i32(element.rows()),
        byte(element.columns.into()),
        Md::i32(u32::MAX),
        byte(-1),
        byte(0),
        byte(0),
        Md::i32(element.stream.into()),
    ])
}
