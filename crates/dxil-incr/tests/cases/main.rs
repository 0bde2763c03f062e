//! A test for each file under `testdata/cases`, or under `$DXIL_INCR_CASES`. The program compiles
//! it, DXC's validator and LLVM's readers accept the container, and lavapipe runs it to the words
//! in the file's header.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use dxil_testkit::clang::{self, Form};
use dxil_testkit::{Case, Tool, checkout, dxc, files, llvm, process, skip_reason};
use libtest_mimic::{Arguments, Failed, Trial};

/// What the program is given.
#[derive(Clone, Copy)]
enum Input {
    Ir,
    /// HLSL, with an optimisation flag.
    Hlsl(&'static str),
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
        trials.extend(["-O3", "-Od"].map(|level| trial(&root, &path, Input::Hlsl(level))));
        // Without IR beside it, clang gets the shader wrong.
        if path.with_extension("ll").exists() {
            trials.push(trial(&root, &path, Input::RawIr));
        }
    }
    assert!(!trials.is_empty(), "no cases under {}", root.display());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(root: &Path, path: &Path, input: Input) -> Trial {
    let mut tools = [&[Tool::Dxv, Tool::Runner][..], &llvm::READERS].concat();
    let variant = match input {
        Input::Ir => "",
        Input::Hlsl(level) => level,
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
    let scratch = tempfile::tempdir()?;
    let (ir, output) = (scratch.path().join("case.ll"), scratch.path().join("case.dxil"));
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_dxil-incr"));
    match input {
        Input::Ir => compiler.arg(path).arg("-o"),
        Input::Hlsl(level) => compiler.args(&case.flags).arg(level).arg(path).arg("-Fo"),
        Input::RawIr => {
            fs::write(&ir, clang::compile_file(path, &case.flags, Form::Raw)?)?;
            compiler.arg(&ir).arg("-o")
        }
    };
    process::bytes(compiler.arg(&output).env("DXIL_INCR_CACHE", "off"), b"")?;

    let container = fs::read(output)?;
    dxc::validate(&container)?;
    llvm::check_container(&container)?;
    Ok(case.check(&container)?)
}
