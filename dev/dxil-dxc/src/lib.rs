//! What `dxc` and `dxv` share: finding DXC's library, and reading and writing their files.

mod com;
pub mod link;
pub mod pdb;
pub mod reflection;
#[cfg(windows)]
mod wine;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::io::{Read, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use hassle_rs::{DxcBlob, DxcOperationResult};

/// The library named `stem`: in the release that `DXC_DIR` names, or else in the tools folder.
pub fn library(stem: &str) -> Result<PathBuf> {
    let root = match std::env::var_os("DXC_DIR") {
        Some(dir) => PathBuf::from(dir),
        None => std::env::current_exe()?.with_file_name("../dxc"),
    };
    let file = format!("{DLL_PREFIX}{stem}{DLL_SUFFIX}");
    ["", "lib", "bin/x64"]
        .iter()
        .map(|folder| root.join(folder).join(&file))
        .find(|path| path.is_file())
        .with_context(|| format!("no {file} under {}", root.display()))
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &str) -> Result<Vec<u8>> {
    if path != "-" {
        return std::fs::read(path).with_context(|| format!("cannot read {path}"));
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a file, or standard output for `-`.
pub fn write(path: &str, bytes: &[u8]) -> Result<()> {
    match path {
        "-" => stdout().write_all(bytes).and_then(|()| stdout().flush()),
        _ => std::fs::write(path, bytes),
    }
    .with_context(|| format!("cannot write {path}"))
}

/// A blob of text, without the NUL that ends it.
pub fn text(blob: impl Into<DxcBlob>) -> String {
    let bytes: Vec<u8> = blob.into().to_vec();
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
}

/// The errors and warnings of an operation.
pub fn messages(result: &DxcOperationResult) -> String {
    let Ok(blob) = result.get_error_buffer() else { return String::new() };
    text(blob)
}

/// Runs a program's body, prints its error if it has one, and gives the exit status.
pub fn main(run: impl FnOnce() -> Result<()>) -> ExitCode {
    #[cfg(windows)]
    wine::announce_boot();
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}", format!("{error:#}").trim_end());
            ExitCode::FAILURE
        }
    }
}
