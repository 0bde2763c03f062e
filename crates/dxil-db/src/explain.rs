//! Telling a person what changed and what ran again because of it.

use std::collections::VecDeque;

use dxil_ir::text::{ItemKind, Namespace};
use rustc_hash::FxHashSet;
use salsa::{DatabaseKeyIndex, plumbing::FromId};

use crate::{
    Executed,
    database::{Content, Db, Item},
    store::{Changes, Key, Store},
};

/// How many things a line or a list names before it only counts them.
const NAMED: usize = 6;

pub(crate) fn explain(
    db: &dyn Db,
    store: &Store,
    changes: &Changes,
    runs: &[DatabaseKeyIndex],
    executed: &Executed,
) -> Vec<String> {
    let mut lines = Vec::new();
    let keys = |items: &[Item]| items.iter().filter_map(|&it| store.key(it)).map(spell).collect();
    if changes.is_first {
        lines.push("first build: nothing to reuse".to_owned());
    } else {
        let is_respelled = |(item, before): &&(Item, Content)| {
            item.content(db)
                .as_text()
                .zip(before.as_text())
                .is_some_and(|(a, b)| a.has_tokens_of(b))
        };
        let (respelled, changed): (Vec<_>, Vec<_>) = changes.changed.iter().partition(is_respelled);
        let [respelled, changed] =
            [respelled, changed].map(|it| Vec::from_iter(it.iter().map(|it| it.0)));
        let edits: [(_, Vec<_>); 5] = [
            ("changed", changes.options.then(|| "the options".to_owned()).into_iter().collect()),
            ("changed", keys(&changed)),
            ("comments or spacing changed at", keys(&respelled)),
            ("added", keys(&changes.added)),
            ("removed", changes.removed.iter().map(spell).collect()),
        ];
        let edits = edits.iter().filter(|(_, names)| !names.is_empty());
        lines.extend(edits.map(|(verb, names)| format!("{verb}: {}", list(names))));

        let edited: FxHashSet<_> = changed.iter().chain(&changes.added).copied().collect();
        let is_lowering = |run: &&DatabaseKeyIndex| {
            db.ingredient_debug_name(run.ingredient_index()) == "lower_function"
        };
        let mut lowered: Vec<_> =
            runs.iter().filter(is_lowering).map(|it| Item::from_id(it.key_index())).collect();
        lowered.sort_by_key(|&item| &item.label(db).name);
        for &function in lowered.iter().take(NAMED) {
            let cause = match changes.added.contains(&function) {
                true => "it is new".to_owned(),
                false => cause(db, store, function, &edited),
            };
            let name = spell(&(Namespace::Symbol, function.label(db).name.clone()));
            lines.push(format!("lowered {name}: {cause}"));
        }
        match lowered.len() {
            0 => lines.push("lowered nothing: every function means what it did".to_owned()),
            count if count > NAMED => lines.push(format!("lowered {} more", count - NAMED)),
            _ => {}
        }
    }
    let counts: Vec<_> = executed.iter().map(|(query, count)| format!("{query} {count}")).collect();
    lines.push(format!(
        "ran: {}",
        if counts.is_empty() { "nothing".into() } else { counts.join(", ") }
    ));
    lines
}

/// The nearest edit among what a function refers to.
fn cause(db: &dyn Db, store: &Store, function: Item, edited: &FxHashSet<Item>) -> String {
    let mut seen = FxHashSet::from_iter([function]);
    let mut queue = VecDeque::from([function]);
    while let Some(item) = queue.pop_front() {
        if !edited.contains(&item) {
            queue.extend(references(db, item).into_iter().filter(|&it| seen.insert(it)));
        } else if item == function {
            return "it was edited".to_owned();
        } else if let Some(key) = store.key(item) {
            let verb = if item.label(db).kind == ItemKind::Function { "inlines" } else { "uses" };
            return format!("it {verb} {}", spell(key));
        }
    }
    "a binding, the target or an option changed".to_owned()
}

fn references(db: &dyn Db, item: Item) -> Vec<Item> {
    let content = item.content(db);
    if let Content::Function(function, _) = content {
        let mut names: Vec<_> = function.body.callees().map(|(_, callee)| &callee.name).collect();
        function.body.constants().for_each(|it| it.for_each_global(&mut |name| names.push(name)));
        return names.into_iter().filter_map(|name| db.item(Namespace::Symbol, name)).collect();
    }
    let names = content.as_text().into_iter().flat_map(|item| item.references());
    names.filter_map(|(namespace, name)| db.item(namespace, &name)).collect()
}

fn spell((namespace, name): &Key) -> String {
    let sigil = match namespace {
        Namespace::Setting => "the ",
        Namespace::Type => "%",
        Namespace::Symbol => "@",
        Namespace::AttributeGroup => "#",
        Namespace::Metadata => "!",
    };
    // A mangled name starts with a mark that means nothing to a reader.
    format!("{sigil}{}", name.trim_start_matches('\x01').escape_debug())
}

fn list(names: &[String]) -> String {
    match names.split_at_checked(NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
