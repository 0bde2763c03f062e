//! The tools around the compiler, on a corpus: our library against DXC's, and debug info in PIX's
//! reader against DXC's debug info.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use dxil_testkit::{Compiler, Tool, dxc, memo, process, tools_dir};
use rayon::prelude::*;

use super::control::Build;
use super::discover::Compilation;
use crate::compiler::target_dir;
use crate::setup::windows;
use crate::tally::share;
use crate::{cargo, execute};

/// `folder` has both containers of each job.
pub fn compare_libraries(jobs: &[Compilation], folder: &Path) -> Result<()> {
    execute(cargo().args(["build", "--quiet", "-pdxil-incr", "-pdxil-dxcompiler", "-pdxil-host"]))?;
    let built = target_dir().join("debug");
    // The library that we compare with is 1.8's, which cannot read a newer Shader Model.
    let files = jobs
        .iter()
        .filter(|job| dxc::Release::for_flags(&job.flags) != dxc::Release::V1_9)
        .flat_map(|job| ["dxil", "dxc.dxil"].map(|it| folder.join(format!("{}.{it}", job.name))));
    let files: Vec<_> = files.filter(|it| it.exists()).collect();
    // DXC's library crashes on some of its own containers, so each has a process.
    let compare = |file: &PathBuf| {
        let mut host = Command::new(built.join("dxil-host"));
        host.arg(Tool::DxcHeader.path().with_file_name("libdxcompiler.so"));
        let output =
            process::output(host.arg("compare").arg(built.join("libdxcompiler.so")).arg(file), b"")
                .ok()?;
        let said = String::from_utf8_lossy(&output.stdout);
        (!output.status.success()).then(|| format!("{}: {}\n{said}", file.display(), output.status))
    };
    let differences: Vec<_> = files.par_iter().filter_map(compare).collect();
    differences.iter().for_each(|it| println!("{it}"));
    println!(
        "our library validates, and answers as DXC's for, {} containers",
        share(files.len() - differences.len(), files.len())
    );
    ensure!(differences.is_empty(), "the libraries differ");
    Ok(())
}

/// Compiles each job with `-Od -Zi`, and counts the facts of DXC's debug info that ours has too.
pub fn compare_debug_info(compiler: &Compiler, jobs: &[Compilation], folder: &Path) -> Result<()> {
    let target = target_dir().join("windows");
    execute(
        windows::cargo()?.args(["build", "--quiet", "-pdxil-host", "--target-dir"]).arg(&target),
    )?;
    let host = target.join(windows::TARGET).join("debug/dxil-host.exe");
    let results: Vec<_> =
        jobs.par_iter().map(|job| debug_facts(compiler, &host, job, folder)).collect();

    let (mut counts, mut log, mut failed) = (BTreeMap::<_, [usize; 3]>::new(), String::new(), 0);
    for (job, result) in jobs.iter().zip(results) {
        let [ours, theirs] = match result {
            Ok(facts) => facts,
            Err(error) => {
                println!("{}: {error}", job.name);
                failed += 1;
                continue;
            }
        };
        for fact in ours.union(&theirs) {
            let side =
                usize::from(ours.contains(fact)) + 2 * usize::from(theirs.contains(fact)) - 1;
            counts.entry(fact.split(' ').next().unwrap_or_default().to_owned()).or_default()
                [side] += 1;
            log += &["ours", "DXC's"]
                .get(side)
                .map(|only| format!("{}: only {only}: {fact}\n", job.name))
                .unwrap_or_default();
        }
    }
    println!(
        "valid, with the code unchanged, and read after PIX's passes: {}",
        share(jobs.len() - failed, jobs.len())
    );
    for (kind, [ours, theirs, both]) in counts {
        println!("{kind}: we have {} of DXC's, and {ours} more", share(both, both + theirs));
    }
    fs::write(folder.with_extension("debug.log"), log)?;
    ensure!(failed == 0, "some debug info is at fault");
    Ok(())
}

/// Ours, and DXC's.
fn debug_facts(
    compiler: &Compiler,
    host: &Path,
    job: &Compilation,
    folder: &Path,
) -> Result<[BTreeSet<String>; 2]> {
    let path = |extension| folder.join(format!("{}.{extension}", job.name));
    let with = |more: &[&str]| {
        Vec::from_iter(job.flags.iter().cloned().chain(more.iter().map(ToString::to_string)))
    };
    let compile = |flags: &[&str]| {
        compiler
            .compile(&job.file, &with(flags), &path("Od.dxil"))
            .map_err(|it| anyhow::anyhow!("{it}"))
    };
    let pdb = path("pdb");
    let (plain, container) = (
        compile(&["-Od"])?,
        compile(&["-Od", "-Zi", "-Qembed_debug", "-Fd", &pdb.to_string_lossy()])?,
    );
    ensure!(dxc::part(&plain, b"DXIL") == dxc::part(&container, b"DXIL"), "-Zi changes the code");
    memo::validate(&container)?;
    let ours = read(host, &pdb)?;
    let control = Build::Unoptimised.compile(&job.file, &with(&["-Zi", "-Qembed_debug"]));
    fs::write(path("dxc.pdb"), control.unwrap_or_default())?;
    Ok([ours, read(host, &path("dxc.pdb")).unwrap_or_default()])
}

fn read(host: &Path, file: &Path) -> Result<BTreeSet<String>> {
    let windows_path = |it: &Path| format!("Z:{}", it.display());
    let library = tools_dir().canonicalize()?.join("dxc19/dxcompiler.dll");
    let mut command = crate::wine::command(host)?;
    command.arg(windows_path(&library)).arg("debug").arg(windows_path(file));
    let said = process::text(&mut command, b"")?;
    let facts: BTreeSet<_> = said.lines().skip(1).map(str::to_owned).collect();
    ensure!(!facts.iter().any(|it| it.starts_with("error")), "{said}");
    Ok(facts)
}
