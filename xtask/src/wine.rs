//! `cargo xtask wine`: the Windows build's tests, and its output beside this system's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use dxil_testkit::{TOOLS_VARIABLE, process, tools_dir};
use pico_args::Arguments;

use crate::compiler::{self, target_dir};
use crate::execute;
use crate::setup::{self, windows};

pub const USAGE: &str = "[--compare JOBS [--compiler PATH] [--windows PATH]] [ARGUMENTS OF cargo test]
    Builds the program and the shared library for Windows, and runs their tests and tries an archive under Wine.
    `--compare` instead compiles each job of a list (see `corpus`) on both systems, which must give the same bytes.";

/// All else is the same code on each system.
pub const PACKAGES: [&str; 5] =
    ["dxil-cache", "dxil-driver", "dxil-dxcompiler", "dxil-incr", "dxil-lsp"];

/// The others need LLVM's tools or a Vulkan driver.
const TESTS: [&str; 3] = ["it", "library", "server"];

const SKIPPED: [&str; 3] = [
    // Wine 8 has no rename that replaces an open file, as Windows 10 has.
    "replaced_while_it_is_being_read",
    // It asks this very validator on Linux, and takes long here.
    "long_signatures_are_in_the_order",
    // It takes long, and nothing in it depends on the system.
    "damage_is_an_error",
];

pub fn run(mut args: Arguments) -> Result<()> {
    let jobs: Option<PathBuf> = args.opt_value_from_str("--compare")?;
    let (ours, theirs) = (compiler::choice(&mut args)?, args.opt_value_from_str("--windows")?);
    setup::install_without_runner()?;
    let Some(jobs) = jobs else {
        let arguments = args.finish();
        test(&arguments)?;
        return if arguments.is_empty() { check_archive() } else { Ok(()) };
    };
    let theirs = match theirs {
        Some(program) => program,
        None => test(&["--no-run".into()]).map(|()| built("debug").join("dxil-incr.exe"))?,
    };
    compare(&jobs, &ours.map_or_else(|| compiler::build("dxil-incr"), Ok)?, &theirs)
}

/// Cargo for Windows, with a build folder of its own.
pub fn cargo() -> Result<Command> {
    let mut cargo = windows::cargo()?;
    cargo.env("CARGO_TARGET_DIR", target_dir().join("windows"));
    Ok(cargo)
}

/// The folder of what [`cargo`] builds with a profile.
pub fn built(profile: &str) -> PathBuf {
    target_dir().join("windows").join(windows::TARGET).join(profile)
}

/// One that runs a Windows program.
pub fn command(program: &Path) -> Result<Command> {
    let mut command = Command::new("env");
    let wine = windows::use_wine(&mut command)?;
    command.args(wine).arg(program);
    Ok(command)
}

pub fn test(arguments: &[OsString]) -> Result<()> {
    let (mut cargo, scratch) = (cargo()?, tempfile::tempdir()?);
    let wine = windows::use_wine(&mut cargo)?;
    cargo.env("CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER", wine.join(std::ffi::OsStr::new(" ")));
    // On the checkout's drive, as the tests' own paths have no letter.
    cargo.env("WINETMP", format!("Z:{}", scratch.path().display()).replace('/', "\\"));
    // Tests whose tools have no Windows build are reported as ignored.
    let tools = tools_dir().canonicalize()?;
    cargo
        .env(TOOLS_VARIABLE, tools.join("windows"))
        .env("DXC_DIR", tools.join("dxc19"))
        .env_remove("CI");
    cargo
        .args(["test", "--no-fail-fast", "--lib", "--bins"])
        .args(PACKAGES.map(|it| format!("-p{it}")));
    cargo.args(TESTS.map(|it| format!("--test={it}"))).args(arguments);
    cargo.args((!arguments.contains(&"--".into())).then_some("--"));
    execute(cargo.args(SKIPPED.map(|it| format!("--skip={it}"))))
}

/// Lays out an archive of the tests' build, and uses its stand-ins for DXC's files.
pub fn check_archive() -> Result<()> {
    let (scratch, built) = (tempfile::tempdir()?, built("debug"));
    let stand_ins =
        crate::dist::lay_out(&built, &built.join("deps"), true, scratch.path())?.join("dxc");
    let shader = dxil_testkit::checkout().join("testdata/cases/first/collatz.hlsl");
    std::fs::copy(shader, scratch.path().join("a.hlsl"))?;
    let run = |program: PathBuf, arguments: &str| {
        let mut command = command(&program)?;
        command.current_dir(&scratch).env("DXC_DIR", &stand_ins).args(arguments.split(' '));
        anyhow::Ok(process::bytes(&mut command, b"")?)
    };
    run(stand_ins.join("dxc.exe"), "/nologo /T cs_6_6 /Fo a.dxil a.hlsl")?;
    run(stand_ins.join("dxv.exe"), "a.dxil")?;
    let container = std::fs::read(scratch.path().join("a.dxil"))?;
    dxil_testkit::dxc::validate(&container)?;
    // The hosts of Microsoft's libraries, which here find ours.
    let hosts = tools_dir().canonicalize()?.join("dxc19");
    ensure!(
        run(hosts.join("dxc19.exe"), "-T cs_6_6 -Fo - a.hlsl")? == container,
        "the library differs"
    );
    run(hosts.join("dxv19.exe"), "a.dxil").map(drop)
}

fn compare(list: &Path, ours: &Path, theirs: &Path) -> Result<()> {
    let compile = |line: &&str| {
        let mut arguments: Vec<String> = serde_json::from_str(line)?;
        // Debug info names the files, as each system spells them.
        arguments.retain(|it| !matches!(it.as_str(), "-Zi" | "-Zs" | "-Qembed_debug"));
        let [ours, theirs] = [Command::new(ours), command(theirs)?].map(|mut it| {
            process::output(
                it.args(&arguments).args(["-Fo", "-"]).env("DXIL_INCR_CACHE", "off"),
                b"",
            )
        });
        let (ours, theirs) = (ours?, theirs?);
        let is_same = (ours.status.code(), &ours.stdout) == (theirs.status.code(), &theirs.stdout);
        ensure!(is_same, "{line} differs\n{}", String::from_utf8_lossy(&theirs.stderr));
        Ok(usize::from(ours.status.success()))
    };
    let text = std::fs::read_to_string(list)?;
    let jobs = Vec::from_iter(text.lines().filter(|it| !it.trim().is_empty()));
    // One at a time: of two programs that start together, one may wait for Wine to boot.
    let equal: usize = jobs.iter().map(compile).sum::<Result<_>>()?;
    println!("{equal} containers are equal, and {} jobs fail on both systems", jobs.len() - equal);
    Ok(())
}
