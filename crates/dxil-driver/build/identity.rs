//! A hash of all that the compiler is built from, as it changes while its version number does not.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// The files and folders that count: the product's crates, and the versions of their dependencies.
pub fn inputs(package: &Path) -> Vec<PathBuf> {
    let checkout = package.parent().filter(|it| it.ends_with("crates")).and_then(Path::parent);
    let crates =
        checkout.map_or_else(|| vec![package.to_owned()], |it| entries(&it.join("crates")));
    let root = checkout.unwrap_or(package);
    let sources = crates.iter().flat_map(|it| ["Cargo.toml", "src"].map(|name| it.join(name)));
    let shared = ["Cargo.toml", "Cargo.lock"].map(|name| root.join(name));
    sources.chain(shared).filter(|path| path.exists()).collect()
}

pub fn hash(paths: &[PathBuf]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        match fs::read(path) {
            Ok(bytes) => bytes.hash(&mut hasher),
            Err(_) if path.is_dir() => hash(&entries(path)).hash(&mut hasher),
            Err(_) => {}
        }
    }
    hasher.finish()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the sources are readable");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
