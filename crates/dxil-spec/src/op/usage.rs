//! Whether one use of an op is allowed in a stage and Shader Model.

use super::{Op, Overload};
use crate::{ShaderModel, Stage, StageSet};

/// All that validity depends on in a call to an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpUse {
    pub op: Op,
    pub overload: Overload,
    pub needs: Needs,
}

bitflags::bitflags! {
    /// What a barrier's operands ask for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Needs: u8 {
        /// It syncs or fences a thread group.
        const GROUP = 1;
        const NODE = 1 << 1;
        const REORDERING = 1 << 2;
        /// No mode of [`Op::Barrier`] says the same.
        const NEW_BARRIER = 1 << 3;
    }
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
        Self { op, overload, needs: Needs::empty() }
    }

    /// A call whose constant operands `operand` gives.
    pub fn of(op: Op, overload: Overload, operand: impl Fn(usize) -> u32) -> Self {
        const UAV: u32 = 1;
        const GROUP_SHARED: u32 = 2;
        const NODE_MEMORY: u32 = 12;
        const ALL_MEMORY: u32 = 15;
        const GROUP_SYNC: u32 = 1;
        const GROUP_SCOPE: u32 = 2;
        const DEVICE_SCOPE: u32 = 4;
        const REORDER_SCOPE: u32 = 8;
        const ONLY_FENCE_ON_DEVICE: u32 = 2;
        let mut needs = Needs::empty();
        match op {
            Op::Barrier => needs.set(Needs::GROUP, operand(0) != ONLY_FENCE_ON_DEVICE),
            Op::BarrierByMemoryType | Op::BarrierByMemoryHandle | Op::BarrierByNodeRecordHandle => {
                needs.set(Needs::GROUP, operand(1) & (GROUP_SYNC | GROUP_SCOPE) != 0);
                needs.set(Needs::REORDERING, operand(1) & REORDER_SCOPE != 0);
            }
            _ => {}
        }
        // All memory means whatever the stage has.
        if op == Op::BarrierByMemoryType && operand(0) != ALL_MEMORY {
            let (memory, semantics) = (operand(0), operand(1));
            let fences = memory & GROUP_SHARED != 0
                || memory & UAV != 0 && semantics & (GROUP_SCOPE | DEVICE_SCOPE) != 0;
            needs |= if memory & GROUP_SHARED != 0 { Needs::GROUP } else { Needs::empty() };
            needs.set(Needs::NODE, memory & NODE_MEMORY != 0);
            needs.set(
                Needs::NEW_BARRIER,
                memory & NODE_MEMORY != 0 || !fences && semantics & GROUP_SYNC == 0,
            );
        }
        Self { op, overload, needs }
    }

    pub fn stages(self, model: ShaderModel) -> StageSet {
        let possible = match self.needs {
            it if it.contains(Needs::REORDERING) => StageSet::of(&[Stage::RayGeneration]),
            it if it.contains(Needs::NODE) => StageSet::of(&[Stage::Node]),
            it if it.contains(Needs::GROUP) => StageSet::THREAD_GROUPS,
            _ => StageSet::ALL,
        };
        self.op.stages(model).intersection(possible.with(Stage::Library))
    }

    /// [`Stage::Library`] stands for an export, which the validator treats as a stage of its own.
    pub fn check(self, stage: Stage, model: ShaderModel) -> Result<(), Unavailable> {
        if model < self.op.first_model()
            || self.needs.contains(Needs::REORDERING) && model < ShaderModel::V6_9
        {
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
