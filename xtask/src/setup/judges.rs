//! The crates of ours that are built into the tools folder, apart from the workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use dxil_testkit::{Tool, checkout, files, stamps_dir, tools_dir};

use super::{once, tools, windows};
use crate::{cargo, execute};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judge {
    Dxc,
    Runner,
}

pub const JUDGES: [Judge; 2] = [Judge::Dxc, Judge::Runner];

impl Judge {
    fn name(self) -> &'static str {
        match self {
            Judge::Dxc => "dxil-dxc",
            Judge::Runner => "dxil-run",
        }
    }

    pub fn manifest(self) -> PathBuf {
        checkout().join("dev").join(self.name()).join("Cargo.toml")
    }

    /// A cargo command for this crate, with what its build needs.
    pub fn cargo(self, subcommand: &str) -> Result<Command> {
        let tools = tools()?;
        let mut cargo = cargo();
        cargo.args([subcommand, "--quiet", "--manifest-path"]).arg(self.manifest());
        cargo.arg("--target-dir").arg(tools.join("target"));
        if self == Judge::Runner {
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

    /// Builds the programs, unless those that are there came from the same sources.
    pub(super) fn install(self) -> Result<()> {
        let (stamp, sources) = (stamps_dir().join(self.name()), self.hash_sources()?);
        if fs::read_to_string(&stamp).is_ok_and(|built| built == sources) {
            return Ok(());
        }
        eprintln!(
            "building {} (the runner's C++ takes a few minutes, the first time)",
            self.name()
        );
        execute(&mut self.cargo("build")?)?;
        let built = tools()?.join("target/debug");
        let programs: &[_] = match self {
            Judge::Dxc => {
                self.install_for_windows()?;
                let launcher = |tool| ("on-wine", tool);
                &[
                    ("dxc", Tool::Dxc),
                    ("dxv", Tool::Dxv),
                    launcher(Tool::Dxc19),
                    launcher(Tool::Dxv19),
                ]
            }
            Judge::Runner => &[("dxil-run", Tool::Runner), ("dxil-isa", Tool::Isa)],
        };
        fs::create_dir_all(tools_dir().join("bin"))?;
        programs.iter().try_for_each(|(name, tool)| replace(&built.join(name), &tool.path()))?;
        Ok(fs::write(stamp, sources)?)
    }

    fn install_for_windows(self) -> Result<()> {
        let target = tools()?.join("target/windows");
        let mut cargo = windows::cargo()?;
        cargo.args(["build", "--quiet", "--bin=dxc", "--bin=dxv", "--manifest-path"]);
        execute(cargo.arg(self.manifest()).arg("--target-dir").arg(&target))?;
        ["dxc", "dxv"].into_iter().try_for_each(|name| {
            let built = target.join(format!("{}/debug/{name}.exe", windows::TARGET));
            replace(&built, &tools_dir().join(format!("dxc19/{name}19.exe")))
        })
    }

    fn hash_sources(self) -> Result<String> {
        let manifest = self.manifest();
        let mut sources = files(&manifest.with_file_name("src"), "rs");
        sources.extend([manifest.with_extension("lock"), manifest]);
        if self == Judge::Runner {
            sources.push(checkout().join("dev/dxil-testkit/src/job.rs"));
        }
        let mut hasher = blake3::Hasher::new();
        for source in sources {
            hasher.update(&fs::read(source)?);
        }
        Ok(hasher.finalize().to_string())
    }
}

/// The old program may be running, and cannot be written to then.
fn replace(built: &Path, installed: &Path) -> Result<()> {
    fs::copy(built, installed.with_extension("new"))?;
    Ok(fs::rename(installed.with_extension("new"), installed)?)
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
