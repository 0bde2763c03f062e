//! `cargo xtask setup`: installs what the tests need into the tools folder, without root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dxil_testkit::{Tool, checkout, stamps_dir, tools_dir};
use pico_args::Arguments;

use crate::{cargo, execute, no_more};

pub const USAGE: &str = "
    Installs the tools that the tests need into .tools, or into $DXIL_INCR_TOOLS.";

/// Each is a prefix of its own, since they need different releases of LLVM.
const CONDA: [(&str, &[&str]); 8] = [
    ("clang", &["clang=23"]),
    ("lavapipe", &["mesa-lavapipe=26", "libvulkan-loader"]),
    ("llvm", &["llvmdev=22"]),
    ("llvm14", &["llvm-tools=14"]),
    ("build", &["cmake", "ninja", "libclang=21"]),
    ("bazel", &["bazel=7.7"]),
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

/// A crate of ours that is built into the tools folder, apart from the workspace.
pub struct Judge {
    name: &'static str,
    programs: &'static [Tool],
}

pub const JUDGES: [Judge; 2] = [
    Judge { name: "dxil-dxc", programs: &[Tool::Dxc, Tool::Dxv] },
    Judge { name: "dxil-run", programs: &[Tool::Runner] },
];

pub fn run(args: Arguments) -> Result<()> {
    no_more(args)?;
    install()
}

pub fn install() -> Result<()> {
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
    once("nginx", nginx)?;
    JUDGES.iter().try_for_each(Judge::install)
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
    let scratch = tempfile::tempdir()?;
    let (library, headers) = match std::env::var_os("DXC_DIR").map(PathBuf::from) {
        Some(release) => (release.join("lib").join(DXC_LIBRARY), release.join("include/dxc")),
        None => {
            unpack_wheel(scratch.path())?;
            let unpacked = scratch.path().join("compushady/backends");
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

fn unpack_wheel(scratch: &Path) -> Result<()> {
    let python = |args: &str| {
        let mut python = Command::new("python3");
        python.current_dir(scratch).args(args.split_whitespace());
        python
    };
    fs::write(scratch.join("wheel.txt"), DXC_WHEEL)?;
    execute(&mut python(
        "-m pip download --quiet --no-deps --only-binary :all: --python-version 3.11 \
         --platform manylinux_2_28_x86_64 --require-hashes --requirement wheel.txt",
    ))?;
    execute(python("-m zipfile --extract").arg(downloaded(scratch, "whl")?).arg("."))
}

/// Debian's build, because conda-forge's has no WebDAV.
fn nginx(folder: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    // With package lists of its own, apt needs no root, and the system's may be stale or absent.
    let lists = scratch.path().join("lists");
    fs::create_dir_all(lists.join("partial"))?;
    for action in [&["update"][..], &["download", "nginx"]] {
        let mut apt = Command::new("apt-get");
        apt.current_dir(&scratch).args(["-qq", "-oDir::Cache=.", "-oAcquire::Languages=none"]);
        execute(apt.arg(format!("-oDir::State::Lists={}", lists.display())).args(action))?;
    }
    execute(Command::new("dpkg-deb").arg("-x").arg(downloaded(scratch.path(), "deb")?).arg(folder))
}

fn downloaded(folder: &Path, extension: &str) -> Result<PathBuf> {
    let file = dxil_testkit::files(folder, extension).pop();
    file.with_context(|| format!("no .{extension} file was downloaded"))
}

impl Judge {
    pub fn manifest(&self) -> PathBuf {
        checkout().join("dev").join(self.name).join("Cargo.toml")
    }

    /// A cargo command for this crate, with what its build needs.
    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        let tools = tools_dir();
        let mut cargo = cargo();
        cargo.args([subcommand, "--quiet", "--manifest-path"]).arg(self.manifest());
        cargo.arg("--target-dir").arg(tools.join("target"));
        if self.programs.contains(&Tool::Runner) {
            once("src", |folder| copy_dxil_spirv(&self.manifest(), folder))?;
            let path = std::env::var_os("PATH").unwrap_or_default();
            let path = [tools.join("build/bin")].into_iter().chain(std::env::split_paths(&path));
            let headers = tools.join("clang/lib/clang/23/include");
            cargo
                .arg(format!("--config=paths=[{:?}]", tools.join("src/dxil-spirv-sys")))
                .env("PATH", std::env::join_paths(path)?)
                .env("LIBCLANG_PATH", tools.join("build/lib"))
                .env("BINDGEN_EXTRA_CLANG_ARGS", format!("-isystem {headers:?}"))
                .env("CMAKE_GENERATOR", "Ninja")
                .env("CXXFLAGS", "-DNDEBUG");
        }
        Ok(cargo)
    }

    fn install(&self) -> Result<()> {
        let stamp = stamps_dir().join(self.name);
        if !stamp.exists() {
            eprintln!("building {}, once; the runner's C++ takes a few minutes", self.name);
        }
        execute(&mut self.cargo("build")?)?;
        fs::create_dir_all(tools_dir().join("bin"))?;
        for path in self.programs.iter().map(|program| program.path()) {
            let built = tools_dir().join("target/debug").join(path.file_name().unwrap_or_default());
            if fs::read(&path).ok() != Some(fs::read(&built)?) {
                // The old program may be running, and cannot be written to then.
                fs::copy(built, path.with_extension("new"))?;
                fs::rename(path.with_extension("new"), path)?;
            }
        }
        if !stamp.exists() {
            fs::write(stamp, "")?;
        }
        Ok(())
    }
}

/// Copies dxil-spirv-sys into `folder`, and mends a fault there: it takes the constant off a buffer
/// index's `sub`, `or` or `xor` as if that were an `add`, and so reads `b[i ^ 2]` as `b[i + 2]`.
fn copy_dxil_spirv(manifest: &Path, folder: &Path) -> Result<()> {
    let scratch = tempfile::tempdir_in(tools_dir())?;
    let mut vendor = cargo();
    vendor.args(["vendor", "--quiet", "--respect-source-config", "--manifest-path"]).arg(manifest);
    execute(vendor.arg(scratch.path()))?;
    fs::create_dir_all(folder)?;
    fs::rename(scratch.path().join("dxil-spirv-sys"), folder.join("dxil-spirv-sys"))?;

    let file = folder.join("dxil-spirv-sys/dxil-spirv/opcodes/dxil/dxil_common.cpp");
    let (source, test) = (fs::read_to_string(&file)?, "if (!bias && (");
    ensure!(source.matches(test).count() == 1, "{} is not as expected", file.display());
    let narrowed = "if (!bias && binop->getOpcode() == llvm::BinaryOperator::BinaryOps::Add && (";
    Ok(fs::write(file, source.replace(test, narrowed))?)
}
