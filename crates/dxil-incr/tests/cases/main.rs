//! A test for each file under `testdata/cases`, or under `$DXIL_INCR_CASES`. The program compiles
//! it, DXC's validator and LLVM's readers accept the container, and lavapipe runs it to the words
//! in the file's header.

mod picture;
mod pipelines;
mod rays;
mod scene;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use dxil_testkit::clang::{self, Form};
use dxil_testkit::{Case, Expect, Tool, checkout, dxc, files, llvm, process, skip_reason};
use libtest_mimic::{Arguments, Failed, Trial};

/// What the program is given.
#[derive(Clone, Copy)]
enum Input {
    Ir,
    /// HLSL, with an optimisation flag unless the case has its own.
    Hlsl(Option<&'static str>),
    /// The IR that clang makes of the HLSL before any of LLVM's passes.
    RawIr,
}

fn main() -> ExitCode {
    let root = std::env::var_os("DXIL_INCR_CASES").map(PathBuf::from);
    let root = root.unwrap_or_else(|| checkout().join("testdata/cases"));
    let mut trials = Vec::new();
    for path in files(&root, "ll") {
        trials.push(trial(&root, &path, Input::Ir));
    }
    for path in files(&root, "hlsl") {
        let case = fs::read_to_string(&path).ok().and_then(|text| Case::parse(&text).ok());
        let has_level = case.is_some_and(|it| it.flags.iter().any(|flag| flag.starts_with("-O")));
        let levels: &[_] = if has_level { &[None] } else { &[Some("-O3"), Some("-Od")] };
        trials.extend(levels.iter().map(|&level| trial(&root, &path, Input::Hlsl(level))));
        // Without IR beside it, clang gets the shader wrong.
        if path.with_extension("ll").exists() {
            trials.push(trial(&root, &path, Input::RawIr));
        }
    }
    assert!(!trials.is_empty(), "no cases under {}", root.display());
    trials.extend(pipelines::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(root: &Path, path: &Path, input: Input) -> Trial {
    let mut tools = [&[Tool::Dxc, Tool::Dxv, Tool::Runner][..], &llvm::READERS].concat();
    let variant = match input {
        Input::Ir => "",
        Input::Hlsl(level) => level.unwrap_or_default(),
        Input::RawIr => {
            tools.push(Tool::Clang);
            "-clang"
        }
    };
    let name = format!("{}{variant}", path.strip_prefix(root).unwrap_or(path).display());
    let path = path.to_owned();
    Trial::test(name, move || check(&path, input)).with_ignored_flag(skip_reason(&tools).is_some())
}

fn check(path: &Path, input: Input) -> Result<(), Failed> {
    let case = Case::parse(&fs::read_to_string(path)?)?;
    let container = match input {
        Input::Ir => compile(path, &[])?,
        Input::Hlsl(level) => {
            let flags = Vec::from_iter(case.flags.iter().cloned().chain(level.map(Into::into)));
            let (container, messages) = run_compiler(path, &flags)?;
            if let Some(missing) = case.messages.iter().find(|it| !messages.contains(*it)) {
                return Err(format!("no message says `{missing}`\n{messages}").into());
            }
            match (container, case.expect == Some(Expect::Error)) {
                (None, true) => return Ok(()),
                (None, false) => return Err(messages.into()),
                (Some(_), true) => return Err("it compiles".into()),
                (Some(container), false) => container,
            }
        }
        Input::RawIr => {
            let ir = tempfile::NamedTempFile::with_suffix(".ll")?;
            fs::write(&ir, clang::compile_file(path, &case.flags, Form::Raw)?)?;
            compile(ir.path(), &[])?
        }
    };
    if case.is_interpreted {
        let outcome = dxil_interp::dispatch(&case.job(&container), dxil_interp::Variation::NONE)?;
        case.check_output(&dxil_testkit::job::words(&outcome.bindings[0].bytes))?;
    }
    Ok(case.check(&container)?)
}

/// The program's container, which the validator and LLVM have accepted. IR takes no `flags`.
fn compile(input: &Path, flags: &[String]) -> Result<Vec<u8>, Failed> {
    let (container, messages) = run_compiler(input, flags)?;
    Ok(container.ok_or(messages)?)
}

/// As [`compile`], with the messages, and with no container if the input has errors.
fn run_compiler(input: &Path, flags: &[String]) -> Result<(Option<Vec<u8>>, String), Failed> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("case.dxil");
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_dxil-incr"));
    compiler.args(flags).arg(input).arg(if flags.is_empty() { "-o" } else { "-Fo" }).arg(&output);
    let finished = process::output(compiler.env("DXIL_INCR_CACHE", "off"), b"")?;
    let messages = String::from_utf8_lossy(&finished.stderr).into_owned();
    match finished.status.code() {
        Some(0) => {}
        Some(1) => return Ok((None, messages)),
        _ => return Err(format!("{messages}\n{}", finished.status).into()),
    }

    let container = fs::read(output)?;
    dxc::validate(&container)?;
    llvm::check_container(&container)?;
    Ok((Some(container), messages))
}
