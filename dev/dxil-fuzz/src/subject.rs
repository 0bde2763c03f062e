//! Our side of a comparison: compiles a shader, validates it and runs it.

use std::fs;
use std::path::PathBuf;

use dxil_interp::Variation;
use dxil_testkit::job::{Class, Job, Outcome, words};
use dxil_testkit::{Compiler, memo};

use crate::campaign::{Failure, Step};

pub struct Subject {
    pub compiler: Compiler,
    /// For the shaders that fail.
    pub folder: PathBuf,
    /// Whether shaders run on lavapipe too, which takes most of a campaign's time.
    pub uses_driver: bool,
}

impl Subject {
    /// A container that the validators accept. The file's `name` tells its language.
    pub fn compile(&self, name: &str, source: &str, flags: &[String]) -> Result<Vec<u8>, Failure> {
        let folder = tempfile::tempdir().map_err(Step::Compile.blame())?;
        let input = folder.path().join(name);
        fs::write(&input, source).map_err(Step::Compile.blame())?;
        let compiled = self.compiler.compile(&input, flags, &input.with_extension("dxil"));
        let container = compiled.map_err(Step::Compile.blame())?;
        memo::validate(&container).map_err(Step::Validate.blame())?;
        Ok(container)
    }

    /// Runs a job on lavapipe. A failure there is ours, unless DXC's container shares it.
    pub fn check_on_driver(
        &self,
        job: &Job,
        expected: &[u32],
        control: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Result<(), Failure> {
        let check = |job: &Job| {
            let outcome = memo::run(job).map_err(Step::Execute.blame())?;
            compare(&written(job, &outcome), expected)
                .map_err(|it| Step::Execute.blame()(format!("lavapipe: {}", it.cause())))
        };
        let Some(Err(failure)) = self.uses_driver.then(|| check(job)) else { return Ok(()) };
        match control().map(|it| check(&Job { shaders: vec![it], ..job.clone() })) {
            Some(Err(_)) => {
                Err(Failure::Undecided(format!("DXC's fails too: {}", failure.cause())))
            }
            _ => Err(failure),
        }
    }

    /// Leaves a shader for the user, and gives its path.
    pub fn keep(&self, name: &str, source: &str) -> String {
        let path = self.folder.join(name);
        fs::write(&path, source)
            .map_or_else(|error| error.to_string(), |()| path.display().to_string())
    }
}

/// The words of every UAV, after the interpreter has run the job.
pub fn interpret(job: &Job, variation: Variation) -> Result<Vec<u32>, Failure> {
    Ok(written(job, &dxil_interp::dispatch(job, variation).map_err(Step::Result.blame())?))
}

fn written(job: &Job, outcome: &Outcome) -> Vec<u32> {
    let uavs = job.bindings.iter().zip(&outcome.bindings).filter(|it| it.0.class == Class::Uav);
    uavs.flat_map(|(_, contents)| words(&contents.bytes)).collect()
}

pub fn compare(actual: &[u32], expected: &[u32]) -> Result<(), Failure> {
    let wrong = Step::Result.blame();
    match actual.iter().zip(expected).position(|(actual, expected)| actual != expected) {
        Some(at) => Err(wrong(format!("word {at} is {:#x}, not {:#x}", actual[at], expected[at]))),
        None if actual.len() == expected.len() => Ok(()),
        None => Err(wrong("the outputs differ in length".into())),
    }
}
