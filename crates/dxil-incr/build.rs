//! Gives the program an identity for cache keys, and what the linker decides: the main stack
//! that `stack.rs` states, and a quick start.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    // In a checkout the compiler changes while its version number does not, so its sources count.
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    let in_checkout = package.ends_with("crates/dxil-incr");
    let crates = if in_checkout { entries(&package.join("..")) } else { vec![package] };
    let mut hasher = DefaultHasher::new();
    for sources in crates.iter().map(|folder| folder.join("src")).filter(|src| src.is_dir()) {
        println!("cargo::rerun-if-changed={}", sources.display());
        hash_tree(&sources, &mut hasher);
    }
    println!("cargo::rustc-env=DXIL_INCR_SOURCES={:016x}", hasher.finish());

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

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the sources are readable");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) {
    match fs::read(path) {
        Ok(bytes) => bytes.hash(hasher),
        Err(_) if path.is_dir() => entries(path).iter().for_each(|path| hash_tree(path, hasher)),
        Err(_) => {}
    }
}
