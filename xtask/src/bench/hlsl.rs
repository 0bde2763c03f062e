//! The workloads whose input is HLSL, beside DXC.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dxil_testkit::library::Library;
use dxil_testkit::{Tool, checkout, dxc, files, process};

use super::Bench;
use super::table::{Goal, Row};
use super::timing::{Watch, median, race_build, time};
use crate::corpus::discover::{self, Compilation};

const DXC: &str = "DXC";

const RUNS: usize = 5;
const PASSES: usize = 10;
/// With the passes, these multiply to 1,000 permutations, no two with the same tokens.
const CHOICES: [(&str, &[u32]); 4] = [
    ("TAPS", &[1, 2, 4, 6, 8]),
    ("LIGHTS", &[2, 4, 8, 12, 16]),
    ("FOG", &[0, 1]),
    ("AMBIENT", &[0, 1]),
];
const LIBRARY_EXPORTS: usize = 2000;

fn median_of(measure: impl FnMut(usize) -> Result<Duration>) -> Result<Duration> {
    (0..RUNS).map(measure).collect::<Result<_>>().map(median)
}

fn with_job(mut command: Command, file: &Path, flags: &[String], output: PathBuf) -> Command {
    command.args(flags).arg(file).arg("-Fo").arg(output);
    command
}

/// The time of our build, and of DXC on its `jobs`.
fn race_dxc(
    bench: &Bench,
    jobs: &[(PathBuf, Vec<String>)],
    ours: impl FnMut(usize) -> Result<Duration>,
) -> Result<[Duration; 2]> {
    race_build(RUNS, ours, jobs, |index, (file, flags)| {
        let output = bench.path(&format!("dxc{index}.dxil"));
        let mut command = with_job(Tool::Dxc.command(), file, flags, output);
        command.arg("-no-warnings");
        command
    })
}

/// The time of a build, whose report must hold each of `expected`.
fn timed_build(command: &mut Command, expected: &[&str]) -> Result<Duration> {
    let start = Instant::now();
    let report = process::text(command.arg("--json"), b"")?;
    let elapsed = start.elapsed();
    ensure!(
        expected.iter().all(|field| report.contains(field)),
        "expected {expected:?} in {report}"
    );
    Ok(elapsed)
}

/// The shaders under the folder that `SAMPLES` names, if it is set.
pub fn samples(bench: &Bench) -> Result<Vec<Row>> {
    let Some(root) = std::env::var_os("SAMPLES") else { return Ok(Vec::new()) };
    let mut times = Vec::new();
    for Compilation { file, mut flags, name, .. } in
        discover::compilations(&fs::canonicalize(root)?, &[], &discover::CLASSIC)?
    {
        flags.push("-no-warnings".into());
        let mut ours = with_job(bench.ours(), &file, &flags, bench.output());
        if process::bytes(&mut ours, b"").is_err() {
            continue;
        }
        let mut theirs = with_job(Tool::Dxc.command(), &file, &flags, bench.path("dxc.dxil"));
        let ours = median_of(|_| {
            fs::remove_file(bench.output()).map_err(Into::into).and_then(|()| time(&mut ours))
        })?;
        times.push((name, [ours, median_of(|_| time(&mut theirs))?]));
    }
    let mean = |side: usize| {
        let logarithms: f64 = times.iter().map(|(_, pair)| pair[side].as_secs_f64().ln()).sum();
        Duration::from_secs_f64((logarithms / times.len() as f64).exp())
    };
    let speedup = |(_, [ours, theirs]): &&(String, [Duration; 2])| theirs.div_duration_f64(*ours);
    let worst = times.iter().min_by(|a, b| speedup(a).total_cmp(&speedup(b)));
    let (name, [ours, theirs]) = worst.context("no sample compiles")?;
    let work = format!("{} real shaders, a process each, geometric mean", times.len());
    Ok(vec![
        Row::new(&work, mean(0), DXC, mean(1))
            .goal(Goal::Faster(10.0))
            .headline("HLSL: a real shader"),
        Row::new(&format!("the worst of them, {name}"), *ours, DXC, *theirs)
            .goal(Goal::Faster(1.0)),
    ])
}

/// NVIDIA's Donut, if `DONUT` names a checkout of it.
pub fn donut(bench: &Bench) -> Result<Vec<Row>> {
    let Some(root) = std::env::var_os("DONUT") else { return Ok(Vec::new()) };
    let root = fs::canonicalize(root)?;
    let compilations =
        discover::compilations(&root.join("shaders"), &[root.join("include")], &discover::CLASSIC)?;
    let jobs: Vec<_> = compilations
        .into_iter()
        .map(|job| (job.file, [job.flags, vec!["-DTARGET_D3D12".into()]].concat()))
        .collect();
    let all_served = r#""failed":0"#;
    let [ours, theirs] = race_dxc(bench, &jobs, |run| {
        let mut command = bench.ours();
        command
            .arg("build")
            .arg(root.join("shaders/DonutShaders.cfg"))
            .arg("-o")
            .arg(bench.path(&format!("donut{run}")));
        timed_build(
            command.args(["-I", "../include", "-D", "TARGET_D3D12", "--binaryBlob"]),
            &[all_served],
        )
    })?;
    let work = format!("Donut's {} permutations by `build`, clean", jobs.len());
    Ok(vec![Row::new(&work, ours, DXC, theirs)])
}

