//! What only a program's metadata says: its compiler, validator version, flags and resources.

use dxil_bitcode::read_module_without_bodies;
use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_ir::{Md, MdNode, Module};
use dxil_spec::{ElementType, ResourceClass, ResourceKind, ShaderFlags};
use serde_json::{Value, json};

use super::Error;
use super::members::Annotations;
use super::parts::{count, version};

/// `null` for a container without a program.
pub(super) fn describe(container: &Container<'_>) -> Result<Value, Error> {
    let read = |name| -> Result<Option<Module>, Error> {
        Ok(container.program(name)?.map(|it| read_module_without_bodies(it.bitcode)).transpose()?)
    };
    let Some(module) = read(PartName::PROGRAM)? else { return Ok(Value::Null) };
    // DXC keeps the names of resources in the reflection part alone.
    let reflection = read(PartName::REFLECTION)?;
    let validator = first(&module, "dx.valver").and_then(|it| number(it, 0).zip(number(it, 1)));
    let flags = shader_flags(&module).unwrap_or_default();
    let described = reflection.as_ref().unwrap_or(&module);
    Ok(json!({
        "compiler": first(&module, "llvm.ident").and_then(|it| text(it, 0)),
        "validator_version": validator.map(version),
        "shader_flags": flags.iter_names().map(|(name, _)| name).collect::<Value>(),
        "bindings": resources(described).map(|(class, node)| binding(class, &node)).collect::<Value>(),
        "constant_buffers": constant_buffers(described),
    }))
}

fn shader_flags(module: &Module) -> Option<ShaderFlags> {
    const PROPERTIES: usize = 4;
    const FLAGS_TAG: u32 = 0;
    let flags =
        tagged(first(module, "dx.entryPoints")?.operand(PROPERTIES)?.as_node()?, FLAGS_TAG)?;
    Some(ShaderFlags::from_bits_retain(flags.as_constant()?.as_int()? as u64))
}

fn resources(module: &Module) -> impl Iterator<Item = (ResourceClass, MdNode)> {
    let lists = first(module, "dx.resources").into_iter().flat_map(MdNode::operands);
    ResourceClass::ALL.iter().zip(lists).flat_map(|(&class, list)| {
        let nodes = list.as_node().into_iter().flat_map(MdNode::operands);
        nodes.filter_map(|node| Some((class, node.as_node()?.clone()))).collect::<Vec<_>>()
    })
}

/// `members` is `null` where the container has no reflection data.
fn constant_buffers(module: &Module) -> Value {
    let annotations = Annotations::of(module);
    let describe = |node: MdNode| {
        let members = node.operand(1).and_then(|it| annotations.members(it.as_constant()?.ty));
        json!({ "name": text(&node, 2), "size": number(&node, 6), "members": members })
    };
    resources(module)
        .filter(|(class, _)| *class == ResourceClass::Cbv)
        .map(|(_, node)| describe(node))
        .collect()
}

fn binding(class: ResourceClass, node: &MdNode) -> Value {
    const ELEMENT_TAG: u32 = 0;
    const STRIDE_TAG: u32 = 1;
    // A kind, a size or a sampler's mode, by class.
    let detail = number(node, 6);
    let (kind, tags) = match class {
        ResourceClass::Srv => (detail.and_then(ResourceKind::from_number), node.operand(8)),
        ResourceClass::Uav => (detail.and_then(ResourceKind::from_number), node.operand(10)),
        ResourceClass::Cbv => (Some(ResourceKind::CBuffer), None),
        ResourceClass::Sampler => (Some(ResourceKind::Sampler), None),
    };
    let tag = |tag| tagged(tags.as_ref()?.as_node()?, tag)?.as_u32();
    json!({
        "name": text(node, 2),
        "class": class.name(),
        "kind": kind.map(ResourceKind::name),
        "id": number(node, 0),
        "register": number(node, 4),
        "space": number(node, 3),
        "count": number(node, 5).map(count),
        "element": tag(ELEMENT_TAG).and_then(ElementType::from_number).map(ElementType::name),
        "stride": tag(STRIDE_TAG),
        "size": detail.filter(|_| class == ResourceClass::Cbv),
        "counter": (class == ResourceClass::Uav).then(|| number(node, 8) == Some(1)),
    })
}

fn first<'a>(module: &'a Module, name: &str) -> Option<&'a MdNode> {
    module.named_metadata(name)?.nodes.first()
}

pub(super) fn number(node: &MdNode, index: usize) -> Option<u32> {
    node.operand(index)?.as_u32()
}

fn text(node: &MdNode, index: usize) -> Option<String> {
    node.operand(index)?.as_str().map(String::from)
}

/// The value that follows `tag` in a list of tags and values.
pub(super) fn tagged(list: &MdNode, tag: u32) -> Option<Md> {
    let position = (0..list.len()).step_by(2).find(|&at| number(list, at) == Some(tag))?;
    list.operand(position + 1)
}
