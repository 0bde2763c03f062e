//! Names for declarations and bodies that hold in every unit which has them.

use dxil_hlsl_syntax::Digest;
use la_arena::Idx;

use crate::Loc;
use crate::hir::FunctionId;
use crate::types::StructId;

pub(crate) type DeclId = Idx<DeclKey>;

/// Two declarations with equal keys mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DeclKey {
    /// The [key](crate::keys) of its item.
    pub item: Digest,
    pub at: Loc,
    pub parent: Parent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parent {
    Namespace,
    Struct(StructId),
    Body(BodyKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BodyKey {
    pub function: FunctionId,
    /// The [key](crate::keys) of its tokens, or 0 if the checker made it.
    pub tokens: Digest,
}
