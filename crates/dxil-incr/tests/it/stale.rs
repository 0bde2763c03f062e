//! All that a compile learns from the file system is an input. Each case changes one such thing.

use crate::hlsl;
use crate::project::{Project, Run, counts};

const FLAGS: &str = "-T cs_6_0 -I inc";

/// Checks that `input` compiles as one that stores `value` does, by a rebuild and from the cache.
#[track_caller]
fn check(project: &Project, input: &str, value: u32) {
    project.write("expected.hlsl", hlsl("", &value.to_string()));
    let expected = project.plain("-T cs_6_0 expected.hlsl");
    Run::of(project.command("build -o out -X").args([FLAGS, input])).succeeds();
    assert!(project.read("out/a.dxil") == expected, "the rebuild");
    let mut single = project.command(&format!("{FLAGS} {input} -o -"));
    assert!(Run::of(single.env("DXIL_INCR_CACHE", "cache")).stdout == expected, "the cache");
}

const ONCE: &str = "#pragma once\n#include \"k.h\"\n";

fn two_equal_headers() -> Project {
    Project::with(&[
        ("src/a.hlsl", &hlsl("#include \"all.h\"\n#include \"water/all.h\"", "K")),
        ("src/all.h", ONCE),
        ("src/water/all.h", ONCE),
        ("src/k.h", "#define K 1"),
        ("src/water/k.h", "#undef K\n#define K 2"),
    ])
}

#[test]
fn pragma_once_tells_equal_files_apart_from_any_folder() {
    let project = two_equal_headers();
    let mut inside = project.command(&format!("{FLAGS} a.hlsl -o -"));
    inside.current_dir(project.path("src")).env("DXIL_INCR_CACHE", project.path("cache"));
    assert_eq!(Run::of(&mut inside).stdout, project.plain(&format!("{FLAGS} src/a.hlsl")));
    check(&project, "src/a.hlsl", 2);
}

#[cfg(unix)]
#[test]
fn a_header_that_becomes_a_link_to_another_is_that_file() {
    for comment in ["", "// It differs only here."] {
        let project = two_equal_headers();
        project.write("src/water/all.h", format!("{ONCE}{comment}"));
        check(&project, "src/a.hlsl", 2);
        project.link("src/water/all.h", "../all.h");
        check(&project, "src/a.hlsl", 1);
    }
}

#[test]
fn an_include_in_the_wrong_case_can_be_shadowed() {
    let project = Project::with(&[
        ("src/a.hlsl", &hlsl("#include \"Sub/K.h\"", "K")),
        ("inc/sub/k.h", "#define K 1"),
    ]);
    check(&project, "src/a.hlsl", 1);
    project.write("src/unrelated.h", "");
    assert_eq!(
        counts(&Run::of(project.command("build src/a.hlsl -o out --json -X").arg(FLAGS)).json())[0],
        0
    );
    project.write("src/SUB/k.H", "#define K 2");
    check(&project, "src/a.hlsl", 2);
}

#[test]
fn another_checkout_reads_the_headers_that_its_own_search_finds() {
    let project = Project::with(&[("inc/one/k.h", "#define K 1"), ("inc/two/k.h", "#define K 1")]);
    let absolute = format!("\"{}\"", project.path("inc/one/k.h").display());
    for (value, name) in (2..).zip([&*absolute, "<one/k.h>", "\"../one/k.h\""]) {
        project.write("inc/one/k.h", "#define K 1");
        let [one, two] = ["one", "two"].map(|checkout| {
            let path = format!("inc/{checkout}/a.hlsl");
            project.write(&path, hlsl(&format!("#include {name}"), "K"));
            if name == absolute { project.path(&path).display().to_string() } else { path }
        });
        check(&project, &one, 1);
        project.write("inc/one/k.h", format!("#define K {value}"));
        check(&project, &two, value);
    }
}

#[test]
fn the_cache_knows_the_paths_and_the_time_that_a_shader_shows() {
    let project = Project::new();
    let built = |folder: &str, source: &str| {
        project.write(&format!("{folder}/a.hlsl"), hlsl("", source));
        counts(&project.report(&format!("build {folder}/a.hlsl -o out -X -Tcs_6_0")))[0]
    };
    for (source, expected) in
        [("1", [1, 0, 0]), ("(__FILE__, 1)", [1, 1, 0]), ("(__TIME__, 1)", [1, 1, 1])]
    {
        let pause = std::time::Duration::from_millis(if expected[2] == 1 { 1001 } else { 0 });
        let built = |folder| (std::thread::sleep(pause), built(folder, source)).1;
        assert_eq!(["one", "two", "two"].map(built), expected, "{source}");
    }
}

#[cfg(unix)]
#[test]
fn a_header_that_cannot_be_read_is_an_error() {
    let project =
        Project::with(&[("a.hlsl", &hlsl("#include \"k.h\"", "K")), ("inc/k.h", "#define K 1")]);
    check(&project, "a.hlsl", 1);
    // Not even root can read a link to itself.
    project.link("k.h", "k.h");
    Run::of(project.command("build a.hlsl -o out -X").arg(FLAGS))
        .fails(1, "a.hlsl:1:10: error: cannot read k.h");
    project.remove("k.h");
    project.write("k.h/a folder is no header", "");
    check(&project, "a.hlsl", 1);
}

#[test]
fn a_namespace_of_unused_functions_is_seen() {
    let project = Project::with(&[("a.hlsl", &hlsl("#include \"h.h\"", "Water::f(0u)"))]);
    let header = |inner: &str| {
        let outer = "namespace Util { uint g(uint x) { return 1; } } uint g(float x) { return 2; }";
        let user = "using namespace Util; uint f(uint x) { return g(x); }";
        project.write("h.h", format!("{outer} namespace Water {{ {inner} {user} }}"));
    };
    header("");
    check(&project, "a.hlsl", 1);
    header("namespace Util { void unused() {} }");
    check(&project, "a.hlsl", 2);
}
