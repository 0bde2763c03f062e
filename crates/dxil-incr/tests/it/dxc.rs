//! HLSL, with dxc's command line.

use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_testkit::{Tool, dxc, run_words};

use crate::project::{Project, Run, counts};
use crate::{TRUNCATES, hlsl};

const SIGNATURE: &str = "#define RS \"RootFlags(0), UAV(u0)\"";

#[dxil_testkit::test(Dxv, Runner)]
fn every_spelling_gives_the_shader_that_was_asked_for() {
    let shader = hlsl("#include <b.h>", "A * 100 + B * 10 + ONE").replace("main", "Go");
    let project = Project::with(&[
        ("Data/a.hlsl", &shader),
        ("my inc/b.h", "#define B 2"),
        ("later/b.h", ""),
    ]);
    project.write("flags", "-T cs_6_0 -E Go\n-D A=3 -D ONE -I \"my inc\" -I later Data/a.hlsl");
    let container = project.plain("@flags");
    dxc::validate(&container).unwrap();
    assert_eq!(run_words(&container, [1, 1, 1], &[], 1).unwrap(), [321]);

    project.write(
        "flags",
        "/nologo /Tps_6_6 /Tcs_5_1 /EGo /DA=3 /D ONE \"/Imy inc\" /O3 /Zpc /Foa.dxil -Vd",
    );
    Run::of(project.command("@flags -what -Qunused-arguments").arg(project.path("Data/a.hlsl")))
        .succeeds();
    assert_eq!(project.read("a.dxil"), container);
}

#[dxil_testkit::test(Dxv)]
fn one_run_writes_every_output() {
    let project = Project::with(&[
        ("a.hlsl", &hlsl("#include \"inc/a b$.h\"", "1")),
        ("inc/a b$.h", SIGNATURE),
    ]);
    let flags = "-T cs_6_0 a.hlsl -rootsig-define RS";
    project
        .run(&format!("{flags} -Fo o -Fh h -Fc c -Frs rs -Fsh hash -MD -MP -Qstrip_rootsignature"))
        .succeeds();

    let (whole, stripped, signature) =
        (project.plain(flags), project.read("o"), project.read("rs"));
    dxc::validate(&stripped).unwrap();
    let part = |bytes, name| Container::parse(bytes).unwrap().part(name);
    assert!(part(&stripped, PartName::ROOT_SIGNATURE).is_none());
    assert_eq!(
        part(&signature, PartName::ROOT_SIGNATURE).unwrap(),
        part(&whole, PartName::ROOT_SIGNATURE).unwrap()
    );
    assert_eq!(project.read("hash"), part(&whole, PartName::HASH).unwrap());
    assert_eq!(project.text("a.d"), "o: a.hlsl \\\n  inc/a\\ b$$.h\n\ninc/a\\ b$$.h:\n");
    assert!(
        project.text("h").contains(
            "#endif\r\n\r\nconst unsigned char g_main[] = {\r\n  0x44, 0x58, 0x42, 0x43,"
        )
    );
    assert_eq!(project.text("c"), project.run(flags).text());
    assert!(project.run("-dumpbin o").succeeds().text().contains("define void @main()"));
}

#[dxil_testkit::test(Dxc)]
fn a_root_signature_alone_is_what_dxc_writes() {
    let project = Project::with(&[("a.hlsl", SIGNATURE)]);
    for profile in ["rootsig_1_0", "rootsig_1_1"] {
        let theirs = dxc::compile(SIGNATURE, &["-T", profile, "-E", "RS"]).unwrap();
        assert_eq!(project.plain(&format!("-T {profile} -E RS a.hlsl")), theirs);
    }
    project.run("-T rootsig_1_1 -E NONE a.hlsl -Fo o").fails(1, "`NONE`");
}

