//! `cargo xtask corpus`: compiles real shaders, and compares each container with DXC's.

mod control;
pub mod discover;
mod entries;
mod jobs;
mod reflection;
mod run;
mod toolbox;
mod translation;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dxil_testkit::{Compiler, memo};
use pico_args::Arguments;
use rayon::prelude::*;

use self::control::Build;
use self::discover::{Compilation, Selection};
use self::run::Runner;
use crate::compiler::{self, target_dir};
use crate::interpreter::Interpreter;
use crate::tally::{Failure, Step, Tally, share};
use crate::{no_more, size};

pub const USAGE: &str = "(DIR | JOBS) [OPTIONS]
    Compiles each shader that DXC compiles, validates it, and compares its reflection with DXC's.
    JOBS has on each line a JSON list of dxc's arguments, the file last. Under DIR, the flags come
    from a ShaderMake .cfg, a RUN line or a case's header; without those, the entry points are
    found in the source.
    --run            also runs both containers on made-up inputs, and compares what they write
    --translate      also counts dxil-spirv's failures and warnings, for our containers and DXC's
    --library        also validates and reflects both containers in our library, against DXC's
    --debug-info     also compares what PIX's reader finds in our debug info and DXC's, under -Od
    --steps N        about how many instructions to run for each entry point (20000000)
    --seed N         other inputs
    -I DIR           a folder of included files
    --stages STAGES  with commas between them, or all; for DIR, cs,vs,ps,gs,hs,ds by default
    --filter TEXT    only the shaders with TEXT in their names
    --refused        the shaders that DXC refuses instead: counts those that we accept
    --failed         only the shaders that failed in the last run
    --compiler PATH  the program to test, in place of a debug build (or set DXIL_INCR)
    --control BUILD  which of DXC's builds to compare with: 1.8 (the default), Od or 1.9
    --subject BUILD  runs one of those in place of ours, to count false alarms
    --plant N        plants a fault, which N picks, in each subject, to count those that are found";

pub fn run(mut args: Arguments) -> Result<()> {
    let includes: Vec<PathBuf> = args.values_from_str("-I")?;
    let stages: Option<String> = args.opt_value_from_str("--stages")?;
    let filter: String = args.opt_value_from_str("--filter")?.unwrap_or_default();
    let only_failed = args.contains("--failed");
    let refused = args.contains("--refused");
    let translates = args.contains("--translate");
    let (reflects, debugs) = (args.contains("--library"), args.contains("--debug-info"));
    let compiler = compiler::choice(&mut args)?;
    let control: Build = args.opt_value_from_str("--control")?.unwrap_or(Build::Usual);
    let subject: Option<Build> = args.opt_value_from_str("--subject")?;
    let runs = args.contains("--run") || subject.is_some();
    let mut options = Vec::new();
    for name in ["--steps", "--seed", "--plant"] {
        let value: Option<u64> = args.opt_value_from_str(name)?;
        options.extend(value.into_iter().flat_map(|value| [name.into(), value.to_string()]));
    }
    let root: PathBuf =
        args.free_from_str().context("name a folder of shaders, or a list of jobs")?;
    no_more(args)?;

    let root = root.canonicalize().with_context(|| root.display().to_string())?;
    let folder = target_dir().join("corpus").join(root.file_stem().unwrap_or_default());
    let log = folder.with_extension(if refused { "refused.log" } else { "log" });
    let failed = only_failed.then(|| Tally::failed_before(&log)).transpose()?;
    let wants = |start: &str| {
        let has_start = |name: &String| name.starts_with(start);
        start.contains(&filter) && failed.as_ref().is_none_or(|names| names.iter().any(has_start))
    };
    let stages: Vec<&str> = match stages.as_deref() {
        None if root.is_dir() => discover::CLASSIC.stages.into(),
        None | Some("all") => Vec::new(),
        Some(stages) => stages.split(',').collect(),
    };
    let selection = Selection { wants: &wants, stages: &stages, control };
    let mut compilations = compilations(&root, &includes, &selection)?;
    compilations.retain(|job| job.control.is_err() == refused);
    compilations.retain(|job| failed.as_ref().is_none_or(|names| names.contains(&job.name)));
    ensure!(!compilations.is_empty(), "there is no such shader in {}", root.display());
    compilations.iter().try_for_each(|job| keep(&folder, job, "dxc.dxil", &job.control))?;

    let (containers, verdict) = match subject {
        Some(build) => {
            let compile = |job: &Compilation| {
                let container = build.compile(&job.file, &job.flags);
                keep(&folder, job, "dxil", &container).ok().and(container.ok())
            };
            (compilations.par_iter().map(compile).collect(), Ok(()))
        }
        None => {
            let compiler = compiler::find(compiler.as_deref())?;
            let built: Vec<_> =
                compilations.par_iter().map(|job| build(&compiler, job, &folder)).collect();
            let tally = Tally { results: compilations.par_iter().zip(&built).map(judge).collect() };
            match refused {
                true => println!("we too refuse {}", share(tally.passed(), compilations.len())),
                false => report(&compilations, &built, &tally),
            }
            tally.print_causes();
            tally.save(&log)?;
            println!("in full: {}", log.display());
            if reflects {
                toolbox::compare_libraries(&compilations, &folder)?;
            }
            if debugs {
                toolbox::compare_debug_info(&compiler, &compilations, &folder)?;
            }
            (Vec::from_iter(built.into_iter().map(Result::ok)), tally.ensure_no_faults())
        }
    };
    let translated = match translates {
        true => translation::compare(&compilations, &containers),
        false => Ok(()),
    };
    if runs && !refused {
        let is_second = |build: &Build| *build != control && Some(*build) != subject;
        let runner = Runner {
            interpreter: Interpreter::build()?,
            plants: options.iter().any(|option| option == "--plant"),
            options,
            second_opinions: Build::ALL.into_iter().filter(is_second).collect(),
        };
        let shaders = compilations
            .iter()
            .zip(&containers)
            .filter_map(|(job, it)| Some((job, it.as_deref()?)));
        runner.judge(&Vec::from_iter(shaders), &folder.with_extension("run.log"))?;
    }
    verdict.and(translated)
}

