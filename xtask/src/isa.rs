//! `cargo xtask isa`: what AMD's open driver makes of our containers, and of DXC's.

mod driver;
mod report;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dxil_testkit::{Compiler, memo};
use pico_args::Arguments;
use rayon::prelude::*;

use self::driver::Driver;
use self::report::Shader;
use crate::compiler::{self, target_dir};
use crate::corpus::discover::{CLASSIC, Compilation, Selection};
use crate::corpus::{compilations, keep};

pub const USAGE: &str = "(DIR | JOBS)... [OPTIONS]
    Compiles shaders as `corpus` does, and has Mesa's RADV make machine code of our container and of
    DXC's. It prints the means and the worst ten, and fails if ours are over a limit. It needs no GPU.
    -I DIR           a folder of included files
    --filter TEXT    only the shaders with TEXT in their names
    --compiler PATH  the program to test, in place of a debug build (or set DXIL_INCR)";

/// The driver compiles no other stage without its neighbours.
const STAGES: &[&str] = &["cs", "vs", "ps", "ms"];

pub fn run(mut args: Arguments) -> Result<()> {
    let includes: Vec<PathBuf> = args.values_from_str("-I")?;
    let filter: String = args.opt_value_from_str("--filter")?.unwrap_or_default();
    let compiler = compiler::choice(&mut args)?;
    let roots = args.finish();
    ensure!(!roots.is_empty(), "name a folder of shaders, or a list of jobs");
    let (driver, compiler) = (Driver::install()?, compiler::find(compiler.as_deref())?);

    let wants = |name: &str| name.contains(&filter);
    let selection = Selection { wants: &wants, stages: STAGES, ..CLASSIC };
    let (output, mut shaders) = (target_dir().join("isa"), Vec::new());
    for root in roots {
        let root = fs::canonicalize(&root).with_context(|| root.display().to_string())?;
        let project = root.file_stem().unwrap_or_default().display().to_string();
        let measure = |job: &Compilation| {
            let name = format!("{project}/{}", job.name);
            let shader = measure(&driver, &compiler, job, &output.join(&project), &name);
            shader.inspect_err(|error| println!("left out: {name}: {error:#}")).ok()
        };
        let jobs = compilations(&root, &includes, &selection)?;
        shaders.par_extend(jobs.par_iter().filter(|job| job.control.is_ok()).filter_map(measure));
    }
    ensure!(!shaders.is_empty(), "there is no shader to measure");
    let table = output.join("all.tsv");
    fs::write(&table, report::table(&shaders))?;
    println!("each shader: {}", table.display());
    report::print(&shaders)
}

/// Leaves both containers in `folder`.
fn measure(
    driver: &Driver,
    compiler: &Compiler,
    job: &Compilation,
    folder: &Path,
    name: &str,
) -> Result<Shader> {
    let first_line = |text: String| text.lines().next().unwrap_or_default().to_owned();
    keep(folder, job, "dxc.dxil", &job.control)?;
    let control = job.control.as_deref().unwrap_or_default();
    let ours = compiler.compile(&job.file, &job.flags, &folder.join(format!("{}.dxil", job.name)));
    let ours = ours.map_err(|error| anyhow::Error::msg(first_line(error.to_string())))?;
    Ok(Shader {
        name: name.into(),
        command: format!("{} {}", job.flags.join(" "), job.file.display()),
        control: driver.measure(control).context("DXC's container")?,
        ours: driver.measure(&ours).ok(),
        extra_bindings: bindings(&ours)?.difference(&bindings(control)?).count(),
    })
}

/// Their names.
fn bindings(container: &[u8]) -> Result<BTreeSet<String>> {
    let name = |line: &str| Some(line.strip_prefix("binding ")?.split(' ').next()?.to_owned());
    Ok(memo::reflect(container)?.lines().filter_map(name).collect())
}
