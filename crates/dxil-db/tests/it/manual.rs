//! The manual's `build.rs`, today's and the first release's. The other examples are doctests.

use std::process::Command;
use std::{env, fs};

mod today {
    include!("../manual/build.rs");
    pub const MAIN: fn() = main;
}

mod first_release {
    include!("../manual/first_release_build.rs");
    pub const MAIN: fn() = main;
}

/// Set when the test runs itself again, in the folder and environment of a build script.
const SCRIPT: &str = "DXIL_INCR_BUILD_SCRIPT";

#[test]
fn build_scripts_run() {
    let scripts = [("today", today::MAIN), ("first release", first_release::MAIN)];
    if let Ok(name) = env::var(SCRIPT) {
        return scripts.into_iter().find(|script| script.0 == name).unwrap().1();
    }
    let page = fs::read_to_string(dxil_testkit::checkout().join("docs/build-tools.md")).unwrap();
    assert!(page.contains(include_str!("../manual/build.rs")));
    for (name, _) in scripts {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join("shaders").join(name), text).unwrap();
        fs::create_dir(folder.path().join("shaders")).unwrap();
        write("blur.hlsl", "#include \"size.h\"\n[numthreads(SIZE, 1, 1)] void main() {}");
        write("size.h", "#define SIZE 8");
        let mut script = Command::new(env::current_exe().unwrap());
        script.args(["build_scripts_run", "--nocapture"]).current_dir(&folder);
        let log = dxil_testkit::process::text(
            script.env(SCRIPT, name).env("OUT_DIR", folder.path()),
            b"",
        );
        assert!(log.unwrap().contains("cargo::rerun-if-changed=shaders/size.h"), "{name}");
        assert!(fs::read(folder.path().join("blur.dxil")).unwrap().starts_with(b"DXBC"), "{name}");
    }
}

#[test]
fn the_manual_names_all_that_is_public() {
    let exports = include_str!("../../src/lib.rs").split("\npub use ").skip(1);
    let lists = exports.map(|export| export.split_once("::").unwrap().1.split(';').next().unwrap());
    let names: Vec<_> =
        lists.flat_map(|list| list.split(|it: char| !it.is_alphanumeric())).collect();
    let is_missing = |name: &&str| {
        !name.is_empty() && !include_str!("../../README.md").contains(&format!("`{name}`"))
    };
    assert!(names.contains(&"Compiler"));
    assert_eq!(names.into_iter().filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}
