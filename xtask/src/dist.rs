//! `cargo xtask dist`: the archive that users unpack.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use dxil_testkit::{checkout, process};
use pico_args::Arguments;
use serde_json::Value;

use crate::compiler::target_dir;
use crate::{cargo, execute, no_more, release, setup, wine};

pub const USAGE: &str = "[--windows] [--from DIR]
    Makes an archive in target/dist: the program, the shared library, completions, licences and the
    manual. It is for this system, or with `--windows` for that one, built here with the tools of
    `setup`. `--from` names a folder in which the program and the library are built already.";

/// In a Windows archive's folder `dxc`: DXC's files, and what stands in for each.
const STAND_INS: [(&str, &str); 4] = [
    ("dxc.exe", "dxil-incr.exe"),
    ("dxv.exe", "dxil-incr.exe"),
    ("dxcompiler.dll", "dxcompiler.dll"),
    ("dxil.dll", "dxcompiler.dll"),
];

/// They keep their paths, so that the manual's links hold.
const COPIED: [&str; 8] = [
    "CHANGELOG.md",
    "README.md",
    "ARCHITECTURE.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "crates/dxil-db/README.md",
    "docs",
    "integrations",
];

/// Each under the name that its shell looks for.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "dxil-incr.bash"),
    ("zsh", "_dxil-incr"),
    ("fish", "dxil-incr.fish"),
    ("powershell", "_dxil-incr.ps1"),
];

pub fn run(mut args: Arguments) -> Result<()> {
    let from: Option<PathBuf> = args.opt_value_from_str("--from")?;
    let is_cross = args.contains("--windows") && !cfg!(windows);
    no_more(args)?;
    let (program_folder, library_folder) = match from {
        Some(folder) => (folder.clone(), folder),
        None if is_cross => build_for_windows().map(|it| (it.clone(), it))?,
        None => (release::build(&["dxil-incr"])?, build_library()?),
    };
    let root = lay_out(&program_folder, &library_folder, is_cross, &target_dir().join("dist"))?;

    // Windows' `tar` writes zip files, and Linux's doesn't.
    let archive =
        root.with_added_extension(if is_cross || cfg!(windows) { "zip" } else { "tar.gz" });
    let archiver =
        if is_cross { &["python3", "-m", "zipfile", "-c"][..] } else { &["tar", "-acf"] };
    let mut pack = Command::new(archiver[0]);
    pack.current_dir(root.with_file_name("")).args(&archiver[1..]);
    execute(pack.args([&archive, &root].iter().filter_map(|it| it.file_name())))?;
    println!("{}", archive.display());
    Ok(())
}

/// Fills a folder in `dist` with all that an archive holds, and returns it.
pub fn lay_out(
    program_folder: &Path,
    library_folder: &Path,
    is_cross: bool,
    dist: &Path,
) -> Result<PathBuf> {
    let is_windows = is_cross || cfg!(windows);
    let (system, program, library) = match is_cross {
        true => ("windows", "dxil-incr.exe".into(), "dxcompiler.dll".into()),
        false => {
            (OS, format!("dxil-incr{EXE_SUFFIX}"), format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}"))
        }
    };
    let name = format!("dxil-incr-{}-{ARCH}-{system}", env!("CARGO_PKG_VERSION"));
    let root = dist.join(&name);
    if root.exists() {
        fs::remove_dir_all(&root)?;
    }

    // As in DXC's releases, where Windows looks for a library beside its program.
    let (programs, libraries) =
        (root.join("bin"), root.join(if is_windows { "bin" } else { "lib" }));
    copy(&library_folder.join(&library), &libraries.join(library))?;
    copy(&program_folder.join(&program), &programs.join(&program))?;
    if is_cross || cfg!(all(windows, target_env = "msvc")) {
        copy(&library_folder.join("dxcompiler.dll.lib"), &root.join("lib/dxcompiler.lib"))?;
    }
    // Apart from `bin`, which may be on a PATH that has DXC too.
    for (theirs, ours) in STAND_INS.iter().filter(|_| is_windows) {
        copy(&programs.join(ours), &root.join("dxc").join(theirs))?;
    }

    fs::create_dir(root.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        let program = programs.join(&program);
        let mut command = if is_cross { wine::command(&program)? } else { Command::new(program) };
        fs::write(
            root.join("completions").join(file),
            process::bytes(command.args(["completions", shell]), b"")?,
        )?;
    }
    COPIED.iter().try_for_each(|path| copy(&checkout().join(path), &root.join(path)))?;
    copy_licences(&root.join("licences"), is_cross)?;
    Ok(root)
}

/// Returns the folder that holds the program and the library.
fn build_for_windows() -> Result<PathBuf> {
    setup::install_without_runner()?;
    execute(wine::cargo()?.args([
        "build",
        "--profile=shipped",
        "--locked",
        "-pdxil-incr",
        "-pdxil-dxcompiler",
    ]))?;
    Ok(wine::built("shipped"))
}

/// Returns the folder that holds the result.
fn build_library() -> Result<PathBuf> {
    execute(cargo().args([
        "build",
        "--profile=shipped",
        "--locked",
        "--package",
        "dxil-dxcompiler",
    ]))?;
    Ok(target_dir().join("shipped"))
}

/// Those of the crates that are linked in, with a list of them all.
fn copy_licences(folder: &Path, is_cross: bool) -> Result<()> {
    let tree =
        "tree --locked -p dxil-incr -p dxil-dxcompiler -e normal,no-proc-macro --prefix none";
    let target = is_cross.then(|| format!("--target={}", setup::windows::TARGET));
    let tree = process::text(cargo().args(tree.split(' ')).args(target), b"")?;
    let linked: BTreeSet<Vec<_>> = tree.lines().map(|it| it.split(' ').take(2).collect()).collect();
    let metadata =
        process::bytes(cargo().args(["metadata", "--locked", "--format-version=1"]), b"")?;
    let metadata: Value = serde_json::from_slice(&metadata)?;

    let mut list = String::new();
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let [name, version, licence, manifest] = ["name", "version", "license", "manifest_path"]
            .map(|field| package[field].as_str().unwrap_or_default());
        if package["source"].is_null() || !linked.contains(&vec![name, &format!("v{version}")]) {
            continue;
        }
        list += &format!("{name} {version}: {licence}\n");
        let sources = Path::new(manifest).with_file_name("");
        // A crate that wraps C has that library's licence further down.
        for entry in walkdir::WalkDir::new(&sources) {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().to_uppercase();
            let is_notice = ["LICEN", "COPY", "NOTICE"].iter().any(|start| file.starts_with(start));
            if is_notice && !file.ends_with(".RS") && entry.file_type().is_file() {
                let inner = entry.path().strip_prefix(&sources)?;
                copy(entry.path(), &folder.join(format!("{name}-{version}")).join(inner))?;
            }
        }
    }
    Ok(fs::write(folder.join("crates.txt"), list)?)
}

/// A file or a whole folder.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    fs::create_dir_all(to.with_file_name(""))?;
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}