#[dxil_testkit::test(Dxc, Dxv)]
fn flags_that_change_the_container_change_it_as_in_dxc() {
    let shader = "cbuffer C { float2x3 m; };\nRWByteAddressBuffer Out;\n\
        float4 main(float a : A, float2 c : C, float3 b : B, float4 d : D, float3 e : E) : SV_Target {\n\
        Out.Store(0, 1); return d * a + b.x * c.y + e.z * m[1][2]; }";
    let project = Project::with(&[("a.hlsl", shader)]);
    let part = |bytes: &[u8], name| Container::parse(bytes).unwrap().part(name).unwrap().to_vec();
    let plain = project.plain("-T ps_6_2 a.hlsl");
    let changes = [
        "-pack-optimized",
        "-all-resources-bound",
        "-Zpr",
        "-Gis",
        "-denorm ftz",
        "-Od",
        "-auto-binding-space 3",
        "-validator-version 1.6",
    ];
    for flags in changes.map(|flags| format!("-T ps_6_2 {flags}")) {
        let ours = project.plain(&format!("{flags} a.hlsl"));
        let theirs = dxc::compile(shader, &Vec::from_iter(flags.split(' '))).unwrap();
        assert!(ours != plain, "{flags} changes nothing");
        assert_eq!(
            part(&ours, PartName::INPUT_SIGNATURE),
            part(&theirs, PartName::INPUT_SIGNATURE),
            "{flags}"
        );
        dxc::validate(&ours).unwrap();
    }
}

#[dxil_testkit::test(Dxv)]
fn debug_data_goes_where_the_flags_say() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "1")), ("pdb/.keep", "")]);
    let describe = |bytes: &[u8]| {
        let bytes = dxil_container::pdb::unwrap(bytes).unwrap();
        let container = Container::parse(&bytes).unwrap();
        (
            container.part(PartName::DEBUG_PROGRAM).is_some(),
            container.debug_name().unwrap().unwrap(),
        )
    };
    let compile = |flags| {
        let container = project.plain(&format!("-T cs_6_0 a.hlsl {flags}"));
        dxc::validate(&container).unwrap();
        describe(&container)
    };
    let (is_embedded, by_hash) = compile("-Zi");
    assert!(is_embedded && by_hash.ends_with(".pdb"));
    assert_eq!(compile("-Zi -Qstrip_debug"), (false, by_hash.clone()));
    assert_eq!(compile("-Zs -Fd pdb/"), (false, by_hash.clone()));
    assert_eq!(describe(&project.read(&format!("pdb/{by_hash}"))), (false, by_hash.clone()));
    assert_eq!(compile("-Zi -Fd pdb/"), (false, by_hash.clone()));
    assert_eq!(describe(&project.read(&format!("pdb/{by_hash}"))), (true, by_hash));
    assert_eq!(compile("-Zi -Fd a.pdb -Qembed_debug"), (true, "a.pdb".into()));
    assert_eq!(describe(&project.read("a.pdb")), (true, "a.pdb".into()));
}

#[dxil_testkit::test(Dxc)]
fn a_debugger_reads_the_file_of_debug_data() {
    let source = hlsl("#include \"b.h\"", "B");
    let project = Project::with(&[("a.hlsl", &source), ("b.h", "#define B A")]);
    let container = project.plain("-T cs_6_0 a.hlsl -D A=1 -Zi -Fd a.pdb");
    let hash = Container::parse(&container).unwrap().part(PartName::HASH).unwrap();
    let read = dxc::describe_pdb(&project.read("a.pdb")).unwrap().replace(" .\\", " ./");
    for fact in [
        "profile cs_6_0",
        "entry main",
        "main ./a.hlsl",
        "name a.pdb",
        "define A=1",
        &format!("hash {hash:02x?}"),
        &format!("source ./a.hlsl {source:?}"),
        "source ./b.h \"#define B A\"",
    ] {
        assert!(read.lines().any(|line| line == fact), "no `{fact}` in\n{read}");
    }
}

#[test]
fn preprocessing_and_dependencies_need_no_valid_program() {
    let project =
        Project::with(&[("a.hlsl", "#include \"b.h\"\nB is no program"), ("b.h", "#define B A")]);
    for (flags, path) in
        [("-P a.hlsl", "a.i"), ("-P a.hlsl -Fi new", "new"), ("-P old a.hlsl", "old")]
    {
        project.run(&format!("{flags} -DA=this")).succeeds();
        assert!(project.text(path).contains("this is no program"));
    }
    assert_eq!(project.run("-T cs_6_0 -M a.hlsl").succeeds().text(), "a.hlsl: a.hlsl \\\n  b.h\n");
    assert_eq!(project.run("-H -P a.hlsl").text(), "; Opening file [b.h]\n");
}

