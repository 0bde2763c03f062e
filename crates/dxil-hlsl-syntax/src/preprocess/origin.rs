//! The side table that leads from a token back to its file, line, macros and includes.

use std::ops::Range;
use std::sync::Arc;

use super::SearchPath;
use crate::{Diagnostic, Location, Name, Note, SourceFile};

/// The longest trail of macros or includes that a message shows.
const MAX_TRAIL: usize = 8;

/// Where a token is spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Origin {
    pub inclusion: u32,
    pub lexeme: u32,
    /// One more than the index of the expansion whose body holds the token, or 0.
    pub expansion: u32,
}

impl Origin {
    pub fn in_file(inclusion: u32, lexeme: u32) -> Origin {
        Origin { inclusion, lexeme, expansion: 0 }
    }
}

#[derive(Debug, Default)]
pub(super) struct Origins {
    pub inclusions: Vec<Inclusion>,
    /// The name in each use of a macro.
    pub expansions: Vec<(Name, Origin)>,
}

/// One reading of a file.
#[derive(Debug)]
pub(super) struct Inclusion {
    pub search_path: SearchPath,
    pub path: Arc<str>,
    pub file: Arc<SourceFile>,
    pub included_at: Option<Origin>,
    pub line_marks: Vec<LineMark>,
    /// The lexemes of the arms that weren't taken.
    pub skipped: Vec<Range<u32>>,
    /// Whether a macro's arguments hold a body or a directive, or start within another macro. Then
    /// the braces in the text may not be those that the parser sees.
    pub has_wide_arguments: bool,
}

/// A `#line`: the lines after `after_line` count from `number` in `path`.
#[derive(Debug)]
pub(super) struct LineMark {
    pub after_line: u32,
    pub number: u32,
    pub path: Arc<str>,
}

impl Origins {
    /// From `first` to `last`. For a token out of a macro's body, where the outermost macro is used.
    pub fn locate(&self, first: Origin, last: Origin) -> Location {
        self.excerpt(self.use_site(first), self.use_site(last))
    }

    /// Locates `diagnostic`, and adds notes about the macros and includes that lead to its place.
    pub fn resolve(&self, diagnostic: Diagnostic<[Origin; 2]>) -> Diagnostic<Location> {
        let origin = diagnostic.place.map(|[first, _]| first);
        let mut located = diagnostic.map_place(|[first, last]| self.locate(first, last));
        let Some(mut origin) = origin else { return located };
        let mut macros = Vec::new();
        while let Some((name, use_site)) = self.expansion_of(origin) {
            macros.push((name, std::mem::replace(&mut origin, use_site)));
        }
        let macros = macros.into_iter().rev().take(MAX_TRAIL).map(|(name, at)| Note {
            message: format!("expanded from the macro `{name}`"),
            place: Some(self.excerpt(at, at)),
        });
        located.notes.splice(..0, macros);
        let included_at = |origin: &Origin| self.inclusions[origin.inclusion as usize].included_at;
        for at in std::iter::successors(included_at(&origin), included_at).take(MAX_TRAIL) {
            let (path, line, _) = self.position(Origin { expansion: 0, ..at });
            located = located.with_note(None, format!("included from {path}:{line}"));
        }
        located
    }

    /// The path, line and column of the token, or of the outermost macro that it comes from.
    pub fn position(&self, origin: Origin) -> (&Arc<str>, u32, u32) {
        let origin = self.use_site(origin);
        let inclusion = &self.inclusions[origin.inclusion as usize];
        let (line, range) = inclusion.file.line_of(origin.lexeme);
        let column = inclusion.file.lexemes[origin.lexeme as usize].offset - range.start as u32 + 1;
        let marks = &inclusion.line_marks;
        match marks[..marks.partition_point(|mark| mark.after_line < line)].last() {
            Some(mark) => {
                (&mark.path, mark.number.saturating_add(line - mark.after_line - 1), column)
            }
            None => (&inclusion.path, line, column),
        }
    }

    pub fn use_site(&self, mut origin: Origin) -> Origin {
        while let Some((_, use_site)) = self.expansion_of(origin) {
            origin = use_site;
        }
        origin
    }

    fn expansion_of(&self, origin: Origin) -> Option<(Name, Origin)> {
        origin.expansion.checked_sub(1).map(|index| self.expansions[index as usize])
    }

    /// From `first` to `last`, as far as that is on one line.
    fn excerpt(&self, first: Origin, last: Origin) -> Location {
        /// Each message holds a copy of its line, and one line may earn thousands.
        const LONGEST_SHOWN: usize = 4096;
        let (path, line, column) = self.position(Origin { expansion: 0, ..first });
        let file = &self.inclusions[first.inclusion as usize].file;
        let (_, range) = file.line_of(first.lexeme);
        let is_after = last.inclusion == first.inclusion && last.lexeme > first.lexeme;
        let last = file.lexemes[if is_after { last.lexeme } else { first.lexeme } as usize];
        let end = (last.offset as usize + last.text.as_str().len()).min(range.end);
        let end = file.text().floor_char_boundary(end);
        let len = ((end - range.start) as u32).saturating_sub(column - 1);
        let (len, shown) =
            if range.len() > LONGEST_SHOWN { (0, "") } else { (len, &file.text()[range]) };
        Location { path: path.clone(), line, column, len, line_text: shown.to_owned() }
    }
}
