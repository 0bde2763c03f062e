//! The `dxil-incr` program under test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use crate::process;

pub struct Compiler {
    program: PathBuf,
}

#[derive(Clone, Debug)]
pub enum CompileError {
    /// The program reported these errors.
    Refused(String),
    /// It panicked, died or hung.
    Crashed(String),
}

impl Compiler {
    pub fn at(program: PathBuf) -> Compiler {
        Compiler { program }
    }

    pub fn path(&self) -> &Path {
        &self.program
    }

    /// Compiles `input` with no cache and no fallback, and leaves the container in `output`.
    /// Anything but an `.ll` file takes dxc's flags.
    pub fn compile(
        &self,
        input: &Path,
        flags: &[String],
        output: &Path,
    ) -> Result<Vec<u8>, CompileError> {
        let is_ir = input.extension().is_some_and(|extension| extension == "ll");
        let mut command = Command::new(&self.program);
        command.args(flags).arg(input).arg(if is_ir { "-o" } else { "-Fo" }).arg(output);
        command.env("DXIL_INCR_CACHE", "off").env("RUST_BACKTRACE", "0");
        command.env_remove("DXIL_INCR_FALLBACK_DXC").env_remove("DXIL_INCR_REMOTE_CACHE");
        let finished =
            process::output(&mut command, b"").map_err(|it| CompileError::Crashed(it.0))?;
        let errors = String::from_utf8_lossy(&finished.stderr);
        match finished.status.code() {
            Some(0) => fs::read(output).map_err(|it| CompileError::Crashed(it.to_string())),
            Some(1 | 2) => Err(CompileError::Refused(errors.into_owned())),
            _ => Err(CompileError::Crashed(format!("{errors}\n{}", finished.status))),
        }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (CompileError::Refused(text) | CompileError::Crashed(text)) = self;
        f.write_str(text)
    }
}
