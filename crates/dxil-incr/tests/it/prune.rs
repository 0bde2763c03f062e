//! `build --prune`.

use std::fs;

use crate::project::{Project, Run};
use crate::{hlsl, ir};

#[test]
fn the_output_of_a_deleted_source_stays() {
    let project = Project::with(&[("src/a.ll", &ir(1)), ("src/b.ll", &ir(2))]);
    project.run("build src -o out").succeeds();
    fs::remove_file(project.path("src/b.ll")).unwrap();
    project.run("build src -o out").succeeds();
    assert_eq!(project.list("out"), ["a.dxil", "b.dxil"]);
}

#[test]
fn pruning_removes_it_unless_it_is_wanted_or_edited() {
    let names = ["kept", "deleted", "broken", "edited", "moved"];
    let project = Project::new();
    names.iter().for_each(|name| project.write(&format!("src/{name}.ll"), ir(name.len())));
    project.run("build src -o out").succeeds();
    project.write("src/broken.ll", "broken");
    project.write("src/kept.ll", ir(0));
    project.run("build src -o out").fails(1, "1 FAILED");

    project.write("out/edited.dxil", "by hand");
    project.write("src/moved.bc", "broken");
    for name in &names[1..] {
        fs::remove_file(project.path(&format!("src/{name}.ll"))).unwrap();
    }
    project.run("build src -o out --prune").fails(1, "deleted.ll is gone");
    assert_eq!(project.list("out"), ["edited.dxil", "kept.dxil", "moved.dxil"]);
}

#[test]
fn pruning_spares_an_output_that_only_an_option_has_dropped() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "1")), ("b.hlsl", &hlsl("", "2"))]);
    project.write("a.cfg", "a.hlsl -T cs\n#ifdef EDITOR\nb.hlsl -T cs\n#endif");
    project.run("build a.cfg -o out -D EDITOR").succeeds();
    project.run("build a.cfg -o out --prune").succeeds();
    assert_eq!(project.list("out"), ["a.dxil", "b.dxil"]);
}

#[test]
fn a_watcher_prunes_the_output_of_a_deleted_source() {
    let project = Project::with(&[("src/a.ll", &ir(1)), ("src/b.ll", &ir(2))]);
    let (_watcher, _, lines) = project.start("build src -o out --watch --prune");
    lines.find("2 built");
    fs::remove_file(project.path("src/b.ll")).unwrap();
    lines.find("b.ll is gone");
    assert_eq!(project.list("out"), ["a.dxil"]);
}

#[test]
fn named_files_are_pruned_with_or_without_a_cache() {
    for cache in ["cache", "off"] {
        let project = Project::with(&[("a.ll", &ir(1)), ("b.ll", &ir(2)), ("c.ll", &ir(3))]);
        let build = |flags: &str| {
            Run::of(project.command(&format!("build -o out {flags}")).env("DXIL_INCR_CACHE", cache))
                .succeeds()
        };
        build("a.ll b.ll --prune");
        build("c.ll");
        project.remove("b.ll");
        build("a.ll");
        build("a.ll --prune --force").fails(0, "b.dxil, as b.ll is gone");
        let listed = project.list("out");
        assert_eq!(listed[usize::from(cache == "off")..], ["a.dxil", "c.dxil"]);
    }
}

#[test]
fn a_dropped_permutation_is_pruned_and_another_configurations_stays() {
    let project =
        Project::with(&[("a.hlsl", &hlsl("", "N")), ("other.cfg", "a.hlsl -T cs -D N=9")]);
    project.run("build other.cfg -o out").succeeds();
    let build = |values: &str, version: u32| {
        project.write("a.cfg", format!("a.hlsl -T cs -D N={{{values}}}"));
        project.run(&format!("build a.cfg -o out --prune -D VERSION={version}")).succeeds();
        project.list("out").len()
    };
    assert_eq!([build("1,2,3", 1), build("1,2", 2), build("4", 3)], [4, 3, 2]);
}