#[test]
fn flags_control_warnings() {
    let project = Project::with(&[("a.hlsl", &hlsl(TRUNCATES, "first()"))]);
    let run = |flags: &str| project.run(&format!("-T cs_6_0 a.hlsl -Fo o {flags}"));
    run("-WX -Fe log").fails(1, ": error: ");
    run("-Werror=conversion").fails(1, "[-Wconversion]");
    assert!(project.text("log").starts_with("a.hlsl:1:") && !project.path("o").exists());
    for flags in ["-no-warnings", "-WX -Wno-conversion"] {
        assert_eq!(run(flags).succeeds().stderr, "");
    }
    for (format, start) in [("clang", "a.hlsl:1:"), ("msvc", "a.hlsl(1,"), ("vi", "a.hlsl +1:")] {
        let message = run(&format!("-WX -Wno-error=conversion -fdiagnostics-format={format}"))
            .succeeds()
            .stderr;
        assert!(message.starts_with(start) && message.contains(": warning: "), "{message}");
    }
}

#[test]
fn a_named_cache_follows_includes_into_another_checkout() {
    let project = Project::new();
    let compile = |checkout: &str| {
        let root = project.path(checkout);
        let mut command = project.command("-T cs_6_0 -Fo o -MF d --json");
        command.arg(root.join("src/a.hlsl")).arg("-I").arg(root.join("inc"));
        Run::of(command.env("DXIL_INCR_CACHE", "cache")).succeeds()
    };
    for checkout in ["one", "deep/two"] {
        project.write(&format!("{checkout}/src/a.hlsl"), hlsl("#include \"b.h\"", "first()"));
        project.write(&format!("{checkout}/inc/b.h"), TRUNCATES);
    }
    let (first, second) = (compile("one"), compile("deep/two"));
    assert_eq!([counts(&first.json()), counts(&second.json())], [[1, 0, 0, 2], [0, 1, 0, 1]]);
    assert!(first.stderr.contains("one/inc/b.h:1:"));
    assert_eq!(
        second.stderr.lines().next(),
        first.stderr.replace("/one/", "/deep/two/").lines().next()
    );
    assert!(!second.stderr.contains("/one/"), "{}", second.stderr);
    assert!(project.text("d").contains("deep/two/inc/b.h"));

    project.write("one/src/b.h", "uint first() { return 9; }");
    assert_eq!(counts(&compile("one").json()), [1, 0, 0, 2]);
}

#[dxil_testkit::test(Dxc, Dxv)]
fn only_what_is_unsupported_goes_to_dxc() {
    let odd =
        "struct S { uint a : 3, b : 5; }; RWBuffer<uint> o; S make() { o[0] = 1; return (S)1; }
        [numthreads(1, 1, 1)] void main() { uint2 both = { make() }; o[1] = both.y; }";
    let project = Project::with(&[
        ("odd.hlsl", odd),
        ("good.hlsl", &hlsl("", "1")),
        ("bad.hlsl", &hlsl("#error this platform is not supported", "1")),
    ]);
    project.write("a.cfg", "odd.hlsl -T cs\ngood.hlsl -T cs\nbad.hlsl -T cs\n");
    assert_eq!(counts(&project.report("build a.cfg -o out")), [1, 0, 2, 1]);

    let run =
        Run::of(project.command("build a.cfg -o out --json --fallback-dxc").arg(Tool::Dxc.path()));
    assert_eq!(counts(&run.json()), [1, 1, 1, 1]);
    assert_eq!(run.json()["fallback_shaders"], serde_json::json!(["odd.hlsl -T cs_6_5 -E main"]));
    run.fails(1, "odd.hlsl -T cs_6_5 -E main went to DXC");
    dxc::validate(&project.read("out/odd.dxil")).unwrap();

    let mut command = project.command("-T cs_6_5 odd.hlsl -Fh h");
    Run::of(command.env("DXIL_INCR_FALLBACK_DXC", Tool::Dxc.path())).fails(0, "went to DXC");
    assert!(project.text("h").contains("dxc"));
}

