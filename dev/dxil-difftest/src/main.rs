//! Differential testing: random IR functions, run by `lli` and, compiled by us, on lavapipe.

mod batch;
mod generate;
mod judge;
mod passes;

use std::{collections::BTreeMap, ops::Range};

use anyhow::{Result, bail, ensure};
use batch::{Batch, SIZE};
use judge::Failure;
use passes::Trace;
use rayon::prelude::*;

type Check = fn(&Batch) -> Result<(), Failure>;

fn main() -> Result<()> {
    let mut args = pico_args::Arguments::from_env();
    let first: u64 = args.opt_value_from_str("--seed")?.unwrap_or(0);
    let count: u64 = args.opt_value_from_str("--count")?.unwrap_or(20_000);
    let on_host = args.contains("--host");
    let check: Check = if on_host { check_passes } else { judge::check };
    let steps: Option<usize> = args.opt_value_from_str("--steps")?;
    let lists_passes = args.contains("--passes");
    let statements: Option<u32> = args.opt_value_from_str("--print")?;
    ensure!(args.finish().is_empty(), "`cargo xtask difftest --help` lists the arguments");
    if let Some(statements) = statements {
        let batch = Batch { statements, ..Batch::new(first..first + 1) };
        let text = match steps.map(|steps| (steps.checked_sub(1), trace(&batch))) {
            None => batch.shader(),
            Some((None, _)) => batch.functions() + &batch.host_main(),
            Some((Some(step), Ok(trace))) => trace.host_text(step) + &batch.host_main(),
            Some((_, Err(failure))) => bail!("{failure:?}"),
        };
        print!("{text}");
        return Ok(());
    }
    if lists_passes {
        print_passes(first..first + count);
        return Ok(());
    }
    let tally = run(first..first + count, check);

    println!("{} agree, {} wrong, {} undecided", tally.agreed, tally.wrong, tally.undecided);
    if tally.wrong > 0 {
        bail!("`--seed N --print STATEMENTS` shows a function as a shader");
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    agreed: usize,
    wrong: usize,
    undecided: usize,
}

impl Tally {
    fn merge(mut self, other: Tally) -> Tally {
        self.agreed += other.agreed;
        self.wrong += other.wrong;
        self.undecided += other.undecided;

        self
    }
}

fn batches(seeds: Range<u64>) -> Vec<Batch> {
    let batch = |index: u64| {
        Batch::new((index * SIZE).max(seeds.start)..(index * SIZE + SIZE).min(seeds.end))
    };
    (seeds.start / SIZE..seeds.end.div_ceil(SIZE)).map(batch).collect()
}

/// Prints the share of functions that each pass changes.
fn print_passes(seeds: Range<u64>) {
    let passes =
        |batch: &Batch| trace(batch).iter().flat_map(Trace::passes).flatten().collect::<Vec<_>>();
    let mut counts = BTreeMap::new();
    for pass in batches(seeds.clone()).par_iter().flat_map(passes).collect::<Vec<_>>() {
        *counts.entry(pass).or_insert(0.0) += 1.0;
    }
    for (pass, count) in counts {
        println!("{:6.1}%  {pass}", 100.0 * count / (seeds.end - seeds.start) as f64);
    }
}

fn run(seeds: Range<u64>, check: Check) -> Tally {
    batches(seeds)
        .par_iter()
        .map(|batch| run_batch(batch, check))
        .reduce(Tally::default, Tally::merge)
}

fn run_batch(batch: &Batch, check: Check) -> Tally {
    let mut tally = Tally::default();

    let Err(together) = check(batch) else {
        return Tally { agreed: batch.names().count(), ..tally };
    };
    for single in batch.seeds.clone().map(|seed| Batch::new(seed..seed + 1)) {
        match check(&single) {
            Ok(()) => tally.agreed += 1,
            Err(Failure::Wrong(_)) => {
                tally.wrong += 1;
                report_shortest(single, check);
            }
            Err(Failure::Undecided(reason)) => {
                tally.undecided += 1;
                println!("seed {} is undecided: {}", single.seeds.start, first_lines(&reason));
            }
        }
    }
    if let (Failure::Wrong(reason), 0) = (together, tally.wrong) {
        println!("seeds {:?} are wrong only together: {}", batch.seeds, first_lines(&reason));
        (tally.wrong, tally.agreed) = (tally.agreed, 0);
    }
    tally
}

/// Reports the shortest start of a function that is wrong.
fn report_shortest(single: Batch, check: Check) {
    for statements in 0..=single.length(single.seeds.start) {
        let batch = Batch { statements, ..single.clone() };
        if let Err(Failure::Wrong(reason)) = check(&batch) {
            let culprit = trace(&batch).ok().and_then(|trace| trace.culprit(&batch));
            let culprit = culprit
                .map_or(String::new(), |(step, pass)| format!(" after step {step} ({pass})"));
            let (seed, level) = (batch.seeds.start, if batch.optimize { "" } else { " at -O0" });
            let reason = first_lines(&reason);
            return println!(
                "seed {seed}, {statements} statements, is wrong{level}{culprit}: {reason}"
            );
        }
    }
}

fn first_lines(text: &str) -> String {
    text.lines().take(4).collect::<Vec<_>>().join("\n    ")
}

fn trace(batch: &Batch) -> Result<Trace, Failure> {
    let trace = std::panic::catch_unwind(|| Trace::new(batch));
    trace.unwrap_or_else(|_| Err(Failure::Wrong("a pass panicked".into())))
}

/// Checks only the passes from IR to IR, by running their result on the host too.
fn check_passes(batch: &Batch) -> Result<(), Failure> {
    let expected = judge::on_host(batch, &batch.functions())?;
    trace(batch)?.check(batch, usize::MAX, &expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[dxil_testkit::test(Lli, Opt, Dxv, Runner)]
    fn random_functions_agree_with_lli() {
        let tally = run(0..200, judge::check);
        assert_eq!(tally.wrong, 0);
        assert!(tally.agreed >= 195, "only {} could be judged", tally.agreed);
    }
}
