//! Answers the preprocessor's lookups from the file system, and records each.

use std::sync::Arc;

use camino::Utf8Path;
use dxil_db::Includes;
use dxil_db::internal::{Answer, Lookup, Question};
use rustc_hash::FxHashSet;

use crate::{Aspect, Dependency, Files, STANDARD_STREAM, Shader, files};

pub struct RecordingIncludes<'a> {
    files: &'a Files,
    shader: &'a Shader,
    asked: FxHashSet<Lookup>,
    pub lookups: Vec<Lookup>,
    /// One for each lookup.
    pub dependencies: Vec<Dependency>,
    pub bytes_read: usize,
}

impl<'a> RecordingIncludes<'a> {
    pub fn new(files: &'a Files, shader: &'a Shader) -> Self {
        let (asked, lookups, dependencies) = Default::default();
        RecordingIncludes { files, shader, asked, lookups, dependencies, bytes_read: 0 }
    }
}

/// What a lookup of `shader` asks of the file system, given its spelled `path`.
pub fn translate<'p>(shader: &Shader, lookup: &Lookup, path: &'p str) -> (Aspect, &'p Utf8Path) {
    let aspect = match lookup.question {
        Question::Text => Aspect::Content,
        Question::Identity => Aspect::Identity(shader.input.parent().unwrap_or("".into()).into()),
        question => Aspect::Name(question),
    };
    (aspect, if path == STANDARD_STREAM { "./-" } else { path }.into())
}

impl Includes for RecordingIncludes<'_> {
    fn read(&mut self, _: &str) -> Option<Arc<str>> {
        unreachable!("only `look_up` calls this")
    }

    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<str>> {
        let (aspect, path) = translate(self.shader, lookup, path);
        let read = (aspect == Aspect::Content).then(|| self.files.header(path));
        if self.asked.insert(lookup.clone()) {
            self.lookups.push(lookup.clone());
            self.dependencies.push(match &read {
                Some(read) => self.files.record(path, read),
                None => self.files.dependency(aspect.clone(), path.to_owned()),
            });
            self.bytes_read += read.iter().flatten().map(|it| it.bytes.len()).sum::<usize>();
        }
        match read {
            Some(Ok(content)) => Answer::Text(content.text()),
            Some(Err(error)) if files::is_absence(&error) => Answer::Nothing,
            Some(Err(error)) => Answer::Error(error.to_string()),
            None => match self.files.name(&aspect, path) {
                Ok(name) => name.map_or(Answer::Nothing, Answer::Name),
                Err(cause) => Answer::Error(cause),
            },
        }
    }
}
