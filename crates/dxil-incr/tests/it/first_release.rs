//! What the first release stored still opens. It wrote `testdata/first-release`, in `FOLDER`, by:
//!
//! ```sh
//! DXIL_INCR_CACHE=cache dxil-incr build shaders.cfg --out out
//! dxil-incr -T cs_6_0 kept.hlsl -Zi -Fd kept.pdb -Fo kept.dxil
//! ```

use dxil_cache::{Cache, Config, Key};

use crate::project::{Project, counts};

const FOLDER: &str = "/tmp/project";
const IDENTITY: &str = "0.1.0-3948a0fa20c03e2f";
const BUILD: &str = "build shaders.cfg --out out";

fn project() -> Project {
    let project = Project::new();
    project.copy_in("testdata/first-release");
    // Its record of a build is kept under the build's folder, which here is another.
    let key = |folder: &str| {
        let name = r#"(["shaders.cfg"], [], "out")"#;
        Key::builder("ledger").add(IDENTITY).add(name).add(folder).add("").finish()
    };
    let cache = Cache::open(Config { folder: Some(project.path("cache")), ..Config::default() });
    let here = project.path("").canonicalize().unwrap().display().to_string();
    cache.set_note(key(&here), cache.note(key(FOLDER)).unwrap());
    project
}

#[test]
fn its_entries_are_misses_that_can_be_cleaned() {
    let project = project();
    let findings = project.run("cache verify --json").succeeds().json();
    assert_eq!(
        findings,
        serde_json::json!({"equal": 0, "different": 0, "damaged": 0, "skipped": 2})
    );
    assert_eq!(counts(&project.run(&format!("{BUILD} --json")).succeeds().json())[..3], [2, 0, 0]);
    project.run("cache clean").succeeds();
    assert_eq!(project.list("cache"), [""; 0]);
}

#[test]
fn its_record_of_outputs_is_pruned() {
    let project = project();
    project.remove("deleted.hlsl");
    project.write("shaders.cfg", "kept.hlsl -T cs");
    project.run(BUILD).succeeds();
    project
        .run(&format!("{BUILD} --prune"))
        .fails(0, "removed out/deleted.dxil, as deleted.hlsl is gone");
    assert_eq!(project.list("out"), ["kept.dxil"]);
}

#[test]
fn its_container_and_debug_file_open() {
    let project = project();
    let (container, debug) = (project.report("dump kept.dxil"), project.report("dump kept.pdb"));
    assert_eq!([&container["digest_state"], &debug["digest_state"]], ["valid", "valid"]);
    assert_eq!([&container["debug_name"], &debug["debug_name"]], ["kept.pdb", "kept.pdb"]);
    assert!(container["hash"].is_string() && container["hash"] == debug["hash"]);
    assert_eq!(container["module"]["constant_buffers"][0]["members"][0]["name"], "scale");
    assert!(project.run("dis kept.dxil").succeeds().text().contains("define void @main()"));
}
