//! Random HLSL programs that are mostly loops, switches and early exits, against their own meaning.
//!
//! Each has a shader to itself, since a translator's trouble with one would hide the others.

mod evaluate;
mod generate;
mod syntax;

use anyhow::Result;
use dxil_testkit::{Case, memo};
use pico_args::Arguments;

use self::syntax::{Program, THREADS};
use crate::campaign::{self, Campaign, Failure, Seeds, Step};
use crate::subject::{self, Subject};

struct Programs<'a> {
    subject: &'a Subject,
}

pub fn run(mut args: Arguments, subject: &Subject) -> Result<()> {
    let count: u64 = args.opt_value_from_str("--programs")?.unwrap_or(100);
    let first: u64 = args.opt_value_from_str("--first")?.unwrap_or(0);
    let tries_dxc = args.contains("--dxc");
    crate::no_more(args)?;
    if tries_dxc {
        let is_right = |&seed: &u64| {
            let (source, case) = case(seed);
            memo::dxc(&source, &case.flags).is_ok_and(|it| case.check(&it).is_ok())
        };
        println!("DXC's output runs right for {}", (first..first + count).filter(is_right).count());
    }
    campaign::run(&Programs { subject }, first..first + count)
}

/// A seed's shader, with a header that makes it a test case.
fn case(seed: u64) -> (String, Case) {
    let program = Program::random(seed);
    let output = (0..THREADS).flat_map(|thread| program.evaluate(thread));
    let words = |words: Vec<u32>| words.iter().map(|it| format!(" {it}")).collect::<String>();
    let (input, output) = (words(program.input.to_vec()), words(output.collect()));
    let source = format!("// Flags: -T cs_6_0\n// In:{input}\n// Out:{output}\n{program}");
    let case = Case::parse(&source).expect("the header is well formed");
    (source, case)
}

impl Campaign for Programs<'_> {
    const BATCH: u64 = 1;

    fn check(&self, seeds: Seeds) -> Result<(), Failure> {
        let (source, case) = case(seeds.start);
        ["-O3", "-Od"].into_iter().try_for_each(|level| {
            let flags = [case.flags.as_slice(), &[level.into()]].concat();
            let container = self.subject.compile("program.hlsl", &source, &flags)?;
            let warnings = dxil_testkit::translate(&container).map_err(Step::Execute.blame())?;
            if let Some(warning) = warnings.first() {
                return Err(Step::Execute.blame()(format!("dxil-spirv warns: {warning}")));
            }
            subject::compare(&case.run(&container).map_err(Step::Execute.blame())?, &case.output)
        })
    }

    fn report(&self, seeds: Seeds, failure: Failure) {
        let path = self.subject.keep(&format!("flow-{}.hlsl", seeds.start), &case(seeds.start).0);
        println!("{path}: {failure}");
    }
}
