//! `dxil-fuzz (flow | hlsl | ir) COMPILER FOLDER [OPTIONS]`: the program behind `cargo xtask flow`, `fuzz`
//! and `difftest`, which list the options. Shaders that fail are left in the folder.

mod campaign;
mod flow;
mod hlsl;
mod ir;
mod subject;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use dxil_testkit::Compiler;
use pico_args::Arguments;

use crate::subject::Subject;

fn main() -> Result<()> {
    let mut args = Arguments::from_env();
    let language: String = args.free_from_str()?;
    let compiler = Compiler::at(args.free_from_str()?);
    let folder: PathBuf = args.free_from_str()?;
    std::fs::create_dir_all(&folder)?;
    let subject = Subject { compiler, folder, uses_driver: !args.contains("--no-driver") };
    match &*language {
        "flow" => flow::run(args, &subject),
        "hlsl" => hlsl::run(args, &subject),
        "ir" => ir::run(args, &subject),
        _ => bail!("there is no generator of `{language}`"),
    }
}

fn no_more(args: Arguments) -> Result<()> {
    let rest = args.finish();
    ensure!(rest.is_empty(), "unexpected argument {:?}", rest[0]);
    Ok(())
}
