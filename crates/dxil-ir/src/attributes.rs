//! Attributes of functions and parameters, and the effects that they promise.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use crate::{Name, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// A keyword with its argument as written: `nounwind`, `align` and ` 4`, `memory` and `(none)`.
    /// Each LLVM release adds keywords, so they are not enumerated.
    Word(Name, Option<Name>),
    /// `byval(T)`, `sret(T)` and the like.
    Typed(Name, Type),
    /// `"key"="value"`, where the value may be empty.
    String(Name, Name),
}

/// A list of attributes that is cheap to clone.
#[derive(Clone, Debug, Default, Eq)]
pub struct Attributes(Option<Arc<[Attribute]>>);

impl PartialEq for Attributes {
    /// Equal lists are mostly the same list.
    #[inline]
    fn eq(&self, other: &Attributes) -> bool {
        matches!((&self.0, &other.0), (Some(a), Some(b)) if Arc::ptr_eq(a, b)) || self.0 == other.0
    }
}

impl Hash for Attributes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

bitflags::bitflags! {
    /// What an instruction does besides yielding its value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// The result depends on memory, or on other state that a write may change.
        const READS = 1;
        /// It must stay even if nothing uses its result.
        const WRITES = 2;
        /// It communicates between lanes, so the set of lanes that reach it must not change.
        const CONVERGENT = 4;
    }
}

impl Attribute {
    pub fn word(word: &str) -> Attribute {
        Attribute::Word(word.into(), None)
    }

    pub fn string(key: &str, value: &str) -> Attribute {
        Attribute::String(key.into(), value.into())
    }
}

impl Attributes {
    pub const NONE: Attributes = Attributes(None);

    pub fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.0.as_deref().unwrap_or_default().iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether a keyword is present, with or without an argument.
    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|attribute| match attribute {
            Attribute::Word(it, _) | Attribute::Typed(it, _) => it == word,
            Attribute::String(..) => false,
        })
    }

    pub fn string(&self, key: &str) -> Option<&Name> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::String(it, value) if it == key => Some(value),
            _ => None,
        })
    }

    pub fn typed(&self, word: &str) -> Option<Type> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::Typed(it, ty) if it == word => Some(*ty),
            _ => None,
        })
    }

    /// What a call may do, going by a function's attributes.
    pub fn effects(&self) -> Effects {
        let mut memory = Effects::READS | Effects::WRITES;
        let mut convergent = Effects::empty();
        for attribute in self.iter() {
            let Attribute::Word(word, argument) = attribute else { continue };
            match (word.as_str(), argument) {
                ("readnone", _) => memory = Effects::empty(),
                ("readonly", _) => memory = Effects::READS,
                ("memory", Some(access)) => {
                    memory.set(Effects::WRITES, access.contains("write"));
                    memory.set(Effects::READS, access.contains("read") || access.contains("write"));
                }
                ("convergent" | "noduplicate", _) => convergent = Effects::CONVERGENT,
                _ => {}
            }
        }
        memory | convergent
    }
}

impl FromIterator<Attribute> for Attributes {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Attributes {
        let mut attributes = attributes.into_iter().peekable();
        Attributes(attributes.peek().is_some().then(|| attributes.collect()))
    }
}
