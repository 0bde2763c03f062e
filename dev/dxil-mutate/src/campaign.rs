//! One run: makes mutants, judges them, and saves one reduced input for each kind of fault.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dxil_cache::Key;
use dxil_container::{PartName, read::Container};
use dxil_spec::root_signature::Version;
use dxil_testkit::{Tool, dxc};
use fastrand::Rng;

use crate::program::{Answer, Input, Program};
use crate::reduce::reduce;
use crate::seeds::Seeds;
use crate::targets::Target;

const USAGE: &str = "usage: dxil-mutate ir|ops|hlsl|bitcode|container|configuration|messages \
    --program DXIL_INCR [--seed N] [--count N] [--minutes N] [--out DIR] [FOLDER]...";
/// Mutants of one input in a row look like edits to the warm compiler.
const MUTANTS_PER_SEED: usize = 24;

pub struct Campaign {
    target: Target,
    program: Program,
    seeds: Seeds,
    rng: Rng,
    count: usize,
    duration: Duration,
    out: PathBuf,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    inputs: usize,
    accepted: usize,
    /// The distinct containers that the validator has passed.
    valid: HashSet<Key>,
    /// How often each kind of fault was met.
    faults: BTreeMap<String, usize>,
}

impl Campaign {
    pub fn from_arguments() -> Result<Campaign> {
        let mut args = pico_args::Arguments::from_env();
        let usage = |error| anyhow::anyhow!("{error}\n{USAGE}");
        let program: PathBuf = args.value_from_str("--program").map_err(usage)?;
        let seed = args.opt_value_from_str("--seed")?.unwrap_or(0);
        let minutes: Option<u64> = args.opt_value_from_str("--minutes")?;
        let default_count = if minutes.is_some() { usize::MAX } else { 10_000 };
        let count = args.opt_value_from_str("--count")?.unwrap_or(default_count);
        let out = args.opt_value_from_str("--out")?;
        let target = args.free_from_str().map_err(usage)?;
        let mut folders: Vec<_> = args.finish().into_iter().map(PathBuf::from).collect();
        folders.push(dxil_testkit::checkout().join("testdata"));
        ensure!(Tool::Dxv.is_installed(), "`cargo xtask setup` installs the validator");
        Ok(Campaign {
            target,
            program: Program::new(&program, target == Target::Configuration)?,
            seeds: Seeds::find(&folders)?,
            rng: Rng::with_seed(seed),
            count,
            duration: minutes.map_or(Duration::MAX, |minutes| Duration::from_secs(minutes * 60)),
            out: out.unwrap_or_else(|| dxil_testkit::checkout().join("target/mutants")),
            tally: Tally::default(),
        })
    }

    pub fn run(mut self) -> Result<()> {
        let (start, mut minutes) = (Instant::now(), 0);
        while self.tally.inputs < self.count && start.elapsed() < self.duration {
            self.try_family()?;
            if start.elapsed().as_secs() / 60 > minutes {
                minutes = start.elapsed().as_secs() / 60;
                self.tally.print(start);
            }
        }
        self.tally.print(start);
        self.tally.faults.iter().for_each(|(kind, count)| println!("{count:6}  {kind}"));
        ensure!(self.tally.faults.is_empty(), "the inputs are in {}", self.out.display());
        Ok(())
    }

    /// A mutant that is accepted may be the parent of the next, so that damage builds up.
    fn try_family(&mut self) -> Result<()> {
        let Campaign { target, seeds, program, rng, .. } = self;
        let Some(mut parent) = target.seed(seeds, program, rng)? else { return Ok(()) };
        let donor = seeds.donor(&parent.file, rng)?;
        let is_sound = self.try_input(&parent)?;
        // A source with errors is still good for the paths that report them.
        for _ in 0..if is_sound { MUTANTS_PER_SEED } else { 2 } {
            let mutant = self.target.mutate(&parent, &donor, &mut self.rng);
            self.tally.inputs += 1;
            let is_accepted = self.try_input(&mutant)?;
            self.tally.accepted += usize::from(is_accepted);
            if is_accepted && self.rng.bool() {
                parent = mutant;
            }
        }
        Ok(())
    }

