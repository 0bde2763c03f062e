//! DXC: its validators, compilers and disassemblers.
//!
//! A function that takes no [`Release`] uses 1.8 unless its input is too new for that.

use std::path::Path;
use std::process::Command;

use crate::server::Pool;
use crate::{Error, Result, Tool, process};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    /// For Linux. It knows Shader Models up to 6.8.
    V1_8,
    /// Microsoft's own for Windows, under Wine.
    V1_9,
}

/// Checks a container with both validators, and its digest with an independent implementation.
pub fn validate(container: &[u8]) -> Result<()> {
    validate_with(&WINDOWS, Some(&["-"]), container)
}

static WINDOWS: Pool = Pool::new(|| dxv19(&["--serve"]));

/// With Microsoft's alone, which starts no process.
pub fn validate_on_windows(container: &[u8]) -> Result<()> {
    validate_with(&WINDOWS, None, container)
}

/// As [`validate`], leaving the digest unchecked.
pub fn validate_unsigned(container: &[u8]) -> Result<()> {
    static WINDOWS: Pool = Pool::new(|| dxv19(&["--unsigned", "--serve"]));
    validate_with(&WINDOWS, Some(&["--unsigned", "-"]), container)
}

/// The container with the digest that the independent implementation gives it. Only its header
/// has to be well formed. Needs [`Tool::Dxv`].
pub fn sign(container: &[u8]) -> Result<Vec<u8>> {
    process::bytes(Tool::Dxv.command().args(["--sign", "-"]), container)
}

/// Compiles HLSL to a signed container. `flags` are dxc's, such as `["-T", "cs_6_0"]`.
pub fn compile(source: &str, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
    Release::for_flags(flags).compile(source, flags)
}

/// As [`compile`], for a file, which may include others.
pub fn compile_file(file: &Path, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
    Release::for_flags(flags).compile_file(file, flags)
}

/// What DXC's preprocessor makes of `source`.
pub fn preprocess(source: &str, flags: &[&str]) -> Result<String> {
    process::text(Tool::Dxc.command().args(flags).args(["-P", "-"]), source.as_bytes())
}

/// The listing that `dxc -dumpbin` prints.
pub fn disassemble(container: &[u8]) -> Result<String> {
    let mut dxc = Release::for_container(container).compiler().command();
    process::text(dxc.args(["-dumpbin", "-"]), container)
}

/// What Direct3D's reflection, in DXC's library, says of a container: a fact to a line.
pub fn reflect(container: &[u8]) -> Result<String> {
    let mut dxc = Release::for_container(container).compiler().command();
    process::text(dxc.args(["-reflect", "-"]), container)
}

/// What `IDxcPdbUtils2` reads from debug data: a fact to a line.
pub fn describe_pdb(pdb: &[u8]) -> Result<String> {
    process::text(Tool::Dxc.command().args(["-pdb", "-"]), pdb)
}

/// Links two libraries into a shader whose entry is `main`.
pub fn link(profile: &str, library: &[u8], other: &Path) -> Result<Vec<u8>> {
    let mut dxc = Tool::Dxc.command();
    process::bytes(dxc.args(["-T", profile, "-link"]).arg(other).arg("-"), library)
}

impl Release {
    /// The older of those that know the flags' Shader Model.
    pub fn for_flags(flags: &[impl AsRef<str>]) -> Release {
        let is_new = flags.iter().any(|flag| flag.as_ref().ends_with("_6_9"));
        if is_new { Release::V1_9 } else { Release::V1_8 }
    }

    /// The older of those that know the container's Shader Model.
    pub fn for_container(container: &[u8]) -> Release {
        let version = part(container, b"DXIL").and_then(<[u8]>::first);
        if version > Some(&0x68) { Release::V1_9 } else { Release::V1_8 }
    }

    pub fn compiler(self) -> Tool {
        match self {
            Release::V1_8 => Tool::Dxc,
            Release::V1_9 => Tool::Dxc19,
        }
    }

    pub fn compile(self, source: &str, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
        self.compile_input(Path::new("-"), source, flags)
    }

    pub fn compile_file(self, file: &Path, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
        self.compile_input(file, "", flags)
    }

    fn compile_input(self, file: &Path, stdin: &str, flags: &[impl AsRef<str>]) -> Result<Vec<u8>> {
        let mut dxc = self.compiler().command();
        dxc.args(flags.iter().map(AsRef::as_ref)).args(["-Fo", "-"]).arg(file);
        process::bytes(&mut dxc, stdin.as_bytes())
    }
}

/// The contents of the container's part of this name.
pub fn part<'a>(container: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    const PART_COUNT: usize = 28;
    let word = |at: usize| Some(u32::from_le_bytes(*container.get(at..)?.first_chunk()?) as usize);
    let mut starts = (1..=word(PART_COUNT)?).map_while(|index| word(PART_COUNT + 4 * index));
    let start = starts.find(|&at| container.get(at..).is_some_and(|it| it.starts_with(name)))?;
    container.get(start + 8..)?.get(..word(start + 4)?)
}

fn dxv19(args: &[&str]) -> Command {
    let mut command = Tool::Dxv19.command();
    command.args(args);
    command
}

/// Both must accept the container. Where no container can please both, Windows wins.
fn validate_with(windows: &Pool, linux_args: Option<&[&str]>, container: &[u8]) -> Result<()> {
    let server = windows.ask(container)?;
    let linux = linux_args
        .filter(|_| Release::for_container(container) == Release::V1_8)
        .map(|args| process::bytes(Tool::Dxv.command().args(args), container));
    let Ok(errors) = server.reply() else {
        return Err(Error(format!("the 1.9 validator died or hung\n{}", server.stop())));
    };
    windows.keep(server);
    match linux {
        _ if !errors.is_empty() => Err(Error(String::from_utf8_lossy(&errors).into_owned())),
        Some(Err(Error(errors))) if !is_overruled(&errors) => {
            Err(Error(format!("{}\n(the 1.9 validator accepts it)", errors.trim_end())))
        }
        _ => Ok(()),
    }
}

/// Whether 1.8 only expects other bytes than 1.9 does in a part, or is too old for the container.
fn is_overruled(errors: &str) -> bool {
    let mut errors = errors.lines().filter(|line| line.contains("error")).peekable();
    errors.clone().any(|line| line.contains("Validator version in metadata"))
        || errors.peek().is_some()
            && errors.all(|line| line.contains("does not match expected for module"))
}
