//! The programs that tests use, and where they are installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Names the tools folder, in place of `.tools` in the checkout.
pub const TOOLS_VARIABLE: &str = "DXIL_INCR_TOOLS";

/// A program that `cargo xtask setup` installs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// DXC 1.8's compiler and disassembler.
    Dxc,
    /// DXC 1.8's validator. A test that needs it needs `Dxv19` too.
    Dxv,
    /// Microsoft's 1.9 compiler for Windows, under Wine.
    Dxc19,
    /// Its validator.
    Dxv19,
    /// `dxil-run`, which runs containers on lavapipe.
    Runner,
    /// `dxil-isa`, which has a GPU's driver compile containers.
    Isa,
    /// clang 23.
    Clang,
    Lli,
    Opt,
    LlvmAs,
    /// LLVM 22's, for modern bitcode.
    LlvmDis,
    /// LLVM 14's, which reads DXIL's bitcode as it is.
    LlvmDis14,
    Objcopy,
    Bcanalyzer,
    Obj2yaml,
    FileCheck,
    SpirvVal,
    Ninja,
    Cmake,
    /// With the WebDAV module.
    Nginx,
    Bazel,
    Neovim,
    /// No program, but `dxcapi.h`, with the header that it includes and DXC's library beside it.
    DxcHeader,
}

impl Tool {
    pub const ALL: [Tool; 23] = [
        Tool::Dxc,
        Tool::Dxv,
        Tool::Dxc19,
        Tool::Dxv19,
        Tool::Runner,
        Tool::Isa,
        Tool::Clang,
        Tool::Lli,
        Tool::Opt,
        Tool::LlvmAs,
        Tool::LlvmDis,
        Tool::LlvmDis14,
        Tool::Objcopy,
        Tool::Bcanalyzer,
        Tool::Obj2yaml,
        Tool::FileCheck,
        Tool::SpirvVal,
        Tool::Ninja,
        Tool::Cmake,
        Tool::Nginx,
        Tool::Bazel,
        Tool::Neovim,
        Tool::DxcHeader,
    ];

    /// Where the program is, or will be once it is installed.
    pub fn path(self) -> PathBuf {
        let relative = match self {
            Tool::Dxc => "bin/dxc",
            Tool::Dxv => "bin/dxv",
            Tool::Dxc19 => "bin/dxc19",
            Tool::Dxv19 => "bin/dxv19",
            Tool::Runner => "bin/dxil-run",
            Tool::Isa => "bin/dxil-isa",
            Tool::Clang => "clang/bin/clang-23",
            Tool::Lli => "llvm/bin/lli",
            Tool::Opt => "llvm/bin/opt",
            Tool::LlvmAs => "llvm/bin/llvm-as",
            Tool::LlvmDis => "llvm/bin/llvm-dis",
            Tool::LlvmDis14 => "llvm14/bin/llvm-dis",
            Tool::Objcopy => "llvm/bin/llvm-objcopy",
            Tool::Bcanalyzer => "llvm/bin/llvm-bcanalyzer",
            Tool::Obj2yaml => "llvm/libexec/llvm/obj2yaml",
            Tool::FileCheck => "llvm/libexec/llvm/FileCheck",
            Tool::SpirvVal => "lavapipe/bin/spirv-val",
            Tool::Ninja => "build/bin/ninja",
            Tool::Cmake => "build/bin/cmake",
            Tool::Nginx => "nginx/usr/sbin/nginx",
            Tool::Bazel => "bazel/bin/bazel",
            Tool::Neovim => "nvim/bin/nvim",
            Tool::DxcHeader => "dxc-sdk/dxcapi.h",
        };
        tools_dir().join(format!("{relative}{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn is_installed(self) -> bool {
        self.path().is_file()
    }

    /// A command that runs the program.
    ///
    /// # Panics
    /// If it is not installed, so that a test cannot mistake that for a verdict.
    pub fn command(self) -> Command {
        let path = self.path();
        assert!(path.is_file(), "{} is missing: run `cargo xtask setup`", path.display());
        match (self, wine_launcher()) {
            (Tool::Dxc19 | Tool::Dxv19, [launcher, flags @ ..]) => {
                let mut command = Command::new(launcher);
                command.args(flags).arg(path);
                command
            }
            _ => Command::new(path),
        }
    }
}

/// The words to put before a command that starts Wine. Debian's has no preloader, so now and then
/// a heap at a random address is in its way. There are none where the system doesn't allow this.
pub fn wine_launcher() -> &'static [&'static str] {
    const FIXED: [&str; 2] = ["setarch", "--addr-no-randomize"];
    static IS_ALLOWED: LazyLock<bool> = LazyLock::new(|| {
        let trial = || Command::new(FIXED[0]).args([FIXED[1], "true"]).output();
        cfg!(target_os = "linux") && trial().is_ok_and(|it| it.status.success())
    });
    if *IS_ALLOWED { &FIXED } else { &[] }
}

/// Why a test that needs `tools` is skipped, if it is. None is skipped when `CI` is set.
pub fn skip_reason(tools: &[Tool]) -> Option<String> {
    if std::env::var_os("CI").is_some_and(|value| !value.is_empty()) {
        return None;
    }
    let implied = tools.contains(&Tool::Dxv).then_some(&Tool::Dxv19);
    let missing = tools.iter().chain(implied).find(|tool| !tool.is_installed())?;
    Some(format!("needs {missing:?}: run `cargo xtask setup`"))
}

/// The root of the repository.
pub fn checkout() -> &'static Path {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.find(|folder| folder.join("crates").is_dir()).expect("this crate is in the checkout")
}

pub fn tools_dir() -> PathBuf {
    checkout().join(std::env::var_os(TOOLS_VARIABLE).unwrap_or_else(|| ".tools".into()))
}

/// Holds a file for each package that is installed. That of a crate of ours has its sources' hash.
pub fn stamps_dir() -> PathBuf {
    tools_dir().join("installed")
}
