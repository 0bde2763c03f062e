//! Faults around the compiler. Each gives a message and loses nothing.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};

use dxil_testkit::library::Library;
use rustix::process::Signal;

use crate::project::{PROGRAM, Project, Run, counts, signal, wait_until};
use crate::{hlsl, ir};

#[test]
fn an_output_never_replaces_a_source() {
    let project = Project::with(&[
        ("a.ll", &ir(1)),
        ("a.hlsl", &hlsl("#include \"b.h\"", "1")),
        ("b.h", "// b"),
        ("flags", "a.ll -o flags"),
        ("a.cfg", "a.hlsl -T cs"),
    ]);
    symlink("a.ll", project.path("link")).unwrap();
    for arguments in [
        "a.ll -o a.ll",
        "a.ll -o ./link",
        "-T cs_6_0 a.hlsl -Fh ./b.h",
        "-T cs_6_0 a.hlsl -Fe a.hlsl",
        "a.ll --time-trace a.ll",
        "-T cs_6_0 a.hlsl -Fo traced --time-trace b.h",
        "build a.ll -o . --outputExt .ll",
        "@flags",
        "build a.cfg -o . --outputExt .cfg",
    ] {
        project.run(arguments).fails(1, "same file as the source");
    }
    assert_eq!((project.text("a.ll"), project.text("b.h")), (ir(1), "// b".into()));
    assert_eq!([project.text("flags"), project.text("a.cfg")], ["a.ll -o flags", "a.hlsl -T cs"]);
    project.run("a.ll -Fo x -Fc ./x").fails(2, "would be written twice");
    project.run("a.ll").succeeds();
    project.run("a.dxil").fails(1, "is a compiled container");
    project.run("-dumpbin a.dxil -Fc a.dxil").fails(1, "same file as the source");
}

#[test]
fn an_output_never_replaces_another_shaders_header() {
    let project = Project::with(&[
        ("noise.h", "#define K 1"),
        ("clouds.hlsl", &hlsl("#include \"noise.h\"", "K")),
        ("water.hlsl", &hlsl("#include \"linked.h\"", "K")),
        ("noise.hlsl", &hlsl("", "2")),
    ]);
    project.link("linked.h", "noise.h");
    // One is compiled before the shader that writes the header, and one after.
    for reader in ["clouds", "water"] {
        project.write("a.cfg", format!("{reader}.hlsl -T cs\nnoise.hlsl -T cs"));
        for flags in ["--force", "", ""] {
            project
                .run(&format!("build a.cfg -o . --header --outputExt= -j1 {flags}"))
                .fails(1, "same file as the source");
            assert_eq!(project.text("noise.h"), "#define K 1");
        }
    }
}

#[test]
fn an_output_keeps_its_permissions_and_a_read_only_one_its_bytes() {
    let project =
        Project::with(&[("a.ll", &ir(1)), ("a.dxil", "old"), (".dxil-incr-notes", "mine")]);
    let set_mode =
        |mode| fs::set_permissions(project.path("a.dxil"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o444);
    project.run("a.ll").fails(1, "cannot write a.dxil: it is read-only");
    assert_eq!(project.text("a.dxil"), "old");
    set_mode(0o600);
    project.run("build a.ll -o .").succeeds();
    assert_eq!(fs::metadata(project.path("a.dxil")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(project.text(".dxil-incr-notes"), "mine");
    set_mode(0o444);
    project.run("a.ll --touch").succeeds();
}

#[test]
fn a_link_or_a_device_stays_what_it_is() {
    let project = Project::with(&[("a.ll", &ir(1)), ("real", "old")]);
    symlink("real", project.path("link")).unwrap();
    project.run("a.ll -o link").succeeds();
    assert!(project.path("link").is_symlink());
    assert_eq!(project.read("real"), project.plain("a.ll"));
    project.remove("real");
    project.run("a.ll -o link").succeeds();
    assert_eq!(project.run("a.ll -o /dev/stdout").succeeds().stdout, project.read("real"));
}

#[test]
fn a_missing_or_read_only_folder_is_named() {
    let project = Project::with(&[("a.ll", &ir(1)), ("locked/a.dxil", "old")]);
    project.run("a.ll -o absent/a.dxil").fails(1, "cannot write absent/a.dxil: No such file");
    project.run("a.ll -o locked").fails(1, "cannot write locked: Is a directory");
    project.run("build a.ll -o a.ll").fails(1, "cannot write a.ll/a.dxil: Not a directory");
    Run::of(project.command("build a.ll -o out").env("DXIL_INCR_CACHE", "a.ll"))
        .fails(0, "cannot write to the cache");

    let set_mode =
        |path, mode| fs::set_permissions(project.path(path), Permissions::from_mode(mode));
    set_mode("locked", 0o555).unwrap();
    let mut command = project.tool(PROGRAM);
    // Permissions don't hold for root, and another user may not reach the checkout.
    if rustix::process::geteuid().is_root() {
        const NOBODY: u32 = 65534;
        Run::of(project.tool("cp").args([PROGRAM, "program"])).succeeds();
        ["", "program", "a.ll"].into_iter().try_for_each(|path| set_mode(path, 0o755)).unwrap();
        command = project.tool(project.path("program"));
        command.uid(NOBODY);
    }
    Run::of(command.args(["a.ll", "-o", "locked/a.dxil"]))
        .fails(1, "cannot write locked/a.dxil: Permission denied");
    assert_eq!((project.list("locked").len(), project.text("locked/a.dxil")), (1, "old".into()));
    set_mode("locked", 0o755).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_for_every_kind_of_output() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "1"))]);
    for flag in ["-Fo", "-Fc", "-Fh", "-Fre", "-MF", "-P -Fi", "--time-trace"] {
        project
            .run(&format!("-T cs_6_0 a.hlsl {flag} /dev/full"))
            .fails(1, "cannot write /dev/full: No space left");
    }
}

