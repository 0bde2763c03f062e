//! A compile's options, as the preprocessor and the checker take them.

use dxil_spec::Target;

use crate::{Emit, Options};

pub(super) struct Settings {
    pub preprocessor: dxil_hlsl_syntax::Options,
    pub checker: dxil_hlsl::Options,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Settings, String> {
        let hlsl = &options.hlsl;
        let profile = match hlsl.profile.as_str() {
            "" if options.emit == Emit::Preprocessed => "lib_6_3",
            "" => return Err("HLSL needs a target profile, such as `-T cs_6_0`".into()),
            profile => profile,
        };
        let Target { stage, model } = Target::from_profile(profile).map_err(|it| it.to_string())?;
        let checker = dxil_hlsl::Options {
            stage: stage.name().into(),
            shader_model: (model.major(), model.minor()),
            entry: hlsl.entry.as_deref().unwrap_or("main").into(),
            disable_optimizations: options.disable_optimizations,
            check_all: options.check_all,
            ..Default::default()
        };
        let preprocessor = dxil_hlsl_syntax::Options {
            defines: hlsl.defines.clone(),
            include_dirs: hlsl.include_dirs.clone(),
            stage: stage as u32,
            shader_model: checker.shader_model,
            hlsl_version: checker.hlsl_version,
            native_16bit: checker.native_16bit,
            legacy_macro_expansion: false,
            root_signature_macro: None,
        };
        Ok(Settings { preprocessor, checker })
    }
}
