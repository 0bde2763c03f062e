//! Measures the compiler beside its peers, on the same work in one run.

mod chart;
mod engines;
mod hlsl;
mod ir;
mod rays;
mod scaling;
mod table;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dxil_testkit::{checkout, dxc};
use pico_args::Arguments;
use table::Row;
use tempfile::TempDir;

use crate::compiler::target_dir;
use crate::{cargo, execute};

pub const USAGE: &str =
    "[--only GROUP]... [--engine JOBS]... [--large SHADER.hlsl] [--shipped | --programs DIR] [--chart]
    Prints our speed and memory as ratios to llvm-as, DXC, the floor and, if `LLC` names one, llc.
    `--engine` adds a project, by a list of its jobs as `corpus` reads it, and `--large` a compute
    shader of your own. `--shipped` builds the program as `dist` does, and `--programs` has ready
    builds of `dxil-incr`, `dxil-baseline` and the shared library. `--chart` writes docs/speed.svg.
    `SAMPLES` names a checkout of DirectX-Graphics-Samples.";

const PACKAGES: [&str; 3] = ["dxil-incr", "dxil-dxcompiler", "dxil-benches"];

type Group = fn(&Bench) -> Result<Vec<Row>>;

const GROUPS: &[(&str, Group)] = &[
    ("engines", engines::rows),
    ("samples", hlsl::samples),
    ("hit-groups", rays::hit_groups),
    ("hlsl-library", hlsl::library),
    ("permutations", hlsl::permutations),
    ("shaders", ir::shaders),
    ("libraries", ir::libraries),
    ("edits", ir::edits),
    ("project", ir::project),
    ("scaling", scaling::rows),
];

struct Bench {
    /// Holds `dxil-incr` and `dxil-baseline`.
    programs: PathBuf,
    scratch: TempDir,
    large_shader: Option<PathBuf>,
    engines: Vec<PathBuf>,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let only: Vec<String> = args.values_from_str("--only")?;
    let engines = args.values_from_str("--engine")?;
    let large_shader = args.opt_value_from_str("--large")?;
    let programs: Option<PathBuf> = args.opt_value_from_str("--programs")?;
    let writes_chart = args.contains("--chart");
    let is_shipped = args.contains("--shipped");
    crate::no_more(args)?;
    let names: Vec<_> = GROUPS.iter().map(|(name, _)| *name).collect();
    ensure!(
        only.iter().all(|it| names.contains(&it.as_str())),
        "the groups are {}",
        names.join(", ")
    );

    let programs = match programs {
        Some(folder) => std::path::absolute(folder)?,
        None if is_shipped => crate::release::build(&PACKAGES)?,
        None => build_plainly()?,
    };
    let bench = Bench { programs, scratch: TempDir::new()?, large_shader, engines };
    let mut rows = Vec::new();
    println!("{}", table::HEADER);
    for (name, group) in GROUPS {
        if only.is_empty() || only.iter().any(|it| it == name) {
            let measured = group(&bench).with_context(|| format!("in the group `{name}`"))?;
            measured.iter().for_each(|row| println!("{row}"));
            rows.extend(measured);
        }
    }
    if writes_chart {
        fs::write(checkout().join("docs/speed.svg"), chart::svg(&rows))?;
    }
    Ok(())
}

/// As `cargo install` builds them.
fn build_plainly() -> Result<PathBuf> {
    let packages = PACKAGES.iter().flat_map(|package| ["--package", package]);
    execute(cargo().args(["build", "--release"]).args(packages))?;
    Ok(target_dir().join("release"))
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        fs::write(self.path(name), text)?;
        Ok(self.path(name))
    }

    /// Our program, with no cache.
    fn ours(&self) -> Command {
        let mut command = Command::new(self.programs.join("dxil-incr"));
        command.env("DXIL_INCR_CACHE", "off").env_remove("DXIL_INCR_REMOTE_CACHE");
        command
    }

    /// Compiles IR into [`Self::output`].
    fn compile(&self, input: &Path, threads: usize) -> Command {
        let mut command = self.ours();
        command.arg(input).arg("-o").arg(self.output()).args(["-j", &threads.to_string()]);
        command
    }

    fn output(&self) -> PathBuf {
        self.path("ours.dxil")
    }

    fn baseline(&self, mode: &str) -> Command {
        let mut command = Command::new(self.programs.join("dxil-baseline"));
        command.arg(mode);
        command
    }

    /// Fails unless DXC's validator accepts [`Self::output`].
    fn validate(&self) -> Result<()> {
        Ok(dxc::validate(&fs::read(self.output())?)?)
    }
}
