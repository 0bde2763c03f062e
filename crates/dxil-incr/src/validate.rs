//! `dxil-incr validate`, which is what the program does when its file is named `dxv`.

use std::path::Path;

use camino::Utf8Path;
use dxil_container::DIGEST;
use dxil_driver::validator::{Judgement, Validator};
use dxil_driver::{Failure, Sources};

use crate::Context;
use crate::command_line::look_inside;

pub fn is_named_dxv() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_stem().is_some_and(|it| it.eq_ignore_ascii_case("dxv"))
}

/// `output` gets the container with its digest, and may be the input.
pub fn run(context: &Context, input: &Utf8Path, output: Option<&Utf8Path>) -> Result<(), Failure> {
    let bytes =
        look_inside(context, input, |bytes| match Validator::default().judge(bytes, false) {
            Judgement::Valid(digest) => {
                Ok([&bytes[..DIGEST.start], &digest, &bytes[DIGEST.end..]].concat())
            }
            Judgement::RootSignatureValid => unreachable!("all of it was asked about"),
            Judgement::Invalid(why) => Err(why),
            Judgement::Unknown(why) => Err(why.into()),
        })?;
    match output {
        Some(path) => Sources::new(&context.base, []).write_other(path, &bytes)?,
        None => context.console.print("Validation succeeded.\n")?,
    }
    Ok(())
}
