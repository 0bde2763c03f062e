//! Random HLSL programs whose results are well defined, against DXC.

mod expr;
mod layout;
mod program;
mod shader;
mod types;

use anyhow::Result;
use dxil_testkit::memo;
use pico_args::Arguments;

use self::shader::{PROGRAMS_PER_SHADER, Shader};
use crate::campaign::{self, Campaign, Failure, Seeds};
use crate::subject::{self, Subject};

struct Programs<'a> {
    subject: &'a Subject,
    reduces: bool,
}

pub fn run(mut args: Arguments, subject: &Subject) -> Result<()> {
    let count: u64 = args.opt_value_from_str("--programs")?.unwrap_or(100);
    let first: u64 = args.opt_value_from_str("--first")?.unwrap_or(0);
    let programs = Programs { subject, reduces: args.contains("--reduce") };
    crate::no_more(args)?;
    campaign::run(&programs, first..first + count)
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
        let no_reference = |why: String| Failure::Undecided(format!("DXC: {why}"));
        let control = memo::dxc(&shader.source, &shader.flags).map_err(|it| no_reference(it.0))?;
        let flags = [shader.flags.as_slice(), &[shader.our_level.into()]].concat();
        let ours = self.subject.compile("program.hlsl", &shader.source, &flags)?;
        let job = shader.job(&control);
        let outcome = memo::run(&job).map_err(|it| no_reference(it.to_string()))?;
        subject::check_on_driver(&shader.job(&ours), &subject::written(&job, &outcome))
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
