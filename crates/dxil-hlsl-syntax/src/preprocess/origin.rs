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
    pub frame: u32,
    /// Counted from the frame's `first`.
    pub lexeme: u32,
}

/// A stretch of a file, or one use of a macro's body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub inclusion: u32,
    /// Adding to it wraps.
    pub first: u32,
    /// The macro's name, and where that stands in its use.
    pub expansion: Option<(Name, Origin)>,
}

#[derive(Debug, Default)]
pub(super) struct Origins {
    pub inclusions: Vec<Inclusion>,
    pub frames: Vec<Frame>,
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
    /// Returns the frame's index.
    pub fn add(&mut self, frame: Frame) -> u32 {
        self.frames.push(frame);
        self.frames.len() as u32 - 1
    }

    /// The index of the inclusion, and of the lexeme in its file.
    pub fn spelling(&self, origin: Origin) -> (usize, u32) {
        let Frame { inclusion, first, .. } = self.frames[origin.frame as usize];
        (inclusion as usize, first.wrapping_add(origin.lexeme))
    }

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
        let included_at = |origin: &Origin| self.inclusions[self.spelling(*origin).0].included_at;
        for at in std::iter::successors(included_at(&origin), included_at).take(MAX_TRAIL) {
            let (path, line, _) = self.spelled_position(at);
            located = located.with_note(None, format!("included from {path}:{line}"));
        }
        located
    }

    /// The path, line and column of the token, or of the outermost macro that it comes from.
    pub fn position(&self, origin: Origin) -> (&Arc<str>, u32, u32) {
        self.spelled_position(self.use_site(origin))
    }

    fn spelled_position(&self, origin: Origin) -> (&Arc<str>, u32, u32) {
        let (inclusion, lexeme) = self.spelling(origin);
        let inclusion = &self.inclusions[inclusion];
        let (line, range) = inclusion.file.line_of(lexeme);
        let column = inclusion.file.lexemes[lexeme as usize].offset - range.start as u32 + 1;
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

    pub fn expansion_of(&self, origin: Origin) -> Option<(Name, Origin)> {
        self.frames[origin.frame as usize].expansion
    }

    /// From `first` to `last`, as far as that is on one line.
    fn excerpt(&self, first: Origin, last: Origin) -> Location {
        /// Each message holds a copy of its line, and one line may earn thousands.
        const LONGEST_SHOWN: usize = 4096;
        let (path, line, column) = self.spelled_position(first);
        let ((inclusion, first), last) = (self.spelling(first), self.spelling(last));
        let file = &self.inclusions[inclusion].file;
        let (_, range) = file.line_of(first);
        let last =
            file.lexemes[if last.0 == inclusion { last.1.max(first) } else { first } as usize];
        let end = (last.offset as usize + last.text.as_str().len()).min(range.end);
        let end = file.text().floor_char_boundary(end);
        let len = ((end - range.start) as u32).saturating_sub(column - 1);
        let (len, shown) =
            if range.len() > LONGEST_SHOWN { (0, "") } else { (len, &file.text()[range]) };
        Location { path: path.clone(), line, column, len, line_text: shown.to_owned() }
    }
}
