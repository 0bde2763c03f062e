//! Names for all that a shader reads and writes, which don't depend on how it was compiled.

use std::hash::BuildHasher;

use dxil_ir::Name;
use dxil_spec::Op;
use dxil_testkit::job::Class;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::number::mix;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// The kind is DXIL's number for it, or 0 until the handle is annotated.
    Resource {
        binding: Binding,
        kind: u8,
        stride: u32,
    },
    /// A row of a signature.
    Signature {
        table: Table,
        semantic: String,
        index: u32,
        stream: u32,
    },
    /// An op's arguments, or the results that are made up for it.
    Op(Op),
    /// Likewise for a function that a library only declares.
    Function(Name),
    Parameter(u32),
    Result,
    GroupShared(Name),
    /// Something that belongs to another space, such as a counter.
    Part(SpaceId, Part),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Register {
        class: Class,
        space: u32,
        register: u32,
    },
    /// In a library, where a resource may have no register. With the index in its array.
    Named(Name, u32),
    Heap {
        index: u32,
        is_sampler: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Input,
    Output,
    /// Patch constants, or a mesh's primitives.
    Patch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Counter,
    Size,
    /// What `CheckAccessFullyMapped` is given.
    Status,
    /// The samples of a texture, which are made up apart from its texels.
    Samples,
    Element(u32),
    /// The records that a thread's nth event allocates.
    Records(u32),
}

/// A hash of a [`Space`], in few enough bits to leave a handle room for its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpaceId(pub u64);

/// A place in a space. Inputs at one offset are made up alike, as a field of a struct would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub space: SpaceId,
    /// The index in a buffer, a texel's coordinates, or the like.
    pub element: [u32; 3],
    /// In bytes.
    pub offset: u32,
}

#[derive(Default)]
pub struct Spaces(FxHashMap<SpaceId, Space>);

impl SpaceId {
    pub const BITS: u32 = 48;

    pub fn at(self, element: [u32; 3], offset: u32) -> Location {
        Location { space: self, element, offset }
    }
}

impl Location {
    pub fn plus(self, bytes: u32) -> Location {
        Location { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl Spaces {
    pub fn id(&mut self, space: Space) -> SpaceId {
        let id = SpaceId(mix([FxBuildHasher.hash_one(&space)]) >> (64 - SpaceId::BITS));
        self.0.entry(id).or_insert(space);
        id
    }

    pub fn part(&mut self, owner: SpaceId, part: Part) -> SpaceId {
        self.id(Space::Part(owner, part))
    }

    /// Nothing, for a handle that is junk.
    pub fn get(&self, id: SpaceId) -> Option<&Space> {
        self.0.get(&id)
    }

    pub fn describe(&self, id: SpaceId) -> String {
        match self.get(id) {
            Some(Space::Resource { binding, .. }) => match binding {
                Binding::Register { class, space, register } => {
                    format!("{class:?} {register} in space {space}")
                }
                Binding::Named(name, index) => format!("{name}[{index}]"),
                Binding::Heap { index, .. } => format!("descriptor {index}"),
            },
            Some(Space::Signature { table, semantic, index, .. }) => {
                format!("{table:?} {semantic}{index}")
            }
            Some(Space::Op(op)) => op.name().into(),
            Some(&Space::Part(owner, part)) => format!("{part:?} of {}", self.describe(owner)),
            Some(other) => format!("{other:?}"),
            None => "an undefined resource".into(),
        }
    }
}