#[dxil_testkit::test(Dxc, Dxv)]
fn what_the_back_end_lacks_goes_to_dxc() {
    let text = "Buffer<uint> a; export bool f(bool c) {
        Buffer<uint> t = a; if (c) t = ResourceDescriptorHeap[1];
        uint status; t.Load(0, status); return CheckAccessFullyMapped(status); }";
    let project = Project::with(&[("a.hlsl", text)]);
    let mut command = project.command("-T lib_6_8 a.hlsl -Fo a.dxil --fallback-dxc");
    Run::of(command.arg(Tool::Dxc.path())).fails(0, "went to DXC");
    dxc::validate(&project.read("a.dxil")).unwrap();
}

#[test]
fn each_stage_gives_its_code() {
    let entry = |body| format!("[numthreads(1, 1, 1)] void main() {{ {body} }}");
    let cases = [
        ("file", "#include \"none.h\"".to_owned()),
        ("preprocessor", "#error no".to_owned()),
        ("limit", "#include \"a.hlsl\"".to_owned()),
        ("syntax", "int 1;".to_owned()),
        ("unknown-name", entry("unknown();")),
        ("invalid", entry("while (true) {}")),
        ("unsupported", entry("abort();")),
        ("conversion", entry("float2 cut = float3(1, 2, 3);")),
    ];
    for (code, text) in cases {
        let project = Project::with(&[("a.hlsl", &text)]);
        let report = Run::of(&mut project.command("-T cs_6_5 a.hlsl -Fo a.dxil --json")).json();
        let first = &report["messages"][0]["diagnostics"][0];
        assert_eq!(first["code"], code, "{report}");
        assert_eq!(first["location"]["line"], 1, "{report}");
        assert_eq!(first["name"] == code, matches!(code, "unsupported" | "conversion"));
    }
}

#[test]
fn profiles_before_5_1_reserve_the_registers_of_unused_resources() {
    let text =
        "Buffer<float> unused : register(t0), used; float main() : SV_Target { return used[0]; }";
    let project = Project::with(&[("a.hlsl", text)]);
    let reserving = project.plain("-T ps_6_0 -flegacy-resource-reservation a.hlsl");
    assert_eq!(project.plain("-T ps_5_0 a.hlsl"), reserving);
    assert_ne!(project.plain("-T ps_5_1 a.hlsl"), reserving);
}

#[dxil_testkit::test(Dxv, Runner)]
fn a_large_inout_struct_costs_no_copy_for_each_call() {
    let each = |line: fn(u32) -> String| String::from_iter((0..1000).map(line));
    let text = format!(
        "struct S {{ {} }};\n{}\nRWBuffer<uint> Out : register(u0); Buffer<uint> In : register(t0);
        [numthreads(1, 1, 1)] void main() {{ S s = (S)1; uint x = In[0]; {} S t = s; s.m7 = 0; Out[0] = t.m7 + s.m999; }}",
        each(|n| format!("uint m{n};")),
        each(|n| format!("void step{n}(inout S s, uint x) {{ s.m{n} += x * {n}; }}\n")),
        each(|n| format!("step{n}(s, x);\n")),
    );
    let container = Project::with(&[("a.hlsl", &text)]).plain("-T cs_6_0 a.hlsl");
    dxc::validate(&container).unwrap();
    assert_eq!(run_words(&container, [1; 3], &[2], 1).unwrap(), [15 + 1999]);
}

#[test]
fn harmless_flags_take_their_own_values_and_no_more() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "1"))]);
    let with_flags = project.plain("-select-validator internal -ftime-trace -T cs_6_0 a.hlsl");
    assert_eq!(with_flags, project.plain("-T cs_6_0 a.hlsl"));
}

