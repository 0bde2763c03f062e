//! `build` on folders, and the cache.

use std::fs;
use std::time::{Duration, SystemTime};

use expect_test::expect;

use crate::ir;
use crate::project::{Project, Run, counts};

const BUILD: &str = "build src --out out";

fn three_shaders() -> Project {
    Project::with(&[
        ("src/a.ll", &ir(1)),
        ("src/sub/b.x.ll", &ir(2)),
        ("src/sub/same.ll", &ir(1)),
        ("src/.a.ll", ""),
    ])
}

#[test]
fn a_rebuild_costs_what_changed() {
    let project = three_shaders();
    let build = || counts(&project.report(BUILD));
    assert_eq!(build(), [2, 1, 0, 3]);
    assert_eq!(project.list("out"), ["a.dxil", "sub/b.x.dxil", "sub/same.dxil"]);
    assert_eq!(project.read("out/sub/same.dxil"), project.plain("src/a.ll"));
    assert_eq!(build(), [0, 3, 0, 0]);

    project.write("src/a.ll", ir(1) + "; a comment");
    assert_eq!(build(), [1, 2, 0, 0]);
    project.write("src/a.ll", ir(3));
    project.run(&format!("{BUILD} --explain")).fails(0, "a.ll: compiled, as src");
    assert_eq!(project.read("out/a.dxil"), project.plain("src/a.ll"));

    fs::remove_file(project.path("out/a.dxil")).unwrap();
    project.write("out/sub/same.dxil", "edited");
    assert_eq!(build(), [0, 3, 0, 2]);
    assert_eq!(counts(&project.report(&format!("{BUILD} -O0"))), [3, 0, 0, 0]);
    assert_eq!(counts(&project.report(&format!("{BUILD} --force"))), [3, 0, 0, 0]);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_noticed() {
    let project = three_shaders();
    let old = SystemTime::UNIX_EPOCH + Duration::from_nanos(100);
    for time in [old, SystemTime::now() + Duration::from_secs(1000)] {
        for value in [4, 5] {
            project.write("src/a.ll", ir(value));
            project.set_modified("src/a.ll", time);
            std::thread::sleep(Duration::from_millis(60));
            project.run(BUILD).succeeds();
            assert_eq!(project.read("out/a.dxil"), project.plain("src/a.ll"));
        }
    }
}

#[test]
fn a_second_checkout_compiles_nothing() {
    let (first, second) = (three_shaders(), three_shaders());
    first.run(BUILD).succeeds();
    let build = |cache| {
        counts(&Run::of(second.command(BUILD).arg("--json").env("DXIL_INCR_CACHE", cache)).json())
    };
    assert_eq!(build(first.path("cache")), [0, 3, 0, 3]);
    assert_eq!(build("off".into()), [2, 1, 0, 0]);
    assert!(!second.path("off").exists());
}

#[test]
fn a_common_error_is_shown_once_and_stops_nothing() {
    let project = three_shaders();
    for index in 0..6 {
        project.write(&format!("src/bad{index}.ll"), ir(index).replace("i32 %value", "i32 %typo"));
    }
    let run = project.run(&format!("{BUILD} --json")).fails(1, "");
    assert_eq!(counts(&run.json()), [2, 1, 6, 3]);
    assert_eq!(run.json()["failed_shaders"].as_array().unwrap().len(), 6);
    expect![[r#"
        src/bad0.ll:7:13: error: use of undefined value `%typo`
          |
        7 |   store i32 %typo, ptr %slot
          |             ^^^^^
          = note: also in 5 other shaders: src/bad1.ll:7:13, src/bad2.ll:7:13, src/bad3.ll:7:13 and 2 more
    "#]].assert_eq(&run.stderr.replace('\\', "/"));
    project.run(BUILD).fails(1, "0 built, 3 cached, 6 FAILED");
}

#[test]
fn inputs_that_make_no_build_are_refused() {
    let project = Project::with(&[("one/a.ll", &ir(1)), ("two/a.ll", &ir(2)), ("hlsl/a.hlsl", "")]);
    project.run("build one two -o out").fails(1, "a.dxil would be written twice");
    project.run("build hlsl -o out").fails(1, "holds no .ll or .bc file");
    project.run("build hlsl/a.hlsl -o out").fails(2, "needs a target profile");
    project.run("build absent -o out").fails(1, "cannot read absent");
    project.run("build one").fails(2, "--out");
    project.run("build one -o out -X -Fofile").fails(2, "for a single compile only");
}

#[test]
fn a_damaged_cache_is_a_miss_and_verify_removes_it() {
    let project = three_shaders();
    project.run(BUILD).succeeds();
    assert_eq!(project.report("cache verify")["equal"], 2);
    let damage = || {
        for entry in project.list("cache").iter().map(|name| format!("cache/{name}")) {
            let mut bytes = project.read(&entry);
            *bytes.last_mut().unwrap() ^= 1;
            project.write(&entry, bytes);
        }
    };
    damage();
    assert_eq!(counts(&project.report(BUILD)), [2, 1, 0, 0]);
    damage();
    assert_eq!(project.run("cache verify --json").fails(1, "").json()["damaged"], 4);

    project.run(BUILD).succeeds();
    assert_eq!(project.report("cache stats")["entries"], 4);
    project.run("cache clean").succeeds();
    assert_eq!(project.report("cache stats")["entries"], 0);
}

#[test]
fn verify_finds_an_entry_that_is_whole_but_wrong() {
    let project = Project::with(&[("src/a.ll", &ir(1))]);
    project.run(BUILD).succeeds();
    let cache = dxil_cache::Cache::open(dxil_cache::Config {
        folder: Some(project.path("cache")),
        ..Default::default()
    });
    cache.audit(|key, entry, origin| {
        let mut forged = entry.to_vec();
        forged[entry.windows(4).position(|bytes| bytes == b"DXBC").unwrap() + 100] ^= 1;
        cache.store(key, &[], &forged, origin);
        true
    });
    project.run("cache verify").fails(1, "a.ll differs from a fresh compile");
    project.run("cache verify").succeeds();
}

#[test]
fn the_cache_keeps_to_its_size() {
    let project = Project::new();
    (0..20).for_each(|index| project.write(&format!("src/{index}.ll"), ir(index)));
    Run::of(project.command(BUILD).env("DXIL_INCR_CACHE_SIZE", "100KB")).succeeds();
    let bytes = project.report("cache stats")["bytes"].as_u64().unwrap();
    assert!((1..=100_000).contains(&bytes), "{bytes}");
    Run::of(project.command(BUILD).env("DXIL_INCR_CACHE_SIZE", "much")).fails(2, "not a size");
}

#[test]
fn among_shadermakes_options_h_asks_for_headers() {
    let project = Project::with(&[("a.cfg", "a.hlsl -T cs"), ("a.hlsl", &crate::hlsl("", "1"))]);
    project.run("build -p DXIL -h -c a.cfg -o out").succeeds();
    assert_eq!(project.list("out"), ["a.dxil.h"]);
    assert!(project.run("build -h").succeeds().text().contains("Usage:"));
}

#[test]
fn a_switch_is_understood_or_refused() {
    let project = Project::with(&[("src/a.ll", &ir(1))]);
    let run = |name: &str, value: &str| {
        Run::of(project.command(BUILD).env(format!("DXIL_INCR_{name}"), value))
    };
    for value in ["OFF", "0", "false", "off ", "\"no\""] {
        run("CACHE", value).succeeds();
    }
    assert_eq!(project.list(""), ["out/a.dxil", "src/a.ll"]);
    run("REMOTE_UPLOAD", "readonly").fails(2, "is `readonly`, not `on` or `off`");
    let wrong = run("REMOTE_CACHE", "me:secret@cache").fails(2, "must begin with `http://`");
    assert!(!wrong.stderr.contains("secret"));
}
