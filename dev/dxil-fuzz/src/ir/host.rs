//! The reference: a batch's functions, run by LLVM on this machine.

use dxil_testkit::{Tool, job::words, memo, process};

use super::batch::Batch;
use crate::campaign::Failure;
use crate::subject::compare;

const MATRICES: &str = "function(lower-matrix-intrinsics<minimal>)";

/// Compares with what `lli` computes. LLVM has faults on odd vectors, so a difference is put to it
/// again in other words: a function with one meaning has to give one answer.
pub fn check(batch: &Batch, functions: &str, actual: &[u32]) -> Result<(), Failure> {
    let Err(failure) = run(batch, functions).and_then(|expected| compare(actual, &expected)) else {
        return Ok(());
    };
    let reworded: String = functions.lines().map(through_integer).collect();
    let second = run_after(batch, &reworded, Some(&format!("{MATRICES},function(scalarizer)")));
    match (second.and_then(|expected| compare(actual, &expected)), failure) {
        (second, Failure::Undecided(_)) => second,
        (Ok(()), failure) => Err(Failure::Undecided(format!(
            "lli gives our answer only once LLVM has taken the vectors apart: {}",
            failure.cause()
        ))),
        (Err(_), failure) => Err(failure),
    }
}

/// What `lli` computes, given the text of the batch's functions.
pub fn run(batch: &Batch, functions: &str) -> Result<Vec<u32>, Failure> {
    run_after(batch, functions, functions.contains("@llvm.matrix.").then_some(MATRICES))
}

fn run_after(batch: &Batch, functions: &str, passes: Option<&str>) -> Result<Vec<u32>, Failure> {
    let text = functions.replace(" precise ", " ") + &batch.host_main();
    let compute = || {
        let optimise = |passes| {
            process::bytes(Tool::Opt.command().arg(format!("-passes={passes}")), text.as_bytes())
        };
        let program = passes.map_or_else(|| Ok(text.clone().into_bytes()), optimise)?;
        process::bytes(Tool::Lli.command().arg("-O0"), &program)
    };
    let bytes =
        memo::memo("llvm", &[text.as_bytes(), passes.unwrap_or_default().as_bytes()], compute);
    Ok(words(&bytes.map_err(|error| Failure::Undecided(format!("LLVM: {error}")))?))
}

/// A line of IR, with a `bitcast` between vectors written as LLVM's reference defines it.
fn through_integer(line: &str) -> String {
    let reworded = || {
        let (result, cast) = line.split_once(" = bitcast ")?;
        let (from, to) = cast.split_once(" to <")?;
        let (lanes, element) = from.strip_prefix('<')?.split_once('>')?.0.split_once(" x i")?;
        let bits = lanes.parse::<u32>().ok()? * element.parse::<u32>().ok()?;
        let whole = format!("{result}.whole = bitcast {from} to i{bits}");
        Some(format!("{whole}\n{result} = bitcast i{bits} {}.whole to <{to}\n", result.trim()))
    };
    reworded().unwrap_or_else(|| format!("{line}\n"))
}
