//! The mesh and resources that `testdata/pipelines/scene.hlsli` declares.

use std::f32::consts::TAU;

use dxil_testkit::job::{
    Address, Attribute, Binding, Class, Compare, Draw, Format, Resource, Sampler, Scalar, Texture,
    Topology,
};

/// The width and height of a picture.
pub const SIZE: u32 = 160;

/// The corners of a torus's triangles.
pub fn torus() -> impl Iterator<Item = [f32; 8]> {
    const QUADS: [u32; 2] = [32, 14];
    let corners = [[0, 0], [1, 0], [0, 1], [0, 1], [1, 0], [1, 1]];
    let quads = (0..QUADS[0]).flat_map(|u| (0..QUADS[1]).map(move |v| [u, v]));
    let grid = quads.flat_map(move |[u, v]| corners.map(|[du, dv]| [u + du, v + dv]));
    grid.map(|[u, v]| on_torus(u as f32 / QUADS[0] as f32, v as f32 / QUADS[1] as f32))
}

pub fn draw(targets: u32, topology: Topology) -> Draw {
    let attributes = [("POSITION", 3, 0), ("NORMAL", 3, 12), ("TEXCOORD", 2, 24)];
    let attribute = |(semantic, channels, offset): (&str, _, _)| Attribute {
        semantic: semantic.into(),
        format: floats(channels),
        offset,
    };
    let bytes = vec![0; (SIZE * SIZE * targets * 16) as usize];
    Draw {
        topology,
        vertex_count: torus().count() as u32,
        vertex_stride: 32,
        vertices: torus().flatten().flat_map(f32::to_le_bytes).collect(),
        attributes: attributes.map(attribute).into(),
        target: Texture { bytes, format: floats(4), size: [SIZE, SIZE, targets], mip_levels: 1 },
    }
}

pub fn bindings() -> Vec<Binding> {
    let constants = [-0.4, 0.7, -0.8, 1.5, 0.9, 0.35].map(f32::to_bits);
    let bumps =
        |u: f32, v: f32| [0.5 + 0.3 * (u * TAU).sin(), 0.5 + 0.3 * (v * TAU).sin(), 0.95, 1.0];
    let depths = |u: f32, v: f32| [0.6 + 0.4 * ((u + v) * 2.0 * TAU).sin()];
    let depth = Format { scalar: Scalar::Depth32, channels: 1 };
    vec![
        Binding::new(Class::Cbv, 0, 0, Resource::words(&constants)),
        Binding::new(Class::Srv, 0, 0, checks()),
        Binding::new(Class::Srv, 0, 1, texture(floats(4), bumps)),
        Binding::new(Class::Srv, 0, 2, texture(depth, depths)),
        Binding::new(Class::Sampler, 0, 0, sampler(None)),
        Binding::new(Class::Sampler, 0, 1, sampler(Some(Compare::Less))),
    ]
}

pub fn checks() -> Resource {
    texture(floats(4), |u, v| match ((u * 4.0) as u32 + (v * 4.0) as u32) % 2 {
        0 => [0.95, 0.9, 0.8, 1.0],
        _ => [0.8 * u, 0.25, 0.9 * v, 1.0],
    })
}

/// A position, a normal and texture coordinates.
fn on_torus(u: f32, v: f32) -> [f32; 8] {
    let ((y, x), (z, out)) = ((u * TAU).sin_cos(), (v * TAU).sin_cos());
    let radius = 1.0 + 0.4 * out;
    [x * radius, y * radius, 0.4 * z, x * out, y * out, z, u, v]
}

pub fn floats(channels: u32) -> Format {
    Format { scalar: Scalar::F32, channels }
}

/// Three mip levels, each made from `texel`.
fn texture<const N: usize>(format: Format, texel: impl Fn(f32, f32) -> [f32; N]) -> Resource {
    let centres = |size: u8| (0..size).map(move |index| (f32::from(index) + 0.5) / f32::from(size));
    let level = |size| centres(size).flat_map(move |v| centres(size).map(move |u| (u, v)));
    let texels = [32, 16, 8].into_iter().flat_map(level).flat_map(|(u, v)| texel(u, v));
    let bytes = texels.flat_map(f32::to_le_bytes).collect();
    Resource::Texture(Texture { bytes, format, size: [32, 32, 1], mip_levels: 3 })
}

pub fn sampler(compare: Option<Compare>) -> Resource {
    Resource::Sampler(Sampler {
        linear_min: true,
        linear_mag: true,
        linear_mip: true,
        address: [Address::Repeat; 3],
        compare,
        min_lod: 0.0,
        max_lod: f32::MAX,
        lod_bias: 0.0,
    })
}
