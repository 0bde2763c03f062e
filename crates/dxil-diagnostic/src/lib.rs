//! Errors and warnings, for every stage. It never prints, and knows no language.
//!
//! A stage names a place in its own terms, with no line or column, so that its results stay equal
//! when text moves. Whoever has the source turns the place into a [`Location`].

#![deny(clippy::disallowed_methods)]

mod code;
mod render;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

pub use crate::code::Code;
pub use crate::render::{Location, LocationFormat, Style};

/// An error or a warning about a place `P`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "Stored<P>")]
pub struct Diagnostic<P> {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub place: Option<P>,
    pub notes: Vec<Note<P>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

/// More about a diagnostic, such as the macro or the `#include` that leads to its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note<P> {
    pub message: String,
    #[serde(rename = "location")]
    pub place: Option<P>,
}

impl<P> Diagnostic<P> {
    /// An error with the code [`Code::INVALID`].
    pub fn error(place: P, message: impl Into<String>) -> Self {
        Self::unplaced(message).at(place)
    }

    /// The same about the input as a whole, or about a place that the caller adds.
    pub fn unplaced(message: impl Into<String>) -> Self {
        Code::INVALID.error(message)
    }

    /// An error about what DXC may accept and this compiler lacks.
    pub fn unsupported(place: P, message: impl Into<String>) -> Self {
        Code::UNSUPPORTED.error(message).at(place)
    }

    /// `name` is the one of `-Wno-NAME`, and must be among the codes.
    pub fn warning(name: &'static str, place: P, message: impl Into<String>) -> Self {
        Code::of_warning(name).warning(message).at(place)
    }

    #[must_use]
    pub fn at(self, place: P) -> Self {
        Diagnostic { place: Some(place), ..self }
    }

    #[must_use]
    pub fn with_code(self, code: Code) -> Self {
        Diagnostic { code, ..self }
    }

    #[must_use]
    pub fn with_note(mut self, place: Option<P>, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), place });
        self
    }

    /// Whether it stops the output.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it blames this compiler, so that another may accept the source.
    pub fn is_unsupported(&self) -> bool {
        self.code == Code::UNSUPPORTED
    }

    pub fn map_place<Q>(self, mut map: impl FnMut(P) -> Q) -> Diagnostic<Q> {
        self.filter_map_place(|place| Some(map(place)))
    }

    /// A message whose place maps to `None` stays, with no place.
    pub fn filter_map_place<Q>(self, mut map: impl FnMut(P) -> Option<Q>) -> Diagnostic<Q> {
        let Diagnostic { severity, code, message, place, notes } = self;
        let place = place.and_then(&mut map);
        let note = |it: Note<P>| Note { message: it.message, place: it.place.and_then(&mut map) };
        Diagnostic { severity, code, message, place, notes: notes.into_iter().map(note).collect() }
    }
}

impl<P> From<String> for Diagnostic<P> {
    fn from(message: String) -> Self {
        Diagnostic::unplaced(message)
    }
}

impl<P> From<&str> for Diagnostic<P> {
    fn from(message: &str) -> Self {
        Diagnostic::unplaced(message)
    }
}

impl<P: Serialize> Serialize for Diagnostic<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Diagnostic { severity, code, message, place, notes } = self;
        let name = code.warning_name().or(self.is_unsupported().then(|| code.as_str()));
        let mut fields = serializer.serialize_struct("Diagnostic", 6)?;
        fields.serialize_field("severity", severity)?;
        fields.serialize_field("message", message)?;
        fields.serialize_field("location", place)?;
        fields.serialize_field("notes", notes)?;
        fields.serialize_field("name", &name)?;
        fields.serialize_field("code", code.as_str())?;
        fields.end()
    }
}

#[derive(Deserialize)]
struct Stored<P> {
    severity: Severity,
    message: String,
    location: Option<P>,
    notes: Vec<Note<P>>,
    #[serde(rename = "name")]
    _name: Option<String>,
    code: Code,
}

impl<P> From<Stored<P>> for Diagnostic<P> {
    fn from(Stored { severity, message, location, notes, code, .. }: Stored<P>) -> Self {
        Diagnostic { severity, code, message, place: location, notes }
    }
}
