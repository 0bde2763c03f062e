//! Gives the program an identity for cache keys, and what the linker decides: the main stack
//! that `stack.rs` states, and a quick start.

#[path = "build/identity.rs"]
mod identity;

use std::env;
use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    let inputs = identity::inputs(&package);
    inputs.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    println!("cargo::rustc-env=DXIL_INCR_SOURCES={:016x}", identity::hash(&inputs));

    let argument = match env::var("TARGET").unwrap_or_default() {
        target if target.ends_with("windows-msvc") => "/STACK:0x4000000",
        target if target.contains("windows-gnu") => "-Wl,--stack,0x4000000",
        target if target.contains("apple") => "-Wl,-stack_size,0x4000000",
        // Relocating the program's tables would take a tenth of a small compile.
        target if target.ends_with("linux-gnu") && !is_static() => "-no-pie",
        _ => return,
    };
    println!("cargo::rustc-link-arg-bins={argument}");
}

fn is_static() -> bool {
    env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
}
