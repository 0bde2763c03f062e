//! The `dx.*` metadata of a DXIL module, as typed values.

use dxil_ir::interface::tags::Tags;
use dxil_ir::interface::{properties, records};
use dxil_ir::{Constant, MdNode, Module, Name, Type};
use dxil_spec::{Resource, ResourceClass, ShaderFlags, Signatures, Stage, ValidatorVersion};

use crate::{Result, malformed};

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

/// Reads each operand of a list, which is `null` if it is empty.
fn list<T>(list: Option<MdNode>, read: impl Fn(u32, &MdNode) -> Option<T>) -> Option<Vec<T>> {
    let items = list.iter().flat_map(MdNode::operands);
    (0..).zip(items).map(|(index, item)| read(index, item.as_node()?)).collect()
}

impl Metadata {
    pub fn read(module: &Module) -> Result<Metadata> {
        let first = |name| module.nodes(name).first();
        let target = first("dx.shaderModel").and_then(|node| {
            Some((Stage::from_profile_prefix(&node.text(0)?)?, node.number(1)?, node.number(2)?))
        });
        let (stage, major, minor) = target.ok_or_else(|| malformed("dx.shaderModel"))?;
        let version = |node: &MdNode| Some(ValidatorVersion::new(node.number(0)?, node.number(1)?));
        let validator = first("dx.valver").map_or(Some(ValidatorVersion::new(1, 0)), version);

        let mut resources = Vec::new();
        for &class in ResourceClass::ALL {
            let nodes = first("dx.resources").and_then(|it| it.child(class as usize));
            let records = list(nodes, |id, node| {
                let (resource, symbol) = records::read_resource(class, id, node)?;
                Some(ResourceRecord { resource, symbol })
            });
            resources.extend(records.ok_or_else(|| malformed("dx.resources"))?);
        }
        let entries: Option<Vec<_>> = module.nodes("dx.entryPoints").iter().map(entry).collect();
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
        self.symbol.ty.pointee().unwrap_or(Type::VOID).without_arrays()
    }
}

fn entry(node: &MdNode) -> Option<EntryRecord> {
    Some(EntryRecord {
        function: node.constant(0).and_then(Constant::as_global).cloned(),
        name: node.text(1)?,
        signatures: node.child(2),
        properties: Tags::new(node.operand(4)),
    })
}

impl EntryRecord {
    pub fn flags(&self) -> ShaderFlags {
        properties::flags(&self.properties)
    }

    /// Of a library's entry.
    pub fn stage(&self) -> Option<Stage> {
        Stage::from_number(self.properties.number(properties::STAGE)?)
    }

    pub fn signatures(&self) -> Result<Signatures> {
        let read = |index| {
            let nodes = self.signatures.as_ref().and_then(|it| it.child(index));
            let is_short = nodes.as_ref().is_none_or(|it| it.len() <= records::MOST_ROWS);
            let elements =
                is_short.then(|| list(nodes, |_, node| records::read_element(node))).flatten();
            elements.ok_or_else(|| malformed("dx.entryPoints"))
        };
        Ok(Signatures { inputs: read(0)?, outputs: read(1)?, patch_constants: read(2)? })
    }
}
