//! Writes a generated shader library.

use std::io::Write;

use anyhow::Result;
use dxil_testkit::library::Library;
use pico_args::Arguments;

pub const USAGE: &str = "N [--seed S] [--hlsl]
    Prints a library of N exports as IR or HLSL: varied bodies, shared callees, resources, metadata.";

pub fn run(mut args: Arguments) -> Result<()> {
    let seed = args.opt_value_from_str("--seed")?.unwrap_or(0);
    let as_hlsl = args.contains("--hlsl");
    let library = Library::new(args.free_from_str()?, seed);
    crate::no_more(args)?;
    let text = if as_hlsl { library.to_hlsl() } else { library.to_ir() };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
