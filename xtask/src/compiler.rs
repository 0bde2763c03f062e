//! The `dxil-incr` program under test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use dxil_testkit::{checkout, process};
use pico_args::Arguments;

use crate::tally::{Failure, Step};
use crate::{cargo, execute};

pub struct Compiler {
    program: PathBuf,
}

impl Compiler {
    /// Reads `--compiler PATH`, which the variable `DXIL_INCR` stands in for.
    pub fn choice(args: &mut Arguments) -> Result<Option<PathBuf>> {
        let flag = args.opt_value_from_str("--compiler")?;
        Ok(flag.or_else(|| std::env::var_os("DXIL_INCR").map(PathBuf::from)))
    }

    /// The chosen program, or else a debug build of this checkout's.
    pub fn new(choice: Option<&Path>) -> Result<Compiler> {
        let Some(program) = choice else {
            execute(cargo().args(["build", "--quiet", "--package", "dxil-incr"]))?;
            return Ok(Compiler { program: target_dir().join("debug/dxil-incr") });
        };
        Ok(Compiler { program: std::path::absolute(program)? })
    }

    /// Compiles `input`, with dxc's `flags` if it is HLSL, and leaves the container in `output`.
    pub fn compile(
        &self,
        input: &Path,
        flags: &[String],
        output: &Path,
    ) -> Result<Vec<u8>, Failure> {
        let output_flag = if flags.is_empty() { "-o" } else { "-Fo" };
        let mut command = Command::new(&self.program);
        command.args(flags).arg(input).arg(output_flag).arg(output);
        command.env("DXIL_INCR_CACHE", "off").env("RUST_BACKTRACE", "0");
        command.env_remove("DXIL_INCR_FALLBACK_DXC").env_remove("DXIL_INCR_REMOTE_CACHE");
        let finished = process::output(&mut command, b"").map_err(Step::Crash.blame())?;
        let errors = String::from_utf8_lossy(&finished.stderr);
        match finished.status.code() {
            Some(0) => fs::read(output).map_err(Step::Crash.blame()),
            Some(1 | 2) => Err(Step::Compile.blame()(errors)),
            _ => Err(Step::Crash.blame()(format!("{errors}\n{}", finished.status))),
        }
    }
}

/// Cargo's build folder.
pub fn target_dir() -> PathBuf {
    checkout().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
