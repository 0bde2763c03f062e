//! The editor's buffers, which stand in for the files that they were read from.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use dxil_db::Includes;
use dxil_db::internal::{Answer, Lookup, Question};
use dxil_driver::files::is_absence;
use dxil_driver::{Files, RecordingIncludes};
use rustc_hash::FxHashMap;

use crate::project::Permutation;
use crate::uri;

/// What all the paths to one file have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(Arc<str>);

#[derive(Clone)]
pub struct Buffer {
    pub uri: String,
    pub path: Utf8PathBuf,
    pub version: Option<i32>,
    pub text: Arc<str>,
}

/// A clone is a snapshot, and is cheap.
#[derive(Clone, Default)]
pub struct Buffers {
    pub open: FxHashMap<FileId, Buffer>,
    ids: Arc<Mutex<FxHashMap<String, FileId>>>,
}

/// Answers a compile's lookups from the buffers, and else from the disk.
pub struct Overlay<'a> {
    buffers: &'a Buffers,
    permutation: &'a Permutation,
    files: &'a Files,
    names: RecordingIncludes<'a>,
    /// The paths that count as empty files, though there is none.
    pub assumed: Vec<String>,
}

impl Buffers {
    pub fn id(&self, path: &str) -> FileId {
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = ids.get(path) {
            return known.clone();
        }
        // A file that isn't saved yet keeps its id when it is.
        let (files, plain) = (disk(), uri::without_dots(path.into()));
        let beside = || {
            Some(Utf8Path::new(&files.real_path(plain.parent()?)?).join(plain.file_name()?).into())
        };
        let real =
            files.real_path(path.into()).or_else(beside).unwrap_or_else(|| plain.to_string());
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        let id = FileId(if ignores_case { real.to_lowercase() } else { real }.into());
        ids.insert(path.to_owned(), id.clone());
        id
    }

    /// For when links may have changed.
    pub fn forget_ids(&mut self) {
        self.ids = Arc::default();
    }

    pub fn text(&self, path: &Utf8Path) -> Option<Arc<str>> {
        match self.open.get(&self.id(path.as_str())) {
            Some(buffer) => Some(buffer.text.clone()),
            None => Some(disk().read(path).ok()?.text()),
        }
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri(&self, path: &str) -> String {
        self.open.get(&self.id(path)).map_or_else(|| uri::from_path(path), |it| it.uri.clone())
    }

    /// A snapshot in which the file at `path` has this text.
    pub fn with_text(&self, path: &str, text: String) -> Buffers {
        let buffer =
            Buffer { uri: self.uri(path), path: path.into(), version: None, text: text.into() };
        let mut copy = self.clone();
        copy.open.insert(self.id(path), buffer);
        copy
    }

    pub fn overlay<'a>(&'a self, files: &'a Files, permutation: &'a Permutation) -> Overlay<'a> {
        let names = RecordingIncludes::new(files, &permutation.shader);
        Overlay { buffers: self, permutation, files, names, assumed: Vec::new() }
    }
}

/// It remembers what it reads, so each question gets a new one.
pub fn disk() -> Files {
    Files::new(Path::new(""))
}

impl Includes for Overlay<'_> {
    fn read(&mut self, _: &str) -> Option<Arc<str>> {
        unreachable!("only `look_up` calls this")
    }

    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<str>> {
        let real = self.permutation.real_path(path);
        match self.buffers.open.get(&self.buffers.id(&real)) {
            _ if lookup.question != Question::Text => self.names.look_up(lookup, &real),
            Some(buffer) => Answer::Text(buffer.text.clone()),
            None if self.assumed.iter().any(|it| it == path) => Answer::Text("".into()),
            // A build would hash the file too, which is much of a keystroke's time.
            None => match self.files.read_shared((*real).into()) {
                Ok(content) => Answer::Text(content.text()),
                Err(error) if is_absence(&error) => Answer::Nothing,
                Err(error) => Answer::Error(error.to_string()),
            },
        }
    }
}
