//! Runs two containers on the same made-up inputs, and decides whether they mean the same.

mod trial;

use anyhow::{Context as _, Result};

use self::trial::{Outcome, Trial};
use crate::machine::{Context, Launch};
use crate::number::mix;
use crate::program::Program;
use crate::shader::{Entry, Range, Shader};
use crate::world::{MadeUp, Recipe};

#[derive(Clone, Copy)]
pub struct Options {
    /// For each entry point, about how many instructions the control may run in all.
    pub steps: u64,
    pub seed: u64,
    /// What the control computes only by `precise` arithmetic, the subject must too.
    pub checks_precise: bool,
    /// Plants a fault, which this picks, in each entry point of the subject.
    pub fault: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Agree,
    Undecided(String),
    Differ(String),
}

#[derive(Clone, Debug)]
pub struct Report {
    /// The worst of the entry points'.
    pub verdict: Verdict,
    /// The subject's blocks, and how many of them some input entered.
    pub blocks: usize,
    pub entered: usize,
    pub inputs: u64,
    /// The words that were the same.
    pub equal: u64,
    /// The words that weren't, but that a correct compiler is free to change.
    pub excused: u64,
}

/// Inputs for each entry point, whatever they cost.
const LEAST_INPUTS: u64 = 6;
/// It is enough once this many have entered each block.
const ENOUGH_INPUTS: u64 = 64;
const MOST_INPUTS: u64 = 2000;
/// A program gets the inputs and the steps once for each so many of its blocks.
const BLOCKS_FOR_EFFORT: u64 = 100;

impl Default for Options {
    fn default() -> Options {
        Options { steps: 20_000_000, seed: 0, checks_precise: false, fault: None }
    }
}

/// The first control is what the subject is compared with. The others come from the same source,
/// and excuse a word that they leave undefined, or have as the subject has it.
pub fn compare(subject: &[u8], controls: &[&[u8]], options: Options) -> Report {
    let mut report =
        Report { verdict: Verdict::Agree, blocks: 0, entered: 0, inputs: 0, equal: 0, excused: 0 };
    if let Err(error) = compare_entries(subject, controls, options, &mut report) {
        report.verdict = report.verdict.max(Verdict::Undecided(format!("{error:#}")));
    }
    report
}

fn compare_entries(
    subject: &[u8],
    controls: &[&[u8]],
    options: Options,
    report: &mut Report,
) -> Result<()> {
    let mut subject = Shader::read(subject)?;
    let controls: Vec<Shader> =
        controls.iter().map(|it| Shader::read(it)).collect::<Result<_>>()?;
    let Shader { entries, resources, .. } = controls.first().context("there is no control")?;
    // Only the type of a resource's variable tells that a texel has 64-bit channels, and it needn't.
    for own in &mut subject.resources {
        let key = |it: &Range| (it.class, it.space, it.first_register);
        let same = resources
            .iter()
            .filter(|it| key(it) == key(own) && (it.name == own.name || it.name.is_empty()));
        let components = same.map(|it| it.properties.components).max();
        own.properties.components = components.unwrap_or(own.properties.components);
    }
    let mut context = Context::default();
    let mut silence = None;
    for entry in entries {
        let name = entry.name.trim_start_matches('\u{1}');
        let verdict = match find(&subject, entry) {
            Some(own) => {
                let mut subject = Program::new(&subject, own, &mut context.spaces)?;
                if options.fault.is_some_and(|seed| !subject.plant_fault(seed)) {
                    silence = Some(format!("there is nothing to plant a fault in, in {name}"));
                    continue;
                }
                let versions = controls.iter().filter_map(|it| Some((it, find(it, entry)?)));
                let controls =
                    versions.map(|(it, entry)| Program::new(it, entry, &mut context.spaces));
                search(
                    &subject,
                    &controls.collect::<Result<Vec<_>>>()?,
                    options,
                    &mut context,
                    report,
                )?
            }
            None => Verdict::Differ("it is missing, or has another stage or group size".into()),
        };
        match verdict {
            Verdict::Agree => {}
            Verdict::Undecided(why) => silence = Some(format!("{why}, in {name}")),
            Verdict::Differ(why) => {
                report.verdict = Verdict::Differ(format!("{why}, in {name}"));
                return Ok(());
            }
        }
    }
    report.verdict = silence.map_or(Verdict::Agree, Verdict::Undecided);
    Ok(())
}

