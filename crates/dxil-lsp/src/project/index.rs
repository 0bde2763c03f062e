//! The workspace's HLSL files, and which may include which, by the text of their lines alone.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::buffers::{Buffers, disk};

const SHADERS: [&str; 5] = ["hlsl", "fx", "usf", "compute", "cginc"];
const HEADERS: [&str; 7] = ["hlsli", "hlslh", "hlslinc", "fxh", "ush", "inc", "h"];

/// A home folder or a whole disk may be opened as a workspace.
const MAX_ENTRIES: usize = 200_000;

#[derive(Default)]
pub struct Index {
    /// Each with the names that it includes, once they were asked for.
    files: BTreeMap<Utf8PathBuf, OnceCell<Vec<String>>>,
    /// The `.cfg` files that look like ShaderMake's.
    pub configurations: Vec<Utf8PathBuf>,
}

pub fn is_header(path: &Utf8Path) -> bool {
    has_extension(path, &HEADERS)
}

fn has_extension(path: &Utf8Path, all: &[&str]) -> bool {
    path.extension().is_some_and(|own| all.iter().any(|it| it.eq_ignore_ascii_case(own)))
}

/// For the editor to watch.
pub fn watched_patterns() -> [String; 2] {
    let extensions = [&SHADERS[..], &HEADERS, &["cfg", "rsp"]].concat().join(",");
    [format!("**/*.{{{extensions}}}"), format!("**/{}", super::shader_tools::NAME)]
}

impl Index {
    #[expect(
        clippy::disallowed_methods,
        reason = "it only finds candidates, and no compile depends on it"
    )]
    pub fn walk(roots: &[Utf8PathBuf]) -> Index {
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = |root| {
            walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_shown)
        };
        let entries = roots.iter().flat_map(walk).take(MAX_ENTRIES).flatten();
        let files = entries.filter(|it| it.file_type().is_file());
        let mut index = Index::default();
        for path in files.filter_map(|it| Utf8PathBuf::try_from(it.into_path()).ok()) {
            if !has_extension(&path, &["cfg"]) {
                index.changed(&path);
            } else if disk().read(&path).is_ok_and(|it| it.text().contains(" -T ")) {
                index.configurations.push(path);
            }
        }
        index
    }

    pub fn add(&mut self, path: &Utf8Path) {
        self.files.insert(path.to_owned(), OnceCell::new());
    }

    /// It was made, saved or deleted.
    pub fn changed(&mut self, path: &Utf8Path) {
        if has_extension(path, &SHADERS) || is_header(path) || self.files.contains_key(path) {
            self.add(path);
        }
    }

    /// The files from which includes may lead to `path`. Only the last part of each name counts.
    pub fn includers(&self, path: &Utf8Path, buffers: &Buffers) -> Vec<Utf8PathBuf> {
        let open = Vec::from_iter(buffers.open.values().map(|it| (&it.path, included(&it.text))));
        let read = |path| disk().read(path).map(|it| included(&it.text())).unwrap_or_default();
        let saved = self.files.iter().map(|(path, names)| (path, names.get_or_init(|| read(path))));
        let mut by_name = FxHashMap::<&str, Vec<&Utf8Path>>::default();
        for (path, names) in saved.chain(open.iter().map(|(path, names)| (*path, names))) {
            names.iter().for_each(|name| by_name.entry(name).or_default().push(path));
        }
        let (mut found, mut queue) = (FxHashSet::default(), vec![path]);
        while let Some(path) = queue.pop() {
            let name = path.file_name().unwrap_or_default().to_lowercase();
            queue.extend(
                by_name.remove(&*name).into_iter().flatten().filter(|&it| found.insert(it)),
            );
        }
        found.into_iter().map(Utf8Path::to_owned).collect()
    }
}

/// In lower case: each file name in a directive, as a `#define` may hold one for an `#include`.
fn included(text: &str) -> Vec<String> {
    let lines = crate::workspace::directives(text);
    let names = lines.filter_map(|it| it.split(['"', '<', '>']).nth(1)?.rsplit(['/', '\\']).next());
    names.filter(|it| it.contains('.')).map(str::to_lowercase).collect()
}
