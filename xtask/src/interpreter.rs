//! `dev/dxil-interp`, as a program.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use dxil_testkit::job::{Job, Outcome};
use dxil_testkit::{checkout, files, memo, process};
use nanoserde::{DeBin, SerBin};
use serde::Deserialize;

use crate::compiler;

pub struct Interpreter {
    program: PathBuf,
    /// Stands for its behaviour in the keys of its answers.
    sources: Vec<u8>,
}

#[derive(Clone, Deserialize)]
pub struct Report {
    pub verdict: Verdict,
    pub cause: Option<String>,
    pub blocks: usize,
    pub entered: usize,
    pub equal: usize,
    pub excused: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Agree,
    Undecided,
    Differ,
}

impl Interpreter {
    pub fn build() -> Result<Interpreter> {
        let mut hasher = blake3::Hasher::new();
        for source in files(&checkout().join("dev/dxil-interp/src"), "rs") {
            hasher.update(&fs::read(source)?);
        }
        Ok(Interpreter {
            program: compiler::build("dxil-interp")?,
            sources: hasher.finalize().as_bytes().into(),
        })
    }

    /// The subject comes first, and then the controls.
    pub fn compare(&self, containers: &[&[u8]], options: &[String]) -> Result<Report> {
        let compute = || {
            let (folder, mut command) = (tempfile::tempdir()?, Command::new(&self.program));
            for (index, container) in containers.iter().enumerate() {
                let path = folder.path().join(index.to_string());
                fs::write(&path, container)?;
                command.arg(path);
            }
            process::bytes(command.args(options), b"")
        };
        let options = options.join(" ");
        let key = [containers, &[&self.sources, options.as_bytes()]].concat();
        Ok(serde_json::from_slice(&memo::memo("dxil-interp", &key, compute)?)?)
    }

    pub fn run(&self, job: &Job) -> Result<Outcome> {
        let outcome =
            process::bytes(Command::new(&self.program).arg("--job"), &job.serialize_bin())?;
        Outcome::deserialize_bin(&outcome).context("the interpreter's answer is malformed")
    }
}
