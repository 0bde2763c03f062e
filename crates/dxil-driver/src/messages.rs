//! How diagnostics name their places.

use dxil_db::internal::LocationFormat;
use dxil_db::{Diagnostic, Note};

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
    for Diagnostic { notes, place, .. } in &mut diagnostics {
        for Note { message, .. } in notes.iter_mut() {
            let place = message.strip_prefix("included from ").and_then(|it| it.rsplit_once(':'));
            if let Some((name, line)) = place.and_then(|(path, line)| Some((new_name(path)?, line)))
            {
                *message = format!("included from {name}:{line}");
            }
        }
        for location in notes.iter_mut().map(|note| &mut note.place).chain([place]).flatten() {
            if let Some(name) = new_name(&location.path) {
                location.path = name.into();
            }
        }
    }
    diagnostics
}
