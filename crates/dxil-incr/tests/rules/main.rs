//! The back end's rules, tested through the program: one test for each file under `testdata/rules`.
//!
//! A `.ll` file holds commands (see [`script`]), and a `.cases` file is a module with blanks and a
//! table of what each filling must come to (see [`cases`]).

mod cases;
mod inspect;
mod reflection;
mod script;

use std::path::Path;
use std::process::Command;

use dxil_testkit::{Tool, checkout, files, skip_reason};
use libtest_mimic::{Arguments, Failed, Trial};

type Outcome = Result<(), Failed>;

const TOOLS: &[Tool] = &[Tool::Dxc, Tool::Dxv, Tool::FileCheck, Tool::Obj2yaml, Tool::Opt];

fn main() {
    let root = checkout().join("testdata/rules");
    let mut trials = vec![
        Trial::test("dump agrees with DXC", inspect::dump_agrees_with_dxc),
        Trial::test("dump lists members", inspect::dump_lists_members),
        Trial::test("reflection agrees with DXC", reflection::agrees_with_dxc),
        Trial::test("interfaces agree with DXC", reflection::interfaces_agree_with_dxc),
    ];
    for (extension, run) in [("ll", script::run as fn(&Path) -> Outcome), ("cases", cases::run)] {
        trials.extend(files(&root, extension).into_iter().map(|file| {
            let name = file.strip_prefix(&root).unwrap().display().to_string();
            Trial::test(name, move || run(&file))
        }));
    }
    let is_skipped = skip_reason(TOOLS).inspect(|reason| println!("skipped: {reason}")).is_some();
    let trials = trials.into_iter().map(|trial| trial.with_ignored_flag(is_skipped)).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn dxil_incr() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxil-incr"));
    command.env("DXIL_INCR_CACHE", "off");
    command
}

/// Runs `check` on what follows each `; KEY:` in `text`, and reports all that fail.
fn for_each_directive(text: &str, key: &str, check: impl Fn(&str) -> Outcome) -> Outcome {
    let prefix = format!("; {key}:");
    let directives: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix(&prefix)).collect();
    if directives.is_empty() {
        return Err(format!("the file has no `{prefix}` line").into());
    }
    let failures = directives.into_iter().filter_map(|directive| {
        let failure = check(directive.trim()).err()?;
        Some(format!("{prefix}{directive}\n{}\n", failure.message().unwrap_or_default()))
    });
    match failures.collect::<String>() {
        report if report.is_empty() => Ok(()),
        report => Err(report.into()),
    }
}
