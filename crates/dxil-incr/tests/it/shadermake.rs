//! `build` on a ShaderMake configuration.

use crate::project::{Project, Run, counts};
use crate::{TRUNCATES, hlsl};

const CONFIG: &str = "\
// Two families, and a lone shader.
passes\\scale.hlsl -T cs -D B={0,1} -D A={2,3}
#ifdef EXTRA
passes/scale.hlsl -T cs -o extra -s _fast -m 6_0 -O 0 -D A=9 -D B=9
#endif
../lone.hlsl -T cs -E main
";

fn project() -> Project {
    Project::with(&[
        ("src/shaders.cfg", CONFIG),
        ("src/passes/scale.hlsl", &hlsl("#include \"common.h\"", "first() + A * 10 + B + GLOBAL")),
        ("src/include/common.h", TRUNCATES),
        ("lone.hlsl", &hlsl("", "1")),
    ])
}

const BUILD: &str = "build src/shaders.cfg --out out -I include -D GLOBAL=100";

fn blob_entries(blob: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut rest = blob.strip_prefix(b"NVSP").unwrap();
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let mut take = |size| rest.split_off(..size).unwrap();
        let sizes =
            [take(4), take(4)].map(|size| u32::from_le_bytes(size.try_into().unwrap()) as usize);
        entries
            .push((String::from_utf8(take(sizes[0]).to_vec()).unwrap(), take(sizes[1]).to_vec()));
    }
    entries
}

#[test]
fn a_blob_holds_each_permutation_under_its_key() {
    let project = project();
    let run = project.run(&format!(
        "{BUILD} -D EXTRA -p DXIL --binaryBlob --headerBlob --outputExt .bin --continue --json"
    ));
    assert_eq!(counts(&run.json()), [6, 0, 0, 6]);
    assert_eq!(run.stderr.matches("warning:").count(), 1);
    run.fails(0, "also in 4 other shaders");
    let names = ["extra/scale_fast", "lone", "passes/scale"]
        .map(|name| [format!("{name}.bin"), format!("{name}.bin.h")]);
    assert_eq!(project.list("out"), names.concat());
    assert_eq!(
        project.read("out/lone.bin"),
        project.plain("-T cs_6_5 -enable-16bit-types lone.hlsl")
    );
    assert!(
        project
            .text("out/passes/scale.bin.h")
            .starts_with("// {}\nconst uint8_t g_scale_dxil[] = {\n    78,86,83,80,")
    );

    let expected = [(2, 0), (3, 0), (2, 1), (3, 1)].map(|(a, b)| {
        let flags =
            format!("-T cs_6_5 -enable-16bit-types -I src/include -DGLOBAL=100 -DA={a} -DB={b}");
        (format!("A={a} B={b}"), project.plain(&format!("{flags} src/passes/scale.hlsl")))
    });
    assert_eq!(blob_entries(&project.read("out/passes/scale.bin")), expected);
}

#[test]
fn a_build_follows_the_configuration_the_defines_and_the_headers() {
    let project = project();
    let build = |flags| counts(&project.report(&format!("{BUILD} -B {flags}")));
    assert_eq!(build(""), [5, 0, 0, 2]);
    project.run(&format!("{BUILD} -B")).fails(0, "common.h:1:");
    project.write("src/shaders.cfg", CONFIG.replace("{2,3}", "{2,4,5}"));
    assert_eq!(build(""), [4, 3, 0, 1]);
    assert_eq!(blob_entries(&project.read("out/passes/scale.dxil")).len(), 6);
    project.write("src/passes/common.h", "uint first() { return 7; }");
    assert_eq!(build(""), [6, 1, 0, 1]);
    assert_eq!(build("-D UNUSED"), [7, 0, 0, 0]);

    let good = project.read("out/passes/scale.dxil");
    project
        .write("src/passes/common.h", "#if A == 2\n#error no\n#endif\nuint first() { return 8; }");
    assert_eq!(build(""), [4, 1, 2, 0]);
    assert_eq!(project.read("out/passes/scale.dxil"), good);
}

