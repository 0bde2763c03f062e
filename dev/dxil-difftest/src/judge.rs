//! Runs a batch on the host and on the device, and compares.

use std::{panic, process::Command};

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

/// Compiles with the program that `DXIL_INCR` names, or else with the library.
fn compile(batch: &Batch) -> Result<Vec<u8>, String> {
    let text = batch.shader();
    if let Some(program) = std::env::var_os("DXIL_INCR") {
        let mut command = Command::new(program);
        command.args(["-", "-o", "-"]).env("DXIL_INCR_CACHE", "off");
        command.args((!batch.optimize).then_some("-O0"));
        return process::bytes(&mut command, text.as_bytes()).map_err(|error| error.0);
    }
    let mut options = Options::default();
    (options.disable_optimizations, options.threads) = (!batch.optimize, 1);
    let output = Compiler::new().compile(&Source::ir("batch.ll", &text), &options, &mut NoIncludes);
    let errors = output.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.message.as_str());
    output.bytes.ok_or_else(|| errors.collect::<Vec<_>>().join("\n"))
}

fn on_device(batch: &Batch) -> Result<Vec<u32>, Failure> {
    let compiled = panic::catch_unwind(|| compile(batch));
    let container =
        compiled.unwrap_or(Err("the compiler panicked".into())).map_err(Failure::Wrong)?;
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
