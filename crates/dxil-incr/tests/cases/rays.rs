//! `testdata/rays/path-tracer.hlsl` renders DXC's picture, as a library and with `RayQuery`.

use dxil_testkit::job::{
    Binding, Class, Geometry, HitGroup, Instance, Job, Rays, Resource, Scene, Shape, Texture, Work,
};
use dxil_testkit::{checkout, dxc};
use libtest_mimic::Failed;

use crate::picture::{self, Picture};
use crate::scene;

/// The profile of each form of the path tracer, and of the test that renders it.
pub const PROFILES: [&str; 3] = ["lib_6_3", "lib_6_7", "cs_6_5"];

pub fn check(profile: &str) -> Result<(), Failed> {
    // A picture that is kept is for people, who want less noise.
    let (size, samples) = if picture::is_kept() { (320, 48) } else { (96, 2) };
    let render = |container: Vec<u8>, profile: &str| -> Result<Picture, Failed> {
        let is_library = profile.starts_with("lib");
        let groups = Work::Dispatch([size / 8, size / 8, 1]);
        let work = if is_library { Work::Rays(shader_table(size)) } else { groups };
        let job = Job { shaders: vec![container], work, bindings: bindings(size, samples) };
        Ok(Picture::new(&dxil_testkit::run(&job)?.bindings[0].bytes, size))
    };
    let path = checkout().join("testdata/rays/path-tracer.hlsl");
    let flags = |profile: &str| ["-T", profile].map(String::from);
    let ours = render(crate::compile(&path, &flags(profile))?, profile)?;
    ours.keep(&format!("path-tracer-{profile}"))?;
    // One reference for all forms shows that they agree with each other too.
    let expected = render(dxc::compile_file(&path, &flags(PROFILES[0]))?, PROFILES[0])?;
    // Rounding sends a path past an edge now and then, and it ends elsewhere.
    ours.compare(&expected, (size * size * samples / 1000) as usize).map_err(Failed::from)
}

fn shader_table(size: u32) -> Rays {
    let group = |names: [&str; 3]| {
        let [closest_hit, any_hit, intersection] =
            names.map(|it| (!it.is_empty()).then(|| it.to_owned()));
        HitGroup { closest_hit, any_hit, intersection }
    };
    let groups = [
        ["Triangle", "Holes", ""],
        ["", "ShadowHoles", ""],
        ["Sphere", "", "Round"],
        ["", "", "Round"],
    ];
    Rays {
        generation: "Camera".into(),
        misses: vec!["Sky".into(), "Light".into()],
        hit_groups: groups.map(group).into(),
        callables: Vec::new(),
        depth: 1,
        size: [size, size, 1],
    }
}

fn bindings(size: u32, samples: u32) -> Vec<Binding> {
    let corners =
        [[0, 0], [1, 0], [0, 1], [0, 1], [1, 0], [1, 1]].map(|it: [u8; 2]| it.map(f32::from));
    let square = corners.map(|[u, v]| [2. * u - 1., 2. * v - 1., 0., 0., 0., 1., u, v]);
    let torus: Vec<[f32; 8]> = scene::torus().collect();
    let triangles = |vertices: &[[f32; 8]], is_opaque| Geometry {
        shape: Shape::Triangles,
        numbers: vertices.iter().flat_map(|it| [it[0], it[1], it[2]]).collect(),
        is_opaque,
    };
    let cube = vec![-1., -1., -1., 1., 1., 1.];
    let sphere = Geometry { shape: Shape::Boxes, numbers: cube, is_opaque: true };
    let meshes =
        [triangles(&square, true), triangles(&square, false), triangles(&torus, true), sphere];

    // A mesh, its place, and its material: a colour, the texture's scale, and how much it mirrors.
    let things: [(u32, [f32; 12], [f32; 5]); 5] = [
        (0, [9., 0., 0., 0., 0., 0., 9., 0., 0., 9., 0., 0.], [0.8, 0.8, 0.8, 3., 0.]),
        (1, [0.7, 0., -0.7, -1.7, 0., 1., 0., 1., 0.7, 0., 0.7, 0.], [0.2, 0.6, 0.25, 0., 0.]),
        (2, [0.8, 0., 0.6, 0.7, 0., 1., 0., 1.4, -0.6, 0., 0.8, 1.2], [0.95, 0.7, 0.3, 0., 0.5]),
        (3, [0.55, 0., 0., 1.4, 0., 0.55, 0., 0.55, 0., 0., 0.55, -0.9], [0.9, 0.9, 0.9, 0., 1.]),
        (3, [0.4, 0., 0., -0.3, 0., 0.4, 0., 0.4, 0., 0., 0.4, -1.1], [0.15, 0.3, 0.85, 0., 0.1]),
    ];
    let instances = (0..).zip(things).map(|(id, (mesh, transform, _))| Instance {
        transform,
        id,
        hit_group: if mesh == 3 { 2 } else { 0 },
        ..Instance::of(mesh)
    });
    let world = Scene { meshes: meshes.map(|it| vec![it]).into(), instances: instances.collect() };
    let materials = things.iter().flat_map(|(mesh, _, material)| {
        let first_vertex = if *mesh == 2 { square.len() as u32 } else { 0 };
        [first_vertex].into_iter().chain(material.map(f32::to_bits))
    });
    let vertices = square.iter().chain(&torus).flatten().map(|it| it.to_bits());
    let bytes = vec![0; (size * size * 16) as usize];
    let target = Texture { bytes, format: scene::floats(4), size: [size, size, 1], mip_levels: 1 };
    vec![
        Binding::new(Class::Uav, 0, 0, Resource::Texture(target)),
        Binding::new(Class::Cbv, 0, 0, Resource::words(&[size, samples])),
        Binding::new(Class::Srv, 0, 0, scene::checks()),
        Binding::new(Class::Srv, 0, 1, Resource::Scene(world)),
        Binding::new(Class::Srv, 0, 2, Resource::words(&vertices.collect::<Vec<_>>())),
        Binding::new(Class::Srv, 0, 3, Resource::words(&materials.collect::<Vec<_>>())),
        Binding::new(Class::Sampler, 0, 0, scene::sampler(None)),
    ]
}
