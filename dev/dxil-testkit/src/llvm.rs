//! LLVM's own readers of containers and bitcode.

use std::fs;

use crate::{Result, Tool, process};

/// The tools that [`check_container`] needs.
pub const READERS: [Tool; 3] = [Tool::Obj2yaml, Tool::Objcopy, Tool::Opt];

/// DXIL's layout says `i8:32`, which LLVM no longer accepts.
const LAYOUT: &str =
    "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

/// Checks that LLVM decodes the container, and reads and verifies its bitcode.
pub fn check_container(container: &[u8]) -> Result<()> {
    obj2yaml(container)?;
    verify_bitcode(&bitcode(container)?).map(drop)
}

/// The container's parts as YAML. Needs [`Tool::Obj2yaml`].
pub fn obj2yaml(container: &[u8]) -> Result<String> {
    process::text(Tool::Obj2yaml.command().arg("-"), container)
}

/// The bare bitcode of the `DXIL` part. Needs [`Tool::Objcopy`].
pub fn bitcode(container: &[u8]) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let mut objcopy = Tool::Objcopy.command();
    objcopy.current_dir(&scratch).args(["--dump-section=DXIL=program.bc", "-", "copy"]);
    process::bytes(&mut objcopy, container)?;
    Ok(fs::read(scratch.path().join("program.bc"))?)
}

/// Reads and verifies DXIL's bitcode, and prints it as modern IR. Needs [`Tool::Opt`].
pub fn verify_bitcode(bitcode: &[u8]) -> Result<String> {
    process::text(Tool::Opt.command().args(["-S", "--data-layout", LAYOUT, "-"]), bitcode)
}

/// Prints DXIL's bitcode with its typed pointers. Needs [`Tool::LlvmDis14`].
pub fn disassemble(bitcode: &[u8]) -> Result<String> {
    process::text(Tool::LlvmDis14.command().args(["-", "-o", "-"]), bitcode)
}
