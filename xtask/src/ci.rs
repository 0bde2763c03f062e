//! `cargo xtask test` and `cargo xtask ci`.

use std::io::{self, Seek};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use dxil_testkit::{checkout, tools_dir};
use pico_args::Arguments;

use crate::{cargo, corpus, cross, execute, fuzz, setup, wine};

pub const TEST_USAGE: &str = "[ARGUMENTS OF cargo test]
    Installs the tools that are missing, then runs every test, skipping none.";

pub const USAGE: &str = "[STEP...]
    Runs these steps, or else all, and prints the time of each: format, test, campaigns, release,
    windows-build, macos, lint, package, windows-test.";

type Step = (&'static str, fn() -> Result<()>);

/// Much of their time goes to waiting for a judge, or for the last test of a program.
const TESTS: [Step; 2] =
    [("test", || test(Arguments::from_vec(Vec::new()))), ("campaigns", campaigns)];

/// They run beside the tests, at a low priority, and so take up the cores that those leave idle.
const BUILDS: [Step; 5] = [
    ("release", run_release_program),
    ("windows-build", || wine::test(&["--no-run".into()])),
    ("macos", cross::check),
    ("lint", lint),
    ("package", package),
];

const FIRST: Step = ("format", format);
const LAST: Step = ("windows-test", || wine::test(&[]).and_then(|()| wine::check_archive()));

const LINT: [&str; 4] = ["--all-targets", "--", "-D", "warnings"];

pub fn test(args: Arguments) -> Result<()> {
    setup::install()?;
    let mut test = cargo();
    execute(test.env("CI", "1").args(["test", "--workspace", "--no-fail-fast"]).args(args.finish()))
}

pub fn run(args: Arguments) -> Result<()> {
    setup::install()?;
    let chosen = args.finish();
    for name in &chosen {
        let step =
            [&[FIRST, LAST][..], &TESTS, &BUILDS].concat().into_iter().find(|it| it.0 == name);
        timed(step.with_context(|| format!("there is no step {name:?}"))?)?;
    }
    if !chosen.is_empty() {
        return Ok(());
    }

    timed(FIRST)?;
    let mut log = tempfile::tempfile()?;
    let mut builds = Command::new("nice");
    builds.arg(std::env::current_exe()?).arg("ci").args(BUILDS.map(|it| it.0));
    let mut builds = builds.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let tests = TESTS.into_iter().try_for_each(timed);
    let are_built = builds.wait()?.success();
    log.rewind()?;
    io::copy(&mut log, &mut io::stderr())?;
    tests?;
    ensure!(are_built, "a step beside the tests has failed");
    timed(LAST)
}

fn timed((name, step): Step) -> Result<()> {
    let start = Instant::now();
    let result = step().with_context(|| format!("in the step `{name}`"));
    eprintln!("the step `{name}` took {} s", start.elapsed().as_secs());
    result
}

fn format() -> Result<()> {
    execute(cargo().args(["fmt", "--all", "--check"]))?;
    let check = |judge: setup::Judge| {
        execute(cargo().args(["fmt", "--check", "--manifest-path"]).arg(judge.manifest()))
    };
    setup::JUDGES.into_iter().try_for_each(check)
}

fn lint() -> Result<()> {
    for judge in setup::JUDGES {
        execute(judge.cargo("clippy")?.args(LINT))?;
    }
    execute(cargo().args(["clippy", "--workspace", "--all-features"]).args(LINT))?;
    let workflows = dxil_testkit::files(&checkout().join(".github"), "yml");
    execute(Command::new(tools_dir().join("actionlint/bin/actionlint")).args(workflows))?;
    lint_cpp()
}

/// Compares the pipelines with DXC's in the interpreter, and runs each generator briefly.
fn campaigns() -> Result<()> {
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

/// The README's commands that build the program. Some faults show only in an optimised build.
fn run_release_program() -> Result<()> {
    let (folder, readme) =
        (tempfile::tempdir()?, std::fs::read_to_string(checkout().join("README.md"))?);
    let command = |start: &str| {
        let line = readme
            .lines()
            .find(|it| it.starts_with(start))
            .context("the README has no such command")?;
        let mut cargo = cargo();
        cargo.args(line.split(' ').skip(1)).env("DXIL_INCR_CACHE", "off");
        anyhow::Ok(cargo)
    };
    // Of two `-Fo`, the last counts.
    let output = folder.path().join("collatz.dxil");
    execute(command("cargo run ")?.arg("-Fo").arg(&output))?;
    dxil_testkit::dxc::validate(&std::fs::read(&output)?)?;
    execute(command("cargo install ")?.arg("--root").arg(folder.path()))?;
    let installed = || Command::new(folder.path().join("bin/dxil-incr"));
    let (again, first) = (folder.path().join("again.dxil"), command("cargo run ")?);
    let flags = first.get_args().skip_while(|it| *it != "--").skip(1);
    execute(
        installed()
            .current_dir(checkout())
            .env("DXIL_INCR_CACHE", "off")
            .args(flags)
            .arg("-Fo")
            .arg(&again),
    )?;
    anyhow::ensure!(
        std::fs::read(&again)? == std::fs::read(output)?,
        "the installed program gives other bytes"
    );
    execute(installed().current_dir(&folder).arg("dump").arg(again))
}

/// Finds what would keep the crates from being published, such as a cycle through tests.
fn package() -> Result<()> {
    let unpublished =
        ["xtask", "dxil-benches", "dxil-testkit*", "dxil-fuzz", "dxil-interp", "dxil-mutate"];
    let mut package = cargo();
    package.args(["package", "--quiet", "--workspace", "--no-verify", "--allow-dirty"]);
    execute(package.args(unpublished.map(|name| format!("--exclude={name}"))))
}
