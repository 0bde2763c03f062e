//! The inside of the `dxil-incr` program and of the shared library. It is no public API: that is
//! the crate `dxil-db`.
//!
//! A command line becomes a [`plan`] of targets, which [`build`] brings up to date, once or under
//! [`watch`]. Each shader goes through [`compile`], here or in the [`daemon`], and [`output`] makes
//! files of the results. A single compile is a build of one target that starts no thread.

#![deny(clippy::disallowed_methods)]

mod build;
mod cache_command;
mod cancel;
mod command_line;
mod compile;
mod console;
mod daemon;
mod environment;
mod failure;
mod files;
#[doc(hidden)]
pub mod hosted;
mod inspect;
mod messages;
mod output;
mod plan;
mod stack;
mod watch;
mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::build::Trace;
use crate::cancel::Cancel;
use crate::compile::Compilers;
use crate::console::Console;
use crate::failure::{Exit, Failure};

/// Names this very compiler, in cache keys and in the daemon's handshake.
const IDENTITY: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("DXIL_INCR_SOURCES"));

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

#[doc(hidden)]
pub fn main() -> ! {
    build::join_jobserver();
    stack::enlarge_main();
    let context = Context {
        base: PathBuf::new(),
        console: Console::Streams,
        cancel: Cancel::default(),
        compilers: None,
        trace: Mutex::default(),
    };
    let arguments = std::env::args_os().skip(1).map(|argument| argument.into_string()).collect();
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

fn to_bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the value is plain data")
}
