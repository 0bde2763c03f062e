//! `cargo xtask regen-ir`: writes the IR that clang makes of each case beside its HLSL.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use dxil_testkit::clang::{self, Form};
use dxil_testkit::{Case, checkout};
use pico_args::Arguments;
use rayon::prelude::*;

use crate::no_more;

pub const USAGE: &str = "
    Writes clang's IR for each .hlsl under testdata/cases that has an .ll beside it:
    at -O3, unless the header says `IR: raw`.";

pub fn run(args: Arguments) -> Result<()> {
    no_more(args)?;
    let shaders = dxil_testkit::files(&checkout().join("testdata/cases"), "hlsl");
    let paired = shaders.par_iter().filter(|hlsl| hlsl.with_extension("ll").exists());
    paired.try_for_each(|hlsl| regenerate(hlsl).with_context(|| hlsl.display().to_string()))
}

fn regenerate(hlsl: &Path) -> Result<()> {
    let source = fs::read_to_string(hlsl)?;
    let unoptimised = Case::comments(&source).any(|line| line.trim() == "IR: raw");
    let form = if unoptimised { Form::Raw } else { Form::O3 };
    let mut ir = clang::compile_file(hlsl, &Case::parse(&source)?.flags, form)?;
    // Who built this clang is no part of the case.
    if let Some(start) = ir.rfind(" (http") {
        ir.replace_range(start..=start + ir[start..].find(')').unwrap_or(0), "");
    }
    let header: String = Case::comments(&source).map(|line| format!(";{line}\n")).collect();
    Ok(fs::write(hlsl.with_extension("ll"), format!("{header}\n{ir}"))?)
}
