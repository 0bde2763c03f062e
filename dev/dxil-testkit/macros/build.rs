//! Has the tests compiled again when the set of installed tools may have changed.

#[allow(dead_code, reason = "shared with dxil-testkit")]
#[path = "../src/tool.rs"]
mod tool;

fn main() {
    println!("cargo::rerun-if-env-changed=CI");
    println!("cargo::rerun-if-env-changed={}", tool::TOOLS_VARIABLE);
    // Cargo takes a missing folder for a changed one, at every build.
    let stamps = tool::stamps_dir();
    if std::fs::create_dir_all(&stamps).is_ok() {
        println!("cargo::rerun-if-changed={}", stamps.display());
    }
}