/// Those of a folder of shaders, or of a list of jobs.
pub fn compilations(
    root: &Path,
    includes: &[PathBuf],
    selection: &Selection,
) -> Result<Vec<Compilation>> {
    match root.is_dir() {
        true => discover::compilations(root, includes, selection),
        false => jobs::compilations(root, selection),
    }
}

/// Leaves a container in `folder`, for whoever looks into a failure.
pub fn keep(
    folder: &Path,
    job: &Compilation,
    extension: &str,
    container: &Result<Vec<u8>, String>,
) -> Result<()> {
    let path = folder.join(format!("{}.{extension}", job.name));
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    Ok(container.iter().try_for_each(|container| fs::write(&path, container))?)
}

/// Our container, which the validators have accepted. It stays in `folder`, beside DXC's.
fn build(compiler: &Compiler, job: &Compilation, folder: &Path) -> Result<Vec<u8>, Failure> {
    let mut flags = job.flags.clone();
    flags.extend(job.control.is_err().then(|| "--check-all".into()));
    let container =
        compiler.compile(&job.file, &flags, &folder.join(format!("{}.dxil", job.name)))?;
    if has_program(job) {
        memo::validate(&container).map_err(Step::Validate.blame())?;
    }
    Ok(container)
}

/// A root signature alone has none, and neither has our library that awaits linking.
fn has_program(job: &Compilation) -> bool {
    job.stage != "rootsig" && !job.flags.iter().any(|it| it.ends_with("lib_6_x"))
}

fn judge((job, built): (&Compilation, &Result<Vec<u8>, Failure>)) -> (String, Result<(), Failure>) {
    let result = match (built, &job.control) {
        (Ok(_), Ok(_)) if !has_program(job) => Ok(()),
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

fn report(jobs: &[Compilation], built: &[Result<Vec<u8>, Failure>], tally: &Tally) {
    for stage in BTreeSet::from_iter(jobs.iter().map(|job| &job.stage)) {
        let results =
            jobs.iter().filter(|job| job.stage == *stage).map(|job| &tally.results[&job.name]);
        let steps: Vec<Option<Step>> =
            results.map(|result| Some(result.as_ref().err()?.step)).collect();
        let past = |step| steps.iter().filter(|failed| failed.is_none_or(|at| at > step)).count();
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
    let ratio = |(job, built): (&Compilation, &Result<Vec<u8>, Failure>)| {
        let ratio = size::ratio(&[built.as_ref().ok()?], &[job.control.as_ref().ok()?])?;
        Some((ratio, job.name.clone()))
    };
    print!("{}", size::report(jobs.par_iter().zip(built).filter_map(ratio).collect()));
}
