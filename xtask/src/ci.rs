//! `cargo xtask test` and `cargo xtask ci`.

use anyhow::Result;
use pico_args::Arguments;

use crate::compiler::target_dir;
use crate::{cargo, execute, fuzz, no_more, setup};

pub const TEST_USAGE: &str = "[ARGUMENTS OF cargo test]
    Installs the tools that are missing, then runs every test, skipping none.";

pub const USAGE: &str = "
    Checks formatting and lints, does what `test` does, then compares 100 random programs with DXC.";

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
    for judge in &setup::JUDGES {
        execute(cargo().args(["fmt", "--check", "--manifest-path"]).arg(judge.manifest()))?;
        execute(judge.cargo("clippy")?.args(LINT))?;
    }
    execute(cargo().args(["clippy", "--workspace"]).args(LINT))?;
    test(Arguments::from_vec(Vec::new()))?;
    // The tests have built the program. Built alone, it would have other features, and build again.
    let program = target_dir().join("debug/dxil-incr");
    let args = ["--programs".into(), "100".into(), "--compiler".into(), program.into()];
    fuzz::run(Arguments::from_vec(args.into()))
}
