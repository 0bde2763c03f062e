//! JSON as text for people: an indented outline, with tables for lists of like records.

use serde_json::{Map, Value};

const INDENT: &str = "  ";

/// What is `null` or empty is left out.
pub(super) fn render(report: &Value) -> String {
    lines(report).into_iter().map(|line| line + "\n").collect()
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(key, value)| field(key, value)).collect(),
        Value::Array(items) => table(items).unwrap_or_else(|| {
            let numbered = items.iter().enumerate();
            numbered.flat_map(|(index, item)| field(&index.to_string(), item)).collect()
        }),
        _ => cell(value).into_iter().collect(),
    }
}

fn field(key: &str, value: &Value) -> Vec<String> {
    let key = heading(key);
    match cell(value) {
        Some(text) if text.is_empty() => Vec::new(),
        Some(text) => vec![format!("{key}: {text}")],
        None => {
            let nested = lines(value).into_iter().map(|line| format!("{INDENT}{line}"));
            std::iter::once(format!("{key}:")).chain(nested).collect()
        }
    }
}

fn heading(key: &str) -> String {
    key.replace('_', " ")
}

/// The value on one line, unless it holds a record.
fn cell(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        // Names come from the file, and must not steer the terminal.
        Value::String(text) => Some(text.escape_debug().to_string()),
        Value::Array(items) => Some(items.iter().map(cell).collect::<Option<Vec<_>>>()?.join(", ")),
        Value::Object(_) => None,
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
    }
}

/// `None` unless the items are flat records with the same keys.
fn table(items: &[Value]) -> Option<Vec<String>> {
    let records: Vec<&Map<String, Value>> =
        items.iter().map(Value::as_object).collect::<Option<_>>()?;
    let keys = records.first()?.keys();
    let mut rows = vec![String::new(); records.len() + 1];
    for key in keys {
        let cells: Vec<String> =
            records.iter().map(|it| cell(it.get(key)?)).collect::<Option<_>>()?;
        if cells.iter().all(String::is_empty) {
            continue;
        }
        let column: Vec<String> = std::iter::once(heading(key)).chain(cells).collect();
        let width = column.iter().map(|it| it.chars().count()).max()?;
        for (row, text) in rows.iter_mut().zip(column) {
            let padding = " ".repeat(width - text.chars().count());
            row.extend([&text, &padding, INDENT]);
        }
    }
    Some(rows.iter().map(|row| row.trim_end().into()).collect())
}
