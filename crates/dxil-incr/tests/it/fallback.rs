//! Shaders that go to another `dxc`, which here is a script that copies what it reads.

use dxil_container::read::Container;
use dxil_testkit::Tool;

use crate::hlsl;
use crate::project::{Project, Run, counts};

/// It knows one header, `k.h`, beside its input or in `../far`. It fails at `-M` if `no-M` exists.
pub fn mock_dxc(version: u32) -> String {
    format!(
        r#"echo "$@" >> "$0.log"
while [ $# -gt 0 ]; do case $1 in
  --version) exec cat "$0.version";; -M) list=1;; -Fo) out=$2;; -setprivate) private=$2;; *.hlsl) input=$1;;
esac; shift; done
header=${{input%/*}}/k.h; [ -e $header ] || header=${{input%/*}}/../far/k.h
if [ -n "$list" ]; then [ ! -e no-M ] && printf '%s: %s \\\n %s\n' $input $input $header; exit; fi
{{ echo {version}; cat "$0.version" $input $header $private; }} > $out
"#
    )
}

fn project() -> Project {
    let project = Project::with(&[
        ("src/a.hlsl", &hlsl("#include \"k.h\"", "K")),
        ("far/k.h", "#define K 1"),
        ("private", "one"),
        ("dxc.version", "1.8"),
    ]);
    project.write_script("dxc", &mock_dxc(1));
    project
}

const FLAGS: &str = "-T cs_6_0 -I far -metal -setprivate private";

#[test]
fn every_input_of_dxc_makes_its_output_stale() {
    let project = project();
    let built = || {
        let mut build = project.command("build src/a.hlsl -o out --json --fallback-dxc dxc");
        let path = format!("{}:{}", project.path("").display(), std::env::var("PATH").unwrap());
        let report = Run::of(build.args(["-X", FLAGS]).env("PATH", path)).succeeds().json();
        let plain = project.plain(&format!("{FLAGS} src/a.hlsl --fallback-dxc ./dxc"));
        assert_eq!(project.read("out/a.dxil"), plain);
        counts(&report)[0]
    };
    assert_eq!([built(), built()], [1, 0]);
    project.write_script("dxc", &mock_dxc(2));
    assert_eq!([built(), built()], [1, 0]);
    let library = format!("libdxcompiler{}", std::env::consts::DLL_SUFFIX);
    for path in ["far/k.h", "src/k.h", "private", "dxc.version", &library] {
        project.write(path, format!("#define K 2 // {path}"));
        assert_eq!([built(), built()], [1, 0], "{path}");
    }
    project.write("no-M", "");
    project.write("private", "three");
    assert_eq!([built(), built()], [1, 1]);
}

#[test]
fn a_depfile_names_dxc_and_says_if_inputs_are_unknown() {
    let project = project();
    let depfile = || {
        project.run(&format!("{FLAGS} src/a.hlsl --fallback-dxc ./dxc -Fo o -MF d")).succeeds();
        project
            .text("d")
            .replace(&project.path("").canonicalize().unwrap().display().to_string(), "")
    };
    let known = "o: src/a.hlsl \\\n  far/k.h \\\n  /dxc \\\n  private";
    assert_eq!(depfile(), format!("{known}\n"));
    project.write("no-M", "");
    assert_eq!(
        depfile(),
        format!("{known} \\\n  dxil-incr-unknown-inputs\n\ndxil-incr-unknown-inputs:\n")
    );
}

#[test]
fn flags_that_mean_nothing_here_reach_dxc() {
    let project = project();
    let flags = "-Vd -opt-disable gvn -fvk-t-shift 1 0 -Qunused-arguments -fnewer";
    project
        .run(&format!("{FLAGS} {flags} --check-all src/a.hlsl -Fo o --fallback-dxc ./dxc"))
        .succeeds();
    let log = project.text("dxc.log");
    assert!(log.contains(flags) && !log.contains("--check-all"), "{log}");
}

#[dxil_testkit::test(Dxc)]
fn debug_data_gets_the_name_that_its_container_gives() {
    let project = Project::with(&[("a.hlsl", &hlsl("", "1")), ("pdb/.keep", "")]);
    // The tests' `dxc` writes no debug file, so the script writes one where DXC's would.
    let script = r#"for word; do [ "$last" = -Fd ] && file=$word; last=$word; done
        case $file in '') ;; */) echo data > $file/hash.pdb;; *) echo data > $file;; esac"#;
    // `-metal` only brings the shader there.
    let filter = r#"for word; do shift; [ "$word" = -metal ] || set -- "$@" "$word"; done"#;
    let dxc = Tool::Dxc.path();
    project.write_script("dxc", &format!("{filter}\n{} \"$@\" || exit\n{script}", dxc.display()));
    let run = |place: &str| {
        project.run(&format!("-T cs_6_0 -metal a.hlsl -Zi -Fo o --fallback-dxc ./dxc -Fd {place}"))
    };
    let name = |place| {
        run(place).succeeds();
        Container::parse(&project.read("o")).unwrap().debug_name().unwrap().unwrap()
    };
    assert_eq!((name("a.pdb"), project.text("a.pdb")), ("a.pdb".into(), "data\n".into()));
    assert_eq!(project.text(&format!("pdb/{}", name("pdb/"))), "data\n");
    let first = project.read("o");
    name("pdb/");
    assert!(project.read("o") == first, "no temporary name shows in it");
    run("a.hlsl").fails(1, "same file as the source");
}
