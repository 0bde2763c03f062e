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
use crate::{cargo, execute, no_more, release};

pub const USAGE: &str = "[--from DIR]
    Makes an archive for this system in target/dist: the program, the shared library, completions,
    licences and the manual. `--from` names a folder in which the first two are built already.";

/// They keep their paths, so that the manual's links hold.
const COPIED: [&str; 7] = [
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
    no_more(args)?;
    let (program_folder, library_folder) = match from {
        Some(folder) => (folder.clone(), folder),
        None => (release::build(&["dxil-incr"])?, build_library()?),
    };

    let name = format!("dxil-incr-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let dist = target_dir().join("dist");
    let root = dist.join(&name);
    if root.exists() {
        fs::remove_dir_all(&root)?;
    }
    // As in DXC's releases, where Windows looks for a library beside its program.
    let library = format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}");
    let libraries = root.join(if cfg!(windows) { "bin" } else { "lib" });
    copy(&library_folder.join(&library), &libraries.join(library))?;
    if cfg!(all(windows, target_env = "msvc")) {
        copy(&library_folder.join("dxcompiler.dll.lib"), &root.join("lib/dxcompiler.lib"))?;
    }
    let program = root.join(format!("bin/dxil-incr{EXE_SUFFIX}"));
    copy(&program_folder.join(format!("dxil-incr{EXE_SUFFIX}")), &program)?;

    fs::create_dir(root.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        let script = process::bytes(Command::new(&program).args(["completions", shell]), b"")?;
        fs::write(root.join("completions").join(file), script)?;
    }
    COPIED.iter().try_for_each(|path| copy(&checkout().join(path), &root.join(path)))?;
    copy_licences(&root.join("licences"))?;

    // Windows has a `tar` too, which writes zip files.
    let archive = format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" });
    execute(Command::new("tar").current_dir(&dist).args(["-acf", &archive, &name]))?;
    println!("{}", dist.join(archive).display());
    Ok(())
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
fn copy_licences(folder: &Path) -> Result<()> {
    let tree =
        "tree --locked -p dxil-incr -p dxil-dxcompiler -e normal,no-proc-macro --prefix none";
    let tree = process::text(cargo().args(tree.split(' ')), b"")?;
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
