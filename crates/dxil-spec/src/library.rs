//! The description of a compiled library, and what each of its functions asks of the runtime.

use crate::op::{Attributes, Needs};
use crate::{
    Op, OpUse, Overload, Resource, Scalar, ShaderFlags, ShaderModel, Stage, StageProperties,
    StageSet, ValidatorVersion,
};

/// All that a library's container says beside the program. It borrows, as functions may be many.
#[derive(Clone, Copy, Debug)]
pub struct Library<'a> {
    pub validator: ValidatorVersion,
    /// In any order.
    pub resources: &'a [Resource],
    /// The symbols that are called but not defined (never `dx.op.*` or `llvm.*`), in module order.
    pub imports: &'a [&'a str],
    /// Every definition, in module order.
    pub functions: &'a [LibraryFunction<'a>],
    pub subobjects: &'a [crate::Subobject],
}

#[derive(Clone, Copy, Debug)]
pub struct LibraryFunction<'a> {
    /// The symbol, as in the bitcode.
    pub name: &'a str,
    /// `None` unless the function is an entry.
    pub entry: Option<&'a StageProperties>,
    pub signatures: Option<&'a crate::Signatures>,
    /// Indices into [`Library::resources`] of those whose global the body itself names.
    pub resources: &'a [u32],
    /// Indices into [`Library::imports`] of those that the body itself calls.
    pub imports: &'a [u32],
    /// From validator 1.8, those of its callees are merged in.
    pub requirements: Requirements,
    /// Of the variables that the body itself names.
    pub group_shared_bytes: u32,
}

/// What a library function needs in order to be linked into a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requirements {
    pub flags: ShaderFlags,
    pub stages: StageSet,
    pub model: ShaderModel,
}

impl Requirements {
    /// The needs of one body, from its shader flags and the ops that it uses.
    pub fn of(
        flags: ShaderFlags,
        ops: impl IntoIterator<Item = OpUse>,
        validator: ValidatorVersion,
    ) -> Self {
        let start = Self { flags, stages: StageSet::ALL, model: ShaderModel::V6_0 };
        ops.into_iter().fold(start, |sum, used| sum.merge(Self::of_op(used, validator)))
    }

    /// The needs of a function that also calls one which needs `callee`.
    #[must_use]
    pub fn merge(self, callee: Self) -> Self {
        Self {
            flags: self.flags | callee.flags,
            stages: self.stages.intersection(callee.stages),
            model: self.model.max(callee.model),
        }
    }

    /// What the runtime data records, once the function's stage and features count too.
    #[must_use]
    pub fn recorded(self, entry: Option<&StageProperties>, validator: ValidatorVersion) -> Self {
        let possible = match entry {
            Some(entry) => StageSet::of(&[entry.stage()]),
            None if validator.at_least(1, 8) => StageSet::ALL,
            None if validator.at_least(1, 5) => StageSet::up_to(Stage::Amplification),
            None => StageSet::up_to(Stage::Callable),
        };
        let mut recorded = Self { stages: self.stages.intersection(possible), ..self };
        let counted =
            if validator.at_least(1, 8) { ShaderModel::LATEST } else { ShaderModel::V6_2 };
        let models = feature_models(self.flags).filter(|&model| model <= counted);
        recorded.model = models.fold(self.model, Ord::max);
        if let Some(entry) = entry.filter(|_| validator.at_least(1, 8)) {
            recorded.add_entry(entry);
        }
        recorded
    }

    fn add_entry(&mut self, entry: &StageProperties) {
        let stage = entry.stage();
        self.model = self.model.max(stage.first_model());
        if self.flags.contains(ShaderFlags::USES_DERIVATIVES) && stage.has_thread_groups() {
            self.model = self.model.max(ShaderModel::V6_6);
            if matches!(stage, Stage::Mesh | Stage::Amplification) {
                self.flags |= ShaderFlags::DERIVATIVES_IN_MESH_AND_AMPLIFICATION;
            }
        }
        if let Some(size) = entry.wave_size() {
            let needed = if size.is_range() { ShaderModel::V6_8 } else { ShaderModel::V6_6 };
            self.model = self.model.max(needed);
        }
    }

