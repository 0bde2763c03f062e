//! What can be wrong with a root signature, and who minds.

/// A broken rule. The message starts with LLVM's text where LLVM has one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub message: String,
    pub place: Place,
    pub severity: Severity,
}

/// LLVM and DXC disagree on some rules. IR input follows the first and HLSL the second, and a
/// container is signed only if DXC has no objection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    BothReject,
    OnlyLlvmRejects,
    OnlyDxcRejects,
}

impl Severity {
    pub fn dxc_rejects(self) -> bool {
        self != Self::OnlyLlvmRejects
    }
}

/// The piece of the signature that a problem is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Whole,
    Flags,
    Parameter(usize),
    Range { parameter: usize, range: usize },
    Sampler(usize),
}

impl Problem {
    pub(super) fn new(severity: Severity, place: Place, message: String) -> Self {
        Self { message, place, severity }
    }
}
