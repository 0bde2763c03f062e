//! `cargo xtask cross`: type-checks what this system's builds leave out.

use std::process::Command;

use anyhow::Result;
use dxil_testkit::{checkout, tools_dir};
use pico_args::Arguments;

use crate::compiler::target_dir;
use crate::{execute, no_more, setup, without_our_package};

pub const USAGE: &str = "
    Type-checks the workspace and its tests for Windows and macOS.";

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

pub fn run(args: Arguments) -> Result<()> {
    no_more(args)?;
    setup::install()?;
    check()
}

pub fn check() -> Result<()> {
    let toolchain = tools_dir().join("rust/bin");
    let mut cargo = Command::new(toolchain.join("cargo"));
    without_our_package(&mut cargo).current_dir(checkout()).env("RUSTC", toolchain.join("rustc"));
    cargo.env("RUSTFLAGS", "-D warnings").env("CARGO_TARGET_DIR", target_dir().join("cross"));
    // The allocator and the benchmarks compile C, which takes that system's headers.
    cargo.args(["check", "--workspace", "--exclude", "dxil-benches", "--no-default-features"]);
    execute(
        cargo.args(["--all-targets", "--locked"]).args(TARGETS.map(|it| format!("--target={it}"))),
    )
}
