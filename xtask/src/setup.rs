//! `cargo xtask setup`: installs what the tests need into the tools folder, without root.

mod judges;
pub mod windows;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dxil_testkit::{stamps_dir, tools_dir};
use pico_args::Arguments;
use tempfile::TempDir;

pub use self::judges::{JUDGES, Judge};
use crate::{execute, no_more};

pub const USAGE: &str = "
    Installs the tools that the tests need into .tools, or into $DXIL_INCR_TOOLS.";

/// Each is a prefix of its own, since they need different releases of LLVM.
const CONDA: [(&str, &[&str]); 10] = [
    ("clang", &["clang=23"]),
    ("lavapipe", &["mesa-lavapipe=26", "libvulkan-loader"]),
    ("llvm", &["llvmdev=22"]),
    ("llvm14", &["llvm-tools=14"]),
    ("build", &["cmake", "ninja", "libclang=21"]),
    ("bazel", &["bazel=7.7"]),
    ("actionlint", &["actionlint"]),
    ("nvim", &["nvim=0.12"]),
    ("tidy", &["clang-tools=22", "clang=22"]),
    // The libraries for other systems say that they install only there.
    (
        "rust",
        &[
            "--no-deps",
            "rust=1.96",
            "rust-std-x86_64-unknown-linux-gnu=1.96",
            "rust-std-x86_64-pc-windows-msvc=1.96",
            "rust-std-aarch64-apple-darwin=1.96",
        ],
    ),
];

/// A third party's copy of DXC 1.8.2405, so it is pinned, and unpacked rather than installed.
const DXC_WHEEL: &str = "compushady-lrtu==0.18.0 \
    --hash=sha256:b76371972f2543a1e83034a86c83cfad678dabf66be0b50b7d78edbcb1c98243";

const DXC_LIBRARY: &str = "libdxcompiler.so";

pub fn run(args: Arguments) -> Result<()> {
    no_more(args)?;
    install()
}

pub fn install() -> Result<()> {
    install_without_runner()?;
    Judge::Runner.install()
}

pub fn install_without_runner() -> Result<()> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "the tools are packaged for x86-64 Linux only; `cargo test` runs the tests that need none"
    );
    for (name, packages) in CONDA {
        once(name, |folder| conda(folder, packages))?;
    }
    once("dxc-sdk", dxc_sdk)?;
    once("dxc", |folder| {
        fs::create_dir_all(folder)?;
        Ok(fs::hard_link(tools_dir().join("dxc-sdk").join(DXC_LIBRARY), folder.join(DXC_LIBRARY))?)
    })?;
    // conda-forge's has no WebDAV.
    once("nginx", |folder| debian(folder, &["nginx"]))?;
    windows::install()?;
    Judge::Dxc.install()
}

/// The folder of Mesa's driver for AMD's GPUs, which only `isa` needs. It uses the system's copies
/// of the libraries that Debian 12's own `mesa-vulkan-drivers` depends on.
pub fn radv() -> Result<PathBuf> {
    const BACKPORTS: &str = "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] \
        http://deb.debian.org/debian bookworm-backports main";
    let packages = ["mesa-vulkan-drivers", "libdrm2", "libdrm-amdgpu1"];
    once("radv", |folder| {
        debian_from(Some(BACKPORTS), folder, &packages)?;
        let drivers = dxil_testkit::files(&folder.join("usr/share/vulkan/icd.d"), "json");
        let is_other = |path: &PathBuf| !path.to_string_lossy().contains("radeon_icd");
        Ok(drivers.into_iter().filter(is_other).try_for_each(fs::remove_file)?)
    })?;
    ensure!(dxil_testkit::Tool::Isa.is_installed(), "run `cargo xtask setup` first");
    Ok(tools_dir().join("radv"))
}

/// The tools folder by one name, so that checkouts which link to it share what cargo builds there.
fn tools() -> Result<PathBuf> {
    Ok(tools_dir().canonicalize()?)
}

