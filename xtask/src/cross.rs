//! `cargo xtask cross`: type-checks for the system that cannot run here.

use std::process::Command;

use anyhow::Result;
use dxil_testkit::{checkout, tools_dir};
use pico_args::Arguments;

use crate::compiler::target_dir;
use crate::{execute, no_more, setup, without_our_package};

pub const USAGE: &str = "
    Type-checks the program and its tests for macOS. `wine` builds and runs them for Windows.";

const TARGET: &str = "aarch64-apple-darwin";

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
    // The default features compile C, which takes that system's headers.
    cargo.args(["check", "--no-default-features", "--all-targets", "--locked", "--target", TARGET]);
    execute(cargo.args(crate::wine::PACKAGES.map(|it| format!("-p{it}"))))
}
