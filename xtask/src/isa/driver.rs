//! Mesa's RADV, compiling for a Radeon RX 6800 that isn't there.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use dxil_testkit::{Tool, memo, process, tools_dir};

use crate::setup;

const FAMILY: &str = "navi21";

pub struct Driver {
    folder: PathBuf,
    /// Of the programs that answer, for the answers that are kept.
    digest: blake3::Hash,
}

#[derive(Clone, Copy)]
pub struct Code {
    pub instructions: u64,
    pub loops: u64,
    pub in_loops: u64,
    /// How many fit on one SIMD at a time.
    pub waves: u64,
    /// In bytes.
    pub scratch: u64,
    pub groupshared: u64,
}

impl Driver {
    pub fn install() -> Result<Driver> {
        let folder = setup::radv()?.join("usr");
        let mut hasher = blake3::Hasher::new();
        hasher.update(&fs::read(Tool::Isa.path())?);
        hasher.update(&fs::read(folder.join("lib/x86_64-linux-gnu/libvulkan_radeon.so"))?);
        Ok(Driver { folder, digest: hasher.finalize() })
    }

    pub fn measure(&self, container: &[u8]) -> Result<Code> {
        let mut command = Tool::Isa.command();
        command
            .arg(tools_dir().join("lavapipe/lib/libvulkan.so.1"))
            .env("VK_DRIVER_FILES", self.folder.join("share/vulkan/icd.d"))
            .env("LD_LIBRARY_PATH", self.folder.join("lib/x86_64-linux-gnu"))
            .env("RADV_FORCE_FAMILY", FAMILY)
            .env("RUST_BACKTRACE", "0")
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        let program = dxil_testkit::dxc::part(container, b"DXIL").unwrap_or(container);
        let key = [program, self.digest.as_bytes()];
        let text = memo::memo(FAMILY, &key, || process::bytes(&mut command, container))?;
        let text = String::from_utf8(text)?;
        let get = |name: &str| {
            let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
            value.and_then(|it| it.parse().ok()).with_context(|| format!("no `{name}`"))
        };
        Ok(Code {
            instructions: get("Instructions")?,
            loops: get("Loops")?,
            in_loops: get("In loops")?,
            waves: get("Subgroups per SIMD")?,
            scratch: get("Scratch size")?,
            groupshared: get("LDS size")?,
        })
    }
}