#[dxil_testkit::test(Dxc, Dxv, Runner)]
fn libraries_link_with_one_another_and_with_dxcs() {
    let header =
        "struct S { float3 a; uint b[2]; bool c; }; S f(S s, inout int2 v[2], out bool odd)";
    let callee = format!(
        "{header}; export S f(S s, inout int2 v[2], out bool odd) {{ odd = v[1].y++ & 1; s.b[1] += s.a.z; return s; }}"
    );
    let caller = format!(
        "{header}; RWStructuredBuffer<uint> Out : register(u0);
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() {{
            int2 v[2] = {{ 1, 2, 4, 7 }}; bool odd;
            Out[0] = f((S)3, v, odd).b[1]; Out[1] = v[1].y; Out[2] = odd;
        }}"
    );
    // From validator 1.8 on a library names its compiler, and the linker takes only one.
    let flags = "-T lib_6_3 -validator-version 1.7";
    let project = Project::with(&[("callee.hlsl", &callee), ("caller.hlsl", &caller)]);
    let both = |name: &str, source| {
        let theirs = dxc::compile(source, &Vec::from_iter(flags.split(' '))).unwrap();
        [project.plain(&format!("{flags} {name}")), theirs]
    };
    let folder = tempfile::tempdir().unwrap();
    let (path, callers) = (folder.path().join("callee.dxil"), both("caller.hlsl", &caller));
    for callee in both("callee.hlsl", &callee) {
        std::fs::write(&path, callee).unwrap();
        for caller in &callers {
            let linked = dxc::link("cs_6_3", caller, &path).unwrap();
            assert_eq!(run_words(&linked, [1; 3], &[0], 3).unwrap(), [6, 8, 1]);
        }
    }
}

#[dxil_testkit::test(Dxc)]
fn a_root_signature_macro_needs_no_quotes() {
    let source =
        hlsl("#define TABLE(x) DescriptorTable(x)\n#define RS TABLE(UAV(u0)), \"CBV(b1)\"", "1");
    let project = Project::with(&[("a.hlsl", &source)]);
    let part = |bytes: Vec<u8>| {
        Container::parse(&bytes).unwrap().part(PartName::ROOT_SIGNATURE).unwrap().to_vec()
    };
    let theirs = dxc::compile(&source, &["-T", "cs_6_0", "-rootsig-define", "RS"]).unwrap();
    assert_eq!(part(project.plain("-T cs_6_0 -rootsig-define RS a.hlsl")), part(theirs));
}

#[test]
fn line_directives_can_be_ignored() {
    let project =
        Project::with(&[("a.hlsl", &hlsl("#line 100", "__LINE__")), ("b.hlsl", &hlsl("", "4"))]);
    assert_eq!(
        project.plain("-T cs_6_0 a.hlsl -ignore-line-directives"),
        project.plain("-T cs_6_0 b.hlsl")
    );
}

#[dxil_testkit::test(Dxc)]
fn dump_shows_the_bit_fields_of_dxcs_buffers() {
    let source = "struct S { uint a : 3; uint b : 5; float c; }; cbuffer C { float x; S s; };
        float main() : SV_Target { return x + s.b + s.c; }";
    let project = Project::new();
    project.write("a.dxil", dxc::compile(source, &["-T", "ps_6_6"]).unwrap());
    let report = project.report("dump a.dxil");
    let members = report["module"]["constant_buffers"][0]["members"].as_array().unwrap().iter();
    let members = members
        .map(|it| format!("{} {} {} {}", it["name"], it["offset"], it["first_bit"], it["bits"]));
    let expected = "x 0 null null, s 16 null null, s.a 16 0 3, s.b 16 3 5, s.c 20 null null";
    assert_eq!(members.collect::<Vec<_>>().join(", ").replace('"', ""), expected);
}

#[dxil_testkit::test(Dxv, Dxv19)]
fn long_signatures_are_in_the_order_that_windows_wants() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(1));
    for rows in (17..100).step_by(3).chain([32, 33, 41, 42]) {
        let widest = if rows > 50 { 1 } else { 2 };
        let field = |index| {
            format!("float{} m{index} : {}{index};", random.u32(1..=widest), random.char('A'..='C'))
        };
        let fields: String = (1..rows).map(field).collect();
        let source =
            format!("struct V {{ float4 p : SV_Position; {fields} }}; V main() {{ return (V)1; }}");
        project.write("a.hlsl", source);
        for flags in ["", "-pack-optimized"] {
            let container = project.plain(&format!("-T vs_6_0 a.hlsl {flags}"));
            dxc::validate(&container)
                .unwrap_or_else(|error| panic!("{rows} rows {flags}: {error}"));
        }
    }
}
