//! Whether one use of an op is allowed in a stage and Shader Model.

use super::{Op, Overload};
use crate::{ShaderModel, Stage, StageSet};

/// All that validity depends on in a call to an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpUse {
    pub op: Op,
    pub overload: Overload,
    /// The op is a barrier that syncs or fences a thread group.
    pub needs_group: bool,
}

/// Why an op cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unavailable {
    /// The Shader Model is older than the op.
    TooOld,
    Removed,
    Overload,
    Stage,
}

impl OpUse {
    pub const fn new(op: Op, overload: Overload) -> Self {
        Self { op, overload, needs_group: false }
    }

    /// A use of [`Op::Barrier`]. Only mode 2, a fence on device memory, works without a group.
    pub const fn barrier(mode: u32) -> Self {
        Self { op: Op::Barrier, overload: Overload::Void, needs_group: mode != 2 }
    }

    pub fn stages(self, model: ShaderModel) -> StageSet {
        let stages = self.op.stages(model);
        let grouped = StageSet::THREAD_GROUPS.with(Stage::Library);
        if self.needs_group { stages.intersection(grouped) } else { stages }
    }

    /// [`Stage::Library`] stands for an export, which the validator treats as a stage of its own.
    pub fn check(self, stage: Stage, model: ShaderModel) -> Result<(), Unavailable> {
        if model < self.op.first_model() {
            Err(Unavailable::TooOld)
        } else if !self.op.overloads(model).contains(self.overload) {
            Err(Unavailable::Overload)
        } else if self.op.stages(model).is_empty() {
            Err(Unavailable::Removed)
        } else if !self.stages(model).contains(stage) {
            Err(Unavailable::Stage)
        } else {
            Ok(())
        }
    }

    /// The lowest Shader Model that has `stage` and allows this use in it.
    pub fn lowest_model(self, stage: Stage) -> Option<ShaderModel> {
        ShaderModel::all()
            .find(|&model| model >= stage.first_model() && self.check(stage, model).is_ok())
    }
}
