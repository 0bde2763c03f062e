//! `cargo xtask difftest`: compares random functions, compiled by us, with LLVM's results.

use anyhow::Result;
use pico_args::Arguments;

use crate::{cargo, execute};

pub const USAGE: &str =
    "[--seed FIRST] [--count N] [--host | --passes] [--print STATEMENTS [--steps N]]
    Generates N functions (20000), runs each with lli and, compiled and validated, on lavapipe,
    and compares. For a wrong one it prints its shortest wrong start and the pass at fault.
    $DXIL_INCR names a program to test in place of the library. --host checks only the passes from
    IR to IR, with lli alone. --passes prints the share of the functions that each pass changes.
    --print shows function FIRST as a shader, or for lli after N steps of passes.";

pub fn run(args: Arguments) -> Result<()> {
    execute(cargo().args(["run", "--release", "-p", "dxil-difftest", "--"]).args(args.finish()))
}
