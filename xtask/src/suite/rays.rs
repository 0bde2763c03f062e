//! The acceleration structures and the shader table of a pipeline file.

use anyhow::{Context, Result, ensure};
use dxil_testkit::job::{self, Geometry, HitGroup, Instance, Rays, Scene, Shape};

use super::yaml::Node;

/// Gives the bytes of the buffer of a name.
type Buffers<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

const INSTANCE_FLAGS: [&str; 4] =
    ["TriangleCullDisable", "TriangleFrontCounterclockwise", "ForceOpaque", "ForceNonOpaque"];

pub fn shader_table(root: &Node, size: [u32; 3]) -> Result<Option<Rays>> {
    let table = root.get("ShaderBindingTable");
    let Some(generation) = table.get("RayGen").get("ShaderName").text() else { return Ok(None) };
    let names = |key| table.get(key).items().iter().map(|it| it.value::<String>("ShaderName"));
    let hit_group = |name: Result<String>| {
        let (_, group) = named(root.get("HitGroups"), &name?)?;
        let shader = |key| group.get(key).text().map(String::from);
        let [closest_hit, any_hit, intersection] =
            ["ClosestHit", "AnyHit", "Intersection"].map(shader);
        Ok(HitGroup { closest_hit, any_hit, intersection })
    };
    Ok(Some(Rays {
        generation: generation.into(),
        misses: names("Miss").collect::<Result<_>>()?,
        hit_groups: names("HitGroup").map(hit_group).collect::<Result<_>>()?,
        callables: names("Callable").collect::<Result<_>>()?,
        depth: root.get("RayTracingPipelineConfig").value_or("MaxTraceRecursionDepth", 1)?,
        size,
    }))
}

/// The elements of the array of top-level structures that is called `name`.
pub fn scenes(structures: &Node, name: &str, buffers: Buffers<'_>) -> Result<Vec<Scene>> {
    let bottom = structures.get("BLAS");
    let mesh = |node: &Node| {
        let triangles = node.get("Triangles").items().iter().map(|it| triangles(it, buffers));
        triangles.chain(node.get("AABBs").items().iter().map(|it| boxes(it, buffers))).collect()
    };
    let meshes: Vec<_> = bottom.items().iter().map(mesh).collect::<Result<_>>()?;
    let scene = |list: &Node| {
        let instances = list.items().iter().map(|it| instance(it, bottom));
        Ok(Scene { meshes: meshes.clone(), instances: instances.collect::<Result<_>>()? })
    };
    let (_, top) = named(structures.get("TLAS"), name)?;
    match top.value_or("ArraySize", 1)? {
        1 => Ok(vec![scene(top.get("Instances"))?]),
        _ => top.get("Instances").items().iter().map(scene).collect(),
    }
}

fn named<'a>(list: &'a Node, name: &str) -> Result<(u32, &'a Node)> {
    let found = (0..).zip(list.items()).find(|(_, it)| it.get("Name").text() == Some(name));
    found.with_context(|| format!("nothing is called {name}"))
}

fn instance(node: &Node, meshes: &Node) -> Result<Instance> {
    let flag = |name: &Node| {
        let bit = INSTANCE_FLAGS.iter().position(|&it| name.text() == Some(it));
        bit.map(|bit| 1 << bit).context("an instance has an unknown flag")
    };
    Ok(Instance {
        mesh: named(meshes, node.name("BLAS")?)?.0,
        transform: transform(node)?,
        id: node.value_or("InstanceID", 0)?,
        mask: match node.get("InstanceMask").text().unwrap_or("0xff") {
            text if text.starts_with("0x") => u32::from_str_radix(&text[2..], 16)?,
            text => text.parse()?,
        },
        hit_group: node.value_or("InstanceContributionToHitGroupIndex", 0)?,
        flags: node.get("InstanceFlags").items().iter().map(flag).sum::<Result<_>>()?,
    })
}

fn transform(node: &Node) -> Result<[f32; 12]> {
    let mut rows = Instance::of(0).transform;
    for (cell, number) in rows.iter_mut().zip(node.get("Transform").items()) {
        *cell = number.text().unwrap_or_default().parse()?;
    }
    Ok(rows)
}

fn triangles(node: &Node, buffers: Buffers<'_>) -> Result<Geometry> {
    ensure!(node.name("VertexFormat")? == "RGB32Float", "it needs another vertex format");
    let vertices = floats(&buffers(node.name("VertexBuffer")?)?);
    let (indices, count) = match node.get("IndexBuffer").text() {
        Some(name) => (job::words(&buffers(name)?), node.value("IndexCount")?),
        None => ((0..vertices.len() as u32).collect(), node.value("VertexCount")?),
    };
    let (stride, rows) = (node.value::<usize>("VertexStride")? / 4, transform(node)?);
    let corner = |&index: &u32| {
        let point = &vertices[index as usize * stride..][..3];
        let dot = |row: &[f32]| point.iter().zip(row).map(|(a, b)| a * b).sum::<f32>() + row[3];
        [0, 4, 8].map(|at| dot(&rows[at..]))
    };
    let numbers = indices.iter().take(count).flat_map(corner).collect();
    Ok(Geometry { shape: Shape::Triangles, numbers, is_opaque: node.value_or("Opaque", true)? })
}

fn boxes(node: &Node, buffers: Buffers<'_>) -> Result<Geometry> {
    let (all, stride) = (buffers(node.name("AABBBuffer")?)?, node.value("AABBStride")?);
    let boxes = all.chunks(stride).take(node.value("AABBCount")?);
    let numbers = boxes.flat_map(|it| floats(&it[..24])).collect();
    Ok(Geometry { shape: Shape::Boxes, numbers, is_opaque: node.value_or("Opaque", true)? })
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    job::words(bytes).into_iter().map(f32::from_bits).collect()
}
