//! Putting the queries' messages in order, and adding what only the whole unit can tell.

use dxil_hlsl_syntax::{Code, Diagnostic, ItemId, Name};
use rustc_hash::FxHashSet;

use crate::Loc;
use crate::db::Context;
use crate::names::suggest;

/// Each costs a look at all the unit's names.
const MAX_SUGGESTIONS: usize = 32;

pub(super) fn position(cx: Context, at: Loc) -> (ItemId, u32) {
    let place = cx.keys.place(at);
    (place.item, place.span.start)
}

pub(super) fn finish(cx: Context, mut all: Vec<Diagnostic<Loc>>) -> Vec<Diagnostic<Loc>> {
    // Each query repeats the messages of those that it asked.
    let mut seen = FxHashSet::default();
    all.retain(|it| seen.insert((it.place, it.message.clone())));
    all.sort_by_cached_key(|it| it.place.map(|at| position(cx, at)));
    let mut suggestions = 0..MAX_SUGGESTIONS;
    let complete = |mut diagnostic: Diagnostic<Loc>| {
        let Some(at) = diagnostic.place.filter(|_| diagnostic.code == Code::UNKNOWN_NAME) else {
            return Some(diagnostic);
        };
        let (item, token) = position(cx, at);
        let name = cx.unit.items[item.0 as usize].tokens[token as usize].text;
        if cx.unit.is_named_in_broken_item(name) {
            return None;
        }
        if suggestions.next().is_none() {
            return Some(diagnostic);
        }
        if cx.decls.namespace_names().any(|(other, from)| other == name && from > item) {
            diagnostic.notes.clear();
            return Some(diagnostic.with_note(
                None,
                "it is declared further down, and must be declared before its use",
            ));
        }
        // The checker has chosen among the names that it can see.
        let chosen = diagnostic.notes.pop_if(|it| it.message.starts_with("did you mean"));
        let chosen = chosen.and_then(|it| it.message.split('`').nth(1).map(Name::new));
        let all = cx.decls.namespace_names().map(|(it, _)| it).chain(chosen).map(|it| it.as_str());
        Some(suggest(diagnostic, name.as_str(), all))
    };
    all.into_iter().filter_map(complete).collect()
}