fn find<'a>(shader: &'a Shader, like: &Entry) -> Option<&'a Entry> {
    let key = |it: &Entry| (it.stage, it.threads, it.wave_size);
    shader.entries.iter().find(|it| it.name == like.name && key(it) == key(like))
}

/// Tries new inputs, and changes those that entered a rare block, or the most.
fn search(
    subject: &Program,
    controls: &[Program],
    options: Options,
    context: &mut Context,
    report: &mut Report,
) -> Result<Verdict> {
    // For each block, the inputs that have entered it.
    let mut entered = vec![0; subject.blocks.len() + controls[0].blocks.len()];
    let mut fruitful: Vec<(Recipe, u64)> = Vec::new();
    let (mut spent, mut inputs, mut equal, mut excused) = (0, 0, 0, 0);
    let (mut step_limit, mut verdict) = (options.steps / 8, None);
    let effort = (subject.blocks.len() as u64 / BLOCKS_FOR_EFFORT).clamp(1, 10);
    let mut deepest = 0;
    for attempt in 0..MOST_INPUTS * effort {
        let is_enough = equal > 0 && entered.iter().all(|&count| count >= ENOUGH_INPUTS);
        let is_costly =
            spent > options.steps * if inputs < LEAST_INPUTS || equal == 0 { 12 } else { effort };
        if is_enough || is_costly || verdict.is_some() {
            break;
        }
        let seed = mix([options.seed, attempt]);
        // The latest inputs have come furthest.
        let parent =
            fruitful.iter().rev().nth((seed >> 8) as usize % (1 << (seed % 7))).or(fruitful.last());
        let (recipe, place) = match parent {
            Some((recipe, place)) if attempt >= 3 && attempt % 3 != 0 => {
                (recipe.changed(seed), *place)
            }
            _ => (Recipe::new(seed), seed),
        };
        let mut trial = Trial {
            subject,
            controls,
            launch: Launch::made_up(&controls[0], place, step_limit),
            world: MadeUp::new(&recipe, &controls[0].dictionary),
            context,
            checks_precise: options.checks_precise && inputs < ENOUGH_INPUTS,
        };
        let Some(outcome) = trial.run()? else {
            spent += step_limit;
            // Some shaders are long on any input.
            step_limit *= if inputs == 0 && attempt % 4 == 3 { 4 } else { 1 };
            continue;
        };
        let Outcome { steps, blocks, difference, .. } = outcome;
        let depth = blocks.iter().filter(|&&it| it).count();
        if depth >= deepest || blocks.iter().zip(&entered).any(|(&now, &before)| now && before < 2)
        {
            deepest = deepest.max(depth);
            fruitful.push((recipe, place));
        }
        entered.iter_mut().zip(blocks).for_each(|(count, now)| *count += u64::from(now));
        (spent, inputs) = (spent + steps, inputs + 1);
        (equal, excused) = (equal + outcome.equal, excused + outcome.excused);
        verdict = difference.map(|it| Verdict::Differ(format!("{it}, on input {attempt}")));
    }
    report.blocks += subject.blocks.len();
    report.entered += entered[..subject.blocks.len()].iter().filter(|&&count| count > 0).count();
    report.inputs += inputs;
    report.equal += equal;
    report.excused += excused;
    let undecided = |why: &str| Verdict::Undecided(why.into());
    Ok(verdict.unwrap_or_else(|| match () {
        () if inputs == 0 => undecided("the control finishes on no input"),
        () if excused > equal => {
            undecided("most of what is written is undefined, or hangs on rounding")
        }
        () if equal == 0 && entered.contains(&0) => undecided("no input makes it write"),
        () => Verdict::Agree,
    }))
}
