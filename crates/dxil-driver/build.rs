//! Gives the compiler an identity for cache keys.

#[path = "build/identity.rs"]
mod identity;

fn main() {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this");
    let inputs = identity::inputs(package.as_ref());
    inputs.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    println!("cargo::rustc-env=DXIL_INCR_SOURCES={:016x}", identity::hash(&inputs));
}
