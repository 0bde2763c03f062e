//! The judges, with their answers kept in the tools folder by the content of the question. A
//! second run over a corpus then pays only for the containers that have changed.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nanoserde::{DeBin, SerBin};

use crate::clang::{self, Form};
use crate::dxc::{self, Release};
use crate::job::{Job, Outcome};
use crate::{Error, Result, RunError, stamps_dir, tools_dir};

// The judges, by the names of their stamps.
const DXC: &str = "dxil-dxc";
const RUNNER: &str = "dxil-run";
const CLANG: &str = "clang";

pub fn validate(container: &[u8]) -> Result<()> {
    let compute = || dxc::validate(container).map(|()| Vec::new());
    memo(DXC, &[container, b"validate"], compute).map(drop)
}

pub fn disassemble(container: &[u8]) -> Result<String> {
    let compute = || dxc::disassemble(container).map(String::into_bytes);
    memo(DXC, &[container, b"disassemble"], compute).map(text)
}

pub fn reflect(container: &[u8]) -> Result<String> {
    let compute = || dxc::reflect(container).map(String::into_bytes);
    memo(DXC, &[container, b"reflect"], compute).map(text)
}

/// `source` includes no file.
pub fn dxc(source: &str, flags: &[String]) -> Result<Vec<u8>> {
    dxc_release(Release::for_flags(flags), source, flags)
}

/// `source` includes no file.
pub fn dxc_release(release: Release, source: &str, flags: &[String]) -> Result<Vec<u8>> {
    let options = format!("{release:?} {flags:?}");
    memo(DXC, &[source.as_bytes(), options.as_bytes(), b"compile"], || {
        release.compile(source, flags)
    })
}

/// `preprocessed` stands for the file and all that it includes.
pub fn dxc_file(
    release: Release,
    file: &Path,
    preprocessed: &str,
    flags: &[String],
) -> Result<Vec<u8>> {
    let options = format!("{release:?} {flags:?}");
    let key = [preprocessed.as_bytes(), options.as_bytes(), b"compile a file"];
    memo(DXC, &key, || release.compile_file(file, flags))
}

/// `source` includes no file.
pub fn clang(source: &str, flags: &[String], form: Form) -> Result<String> {
    static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let headers = crate::files(&clang::prelude_dir(), "h");
        headers.iter().flat_map(|header| fs::read(header).unwrap_or_default()).collect()
    });
    let options = format!("{form:?} {flags:?}");
    let key = [source.as_bytes(), options.as_bytes(), &PRELUDE];
    memo(CLANG, &key, || clang::compile(source, flags, form).map(String::into_bytes)).map(text)
}

/// Only success is kept: a crash or a time-out may not happen again.
pub fn run(job: &Job) -> Result<Outcome, RunError> {
    let entry = Entry::new(RUNNER, &[&job.serialize_bin()]);
    if let Some(outcome) = entry.read().and_then(|bytes| Outcome::deserialize_bin(&bytes).ok()) {
        return Ok(outcome);
    }
    let outcome = crate::run(job)?;
    entry.write(&outcome.serialize_bin());
    Ok(outcome)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

/// For any other judge, the key has to say which version of it answers.
pub fn memo(
    judge: &str,
    key: &[&[u8]],
    compute: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let entry = Entry::new(judge, key);
    match entry.read().as_deref() {
        Some([b'+', output @ ..]) => return Ok(output.to_vec()),
        Some([b'-', message @ ..]) => return Err(Error(text(message.to_vec()))),
        _ => {}
    }
    let result = compute();
    match &result {
        Ok(output) => entry.write(&[b"+", &output[..]].concat()),
        // Anything else is no verdict: the judge was killed, or did not start.
        Err(Error(message)) if message.contains("error") => {
            entry.write(format!("-{message}").as_bytes());
        }
        Err(_) => {}
    }
    result
}

struct Entry(PathBuf);

impl Entry {
    fn new(judge: &str, key: &[&[u8]]) -> Entry {
        let sources = fs::read_to_string(stamps_dir().join(judge)).unwrap_or_default();
        let judge = format!("{judge} {sources} {:?}", std::env::var_os("DXC_DIR"));
        let mut hasher = blake3::Hasher::new();
        for part in [judge.as_bytes()].iter().chain(key) {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        Entry(tools_dir().join("answers").join(hasher.finalize().to_hex().as_str()))
    }

    fn read(&self) -> Option<Vec<u8>> {
        fs::read(&self.0).ok()
    }

    /// An answer that cannot be kept is computed again next time.
    fn write(&self, bytes: &[u8]) {
        let folder = tools_dir().join("answers");
        _ = fs::create_dir_all(&folder).and_then(|()| {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(bytes)?;
            Ok(file.persist(&self.0)?)
        });
    }
}
