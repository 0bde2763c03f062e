//! `cargo xtask suite`: runs llvm/offload-test-suite, from a copy outside the checkout.

mod buffer;
mod lit;
mod pipeline;
mod rays;
mod root_signature;
mod rules;
mod yaml;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dxil_testkit::Compiler;
use dxil_testkit::clang::Form;
use dxil_testkit::memo;
use pico_args::Arguments;
use rayon::prelude::*;

use self::lit::{Shader, Test};
use crate::compiler::{self, target_dir};
use crate::interpreter::Interpreter;
use crate::tally::{Failure, Step, Tally, share};
use crate::{no_more, size};

pub const USAGE: &str = "DIR [OPTIONS]
    Compiles, validates and runs the tests of llvm/offload-test-suite, checked out in DIR.
    --from ROUTES    any of hlsl, Od (HLSL at -Od), O3, O0, raw (clang's IR; compute only) and
                     dxc (the control), with commas between them; by default all but dxc
    --all            also the tests that DXC's output does not pass on lavapipe
    --list FILE      the tests that FILE names, one a line, whatever DXC does with them
    --filter TEXT    only the tests with TEXT in their names
    --failed         only the tests that failed in the last run
    --no-run         compile and validate only
    --interpret      run in the interpreter, in place of lavapipe
    --write-ir OUT   only write clang's IR, under OUT
    --compiler PATH  the program to test, in place of a debug build (or set DXIL_INCR)";

/// How a test's HLSL becomes a container.
#[derive(Clone, Copy)]
enum Route {
    Dxc,
    /// With this optimisation flag.
    Hlsl(&'static str),
    Clang(Form),
}

struct Options {
    all: bool,
    list: Option<PathBuf>,
    filter: String,
    failed: bool,
    execute: bool,
    interpreter: Option<Interpreter>,
    ir_folder: Option<PathBuf>,
    compiler: Option<PathBuf>,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let routes: Option<String> = args.opt_value_from_str("--from")?;
    let options = Options {
        all: args.contains("--all"),
        list: args.opt_value_from_str("--list")?,
        filter: args.opt_value_from_str("--filter")?.unwrap_or_default(),
        failed: args.contains("--failed"),
        execute: !args.contains("--no-run"),
        interpreter: args.contains("--interpret").then(Interpreter::build).transpose()?,
        ir_folder: args.opt_value_from_str("--write-ir")?,
        compiler: compiler::choice(&mut args)?,
    };
    let suite: PathBuf = args.free_from_str().context("name the suite's folder")?;
    no_more(args)?;

    let mut tests = lit::load(&suite.join("test"))?;
    tests.retain(|test| test.name.contains(&options.filter));
    if let Some(list) = &options.list {
        let list = fs::read_to_string(list).with_context(|| list.display().to_string())?;
        let names: BTreeSet<PathBuf> =
            list.lines().map(|line| Path::new(line).with_extension("")).collect();
        tests.retain(|test| names.contains(Path::new(&test.name)));
    } else if !options.all {
        let passes = |test: &Test| control(test).and_then(|built| test.check(&built, None)).is_ok();
        tests = tests.into_par_iter().filter(passes).collect();
    }
    ensure!(!tests.is_empty(), "no test under {} is selected", suite.display());
    let routes = routes.as_deref().unwrap_or("hlsl,Od,O3,O0,raw").split(',');
    let tallies =
        routes.map(|name| run_route(name, &tests, &options)).collect::<Result<Vec<_>>>()?;
    tallies.iter().try_for_each(Tally::ensure_no_faults)
}

/// Runs the tests by one route, and prints its report.
fn run_route(name: &str, tests: &[Test], options: &Options) -> Result<Tally> {
    let route = match name {
        "dxc" => Route::Dxc,
        "hlsl" => Route::Hlsl("-O3"),
        "Od" => Route::Hlsl("-Od"),
        "O3" => Route::Clang(Form::O3),
        "O0" => Route::Clang(Form::O0),
        "raw" => Route::Clang(Form::Raw),
        _ => bail!("there is no route `{name}`"),
    };
    let folder = options.ir_folder.clone().unwrap_or_else(|| target_dir().join("suite")).join(name);
    let log = folder.with_extension("log");
    let failed = options.failed.then(|| Tally::failed_before(&log)).transpose()?;
    let compiler = match (route, &options.ir_folder) {
        (Route::Dxc, _) | (Route::Clang(_), Some(_)) => None,
        (Route::Hlsl(_), Some(_)) => return Ok(Tally::default()),
        _ => Some(compiler::find(options.compiler.as_deref())?),
    };
    let build = Build { route, compiler, folder };
    // clang's IR has no signatures, which every other stage needs.
    let fits = |test: &&Test| test.is_compute() || !matches!(route, Route::Clang(_));
    let chosen = |test: &&Test| failed.as_ref().is_none_or(|failed| failed.contains(&test.name));
    let tests: Vec<&Test> = tests.iter().filter(fits).filter(chosen).collect();
    let judge = |test: &&Test| (test.name.clone(), build.judge(test, options));
    let verdicts: Vec<(String, Verdict)> = tests.par_iter().map(judge).collect();

    let sizes = verdicts.iter().filter_map(|(name, verdict)| Some((verdict.size?, name.clone())));
    let sizes = size::report(sizes.collect());
    let results = verdicts.into_iter().map(|(name, verdict)| (name, verdict.result));
    let tally = Tally { results: results.collect() };
    tally.save(&log)?;
    report(name, &tally, options.ir_folder.is_none().then_some(&sizes), &log);
    Ok(tally)
}

/// `sizes` is absent if nothing was compiled.
fn report(route: &str, tally: &Tally, sizes: Option<&str>, log: &Path) {
    let total = tally.results.len();
    let offered = total - tally.failed_at(Step::Clang);
    let [errors, crashes, invalid] =
        [Step::Compile, Step::Crash, Step::Validate].map(|step| tally.failed_at(step));
    println!("== {route}: {} pass", share(tally.passed(), total));
    if let Some(sizes) = sizes {
        let valid = share(offered - errors - crashes - invalid, offered);
        println!(
            "{valid} compile and validate; {errors} errors, {crashes} crashes, {invalid} invalid"
        );
        print!("{sizes}");
    }
    tally.print_causes();
    println!("in full: {}\n", log.display());
}

struct Build {
    route: Route,
    compiler: Option<Compiler>,
    /// Keeps each test's input and container, for whoever looks into a failure.
    folder: PathBuf,
}

struct Verdict {
    result: Result<(), Failure>,
    /// Our instructions over DXC's, where both compile the test.
    size: Option<f64>,
}

impl Build {
    fn judge(&self, test: &Test, options: &Options) -> Verdict {
        let built = match (self.route, &self.compiler) {
            (Route::Dxc, _) => control(test),
            (_, Some(compiler)) => {
                test.shaders.iter().map(|shader| self.compile(compiler, test, shader)).collect()
            }
            (_, None) => {
                let result = test.shaders.iter().try_for_each(|s| self.input(test, s).map(drop));
                return Verdict { result, size: None };
            }
        };
        let size = built.as_ref().ok().and_then(|ours| size::ratio(ours, &control(test).ok()?));
        let result = built.and_then(|built| {
            if options.execute { test.check(&built, options.interpreter.as_ref()) } else { Ok(()) }
        });
        Verdict { result, size }
    }

    fn compile(
        &self,
        compiler: &Compiler,
        test: &Test,
        shader: &Shader,
    ) -> Result<Vec<u8>, Failure> {
        let input = self.input(test, shader)?;
        let flags = match self.route {
            Route::Hlsl(level) => [&shader.flags[..], &[level.into()]].concat(),
            Route::Dxc | Route::Clang(_) => Vec::new(),
        };
        let container = compiler.compile(&input, &flags, &input.with_extension("dxil"))?;
        memo::validate(&container).map_err(Step::Validate.blame())?;
        Ok(container)
    }

    /// Writes what our compiler reads, under a comment that gives dxc's flags.
    fn input(&self, test: &Test, shader: &Shader) -> Result<PathBuf, Failure> {
        let flags = shader.flags.join(" ");
        let (extension, text) = match self.route {
            Route::Clang(form) => {
                let ir = memo::clang(&shader.source, &shader.flags, form);
                ("ll", format!("; Flags: {flags}\n{}", ir.map_err(Step::Clang.blame())?))
            }
            Route::Dxc | Route::Hlsl(_) => {
                ("hlsl", format!("// Flags: {flags}\n{}", shader.source))
            }
        };
        let part = if test.shaders.len() > 1 { shader.output.as_str() } else { "" };
        let path = self.folder.join(format!("{}{part}.{extension}", test.name));
        let written = fs::create_dir_all(path.parent().unwrap_or(&self.folder));
        written.and_then(|()| fs::write(&path, text)).map_err(Step::Harness.blame())?;
        Ok(path)
    }
}

/// DXC's containers for a test. DXC validates what it writes.
fn control(test: &Test) -> Result<Vec<Vec<u8>>, Failure> {
    let compile = |shader: &Shader| memo::dxc(&shader.source, &shader.flags);
    test.shaders.iter().map(compile).collect::<Result<_, _>>().map_err(Step::Compile.blame())
}
