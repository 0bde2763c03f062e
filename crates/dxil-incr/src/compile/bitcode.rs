//! Reads LLVM's bitcode through LLVM's own tools, as its format changes with every release.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use super::Job;
use crate::plan::Language;

const MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
const STAGES: [&str; 9] = [
    "compute",
    "library",
    "pixel",
    "vertex",
    "geometry",
    "hull",
    "domain",
    "mesh",
    "amplification",
];

/// The job's source if that is text already. An error is a message for the user.
pub fn to_text<'a>(job: Job<'a>) -> Result<Cow<'a, [u8]>, String> {
    let input = &job.shader.input;
    if job.source.starts_with(b"DXBC") && job.source.contains(&0) {
        return Err(format!("{input} is a compiled container: `dxil-incr dis {input}` shows it"));
    }
    if !MAGICS.iter().any(|magic| job.source.starts_with(magic)) {
        return match job.shader.language() {
            Language::Bitcode => Err(format!("{input} does not begin as LLVM bitcode does")),
            Language::Ir | Language::Hlsl => Ok(Cow::Borrowed(job.source)),
        };
    }
    let mut complaints = String::new();
    for mut reader in readers(job.source) {
        match read_with(&mut reader, job.source) {
            Ok(text) => return Ok(Cow::Owned(text)),
            Err(error) => complaints += &format!("\n  {}: {error}", reader.get_program().display()),
        }
    }
    Err(format!(
        "{input} is LLVM bitcode, which takes an `llvm-dis` or `clang` on PATH that is as new as \
         the one that wrote it; text (clang's `-S -emit-llvm`) needs neither{complaints}"
    ))
}

fn readers(bitcode: &[u8]) -> Vec<Command> {
    let mut readers = Vec::from_iter(on_path("llvm-dis").map(Command::new));
    // clang replaces the module's triple with its own, so it must be told the right one.
    if let Some((clang, triple)) = on_path("clang").zip(triple(bitcode)) {
        let mut clang = Command::new(clang);
        clang.args(["-cc1", "-triple", triple, "-x", "ir", "-disable-llvm-passes", "-emit-llvm"]);
        readers.push(clang);
    }
    readers
}

fn read_with(reader: &mut Command, bitcode: &[u8]) -> io::Result<Vec<u8>> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bitcode).and_then(|()| file.rewind())?;
    let output = reader.args(["-o", "-", "-"]).stdin(file).output()?;
    let complaint =
        || String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("failed").to_owned();
    if output.status.success() { Ok(output.stdout) } else { Err(io::Error::other(complaint())) }
}

/// `program`, or else the newest `program-N`, as Debian names them.
fn on_path(program: &str) -> Option<PathBuf> {
    let version = |path: &Path| match path
        .file_name()?
        .to_str()?
        .trim_end_matches(".exe")
        .strip_prefix(program)?
    {
        "" => Some(u32::MAX),
        suffix => suffix.strip_prefix('-')?.parse().ok(),
    };
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
    let files = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let versions = files.filter_map(|path| Some((Reverse(version(&path)?), path)));
    versions.min_by_key(|(version, _)| *version).map(|(_, path)| path)
}

/// The target triple, which the string table at the end holds as plain text without a terminator.
fn triple(bitcode: &[u8]) -> Option<&str> {
    let model = memchr::memmem::rfind(bitcode, b"-shadermodel")?;
    let start = memchr::memmem::rfind(&bitcode[..model], b"dxil")?;
    let stage = model + 2 + memchr::memchr(b'-', &bitcode[model + 1..])?;
    let name = STAGES.iter().find(|name| bitcode[stage..].starts_with(name.as_bytes()))?;
    str::from_utf8(&bitcode[start..stage + name.len()]).ok()
}
