//! The manual's recipes for build tools, run as they are written.

use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use dxil_testkit::Tool;

use crate::hlsl;
use crate::project::{PROGRAM, Project, Run};

/// A project with the page's first block in `language` as its `file`, between `before` and `after`.
fn project(language: &str, file: &str, [before, after]: [&str; 2]) -> Project {
    let page = fs::read_to_string(dxil_testkit::checkout().join("docs/build-tools.md")).unwrap();
    let block =
        page.split_once(&format!("```{language}\n")).unwrap().1.split("```").next().unwrap();
    Project::with(&[
        (file, &format!("{before}{block}{after}")),
        ("shaders/blur.hlsl", &hlsl("#include \"k.h\"", "K")),
        ("include/k.h", "#define K 1"),
    ])
}

fn tool(project: &Project, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let ours = [PROGRAM.into(), Tool::Ninja.path()]
        .map(|it: std::path::PathBuf| it.parent().unwrap().to_owned());
    let path =
        env::join_paths(ours.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut command = project.tool(program);
    command.env("PATH", path.unwrap());
    command
}

/// Each edit has `build` run the compiler once, which `word` in its log shows, and makes `output` right.
#[track_caller]
fn check(project: &Project, build: &mut Command, word: &str, output: &str) {
    let mut runs = || {
        let has_run = Run::of(build).succeeds().text().contains(word);
        // So that the next edit is newer on any disk.
        thread::sleep(Duration::from_millis(20));
        has_run
    };
    assert_eq!([runs(), runs()], [true, false]);
    let edits = [
        ("include/k.h", Some("#define K 1 // A comment."), false),
        ("include/k.h", Some("#define K 2"), true),
        ("shaders/k.h", Some("#define K 3"), true),
        ("shaders/k.h", None, true),
    ];
    for (path, text, changes_output) in edits {
        let before = project.read(output);
        text.map_or_else(|| project.remove(path), |text| project.write(path, text));
        assert_eq!([runs(), runs()], [true, false], "{path}: {text:?}");
        assert_eq!(project.read(output) != before, changes_output, "{path}: {text:?}");
    }
}

#[dxil_testkit::test(Ninja)]
fn ninja() {
    let project = project("ninja", "build.ninja", ["", ""]);
    check(&project, &mut tool(&project, Tool::Ninja.path()), "dxil-incr", "out/blur.dxil");
}

#[test]
fn make() {
    let project = project("make", "Makefile", ["", ""]);
    check(&project, tool(&project, "make").arg("out/blur.dxil"), "dxil-incr", "out/blur.dxil");
}

#[dxil_testkit::test(Cmake, Ninja)]
fn cmake_with_either_generator() {
    let around = [
        "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\n",
        "add_custom_target(s ALL DEPENDS blur.h)",
    ];
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = project("cmake", "CMakeLists.txt", around);
        Run::of(tool(&project, Tool::Cmake.path()).args(["-Bb", "-G", generator])).succeeds();
        check(
            &project,
            tool(&project, Tool::Cmake.path()).args(["--build", "b"]),
            "Generating blur.h",
            "b/blur.h",
        );
    }
}
