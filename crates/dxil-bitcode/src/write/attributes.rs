//! Numbering and writing the attributes of functions.

use dxil_ir::{Attribute, Attributes, Signature};
use rustc_hash::FxHashMap;

use super::stream::{BlockKind, Stream};
use crate::codes::{attribute as code, block};

/// Groups and lists of groups, as their records. Both are numbered from 1.
#[derive(Default)]
pub(super) struct AttributeTable {
    groups: Records,
    lists: Records,
}

#[derive(Default)]
struct Records {
    order: Vec<Vec<u64>>,
    numbers: FxHashMap<Vec<u64>, u64>,
}

impl Records {
    fn insert(&mut self, record: Vec<u64>) -> u64 {
        *self.numbers.entry(record).or_insert_with_key(|record| {
            self.order.push(record.clone());
            self.order.len() as u64
        })
    }
}

impl AttributeTable {
    /// The number of the function's list, or 0 if it has no attributes.
    pub(super) fn insert(&mut self, signature: &Signature) -> u64 {
        let slots = (0..)
            .zip(std::iter::once(&signature.ret_attributes).chain(&signature.param_attributes))
            .chain([(code::FUNCTION_SLOT, &signature.attributes)]);
        let groups = slots.filter_map(|(slot, attributes)| group(slot, attributes));
        let list: Vec<_> = groups.map(|group| self.groups.insert(group)).collect();
        if list.is_empty() { 0 } else { self.lists.insert(list) }
    }

    pub(super) fn write(&self, stream: &mut Stream<'_>) {
        if self.lists.order.is_empty() {
            return;
        }
        stream.block(&BlockKind::plain(block::ATTRIBUTE_GROUPS), |stream| {
            for (number, group) in (1..).zip(&self.groups.order) {
                stream.record(code::GROUP, &[&[number], &group[..]].concat());
            }
        });
        stream.block(&BlockKind::plain(block::ATTRIBUTE_LISTS), |stream| {
            self.lists.order.iter().for_each(|list| stream.record(code::LIST, list));
        });
    }
}

/// A group's record without its number. Attributes only promise, so unknown ones can be left out.
fn group(slot: u32, attributes: &Attributes) -> Option<Vec<u64>> {
    if attributes.is_empty() {
        return None;
    }
    let mut record = vec![slot.into()];
    let text = |text: &str| text.bytes().chain([0]).map(u64::from).collect::<Vec<_>>();
    for attribute in attributes.iter() {
        match attribute {
            Attribute::Word(word, _) | Attribute::Typed(word, _) => {
                let known = code::WORDS.iter().filter(|(it, _)| word == it);
                record.extend(known.flat_map(|&(_, kind)| [code::WORD, kind]));
            }
            Attribute::String(key, value) if value.is_empty() => {
                record.extend([vec![code::KEY], text(key)].concat());
            }
            Attribute::String(key, value) => {
                record.extend([vec![code::KEY_AND_VALUE], text(key), text(value)].concat());
            }
        }
    }
    (record.len() > 1).then_some(record)
}
