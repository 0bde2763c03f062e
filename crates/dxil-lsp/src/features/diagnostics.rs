//! Placing a compile's messages in one buffer.

use std::ops::Range;

use dxil_db::{Code, Diagnostic, Location};
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::buffers::FileId;
use crate::position::{Encoding, Extent, Position};

/// Those that are about `id`. An error elsewhere is shown at what leads to it from here: a note's
/// place, or the `#include`.
pub fn in_buffer(
    analysis: &Analysis,
    id: &FileId,
    encoding: Encoding,
    all: &[Diagnostic],
) -> Vec<Value> {
    let (text, file) = (&analysis.buffers.open[id].text, analysis.file(id));
    let lines = std::cell::LazyCell::new(|| encoding.lines(text));
    let own = |place: &Location| {
        (analysis.id(&place.path) == *id).then(|| {
            let line = lines.line(place.line.saturating_sub(1));
            let start = line.end.min(line.start + place.column as usize - 1);
            start..line.end.min(start + (place.len as usize).max(1))
        })
    };
    let is_main = analysis.id(analysis.permutation.shader.input.as_str()) == *id;
    let placed = |it: &Diagnostic| -> Option<(Range<usize>, String)> {
        let Some(place) = &it.place else {
            return (is_main || it.code == Code::INTERNAL).then(|| (0..0, String::new()));
        };
        if let Some(range) = own(place) {
            return Some((range, String::new()));
        }
        let noted =
            it.notes.iter().find_map(|it| own(it.place.as_ref()?)).filter(|_| it.is_error());
        let included = || file.as_ref()?.include_of(&place.path);
        // Then nothing here was checked, and the user should know why.
        let stopped = (analysis.unit.is_cut_short() || is_main).then_some(0..0);
        let range = noted.or_else(included).or(stopped).filter(|_| it.is_error())?;
        let name = place.path.rsplit(['/', '\\']).next().unwrap_or_default();
        Some((range, format!("{name}:{}: ", place.line)))
    };
    let convert = |it: &Diagnostic| {
        let (range, prefix) = placed(it)?;
        let mut value = plain(it, lines.extent(range), &prefix);
        let elsewhere =
            it.place.as_ref().filter(|_| !prefix.is_empty()).map(|place| (place, &it.message));
        let notes = it.notes.iter().filter_map(|it| Some((it.place.as_ref()?, &it.message)));
        let related =
            elsewhere.into_iter().chain(notes).filter(|(place, _)| !place.path.starts_with('<'));
        value["relatedInformation"] = related
            .map(|(place, message)| json!({ "location": location(analysis, encoding, place), "message": message }))
            .collect();
        Some(value)
    };
    all.iter().filter_map(convert).collect()
}

/// With the notes that have no place of their own.
pub fn plain(diagnostic: &Diagnostic, range: Extent, prefix: &str) -> Value {
    let notes = diagnostic
        .notes
        .iter()
        .filter(|it| it.place.is_none() && !it.message.starts_with("included from"));
    let message =
        notes.fold(format!("{prefix}{}", diagnostic.message), |all, it| all + "\n" + &it.message);
    let severity = if diagnostic.is_error() { 1 } else { 2 };
    json!({ "range": range, "severity": severity, "code": diagnostic.code.as_str(), "source": "dxil-incr", "message": message })
}

fn location(analysis: &Analysis, encoding: Encoding, place: &Location) -> Value {
    let at = |bytes: u32| {
        let before = &place.line_text[..place.line_text.floor_char_boundary(bytes as usize)];
        Position { line: place.line.saturating_sub(1), character: encoding.width(before) }
    };
    let range = Extent { start: at(place.column - 1), end: at(place.column - 1 + place.len) };
    json!({ "uri": analysis.buffers.uri(&analysis.permutation.real_path(&place.path)), "range": range })
}
