//! A test file of the suite: its parts, and what its `RUN` lines ask for.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dxil_testkit::{Tool, llvm, memo, process};

use super::pipeline::Pipeline;
use crate::interpreter::Interpreter;
use crate::tally::{Failure, Step};

pub struct Test {
    /// The file's path under `test/`, without its extension.
    pub name: String,
    path: PathBuf,
    pub shaders: Vec<Shader>,
    checks: Vec<Check>,
}

pub struct Shader {
    pub source: String,
    pub flags: Vec<String>,
    /// What tells it from the test's other shaders, such as `-vertex`.
    pub output: String,
}

enum Check {
    /// Runs the pipeline on the shaders, and may give the printed buffers to FileCheck.
    Execute {
        pipeline: String,
        shaders: Vec<usize>,
        file_check: Option<Vec<String>>,
    },
    /// Gives `obj2yaml`'s view of a shader to FileCheck.
    Decode {
        shader: usize,
        file_check: Vec<String>,
    },
    Unknown(String),
}

/// The suite's tests for DirectX, without those that test its own tools' errors.
pub fn load(folder: &Path) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for path in ["test", "yaml"].iter().flat_map(|kind| dxil_testkit::files(folder, kind)) {
        let text = String::from_utf8_lossy(&fs::read(&path)?).replace('\r', "");
        if !is_for_directx(&text) || directives(&text, "RUN:").any(|run| run.starts_with("not ")) {
            continue;
        }
        let name = path.strip_prefix(folder)?.with_extension("").display().to_string();
        let mut test = Test { name, path, shaders: Vec::new(), checks: Vec::new() };
        let parts = parts(&text);
        for line in directives(&text, "RUN:") {
            test.add(line, &parts).with_context(|| format!("{}: {line}", test.name))?;
        }
        if !test.shaders.is_empty() {
            tests.push(test);
        }
    }
    Ok(tests)
}

fn directives<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| Some(line.split_once(keyword)?.1.trim()))
}

fn is_for_directx(text: &str) -> bool {
    let needs_vulkan = |terms: &str| terms.contains("Vulkan") && !terms.contains(['|', '!']);
    let excludes_directx = |terms: &str| {
        terms.split([',', '|']).any(|term| ["DirectX", "!Vulkan"].contains(&term.trim()))
    };
    !directives(text, "REQUIRES:").any(needs_vulkan)
        && !directives(text, "UNSUPPORTED:").any(excludes_directx)
}

/// The files that `split-file` would write.
fn parts(text: &str) -> BTreeMap<&str, String> {
    let mut parts = BTreeMap::<&str, String>::new();
    let mut name = "";
    for line in text.split_inclusive('\n') {
        match line.strip_prefix("#--- ").or_else(|| line.strip_prefix("//--- ")) {
            Some(next) => name = next.trim(),
            None => parts.entry(name).or_default().push_str(line),
        }
    }
    parts
}

impl Test {
    pub fn is_compute(&self) -> bool {
        let flags = |shader: &Shader| shader.flags.iter().any(|flag| flag.starts_with("cs_"));
        self.shaders.iter().all(flags)
    }

    fn add(&mut self, line: &str, parts: &BTreeMap<&str, String>) -> Result<()> {
        let (command, file_check) = match line.split_once("| FileCheck %s") {
            Some((command, flags)) => (command, Some(flags.split_whitespace().map(Into::into))),
            None => (line, None),
        };
        let file_check: Option<Vec<String>> = file_check.map(Iterator::collect);
        let words: Vec<&str> = command.split_whitespace().collect();
        let part = || {
            let part = words.iter().find_map(|word| parts.get(word.strip_prefix("%t/")?));
            part.cloned().context("it names no part of the file")
        };
        let mut outputs =
            words.iter().filter_map(|word| word.strip_prefix("%t")?.strip_suffix(".o"));
        let shader = |output| self.shaders.iter().rposition(|shader| shader.output == output);
        match (words.first().copied().unwrap_or_default(), file_check) {
            ("split-file", _) => {}
            ("%dxc_target" | "%dxc_target_lib", _) => {
                let output = outputs.next().context("it has no output")?.to_owned();
                self.shaders.push(Shader { source: part()?, flags: flags(&words[1..]), output });
            }
            ("%offloader", file_check) => {
                let shaders = outputs.filter_map(shader).collect();
                self.checks.push(Check::Execute { pipeline: part()?, shaders, file_check });
            }
            ("obj2yaml", Some(file_check)) => {
                let shader = outputs.find_map(shader).context("it names no shader")?;
                self.checks.push(Check::Decode { shader, file_check });
            }
            (program, _) => self.checks.push(Check::Unknown(program.into())),
        }
        Ok(())
    }

    /// Judges `containers`, one for each of the test's shaders. They run on lavapipe, unless there
    /// is an interpreter.
    pub fn check(
        &self,
        containers: &[Vec<u8>],
        interpreter: Option<&Interpreter>,
    ) -> Result<(), Failure> {
        self.checks.iter().try_for_each(|check| match check {
            Check::Execute { pipeline, shaders, file_check } => {
                let shaders = shaders.iter().map(|&shader| containers[shader].clone()).collect();
                let mut pipeline =
                    Pipeline::parse(pipeline, shaders).map_err(Step::Harness.blame())?;
                pipeline.record(match interpreter {
                    Some(interpreter) => {
                        interpreter.run(&pipeline.job).map_err(Step::Execute.blame())?
                    }
                    None => memo::run(&pipeline.job).map_err(Step::Execute.blame())?,
                });
                pipeline.check_results().map_err(Step::WrongAnswer.blame())?;
                file_check
                    .as_ref()
                    .map_or(Ok(()), |flags| self.file_check(flags, &pipeline.print()))
            }
            Check::Decode { shader, file_check } => {
                let decoded =
                    llvm::obj2yaml(&containers[*shader]).map_err(Step::Validate.blame())?;
                self.file_check(file_check, &decoded)
            }
            Check::Unknown(program) => Err(Step::Harness.blame()(format!("it needs {program}"))),
        })
    }

    fn file_check(&self, flags: &[String], input: &str) -> Result<(), Failure> {
        let mut file_check = Tool::FileCheck.command();
        let verdict = process::bytes(file_check.arg(&self.path).args(flags), input.as_bytes());
        verdict.map(drop).map_err(Step::WrongAnswer.blame())
    }
}

/// A compile command's flags, without its files and what is meant for Vulkan.
fn flags(words: &[&str]) -> Vec<String> {
    let dropped = ["%", "Vulkan", "-Fo", "-fvk-", "-fspv-"];
    let kept = words.iter().filter(|word| !dropped.iter().any(|start| word.starts_with(start)));
    kept.map(|&word| word.into()).collect()
}
