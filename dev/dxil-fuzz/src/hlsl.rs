//! Random HLSL programs whose results are well defined, against DXC.

mod arrays;
mod expr;
mod functions;
mod layout;
mod narrow;
mod precise;
mod program;
mod ranges;
mod shader;
mod stages;
mod structs;
mod types;

use anyhow::Result;
use dxil_interp::Variation;
use dxil_testkit::dxc::Release;
use dxil_testkit::memo;
use pico_args::Arguments;

use self::shader::{PROGRAMS_PER_SHADER, Shader};
use crate::campaign::{self, Campaign, Failure, Seeds, Step};
use crate::subject::{self, Subject};

struct Programs<'a> {
    subject: &'a Subject,
    reduces: bool,
}

pub fn run(mut args: Arguments, subject: &Subject) -> Result<()> {
    let count: u64 = args.opt_value_from_str("--programs")?.unwrap_or(100);
    let first: u64 = args.opt_value_from_str("--first")?.unwrap_or(0);
    let programs = Programs { subject, reduces: args.contains("--reduce") };
    let is_of_stages = args.contains("--stages");
    crate::no_more(args)?;
    if is_of_stages {
        return campaign::run(&stages::Stages(subject), first..first + count);
    }
    campaign::run(&programs, first..first + count)
}

/// What one of DXC's builds makes of a shader.
struct Control {
    container: Vec<u8>,
    /// Nothing for a word that should be `precise`, and that DXC computes with fast math.
    words: Vec<Option<u32>>,
}

impl Control {
    fn new(shader: &Shader, release: Release, flag: &str) -> Result<Control, Failure> {
        let flags = [shader.flags.as_slice(), &[flag.into()]].concat();
        let no_reference = |why: String| Failure::Undecided(format!("DXC: {why}"));
        let container =
            memo::dxc_release(release, &shader.source, &flags).map_err(|it| no_reference(it.0))?;
        let run = |variation| {
            subject::interpret(&shader.job(&container), variation)
                .map_err(|it| no_reference(it.to_string()))
        };
        let mut words = Vec::from_iter(run(Variation::NONE)?.into_iter().map(Some));
        if let Some(precise) = shader.precise_words() {
            for salt in 0..3 {
                let distorted = run(Variation::fast_math_distorted(salt))?;
                precise
                    .clone()
                    .for_each(|at| words[at] = words[at].filter(|&it| it == distorted[at]));
            }
        }
        Ok(Control { container, words })
    }

    fn compare(&self, actual: &[u32]) -> Result<(), Failure> {
        let expected = self.words.iter().zip(actual).map(|(word, &actual)| word.unwrap_or(actual));
        subject::compare(actual, &Vec::from_iter(expected))
    }
}

impl Campaign for Programs<'_> {
    const BATCH: u64 = PROGRAMS_PER_SHADER;

    fn check(&self, seeds: Seeds) -> Result<(), Failure> {
        self.compare(&Shader::new(seeds))
    }

    fn report(&self, seeds: Seeds, mut failure: Failure) {
        let mut shader = Shader::new(seeds.clone());
        if self.reduces && failure.step().is_some() {
            failure = self.reduce(&mut shader, failure);
        }
        let path = self.subject.keep(&format!("{}.hlsl", seeds.start), &shader.source);
        println!("{path}: {failure}");
    }
}

impl Programs<'_> {
    fn compare(&self, shader: &Shader) -> Result<(), Failure> {
        // Where DXC 1.8 crashes, 1.9 may not. It has faults of its own, so it judges no neighbours.
        let is_alone = shader.seeds.clone().count() == 1;
        let control = match Control::new(shader, Release::V1_8, "-O3") {
            Err(first) if is_alone => Control::new(shader, Release::V1_9, "-O3").or(Err(first))?,
            control => control?,
        };
        let flags = [shader.flags.as_slice(), &[shader.our_level.into()]].concat();
        let job = shader.job(&self.subject.compile("program.hlsl", &shader.source, &flags)?);
        let actual = subject::interpret(&job, Variation::NONE)?;
        if let Some(words) = shader.precise_words() {
            let distorted = subject::interpret(&job, Variation::fast_math_distorted(0))?;
            if let Some(word) = words.into_iter().find(|&at| distorted[at] != actual[at]) {
                return Err(Step::Result.blame()(format!("word {word} is not precise")));
            }
        }
        if let Err(failure) = control.compare(&actual) {
            // The last keeps DXC's front end from folding, which shifts otherwise than its back end.
            let others = [
                (Release::V1_8, "-Od"),
                (Release::V1_9, "-O3"),
                (Release::V1_9, "-Od"),
                (Release::V1_8, "-Dconst="),
            ];
            let agrees = |&(release, flag): &_| {
                Control::new(shader, release, flag).is_ok_and(|it| it.compare(&actual).is_ok())
            };
            let other = others.into_iter().find(agrees).ok_or(failure)?;
            let words = control.words.iter().zip(&actual);
            let disputed = shader
                .programs_writing(words.map(|(word, &ours)| word.is_some_and(|it| it != ours)));
            return Err(Failure::Disputed(
                disputed,
                format!("DXC's builds differ, and ours is as {other:?}"),
            ));
        }
        self.subject.check_on_driver(&job, &actual, || Some(control.container))
    }

    /// Drops indented lines, in ever shorter runs, while the shader fails at the same step.
    fn reduce(&self, shader: &mut Shader, mut failure: Failure) -> Failure {
        for run in [8, 3, 1] {
            let mut end = shader.source.lines().count();
            while end > 0 {
                let dropped = end.saturating_sub(run)..end;
                let stays = |(index, line): &(usize, &str)| {
                    !dropped.contains(index) || !line.starts_with("  ")
                };
                let lines = shader.source.split_inclusive('\n').enumerate().filter(stays);
                let smaller =
                    Shader { source: lines.map(|line| line.1).collect(), ..shader.clone() };
                if smaller.source.len() < shader.source.len()
                    && let Err(found) = self.compare(&smaller)
                    && found.step() == failure.step()
                {
                    (*shader, failure) = (smaller, found);
                }
                end = dropped.start;
            }
        }
        failure
    }
}
