//! What only Windows does to a build.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;

use crate::project::{PROGRAM, Project, Run, counts};
use crate::{hlsl, ir};

#[test]
fn long_and_non_ascii_paths_are_built_and_watched() {
    let folder = ["шейдеры_着色器_".repeat(8).as_str(); 3].join("\\");
    let [source, header, output] = ["é.hlsl", "ü.h", "é.dxil"].map(|it| format!("{folder}\\{it}"));
    let project =
        Project::with(&[(&source, &hlsl("#include \"Ü.h\"", "K")), (&header, "#define K 1")]);
    assert!(project.path(&source).to_str().unwrap().chars().count() > 260);
    let (_watcher, reports, _) =
        project.start(&format!("--watch --json -T cs_6_0 {source} -Fo {output}"));
    assert_eq!(counts(&reports.report()), [1, 0, 0, 1]);
    project.write_by_rename(&header, "#define K 2");
    assert_eq!(counts(&reports.report()), [1, 0, 0, 1]);
    project.write("plain.hlsl", hlsl("", "2"));
    assert_eq!(project.read(&output), project.plain("-T cs_6_0 plain.hlsl"));
}

#[test]
fn a_locked_output_stays_until_it_is_free() {
    const SHARE_READ: u32 = 1;
    let project = Project::with(&[("a.ll", &ir(1)), ("a.dxil", "earlier")]);
    let game =
        File::options().read(true).share_mode(SHARE_READ).open(project.path("a.dxil")).unwrap();
    project.run("a.ll").fails(1, "cannot write a.dxil");
    assert_eq!((project.text("a.dxil"), project.list("").len()), ("earlier".to_owned(), 2));

    let (_watcher, reports, _) = project.start("--watch a.ll --json");
    assert_eq!(counts(&reports.report())[2..], [1, 0]);
    drop(game);
    while counts(&reports.report())[2..] != [0, 1] {}
    assert_eq!(project.read("a.dxil"), project.plain("a.ll"));
}

/// Shells and build tools leave more copies of their pipes in a process than its standard streams.
#[test]
#[expect(unsafe_code, reason = "Rust makes no handle that can be inherited")]
fn the_daemon_holds_no_pipe_of_its_client() {
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    let (project, (reader, writer)) =
        (Project::with(&[("a.ll", &ir(1))]), std::io::pipe().unwrap());
    // SAFETY: the handle is open.
    unsafe {
        SetHandleInformation(writer.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)
    };
    let mut client = project.command("--daemon a.ll").spawn().unwrap();
    drop(writer);
    assert!(client.wait().unwrap().success());
    // It ends with the last copy, which would be the daemon's until that is idle and exits.
    std::io::read_to_string(reader).unwrap();
    assert_eq!(project.report("daemon status")["compiles"], 1);
}

/// Each is the other's file here.
#[test]
fn outputs_that_differ_in_letter_case_are_refused() {
    let project = Project::with(&[("a.ll", &ir(1))]);
    project.run("a.ll -Fo out -Fc OUT").fails(2, "would be written twice");
}

/// Visual Studio's shader step finds `dxc.exe` by name, and may pass a response file in UTF-16.
#[test]
fn as_dxc_it_takes_msbuilds_command_line() {
    let project = Project::with(&[
        ("my shaders/a.hlsl", &hlsl("#include \"k.h\"", "K + D")),
        ("inc/k.h", "#define K 1"),
    ]);
    fs::copy(PROGRAM, project.path("dxc.exe")).unwrap();
    let line = "\u{feff}/I\"inc\" /Zi /E\"main\" /Od /D D=2 /Fo\"a.cso\" /Fh\"a.h\" /Vn\"g_a\" /T cs_6_6 \
        /all_resources_bound /WX /nologo -Qembed_debug \"my shaders\\a.hlsl\"";
    project.write("tmp.rsp", Vec::from_iter(line.encode_utf16().flat_map(u16::to_le_bytes)));
    let mut dxc = project.tool(project.path("dxc.exe"));
    Run::of(dxc.arg("@tmp.rsp")).succeeds();
    assert!(project.read("a.cso").starts_with(b"DXBC") && project.text("a.h").contains("g_a[]"));
}
