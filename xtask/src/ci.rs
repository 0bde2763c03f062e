//! `cargo xtask test` and `cargo xtask ci`.

use std::process::Command;

use anyhow::Result;
use dxil_testkit::{checkout, tools_dir};
use pico_args::Arguments;

use crate::{cargo, corpus, cross, execute, fuzz, no_more, setup};

pub const TEST_USAGE: &str = "[ARGUMENTS OF cargo test]
    Installs the tools that are missing, then runs every test, skipping none.";

pub const USAGE: &str = "
    Checks formatting, lints and packaging, runs the release program, and does what `cross` and
    `test` do. Then compares the pipelines with DXC's in the interpreter, and runs a short campaign
    of each generator.";

const LINT: [&str; 4] = ["--all-targets", "--", "-D", "warnings"];

pub fn test(args: Arguments) -> Result<()> {
    setup::install()?;
    let mut test = cargo();
    execute(test.env("CI", "1").args(["test", "--workspace", "--no-fail-fast"]).args(args.finish()))
}

pub fn run(args: Arguments) -> Result<()> {
    no_more(args)?;
    execute(cargo().args(["fmt", "--all", "--check"]))?;
    setup::install()?;
    for judge in setup::JUDGES {
        execute(cargo().args(["fmt", "--check", "--manifest-path"]).arg(judge.manifest()))?;
        execute(judge.cargo("clippy")?.args(LINT))?;
    }
    execute(cargo().args(["clippy", "--workspace", "--all-features"]).args(LINT))?;
    lint_cpp()?;
    cross::check()?;
    package()?;
    run_release_program()?;
    test(Arguments::from_vec(Vec::new()))?;
    let shaders = checkout().join("testdata/pipelines").into();
    let options = ["--run", "--steps", "1000000"].map(Into::into);
    corpus::run(Arguments::from_vec([&[shaders], &options[..]].concat()))?;
    fuzz::flow(Arguments::from_vec(Vec::new()))?;
    fuzz::flow(Arguments::from_vec(vec!["--waves".into()]))?;
    fuzz::hlsl(Arguments::from_vec(Vec::new()))?;
    fuzz::hlsl(Arguments::from_vec(["--stages", "--programs", "24"].map(Into::into).into()))?;
    crate::editor::check()?;
    fuzz::ir(Arguments::from_vec(vec!["--count".into(), "200".into()]))
}

fn lint_cpp() -> Result<()> {
    let tool = |name| Command::new(tools_dir().join("tidy/bin").join(name));
    let sources = dxil_testkit::files(&checkout().join("crates/dxil-incr/tests"), "cpp");
    execute(tool("clang-format").args(["--dry-run", "--Werror"]).args(&sources))?;
    let mut tidy = tool("clang-tidy");
    tidy.arg("--quiet").args(&sources).args(["--", "-std=c++17", "-fms-extensions"]);
    // The system's headers, as the packaged clang comes without any.
    tidy.args(["--target=x86_64-linux-gnu", "--sysroot=/", "--gcc-toolchain=/usr"]);
    execute(tidy.arg("-isystem").arg(tools_dir().join("dxc-sdk")))
}

/// The README's first command. Some faults show only in an optimised build.
fn run_release_program() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("collatz.dxil");
    let mut run = cargo();
    run.args(["run", "--release", "-p", "dxil-incr", "--", "-T", "cs_6_6"]);
    run.arg(checkout().join("testdata/cases/first/collatz.hlsl")).arg("-Fo").arg(&output);
    execute(run.env("DXIL_INCR_CACHE", "off"))?;
    Ok(dxil_testkit::dxc::validate(&std::fs::read(output)?)?)
}

/// Finds what would keep the crates from being published, such as a cycle through tests.
fn package() -> Result<()> {
    let unpublished =
        ["xtask", "dxil-benches", "dxil-testkit*", "dxil-fuzz", "dxil-interp", "dxil-mutate"];
    let mut package = cargo();
    package.args(["package", "--quiet", "--workspace", "--no-verify", "--allow-dirty"]);
    execute(package.args(unpublished.map(|name| format!("--exclude={name}"))))
}
