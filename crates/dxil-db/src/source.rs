//! What a compile reads.

use std::{borrow::Cow, sync::Arc};

use dxil_hlsl_syntax::{Answer, Lookup, Question};

/// The main file of a compile.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Source<'a> {
    /// Names the file in diagnostics, and is where quoted includes are looked for. Never opened.
    pub path: &'a str,
    pub text: &'a str,
    pub(crate) language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    /// LLVM's textual IR.
    Ir,
    Hlsl,
}

impl<'a> Source<'a> {
    pub fn ir(path: &'a str, text: &'a str) -> Source<'a> {
        Source { path, text, language: Language::Ir }
    }

    pub fn hlsl(path: &'a str, text: &'a str) -> Source<'a> {
        Source { path, text, language: Language::Hlsl }
    }
}

/// Supplies the files that HLSL includes. Each compile asks again for each path that it tries.
pub trait Includes {
    /// The text at `path`, or `None` if there is no such file.
    fn read(&mut self, path: &str) -> Option<Arc<str>>;

    /// Every question of a compile comes through here, so that one who overrides it misses none.
    #[doc(hidden)]
    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<str>> {
        match lookup.question {
            Question::Text => self.read(path).map_or(Answer::Nothing, Answer::Text),
            question => question.guess(path).map_or(Answer::Nothing, Answer::Name),
        }
    }
}

impl<F: FnMut(&str) -> Option<Arc<str>>> Includes for F {
    fn read(&mut self, path: &str) -> Option<Arc<str>> {
        self(path)
    }
}

/// For sources that include nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn read(&mut self, _: &str) -> Option<Arc<str>> {
        None
    }
}

/// The text of a file: UTF-8, or whatever its byte order mark says. Stray bytes are replaced.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
