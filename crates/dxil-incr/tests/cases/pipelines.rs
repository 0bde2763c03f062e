//! A test for each file under `testdata/pipelines`: our stages draw the picture that DXC's draw,
//! together and each among DXC's others.

use std::fs;
use std::path::{Path, PathBuf};

use dxil_testkit::job::{Job, Topology, Work};
use dxil_testkit::{Case, Tool, checkout, dxc, files, llvm, skip_reason};
use libtest_mimic::{Failed, Trial};

use crate::picture::Picture;
use crate::rays;
use crate::scene::{self, SIZE};

/// Arithmetic in another order now and then moves an edge by a pixel.
const MOVED_PIXELS: usize = 4;

pub fn trials() -> Vec<Trial> {
    let tools = [&[Tool::Dxc, Tool::Dxv, Tool::Runner][..], &llvm::READERS].concat();
    let is_skipped = skip_reason(&tools).is_some();
    let drawn =
        files(&checkout().join("testdata/pipelines"), "hlsl").into_iter().map(|path: PathBuf| {
            let name = format!("pipelines/{}", path.file_name().unwrap_or_default().display());
            Trial::test(name, move || check(&path))
        });
    let traced = rays::PROFILES
        .map(|it| Trial::test(format!("pipelines/path-tracer-{it}"), move || rays::check(it)));
    drawn.chain(traced).map(|it| it.with_ignored_flag(is_skipped)).collect()
}

fn check(path: &Path) -> Result<(), Failed> {
    let source = fs::read_to_string(path)?;
    let header = |key| Case::comments(&source).find_map(|line| line.trim().strip_prefix(key));
    let number = |key| header(key).map(|value: &str| value.trim().parse()).transpose();
    let stages: Vec<&str> = header("Stages:").ok_or("no `Stages`")?.split_whitespace().collect();
    let (topology, model) = match (number("Patches:")?, number("Meshes:")?) {
        (Some(points), _) => (Topology::Patches(points), "6_0"),
        (_, Some(groups)) => (Topology::Meshes([groups, 1, 1]), "6_5"),
        _ => (Topology::Triangles, "6_0"),
    };
    let work = Work::Draw(scene::draw(number("Targets:")?.unwrap_or(1), topology));
    let draw = |shaders: Vec<Vec<u8>>| -> Result<Picture, Failed> {
        let job = Job { shaders, work: work.clone(), bindings: scene::bindings() };
        Ok(Picture::new(&dxil_testkit::run(&job)?.target, SIZE))
    };

    let (mut ours, mut control) = (Vec::new(), Vec::new());
    for stage in &stages {
        let flags = ["-T", &format!("{stage}_{model}"), "-E", stage].map(String::from);
        ours.push(crate::compile(path, &flags)?);
        control.push(dxc::compile_file(path, &flags)?);
    }
    let expected = draw(control.clone()).map_err(|it| format!("with DXC's shaders: {it:?}"))?;
    let picture = draw(ours.clone())?;
    picture.keep(&path.file_stem().unwrap_or_default().to_string_lossy())?;
    picture.compare(&expected, MOVED_PIXELS)?;
    for (index, stage) in stages.iter().enumerate() {
        let mut mixed = control.clone();
        mixed[index].clone_from(&ours[index]);
        let compared = draw(mixed)?.compare(&expected, MOVED_PIXELS);
        compared.map_err(|it| format!("with {stage} by us, {it}"))?;
    }
    Ok(())
}
