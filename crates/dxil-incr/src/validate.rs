//! `dxil-incr validate`, which is what the program does when its file is named `dxv`.

use std::path::Path;

use camino::Utf8Path;
use dxil_container::DIGEST;
use dxil_driver::validator::{Judgement, Validator};
use dxil_driver::{Failure, Files, Sources};

use crate::Context;

pub fn is_named_dxv() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_stem().is_some_and(|it| it.eq_ignore_ascii_case("dxv"))
}

/// `output` gets the container with its digest, and may be the input.
pub fn run(context: &Context, input: &Utf8Path, output: Option<&Utf8Path>) -> Result<(), Failure> {
    let content = Files::new(&context.base).read(input);
    let content =
        content.map_err(|error| Failure::error(format!("cannot read {input}: {error}")))?;
    let fail = |why: &str| Failure { place: Some(input.to_string()), ..Failure::error(why) };
    let mut bytes = content.bytes.clone();
    match Validator::default().judge(&bytes, false) {
        Judgement::Valid(digest) => bytes[DIGEST].copy_from_slice(&digest),
        Judgement::RootSignatureValid => unreachable!("all of it was asked about"),
        Judgement::Invalid(why) => return Err(fail(&why)),
        Judgement::Unknown(why) => return Err(fail(why)),
    }
    match output {
        Some(path) => Sources::new(&context.base, []).write_other(path, &bytes)?,
        None => context.console.print("Validation succeeded.\n")?,
    }
    Ok(())
}
