//! What the module needs to know of a lowered function. Most edits to a body leave it equal.

use std::{collections::BTreeMap, sync::Arc};

use dxil_ir::{Global, Name, Signature};
use dxil_spec::{ResourceType, ShaderFlags};

use crate::{Role, stage_validity::Uses};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Summary {
    /// The function's name in the input.
    pub name: Name,
    /// Its name in the output.
    pub symbol: Name,
    pub role: Role,
    /// It does nothing, so as a constructor it is left out.
    pub(crate) is_empty: bool,
    pub uses: Uses,
    pub usage: Usage,
}

impl Summary {
    pub fn is_emitted(&self) -> bool {
        self.role != Role::Constructor || !self.is_empty
    }
}

/// What some functions use, taken together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage {
    pub(crate) flags: ShaderFlags,
    pub(crate) resources: BTreeMap<Declaration, Accesses>,
    pub(crate) globals: BTreeMap<Name, Arc<Global>>,
    /// By symbol and type, since two callers can disagree about a pointer's type.
    pub(crate) imports: BTreeMap<(Name, String), Signature>,
    pub(crate) constructors: std::collections::BTreeSet<Name>,
}

impl Usage {
    /// Neither order nor grouping matters, so summaries can be merged through buckets.
    pub fn merge(&mut self, other: &Usage) {
        self.flags |= other.flags;
        for (declaration, &accesses) in &other.resources {
            match self.resources.get_mut(declaration) {
                Some(known) => *known |= accesses,
                None => _ = self.resources.insert(declaration.clone(), accesses),
            }
        }
        self.globals.extend(other.globals.iter().map(|(name, it)| (name.clone(), it.clone())));
        self.imports.extend(other.imports.iter().map(|(key, it)| (key.clone(), it.clone())));
        self.constructors.extend(other.constructors.iter().cloned());
    }
}

impl<'a> FromIterator<&'a Usage> for Usage {
    fn from_iter<I: IntoIterator<Item = &'a Usage>>(parts: I) -> Usage {
        let mut all = Usage::default();
        parts.into_iter().for_each(|part| all.merge(part));
        all
    }
}

/// A resource as the calls that create its handles describe it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Declaration {
    pub(crate) register: Register,
    pub(crate) count: u32,
    pub(crate) ty: ResourceType,
    pub(crate) name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Register {
    Explicit {
        space: u32,
        lower: u32,
    },
    Implicit {
        order: u32,
        space: u32,
    },
    /// Numbered within one function, so that what one descriptor needs isn't asked of another.
    Heap(u32),
}

bitflags::bitflags! {
    /// The uses of a resource that its description depends on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Accesses: u8 {
        const INCREMENT = 1;
        const DECREMENT = 1 << 1;
        const ATOMIC_64 = 1 << 2;
        const SAMPLE = 1 << 3;
        const COMPARE = 1 << 4;
        const LEVEL_OF_DETAIL = 1 << 5;
    }
}
