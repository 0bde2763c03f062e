//! `--run`: what our containers write in the interpreter, against what DXC's do.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::control::{self, Build};
use super::discover::Compilation;
use crate::interpreter::{Interpreter, Report, Verdict};
use crate::tally::share;

pub struct Runner {
    pub interpreter: Interpreter,
    /// For the interpreter.
    pub options: Vec<String>,
    /// The builds that are neither the subject nor the control.
    pub second_opinions: Vec<Build>,
    /// A fault is planted in each subject, so a difference is what is hoped for.
    pub plants: bool,
}

impl Runner {
    /// Prints the verdicts, and fails if a shader differs.
    pub fn judge(&self, shaders: &[(&Compilation, &[u8])], log: &Path) -> Result<()> {
        let reports: Vec<Report> =
            shaders.par_iter().map(|&(job, ours)| self.compare(job, ours)).collect();
        let mut stages: BTreeMap<&str, Vec<&Report>> = BTreeMap::new();
        let mut text = String::new();
        for ((job, _), report) in shaders.iter().zip(&reports) {
            stages.entry(&job.stage).or_default().push(report);
            let Report { verdict, entered, blocks, .. } = report;
            let cause = report.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
            let line = format!("{verdict:?} {} ({entered} of {blocks} blocks){cause}", job.name);
            writeln!(text, "{line}")?;
            if !cause.is_empty() && !self.plants {
                println!("{line}");
            }
        }
        stages.iter().for_each(|(stage, reports)| println!("{stage}, run: {}", summary(reports)));
        println!("all, run: {}", summary(&Vec::from_iter(&reports)));
        fs::write(log, text)?;
        println!("each verdict: {}", log.display());
        let differing = reports.iter().filter(|it| it.verdict == Verdict::Differ).count();
        ensure!(self.plants || differing == 0, "{differing} shaders differ");
        Ok(())
    }

    fn compare(&self, job: &Compilation, ours: &[u8]) -> Report {
        self.try_compare(job, ours).unwrap_or_else(|error| Report {
            verdict: Verdict::Undecided,
            cause: Some(format!("the interpreter failed: {error:#}")),
            blocks: 0,
            entered: 0,
            equal: 0,
            excused: 0,
        })
    }

    /// DXC's optimiser picks values for what is undefined, and has faults. So a difference is put
    /// to its other builds.
    fn try_compare(&self, job: &Compilation, ours: &[u8]) -> Result<Report> {
        let mut options = self.options.clone();
        let says_precise =
            |text: String| text.split(|it: char| !it.is_alphanumeric()).any(|it| it == "precise");
        let is_precise = job.flags.iter().any(|flag| flag.get(1..) == Some("Gis"))
            || control::whole_text(&job.file, &job.flags).is_some_and(says_precise);
        options.extend(is_precise.then(|| "--precise".into()));
        let mut containers = vec![ours, job.control.as_deref().unwrap_or_default()];
        let first = self.interpreter.compare(&containers, &options)?;
        if first.verdict != Verdict::Differ || self.plants {
            return Ok(first);
        }
        let compile = |build: &Build| build.compile(&job.file, &job.flags).ok();
        let others: Vec<Vec<u8>> = self.second_opinions.iter().filter_map(compile).collect();
        containers.extend(others.iter().map(Vec::as_slice));
        let mut second = self.interpreter.compare(&containers, &options)?;
        let explained = first.cause.map(|it| format!("DXC's builds differ among themselves: {it}"));
        second.cause = second.cause.or(explained);
        Ok(second)
    }
}

fn summary(reports: &[&Report]) -> String {
    let count = |verdict| reports.iter().filter(|it| it.verdict == verdict).count();
    let sum = |field: fn(&Report) -> usize| reports.iter().map(|it| field(it)).sum::<usize>();
    let (equal, excused) = (sum(|it| it.equal), sum(|it| it.excused));
    format!(
        "{} agree, {} differ, {} undecided; blocks entered {}; words excused {:.2}%",
        count(Verdict::Agree),
        count(Verdict::Differ),
        count(Verdict::Undecided),
        share(sum(|it| it.entered), sum(|it| it.blocks)),
        100.0 * excused as f64 / (equal + excused).max(1) as f64
    )
}
