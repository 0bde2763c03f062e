//! What each target was last built from, so that an unchanged one costs a few `stat` calls.
//!
//! A record is a fact about contents, so an old manifest is never wrong, only less useful.

use camino::Utf8Path;
use dxil_cache::Key;
use dxil_db::Diagnostic;
use dxil_driver::{Dependency, Files, LastCompile, Stamps, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::round::TargetResult;

#[derive(Default)]
pub struct Manifest {
    records: FxHashMap<Key, Record>,
    /// For a target that fails, its last success, whose outputs are still there.
    successes: FxHashMap<Key, Record>,
    pub stamps: Stamps,
}

/// A target's last build.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub inputs: Vec<Dependency>,
    pub outputs: Vec<Dependency>,
    /// Only of the shaders that there is something to say about.
    pub messages: Vec<ShaderMessages>,
    /// One for each shader.
    pub last_compiles: Vec<Option<LastCompile>>,
    /// An output couldn't be written, or not all inputs are known. So it is never up to date.
    pub is_provisional: bool,
}

/// What there is to say about one shader.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ShaderMessages {
    pub label: String,
    /// HLSL shaders share a place, in a header or as permutations. Each IR file has its own copy
    /// of a common fault, so only the words can be compared.
    pub is_hlsl: bool,
    pub failed: bool,
    /// Why DXC compiled the shader, if it did.
    pub fallback: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Record {
    /// The first file that is no longer what it was.
    pub fn changed(&self, files: &Files) -> Option<&Utf8Path> {
        self.inputs.iter().chain(&self.outputs).find(|it| !files.confirms(it)).map(|it| &*it.path)
    }

    pub fn has_its_outputs(&self, files: &Files) -> bool {
        self.outputs.iter().all(|it| files.confirms(it))
    }

    pub fn has_failures(&self) -> bool {
        self.messages.iter().any(|shader| shader.failed)
    }

    /// Whether it holds for the next process. The cause of a failure may lie elsewhere.
    fn lasts(&self) -> bool {
        !(self.has_failures()
            || self.is_provisional
            || self.inputs.iter().any(Dependency::is_clock))
    }
}

impl Manifest {
    /// It covers the target's flags and outputs.
    pub fn key(target: &Target) -> Key {
        Key::of(&dxil_driver::to_bytes(target))
    }

    /// A record that is not of this many `shaders` comes from a damaged cache.
    pub fn get(&self, key: Key, shaders: usize) -> Option<&Record> {
        self.records.get(&key).filter(|record| record.last_compiles.len() == shaders)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Utf8Path> {
        self.records.values().flat_map(|record| &record.inputs).map(|seen| &*seen.path)
    }

    /// The inputs of a target's last build, and of its last success.
    pub fn inputs_of(&self, key: Key) -> impl Iterator<Item = &Dependency> {
        [&self.records, &self.successes]
            .into_iter()
            .filter_map(move |it| it.get(&key))
            .flat_map(|it| &it.inputs)
    }

    /// Forgets the targets that `results` don't name. Returns whether anything changed.
    pub fn update(&mut self, files: Files, results: Vec<TargetResult>) -> bool {
        let (stamps, mut changed) = files.into_stamps();
        self.stamps = stamps;
        let mut live = FxHashSet::default();
        for result in results {
            match result {
                TargetResult::Cancelled(key) => live.extend(key),
                TargetResult::Unchanged { key, edit, .. } => {
                    live.insert(key);
                    if let Some((record, edit)) = self.records.get_mut(&key).zip(edit) {
                        (record.inputs, changed) = (edit.inputs, true);
                    }
                }
                TargetResult::Made(made) => {
                    let (Some(key), has_failed) = (made.key, made.record.has_failures()) else {
                        continue;
                    };
                    changed |= !has_failed;
                    live.insert(key);
                    match self.records.insert(key, made.record) {
                        _ if !has_failed => _ = self.successes.remove(&key),
                        Some(old) if old.lasts() => _ = self.successes.insert(key, old),
                        _ => {}
                    }
                }
            }
        }
        let tables = [&mut self.records, &mut self.successes].into_iter();
        let dropped = tables.flat_map(|table| table.extract_if(|key, _| !live.contains(key)));
        dropped.count() > 0 || changed
    }

    pub fn encode(&self) -> Vec<u8> {
        let records = self.records.iter().filter(|(_, record)| record.lasts());
        let records: Vec<_> = records.chain(&self.successes).collect();
        dxil_driver::to_bytes(&(records, &self.stamps))
    }

    pub fn decode(bytes: &[u8]) -> Option<Manifest> {
        let (records, stamps) = postcard::from_bytes(bytes).ok()?;
        Some(Manifest { records, stamps, ..Manifest::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_another_number_of_shaders_is_ignored() {
        let (key, mut manifest) = (Key::of(b"target"), Manifest::default());
        manifest
            .records
            .insert(key, Record { last_compiles: vec![None, None], ..Record::default() });
        let manifest = Manifest::decode(&manifest.encode()).unwrap();
        assert_eq!(
            [1, 2, 3].map(|shaders| manifest.get(key, shaders).is_some()),
            [false, true, false]
        );
    }
}
