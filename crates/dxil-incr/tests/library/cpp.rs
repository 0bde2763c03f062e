//! Through `host.cpp`, which is built against DXC's header and linked to DXC's library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dxil_testkit::{Tool, dxc, process};
use tempfile::TempDir;

use crate::{library, program, shaders};

const SCALE: &str = "scale.hlsl -E scale -T cs_6_0 -I inc";

struct Host {
    folder: TempDir,
}

impl Host {
    fn build() -> Host {
        let folder = TempDir::new().unwrap();
        process::bytes(
            Command::new("cp").arg("-r").arg(shaders().join(".")).arg(folder.path()),
            b"",
        )
        .unwrap();
        let mut compiler = Command::new("c++");
        compiler.current_dir(&folder).arg(shaders().with_file_name("host.cpp"));
        compiler.args(["-std=c++17", "-Wall", "-Wextra", "-Werror", "-pthread", "-o", "host"]);
        compiler.arg("-isystem").arg(sdk()).arg("-L").arg(sdk()).arg("-ldxcompiler");
        process::bytes(&mut compiler, b"").unwrap();
        Host { folder }
    }

    fn run(&self, suite: &str, library_folder: &Path, fallback: &Path) {
        let mut host = Command::new(self.folder.path().join("host"));
        host.current_dir(&self.folder).arg(suite).env("TMPDIR", self.folder.path());
        host.env("LD_LIBRARY_PATH", library_folder).env("DXIL_INCR_FALLBACK_LIBRARY", fallback);
        process::bytes(&mut host, b"").unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    /// Checks that the program writes `file` as the host did.
    #[track_caller]
    fn agrees(&self, file: &str, flags: &str) {
        let written = program(self.folder.path(), &format!("{SCALE} {flags}"));
        assert!(written == self.read(file), "{file}");
    }
}

fn sdk() -> PathBuf {
    Tool::DxcHeader.path().parent().unwrap().to_owned()
}

/// One test, as most of its time goes into building the host.
#[dxil_testkit::test(DxcHeader, Dxv)]
fn a_program_written_for_dxc_gets_the_programs_bytes() {
    let (host, library) = (Host::build(), library());
    let (ours, none) = (library.parent().unwrap(), Path::new(""));
    host.run("common", &sdk(), none);

    host.run("common", ours, none);
    assert_eq!([host.read("version"), b"\n".into()].concat(), program(ours, "--version"));
    dxc::validate(&host.read("plain.dxil")).unwrap();
    host.agrees("plain.dxil", "-DOFFSET=1 -Fo -");
    host.agrees("threaded.dxil", "-DOFFSET=7 -Fo -");
    host.agrees("embedded.dxil", "-Zi -D OFFSET -Fo -");
    let split = "-DOFFSET=1 -Zi -Qstrip_reflect -Fd ./";
    for (file, flag) in [("dxil", "-Fo"), ("rs", "-Frs"), ("re", "-Fre"), ("sh", "-Fsh")] {
        host.agrees(&format!("split.{file}"), &format!("{split} {flag} -"));
    }
    let written = dxil_testkit::files(host.folder.path(), "pdb");
    assert!(written.len() == 2 && fs::read(&written[0]).unwrap() == host.read("split.pdb"));

    for fallback in [none, &library, Path::new("missing.so")] {
        host.run("ours", ours, fallback);
    }
    host.agrees("job.dxil", "-DOFFSET=9 -HV 2018 -Fo -");

    host.run("fallback", ours, &sdk().join("libdxcompiler.so"));
    host.agrees("plain.dxil", "-DOFFSET=1 -Fo -");
    dxc::validate_unsigned(&host.read("rare.dxil")).unwrap();
}
