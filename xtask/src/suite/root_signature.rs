//! What a container's root signature adds to a pipeline, as LLVM's `obj2yaml` reads it.

use anyhow::{Context, Result};
use dxil_testkit::job::{Address, Binding, Class, Compare, Resource, Sampler};
use dxil_testkit::llvm;

use super::yaml::{self, Node};

/// The container's root signature, if it has one.
pub fn read(container: &[u8]) -> Result<Option<Node>> {
    if !container.windows(4).any(|tag| tag == b"RTS0") {
        return Ok(None);
    }
    let decoded = llvm::obj2yaml(container)?;
    let Some((_, part)) = decoded.split_once("RootSignature:\n") else { return Ok(None) };
    let lines = part.lines().take_while(|line| line.starts_with("      "));
    yaml::parse(&lines.collect::<Vec<_>>().join("\n")).map(Some)
}

/// The space and register of root parameter `index`, and for root constants their size in bytes.
pub fn parameter(signature: &Node, index: usize) -> Result<(u32, u32, usize)> {
    let parameter = signature.get("Parameters").items().get(index);
    let parameter = parameter.with_context(|| format!("there is no root parameter {index}"))?;
    let words = parameter.get("Constants").value_or("Num32BitValues", 0)?;
    let place = parameter.get(if words > 0 { "Constants" } else { "Descriptor" });
    Ok((place.value("RegisterSpace")?, place.value("ShaderRegister")?, 4 * words))
}

pub fn static_samplers(signature: &Node) -> Result<Vec<Binding>> {
    signature.get("Samplers").items().iter().map(static_sampler).collect()
}

fn static_sampler(node: &Node) -> Result<Binding> {
    // A name such as `MinMagPointMipLinear`: each mode follows the filters that have it.
    let filter = node.get("Filter").text().unwrap_or("Anisotropic");
    let is_linear = |which| {
        let rest = filter.rsplit_once(which).map_or("", |(_, rest)| rest);
        rest.find("Point").is_none_or(|point| rest.find("Linear").is_some_and(|at| at < point))
    };
    let compare = match filter.starts_with("Comparison") {
        true => Some(compare(node.get("ComparisonFunc").text().unwrap_or("LessEqual"))?),
        false => None,
    };
    let along = |axis| address(node.name(axis)?);
    let sampler = Sampler {
        linear_min: is_linear("Min"),
        linear_mag: is_linear("Mag"),
        linear_mip: is_linear("Mip"),
        address: [along("AddressU")?, along("AddressV")?, along("AddressW")?],
        compare,
        min_lod: node.value_or("MinLOD", 0.0)?,
        max_lod: node.value_or("MaxLOD", f32::MAX)?,
        lod_bias: node.value_or("MipLODBias", 0.0)?,
    };
    let (space, register) = (node.value("RegisterSpace")?, node.value("ShaderRegister")?);
    Ok(Binding::new(Class::Sampler, space, register, Resource::Sampler(sampler)))
}

pub fn address(name: &str) -> Result<Address> {
    use Address::*;
    let name = if name == "Wrap" { "Repeat" } else { name };
    named(name, [Repeat, Mirror, Clamp, Border, MirrorOnce])
}

pub fn compare(name: &str) -> Result<Compare> {
    use Compare::*;
    named(name, [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always])
}

fn named<T: std::fmt::Debug>(name: &str, all: impl IntoIterator<Item = T>) -> Result<T> {
    let found = all.into_iter().find(|value| format!("{value:?}") == name);
    found.with_context(|| format!("it needs the sampler setting {name}"))
}