#[test]
fn a_cache_that_runs_out_of_room_spoils_no_later_build() {
    let project = Project::with(&[("src/a.ll", &ir(1))]);
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" build src -o out";
    Run::of(project.tool("sh").args(["-c", script, PROGRAM]).env("DXIL_INCR_CACHE", "cache"))
        .fails(1, "cannot write to the cache");
    assert_eq!(counts(&project.report("build src -o out")), [1, 0, 0, 1]);
    assert_eq!(project.read("out/a.dxil"), project.plain("src/a.ll"));
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_output() {
    let project = Project::with(&[("a.ll", &ir(1)), ("out/a.dxil", "old")]);
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" a.ll -o out/a.dxil";
    Run::of(project.tool("sh").args(["-c", script, PROGRAM])).fails(1, "cannot write out/a.dxil");
    assert_eq!(
        (project.list("out"), project.text("out/a.dxil")),
        (vec!["a.dxil".into()], "old".into())
    );
}

#[test]
fn a_closed_pipe_is_an_error_and_no_panic() {
    let project = Project::with(&[("a.ll", &ir(1))]);
    for arguments in ["a.ll -o -", "--help", "a.ll --watch --json"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = project.command(arguments).stdout(writer).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && message.contains("cannot write to standard output"),
            "{message}"
        );
    }
}

#[test]
fn a_worker_never_reads_its_requests_as_a_file() {
    let project = Project::new();
    let request = br#"{"arguments": ["dis", "-"]}"#;
    let run = Run::with_input(&mut project.command("--persistent_worker"), request).succeeds();
    assert!(run.json()["output"].as_str().unwrap().contains("holds its requests"));
}

#[test]
fn the_daemon_outlives_requests_past_its_limits() {
    let project = Project::new();
    project.run("daemon start").succeeds();
    let ask = |request: &[u8]| {
        let mut stream = UnixStream::connect(project.path("socket")).unwrap();
        stream.write_all(request).unwrap();
        std::io::read_to_string(stream).unwrap()
    };
    assert!(ask(&vec![b' '; 64 << 20]).starts_with(r#"{"refused":"#));
    let huge = r#"{"compile":{"identity":"","folder":"/","shader":{},"source_size":4000000000}}"#;
    assert_eq!(ask(format!("{huge}\n").as_bytes()), "");
    project.run("daemon status").succeeds();
}

#[test]
fn a_source_past_the_limit_is_refused_unread() {
    let project = Project::new();
    File::create(project.path("a.ll")).unwrap().set_len(4 << 30).unwrap();
    project.run("a.ll").fails(1, "larger than the limit");
    project.run("@a.ll").fails(2, "larger than the limit");
}

#[test]
fn ctrl_c_keeps_what_was_built() {
    const SHADERS: u64 = 1000;
    let project = Project::new();
    (0..SHADERS)
        .for_each(|seed| project.write(&format!("src/{seed}.ll"), Library::new(4, seed).to_ir()));
    let (mut build, _, lines) = project.start("build src -o out -j1");
    wait_until(|| project.path("out/0.dxil").exists());
    signal(build.0.id(), Signal::INT);
    assert!(lines.next().starts_with("interrupted: "));
    assert_eq!(build.0.wait().unwrap().code(), Some(130));
    assert!(project.list("out").len() < SHADERS as usize);
    assert_eq!(counts(&project.report("build src/0.ll -o out")), [0, 1, 0, 0]);
}

#[test]
fn ctrl_c_ends_a_single_compile_with_a_message() {
    let project = Project::with(&[("a.dxil", "old")]);
    let fifo = project.path("a.ll");
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let (mut compile, _, lines) = project.start("a.ll");
    // This returns once the program waits for its source.
    let _writer = File::options().write(true).open(fifo).unwrap();
    signal(compile.0.id(), Signal::INT);
    assert_eq!(lines.next(), "dxil-incr: interrupted");
    assert_eq!(compile.0.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    assert_eq!(project.text("a.dxil"), "old");
}

#[test]
fn a_panic_fails_its_own_shader_and_saves_a_reproducer() {
    for daemon in ["", "--daemon"] {
        let project = Project::with(&[
            ("a.hlsl", &hlsl("#include \"b.h\"", "V")),
            ("b.h", "#define V VALUE"),
        ]);
        project.write("a.cfg", "a.hlsl -T cs -D VALUE={1,oops,2}");
        let run = project.run(&format!("{daemon} build a.cfg -o out -X --crash-on-error --json"));
        assert_eq!(counts(&run.json()), [2, 0, 1, 2]);
        run.fails(101, "a bug in the compiler stopped a.hlsl -T cs_6_5 -E main -D VALUE=oops");

        fs::remove_file(project.path("b.h")).unwrap();
        let saved =
            project.list("").into_iter().find(|name| name.starts_with("dxil-incr-crash-")).unwrap();
        project.run(&format!("-T cs_6_5 {saved}")).fails(1, "`oops`");
    }
}
