//! What the build script hashes.

#[path = "../build/identity.rs"]
mod identity;

use std::fs;

#[test]
fn it_covers_the_dependencies_and_no_development_crate() {
    let counted =
        ["Cargo.lock", "crates/a/Cargo.toml", "crates/a/src/x/y.rs", "crates/b/src/lib.rs"];
    let others = ["dev/c/src/lib.rs", "crates/a/tests/t.rs", "xtask/src/main.rs"];
    let checkout = tempfile::tempdir().unwrap();
    let write = |path: &str, text| {
        let path = checkout.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    };
    counted.iter().chain(&others).for_each(|path| write(path, "old"));
    let hash = || identity::hash(&identity::inputs(&checkout.path().join("crates/b")));
    let counts = |path| {
        let before = hash();
        write(path, "new");
        hash() != before
    };
    assert_eq!((counted.map(counts), others.map(counts)), ([true; 4], [false; 3]));
}
