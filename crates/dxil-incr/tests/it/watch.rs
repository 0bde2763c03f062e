//! `--watch`. Each step waits for the report that it causes.

use std::fs;
use std::time::UNIX_EPOCH;

use dxil_testkit::library::Library;

use crate::project::{Project, counts, parsed_and_lowered, wait_until};
use crate::{hlsl, ir};

#[dxil_testkit::test(Dxv)]
fn an_edit_to_one_export_lowers_that_export() {
    let mut library = Library::new(100, 1);
    let project = Project::with(&[("a.ll", &library.to_ir())]);
    let (_watcher, reports, _) = project.start("--watch a.ll -o a.dxil --json");
    assert!(parsed_and_lowered(&reports.report())[1] >= 100);

    library.exports[40].constant += 1;
    project.write_by_rename("a.ll", library.to_ir());
    let report = reports.report();
    assert_eq!((parsed_and_lowered(&report), counts(&report)), ([1, 1], [1, 0, 0, 1]));
    let modified = project.modified("a.dxil");

    library.comment = "Edited.".into();
    project.write_by_rename("a.ll", library.to_ir());
    let report = reports.report();
    assert_eq!((parsed_and_lowered(&report), counts(&report)), ([0, 0], [1, 0, 0, 0]));
    assert_eq!(project.modified("a.dxil"), modified);
    assert_eq!(project.read("a.dxil"), project.plain("a.ll"));
    dxil_testkit::dxc::validate(&project.read("a.dxil")).unwrap();
}

#[test]
fn a_build_follows_files_and_folders_and_survives_errors() {
    let project = Project::with(&[("src/a.ll", &ir(1))]);
    let (_watcher, _, lines) = project.start("build src -o src/out --watch");
    let expect = |start: &str| {
        let line = lines.find(" written in ").replace('\\', "/");
        assert!(line.starts_with(start), "{line}");
    };
    expect("1 built, 0 cached, 1 file written");
    let good = project.read("src/out/a.dxil");

    project.set_modified("src/a.ll", UNIX_EPOCH);
    project.write("src/a.ll.swp", "an editor's");
    project.write_by_rename("src/a.ll", "broken");
    expect("src/a.ll changed: 0 built, 0 cached, 1 FAILED (src/a.ll), 0 files");
    assert_eq!(project.read("src/out/a.dxil"), good);
    project.write_by_rename("src/a.ll", ir(2));
    expect("src/a.ll changed: 1 built, 0 cached, 1 file");

    for (value, aside) in [(3, "first"), (4, "second")] {
        project.write("new/deep/b.ll", ir(value));
        fs::rename(project.path("new"), project.path("src/new")).unwrap();
        expect("src/new/deep/b.ll added: 1 built, 1 cached");
        project.write_by_rename("src/new/deep/b.ll", ir(value + 10));
        expect("src/new/deep/b.ll changed: 1 built, 1 cached");
        fs::rename(project.path("src/new"), project.path(aside)).unwrap();
        expect("1 shader left: 0 built, 1 cached");
    }
}

#[test]
fn a_burst_of_writes_in_place_ends_in_the_last() {
    let project = Project::with(&[("a.ll", &ir(0)), ("last.ll", &ir(200))]);
    let (_watcher, reports, _) = project.start("--watch a.ll --json");
    reports.report();
    (1..=200).for_each(|value| project.write("a.ll", ir(value)));
    let last = project.plain("last.ll");
    wait_until(|| project.read("a.dxil") == last);
}

#[test]
fn headers_are_followed_whether_or_not_they_exist() {
    let project =
        Project::with(&[("a.hlsl", &hlsl("#include \"b.h\"", "B")), ("a.cfg", "a.hlsl -T cs")]);
    let (_watcher, reports, errors) =
        project.start("build a.cfg -o out -I far/away --watch --json");
    assert_eq!(counts(&reports.report()), [0, 0, 1, 0]);
    project.write("staged/away/b.h", "#define B 1");
    fs::rename(project.path("staged"), project.path("far")).unwrap();
    assert_eq!(counts(&reports.report()), [1, 0, 0, 1]);
    project.write_by_rename("b.h", "#define B 2");
    assert_eq!(counts(&reports.report()), [1, 0, 0, 1]);

    project.write_by_rename("a.cfg", "a.hlsl -T {cs");
    errors.find("a.cfg:1:1: error:");
    project.write_by_rename("a.cfg", "a.hlsl -T cs\na.hlsl -T cs -D X");
    assert_eq!(counts(&reports.report()), [1, 1, 0, 1]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_ctrl_c_ends_it() {
    let project = Project::with(&[("real/a.ll", &ir(1))]);
    std::os::unix::fs::symlink("real/a.ll", project.path("a.ll")).unwrap();
    let (mut watcher, reports, _) = project.start("--watch a.ll --json");
    reports.report();
    project.write_by_rename("real/a.ll", ir(2));
    assert_eq!(counts(&reports.report()), [1, 0, 0, 1]);
    crate::project::signal(watcher.0.id(), rustix::process::Signal::INT);
    assert_eq!(watcher.0.wait().unwrap().code(), Some(130));
}

#[test]
fn a_write_that_failed_is_tried_again() {
    let project = Project::with(&[("a.ll", &ir(1)), ("out/a.dxil/in the way", "")]);
    let (_watcher, reports, _) = project.start("build a.ll -o out --watch --json");
    assert_eq!(counts(&reports.report()), [0, 0, 1, 0]);
    fs::rename(project.path("out/a.dxil"), project.path("aside")).unwrap();
    assert_eq!(counts(&reports.report())[2..], [0, 1]);
    assert_eq!(project.read("out/a.dxil"), project.plain("a.ll"));
}

#[test]
fn a_response_file_is_followed_through_a_wrong_version() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "K")), ("flags", "-T cs_6_0 -DK=1")]);
    let (_watcher, reports, errors) = project.start("--watch --json @flags a.hlsl -Fo a.dxil");
    reports.report();
    project.write_by_rename("flags", "-T cs_6_0 -what");
    errors.find("unknown flag `-what`");
    project.write_by_rename("flags", "-T cs_6_0 -DK=2");
    assert_eq!(counts(&reports.report()), [1, 0, 0, 1]);
    assert_eq!(project.read("a.dxil"), project.plain("@flags a.hlsl"));
}
