//! Errors and warnings, as data.

pub use dxil_ir::Severity;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
    pub notes: Vec<Note>,
    /// A warning's name, as in `-Wno-NAME`.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub message: String,
    pub location: Option<Location>,
}

/// A stretch of one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in bytes.
    pub column: u32,
    /// In bytes, and within `line_text`.
    pub len: u32,
    pub line_text: String,
}

impl Diagnostic {
    pub fn error(location: Option<Location>, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic { severity: Severity::Error, message, location, notes: Vec::new(), name: None }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
