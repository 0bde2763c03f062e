//! Tells the linker of the main thread's stack, which is as large as any that compiles, and asks for
//! a quick start.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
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
