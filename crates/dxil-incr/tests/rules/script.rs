//! Runs the `; RUN:` lines of a file, as LLVM's lit would, but without a shell.
//!
//! A line is a pipeline of `dxil-incr`, `dxv`, `obj2yaml`, `opt` and `FileCheck`. `%s` is the file
//! and `%t` a scratch path. A command after `not` must exit with status 1, and passes on its standard
//! error as well. `FileCheck` reads its patterns from the file.

use std::path::Path;

use dxil_testkit::{Tool, process};

use crate::{Outcome, dxil_incr, for_each_directive};

pub fn run(file: &Path) -> Outcome {
    let folder = tempfile::tempdir()?;
    let scratch = folder.path().join("scratch");
    for_each_directive(&std::fs::read_to_string(file)?, "RUN", |pipeline| {
        let mut piped = Vec::new();
        for stage in pipeline.split(" | ") {
            let must_fail = stage.starts_with("not ");
            let mut words = stage.trim_start_matches("not ").split_whitespace();
            let mut command = match words.next() {
                Some("dxil-incr") => dxil_incr(),
                Some("dxv") => Tool::Dxv.command(),
                Some("obj2yaml") => Tool::Obj2yaml.command(),
                Some("opt") => Tool::Opt.command(),
                Some("FileCheck") => Tool::FileCheck.command(),
                _ => return Err(format!("unknown command: {stage}").into()),
            };
            command.args(stage.starts_with("FileCheck").then_some(file));
            command.args(words.map(|word| match word {
                "%s" => file,
                "%t" => &scratch,
                _ => Path::new(word),
            }));
            let output = process::output(&mut command, &piped)?;
            if output.status.code() != Some(must_fail.into()) {
                let stderr = String::from_utf8_lossy(&output.stderr);
                return Err(format!("`{stage}` ended with {}\n{stderr}", output.status).into());
            }
            piped = if must_fail { [output.stderr, output.stdout].concat() } else { output.stdout };
        }
        Ok(())
    })
}
