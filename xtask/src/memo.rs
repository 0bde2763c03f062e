//! The judges, with their answers kept in the tools folder by the content of the question. A
//! second run over a corpus then pays only for the containers that have changed.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use dxil_testkit::clang::{self, Form};
use dxil_testkit::job::{self, Job, Outcome};
use dxil_testkit::{Error, Result, RunError, Tool, dxc, tools_dir};

pub fn validate(container: &[u8]) -> Result<()> {
    memo(Tool::Dxv, &[container], || dxc::validate(container).map(|()| Vec::new())).map(drop)
}

pub fn disassemble(container: &[u8]) -> Result<String> {
    let compute = || dxc::disassemble(container).map(String::into_bytes);
    memo(Tool::Dxc, &[container], compute).map(text)
}

pub fn reflect(container: &[u8]) -> Result<String> {
    let compute = || dxc::reflect(container).map(String::into_bytes);
    memo(Tool::Dxc, &[container, b"reflect"], compute).map(text)
}

/// `source` includes no file.
pub fn dxc(source: &str, flags: &[String]) -> Result<Vec<u8>> {
    let key = [source.as_bytes(), &flags.join("\0").into_bytes()];
    memo(Tool::Dxc, &key, || dxc::compile(source, flags))
}

/// `preprocessed` stands for the file and all that it includes.
pub fn dxc_file(file: &Path, preprocessed: &str, flags: &[String]) -> Result<Vec<u8>> {
    let key = [preprocessed.as_bytes(), &flags.join("\0").into_bytes(), b"file"];
    memo(Tool::Dxc, &key, || dxc::compile_file(file, flags))
}

/// `source` includes no file.
pub fn clang(source: &str, flags: &[String], form: Form) -> Result<String> {
    static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let headers = dxil_testkit::files(&clang::prelude_dir(), "h");
        headers.iter().flat_map(|header| fs::read(header).unwrap_or_default()).collect()
    });
    let options = format!("{form:?} {flags:?}");
    let key = [source.as_bytes(), options.as_bytes(), &PRELUDE];
    memo(Tool::Clang, &key, || clang::compile(source, flags, form).map(String::into_bytes))
        .map(text)
}

/// Only success is kept: a crash or a time-out may not happen again.
pub fn run(job: &Job) -> Result<Outcome, RunError> {
    let mut question = Vec::new();
    job::send(&mut question, job).expect("a vector takes any write");
    let entry = Entry::new(Tool::Runner, &[&question]);
    if let Some(outcome) = entry.read().and_then(|bytes| job::receive(&mut &bytes[..]).ok()) {
        return Ok(outcome);
    }
    let outcome = dxil_testkit::run(job)?;
    let mut answer = Vec::new();
    job::send(&mut answer, &outcome).expect("a vector takes any write");
    entry.write(&answer);
    Ok(outcome)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

fn memo(tool: Tool, key: &[&[u8]], compute: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let entry = Entry::new(tool, key);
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
    fn new(tool: Tool, key: &[&[u8]]) -> Entry {
        let built = fs::metadata(tool.path()).and_then(|program| program.modified()).ok();
        let judge = format!("1 {tool:?} {built:?} {:?}", std::env::var_os("DXC_DIR"));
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
