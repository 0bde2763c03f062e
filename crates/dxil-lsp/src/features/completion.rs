//! Completion. A marker takes the place of the word under the cursor, so that there is always a
//! token to ask about, and the code around it parses as it will when the word is whole.

use dxil_hlsl::ide::{Kind, MAX_COMPLETIONS, Symbol, fit};
use dxil_hlsl_syntax::Name;
use serde_json::{Value, json};

use super::{Cursor, macro_symbol, numbers};
use crate::workspace::Workspace;

const MARKER: &str = "__dxil_incr_cursor";

const DIRECTIVES: [&str; 11] = [
    "include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma",
    "error",
];

pub fn complete(workspace: &mut Workspace, cursor: &Cursor) -> Option<Value> {
    let permutation = workspace.permutation_for(&cursor.file);
    let buffer = &workspace.buffers.open[&cursor.file];
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let (before, after) = buffer.text.split_at(cursor.offset);
    let (before, typed) = before.split_at(before.trim_end_matches(is_in_word).len());
    let marked = format!("{before}{MARKER}{}", after.trim_start_matches(is_in_word));
    (!typed.starts_with(|it: char| it.is_ascii_digit())).then_some(())?;

    let analysis = workspace
        .mended(&workspace.buffers.with_text(buffer.path.as_str(), marked), &permutation)?;
    let file = analysis.file(&cursor.file)?;
    // In a comment, a string or a number it is no word.
    let word = file.file.word_at(before.len() + 1).filter(|it| it.name.as_str() == MARKER)?;
    let directive = file.file.directive_of(word).map(|it| it.name.as_str());
    let mut symbols = match (directive, file.tokens_of(word).first()) {
        (Some(MARKER), _) => {
            let names = DIRECTIVES.iter().filter(|it| fit(typed, it).is_some());
            names.map(|it| Symbol::new(Name::new(it), Kind::Keyword, String::new())).collect()
        }
        (Some("include" | "pragma" | "error"), _) => return None,
        (_, Some(&token)) => analysis.session.completions(token, typed),
        (_, None) => Vec::new(),
    };
    if directive != Some(MARKER) && !before.trim_end().ends_with('.') && !before.ends_with("::") {
        let all = analysis.unit.source.macros().into_iter().filter(|it| it.name != word.name);
        let mut macros =
            Vec::from_iter(all.filter_map(|it| Some((fit(typed, it.name.as_str())?, it))));
        // The compiler's own are seldom wanted.
        macros.sort_by_cached_key(|(fit, it)| {
            let name = it.name.as_str();
            (*fit, name.starts_with("__"), name)
        });
        macros.dedup_by_key(|it| it.1.name);
        symbols.extend(macros.iter().take(MAX_COMPLETIONS).map(|it| macro_symbol(&it.1)));
        let is_own = |it: &Symbol| {
            it.declaration.is_some()
                || it.kind == Kind::Macro && !it.name.as_str().starts_with("__")
        };
        symbols.sort_by_cached_key(|it| (fit(typed, it.name.as_str()), !is_own(it)));
    }
    let item = |(rank, it): (usize, &Symbol)| json!({ "label": it.name.as_str(), "kind": numbers(it.kind).0, "detail": it.label, "sortText": format!("{rank:03}") });
    let items = Value::from_iter(symbols.iter().take(MAX_COMPLETIONS).enumerate().map(item));
    let mut list = json!({ "isIncomplete": symbols.len() >= MAX_COMPLETIONS });
    list["items"] = items;
    Some(list)
}
