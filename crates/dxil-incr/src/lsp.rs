//! `dxil-incr lsp`: the language server on the standard streams, which plans as the program does.

use std::io::{self, BufReader};

use dxil_driver::{Exit, Failure};

use crate::{Context, command_line};

pub fn run(context: &Context) -> Result<Exit, Failure> {
    if context.compilers.is_some() {
        return Err(Failure::usage("a worker's standard input holds its requests"));
    }
    // No command line in the settings may read it.
    drop(dxil_driver::files::reserve_standard_input());
    match dxil_lsp::serve(BufReader::new(io::stdin()), &mut io::stdout(), &command_line::shaders) {
        Ok(true) => Ok(Exit::Success),
        Ok(false) => Ok(Exit::Errors),
        Err(error) => Err(Failure::error(format!("cannot serve: {error}"))),
    }
}
