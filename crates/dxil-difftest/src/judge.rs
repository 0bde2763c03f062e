//! Runs a batch on the host and on the device, and compares.

use std::panic;

use dxil_db::{Compiler, NoIncludes, Options, Source};
use dxil_testkit::{RunError, Tool, dxc, job::words, process, run_words};

use crate::batch::Batch;

/// Why a batch did not agree.
#[derive(Debug, PartialEq)]
pub enum Failure {
    /// The compiler is at fault.
    Wrong(String),
    /// A judge gave no answer.
    Undecided(String),
}

/// What `lli` computes, given the text of the batch's functions.
pub fn on_host(batch: &Batch, functions: &str) -> Result<Vec<u32>, Failure> {
    let mut program = (functions.replace(" precise ", " ") + &batch.host_main()).into_bytes();
    if functions.contains("@llvm.matrix.") {
        let mut opt = Tool::Opt.command();
        program = process::bytes(opt.arg("-passes=lower-matrix-intrinsics<minimal>"), &program)
            .map_err(|error| Failure::Undecided(format!("opt: {error}")))?;
    }
    let bytes = process::bytes(Tool::Lli.command().arg("-O0"), &program);
    Ok(words(&bytes.map_err(|error| Failure::Undecided(format!("lli: {error}")))?))
}

fn on_device(batch: &Batch) -> Result<Vec<u32>, Failure> {
    let mut options = Options::default();
    (options.disable_optimizations, options.threads) = (!batch.optimize, 1);
    let text = batch.shader();
    let compile =
        || Compiler::new().compile(&Source::ir("batch.ll", &text), &options, &mut NoIncludes);
    let output = panic::catch_unwind(panic::AssertUnwindSafe(compile));
    let output = output.map_err(|_| Failure::Wrong("the compiler panicked".into()))?;
    let errors = output.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.message.as_str());
    let container =
        output.bytes.ok_or_else(|| Failure::Wrong(errors.collect::<Vec<_>>().join("\n")))?;
    dxc::validate(&container).map_err(|error| Failure::Wrong(format!("dxv: {error}")))?;
    run_words(&container, [1; 3], &batch.input, batch.buffer_words()).map_err(|error| match error {
        RunError::TimedOut => Failure::Wrong(error.to_string()),
        _ => Failure::Undecided(error.to_string()),
    })
}

pub fn compare(expected: &[u32], actual: &[u32]) -> Result<(), Failure> {
    match expected.iter().zip(actual).enumerate().find(|(_, (expected, actual))| expected != actual)
    {
        Some((word, (expected, actual))) => {
            Err(Failure::Wrong(format!("word {word} is {actual:#x}, not {expected:#x}")))
        }
        None if expected.len() == actual.len() => Ok(()),
        None => Err(Failure::Undecided("the outputs differ in length".into())),
    }
}

pub fn check(batch: &Batch) -> Result<(), Failure> {
    let actual = on_device(batch)?;
    compare(&on_host(batch, &batch.functions())?, &actual)
}
