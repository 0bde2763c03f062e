//! Random HLSL programs that are mostly loops, switches and early exits, against their own meaning.
//!
//! Each has a shader to itself, since a translator's trouble with one would hide the others.

mod evaluate;
mod generate;
mod reduce;
mod syntax;

use anyhow::Result;
use dxil_interp::Variation;
use dxil_testkit::{Case, memo};
use pico_args::Arguments;

use self::syntax::Program;
use crate::campaign::{self, Campaign, Failure, Seeds, Step};
use crate::subject::{self, Subject};

struct Programs<'a> {
    subject: &'a Subject,
    has_waves: bool,
    reduces: bool,
}

pub fn run(mut args: Arguments, subject: &Subject) -> Result<()> {
    let count: u64 = args.opt_value_from_str("--programs")?.unwrap_or(100);
    let first: u64 = args.opt_value_from_str("--first")?.unwrap_or(0);
    let tries_dxc = args.contains("--dxc");
    let programs = Programs {
        subject,
        has_waves: args.contains("--waves"),
        reduces: args.contains("--reduce"),
    };
    crate::no_more(args)?;
    if tries_dxc {
        let is_right = |&seed: &u64| {
            let Ok((source, case)) = case(&Program::random(seed, programs.has_waves)) else {
                return false;
            };
            memo::dxc(&source, &case.flags).is_ok_and(|it| case.check(&it).is_ok())
        };
        println!("DXC's output runs right for {}", (first..first + count).filter(is_right).count());
    }
    campaign::run(&programs, first..first + count)
}

/// A program's shader, with a header that makes it a test case.
fn case(program: &Program) -> Result<(String, Case), Failure> {
    let output = program.evaluate().ok_or(Failure::Undecided("the program doesn't end".into()))?;
    let words = |words: Vec<u32>| words.iter().map(|it| format!(" {it}")).collect::<String>();
    let (input, output) = (words(program.input.to_vec()), words(output));
    let source = format!("// Flags: -T cs_6_0\n// In:{input}\n// Out:{output}\n{program}");
    let case = Case::parse(&source).expect("the header is well formed");
    Ok((source, case))
}

impl Campaign for Programs<'_> {
    const BATCH: u64 = 1;

    fn check(&self, seeds: Seeds) -> Result<(), Failure> {
        self.compare(&Program::random(seeds.start, self.has_waves))
    }

    fn report(&self, seeds: Seeds, failure: Failure) {
        let mut program = Program::random(seeds.start, self.has_waves);
        if self.reduces && failure.step().is_some() {
            program.reduce(|smaller| {
                self.compare(smaller).is_err_and(|it| it.step() == failure.step())
            });
        }
        let name =
            format!("{}-{}.hlsl", if self.has_waves { "waves" } else { "flow" }, seeds.start);
        let source = case(&program).map_or_else(|_| program.to_string(), |(source, _)| source);
        println!("{}: {failure}", self.subject.keep(&name, &source));
    }
}

impl Programs<'_> {
    fn compare(&self, program: &Program) -> Result<(), Failure> {
        let (source, case) = case(program)?;
        let interpret = |level: &str| {
            let flags = [case.flags.as_slice(), &[level.into()]].concat();
            let job = case.job(&self.subject.compile("program.hlsl", &source, &flags)?);
            subject::compare(&subject::interpret(&job, Variation::NONE)?, &case.output)
                .map(|()| job)
        };
        let jobs = [interpret("-O3")?, interpret("-Od")?];
        jobs.iter().filter(|_| self.subject.uses_driver).try_for_each(|job| {
            let warnings =
                dxil_testkit::translate(&job.shaders[0]).map_err(Step::Execute.blame())?;
            if let Some(warning) = warnings.first() {
                return Err(Step::Execute.blame()(format!("dxil-spirv warns: {warning}")));
            }
            // DXIL doesn't bind a translator to keep lanes together.
            let control = || self.has_waves.then(|| memo::dxc(&source, &case.flags).ok()).flatten();
            self.subject.check_on_driver(job, &case.output, control)
        })
    }
}
