//! Taking a new version of a file of IR, splitting only the stretches that changed.

use std::ops::Range;

use dxil_ir::text::{self, ItemKind};
use rustc_hash::FxHashSet;

use super::{Changes, Next, Store};
use crate::database::{Content, Database};

/// An item that cannot be named, or whose name is taken.
pub(crate) struct Fault {
    pub(crate) message: String,
    /// Bytes of the file.
    pub(crate) range: Range<usize>,
}

impl Store {
    /// After an error the store still holds the version before.
    pub(crate) fn set_text(
        &mut self,
        db: &mut Database,
        file: &str,
    ) -> Result<Changes, Vec<Fault>> {
        match self.read(db, file) {
            Some(version) => Ok(self.commit(db, version)),
            None => Err(faults(file)),
        }
    }

    /// `None` if the file has [`faults`].
    fn read(&self, db: &Database, file: &str) -> Option<Vec<Next>> {
        let mut version = Vec::with_capacity(self.order.len());
        let mut is_taken = vec![false; self.order.len()];
        let mut added = FxHashSet::default();
        let mut take =
            |position: usize| (!std::mem::replace(&mut is_taken[position], true)).then_some(());
        let (mut rest, mut expected) = (file, 0);
        while !rest.is_empty() {
            // Where an item ends depends on the next, so an old one counts once that matches too.
            let mut after = self.strip_item(expected, rest);
            while let Some(tail) = after {
                after = self.strip_item(expected + 1, tail);
                if after.is_some() || tail.is_empty() {
                    take(expected)?;
                    version.push(Next::Same(self.order[expected]));
                    (rest, expected) = (tail, expected + 1);
                }
            }

            let Some(item) = text::split(rest).next() else { break };
            rest = &rest[item.text.len()..];
            let content = Content::Text(item.kind, item.text.into());
            let Some((namespace, name)) = item.key() else {
                (item.kind == ItemKind::Ignored).then_some(())?;
                version.push(Next::Added(None, content));
                continue;
            };
            if let Some(id) = self.find(db, namespace, &name) {
                take(self.slots[id].position)?;
                expected = self.slots[id].position + 1;
                version.push(self.compare(id, content));
            } else {
                version.push(Next::Added(Some((namespace, name.as_ref().into())), content));
                added.insert((namespace, name)).then_some(())?;
            }
        }
        Some(version)
    }

    /// What follows the old item at `position`, if `text` starts with all of its tokens.
    fn strip_item<'a>(&self, position: usize, text: &'a str) -> Option<&'a str> {
        let item = self.slots[*self.order.get(position)?].content.as_text()?;
        let rest = text.strip_prefix(item.text)?;
        let is_whole = item.kind != ItemKind::Ignored && rest.starts_with(['\n', '\r', ' ']);
        (is_whole || rest.is_empty()).then_some(rest)
    }
}

fn faults(file: &str) -> Vec<Fault> {
    let (mut names, mut offset) = (FxHashSet::default(), 0);
    let fault = |item: text::Item<'_>, is_new: bool, offset: usize| {
        let message = item.fault().or_else(|| (!is_new).then(|| item.redefinition()))?;
        Some(Fault { message, range: offset + item.head().start..offset + item.head().end })
    };
    let faults = text::split(file).filter_map(|item| {
        offset += item.text.len();
        fault(item, item.key().is_none_or(|key| names.insert(key)), offset - item.text.len())
    });
    faults.collect()
}
