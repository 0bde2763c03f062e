//! What the module needs to know of a lowered function. Most edits to a body leave it equal.

use std::{collections::BTreeMap, sync::Arc};

use dxil_ir::{Global, Name, Signature};
use dxil_spec::{ResourceType, ShaderFlags, reflection::DeclaredResource};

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
    /// In order. As a map, even one would take several times the memory of a small function's code.
    pub(crate) resources: Vec<(Declaration, Accesses)>,
    pub(crate) globals: BTreeMap<Name, Arc<Global>>,
    /// By symbol and type, since two callers can disagree about a pointer's type.
    pub(crate) imports: BTreeMap<(Name, String), Signature>,
    pub(crate) constructors: std::collections::BTreeSet<Name>,
}

/// Neither order nor grouping matters, so summaries can be merged through buckets.
impl<'a> FromIterator<&'a Usage> for Usage {
    fn from_iter<I: IntoIterator<Item = &'a Usage>>(parts: I) -> Usage {
        let (mut all, mut resources) = (Usage::default(), Vec::new());
        for part in parts {
            all.flags |= part.flags;
            resources.extend(&part.resources);
            all.globals.extend(part.globals.iter().map(|(name, it)| (name.clone(), it.clone())));
            all.imports.extend(part.imports.iter().map(|(key, it)| (key.clone(), it.clone())));
            all.constructors.extend(part.constructors.iter().cloned());
        }
        Usage { resources: merge_accesses(resources), ..all }
    }
}

/// Each resource once and in order, with all of its accesses.
pub(crate) fn merge_accesses<'a>(
    uses: impl IntoIterator<Item = &'a (Declaration, Accesses)>,
) -> Vec<(Declaration, Accesses)> {
    let mut merged = BTreeMap::<_, Accesses>::new();
    uses.into_iter().for_each(|(it, accesses)| *merged.entry(it).or_default() |= *accesses);
    let mut list = Vec::with_capacity(merged.len());
    list.extend(merged.into_iter().map(|(it, accesses)| (it.clone(), accesses)));
    list
}

/// A resource as the calls that create its handles describe it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Declaration {
    pub(crate) register: Register,
    pub(crate) count: u32,
    pub(crate) ty: ResourceType,
    /// As in [`DeclaredResource::key`].
    pub(crate) name: Name,
}

impl Declaration {
    pub(crate) fn shown_name(&self) -> &str {
        DeclaredResource::name_of(&self.name)
    }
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
