//! Development commands. They drive the compiler as a program, and link none of it.

mod bench;
mod ci;
mod compiler;
mod corpus;
mod cross;
mod dist;
mod editor;
mod fuzz;
mod gen_library;
mod gen_project;
mod interpreter;
mod isa;
mod regen_ir;
mod release;
mod setup;
mod size;
mod suite;
mod tally;
mod wine;

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use pico_args::Arguments;

struct Task {
    name: &'static str,
    /// The arguments, then on later lines what the task does.
    usage: &'static str,
    run: fn(Arguments) -> Result<()>,
}

const TASKS: &[Task] = &[
    Task { name: "setup", usage: setup::USAGE, run: setup::run },
    Task { name: "test", usage: ci::TEST_USAGE, run: ci::test },
    Task { name: "ci", usage: ci::USAGE, run: ci::run },
    Task { name: "cross", usage: cross::USAGE, run: cross::run },
    Task { name: "wine", usage: wine::USAGE, run: wine::run },
    Task { name: "dist", usage: dist::USAGE, run: dist::run },
    Task { name: "regen-ir", usage: regen_ir::USAGE, run: regen_ir::run },
    Task { name: "suite", usage: suite::USAGE, run: suite::run },
    Task { name: "difftest", usage: fuzz::IR_USAGE, run: fuzz::ir },
    Task { name: "corpus", usage: corpus::USAGE, run: corpus::run },
    Task { name: "editor", usage: editor::USAGE, run: editor::run },
    Task { name: "isa", usage: isa::USAGE, run: isa::run },
    Task { name: "bench", usage: bench::USAGE, run: bench::run },
    Task { name: "gen-library", usage: gen_library::USAGE, run: gen_library::run },
    Task { name: "gen-project", usage: gen_project::USAGE, run: gen_project::run },
    Task { name: "flow", usage: fuzz::FLOW_USAGE, run: fuzz::flow },
    Task { name: "fuzz", usage: fuzz::HLSL_USAGE, run: fuzz::hlsl },
];

fn main() -> ExitCode {
    match dispatch(Arguments::from_env()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(mut args: Arguments) -> Result<()> {
    let name = args.subcommand()?.unwrap_or_else(|| "help".into());
    match TASKS.iter().find(|task| task.name == name) {
        Some(task) if args.contains(["-h", "--help"]) => task.print_usage(),
        Some(task) => (task.run)(args)?,
        None if name == "help" => TASKS.iter().for_each(Task::print_usage),
        None => bail!("there is no task `{name}`; `cargo xtask help` lists them"),
    }
    Ok(())
}

impl Task {
    fn print_usage(&self) {
        println!("cargo xtask {} {}\n", self.name, self.usage);
    }
}

/// Fails if the task has left any argument unread.
fn no_more(args: Arguments) -> Result<()> {
    let rest = args.finish();
    ensure!(rest.is_empty(), "unexpected argument {:?}", rest[0]);
    Ok(())
}

/// Cargo, at the root of the checkout.
fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    without_our_package(&mut cargo).current_dir(dxil_testkit::checkout());
    cargo
}

/// `cargo run` set variables for us. Build scripts that watch them would take that for a change.
fn without_our_package(cargo: &mut Command) -> &mut Command {
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|set| name.to_string_lossy().starts_with(set))
        {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Runs a command with our own standard streams, and fails if it does.
fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    let args: Vec<_> = command.get_args().map(|arg| arg.to_string_lossy()).collect();
    ensure!(status.success(), "`{program} {}` failed", args.join(" "));
    Ok(())
}