/// Writes the passes and their configuration, and returns what DXC is run with for each.
fn write_permutations(bench: &Bench, templates: &Path) -> Result<Vec<(PathBuf, Vec<String>)>> {
    let template = fs::read_to_string(templates.join("pass.hlsl"))?;
    let mut flag_lists = vec![["-T", "cs_6_5", "-enable-16bit-types"].map(String::from).to_vec()];
    let mut groups = String::new();
    for (name, values) in CHOICES {
        let with = |flags: &Vec<String>, value| {
            [flags.clone(), vec![format!("-D{name}={value}")]].concat()
        };
        flag_lists = flag_lists
            .iter()
            .flat_map(|flags| values.iter().map(move |value| with(flags, value)))
            .collect();
        let values: Vec<_> = values.iter().map(u32::to_string).collect();
        groups += &format!(" -D {name}={{{}}}", values.join(","));
    }
    let (mut config, mut jobs) = (String::new(), Vec::new());
    for pass in 0..PASSES {
        let file = bench
            .write(&format!("pass{pass}.hlsl"), &format!("#define PASS {pass}\n{template}"))?;
        config += &format!("pass{pass}.hlsl -T cs{groups}\n");
        jobs.extend(flag_lists.iter().map(|flags| (file.clone(), flags.clone())));
    }
    bench.write("passes.cfg", &config).map(|_| jobs)
}

pub fn permutations(bench: &Bench) -> Result<Vec<Row>> {
    let templates = checkout().join("testdata/projects/permutations");
    let header = fs::read_to_string(templates.join("common.hlsli"))?;
    bench.write("common.hlsli", &header)?;
    let jobs = write_permutations(bench, &templates)?;
    // With the cache, as `build` has it by default.
    let build = |run: usize, expected: &[&str]| {
        let mut command = bench.ours();
        command
            .env("DXIL_INCR_CACHE", bench.path(&format!("cache{run}")))
            .arg("build")
            .arg(bench.path("passes.cfg"));
        timed_build(command.arg("-o").arg(bench.path(&format!("passes{run}"))), expected)
    };
    let [clean, dxc_clean] = race_dxc(bench, &jobs, |run| build(run, &[r#""built":1000,"#]))?;

    let edited = header.replace("strength = 0.0625", "strength = 0.125");
    bench.write("common.hlsli", &edited)?;
    // Each permutation's depfile names the header, so DXC compiles them all.
    let [edit, dxc_edit] =
        race_dxc(bench, &jobs, |run| build(run, &[r#""built":100,"#, r#""written":100,"#]))?;
    bench.write("common.hlsli", &format!("// A new comment.\n{edited}"))?;
    let comment = median_of(|run| build(run, &[r#""built":0,"#, r#""written":0,"#]))?;

    build(RUNS, &[])?;
    let [rebuilt, fresh] = [0, RUNS].map(|run| files(&bench.path(&format!("passes{run}")), "dxil"));
    for (index, (rebuilt, fresh)) in rebuilt.iter().zip(&fresh).enumerate() {
        let container = fs::read(rebuilt)?;
        ensure!(container == fs::read(fresh)?, "{} differs from a clean build", rebuilt.display());
        if index % 20 == 0 {
            dxc::validate(&container)?;
        }
    }
    Ok(vec![
        Row::new("1,000 permutations by `build`, clean", clean, DXC, dxc_clean)
            .goal(Goal::Faster(20.0))
            .headline("HLSL: 1,000 permutations"),
        Row::new("the same after an edit to a function that 100 reach", edit, DXC, dxc_edit)
            .goal(Goal::Faster(150.0))
            .headline("HLSL: their shared header edited"),
        Row::new(
            "the same after a comment edit; nothing compiled or written",
            comment,
            DXC,
            dxc_edit,
        ),
    ])
}

pub fn library(bench: &Bench) -> Result<Vec<Row>> {
    let mut library = Library::new(LIBRARY_EXPORTS, 0);
    let file = bench.write("edited.hlsl", &library.to_hlsl())?;
    let flags = ["-T", "lib_6_6"].map(String::from);
    let mut watch = Watch::start(with_job(bench.ours(), &file, &flags, bench.output()), &file)?;
    let ours = median_of(|run| {
        library.exports[run * 331].constant += 1;
        watch.save(&library.to_hlsl())
    })?;
    drop(watch);
    bench.validate()?;
    let theirs = time(&mut with_job(Tool::Dxc.command(), &file, &flags, bench.path("dxc.dxil")))?;
    let work = format!(
        "HLSL library of {LIBRARY_EXPORTS} functions, from saving an edit to the signed file"
    );
    Ok(vec![
        Row::new(&work, ours, DXC, theirs)
            .goal(Goal::Faster(100.0))
            .headline("HLSL: one of 2,000 functions edited"),
    ])
}