#[test]
fn an_edit_compiles_only_the_permutations_that_it_reaches() {
    let header = |untaken: &str, [near, far]: [u32; 2]| {
        format!(
            "#if 0\n{untaken}#endif\nuint f0() {{ return {near}; }}\nuint f1() {{ return {far}; }}\n#define F(n) G(n)\n#define G(n) f##n()\n"
        )
    };
    for output in ["--binary", "--binaryBlob", "--binary --daemon"] {
        let project = Project::with(&[("a.hlsl", &hlsl("#include \"b.h\"", "F(N) + M"))]);
        project.write("a.cfg", "a.hlsl -T cs -D N={0,1} -D M={1,2,3}");
        let build = |text: String| {
            project.write("b.h", text);
            project.run(&format!("build a.cfg -o out {output} --json --explain")).succeeds()
        };
        let compiled = |run: &Run| counts(&run.json())[0];
        assert_eq!(compiled(&build(header("", [1, 2]))), 6);
        let run = build(header("not compiled\n", [1, 2]) + "// A comment.");
        assert_eq!(counts(&run.json()), [0, 6, 0, 0]);
        run.fails(0, "6 shaders: not reached by the edits to b.h");
        let run = build(header("#if N\n#error no\n#endif\n", [1, 2]));
        run.fails(0, "6 shaders: not reached by the edits to b.h");
        let more =
            "#ifdef NEVER\nuint f0();\n#endif\n#define UNUSED\nuint f2(uint x) { return x; }";
        assert_eq!(counts(&build(header("", [1, 2]) + more).json()), [0, 6, 0, 0]);
        let run = build(header("", [1, 20]));
        assert_eq!(compiled(&run), 3);
        run.fails(0, "b.h changed within line");
        assert_eq!(compiled(&build(header("", [10, 20]))), 3);
        assert_eq!(
            counts(&project.report(&format!("build a.cfg -o out {output} --force"))),
            [6, 0, 0, 0]
        );
    }
}

#[test]
fn permutations_with_the_same_tokens_are_compiled_once() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "USED"))]);
    project.write(
        "a.cfg",
        "a.hlsl -T cs -D USED={1,2} -D UNUSED={1,2,3}\na.hlsl -T cs -m 6_6 -s x -D USED=1",
    );
    assert_eq!(counts(&project.report("build a.cfg -o out -B")), [3, 4, 0, 2]);
    let entries = blob_entries(&project.read("out/a.dxil"));
    assert_eq!(
        entries[5],
        ("UNUSED=3 USED=2".into(), project.plain("-T cs_6_5 -enable-16bit-types -DUSED=2 a.hlsl"))
    );
    project.write("a.hlsl", hlsl("// A comment.", "USED"));
    assert_eq!(counts(&project.report("build a.cfg -o out -B")), [0, 7, 0, 0]);
}

#[test]
fn without_a_blob_each_permutation_has_a_file() {
    let project = project();
    project.run(&format!("{BUILD} --flatten")).succeeds();
    let names = project.list("out");
    assert_eq!((names.len(), &*names[0]), (5, "lone.dxil"));
    assert!(names[1..].iter().all(|name| name.len() == "scale_01234567.dxil".len()), "{names:?}");
}

#[test]
fn a_wrong_line_is_named() {
    let project = project();
    let wrong = [
        ("a.hlsl", "--profile"),
        ("a.hlsl -T xs", "xs"),
        ("a.hlsl -T cs -m 7", "names no target"),
        ("a.hlsl -T cs --compilerOptionsDXIL \"-Zpr -what\"", "`-what`"),
        ("lone.hlsl -T ps", "also made by an earlier line"),
        ("lone.hlsl -T cs -D A=1", "cannot be a blob"),
    ];
    for (line, words) in wrong {
        project.write("a.cfg", format!("lone.hlsl -T cs\n{line}\n"));
        let run = project.run("build a.cfg -o out -B").fails(1, words);
        assert!(run.stderr.starts_with("a.cfg:2:1: error: "), "{}", run.stderr);
    }
}

#[test]
fn flags_about_messages_may_be_given_to_the_compiler() {
    let run = Run::of(
        project().command(BUILD).args(["-X", "-fdiagnostics-format=msvc -Qunused-arguments -what"]),
    );
    run.fails(0, "common.h(1,");
}
