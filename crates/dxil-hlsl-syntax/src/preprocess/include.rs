//! `#include`: where a name is sought, and which files are read only once.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lookup::{Answer, Files, Lookup, Question, Root, Roots, SearchPath};
use super::{Origin, Piece, Preprocessor, spell};
use crate::name::sym;
use crate::{Code, SourceFile, TokenKind};

const MAX_DEPTH: usize = 200;
/// Stops a file that includes itself twice, which the limit on depth alone would take ages to.
const MAX_INCLUSIONS: usize = 100_000;
/// No file is read again once there are so many: that is how a few small files become huge.
const MAX_TOKENS: usize = 1 << 24;

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub path: Arc<str>,
    pub file: Arc<SourceFile>,
    /// How many `#include` lines lead to its first use.
    pub depth: u32,
}

pub(super) struct Search<'a> {
    files: &'a mut dyn Files,
    pub roots: Roots<'a>,
    /// The index of each among the unit's lookups.
    asked: FxHashMap<Lookup, usize>,
    /// The index of each path in `opened`.
    opened: FxHashMap<Arc<str>, usize>,
    /// The paths that are known to lead to a file that said `#pragma once`.
    once: FxHashSet<SearchPath>,
    /// Those files by the hash of their text. Only equal files are asked for their identities.
    once_by_text: FxHashMap<u64, EqualFiles>,
}

#[derive(Default)]
struct EqualFiles {
    unidentified: Vec<SearchPath>,
    identities: FxHashSet<String>,
}

impl<'a> Search<'a> {
    pub fn new(files: &'a mut dyn Files, roots: Roots<'a>) -> Self {
        let (asked, opened, once, once_by_text) = Default::default();
        Search { files, roots, asked, opened, once, once_by_text }
    }
}

impl Search<'_> {
    /// For a shared section, which ends before it would ask for a file.
    pub fn nowhere() -> Self {
        let files = Box::leak(Box::new(|_: &str| unreachable!("a section reads no file")));
        Search::new(files, Roots { input: "", include_dirs: &[] })
    }
}

/// An error says what can't be read.
type Found<T> = Result<Option<T>, String>;

