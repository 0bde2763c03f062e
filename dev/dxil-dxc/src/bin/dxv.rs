//! `dxv [--unsigned] FILE...`: DXC's validator, and a check of each container's digest, which
//! `--unsigned` leaves out.
//!
//! `dxv --sign FILE` validates nothing, and writes the container to standard output with the digest
//! that the independent implementation computes.
//!
//! `dxv [--unsigned] --serve` reads containers from standard input, and answers each with its
//! errors or with nothing. Both come after their length, in 8 bytes.

use std::io::{Read, stdin};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail, ensure};
use dxil_dxc::{library, messages, read, write};
use hassle_rs::{Dxc, DxcLibrary, DxcValidator, Dxil, fake_sign_dxil_in_place};

const HEADER_SIZE: usize = 32;

struct Validator {
    validator: DxcValidator,
    blobs: DxcLibrary,
    checks_digest: bool,
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    dxil_dxc::main(|| run(&args.iter().map(String::as_str).collect::<Vec<_>>()))
}

fn run(args: &[&str]) -> Result<()> {
    let unsigned = args.strip_prefix(&["--unsigned"]);
    let validator = || Validator::load(unsigned.is_none());
    match unsigned.unwrap_or(args) {
        [] => bail!("usage: dxv [--unsigned] (FILE... | --serve), or dxv --sign FILE"),
        ["--sign", file] => write("-", &signed(&read(file)?)?),
        ["--serve"] => validator()?.serve(),
        [file] => {
            validator()?.check(&read(file)?)?;
            write("-", b"Validation succeeded.\n")
        }
        files => validator()?.check_files(files),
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

impl Validator {
    /// The libraries stay loaded.
    fn load(checks_digest: bool) -> Result<Validator> {
        let compiler = library("dxcompiler")?;
        // An official release has the validator in a library of its own.
        let dxil = Dxil::new(Some(library("dxil").unwrap_or_else(|_| compiler.clone())))?;
        Ok(Validator {
            validator: Box::leak(Box::new(dxil)).create_validator()?,
            blobs: Box::leak(Box::new(Dxc::new(Some(compiler))?)).create_library()?,
            checks_digest,
        })
    }

    fn check(&self, container: &[u8]) -> Result<()> {
        // Microsoft's validator signs in place.
        let copy = container.to_vec();
        let verdict = self.validator.validate(self.blobs.create_blob_with_encoding(&copy)?.into());
        let checked = verdict.map_err(|(result, _)| anyhow!(messages(&result)))?.to_vec::<u8>();
        ensure!(
            !self.checks_digest || checked == container && signed(container)? == container,
            "error: the container's digest is wrong"
        );
        Ok(())
    }

    fn check_files(&self, files: &[&str]) -> Result<()> {
        let mut invalid = 0;
        for file in files {
            if let Err(error) = read(file).and_then(|container| self.check(&container)) {
                eprintln!("{file}: {}", format!("{error:#}").trim_end());
                invalid += 1;
            }
        }
        ensure!(invalid == 0, "error: {invalid} of {} are invalid", files.len());
        write("-", b"Validation succeeded.\n")
    }

    fn serve(&self) -> Result<()> {
        let mut length = [0; 8];
        while stdin().read_exact(&mut length).is_ok() {
            let mut container = vec![0; usize::from_le_bytes(length)];
            stdin().read_exact(&mut container)?;
            // The line's end keeps an error with no text from looking like none.
            let errors = self.check(&container).err().map(|error| format!("{error:#}\n"));
            let errors = errors.unwrap_or_default();
            write("-", &[&errors.len().to_le_bytes(), errors.as_bytes()].concat())?;
        }
        Ok(())
    }
}
