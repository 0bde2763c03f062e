//! The workloads whose input is HLSL, beside DXC.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dxil_testkit::library::Library;
use dxil_testkit::{Tool, checkout, dxc, files, process};

use rayon::prelude::*;

use super::Bench;
use super::table::Row;
use super::timing::{Watch, median, race_build, time};
use crate::corpus::discover;

pub const DXC: &str = "DXC";

/// A file, and the flags to compile it with.
pub type Job = (PathBuf, Vec<String>);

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

pub fn median_of(measure: impl FnMut(usize) -> Result<Duration>) -> Result<Duration> {
    (0..RUNS).map(measure).collect::<Result<_>>().map(median)
}

pub fn with_job(mut command: Command, file: &Path, flags: &[String], output: PathBuf) -> Command {
    command.args(flags).arg(file).arg("-Fo").arg(output);
    command
}

/// The time of our build, and of DXC on its `jobs`.
pub fn race_dxc(
    bench: &Bench,
    jobs: &[Job],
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
pub fn timed_build(command: &mut Command, expected: &[&str]) -> Result<Duration> {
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
    let found = discover::compilations(&fs::canonicalize(root)?, &[], &discover::CLASSIC)?;
    let quiet = |flags| [flags, vec!["-no-warnings".to_owned()]].concat();
    let jobs: Vec<Job> = found.into_iter().map(|it| (it.file, quiet(it.flags))).collect();
    let mut rows = process_each(bench, &format!("{} sample shaders", jobs.len()), &jobs, 3)?;
    rows[0].headline = Some("a sample shader, alone".into());
    Ok(rows)
}

/// The geometric mean and the worst of the jobs, on all cores. Each is ours three times, and DXC's `runs` times.
pub fn process_each(bench: &Bench, work: &str, jobs: &[Job], runs: usize) -> Result<Vec<Row>> {
    let both = |(index, (file, flags)): (usize, &Job)| {
        let output = bench.path(&format!("each{index}.dxil"));
        let measure = |program: &dyn Fn() -> Command, runs| {
            let once = |_| {
                _ = fs::remove_file(&output);
                time(&mut with_job(program(), file, flags, output.clone()))
            };
            (0..runs).map(once).collect::<Result<_>>().map(median)
        };
        Ok([measure(&|| bench.ours(), 3)?, measure(&|| Tool::Dxc.command(), runs)?])
    };
    let times: Vec<_> = jobs.iter().enumerate().par_bridge().map(both).collect::<Result<_>>()?;
    let mean = |side: usize| {
        let logarithms: f64 = times.iter().map(|pair| pair[side].as_secs_f64().ln()).sum();
        Duration::from_secs_f64((logarithms / times.len() as f64).exp())
    };
    let speedup = |[ours, theirs]: &&[Duration; 2]| theirs.div_duration_f64(*ours);
    let worst = times.iter().min_by(|a, b| speedup(a).total_cmp(&speedup(b)));
    let [ours, theirs] = *worst.context("there is no shader")?;
    Ok(vec![
        Row::new(&format!("{work}, a process each, geometric mean"), mean(0), DXC, mean(1)),
        Row::new("the worst of them", ours, DXC, theirs),
    ])
}

/// Writes the passes and their configuration, and returns what DXC is run with for each.
fn write_permutations(bench: &Bench, templates: &Path) -> Result<Vec<Job>> {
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
        Row::new("1,000 permutations by `build`, clean", clean, DXC, dxc_clean),
        Row::new("the same after an edit to a function that 100 reach", edit, DXC, dxc_edit),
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
    Ok(vec![Row::new(&work, ours, DXC, theirs).headline("one of 2,000 exports edited")])
}
