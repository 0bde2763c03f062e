//! `#include`: where a name is sought, and the record of what was tried.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Origin, Piece, Preprocessor, spell};
use crate::name::sym;
use crate::{Diagnostic, SourceFile, TokenKind};

const MAX_DEPTH: usize = 200;
/// Stops a file that includes itself twice, which the limit on depth alone would take ages to.
const MAX_INCLUSIONS: usize = 100_000;
/// No file is read again once there are so many: that is how a few small files become huge.
const MAX_TOKENS: usize = 1 << 24;

/// The files that `#include` can reach. Paths come with `/` as their separator.
pub trait Files {
    /// The file at `path`. It is asked for at most once per unit.
    fn open(&mut self, path: &str) -> Option<Arc<SourceFile>>;

    /// The names in a folder, to find an include that is written in the wrong letter case. It is
    /// asked only when no file has the exact name.
    fn entries(&mut self, _dir: &str) -> Vec<String> {
        Vec::new()
    }
}

impl<F: FnMut(&str) -> Option<Arc<SourceFile>>> Files for F {
    fn open(&mut self, path: &str) -> Option<Arc<SourceFile>> {
        self(path)
    }
}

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
    /// For each path tried, its index in `opened` if it was there.
    tried: FxHashMap<Arc<str>, Option<usize>>,
    /// The files that said `#pragma once`, with their paths in normal form.
    once: Vec<(String, Arc<SourceFile>)>,
}

impl<'a> Search<'a> {
    pub fn new(files: &'a mut dyn Files) -> Self {
        Search { files, tried: FxHashMap::default(), once: Vec::new() }
    }

    /// Whether this is a file that said `#pragma once`, by any spelling of its path. Paths may
    /// start from different folders, so it is enough that one ends with the other.
    fn is_once(&self, include: &Include) -> bool {
        let ends_with = |long: &str, short: &str| {
            let head = long.len().checked_sub(short.len()).and_then(|at| long.split_at_checked(at));
            head.is_some_and(|(head, tail)| {
                tail.eq_ignore_ascii_case(short) && (head.is_empty() || head.ends_with('/'))
            })
        };
        self.once.iter().filter(|(_, file)| *file == include.file).any(|(known, _)| {
            let path = normalize(&include.path);
            let (a, b) = (known.trim_start_matches("../"), path.trim_start_matches("../"));
            ends_with(a, b) || ends_with(b, a)
        })
    }
}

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
        let Some(include) = self.find(&header) else {
            let dirs = self.search_dirs(&header);
            let dirs: Vec<_> =
                dirs.iter().map(|dir| if dir.is_empty() { "." } else { dir }).collect();
            let error =
                Diagnostic::error(header.origin, format!("`{}` file not found", header.name));
            self.report(match dirs.is_empty() {
                true => error.with_note(None, "a name in `<>` is sought in the `-I` folders only"),
                false => error.with_note(None, format!("looked in: {}", dirs.join(", "))),
            });
            self.has_stopped = true;
            return;
        };
        if self.readers.len() >= MAX_DEPTH {
            self.fatal(header.origin, format!("`#include` nests over {MAX_DEPTH} deep"));
        } else if self.out.origins.inclusions.len() >= MAX_INCLUSIONS {
            self.fatal(header.origin, format!("more than {MAX_INCLUSIONS} files are included"));
        } else if self.out.tokens.len() > MAX_TOKENS && self.out.opened.len() == known_files {
            self.fatal(header.origin, format!("includes expand to more than {MAX_TOKENS} tokens"));
        } else if !self.includes.is_once(&include) {
            self.enter(include.path, include.file, Some(header.origin));
        }
    }

    pub(super) fn has_include(&mut self, operator: Piece, operand: &[Piece]) -> bool {
        self.header_name(operator, operand).is_some_and(|header| self.find(&header).is_some())
    }

    pub(super) fn include_once(&mut self) {
        let Some(reader) = self.readers.last() else { return };
        let path = &self.out.origins.inclusions[reader.inclusion as usize].path;
        self.includes.once.push((normalize(path), reader.file.clone()));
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
    fn search_dirs(&self, header: &HeaderName) -> Vec<String> {
        if is_absolute(&header.name) {
            return vec![String::new()];
        }
        let open = self.readers.iter().rev().filter(|_| header.is_quoted).map(|reader| {
            let path = &self.out.origins.inclusions[reader.inclusion as usize].path;
            path.rfind(['/', '\\']).map_or("", |slash| &path[..slash.max(1)])
        });
        let mut dirs = Vec::new();
        for dir in open.chain(self.options.include_dirs.iter().map(String::as_str)) {
            let dir = dir.replace('\\', "/");
            if !dirs.contains(&dir) {
                dirs.push(dir);
            }
        }
        dirs
    }

    fn find(&mut self, header: &HeaderName) -> Option<Include> {
        let dirs = self.search_dirs(header);
        let exact = dirs.iter().find_map(|dir| {
            // As written first, since `..` after a symbolic link isn't where it seems to be.
            let path = join(dir, &header.name);
            self.try_path(&path).or_else(|| self.try_path(&normalize(&path)))
        });
        exact.or_else(|| {
            dirs.iter().find_map(|dir| {
                let path = self.mend_case(dir, &header.name)?;
                self.try_path(&path)
            })
        })
    }

    fn mend_case(&mut self, dir: &str, name: &str) -> Option<String> {
        let mut path = if name.starts_with('/') { "/" } else { dir }.to_owned();
        for part in name.split('/').filter(|part| !part.is_empty()) {
            if part == "." || part == ".." || part.ends_with(':') {
                path = join(&path, part);
                continue;
            }
            let entries = self.includes.files.entries(if path.is_empty() { "." } else { &path });
            let folded = part.to_lowercase();
            let alike = entries.iter().filter(|entry| entry.to_lowercase() == folded);
            path = join(&path, alike.min_by_key(|entry| (*entry != part, *entry))?);
        }
        Some(path)
    }

    fn try_path(&mut self, path: &str) -> Option<Include> {
        if let Some(&known) = self.includes.tried.get(path) {
            return known.map(|index| self.out.opened[index].clone());
        }
        let (path, depth) = (Arc::<str>::from(path), self.readers.len() as u32);
        let Some(file) = self.includes.files.open(&path) else {
            self.includes.tried.insert(path.clone(), None);
            self.out.missing.push(path);
            return None;
        };
        self.includes.tried.insert(path.clone(), Some(self.out.opened.len()));
        self.out.opened.push(Include { path, file, depth });
        self.out.opened.last().cloned()
    }
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/', ..])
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
