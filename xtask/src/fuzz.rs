//! `cargo xtask flow`, `fuzz` and `difftest`, which `dev/dxil-fuzz` carries out.

use std::process::Command;

use anyhow::Result;
use pico_args::Arguments;

use crate::{compiler, execute};

pub const FLOW_USAGE: &str = "[--programs N] [--first SEED] [--waves] [--reduce] [--dxc] \
    [--no-driver] [--compiler PATH]
    Runs N random programs (100) that are rich in loops, switches and early exits, at -O3 and -Od,
    in the interpreter and on lavapipe. --waves puts wave operations in them. One that is wrong, or
    that dxil-spirv warns of, is left in target/fuzz as a test case, cut down with --reduce.
    --dxc also counts those that run right when DXC compiles them. --no-driver leaves lavapipe out.";

pub const HLSL_USAGE: &str =
    "[--programs N] [--first SEED] [--stages] [--reduce] [--no-driver] [--compiler PATH]
    Runs N random HLSL programs (100) as we and DXC compile them, and compares the buffers.
    Those that differ are left in target/fuzz, cut down to a few lines with --reduce.
    --stages makes ray tracing, mesh and node shaders and long vectors instead, and interprets them.";

pub const IR_USAGE: &str = "[--seed FIRST] [--count N] [--no-driver] [--compiler PATH] \
    [--host | --passes] [--print STATEMENTS [--steps N]]
    Generates N functions (20000), runs each with lli and as we compile it,
    and compares. A wrong one's shortest wrong start is left in target/fuzz, and the pass at fault
    is named. --host checks only the passes from IR to IR, with lli alone. --passes prints the
    share of the functions that each pass changes. --print shows function FIRST as a shader, or
    for lli after N steps of passes.";

pub fn flow(args: Arguments) -> Result<()> {
    run("flow", args)
}

pub fn hlsl(args: Arguments) -> Result<()> {
    run("hlsl", args)
}

pub fn ir(args: Arguments) -> Result<()> {
    run("ir", args)
}

fn run(language: &str, mut args: Arguments) -> Result<()> {
    let subject = compiler::find(compiler::choice(&mut args)?.as_deref())?;
    let mut fuzz = Command::new(compiler::build("dxil-fuzz")?);
    fuzz.arg(language).arg(subject.path()).arg(compiler::target_dir().join("fuzz"));
    execute(fuzz.args(args.finish()))
}
