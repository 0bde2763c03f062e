//! What can be wrong with a root signature, and who minds.

/// A broken rule. The message starts with LLVM's text where LLVM has one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub message: String,
    pub piece: Piece,
    pub objection: Objection,
}

/// LLVM and DXC disagree on some rules. IR input follows the first and HLSL the second, and a
/// container is signed only if DXC has no objection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Objection {
    BothReject,
    OnlyLlvmRejects,
    OnlyDxcRejects,
}

impl Objection {
    pub fn dxc_rejects(self) -> bool {
        self != Self::OnlyLlvmRejects
    }
}

/// The piece of the signature that a problem is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Whole,
    Flags,
    Parameter(usize),
    Range { parameter: usize, range: usize },
    Sampler(usize),
}

impl Problem {
    pub(super) fn new(objection: Objection, piece: Piece, message: String) -> Self {
        Self { message, piece, objection }
    }
}
