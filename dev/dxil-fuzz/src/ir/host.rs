//! The reference: a batch's functions, run by LLVM on this machine.

use dxil_testkit::{Tool, job::words, process};

use super::batch::Batch;
use crate::campaign::Failure;

/// What `lli` computes, given the text of the batch's functions.
pub fn run(batch: &Batch, functions: &str) -> Result<Vec<u32>, Failure> {
    let mut program = (functions.replace(" precise ", " ") + &batch.host_main()).into_bytes();
    if functions.contains("@llvm.matrix.") {
        let mut opt = Tool::Opt.command();
        program = process::bytes(opt.arg("-passes=lower-matrix-intrinsics<minimal>"), &program)
            .map_err(|error| Failure::Undecided(format!("opt: {error}")))?;
    }
    let bytes = process::bytes(Tool::Lli.command().arg("-O0"), &program);
    Ok(words(&bytes.map_err(|error| Failure::Undecided(format!("lli: {error}")))?))
}