    /// Each validator compares its own answer, so the oddities of older ones are kept.
    fn of_op(used: OpUse, validator: ValidatorVersion) -> Self {
        let attributes = used.op.attributes(ShaderModel::LATEST);
        let first = used.op.first_model();
        let is_gradient = attributes.contains(Attributes::GRADIENT);
        let stages = match used.op.stages(ShaderModel::LATEST) {
            StageSet::NONE => StageSet::ALL,
            _ if is_gradient && !validator.at_least(1, 8) => used.op.stages(first),
            _ if validator.at_least(1, 5) => used.stages(ShaderModel::LATEST),
            _ if attributes.contains(Attributes::WAVE) => StageSet::ALL,
            stages => stages,
        };
        let translates = attributes.contains(Attributes::TRANSLATABLE)
            && !(first == ShaderModel::V6_6 && validator == first.first_validator());
        let is_atomic64 = used.op.is_atomic() && used.overload == Overload::Scalar(Scalar::I64);
        let model = match () {
            () if is_atomic64 => ShaderModel::V6_6,
            () if used.needs.contains(Needs::REORDERING) => ShaderModel::V6_9,
            // Validator 1.9 has no row for these.
            () if matches!(used.op, Op::FDot | Op::VectorReduceAnd | Op::VectorReduceOr) => {
                ShaderModel::V6_0
            }
            () if translates && !used.needs.contains(Needs::NEW_BARRIER) => ShaderModel::V6_0,
            () => first,
        };
        let mut flags = ShaderFlags::empty();
        if validator.at_least(1, 8) {
            let is_feedback =
                matches!(used.op, Op::WriteSamplerFeedback | Op::WriteSamplerFeedbackBias);
            flags.set(ShaderFlags::USES_DERIVATIVES, is_gradient && !is_feedback);
            flags.set(ShaderFlags::REQUIRES_GROUP, used.needs.contains(Needs::GROUP));
        }
        Self { flags, stages, model }
    }
}

/// The Shader Models that introduced the features in `flags`.
fn feature_models(flags: ShaderFlags) -> impl Iterator<Item = ShaderModel> {
    use ShaderFlags as F;
    let any = |wanted| flags.intersects(wanted);
    let atomic64 = F::ATOMIC_INT64_ON_TYPED_RESOURCE
        | F::ATOMIC_INT64_ON_GROUP_SHARED
        | F::ATOMIC_INT64_ON_HEAP_RESOURCE;
    [
        (ShaderModel::V6_1, any(F::VIEW_ID | F::BARYCENTRICS)),
        (ShaderModel::V6_2, flags.contains(F::LOW_PRECISION | F::NATIVE_LOW_PRECISION)),
        (ShaderModel::V6_4, any(F::SHADING_RATE)),
        (ShaderModel::V6_5, any(F::RAYTRACING_TIER_1_1 | F::SAMPLER_FEEDBACK)),
        (ShaderModel::V6_6, any(atomic64 | F::RESOURCE_HEAP_INDEXING | F::SAMPLER_HEAP_INDEXING)),
        (ShaderModel::V6_7, any(F::ADVANCED_TEXTURE_OPS | F::WRITABLE_MSAA_TEXTURES)),
        (ShaderModel::V6_8, any(F::SAMPLE_CMP_GRADIENT_OR_BIAS | F::EXTENDED_COMMAND_INFO)),
    ]
    .into_iter()
    .filter_map(|(model, used)| used.then_some(model))
}

/// The `f` of DXC's `\01?f@@YAXXZ`. The validator undoes no other mangling.
pub fn unmangled(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("\u{1}?")?.split('@').next()
}
