//! How the application binds a resource.

use crate::Loc;
use crate::types::Qualifiers;

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// As in [`DeclaredResource::key`](dxil_spec::reflection::DeclaredResource::key).
    pub key: String,
    /// Without one, the back end chooses.
    pub register: Option<u32>,
    pub space: u32,
    /// Of an array, where 0 is unbounded.
    pub lengths: Vec<u32>,
    pub qualifiers: Qualifiers,
    pub home: Home,
    /// What is written for it within a `cbuffer` block.
    pub register_in_block: Option<(u32, Loc)>,
}

/// Where a resource is declared, which decides its place among the others.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Home {
    /// It is `$Globals`.
    Globals,
    /// It is a variable, or a block that ends here.
    Alone(Loc),
    /// It is part of a variable in the block that ends at `block`, or else in `$Globals`.
    InBuffer { block: Option<Loc>, variable: Loc, is_aggregate: bool },
}

impl Binding {
    /// 0 for an unbounded array.
    pub fn count(&self) -> u32 {
        self.lengths.iter().copied().fold(1, u32::saturating_mul)
    }
}
