//! `dxil-interp SUBJECT CONTROL... [--steps N] [--seed N] [--precise] [--plant N]` compares
//! containers, and prints the report as JSON.
//!
//! `dxil-interp --job` reads a job for the runner from standard input, and writes its outcome.

use std::io::{Read, Write};

use anyhow::{Context, Result};
use dxil_interp::{Options, Report, Variation, Verdict, compare, dispatch};
use dxil_testkit::job::Job;
use nanoserde::{DeBin, SerBin};
use pico_args::Arguments;

fn main() -> Result<()> {
    let mut args = Arguments::from_env();
    if args.contains("--job") {
        let mut job = Vec::new();
        std::io::stdin().read_to_end(&mut job)?;
        let outcome = dispatch(&Job::deserialize_bin(&job)?, Variation::NONE)?;
        return Ok(std::io::stdout().write_all(&outcome.serialize_bin())?);
    }
    let options = Options {
        steps: args.opt_value_from_str("--steps")?.unwrap_or(Options::default().steps),
        seed: args.opt_value_from_str("--seed")?.unwrap_or(0),
        checks_precise: args.contains("--precise"),
        fault: args.opt_value_from_str("--plant")?,
    };
    let read = |path| std::fs::read(&path).with_context(|| format!("cannot read {path:?}"));
    let containers: Vec<Vec<u8>> = args.finish().into_iter().map(read).collect::<Result<_>>()?;
    let containers: Vec<&[u8]> = containers.iter().map(Vec::as_slice).collect();
    let (subject, controls) = containers.split_first().context("name the containers")?;
    let Report { verdict, blocks, entered, inputs, equal, excused } =
        compare(subject, controls, options);
    let (verdict, cause) = match verdict {
        Verdict::Agree => ("agree", None),
        Verdict::Undecided(cause) => ("undecided", Some(cause)),
        Verdict::Differ(cause) => ("differ", Some(cause)),
    };
    let report = serde_json::json!({
        "verdict": verdict, "cause": cause, "blocks": blocks, "entered": entered,
        "inputs": inputs, "equal": equal, "excused": excused,
    });
    println!("{report}");
    Ok(())
}
