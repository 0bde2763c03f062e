//! Failures over a corpus, counted by cause and remembered for the next run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dxil_testkit::CompileError;

/// Where a test failed, in the order that the steps happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// The test asks for something that this harness does not do.
    Harness,
    Clang,
    /// The compiler reported an error.
    Compile,
    /// The compiler panicked, died or hung.
    Crash,
    /// The compiler signed a container that DXC's validator rejects.
    Validate,
    /// dxil-spirv or lavapipe gave up.
    Execute,
    WrongAnswer,
    /// The compiler accepted what DXC refuses.
    Accept,
    /// DXC's own container gives nothing to compare with.
    Reflection,
    /// These are not as in DXC's container. Bindings include the sizes of buffers.
    Bindings,
    Signatures,
    Layouts,
    /// The stage's attributes, and the features that the shader needs.
    Properties,
    /// Which members of constant buffers are used.
    Usage,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub step: Step,
    pub message: String,
}

impl Step {
    /// For `map_err`.
    pub fn blame<E: Display>(self) -> impl Fn(E) -> Failure {
        move |error| Failure { step: self, message: format!("{error:#}") }
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Failure {
        match error {
            CompileError::Refused(message) => Failure { step: Step::Compile, message },
            CompileError::Crashed(message) => Failure { step: Step::Crash, message },
        }
    }
}

impl Failure {
    /// The line that says what went wrong, without its place and its numbers.
    fn cause(&self) -> String {
        let mut lines = self.message.lines().filter(|line| !line.trim().is_empty());
        let errors = lines.clone().filter_map(|line| Some(line.split_once("error: ")?.1));
        let line = errors.into_iter().next().or_else(|| lines.next()).unwrap_or_default();
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit() || c == '%');
        let words = line.split(' ').map(|word| if is_number(word) { "N" } else { word });
        words.collect::<Vec<_>>().join(" ").chars().take(150).collect()
    }
}

/// The results of one run, by test name.
#[derive(Default)]
pub struct Tally {
    pub results: BTreeMap<String, Result<(), Failure>>,
}

impl Tally {
    pub fn passed(&self) -> usize {
        self.results.values().filter(|result| result.is_ok()).count()
    }

    pub fn failed_at(&self, step: Step) -> usize {
        self.failures().filter(|(_, failure)| failure.step == step).count()
    }

    /// Fails if there is a failure that no input excuses.
    pub fn ensure_no_faults(&self) -> Result<()> {
        let faults = self.failed_at(Step::Crash) + self.failed_at(Step::Validate);
        ensure!(faults == 0, "{faults} crashes or invalid containers");
        Ok(())
    }

    fn failures(&self) -> impl Iterator<Item = (&str, &Failure)> {
        self.results.iter().filter_map(|(name, result)| Some((&**name, result.as_ref().err()?)))
    }

    /// Prints each cause with its count and a few of its tests.
    pub fn print_causes(&self) {
        let mut causes: BTreeMap<(Step, String), Vec<&str>> = BTreeMap::new();
        for (name, failure) in self.failures() {
            causes.entry((failure.step, failure.cause())).or_default().push(name);
        }
        let mut causes: Vec<_> = causes.into_iter().collect();
        causes.sort_by_key(|((step, _), names)| (*step, std::cmp::Reverse(names.len())));
        for ((step, cause), names) in causes {
            let more = if names.len() > 3 { " ..." } else { "" };
            println!("{:5}  {step:?}: {cause}", names.len());
            println!("         {}{more}", names[..names.len().min(3)].join(" "));
        }
    }

    /// Writes every failure in full, for people and for [`Tally::failed_before`].
    pub fn save(&self, log: &Path) -> Result<()> {
        let mut text = String::new();
        for (name, Failure { step, message }) in self.failures() {
            writeln!(
                text,
                "FAILED {name}\n  {step:?}: {}\n",
                message.trim().replace('\n', "\n  ")
            )?;
        }
        fs::create_dir_all(log.parent().unwrap_or(log))?;
        Ok(fs::write(log, text)?)
    }

    /// The names in a log that [`Tally::save`] wrote.
    pub fn failed_before(log: &Path) -> Result<BTreeSet<String>> {
        let text = fs::read_to_string(log).context("there is no earlier run")?;
        Ok(text.lines().filter_map(|line| line.strip_prefix("FAILED ")).map(Into::into).collect())
    }
}

/// `part of whole (percentage)`.
pub fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}
