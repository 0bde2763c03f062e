//! The shared library, as programs that were written for DXC's use it.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod cpp;
mod hassle;
mod linker;
mod toolbox;
mod variables;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use dxil_testkit::process;

/// Cargo leaves the libraries of a test's dependencies beside it.
fn library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}"))
}

fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/shaders")
}

/// What the program prints when it runs in `folder` with these space-separated arguments.
fn program(folder: &Path, arguments: &str) -> Vec<u8> {
    let mut program = Command::new(env!("CARGO_BIN_EXE_dxil-incr"));
    program.current_dir(folder).env("DXIL_INCR_CACHE", "off").args(arguments.split(' '));
    process::bytes(&mut program, b"").unwrap()
}
