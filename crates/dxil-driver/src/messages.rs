//! Diagnostics that come from the driver, and not from a place in a source.

use dxil_db::internal::LocationFormat;
use dxil_db::{Diagnostic, Note, Severity};

pub fn error(message: String) -> Diagnostic {
    Diagnostic::error(None, message)
}

pub fn warning(message: String) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..error(message) }
}

pub fn parse_format(name: &str) -> Result<LocationFormat, String> {
    match name {
        "clang" => Ok(LocationFormat::Clang),
        "msvc" | "msvc-fallback" => Ok(LocationFormat::Msvc),
        "vi" => Ok(LocationFormat::Vi),
        _ => Err("must be `clang`, `msvc` or `vi`".to_owned()),
    }
}

/// `new_name` returns `None` for a path that stays.
pub fn with_files_renamed(
    mut diagnostics: Vec<Diagnostic>,
    new_name: impl Fn(&str) -> Option<String>,
) -> Vec<Diagnostic> {
    for Diagnostic { notes, location, .. } in &mut diagnostics {
        for Note { message, .. } in notes.iter_mut() {
            let place = message.strip_prefix("included from ").and_then(|it| it.rsplit_once(':'));
            if let Some((name, line)) = place.and_then(|(path, line)| Some((new_name(path)?, line)))
            {
                *message = format!("included from {name}:{line}");
            }
        }
        for location in notes.iter_mut().map(|note| &mut note.location).chain([location]).flatten()
        {
            if let Some(name) = new_name(&location.path) {
                location.path = name;
            }
        }
    }
    diagnostics
}
