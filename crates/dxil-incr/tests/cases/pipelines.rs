//! A test for each file under `testdata/pipelines`: our stages draw the picture that DXC's draw,
//! together and each among DXC's others. `$DXIL_INCR_PICTURES` names a folder for the pictures.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use dxil_testkit::job::{self, Job, Work};
use dxil_testkit::{Case, Tool, checkout, dxc, files, llvm, skip_reason};
use libtest_mimic::{Failed, Trial};

use crate::scene::{self, SIZE};

pub fn trials() -> Vec<Trial> {
    let skipped =
        skip_reason(&[&[Tool::Dxc, Tool::Dxv, Tool::Runner][..], &llvm::READERS].concat())
            .is_some();
    let trial = |path: std::path::PathBuf| {
        let name = format!("pipelines/{}", path.file_name().unwrap_or_default().display());
        Trial::test(name, move || check(&path)).with_ignored_flag(skipped)
    };
    files(&checkout().join("testdata/pipelines"), "hlsl").into_iter().map(trial).collect()
}

fn check(path: &Path) -> Result<(), Failed> {
    let source = fs::read_to_string(path)?;
    let header = |key| Case::comments(&source).find_map(|line| line.trim().strip_prefix(key));
    let number = |key| header(key).map(|value: &str| value.trim().parse()).transpose();
    let stages: Vec<&str> = header("Stages:").ok_or("no `Stages`")?.split_whitespace().collect();
    let work = Work::Draw(scene::draw(number("Targets:")?.unwrap_or(1), number("Patches:")?));
    let draw = |shaders: Vec<Vec<u8>>| -> Result<Vec<u8>, Failed> {
        let job = Job { shaders, work: work.clone(), bindings: scene::bindings() };
        let channels = job::words(&dxil_testkit::run(&job)?.target).into_iter().map(f32::from_bits);
        Ok(channels.map(|channel| (channel * 255.0).round() as u8).collect())
    };

    let (mut ours, mut control) = (Vec::new(), Vec::new());
    for stage in &stages {
        let flags = ["-T", &format!("{stage}_6_0"), "-E", stage].map(String::from);
        ours.push(crate::compile(path, &flags)?);
        control.push(dxc::compile_file(path, &flags)?);
    }
    let (picture, expected) = (draw(ours.clone())?, draw(control.clone())?);
    if let Some(folder) = std::env::var_os("DXIL_INCR_PICTURES") {
        let name = path.with_extension("pam");
        save(&picture, &Path::new(&folder).join(name.file_name().unwrap_or_default()))?;
    }
    if expected.chunks(4).collect::<BTreeSet<_>>().len() < 100 {
        return Err("DXC's picture is too plain to show anything".into());
    }
    compare(&picture, &expected, "all stages")?;
    for (index, stage) in stages.iter().enumerate() {
        let mut mixed = control.clone();
        mixed[index].clone_from(&ours[index]);
        compare(&draw(mixed)?, &expected, stage)?;
    }
    Ok(())
}

/// Arithmetic in another order moves a colour by a step, and now and then an edge by a pixel.
fn compare(picture: &[u8], expected: &[u8], ours: &str) -> Result<(), Failed> {
    let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 1);
    match picture.chunks(4).zip(expected.chunks(4)).filter(differs).count() {
        0..=4 => Ok(()),
        count => Err(format!("with {ours} by us, {count} pixels differ").into()),
    }
}

fn save(picture: &[u8], path: &Path) -> std::io::Result<()> {
    let height = picture.len() / 4 / SIZE as usize;
    let header = format!(
        "P7\nWIDTH {SIZE}\nHEIGHT {height}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
    );
    fs::write(path, [header.as_bytes(), picture].concat())
}
