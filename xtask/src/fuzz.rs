//! Compares us with DXC by running random HLSL programs whose results are well defined.

mod expr;
mod layout;
mod program;
mod shader;
mod types;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use dxil_testkit::memo;
use pico_args::Arguments;
use rayon::prelude::*;

use self::shader::{PROGRAMS_PER_SHADER, Shader};
use crate::compiler::{Compiler, target_dir};

pub const USAGE: &str = "[--programs N] [--first SEED] [--reduce] [--compiler PATH]
    Runs N random HLSL programs (100) as we and DXC compile them, and compares the buffers.
    Those that differ are left in target/fuzz, cut down to a few lines with --reduce.";

/// Seeds on which DXC or the driver is wrong, with the reason.
const EXCUSED: &str = include_str!("fuzz/excused.txt");

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Same,
    /// DXC's side gave no result to compare with.
    NoReference(String),
    /// dxil-spirv can't take our container, which is valid.
    NotRunnable,
    Excused,
    Refused(String),
    Invalid(String),
    Different(String),
}

impl Verdict {
    fn label(&self) -> &'static str {
        match self {
            Verdict::Same => "same buffers",
            Verdict::NoReference(_) => "no result from DXC",
            Verdict::NotRunnable => "valid, but beyond dxil-spirv",
            Verdict::Excused => "different, and not our fault",
            Verdict::Refused(_) => "REFUSED",
            Verdict::Invalid(_) => "INVALID",
            Verdict::Different(_) => "DIFFERENT",
        }
    }

    fn fault(&self) -> Option<&str> {
        match self {
            Verdict::Refused(why) | Verdict::Invalid(why) | Verdict::Different(why) => Some(why),
            _ => None,
        }
    }
}

pub fn run(mut args: Arguments) -> Result<()> {
    let count: u64 = args.opt_value_from_str("--programs")?.unwrap_or(100);
    let first: u64 = args.opt_value_from_str("--first")?.unwrap_or(0);
    let reduces = args.contains("--reduce");
    let choice = Compiler::choice(&mut args)?;
    crate::no_more(args)?;
    let judge = Judge {
        compiler: Compiler::new(choice.as_deref())?,
        folder: target_dir().join("fuzz"),
        reduces,
    };
    fs::create_dir_all(&judge.folder)?;

    let seeds: Vec<_> = (first..first + count).collect();
    let batches: Vec<_> =
        seeds.chunk_by(|a, b| a / PROGRAMS_PER_SHADER == b / PROGRAMS_PER_SHADER).collect();
    let verdicts: Vec<_> = batches.par_iter().flat_map(|seeds| judge.batch(seeds)).collect();
    let mut counts = BTreeMap::<_, usize>::new();
    verdicts.iter().for_each(|verdict| *counts.entry(verdict.label()).or_default() += 1);
    counts.iter().for_each(|(label, count)| println!("{count:6} {label}"));
    ensure!(verdicts.iter().all(|it| it.fault().is_none()), "see {}", judge.folder.display());
    let same = verdicts.iter().filter(|&it| *it == Verdict::Same).count();
    ensure!(same * 10 >= verdicts.len() * 8, "too few programs could be compared");
    Ok(())
}

struct Judge {
    compiler: Compiler,
    folder: PathBuf,
    reduces: bool,
}

impl Judge {
    /// One verdict for each seed. Programs share a shader until something goes wrong.
    fn batch(&self, seeds: &[u64]) -> Vec<Verdict> {
        let shader = Shader::new(seeds);
        match (self.compare(&shader), seeds) {
            (Verdict::Same, _) => vec![Verdict::Same; seeds.len()],
            (verdict, &[seed]) => vec![self.report(seed, shader, verdict)],
            (verdict, _) => {
                let (left, right) = seeds.split_at(seeds.len() / 2);
                let mut verdicts = [self.batch(left), self.batch(right)].concat();
                if verdict.fault().is_some() && verdicts.iter().all(|it| *it == Verdict::Same) {
                    verdicts[0] = self.report(seeds[0], shader, verdict);
                }
                verdicts
            }
        }
    }

    fn report(&self, seed: u64, mut shader: Shader, mut verdict: Verdict) -> Verdict {
        let is_excused =
            EXCUSED.lines().any(|line| line.split([' ', ':']).next() == Some(&seed.to_string()));
        if is_excused && matches!(verdict, Verdict::Different(_)) {
            return Verdict::Excused;
        }
        if self.reduces && verdict.fault().is_some() {
            verdict = self.reduce(&mut shader, verdict);
        }
        let why = match &verdict {
            Verdict::NoReference(why) => why,
            other => other.fault().unwrap_or_default(),
        };
        let line = why.lines().find(|line| line.contains("error")).or(why.lines().next());
        println!("{seed}: {}: {}", verdict.label(), line.unwrap_or_default());
        _ = fs::write(self.folder.join(format!("{seed}.hlsl")), &shader.source);
        verdict
    }

    /// Drops indented lines, in ever shorter runs, while the verdict stays of its kind.
    fn reduce(&self, shader: &mut Shader, mut verdict: Verdict) -> Verdict {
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
                    && let found = self.compare(&smaller)
                    && found.label() == verdict.label()
                {
                    (*shader, verdict) = (smaller, found);
                }
                end = dropped.start;
            }
        }
        verdict
    }

    fn compare(&self, shader: &Shader) -> Verdict {
        self.try_compare(shader).unwrap_or_else(|verdict| verdict)
    }

    fn try_compare(&self, shader: &Shader) -> Result<Verdict, Verdict> {
        let no_reference = |why: &dyn ToString| Verdict::NoReference(why.to_string());
        let reference = memo::dxc(&shader.source, &shader.flags).map_err(|it| no_reference(&it))?;
        let ours = self.compile(shader).map_err(|it| Verdict::Refused(format!("{it:#}")))?;
        memo::validate(&ours).map_err(|it| Verdict::Invalid(it.to_string()))?;
        let expected = shader.run(&reference).map_err(|it| no_reference(&it))?;
        let actual = shader.run(&ours).map_err(|error| match error {
            dxil_testkit::RunError::Convert(_) => Verdict::NotRunnable,
            other => Verdict::Different(other.to_string()),
        })?;
        Ok(match actual.iter().zip(&expected).position(|(ours, theirs)| ours != theirs) {
            None => Verdict::Same,
            Some(at) => Verdict::Different(format!(
                "word {at} is {:#x}, not {:#x}",
                actual[at], expected[at]
            )),
        })
    }

    fn compile(&self, shader: &Shader) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join("program.hlsl");
        fs::write(&input, &shader.source)?;
        let flags = [shader.flags.as_slice(), &[shader.our_level.into()]].concat();
        let compiled = self.compiler.compile(&input, &flags, &folder.path().join("program.dxil"));
        compiled.map_err(|failure| anyhow::anyhow!("{}", failure.message))
    }
}
