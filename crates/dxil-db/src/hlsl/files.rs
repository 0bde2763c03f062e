//! Lexes each version of a file once per process, for all the shaders that include it.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use dxil_hlsl_syntax::{Answer, Files, Lookup, SourceFile};
use rustc_hash::FxHashMap;

use crate::Includes;

/// When it holds this much text, the memory starts afresh.
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Memory {
    /// The latest version of each path. It is used only if its text is the one asked for.
    by_path: FxHashMap<String, Arc<SourceFile>>,
    bytes: usize,
}

static MEMORY: LazyLock<Mutex<Memory>> = LazyLock::new(Mutex::default);

pub(super) fn lexed(path: &str, text: &str) -> Arc<SourceFile> {
    let memory = || MEMORY.lock().unwrap_or_else(PoisonError::into_inner);
    let known = memory().by_path.get(path).cloned();
    let file = Arc::new(match known {
        Some(file) if file.text() == text => return file,
        Some(earlier) => earlier.edited(text),
        None => SourceFile::new(text),
    });
    let mut memory = memory();
    if memory.bytes > MAX_BYTES {
        *memory = Memory::default();
    }
    memory.bytes += text.len();
    let earlier = memory.by_path.insert(path.to_owned(), file.clone());
    memory.bytes -= earlier.map_or(0, |earlier| earlier.text().len());
    file
}

pub(super) struct LexedFiles<'a>(pub &'a mut dyn Includes);

impl Files for LexedFiles<'_> {
    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<SourceFile>> {
        self.0.look_up(lookup, path).map(|text| lexed(path, &text))
    }
}
