//! The program `dxil-incr`: subcommands, builds of many shaders, watching, the daemon and Bazel's
//! worker.
//!
//! A command line becomes a plan of targets, which [`build`] brings up to date, once or under
//! [`watch`]. A single compile is a build of one target that starts no thread.
//!
//! It never calls the compiler, reads a flag of `dxc` or makes an output's bytes: `dxil-driver` does,
//! for the shared library too.

#![deny(clippy::disallowed_methods)]

mod build;
mod cache_command;
mod command_line;
mod console;
mod daemon;
mod environment;
mod inspect;
mod lsp;
mod plan;
mod process;
mod validate;
mod watch;
mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dxil_driver::{Cancel, Compilers, Exit, Failure};

use crate::build::Trace;
use crate::console::Console;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The surroundings of one command. A worker runs many in one process.
struct Context {
    /// Where relative paths start. Empty for the working folder.
    base: PathBuf,
    console: Console,
    cancel: Cancel,
    /// In a worker, the compilers that outlive the command.
    compilers: Option<Arc<Compilers>>,
    /// It goes on when a watcher starts over.
    trace: Mutex<Option<Trace>>,
}

fn main() -> ! {
    build::join_jobserver();
    process::enlarge_stack();
    let context = Context {
        base: PathBuf::new(),
        console: Console::Streams,
        cancel: Cancel::default(),
        compilers: None,
        trace: Mutex::default(),
    };
    let implied = validate::is_named_dxv().then(|| "validate".into());
    let arguments = implied.into_iter().chain(std::env::args_os().skip(1));
    let arguments = arguments.map(|argument| argument.into_string()).collect();
    let exit = match arguments {
        Ok(arguments) => run_and_report(&context, arguments),
        Err(argument) => {
            context.console.say(Failure::usage(format!("{argument:?} is not Unicode")));
            Exit::Usage
        }
    };
    std::process::exit(exit as i32)
}

fn run_and_report(context: &Context, arguments: Vec<String>) -> Exit {
    command_line::run(context, arguments).unwrap_or_else(|failure| {
        context.console.say(&failure);
        failure.exit
    })
}

fn json_line(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the value is plain data") + "\n"
}
