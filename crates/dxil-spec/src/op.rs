//! DXIL's operations: what `dx.op.*` calls look like, and where each may appear.
//!
//! The table itself is in `table.rs`. Overloads, stages and attributes are lists keyed by version,
//! and the newest entry that is not above the target applies.

mod table;
mod types;
mod usage;

pub use table::Op;
pub use types::{Overload, Overloads, Scalar, Ty};
pub use usage::{Needs, OpUse, Unavailable};

use std::fmt;

use crate::{ShaderModel, StageSet};

bitflags::bitflags! {
    /// How an op behaves. Every op is also `nounwind`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const READ_NONE = 1 << 0;
        const READ_ONLY = 1 << 1;
        const ARG_MEM_ONLY = 1 << 2;
        const NO_DUPLICATE = 1 << 3;
        const NO_RETURN = 1 << 4;
        /// It looks at other lanes of the wave or quad, and sets the wave-ops shader flag.
        const WAVE = 1 << 5;
        /// It takes derivatives, so it must not move into divergent control flow.
        const GRADIENT = 1 << 6;
        /// A linker can rewrite it for Shader Model 6.0.
        const TRANSLATABLE = 1 << 7;
    }
}

/// Values by the Shader Model from which each holds, oldest first.
pub type History<T> = &'static [(ShaderModel, T)];

/// One row of the table.
#[derive(Debug)]
pub struct Row {
    /// DXC's name, without its underscores.
    pub name: &'static str,
    /// Ops of one class and overload share the declaration `dx.op.<class>[.<overload>]`.
    pub class: &'static str,
    /// The operands after the `i32` opcode.
    pub params: &'static [Ty],
    pub result: Ty,
    pub overloads: History<Overloads>,
    pub stages: History<StageSet>,
    pub attributes: History<Attributes>,
}

fn in_force<T: Copy>(history: History<T>, model: ShaderModel) -> Option<T> {
    history.iter().rev().find(|(since, _)| *since <= model).map(|&(_, value)| value)
}

impl Op {
    pub const fn opcode(self) -> u32 {
        self as u32
    }

    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The name in LLVM's `DXIL.td`, which its error messages use.
    pub const fn llvm_name(self) -> &'static str {
        match self {
            Self::FAbs => "Abs",
            Self::Acos => "ACos",
            Self::Asin => "ASin",
            Self::Atan => "ATan",
            Self::Hcos => "HCos",
            Self::Hsin => "HSin",
            Self::Htan => "HTan",
            Self::Exp => "Exp2",
            Self::Frc => "Frac",
            Self::Log => "Log2",
            Self::Rsqrt => "RSqrt",
            Self::RoundNe => "Round",
            Self::RoundNi => "Floor",
            Self::RoundPi => "Ceil",
            Self::RoundZ => "Trunc",
            Self::Bfrev => "Rbits",
            Self::Countbits => "CountBits",
            Self::IMax => "SMax",
            Self::IMin => "SMin",
            Self::BufferUpdateCounter => "UpdateCounter",
            Self::WaveAnyTrue => "WaveActiveAnyTrue",
            Self::WaveAllTrue => "WaveActiveAllTrue",
            _ => self.name(),
        }
    }

    /// The Shader Model that introduced the op.
    pub const fn first_model(self) -> ShaderModel {
        self.row().stages[0].0
    }

    /// None before [`Self::first_model`].
    pub fn overloads(self, model: ShaderModel) -> Overloads {
        in_force(self.row().overloads, model).unwrap_or(Overloads::NONE)
    }

    /// None before [`Self::first_model`], and none once the op has been removed.
    pub fn stages(self, model: ShaderModel) -> StageSet {
        in_force(self.row().stages, model).unwrap_or(StageSet::NONE)
    }

    pub fn attributes(self, model: ShaderModel) -> Attributes {
        in_force(self.row().attributes, model).unwrap_or(Attributes::empty())
    }

    /// The name of the declaration, such as `dx.op.unary.f32`.
    ///
    /// For [`Overload::Named`] the caller appends a dot and the name of the struct.
    pub fn function_name(self, overload: Overload) -> String {
        match overload {
            Overload::Void | Overload::Named => format!("dx.op.{}", self.row().class),
            _ => format!("dx.op.{}.{overload}", self.row().class),
        }
    }

    /// Whether no pass may copy a call, or change which threads reach it.
    pub fn stays_single(self) -> bool {
        use Op::*;
        self.attributes(ShaderModel::LATEST).contains(Attributes::NO_DUPLICATE)
            || matches!(self, SetMeshOutputCounts | DispatchMesh | MaybeReorderThread)
            || matches!(
                self,
                AllocateNodeOutputRecords
                    | IncrementOutputCount
                    | OutputComplete
                    | FinishedCrossGroupSharing
            )
    }

    pub(crate) fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicBinOp | Self::AtomicCompareExchange)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
