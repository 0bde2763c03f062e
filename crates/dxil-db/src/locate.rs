//! Finding places in a file of IR. This runs after the queries, and only for what they report.

use std::{cell::OnceCell, ops::Range};

use dxil_ir::{
    Place,
    text::{self, Namespace, Span},
};
use rustc_hash::FxHashMap;

use crate::{
    Location, Source,
    database::{Db, Item},
    queries::items::{Items, definition, function_text},
    store::Store,
};

pub(crate) struct Lines<'a> {
    source: Source<'a>,
    starts: OnceCell<Vec<usize>>,
}

/// For a file that the store holds.
pub(crate) struct Locator<'a> {
    db: &'a dyn Db,
    store: &'a Store,
    lines: Lines<'a>,
    offsets: OnceCell<FxHashMap<Item, usize>>,
}

/// Each message holds a copy of its line, and a file may be one line with an error in every word.
const LONGEST_SHOWN: usize = 4096;

impl<'a> Lines<'a> {
    pub(crate) fn new(source: Source<'a>) -> Lines<'a> {
        Lines { source, starts: OnceCell::new() }
    }

    pub(crate) fn location(&self, range: Range<usize>) -> Location {
        let text = self.source.text;
        let starts = self.starts.get_or_init(|| {
            let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at + 1);
            std::iter::once(0)
                .chain(ends.filter(|&end| !text[end - 1..].starts_with("\r\n")))
                .collect()
        });
        let line = starts.partition_point(|&start| start <= range.start);
        let end = starts.get(line).copied().unwrap_or(text.len());
        let line_text = text[starts[line - 1]..end].trim_end_matches(['\n', '\r']);
        let column = (range.start - starts[line - 1]).min(line_text.len());
        let shown = if line_text.len() > LONGEST_SHOWN { "" } else { line_text };
        Location {
            path: self.source.path.to_owned().into(),
            line: line as u32,
            column: column as u32 + 1,
            len: range.len().min(shown.len().saturating_sub(column)) as u32,
            line_text: shown.to_owned(),
        }
    }
}

impl<'a> Locator<'a> {
    pub(crate) fn new(db: &'a dyn Db, store: &'a Store, source: Source<'a>) -> Locator<'a> {
        Locator { db, store, lines: Lines::new(source), offsets: OnceCell::new() }
    }

    pub(crate) fn span(&self, span: &Span) -> Option<Location> {
        self.within(self.db.item(span.namespace, &span.item)?, span.range.clone())
    }

    /// A place that cannot be found is the module's: its triple, or else its first line.
    pub(crate) fn place(&self, place: &Place) -> Location {
        let db = self.db;
        let found = match place {
            Place::Module => None,
            Place::Symbol(name) => self.head(Namespace::Symbol, name),
            Place::Instruction { function, ordinal } => definition(db, function)
                .and_then(|item| function_text(db, item).as_ref()?.as_ref().ok())
                .and_then(|text| self.span(&text.locate(*ordinal, &Items(db))?)),
            Place::Metadata { name, path } => db
                .item(Namespace::Metadata, name)
                .and_then(|item| item.content(db).as_text())
                .and_then(|item| self.span(&text::locate_metadata(item.text, path, &Items(db)))),
        };
        let triple = || self.head(Namespace::Setting, "triple");
        found.or_else(triple).unwrap_or_else(|| self.lines.location(0..0))
    }

    fn head(&self, namespace: Namespace, name: &str) -> Option<Location> {
        let item = self.db.item(namespace, name)?;
        self.within(item, item.content(self.db).as_text()?.head())
    }

    fn within(&self, item: Item, range: Range<usize>) -> Option<Location> {
        let offsets = self.offsets.get_or_init(|| {
            let starts = self.store.items().scan(0, |end, (item, content)| {
                let start = *end;
                *end += content.as_text()?.text.len();
                Some((item, start))
            });
            starts.collect()
        });
        let offset = offsets.get(&item)?;
        Some(self.lines.location(offset + range.start..offset + range.end))
    }
}