    /// Returns whether the program accepted it.
    fn try_input(&mut self, input: &Input) -> Result<bool> {
        let previous = self.program.previous.clone();
        let answer = self.judge(input)?;
        let Answer::Fault(report) = answer else { return Ok(answer != Answer::Refused) };
        let kind = kind_of(&report);
        let count = self.tally.faults.entry(kind.clone()).or_default();
        *count += 1;
        if *count == 1 {
            let folder = self.out.join(&Key::of(kind.as_bytes()).to_string()[..8]);
            println!("{}: {kind}", folder.display());
            self.save(&folder, input, &previous, &report)?;
        }
        Ok(false)
    }

    fn judge(&mut self, input: &Input) -> Result<Answer> {
        let answer = self.program.feed(input)?;
        let Answer::Compiled(container) = &answer else { return Ok(answer) };
        let key = Key::of(container);
        if self.tally.valid.contains(&key) || is_beyond_the_validator(container) {
            return Ok(answer);
        }
        if let Err(error) = dxc::validate(container) {
            let report = error.0.replace("Validation failed.", "");
            return Ok(Answer::Fault(format!("dxv: {}", report.trim_start())));
        }
        if self.program.compile_clean(input)?.as_ref() != Some(container) {
            return Ok(Answer::Fault("the output differs from a clean compile's".into()));
        }
        self.tally.valid.insert(key);
        Ok(answer)
    }

    fn save(&mut self, folder: &Path, input: &Input, previous: &[u8], report: &str) -> Result<()> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("report"), format!("{}\n{report}\n", input.arguments.join(" ")))?;
        fs::write(folder.join("previous"), previous)?;
        fs::write(folder.join("whole"), &input.bytes)?;
        let kind = kind_of(report);
        let reduced = reduce(&input.bytes, |bytes| {
            let smaller = Input { bytes: bytes.to_vec(), ..input.clone() };
            matches!(self.judge(&smaller), Ok(Answer::Fault(report)) if kind_of(&report) == kind)
        });
        Ok(fs::write(folder.join(Path::new(&input.file).file_name().unwrap_or_default()), reduced)?)
    }
}

impl Tally {
    fn print(&self, start: Instant) {
        println!(
            "{:.0?}: {} mutants, {} accepted, {} distinct containers valid, {} faults of {} kinds",
            start.elapsed(),
            self.inputs,
            self.accepted,
            self.valid.len(),
            self.faults.values().sum::<usize>(),
            self.faults.len()
        );
    }
}

/// Whether it is unsigned, a root signature alone, or of a version that DXC 1.9 doesn't know.
fn is_beyond_the_validator(container: &[u8]) -> bool {
    Container::parse(container).is_ok_and(|it| {
        it.digest().iter().all(|&byte| byte == 0)
            || matches!(it.root_signature(), Ok(Some(it)) if it.version == Version::V1_2)
            || it
                .program(PartName::PROGRAM)
                .is_ok_and(|it| it.is_none_or(|it| it.shader_model > (6, 9)))
    })
}

/// The first line of a report. The validator's loses the names and numbers of its shader.
fn kind_of(report: &str) -> String {
    let line = report.lines().next().unwrap_or_default();
    let Some(complaint) = line.strip_prefix("dxv: ") else { return line.to_owned() };
    let complaint = complaint.rsplit("error: ").next().unwrap_or(complaint);
    let unquoted = complaint.split('\'').step_by(2).flat_map(str::split_whitespace);
    let words = unquoted.filter(|word| word.trim_end_matches('.').chars().all(char::is_alphabetic));
    words.take(6).fold("dxv:".to_owned(), |kind, word| kind + " " + word)
}
