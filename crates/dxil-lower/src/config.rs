//! The facts about a module that every function's code depends on.

use dxil_ir::interface::settings::{self, ModuleFlag};
use dxil_ir::{Diagnostic, NamedMetadata, Place};
use dxil_spec::{ShaderFlags, ShaderModel, Target, ValidatorVersion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Config {
    pub target: Target,
    pub validator: ValidatorVersion,
    pub low_precision: LowPrecision,
    /// Without it, functions get only the passes that a legal shader needs.
    pub optimize: bool,
    pub resources_may_alias: bool,
    /// Signature elements take as few rows as they can, and not the first place that fits.
    pub pack_optimized: bool,
    /// A library's resources get their registers now, and not from the linker.
    pub binds_libraries: bool,
    /// The shader flags that the module asks for, whatever its code does.
    pub flags: ShaderFlags,
}

/// What `half` and `i16` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LowPrecision {
    /// Both take 16 bits in a buffer. `half` is computed at minimum precision, and `i16` is widened.
    Unspecified,
    /// At least 16 bits, and 32 in memory.
    Minimum,
    Native,
}

impl Config {
    /// From the named metadata of [`settings`].
    pub fn new(
        target: Target,
        validator: Option<&NamedMetadata>,
        module_flags: Option<&NamedMetadata>,
    ) -> Result<Config, Diagnostic> {
        let is_set = |flag: ModuleFlag| flag.is_set(module_flags);
        let low_precision =
            if is_set(ModuleFlag::NativeLowPrecision) && target.model >= ShaderModel::V6_2 {
                LowPrecision::Native
            } else if is_set(ModuleFlag::MinimumPrecision) {
                LowPrecision::Minimum
            } else {
                LowPrecision::Unspecified
            };
        let mut flags = ShaderFlags::empty();
        flags.set(ShaderFlags::NATIVE_LOW_PRECISION, low_precision == LowPrecision::Native);
        flags.set(ShaderFlags::DISABLE_OPTIMIZATIONS, is_set(ModuleFlag::DisableOptimizations));
        flags.set(ShaderFlags::ALL_RESOURCES_BOUND, is_set(ModuleFlag::AllResourcesBound));
        if target.model < target.stage.first_model() {
            let (stage, first) = (target.stage, target.stage.first_model());
            let message = format!("the {stage} target needs Shader Model {first} or later");
            return Err(Diagnostic::error(Place::Module, message));
        }
        Ok(Config {
            target,
            validator: validator_version(target.model, validator)?,
            low_precision,
            optimize: true,
            resources_may_alias: is_set(ModuleFlag::ResourcesMayAlias),
            pack_optimized: is_set(ModuleFlag::PackOptimized),
            binds_libraries: is_set(ModuleFlag::AutoBinding),
            flags,
        })
    }

    pub fn has_native_low_precision(&self) -> bool {
        self.low_precision == LowPrecision::Native
    }

    pub(crate) fn at_least(&self, model: ShaderModel) -> bool {
        self.target.model >= model
    }
}

fn validator_version(
    model: ShaderModel,
    metadata: Option<&NamedMetadata>,
) -> Result<ValidatorVersion, Diagnostic> {
    let Some(node) = metadata.and_then(|it| it.nodes.first()) else {
        return Ok(ValidatorVersion::default_for(model));
    };
    let error = |message| {
        let place = Place::Metadata { name: settings::VALIDATOR.into(), path: vec![0] };
        Err(Diagnostic::error(place, message))
    };
    let (Some(major), Some(minor)) = (node.number(0), node.number(1)) else {
        return error("a validator version is two integers, such as `!{i32 1, i32 8}`".to_owned());
    };
    let version = ValidatorVersion::new(major, minor);
    if version > ValidatorVersion::LATEST || (major == 0 && minor != 0) {
        let latest = ValidatorVersion::LATEST;
        return error(format!("unknown validator version {version}; 1.0 to {latest} exist"));
    }
    // Clang writes its default version even for a Shader Model which that validator predates.
    Ok(if major == 0 { version } else { version.max(model.first_validator()) })
}
