//! The cache through its public interface.

mod local;
mod remote;

use dxil_cache::{Cache, Input, Key};

fn job(number: usize) -> Key {
    Key::builder("job").add(number.to_le_bytes()).finish()
}

fn input(name: &str, text: Option<&str>) -> Input {
    Input { name: name.to_owned(), content: text.map(|text| Key::of(text.as_bytes())) }
}

/// Looks `job` up in a world that holds just `files`, as pairs of a name and a text.
fn lookup(cache: &Cache, job: Key, files: &[(&str, &str)]) -> Option<String> {
    let content = |name: &str| {
        files.iter().find(|file| file.0 == name).map(|file| Key::of(file.1.as_bytes()))
    };
    cache.lookup(job, content).map(|hit| String::from_utf8(hit.result).unwrap())
}