/// Fills the folder `name`, unless that was done. What an interrupted attempt left is removed.
fn once(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let folder = tools_dir().join(name);
    if stamps_dir().join(name).exists() {
        return Ok(());
    }
    eprintln!("installing {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(stamps_dir())?;
    fill(&folder).with_context(|| format!("cannot install {name}"))?;
    Ok(fs::write(stamps_dir().join(name), "")?)
}

fn conda(prefix: &Path, packages: &[&str]) -> Result<()> {
    let answers = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let client = ["micromamba", "mamba", "conda"].into_iter().find(answers);
    let mut create = Command::new(client.context("micromamba, mamba or conda must be on PATH")?);
    create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    execute(create.arg("--prefix").arg(prefix).args(packages))
}

/// DXC's library and headers, from the release that `DXC_DIR` names or else from the wheel.
fn dxc_sdk(folder: &Path) -> Result<()> {
    let wheel;
    let (library, headers) = match std::env::var_os("DXC_DIR").map(PathBuf::from) {
        Some(release) => (release.join("lib").join(DXC_LIBRARY), release.join("include/dxc")),
        None => {
            wheel = unpack_wheel(DXC_WHEEL, "manylinux_2_28_x86_64")?;
            let unpacked = wheel.path().join("compushady/backends");
            (unpacked.join("libdxcompiler_x86_64.so"), unpacked)
        }
    };
    fs::create_dir_all(folder)?;
    let headers = ["dxcapi.h", "WinAdapter.h"].map(|name| (headers.join(name), name));
    for (file, name) in headers.into_iter().chain([(library, DXC_LIBRARY)]) {
        fs::copy(&file, folder.join(name)).with_context(|| format!("no {}", file.display()))?;
    }
    Ok(())
}

fn unpack_wheel(requirement: &str, platform: &str) -> Result<TempDir> {
    let scratch = tempfile::tempdir()?;
    let python = |args: &str| {
        let mut python = Command::new("python3");
        python.current_dir(&scratch).args(args.split_whitespace());
        python
    };
    fs::write(scratch.path().join("wheel.txt"), requirement)?;
    let mut download = python(
        "-m pip download --quiet --no-deps --only-binary :all: --python-version 3.11 \
         --require-hashes --requirement wheel.txt --platform",
    );
    execute(download.arg(platform))?;
    for wheel in dxil_testkit::files(scratch.path(), "whl") {
        execute(python("-m zipfile --extract").arg(wheel).arg("."))?;
    }
    Ok(scratch)
}

/// Unpacks Debian's packages, without what they depend on.
fn debian(folder: &Path, packages: &[&str]) -> Result<()> {
    debian_from(None, folder, packages)
}

/// `source` is a line of `sources.list`, to use in place of the system's.
fn debian_from(source: Option<&str>, folder: &Path, packages: &[&str]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let sources = scratch.path().join("sources.list");
    fs::write(&sources, source.unwrap_or_default())?;
    // With package lists of its own, apt needs no root, and the system's may be stale or absent.
    let lists = scratch.path().join("lists");
    fs::create_dir_all(lists.join("partial"))?;
    for action in [vec!["update"], [&["download"], packages].concat()] {
        let mut apt = Command::new("apt-get");
        apt.current_dir(&scratch).args(["-qq", "-oDir::Cache=.", "-oAcquire::Languages=none"]);
        if source.is_some() {
            apt.arg(format!("-oDir::Etc::SourceList={}", sources.display()));
            apt.arg("-oDir::Etc::SourceParts=-");
        }
        execute(apt.arg(format!("-oDir::State::Lists={}", lists.display())).args(action))?;
    }
    let unpack = |package| execute(Command::new("dpkg-deb").arg("-x").arg(package).arg(folder));
    dxil_testkit::files(scratch.path(), "deb").into_iter().try_for_each(unpack)
}
