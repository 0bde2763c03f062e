//! One IR file, with llc's spellings and our own.

use std::time::UNIX_EPOCH;

use dxil_testkit::Tool;
use expect_test::expect;

use crate::project::{Project, Run, counts};
use crate::{hlsl, ir};

#[test]
fn llcs_spellings_mean_the_same() {
    let project = Project::with(&[("a.ll", &ir(7))]);
    let container = project.plain("a.ll");
    assert!(container.starts_with(b"DXBC"));
    for flags in ["-filetype=obj", "--filetype obj -O2", "-O0 -O3 -j2 --check-all", "-T cs_6_6"] {
        assert_eq!(project.plain(&format!("{flags} a.ll")), container, "{flags}");
    }
    assert_eq!(Run::with_input(&mut project.command("-"), ir(7).as_bytes()).stdout, container);
    project.run("a.ll").succeeds();
    assert_eq!(project.read("a.dxil"), container);

    project.run("a.ll --filetype=asm -mtriple=dxil-unknown-shadermodel6.0-compute").succeeds();
    assert!(project.text("a.s").contains("@dx.op.createHandle("));
    assert!(project.plain("a.ll --filetype bc").starts_with(b"BC\xc0\xde"));
    assert!(project.run("a.ll --print ir").text().contains("add i32 7, 0"));
    assert!(project.run("a.ll --print embedded").text().contains("@dx.dxil"));
}

#[test]
fn an_equal_output_keeps_its_time_unless_touched() {
    let project = Project::with(&[("a.ll", &ir(7))]);
    assert_eq!(counts(&project.report("a.ll -o a.dxil")), [1, 0, 0, 1]);
    project.set_modified("a.dxil", UNIX_EPOCH);
    assert_eq!(counts(&project.report("a.ll -o a.dxil")), [1, 0, 0, 0]);
    assert_eq!(project.modified("a.dxil"), UNIX_EPOCH);
    project.run("a.ll -o a.dxil --touch").succeeds();
    assert!(project.modified("a.dxil") > UNIX_EPOCH);
}

#[test]
fn an_error_shows_its_line_and_leaves_the_earlier_output() {
    let project = Project::with(&[("a.ll", &ir(7))]);
    project.run("a.ll").succeeds();
    let earlier = project.read("a.dxil");
    let wrong_lines = [
        "%value = add i32 7 0",
        "%value = add i32 %slot, 0",
        "%value = call i32 @llvm.dx.no.such.thing(i32 0)",
    ];
    for line in wrong_lines {
        let text = ir(7).replace("%value = add i32 7, 0", line);
        project.write("a.ll", text + "declare i32 @llvm.dx.no.such.thing(i32)\n");
        let run = project.run("a.ll").fails(1, &format!("\n6 |   {line}\n"));
        let (column, rest) = run.stderr.strip_prefix("a.ll:6:").unwrap().split_once(':').unwrap();
        assert!(column.parse::<u32>().is_ok() && rest.starts_with(" error: "), "{}", run.stderr);
        assert_eq!(project.read("a.dxil"), earlier);
    }
}

