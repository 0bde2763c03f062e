//! The part of a unit that an entry can depend on, found by names alone.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::ast::{DeclKind, TypeKind};
use crate::{Item, ItemId, Name, Place, Span, TokenKind, Unit};

/// All items of a unit but the functions whose names the others never mention.
#[derive(Clone, Debug)]
pub struct UsedItems {
    items: Vec<ItemId>,
    /// Units with equal digests are the same program. It holds in any process.
    pub digest: [u8; 32],
}

/// Bodies, in a form that means the same in all units with one digest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bodies(Vec<[u32; 3]>);

impl Unit {
    /// Without an `entry`, every function counts.
    pub fn used_items(&self, entry: Option<&str>) -> UsedItems {
        let all = || (0..self.items.len() as u32).map(ItemId).collect();
        let items = entry.and_then(|entry| self.mentioned(Name::new(entry))).unwrap_or_else(all);
        let mut bytes = Vec::with_capacity(33 * items.len());
        let mut pragmas = self.source.pragmas().iter().peekable();
        let (mut kept, mut namespaces) = (items.iter().peekable(), FxHashSet::default());
        for (id, (item, &start)) in (0..).map(ItemId).zip(self.items.iter().zip(&self.starts)) {
            // Lookup sees a namespace from its first item on, whatever that is.
            if !item.namespace.is_empty() && namespaces.insert(&item.namespace) {
                bytes.push(0xf7);
                item.namespace.iter().for_each(|name| spell(&mut bytes, name.as_str(), 0xf9));
            }
            if kept.next_if_eq(&&id).is_none() {
                continue;
            }
            let end = start + item.tokens.len() as u32;
            while let Some((at, text)) = pragmas.next_if(|(at, _)| *at < end) {
                bytes.push(0xf8);
                spell(&mut bytes, &format!("{} {text}", at.saturating_sub(start)), 0xf8);
            }
            bytes.push(0xfa);
            bytes.extend_from_slice(item.digest.0.get_or_init(|| digest(item)));
        }
        self.source.root_signature.iter().for_each(|text| spell(&mut bytes, text, 0xfb));
        UsedItems { items, digest: blake3::hash(&bytes).into() }
    }

    /// `None` if a function may be named in a string.
    fn mentioned(&self, entry: Name) -> Option<Vec<ItemId>> {
        let (mut items, mut unmentioned) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (id, item) in (0..).map(ItemId).zip(&self.items) {
            match function_name(item).filter(|&name| name != entry) {
                Some(name) => unmentioned.entry(name).or_default().push(id),
                None => items.push(id),
            }
        }
        let patch_constants = Name::new("patchconstantfunc");
        let mut next = 0;
        while let Some(item) = items.get(next).map(|id| &self.items[id.0 as usize]) {
            if item.decl.attributes.iter().any(|it| it.name.name == patch_constants) {
                return None;
            }
            for word in item.tokens.iter().filter(|token| token.kind == TokenKind::Word) {
                items.extend(unmentioned.remove(&word.text).into_iter().flatten());
            }
            next += 1;
        }
        items.sort_unstable();
        Some(items)
    }
}

/// `end` is a byte that no text holds.
fn spell(bytes: &mut Vec<u8>, text: &str, end: u8) {
    bytes.extend_from_slice(text.as_bytes());
    bytes.push(end);
}

/// Most items of a permutation are those of the one before, so each keeps its own.
fn digest(item: &Item) -> [u8; 32] {
    let mut bytes = Vec::with_capacity(8 * item.tokens.len());
    item.namespace.iter().for_each(|name| spell(&mut bytes, name.as_str(), 0xf9));
    for token in &item.tokens {
        spell(
            &mut bytes,
            token.text.as_str(),
            token.pack_matrix.map_or(0xff, |it| 0xfd + it as u8),
        );
    }
    blake3::hash(&bytes).into()
}

/// The name of the item, if it is a function that only this name leads to.
fn function_name(item: &Item) -> Option<Name> {
    let DeclKind::Function(function) = &item.decl.kind else { return None };
    let name = function.path.last.ident.name;
    let mut types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
    let defines_type = types.any(|ty| matches!(ty.kind, TypeKind::Struct(_) | TypeKind::Enum(_)));
    (!defines_type && !name.as_str().starts_with("operator")).then_some(name)
}

impl UsedItems {
    /// `None` if one lies outside these items.
    pub fn describe(&self, bodies: &[Place]) -> Option<Bodies> {
        let describe = |&Place { item, span }: &Place| {
            Some([self.items.binary_search(&item).ok()? as u32, span.start, span.end])
        };
        bodies.iter().map(describe).collect::<Option<_>>().map(Bodies)
    }

    /// `None` if they are of a unit with another digest.
    pub fn find(&self, bodies: &Bodies) -> Option<Vec<Place>> {
        let find = |&[index, start, end]: &[u32; 3]| {
            Some(Place { item: *self.items.get(index as usize)?, span: Span { start, end } })
        };
        bodies.0.iter().map(find).collect()
    }
}