struct HeaderName {
    /// With `/` for `\`.
    name: String,
    is_quoted: bool,
    origin: Origin,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, keyword: Piece, operands: &[Piece]) {
        let Some(header) = self.header_name(keyword, operands) else { return };
        let known_files = self.out.opened.len();
        let Some((path, include)) = self.find_or_report(&header) else {
            if let Some(text) = standard_header(&header.name) {
                let (path, file) =
                    (format!("<built-in>/{}", header.name), Arc::new(SourceFile::new(text)));
                return self.enter(SearchPath::default(), path.into(), file, Some(header.origin));
            }
            let mut seen = FxHashSet::default();
            let dirs = self.search_dirs(&header);
            let dirs = dirs.iter().map(|dir| match self.includes.roots.spell(dir) {
                dir if dir.is_empty() => ".".to_owned(),
                dir => dir[..dir.trim_end_matches('/').len().max(1)].to_owned(),
            });
            let dirs: Vec<_> = dirs.filter(|dir| seen.insert(dir.clone())).collect();
            let error =
                Code::FILE.error(format!("`{}` file not found", header.name)).at(header.origin);
            self.report(match dirs.is_empty() {
                true => error.with_note(None, "a name in `<>` is sought in the `-I` folders only"),
                false => error.with_note(None, format!("looked in: {}", dirs.join(", "))),
            });
            self.has_stopped = true;
            return;
        };
        if self.readers.len() >= MAX_DEPTH {
            self.fatal(
                Code::LIMIT,
                header.origin,
                format!("`#include` nests over {MAX_DEPTH} deep"),
            );
        } else if self.out.origins.inclusions.len() >= MAX_INCLUSIONS {
            self.fatal(
                Code::LIMIT,
                header.origin,
                format!("more than {MAX_INCLUSIONS} files are included"),
            );
        } else if self.out.tokens.len() > MAX_TOKENS && self.out.opened.len() == known_files {
            self.fatal(
                Code::LIMIT,
                header.origin,
                format!("includes expand to more than {MAX_TOKENS} tokens"),
            );
        } else if !self.is_once(&path, &include.file) {
            self.enter(path, include.path, include.file, Some(header.origin));
        }
    }

    pub(super) fn has_include(&mut self, operator: Piece, operand: &[Piece]) -> bool {
        let header = self.header_name(operator, operand);
        header.is_some_and(|header| {
            self.find_or_report(&header).is_some() || standard_header(&header.name).is_some()
        })
    }

    pub(super) fn include_once(&mut self) {
        let Some(reader) = self.readers.last() else { return };
        let path = &self.out.origins.inclusions[reader.inclusion as usize].search_path;
        self.includes.once.insert(path.clone());
        let equal = self.includes.once_by_text.entry(reader.file.text_hash()).or_default();
        equal.unidentified.push(path.clone());
    }

    /// Asks once for each lookup, and records it.
    pub(super) fn look_up(
        &mut self,
        question: Question,
        path: &SearchPath,
    ) -> Answer<Arc<SourceFile>> {
        let (Search { files, roots, asked, .. }, lookups) =
            (&mut self.includes, &mut self.out.lookups);
        let lookup = Lookup { question, path: path.clone() };
        let index = *asked.entry(lookup).or_insert_with_key(|lookup| {
            lookups.push((lookup.clone(), roots.ask(*files, lookup)));
            lookups.len() - 1
        });
        lookups[index].1.clone()
    }

    /// Whether this is a file that said `#pragma once`, by any path.
    fn is_once(&mut self, path: &SearchPath, file: &SourceFile) -> bool {
        if self.includes.once.contains(path) {
            return true;
        }
        let Some(mut equal) = self.includes.once_by_text.remove(&file.text_hash()) else {
            return false;
        };
        let mut identity = |path: &SearchPath| self.name(Question::Identity, path).ok().flatten();
        equal.identities.extend(equal.unidentified.drain(..).filter_map(|it| identity(&it)));
        let is_once = identity(path).is_some_and(|it| equal.identities.contains(&it));
        self.includes.once_by_text.insert(file.text_hash(), equal);
        is_once
    }

    fn header_name(&mut self, keyword: Piece, operands: &[Piece]) -> Option<HeaderName> {
        let is_written_out = operands.first().is_some_and(|first| first.kind != TokenKind::Word);
        let operands = if is_written_out { operands.to_vec() } else { self.expand_all(operands) };
        let close = operands.iter().position(|piece| piece.text == sym::GT);
        let (name, first) = match (operands.first(), close) {
            (Some(first), _) if first.kind == TokenKind::String => {
                let text = first.text.as_str();
                (text[1..text.len() - 1].to_owned(), first)
            }
            (Some(first), Some(close)) if first.text == sym::LT => {
                (spell(&operands[1..close]), first)
            }
            _ => {
                self.error(keyword.origin, "expected a file name, as \"file\" or <file>");
                return None;
            }
        };
        let is_quoted = first.kind == TokenKind::String;
        Some(HeaderName { name: name.replace('\\', "/"), is_quoted, origin: first.origin })
    }

    /// The folders of all open files, innermost first, and then those of `-I`.
    fn search_dirs(&mut self, header: &HeaderName) -> Vec<SearchPath> {
        let top = SearchPath::at(Root::None);
        let is_absolute = match header.name.as_bytes() {
            [b'/', ..] => {
                matches!(self.name(Question::Absolute, &top.join(&header.name)), Ok(Some(_)))
            }
            name => matches!(name, [_, b':', b'/', ..]),
        };
        if is_absolute {
            return vec![top];
        }
        let mut dirs = Vec::new();
        for reader in self.readers.iter().rev().filter(|_| header.is_quoted) {
            let dir = self.out.origins.inclusions[reader.inclusion as usize].search_path.folder();
            if !dirs.contains(&dir) {
                dirs.push(dir);
            }
        }
        let given = (0..self.options.include_dirs.len() as u32).map(Root::IncludeDir);
        dirs.extend(given.map(SearchPath::at).chain(header.name.starts_with('/').then_some(top)));
        dirs
    }

    /// A file that can't be read ends the search: the next of its name is not the one meant.
    fn find_or_report(&mut self, header: &HeaderName) -> Option<(SearchPath, Include)> {
        self.find(header).map_err(|message| self.fatal(Code::FILE, header.origin, message)).ok()?
    }

    fn find(&mut self, header: &HeaderName) -> Found<(SearchPath, Include)> {
        let dirs = self.search_dirs(header);
        let name_in = |dir: &SearchPath| match *dir == SearchPath::at(Root::None) {
            true => &header.name,
            false => header.name.trim_start_matches('/'),
        };
        for dir in &dirs {
            // As written first, since `..` after a symbolic link isn't where it seems to be.
            let path = dir.join(name_in(dir));
            if let Some(include) = self.open(&path)? {
                return Ok(Some((path, include)));
            }
            if let Some(path) = path.lexical(self.includes.roots)
                && let Some(include) = self.open(&path)?
            {
                return Ok(Some((path, include)));
            }
        }
        for dir in &dirs {
            if let Some(path) = self.mend_case(dir, name_in(dir))?
                && let Some(include) = self.open(&path)?
            {
                return Ok(Some((path, include)));
            }
        }
        Ok(None)
    }

    fn mend_case(&mut self, dir: &SearchPath, name: &str) -> Found<SearchPath> {
        let mut path = if name.starts_with('/') { dir.join("/") } else { dir.clone() };
        for part in name.split('/').filter(|part| !part.is_empty()) {
            let is_name = part != "." && part != ".." && !part.ends_with(':');
            path = match is_name.then(|| self.name(Question::Spelling, &path.join(part))) {
                None => path.join(part),
                Some(Ok(Some(spelling))) => path.join(&spelling),
                Some(failed) => return failed.map(|_| None),
            };
        }
        Ok(Some(path))
    }

    fn name(&mut self, question: Question, path: &SearchPath) -> Found<String> {
        match self.look_up(question, path) {
            Answer::Name(name) => Ok(Some(name)),
            Answer::Error(cause) => {
                Err(format!("cannot look for {}: {cause}", self.includes.roots.spell(path)))
            }
            Answer::Nothing | Answer::Text(_) => Ok(None),
        }
    }

    fn open(&mut self, path: &SearchPath) -> Found<Include> {
        let file = match self.look_up(Question::Text, path) {
            Answer::Text(file) => file,
            Answer::Error(cause) => {
                return Err(format!("cannot read {}: {cause}", self.includes.roots.spell(path)));
            }
            Answer::Nothing | Answer::Name(_) => return Ok(None),
        };
        let (opened, depth) = (&mut self.out.opened, self.readers.len() as u32);
        let path = self.includes.roots.spell(path).into();
        let index = *self.includes.opened.entry(path).or_insert_with_key(|path| {
            opened.push(Include { path: path.clone(), file, depth });
            opened.len() - 1
        });
        Ok(Some(opened[index].clone()))
    }
}

/// The headers that come with DXC. A file of such a name goes first.
fn standard_header(name: &str) -> Option<&'static str> {
    match name {
        "enable_if" => Some(include_str!("headers/enable_if")),
        "type_traits" => Some(include_str!("headers/type_traits")),
        "vector_utils" => Some(include_str!("headers/vector_utils")),
        _ => None,
    }
}
