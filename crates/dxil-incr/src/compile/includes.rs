//! Serves `#include` from the file system, and records each path that it tries.

use std::fs;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::files::{Files, STANDARD_STREAM, Sighting};

pub struct RecordingIncludes<'a> {
    files: &'a Files,
    tried: FxHashSet<String>,
    pub reads: Vec<Sighting>,
    pub bytes_read: usize,
}

impl<'a> RecordingIncludes<'a> {
    pub fn new(files: &'a Files) -> Self {
        RecordingIncludes { files, tried: FxHashSet::default(), reads: Vec::new(), bytes_read: 0 }
    }
}

impl dxil_db::Includes for RecordingIncludes<'_> {
    fn read(&mut self, path: &str) -> Option<Arc<str>> {
        let path = if path == STANDARD_STREAM { "./-" } else { path };
        let content = self.files.header(path.into());
        if self.tried.insert(path.to_owned()) {
            self.reads.push(self.files.sight(path.into(), content.as_deref()));
            self.bytes_read += content.as_ref().map_or(0, |content| content.bytes.len());
        }
        Some(content?.text())
    }

    fn entries(&mut self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.files.resolve(folder.into())).into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect()
    }
}
