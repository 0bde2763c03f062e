//! Reads LLVM's bitcode through LLVM's own tools, as its format changes with every release.

use std::borrow::Cow;
use std::io::{self, Seek, Write};
use std::process::Command;

use dxil_spec::Stage;

use super::Job;
use crate::{Dependency, Language};

const MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
const READERS: [&str; 2] = ["llvm-dis", "clang"];

/// The job's source if that is text already. An error is a message for the user.
pub fn to_text<'a>(job: Job<'a>) -> Result<Cow<'a, [u8]>, String> {
    let input = &job.shader.input;
    if job.shader.language() == Language::Container {
        return Ok(Cow::Borrowed(job.source));
    }
    if job.source.starts_with(b"DXBC") && job.source.contains(&0) {
        return Err(format!("{input} is a compiled container: `dxil-incr dis {input}` shows it"));
    }
    if !is_bitcode(job.source) {
        return match job.shader.language() {
            Language::Bitcode => Err(format!("{input} does not begin as LLVM bitcode does")),
            _ => Ok(Cow::Borrowed(job.source)),
        };
    }
    let mut complaints = String::new();
    for mut reader in readers(job) {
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

/// The programs that would read the job's source.
pub fn dependencies(job: Job) -> Vec<Dependency> {
    let names = READERS.into_iter().filter(|_| is_bitcode(job.source));
    names.flat_map(|name| job.files.program(name.into()).dependencies(&[])).collect()
}

fn is_bitcode(source: &[u8]) -> bool {
    MAGICS.iter().any(|magic| source.starts_with(magic))
}

fn readers(job: Job) -> Vec<Command> {
    let programs = READERS.map(|name| job.files.program(name.into()));
    let [disassembler, clang] = programs.map(|it| it.exists.then(|| it.command()));
    let mut readers = Vec::from_iter(disassembler);
    // clang replaces the module's triple with its own, so it must be told the right one.
    if let Some((mut clang, triple)) = clang.zip(triple(job.source)) {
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

/// The target triple, which the string table at the end holds as plain text without a terminator.
fn triple(bitcode: &[u8]) -> Option<&str> {
    let model = memchr::memmem::rfind(bitcode, b"-shadermodel")?;
    let start = memchr::memmem::rfind(&bitcode[..model], b"dxil")?;
    let stage = model + 2 + memchr::memchr(b'-', &bitcode[model + 1..])?;
    let name = Stage::ALL
        .iter()
        .map(|it| it.name())
        .find(|name| bitcode[stage..].starts_with(name.as_bytes()))?;
    str::from_utf8(&bitcode[start..stage + name.len()]).ok()
}
