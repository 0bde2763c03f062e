//! Gives the library DXC's name, by which programs that were linked to DXC's look for it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let arguments = match std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default().as_str() {
        // `nodelete` keeps it loaded, as `stay_loaded` does on Windows.
        "linux" => "-Wl,-soname,libdxcompiler.so,-z,nodelete",
        "macos" => "-Wl,-install_name,@rpath/libdxcompiler.dylib",
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg={arguments}");
}
