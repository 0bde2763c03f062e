//! `dxil-isa LIBVULKAN [--listing]`: compiles the container on standard input as Proton would for
//! an AMD GPU, and prints what the driver says of the machine code, a `name=value` to a line.
//!
//! Mesa's RADV needs no GPU for that, if `RADV_FORCE_FAMILY` names one.

mod driver;
mod listing;
mod translate;

use std::io::{Read, stdin};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let loader = std::env::args_os().nth(1).context("usage: dxil-isa LIBVULKAN [--listing]")?;
    let mut container = Vec::new();
    stdin().read_to_end(&mut container)?;
    let (stage, spirv) = translate::translate(&container)?;
    let code = driver::compile(&loader, stage, &spirv)?;
    if std::env::args().any(|arg| arg == "--listing") {
        println!("{}", code.listing);
    }
    let (loops, inside) = listing::loops(&code.listing);
    println!("Loops={loops}\nIn loops={inside}");
    code.statistics.iter().for_each(|(name, value)| println!("{name}={value}"));
    Ok(())
}
