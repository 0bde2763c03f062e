//! Finds or builds the programs of this workspace that tasks run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use dxil_testkit::{Compiler, checkout};
use pico_args::Arguments;

use crate::{cargo, execute};

/// Reads `--compiler PATH`, which the variable `DXIL_INCR` stands in for.
pub fn choice(args: &mut Arguments) -> Result<Option<PathBuf>> {
    let flag = args.opt_value_from_str("--compiler")?;
    Ok(flag.or_else(|| std::env::var_os("DXIL_INCR").map(PathBuf::from)))
}

/// The chosen program, or else a debug build of this checkout's.
pub fn find(choice: Option<&Path>) -> Result<Compiler> {
    Ok(Compiler::at(match choice {
        Some(program) => std::path::absolute(program)?,
        None => build("dxil-incr")?,
    }))
}

/// A debug build of one of the workspace's programs. With the whole workspace selected, it shares
/// most of its dependencies' builds with the tests.
pub fn build(program: &str) -> Result<PathBuf> {
    execute(cargo().args(["build", "--quiet", "--workspace", "--bin", program]))?;
    Ok(target_dir().join("debug").join(program))
}

/// Cargo's build folder.
pub fn target_dir() -> PathBuf {
    checkout().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
