//! `cargo xtask corpus`: compiles a folder of real shaders, and compares each container with DXC's.

pub mod discover;
mod reflection;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dxil_testkit::{Compiler, memo};
use pico_args::Arguments;
use rayon::prelude::*;

use self::discover::Compilation;
use crate::compiler::{self, target_dir};
use crate::tally::{Failure, Step, Tally, share};
use crate::{no_more, size};

pub const USAGE: &str = "DIR [OPTIONS]
    Compiles each shader under DIR that DXC compiles, validates it, and compares its
    reflection with DXC's. The flags come from a ShaderMake .cfg or a RUN line; without
    those, the entry points are found in the source.
    -I DIR           a folder of included files
    --stages STAGES  with commas between them; by default cs,vs,ps,gs,hs,ds
    --filter TEXT    only the shaders with TEXT in their paths
    --refused        the shaders that DXC refuses instead: counts those that we accept
    --failed         only the shaders that failed in the last run
    --compiler PATH  the program to test, in place of a debug build (or set DXIL_INCR)";

pub fn run(mut args: Arguments) -> Result<()> {
    let includes: Vec<PathBuf> = args.values_from_str("-I")?;
    let stages: Option<String> = args.opt_value_from_str("--stages")?;
    let filter: String = args.opt_value_from_str("--filter")?.unwrap_or_default();
    let only_failed = args.contains("--failed");
    let refused = args.contains("--refused");
    let compiler = compiler::choice(&mut args)?;
    let root: PathBuf = args.free_from_str().context("name the shaders' folder")?;
    no_more(args)?;

    let root = root.canonicalize().with_context(|| root.display().to_string())?;
    let folder = target_dir().join("corpus").join(root.file_name().unwrap_or_default());
    let log = folder.with_extension(if refused { "refused.log" } else { "log" });
    let failed = only_failed.then(|| Tally::failed_before(&log)).transpose()?;
    let wanted = |file: &str| {
        let is_of_file = |name: &String| name.starts_with(file);
        file.contains(&filter) && failed.as_ref().is_none_or(|names| names.iter().any(is_of_file))
    };
    let stages: Vec<&str> = stages.as_deref().unwrap_or("cs,vs,ps,gs,hs,ds").split(',').collect();
    let mut compilations = discover::compilations(&root, &includes, &stages, wanted)?;
    compilations.retain(|job| job.control.is_err() == refused);
    compilations.retain(|job| failed.as_ref().is_none_or(|names| names.contains(&job.name)));
    ensure!(!compilations.is_empty(), "there is no such shader under {}", root.display());

    let compiler = compiler::find(compiler.as_deref())?;
    let built: Vec<_> = compilations.par_iter().map(|job| build(&compiler, job, &folder)).collect();
    let tally = Tally { results: compilations.par_iter().zip(&built).map(judge).collect() };
    if refused {
        println!("we too refuse {}", share(tally.passed(), compilations.len()));
    } else {
        report(&compilations, &built, &stages, &tally);
    }
    tally.print_causes();
    tally.save(&log)?;
    println!("in full: {}", log.display());
    tally.ensure_no_faults()
}

/// Our container, which DXC's validator has accepted. It stays in `folder`, beside DXC's.
fn build(compiler: &Compiler, job: &Compilation, folder: &Path) -> Result<Vec<u8>, Failure> {
    let output = folder.join(format!("{}.dxil", job.name));
    fs::create_dir_all(output.parent().unwrap_or(folder)).map_err(Step::Harness.blame())?;
    if let Ok(control) = &job.control {
        fs::write(output.with_extension("dxc.dxil"), control).map_err(Step::Harness.blame())?;
    }
    let mut flags = job.flags.clone();
    flags.extend(job.control.is_err().then(|| "--check-all".into()));
    let container = compiler.compile(&job.file, &flags, &output)?;
    memo::validate(&container).map_err(Step::Validate.blame())?;
    Ok(container)
}

fn judge((job, built): (&Compilation, &Result<Vec<u8>, Failure>)) -> (String, Result<(), Failure>) {
    let result = match (built, &job.control) {
        (Ok(ours), Ok(control)) => reflection::compare(ours, control),
        (Ok(_), Err(errors)) => Err(Step::Accept.blame()(errors)),
        (Err(failure), Err(_)) if failure.step == Step::Compile => Ok(()),
        (Err(failure), _) => Err(failure.clone()),
    };
    let command = format!("{} {}", job.file.display(), job.flags.join(" "));
    let with_command = |Failure { step, message }| Failure {
        step,
        message: format!("{}\nfrom: {command}", message.trim_end()),
    };
    (job.name.clone(), result.map_err(with_command))
}

fn report(
    jobs: &[Compilation],
    built: &[Result<Vec<u8>, Failure>],
    stages: &[&str],
    tally: &Tally,
) {
    for stage in stages {
        let results =
            jobs.iter().filter(|job| job.stage == *stage).map(|job| &tally.results[&job.name]);
        let steps: Vec<Option<Step>> =
            results.map(|result| Some(result.as_ref().err()?.step)).collect();
        let past = |step| steps.iter().filter(|failed| failed.is_none_or(|at| at > step)).count();
        if !steps.is_empty() {
            println!(
                "{stage}: {} compile and validate; as DXC's are the bindings of {}, \
                 the signatures too of {}, the layouts too of {}, and all reflection of {}",
                share(past(Step::Validate), steps.len()),
                past(Step::Bindings),
                past(Step::Signatures),
                past(Step::Layouts),
                past(Step::Usage)
            );
        }
    }
    let ratio = |(job, built): (&Compilation, &Result<Vec<u8>, Failure>)| {
        let ratio = size::ratio(&[built.as_ref().ok()?], &[job.control.as_ref().ok()?])?;
        Some((ratio, job.name.clone()))
    };
    print!("{}", size::report(jobs.par_iter().zip(built).filter_map(ratio).collect()));
}
