//! `dxv [--unsigned | --sign] FILE`: DXC's validator, and a check of the container's digest.
//!
//! `--unsigned` leaves the digest unchecked. `--sign` validates nothing, and writes the container
//! to standard output with the digest that the independent implementation computes.

use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use dxil_dxc::{finish, library, messages, read, write};
use hassle_rs::{Dxc, Dxil, fake_sign_dxil_in_place};

const HEADER_SIZE: usize = 32;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    finish(run(&args.iter().map(String::as_str).collect::<Vec<_>>()))
}

fn run(args: &[&str]) -> Result<()> {
    match *args {
        ["--sign", file] => write("-", &signed(&read(file)?)?),
        ["--unsigned", file] => validate(&read(file)?),
        [file] => {
            let container = read(file)?;
            validate(&container)?;
            ensure!(signed(&container)? == container, "error: the container's digest is wrong");
            write("-", b"Validation succeeded.\n")
        }
        _ => bail!("usage: dxv [--unsigned | --sign] FILE"),
    }
}

fn signed(container: &[u8]) -> Result<Vec<u8>> {
    let mut copy = container.to_vec();
    ensure!(
        copy.len() >= HEADER_SIZE && fake_sign_dxil_in_place(&mut copy),
        "error: not a container, or its header gives the wrong size"
    );
    Ok(copy)
}

fn validate(container: &[u8]) -> Result<()> {
    let compiler = library("dxcompiler")?;
    // An official release has the validator in a library of its own.
    let dxil = Dxil::new(Some(library("dxil").unwrap_or_else(|_| compiler.clone())))?;
    let dxc = Dxc::new(Some(compiler))?;
    // The validator may sign in place.
    let copy = container.to_vec();
    let blob = dxc.create_library()?.create_blob_with_encoding(&copy)?;
    let verdict = dxil.create_validator()?.validate(blob.into());
    verdict.map(drop).map_err(|(result, _)| anyhow!(messages(&result)))
}
