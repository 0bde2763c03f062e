//! DXC's containers for a shader.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use dxil_testkit::dxc::Release;
use dxil_testkit::{Tool, memo, process};

/// A way to have DXC compile a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// By 1.8, unless it is too old for the Shader Model.
    Usual,
    Unoptimised,
    Windows,
}

impl Build {
    pub const ALL: [Build; 3] = [Build::Usual, Build::Unoptimised, Build::Windows];

    pub fn name(self) -> &'static str {
        match self {
            Build::Usual => "1.8",
            Build::Unoptimised => "Od",
            Build::Windows => "1.9",
        }
    }

    /// The container, or DXC's errors.
    pub fn compile(self, file: &Path, flags: &[String]) -> Result<Vec<u8>, String> {
        let release =
            if self == Build::Windows { Release::V1_9 } else { Release::for_flags(flags) };
        let mut flags = flags.to_vec();
        if self == Build::Unoptimised {
            flags.retain(|flag| !matches!(flag.get(1..), Some("O0" | "O1" | "O2" | "O3" | "WX")));
            flags.push("-Od".into());
        }
        let container = match whole_text(file, &flags) {
            Some(text) => memo::dxc_file(release, file, &text, &flags),
            None => release.compile_file(file, &flags),
        };
        container.map_err(|errors| errors.0)
    }
}

impl FromStr for Build {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Build, Self::Err> {
        Build::ALL.into_iter().find(|build| build.name() == name).ok_or("it is 1.8, Od or 1.9")
    }
}

/// Text that changes if the file or anything that it includes does.
pub fn whole_text(file: &Path, flags: &[String]) -> Option<String> {
    let source = fs::read_to_string(file).ok().filter(|source| !source.contains("include"));
    source.or_else(|| preprocess(file, flags))
}

pub fn preprocess(file: &Path, flags: &[String]) -> Option<String> {
    let is_for_preprocessor = |flag: &&String| flag.starts_with("-D") || flag.starts_with("-I");
    let mut dxc = Tool::Dxc.command();
    process::text(dxc.args(flags.iter().filter(is_for_preprocessor)).arg("-P").arg(file), b"").ok()
}
