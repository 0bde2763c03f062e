//! DXC: its validator, compiler and disassembler.

use std::path::Path;

use crate::{Result, Tool, process};

/// Checks a container with DXC's validator, and its digest with an independent implementation.
pub fn validate(container: &[u8]) -> Result<()> {
    process::bytes(Tool::Dxv.command().arg("-"), container).map(drop)
}

/// As [`validate`], leaving the digest unchecked.
pub fn validate_unsigned(container: &[u8]) -> Result<()> {
    process::bytes(Tool::Dxv.command().args(["--unsigned", "-"]), container).map(drop)
}

/// The container with the digest that the independent implementation gives it. Only its header
/// has to be well formed. Needs [`Tool::Dxv`].
pub fn sign(container: &[u8]) -> Result<Vec<u8>> {
    process::bytes(Tool::Dxv.command().args(["--sign", "-"]), container)
}

/// Compiles HLSL to a signed container. `flags` are dxc's, such as `["-T", "cs_6_0"]`.
pub fn compile(source: &str, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
    compile_input(Path::new("-"), source, flags)
}

/// As [`compile`], for a file, which may include others.
pub fn compile_file(file: &Path, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
    compile_input(file, "", flags)
}

/// What DXC's preprocessor makes of `source`.
pub fn preprocess(source: &str, flags: &[&str]) -> Result<String> {
    process::text(Tool::Dxc.command().args(flags).args(["-P", "-"]), source.as_bytes())
}

/// The listing that `dxc -dumpbin` prints.
pub fn disassemble(container: &[u8]) -> Result<String> {
    process::text(Tool::Dxc.command().args(["-dumpbin", "-"]), container)
}

/// What Direct3D's reflection, in DXC's library, says of a container: a fact to a line.
pub fn reflect(container: &[u8]) -> Result<String> {
    process::text(Tool::Dxc.command().args(["-reflect", "-"]), container)
}

/// What `IDxcPdbUtils2` reads from debug data: a fact to a line.
pub fn describe_pdb(pdb: &[u8]) -> Result<String> {
    process::text(Tool::Dxc.command().args(["-pdb", "-"]), pdb)
}

/// Links two libraries into a shader whose entry is `main`.
pub fn link(profile: &str, library: &[u8], other: &Path) -> Result<Vec<u8>> {
    let mut dxc = Tool::Dxc.command();
    process::bytes(dxc.args(["-T", profile, "-link"]).arg(other).arg("-"), library)
}

fn compile_input(file: &Path, stdin: &str, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
    let mut dxc = Tool::Dxc.command();
    dxc.args(flags.iter().map(AsRef::as_ref)).args(["-Fo", "-"]).arg(file);
    process::bytes(&mut dxc, stdin.as_bytes())
}
