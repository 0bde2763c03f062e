//! All that a compile learns from outside its main file and its options, it learns by a [`Lookup`].
//!
//! A lookup names a path by the folder that the search began in. So the lookups of one compile can
//! be put to another checkout, and if each gets the same answer there, so would a compile.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::SourceFile;

/// The preprocessor's one way to files. A closure from a path to a file is one.
pub trait Files {
    /// `path` is the lookup's own, as [`Roots::spell`] spells it.
    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<SourceFile>>;
}

/// One question about one path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lookup {
    pub question: Question,
    pub path: SearchPath,
}

/// What is asked about a path. All but the first are answered with a name, or with nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Question {
    /// The file's text.
    Text,
    /// The name in its folder that is its own but for letter case.
    Spelling,
    /// A name that all paths to this file have in common, and no other file has.
    Identity,
    /// The path itself, if the system takes it for absolute. Windows wants a drive for that.
    Absolute,
    /// The path itself, which `__FILE__` has put into the program.
    Path,
    /// It has no answer, and says that the time is in the program.
    Clock,
}

/// What a lookup finds. `T` holds a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<T> {
    Nothing,
    Text(T),
    Name(String),
    /// Something is there, and this is why it can't be read.
    Error(String),
}

/// A path as the search for an include puts it together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SearchPath {
    root: Root,
    /// With `/` as its separator.
    rest: String,
    /// Whether `..` cancels the name before it, as on Windows, whatever that name is on disk.
    is_lexical: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Root {
    #[default]
    InputFolder,
    IncludeDir(u32),
    /// The path was written in full.
    None,
}

/// Where search paths begin: the main file's path, and the folders of `-I`.
#[derive(Clone, Copy)]
pub struct Roots<'a> {
    pub input: &'a str,
    pub include_dirs: &'a [String],
}

impl<F: FnMut(&str) -> Option<Arc<SourceFile>>> Files for F {
    fn look_up(&mut self, lookup: &Lookup, path: &str) -> Answer<Arc<SourceFile>> {
        match lookup.question {
            Question::Text => self(path).map_or(Answer::Nothing, Answer::Text),
            question => question.guess(path).map_or(Answer::Nothing, Answer::Name),
        }
    }
}

impl Question {
    /// The name that answers it, as far as `path` tells without a file system.
    pub fn guess(self, path: &str) -> Option<String> {
        match self {
            Question::Text | Question::Spelling | Question::Clock => None,
            Question::Identity => Some(normalize(path).to_lowercase()),
            Question::Absolute => Path::new(path).is_absolute().then(|| path.to_owned()),
            Question::Path => Some(path.to_owned()),
        }
    }
}

impl<T> Answer<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Answer::Nothing => Answer::Nothing,
            Answer::Text(text) => Answer::Text(convert(text)),
            Answer::Name(name) => Answer::Name(name),
            Answer::Error(cause) => Answer::Error(cause),
        }
    }
}

impl SearchPath {
    pub(super) fn at(root: Root) -> SearchPath {
        SearchPath { root, ..SearchPath::default() }
    }

    pub(super) fn join(&self, name: &str) -> SearchPath {
        SearchPath { rest: join(&self.rest, name), ..*self }
    }

    pub(super) fn folder(&self) -> SearchPath {
        SearchPath { rest: split(&self.rest).0.to_owned(), ..*self }
    }

    /// The same path with its dots resolved as text, if that may be another file.
    pub(super) fn lexical(&self, roots: Roots) -> Option<SearchPath> {
        let spelled = roots.spell(self);
        let differs = self.rest.contains("..") || normalize(&spelled) != spelled;
        (differs && !self.is_lexical).then(|| SearchPath { is_lexical: true, ..self.clone() })
    }
}

impl Roots<'_> {
    /// The path to open and to show, with `/` as its separator.
    pub fn spell(self, path: &SearchPath) -> String {
        let root = match path.root {
            Root::InputFolder => split(self.input).0,
            Root::IncludeDir(index) => self.include_dirs.get(index as usize).map_or("", |it| it),
            Root::None => "",
        };
        let joined = join(&root.replace('\\', "/"), &path.rest);
        if path.is_lexical { normalize(&joined) } else { joined }
    }

    /// What decides which lookups are made, apart from their answers: the main file's name, and
    /// for each root whether a `..` in it follows a name.
    pub fn shape(self) -> (String, Vec<bool>) {
        let (folder, name) = split(self.input);
        let roots = [folder].into_iter().chain(self.include_dirs.iter().map(String::as_str));
        let ups = |path: &str| path.matches("..").count();
        (name.to_owned(), roots.map(|root| ups(root) != ups(&normalize(root))).collect())
    }

    /// Puts `lookup` to `files`, with its path spelled from these roots.
    pub fn ask(self, files: &mut dyn Files, lookup: &Lookup) -> Answer<Arc<SourceFile>> {
        files.look_up(lookup, &self.spell(&lookup.path))
    }

    pub(super) fn main_file(self) -> SearchPath {
        SearchPath::at(Root::InputFolder).join(split(self.input).1)
    }
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rfind(['/', '\\']).map_or(("", path), |at| (&path[..at.max(1)], &path[at + 1..]))
}

fn join(dir: &str, name: &str) -> String {
    let name = name.trim_start_matches("./");
    match dir {
        "" | "." => name.to_owned(),
        _ => format!("{}/{name}", dir.trim_end_matches('/')),
    }
}

/// `path` without `.`, doubled separators, and the `..` that a folder before it cancels.
fn normalize(path: &str) -> String {
    let root = &path[..path.len() - path.trim_start_matches(['/', '\\']).len()];
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    root.replace('\\', "/") + &parts.join("/")
}
