//! Random IR functions with one exact result, against `lli`.

mod batch;
mod generate;
mod host;
mod passes;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use dxil_interp::Variation;
use pico_args::Arguments;
use rayon::prelude::*;

use self::batch::{Batch, SIZE};
use self::passes::Trace;
use crate::campaign::{self, Campaign, Failure, Seeds, Step};
use crate::subject::{self, Subject};

struct Functions<'a> {
    subject: &'a Subject,
    /// Only the passes from IR to IR are checked, by running their result on the host too.
    on_host: bool,
}

pub fn run(mut args: Arguments, subject: &Subject) -> Result<()> {
    let first: u64 = args.opt_value_from_str("--seed")?.unwrap_or(0);
    let count: u64 = args.opt_value_from_str("--count")?.unwrap_or(20_000);
    let functions = Functions { subject, on_host: args.contains("--host") };
    let steps: Option<usize> = args.opt_value_from_str("--steps")?;
    let lists_passes = args.contains("--passes");
    let statements: Option<u32> = args.opt_value_from_str("--print")?;
    crate::no_more(args)?;

    match statements {
        Some(statements) => print(&Batch { statements, ..Batch::new(first..first + 1) }, steps)?,
        None if lists_passes => print_passes(first..first + count),
        None => campaign::run(&functions, first..first + count)?,
    }
    Ok(())
}

impl Campaign for Functions<'_> {
    const BATCH: u64 = SIZE;

    fn check(&self, seeds: Seeds) -> Result<(), Failure> {
        self.compare(&Batch::new(seeds))
    }

    /// With the shortest start of the function that is wrong, and the pass at fault.
    fn report(&self, seeds: Seeds, failure: Failure) {
        let whole = Batch::new(seeds.clone());
        let starts =
            (0..whole.length(seeds.start)).map(|statements| Batch { statements, ..whole.clone() });
        let mut failures = starts.filter_map(|batch| Some((self.compare(&batch).err()?, batch)));
        let shortest = failures.find(|(found, _)| found.step() == failure.step());
        let (failure, batch) = shortest.unwrap_or((failure, whole));
        let culprit = failure.step().and_then(|_| trace(&batch).ok()?.culprit(&batch));
        let culprit = culprit.map(|(step, pass)| format!(", after step {step} ({pass})"));
        println!(
            "{}: {} statements{}{}: {failure}",
            self.subject.keep(&format!("{}.ll", seeds.start), &batch.shader()),
            batch.length(seeds.start),
            if batch.optimize { "" } else { " at -O0" },
            culprit.unwrap_or_default(),
        );
    }
}

impl Functions<'_> {
    fn compare(&self, batch: &Batch) -> Result<(), Failure> {
        if self.on_host {
            let actual = host::run(batch, &trace(batch)?.host_text(usize::MAX))?;
            return host::check(batch, &batch.functions(), &actual);
        }
        let flags = Vec::from_iter((!batch.optimize).then(|| "-O0".into()));
        let container = self.subject.compile("batch.ll", &batch.shader(), &flags)?;
        let job = batch.job(&container);
        let actual = subject::interpret(&job, Variation::NONE)?;
        host::check(batch, &batch.functions(), &actual)?;
        self.subject.check_on_driver(&job, &actual, || None)
    }
}

/// Prints the shader, or the program for the host after so many steps of passes.
fn print(batch: &Batch, steps: Option<usize>) -> Result<()> {
    let text = match steps.map(|steps| (steps.checked_sub(1), trace(batch))) {
        None => batch.shader(),
        Some((None, _)) => batch.functions() + &batch.host_main(),
        Some((Some(step), Ok(trace))) => trace.host_text(step) + &batch.host_main(),
        Some((_, Err(failure))) => bail!("{failure}"),
    };
    print!("{text}");
    Ok(())
}

/// Prints the share of functions that each pass changes.
fn print_passes(seeds: Seeds) {
    let passes = |seeds| {
        trace(&Batch::new(seeds)).iter().flat_map(Trace::passes).flatten().collect::<Vec<_>>()
    };
    let mut counts = BTreeMap::new();
    let batches = campaign::batches(seeds.clone(), SIZE);
    for pass in batches.into_par_iter().flat_map(passes).collect::<Vec<_>>() {
        *counts.entry(pass).or_insert(0.0) += 1.0;
    }
    for (pass, count) in counts {
        println!("{:6.1}%  {pass}", 100.0 * count / (seeds.end - seeds.start) as f64);
    }
}

fn trace(batch: &Batch) -> Result<Trace, Failure> {
    let trace = std::panic::catch_unwind(|| Trace::new(batch));
    trace.unwrap_or_else(|_| Err(Step::Compile.blame()("a pass panicked")))
}
