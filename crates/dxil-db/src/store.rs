//! Keeps the database's inputs equal to the newest version of the module, setting only what differs.

mod chunks;
mod module;
mod text;

use std::sync::Arc;

use chunks::Chunks;
use dxil_ir::{Name, text::Namespace};
use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;
use salsa::Setter;
pub(crate) use text::Fault;

use crate::database::{Content, Database, Db, Item, Label};

pub(crate) type Key = (Namespace, Name);

#[derive(Default)]
pub(crate) struct Store {
    slots: Arena<Slot>,
    by_input: FxHashMap<Item, SlotId>,
    /// The module's items in order.
    order: Vec<SlotId>,
    /// Salsa never frees an input or what is memoized for it, so removed ones are used again.
    vacant: Vec<SlotId>,
    chunks: Chunks,
}

type SlotId = Idx<Slot>;

struct Slot {
    input: Item,
    /// `None` for text that defines nothing.
    key: Option<Key>,
    /// The same as the input's.
    content: Content,
    /// The index into `order`.
    position: usize,
    ends_chunk: bool,
}

/// An item of the new version.
enum Next {
    Same(SlotId),
    Changed(SlotId, Content),
    Added(Option<Key>, Content),
}

/// How a version differs from the one before.
#[derive(Default)]
pub(crate) struct Changes {
    /// There was no version before.
    pub(crate) is_first: bool,
    pub(crate) options: bool,
    /// Each with what it held before.
    pub(crate) changed: Vec<(Item, Content)>,
    pub(crate) added: Vec<Item>,
    pub(crate) removed: Vec<Key>,
    /// The [weight](Content::weight) of what was changed or added.
    pub(crate) weight: usize,
}

impl Store {
    pub(crate) fn key(&self, item: Item) -> Option<&Key> {
        self.slots[*self.by_input.get(&item)?].key.as_ref()
    }

    /// Every item in order.
    pub(crate) fn items(&self) -> impl Iterator<Item = (Item, &Content)> {
        self.order.iter().map(|&id| (self.slots[id].input, &self.slots[id].content))
    }

    fn find(&self, db: &Database, namespace: Namespace, name: &str) -> Option<SlotId> {
        Some(self.by_input[db.names[namespace as usize].get(name)?])
    }

    fn compare(&self, id: SlotId, content: Content) -> Next {
        if self.slots[id].content == content { Next::Same(id) } else { Next::Changed(id, content) }
    }

    /// Makes `version` current. No name may occur in it twice.
    fn commit(&mut self, db: &mut Database, version: Vec<Next>) -> Changes {
        let mut changes = Changes { is_first: self.slots.is_empty(), ..Changes::default() };
        let is_same_order = self.order.iter().copied().map(Some).eq(version.iter().map(Next::slot));
        if !is_same_order {
            // First, so that new inputs belong to a new revision.
            let names_version = db.root().names_version(db) + 1;
            db.root().set_names_version(db).to(names_version);
            self.remove_all_but(db, &version, &mut changes);
        }
        let mut must_rechunk = !is_same_order;
        self.order.clear();
        for next in version {
            let id = match next {
                Next::Same(id) => id,
                Next::Changed(id, content) => {
                    let Slot { input, ends_chunk: ended_chunk, .. } = self.slots[id];
                    changes.weight += content.weight();
                    changes.changed.push((input, self.slots[id].content.clone()));
                    self.fill(db, id, content);
                    must_rechunk |= self.slots[id].ends_chunk != ended_chunk;
                    id
                }
                Next::Added(key, content) => {
                    changes.weight += content.weight();
                    let id = self.add(db, key, content);
                    changes
                        .added
                        .extend(self.slots[id].key.is_some().then_some(self.slots[id].input));
                    id
                }
            };
            if !is_same_order {
                self.slots[id].position = self.order.len();
            }
            self.order.push(id);
        }
        if must_rechunk {
            let named = self.order.iter().map(|&id| &self.slots[id]).filter(|it| it.key.is_some());
            self.chunks.update(db, named.map(|slot| (slot.input, slot.ends_chunk)));
            db.recall().forget_all();
        } else {
            db.recall().note_changes(db, &changes.changed);
        }
        changes
    }

    fn remove_all_but(&mut self, db: &mut Database, version: &[Next], changes: &mut Changes) {
        let mut is_kept = vec![false; self.order.len()];
        version
            .iter()
            .filter_map(Next::slot)
            .for_each(|id| is_kept[self.slots[id].position] = true);
        for position in (0..is_kept.len()).filter(|&position| !is_kept[position]) {
            let id = self.order[position];
            if let Some((namespace, name)) = self.slots[id].key.take() {
                Arc::make_mut(&mut db.names)[namespace as usize].remove(&name);
                changes.removed.push((namespace, name));
            }
            self.fill(db, id, Content::Vacant);
            self.vacant.push(id);
        }
    }

    fn add(&mut self, db: &mut Database, key: Option<Key>, content: Content) -> SlotId {
        let id = if let Some(id) = self.vacant.pop() {
            self.slots[id].key = key;
            self.fill(db, id, content);
            id
        } else {
            let input = Item::new(db, label(key.as_ref(), &content), content.clone());
            let ends_chunk = chunks::ends_after(key.as_ref(), &content);
            let id = self.slots.alloc(Slot { input, key, content, position: 0, ends_chunk });
            self.by_input.insert(input, id);
            id
        };
        if let Slot { key: Some((namespace, name)), input, .. } = &self.slots[id] {
            Arc::make_mut(&mut db.names)[*namespace as usize].insert(name.clone(), *input);
        }
        id
    }

    fn fill(&mut self, db: &mut Database, id: SlotId, content: Content) {
        let slot = &mut self.slots[id];
        slot.ends_chunk = chunks::ends_after(slot.key.as_ref(), &content);
        if slot.content.kind() != content.kind() {
            slot.input.set_label(db).to(label(slot.key.as_ref(), &content));
        }
        slot.input.set_content(db).to(content.clone());
        slot.content = content;
    }
}

fn label(key: Option<&Key>, content: &Content) -> Label {
    Label { name: key.map(|(_, name)| name.clone()).unwrap_or_default(), kind: content.kind() }
}

impl Next {
    fn slot(&self) -> Option<SlotId> {
        match *self {
            Next::Same(id) | Next::Changed(id, _) => Some(id),
            Next::Added(..) => None,
        }
    }
}