#[test]
fn a_wrong_command_line_is_named() {
    let project = Project::with(&[("a.ll", &ir(7)), ("a.hlsl", &hlsl("", "1")), ("loop", "@loop")]);
    let wrong = [
        "",
        "a.ll --frobnicate",
        "a.ll -o",
        "a.ll --filetype=exe",
        "a.ll -j0",
        "a.ll b.ll",
        "a.ll -Zpr",
        "a.hlsl",
        "a.hlsl -T cs_9_9",
        "a.hlsl -Tcs_6_0 -Vn x",
        "a.hlsl -Tcs_6_0 -Fh h -Vn x;y",
        "a.hlsl -Tcs_6_0 -enable-16bit-types",
        "a.hlsl -Tcs_6_0 -Zpr -Zpc",
        "a.hlsl -Tcs_6_0 -spirv",
        "a.hlsl -Tcs_6_0 -Fo x -Fh x",
        "a.hlsl -Tcs_6_0 -Fd x",
        "a.hlsl -link",
        "@loop",
        "- --watch",
    ];
    let messages = wrong.map(|arguments| {
        project.run(arguments).fails(2, "").stderr.replace("dxil-incr: error: ", "")
    });
    expect![[r#"
        no input file; `dxil-incr --help` has examples
        unknown flag `--frobnicate`; `dxil-incr --help` lists them
        `-o` needs a value: `-o FILE`
        `--filetype exe` must be one of: obj, asm, bc
        `-j 0` is wrong: number would be zero for non-zero type
        both `a.ll` and `b.ll` are inputs; `dxil-incr build` takes many
        a.ll is IR, and `-Zpr` holds flags that only HLSL takes
        HLSL needs a target profile, such as `-T cs_6_6`
        `-T cs_9_9` names no target: unknown Shader Model `9.9`; 6.0 to 6.9 exist
        `-Vn` names the variable of a header, and there is no `-Fh`
        `x;y` cannot name a variable in C; `-Vn` gives another name
        `-enable-16bit-types` needs Shader Model 6.2 or later
        `-Zpr` and `-Zpc` exclude each other
        `-spirv` is not supported; `--fallback-dxc PATH` hands such shaders to DXC
        x would be written twice
        `-Fd` needs `-Zi` or `-Zs`
        `-link` needs a target profile, such as `-T lib_6_6`
        more than 100 response files: does loop name itself?
        standard input cannot be watched
    "#]]
    .assert_eq(&messages.concat());
    project.run("absent.ll").fails(1, "cannot read absent.ll");
}

#[test]
fn each_way_of_saving_gives_the_same_container() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let project = Project::with(&[("é h/b.h", "#define B 5\n")]);
    let shader = hlsl("// é\n#include \"é h/b.h\"", "B \\\n + 1");
    for (name, flags, text) in
        [("a.ll", "", format!("; é\n{}", ir(7))), ("a.hlsl", "-Tcs_6_0", shader)]
    {
        project.write(name, &text);
        let clean = project.plain(&format!("{name} {flags}"));
        let ways = [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.trim_end().into(),
            text.replace("é h/b.h", "É H\\B.H").into_bytes(),
            text.replacen('é', "?", 1)
                .bytes()
                .map(|byte| if byte == b'?' { 0xe9 } else { byte })
                .collect(),
            utf16(&text, u16::to_le_bytes),
            utf16(&text, u16::to_be_bytes),
        ];
        for (way, bytes) in ways.iter().enumerate() {
            project.write(name, bytes);
            project.write("é h/b.h", utf16("#define B 5\r\n", u16::to_le_bytes));
            project.write("flags", utf16(&format!("\"{name}\"\r\n{flags}"), u16::to_le_bytes));
            assert_eq!(project.plain("@flags"), clean, "{name}, way {way}");
        }
    }
}

#[dxil_testkit::test(Clang, LlvmAs)]
fn bitcode_is_read_through_llvms_tools() {
    let project = Project::new();
    project.copy_in("testdata/cases/first");
    let triple = "dxilv1.0-unknown-shadermodel6.0-compute";
    let flags = [
        "-cc1",
        "-triple",
        triple,
        "-disable-llvm-passes",
        "-emit-llvm-bc",
        "scale.ll",
        "-o",
        "a.bc",
    ];
    Run::of(project.tool(Tool::Clang.path()).args(flags)).succeeds();
    let with_path = |arguments, tool: Tool| {
        Run::of(project.command(arguments).env("PATH", tool.path().parent().unwrap()))
    };
    assert_eq!(with_path("a.bc -o -", Tool::Clang).succeeds().stdout, project.plain("scale.ll"));

    project.write("library.ll", dxil_testkit::library::Library::new(5, 0).to_ir());
    Run::of(project.tool(Tool::LlvmAs.path()).arg("library.ll")).succeeds();
    assert!(with_path("library.bc -o -", Tool::LlvmAs).succeeds().stdout.starts_with(b"DXBC"));

    Run::of(project.command("a.bc").env("PATH", "")).fails(1, "`llvm-dis` or `clang` on PATH");
}

#[test]
fn a_trace_holds_the_compilers_spans() {
    let project = Project::with(&[("a.hlsl", "[numthreads(1, 1, 1)] void main() {}")]);
    project.run("-T cs_6_0 a.hlsl -Fo a.dxil --time-trace trace.json").succeeds();
    let events: Vec<serde_json::Value> =
        serde_json::from_slice(&project.read("trace.json")).unwrap();
    for phase in ["preprocess", "parse", "check_body", "emit_function", "link", "lower_function"] {
        assert!(events.iter().any(|event| event["name"] == phase), "{phase}");
    }
}

#[test]
fn help_and_completions_name_the_flags() {
    let project = Project::new();
    for arguments in ["--help", "/?", "build --help", "completions bash", "completions powershell"]
    {
        assert!(project.run(arguments).succeeds().text().contains("--fallback-dxc"), "{arguments}");
    }
    assert!(
        project
            .run("--version")
            .text()
            .starts_with(concat!("dxil-incr ", env!("CARGO_PKG_VERSION")))
    );
}

#[test]
fn the_page_of_flags_is_up_to_date() {
    let page = Project::new().run("--help-hidden").succeeds().text();
    expect_test::expect_file![dxil_testkit::checkout().join("docs/flags.md")].assert_eq(&page);
}

#[test]
fn as_dxv_it_passes_only_a_whole_and_signed_container() {
    let project = Project::with(&[("a.ll", &ir(1))]);
    let good = project.plain("a.ll");
    let (mut unsigned, dxv) =
        (good.clone(), project.path(&format!("dxv{}", std::env::consts::EXE_SUFFIX)));
    unsigned[4..20].fill(0);
    #[cfg(unix)]
    std::os::unix::fs::symlink(crate::project::PROGRAM, &dxv).unwrap();
    #[cfg(windows)]
    std::fs::copy(crate::project::PROGRAM, &dxv).unwrap();
    let run = |bytes: &[u8], more: &[&str]| {
        project.write("a.dxil", bytes);
        Run::of(project.tool(&dxv).arg("a.dxil").args(more))
    };
    assert_eq!(run(&good, &[]).succeeds().text(), "Validation succeeded.\n");
    run(&good, &["-o", "b.dxil"]).succeeds();
    run(&unsigned, &["-o", "b.dxil"]).fails(1, "is not signed");
    run(&good[..100], &["-o", "b.dxil"]).fails(1, "a.dxil: error: ");
    assert_eq!(project.read("b.dxil"), good);
}

#[test]
fn the_null_device_takes_any_number_of_outputs() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "1"))]);
    let null = if cfg!(windows) { "NUL" } else { "/dev/null" };
    project.run(&format!("a.hlsl -T cs_6_0 -Fo {null} -Fc {null}")).succeeds();
    assert_eq!(project.list(""), ["a.hlsl"]);
}

#[test]
fn an_output_with_a_long_path_is_replaced_while_it_is_being_read() {
    let output = format!("{}a.dxil", "a_folder_with_a_long_name/".repeat(12));
    let project = Project::with(&[("a.ll", &ir(7)), (&output, "earlier")]);
    let reader = std::fs::File::open(project.path(&output)).unwrap();
    project.run(&format!("a.ll -o {output}")).succeeds();
    assert_eq!(project.read(&output), project.plain("a.ll"));
    assert_eq!(std::io::read_to_string(reader).unwrap(), "earlier");
}

#[cfg(unix)]
#[test]
fn bash_completes_the_flags_of_a_subcommand() {
    let project = Project::new();
    let script = project.run("completions bash").succeeds().text()
        + r#"
        COMP_WORDS=(dxil-incr build --binaryB) COMP_CWORD=2
        $(complete -p dxil-incr | grep -o '_dxil[a-z_]*') dxil-incr --binaryB build
        echo "${COMPREPLY[@]}""#;
    assert_eq!(
        Run::with_input(&mut project.tool("bash"), script.as_bytes()).text(),
        "--binaryBlob\n"
    );
}
