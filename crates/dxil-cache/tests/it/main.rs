//! The cache through its public interface.

mod local;
mod remote;

use dxil_cache::{Cache, Input, Key};

fn job(number: usize) -> Key {
    Key::builder("job").add(number.to_le_bytes()).finish()
}

fn input(name: &str, text: Option<&str>) -> Input {
    Input { name: name.into(), content: text.map(|text| Key::of(text.as_bytes())) }
}

/// Looks `job` up in a world that holds just `files`, as pairs of a name and a text.
fn lookup(cache: &Cache, job: Key, files: &[(&str, &str)]) -> Option<String> {
    let content = |name: &[u8]| {
        files.iter().find(|file| file.0.as_bytes() == name).map(|file| Key::of(file.1.as_bytes()))
    };
    cache.lookup(job, b"", content).map(|hit| String::from_utf8(hit.result).unwrap())
}
