//! A compile's options, as the preprocessor and the checker take them.

use dxil_spec::{ShaderModel, Stage, Target};

use crate::{Denormals, Emit, HlslOptions, Options};

pub(super) struct Settings {
    pub preprocessor: dxil_hlsl_syntax::PreprocessOptions,
    pub checker: dxil_hlsl::CheckOptions,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Settings, String> {
        let HlslOptions {
            profile: _,
            entry,
            defines,
            include_dirs,
            version,
            native_16bit,
            row_major,
            ieee_strict,
            denormals,
            prefer_flow_control,
            all_resources_bound,
            resources_may_alias,
            pack_optimized,
            default_space,
            root_signature_macro,
            root_signature_version,
            validator_version,
            export_all,
            exports,
            exports_shaders_only,
            payload_qualifiers,
            backward_compatible,
            legacy_macro_expansion,
            legacy_resource_reservation,
            precise_outputs,
            ignore_line_directives,
            binding_table: _,
            binding_table_macro: _,
        } = options.hlsl.clone();
        let export_all = export_all || options.hlsl.is_unlowered();
        let profile = match options.hlsl.checked_profile() {
            "" if options.emit == Emit::Preprocessed => "lib_6_3",
            "" => return Err("HLSL needs a target profile, such as `-T cs_6_0`".into()),
            profile => profile,
        };
        let Target { stage, model } = Target::from_profile(profile).map_err(|it| it.to_string())?;
        let exports = Vec::from_iter(exports.iter().flat_map(|it| dxil_hlsl::Export::parse(it)));
        let is_selective = exports_shaders_only || !exports.is_empty();
        if is_selective && stage != Stage::Library {
            return Err("only a library has exports to choose".into());
        } else if payload_qualifiers == Some(true) && model < ShaderModel::V6_6 {
            return Err("payload qualifiers need Shader Model 6.6 or later".into());
        }
        let functions =
            exports.iter().filter(|_| !exports_shaders_only).map(|it| it.function_name().into());
        let dialect = dxil_hlsl::Dialect {
            exported: is_selective.then(|| functions.collect()),
            has_payload_qualifiers: payload_qualifiers.unwrap_or(model >= ShaderModel::V6_7),
            shader_model: model,
            is_library: stage == Stage::Library,
            hlsl_version: version.unwrap_or(if backward_compatible { 2016 } else { 2021 }),
            native_16bit,
            row_major,
            ieee_strict,
            default_space,
            export_all,
            is_for_linker: options.hlsl.is_unlowered(),
            backward_compatible,
            denorm: match denormals {
                Denormals::Any => None,
                Denormals::Preserve => Some("preserve"),
                Denormals::FlushToZero => Some("ftz"),
            },
            prefer_flow_control,
            precise_outputs,
        };
        let checker = dxil_hlsl::CheckOptions {
            stage,
            entry: entry.unwrap_or_else(|| "main".into()),
            dialect,
            root_signature: None,
            root_signature_version: root_signature_version.unwrap_or((1, 1)),
            disable_optimizations: options.disable_optimizations,
            resources_may_alias,
            pack_optimized,
            all_resources_bound,
            validator_version,
            legacy_resource_reservation,
            check_all: options.check_all,
            exports,
        };
        let preprocessor = dxil_hlsl_syntax::PreprocessOptions {
            defines,
            include_dirs,
            stage: stage as u32,
            shader_model: (model.major(), model.minor()),
            hlsl_version: checker.dialect.hlsl_version,
            native_16bit,
            legacy_macro_expansion,
            ignore_line_directives,
            root_signature_macro,
        };
        Ok(Settings { preprocessor, checker })
    }
}
