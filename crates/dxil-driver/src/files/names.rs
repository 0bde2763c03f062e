//! The questions about a path that a name answers.

use std::fs;
use std::path::{Component, Path, PathBuf};

use camino::Utf8Path;
use dxil_db::internal::Question;
use rustc_hash::FxHashMap;

use super::{Aspect, Files, NameAnswer, is_absence};

/// The names in a folder, by their lower case.
pub(super) type Listing = FxHashMap<String, Vec<String>>;

impl Files {
    /// A build gets one answer to each question, however the disk changes meanwhile.
    pub fn name(&self, aspect: &Aspect, path: &Utf8Path) -> NameAnswer {
        let question = (aspect.clone(), path.to_string());
        if let Some(answer) = self.names.lock().unwrap().get(&question) {
            return answer.clone();
        }
        let answer = match aspect {
            Aspect::Content | Aspect::Tool => Ok(None),
            Aspect::Identity(folder) => Ok(self.identity(folder, path)),
            Aspect::Name(Question::Spelling) => self.spelling(path),
            Aspect::Name(question) => Ok(question.guess(path.as_str())),
            Aspect::Program => Ok(self.find_program(path)),
            Aspect::Version => self.version(path),
        };
        self.names.lock().unwrap().entry(question).or_insert(answer).clone()
    }

    /// Two hard links are two files: stores such as Nix's link any that are equal.
    fn identity(&self, folder: &Utf8Path, path: &Utf8Path) -> Option<String> {
        let Ok(file) = self.resolve(path).canonicalize() else {
            // A host's files need not be on disk.
            return self.supplier.as_ref().and_then(|_| Question::Identity.guess(path.as_str()));
        };
        let folder = self.resolve(folder).join(".").canonicalize().unwrap_or_default();
        Some(way(&folder, &file))
    }

    fn spelling(&self, path: &Utf8Path) -> NameAnswer {
        let (folder, name) =
            path.as_str().split_at(path.as_str().rfind('/').map_or(0, |at| at + 1));
        let mut listings = self.listings.lock().unwrap();
        let list = || list(&self.resolve(folder.into()).join("."));
        let listing = listings.entry(folder.to_owned()).or_insert_with(list).as_ref()?;
        let alike = listing.get(&name.to_lowercase()).into_iter().flatten();
        Ok(alike.min_by_key(|entry| (*entry != name, *entry)).cloned())
    }
}

fn list(folder: &Path) -> Result<Listing, String> {
    let mut listing = Listing::default();
    let entries = match fs::read_dir(folder) {
        Err(error) if is_absence(&error) => return Ok(listing),
        entries => entries.map_err(|error| error.to_string())?,
    };
    for entry in entries {
        if let Ok(name) = entry.map_err(|error| error.to_string())?.file_name().into_string() {
            listing.entry(name.to_lowercase()).or_default().push(name);
        }
    }
    Ok(listing)
}

/// The relative path from `folder` to `file`, spelled alike on every system.
fn way(folder: &Path, file: &Path) -> String {
    let common = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(common).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(file.components().skip(common)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
