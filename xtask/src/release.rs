//! The program as releases ship it: statically linked, and optimised from a profile.
//!
//! Most compiles last a few milliseconds, so loading libraries and paging in scattered code are much
//! of their time.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use dxil_testkit::library::Library;
use dxil_testkit::{Case, Tool, checkout, files, process};

use crate::compiler::target_dir;
use crate::{cargo, execute, gen_project};

/// The benchmarks use other seeds.
const TRAINING_SEED: usize = 1 << 20;

/// Builds these packages, and returns the folder that holds their programs.
pub fn build(packages: &[&str]) -> Result<PathBuf> {
    let merger = Tool::LlvmAs.path().with_file_name(format!("llvm-profdata{EXE_SUFFIX}"));
    let selection: Vec<_> = packages.iter().flat_map(|package| ["--package", package]).collect();
    if !merger.exists() {
        eprintln!("building without a profile, which needs the tools of `cargo xtask setup`");
        return cargo_build(&selection, "shipped", None);
    }
    let counts = tempfile::tempdir()?;
    let flag = format!("-Cprofile-generate={}", target_dir().join("instrumented").display());
    // Other packages would change the crates' features, and so the names that a profile goes by.
    let only_program = [&selection[..], &["--bin", "dxil-incr"]].concat();
    let instrumented = cargo_build(&only_program, "instrumented", Some(flag))?;
    train(&instrumented.join(format!("dxil-incr{EXE_SUFFIX}")), counts.path())?;

    let merged = counts.path().join("merged.profdata");
    execute(
        Command::new(merger)
            .args(["merge", "-o"])
            .arg(&merged)
            .args(files(counts.path(), "profraw")),
    )?;
    cargo_build(&selection, "shipped", Some(format!("-Cprofile-use={}", merged.display())))
}

fn cargo_build(selection: &[&str], name: &str, profile_flag: Option<String>) -> Result<PathBuf> {
    // Naming the target keeps the flags from macros and build scripts, which cannot be static.
    let host = process::text(Command::new("rustc").args(["--print", "host-tuple"]), b"")?;
    let mut flags = Vec::from_iter(profile_flag);
    flags.extend((!cfg!(target_os = "macos")).then(|| "-Ctarget-feature=+crt-static".into()));
    if cfg!(target_os = "linux") {
        // The second keeps code that the profile never reached off the pages of the rest.
        let linux = ["-Crelocation-model=static", "-Clink-arg=-Wl,-z,keep-text-section-prefix"];
        flags.extend(linux.map(String::from));
    }
    let folder = target_dir().join("static").join(name);
    let mut build = cargo();
    build
        .args(["build", "--profile=shipped", "--target", host.trim(), "--target-dir"])
        .arg(&folder);
    build.args(selection);
    execute(build.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))?;
    Ok(folder.join(host.trim()).join("shipped"))
}

/// Compiles the project's test shaders and some generated ones, leaving profiles in `scratch`.
fn train(program: &Path, scratch: &Path) -> Result<()> {
    let run = |flags: &[&str], input: &Path, output: &str| {
        let mut command = Command::new(program);
        let cache = if flags.first() == Some(&"build") { "cache" } else { "off" };
        command.env("LLVM_PROFILE_FILE", scratch.join("%m.profraw")).env("DXIL_INCR_CACHE", cache);
        command.current_dir(scratch).args(flags).arg(input).args(["-o", output]);
        execute(command.stderr(Stdio::null())).with_context(|| input.display().to_string())
    };
    let compile = |flags: &[&str], input: &Path| run(flags, input, "out.dxil");
    let write = |name: &str, text| fs::write(scratch.join(name), text).map(|()| scratch.join(name));

    let (testdata, mut configuration) = (checkout().join("testdata"), String::new());
    let folders = ["cases", "hlsl", "pipelines"].map(|folder| testdata.join(folder));
    for source in folders.iter().flat_map(|folder| files(folder, "hlsl")) {
        let text = fs::read_to_string(&source)?;
        let header = |key| Case::comments(&text).filter_map(move |it| it.trim().strip_prefix(key));
        for flags in header("Flags:") {
            compile(&flags.split_whitespace().collect::<Vec<_>>(), &source)?;
        }
        for stage in header("Stages:").flat_map(str::split_whitespace) {
            compile(&["-T", &format!("{stage}_6_6"), "-E", stage], &source)?;
            let path = source.display();
            configuration += &format!("\"{path}\" -T {stage} -E {stage} -o all -D COPY={{0,1}}\n");
        }
    }
    run(&["build"], &write("shaders.cfg", configuration)?, "built")?;
    files(&testdata.join("cases"), "ll").iter().try_for_each(|source| compile(&[], source))?;

    let library = Library::new(500, TRAINING_SEED as u64);
    compile(&[], &write("library.ll", library.to_ir())?)?;
    compile(&["-T", "lib_6_6"], &write("library.hlsl", library.to_hlsl())?)?;
    for index in 0..30 {
        write(&format!("shader{index}.ll"), gen_project::shader(TRAINING_SEED + index))?;
    }
    run(&["build"], scratch, "built")
}
