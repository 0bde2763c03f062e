//! Diagnostics as text.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Note, Severity};

/// A stretch of one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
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

/// How a diagnostic is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub format: LocationFormat,
    /// With a terminal's escape codes.
    pub color: bool,
}

/// How a place is written, for the editor that reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum LocationFormat {
    /// `path:line:column:`
    #[default]
    Clang,
    /// `path(line,column):`
    Msvc,
    /// `path +line:column:`
    Vi,
}

impl Diagnostic<Location> {
    /// The message with its place and source line, then the notes, without a last line end.
    #[doc(hidden)]
    pub fn render(&self, style: Style) -> String {
        let (level, heading) = match self.severity {
            Severity::Error => (Level::ERROR, paint("error:", "1;31", style)),
            Severity::Warning => (Level::WARNING, paint("warning:", "1;33", style)),
        };
        let name = self.code.warning_name().map(|name| format!(" [-W{name}]")).unwrap_or_default();
        let message = format!("{heading} {}{name}", printable(&self.message));
        let mut lines = vec![match &self.place {
            Some(location) => location.render(&message, level, style),
            None => format!("dxil-incr: {message}"),
        }];
        let indent = " ".repeat(self.place.as_ref().map_or(1, |it| it.line.to_string().len()));
        for Note { message, place } in &self.notes {
            let message = format!("{} {}", paint("note:", "1", style), printable(message));
            lines.push(match place {
                Some(location) => location.render(&message, Level::NOTE, style),
                None => format!("{indent} = {message}"),
            });
        }
        lines.join("\n")
    }
}

impl fmt::Display for Diagnostic<Location> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Style::default()))
    }
}

impl Location {
    fn render(&self, message: &str, level: Level<'_>, style: Style) -> String {
        let Location { path, line, column, len, line_text } = self;
        let place = match style.format {
            LocationFormat::Clang => format!("{path}:{line}:{column}:"),
            LocationFormat::Msvc => format!("{path}({line},{column}):"),
            LocationFormat::Vi => format!("{path} +{line}:{column}:"),
        };
        let heading = format!("{} {message}", paint(&printable(&place), "1", style));
        let text = line_text.trim_end();
        if text.is_empty() {
            return heading;
        }
        let offset = column.saturating_sub(1) as usize;
        let span =
            text.floor_char_boundary(offset)..text.ceil_char_boundary(offset + *len as usize);
        let snippet = Snippet::source(text).line_start(*line as usize);
        let group = Group::with_level(level)
            .element(snippet.annotation(AnnotationKind::Primary.span(span)));
        let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
        format!("{heading}\n{}", renderer.render(&[group]).trim_end())
    }
}

fn paint(text: &str, code: &str, style: Style) -> String {
    if style.color { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
}

/// Keeps the source's control characters from reaching a terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ")
}
