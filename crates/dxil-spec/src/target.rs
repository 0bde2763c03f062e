//! What a module is compiled for: Shader Model, validator version, triple and profile.

use std::fmt;

use crate::Stage;

/// Shader Model 6.N, which always goes with DXIL 1.N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderModel(pub(crate) u8);

impl ShaderModel {
    pub const V6_0: Self = Self(0);
    pub const V6_1: Self = Self(1);
    pub const V6_2: Self = Self(2);
    pub const V6_3: Self = Self(3);
    pub const V6_4: Self = Self(4);
    pub const V6_5: Self = Self(5);
    pub const V6_6: Self = Self(6);
    pub const V6_7: Self = Self(7);
    pub const V6_8: Self = Self(8);
    pub const V6_9: Self = Self(9);
    pub const LATEST: Self = Self::V6_9;

    /// `None` outside 6.0 to [`Self::LATEST`].
    pub const fn new(major: u32, minor: u32) -> Option<Self> {
        if major == 6 && minor <= Self::LATEST.minor() { Some(Self(minor as u8)) } else { None }
    }

    /// Every Shader Model, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..=Self::LATEST.0).map(Self)
    }

    pub const fn major(self) -> u32 {
        6
    }

    pub const fn minor(self) -> u32 {
        self.0 as u32
    }

    /// The major and minor DXIL version.
    pub const fn dxil_version(self) -> (u32, u32) {
        (1, self.minor())
    }

    /// The oldest validator that knows this Shader Model.
    pub const fn first_validator(self) -> ValidatorVersion {
        ValidatorVersion::new(1, self.minor())
    }
}

impl fmt::Display for ShaderModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major(), self.minor())
    }
}

/// The version in `!dx.valver`. It decides the layout of container parts and some shader flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValidatorVersion {
    pub major: u32,
    pub minor: u32,
}

impl ValidatorVersion {
    pub const LATEST: Self = Self::new(1, 10);

    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The version for a module that names none: 1.8, or later if the Shader Model needs it.
    pub fn default_for(model: ShaderModel) -> Self {
        model.first_validator().max(Self::new(1, 8))
    }

    /// Version 0.0 means "not to be validated", and behaves as the newest.
    pub fn at_least(self, major: u32, minor: u32) -> bool {
        self == Self::new(0, 0) || self >= Self::new(major, minor)
    }
}

impl fmt::Display for ValidatorVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A stage and a Shader Model. It displays as a profile, such as `cs_6_6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub stage: Stage,
    pub model: ShaderModel,
}

impl Target {
    /// The triple inside every container's bitcode.
    pub const DXIL_TRIPLE: &str = "dxil-ms-dx";

    /// The data layout inside a container's bitcode.
    pub const fn dxil_data_layout(native_low_precision: bool) -> &'static str {
        if native_low_precision {
            "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
        } else {
            "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
        }
    }

    /// Reads `dxil[v1.N][-vendor]-shadermodel6.N-stage`.
    pub fn from_triple(triple: &str) -> Result<Self, TargetError> {
        let mut fields = triple.split('-');
        let spelled_dxil = (fields.next().and_then(|arch| arch.strip_prefix("dxil")))
            .ok_or_else(|| TargetError::NotDxil(triple.into()))?;
        let model = (fields.find_map(|field| field.strip_prefix("shadermodel")))
            .ok_or_else(|| TargetError::NoShaderModel(triple.into()))?;
        let model = parse_model(model, '.')?;
        if !spelled_dxil.is_empty() && spelled_dxil != format!("v1.{}", model.minor()) {
            return Err(TargetError::DxilMismatch(spelled_dxil.into(), model));
        }
        let stage = fields.next().unwrap_or_default();
        let stage = Stage::from_name(stage)
            .ok_or_else(|| TargetError::UnknownStage(stage.into(), model))?;
        Ok(Self { stage, model })
    }

    /// Reads a profile such as `cs_6_6`.
    pub fn from_profile(profile: &str) -> Result<Self, TargetError> {
        let unknown = || TargetError::UnknownProfile(profile.into());
        let (prefix, model) = profile.split_once('_').ok_or_else(unknown)?;
        let stage = Stage::from_profile_prefix(prefix).ok_or_else(unknown)?;
        let model = parse_model(model, '_')?;
        if model < stage.first_model() {
            return Err(TargetError::StageTooNew(stage));
        }
        Ok(Self { stage, model })
    }

    /// The triple as clang spells it.
    pub fn triple(self) -> String {
        format!("dxilv1.{}-unknown-shadermodel{}-{}", self.model.minor(), self.model, self.stage)
    }

    pub fn is_library(self) -> bool {
        self.stage == Stage::Library
    }
}

fn parse_model(text: &str, separator: char) -> Result<ShaderModel, TargetError> {
    let (major, minor) = text.split_once(separator).unwrap_or((text, "0"));
    (major.parse().ok().zip(minor.parse().ok()))
        .and_then(|(major, minor)| ShaderModel::new(major, minor))
        .ok_or_else(|| TargetError::UnknownShaderModel(text.replace(separator, ".")))
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.stage.profile_prefix().unwrap_or(self.stage.name());
        write!(f, "{prefix}_{}_{}", self.model.major(), self.model.minor())
    }
}

/// Why a triple or a profile names no target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetError {
    NotDxil(String),
    NoShaderModel(String),
    UnknownShaderModel(String),
    DxilMismatch(String, ShaderModel),
    UnknownStage(String, ShaderModel),
    UnknownProfile(String),
    StageTooNew(Stage),
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const EXAMPLE: &str = "one reads like `dxil-unknown-shadermodel6.6-compute`";
        match self {
            Self::NotDxil(triple) => write!(f, "`{triple}` is no DXIL target triple; {EXAMPLE}"),
            Self::NoShaderModel(triple) => {
                write!(f, "the target triple `{triple}` names no Shader Model; {EXAMPLE}")
            }
            Self::UnknownShaderModel(model) => {
                write!(f, "unknown Shader Model `{model}`; 6.0 to {} exist", ShaderModel::LATEST)
            }
            Self::DxilMismatch(dxil, model) => write!(
                f,
                "`dxil{dxil}` does not go with Shader Model {model}, which needs `dxilv1.{}`",
                model.minor()
            ),
            Self::UnknownStage(stage, model) => {
                write!(
                    f,
                    "1.{}: Unknown Compilation Target Shader Stage specified",
                    model.minor()
                )?;
                if stage.is_empty() { write!(f, "; {EXAMPLE}") } else { write!(f, ": `{stage}`") }
            }
            Self::UnknownProfile(profile) => {
                write!(f, "invalid profile `{profile}`; one reads like `cs_6_6`")
            }
            Self::StageTooNew(stage) => {
                write!(f, "the {stage} stage needs Shader Model {} or later", stage.first_model())
            }
        }
    }
}

impl std::error::Error for TargetError {}
