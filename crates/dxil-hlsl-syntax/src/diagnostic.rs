//! Errors and warnings, as data.

use std::sync::Arc;

use crate::Name;

/// A message about a place `P`: a [`Span`](crate::Span) within a known item, a
/// [`Place`](crate::Place) within a unit, or a [`Location`] within a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic<P> {
    pub severity: Severity,
    /// The warning's name in `-Wname`, `-Wno-name` and `#pragma dxc diagnostic`, or for an error
    /// [`Diagnostic::UNSUPPORTED`].
    pub flag: Option<&'static str>,
    pub message: String,
    pub place: Option<P>,
    pub notes: Vec<Note<P>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note<P> {
    pub message: String,
    pub place: Option<P>,
}

/// A stretch of one line of a file, and how the compiler came to read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// For a token out of a macro's body, where the outermost macro is used.
    pub excerpt: Excerpt,
    /// The macros that produced the token, outermost first, each with the place in its body.
    pub macros: Vec<(Name, Excerpt)>,
    /// The `#include` lines that lead to the file, innermost first.
    pub includes: Vec<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    /// After `#line`, as is `line`.
    pub path: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in bytes.
    pub column: u32,
    /// In bytes, and within `line_text`.
    pub len: u32,
    pub line_text: String,
}

impl<P> Diagnostic<P> {
    pub const UNSUPPORTED: &'static str = "unsupported";

    /// The flag of warnings about what DXC ignores in silence. `-WX` leaves them warnings.
    pub const NO_EFFECT: &'static str = "no-effect";

    /// An error about what DXC accepts and this compiler lacks.
    pub fn unsupported(place: P, message: impl Into<String>) -> Self {
        Diagnostic { flag: Some(Self::UNSUPPORTED), ..Self::error(place, message) }
    }

    pub fn error(place: P, message: impl Into<String>) -> Self {
        Diagnostic { place: Some(place), ..Self::unplaced(message) }
    }

    /// An error about the unit as a whole.
    pub fn unplaced(message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { severity: Severity::Error, flag: None, message, place: None, notes: vec![] }
    }

    pub fn warning(flag: &'static str, place: P, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, flag: Some(flag), ..Self::error(place, message) }
    }

    pub fn with_note(mut self, place: Option<P>, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), place });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn map_place<Q>(self, mut map: impl FnMut(P) -> Q) -> Diagnostic<Q> {
        let Diagnostic { severity, flag, message, place, notes } = self;
        let place = place.map(&mut map);
        let notes = notes
            .into_iter()
            .map(|note| Note { message: note.message, place: note.place.map(&mut map) })
            .collect();
        Diagnostic { severity, flag, message, place, notes }
    }
}
