//! Describes a container as JSON, from which the text is made too.

use dxil_container::PartName;
use dxil_container::read::{Container, DigestState, RuntimeData, SignatureRow};
use dxil_spec::root_signature::{ParameterKind, Range, RootSignature, StaticSampler, Visibility};
use dxil_spec::{Binding, Features, Stage};
use serde_json::{Value, json};

use super::{Error, module};

/// Every key is always there; what the container lacks is `null`.
pub(super) fn describe(container: &Container<'_>) -> Result<Value, Error> {
    let program = container.program(PartName::PROGRAM)?;
    let state = container.pipeline_state()?;
    let state = state.as_ref();
    let hash = container.hash()?;
    let parts = container.parts().iter();
    let signature = |name, is_input| -> Result<Value, Error> {
        let rows = container.signature(name)?;
        Ok(rows.map(|rows| list(&rows, |row| signature_row(row, is_input))).into())
    };
    let is_domain = program.is_some_and(|it| it.stage == Stage::Domain);
    Ok(json!({
        "stage": program.map(|it| it.stage.name()),
        "shader_model": program.map(|it| version(it.shader_model)),
        "dxil_version": program.map(|it| version(it.dxil_version)),
        "entry": state.and_then(|it| it.entry_name.as_ref()),
        "threads": state.and_then(|it| it.threads),
        "wave_size": state.and_then(|it| it.wave_size),
        "digest": container.digest().iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        "digest_state": digest_state(container.digest_state()),
        "hash": hash.map(|it| it.hex()),
        "hash_includes_source": hash.map(|it| it.includes_source),
        "debug_name": container.debug_name()?,
        "features": container.features()?.map(features),
        "parts": list(parts, |(name, data)| json!({ "name": name.to_string(), "size": data.len() })),
        "module": module::describe(container)?,
        "inputs": signature(PartName::INPUT_SIGNATURE, true)?,
        "outputs": signature(PartName::OUTPUT_SIGNATURE, false)?,
        "patch_constants": signature(PartName::PATCH_CONSTANT_SIGNATURE, is_domain)?,
        "functions": container.runtime_data()?.as_ref().map(functions),
        "subobjects": container.runtime_data()?.filter(|it| !it.subobjects.is_empty()).map(|it| list(&it.subobjects, subobject)),
        "root_signature": container.root_signature()?.as_ref().map(root_signature),
    }))
}

fn subobject(it: &dxil_spec::Subobject) -> Value {
    use dxil_spec::SubobjectKind::*;
    let contents = match &it.kind {
        StateObjectConfig { flags } => json!({ "flags": flags }),
        RootSignature { signature, .. } => root_signature(signature),
        Association { subobject, exports } => json!({ "subobject": subobject, "exports": exports }),
        ShaderConfig { payload_bytes, attribute_bytes } => {
            json!({ "payload_bytes": payload_bytes, "attribute_bytes": attribute_bytes })
        }
        PipelineConfig { max_depth, flags } => json!({ "max_depth": max_depth, "flags": flags }),
        HitGroup { any_hit, closest_hit, intersection, .. } => {
            json!({ "any_hit": any_hit, "closest_hit": closest_hit, "intersection": intersection })
        }
    };
    json!({ "name": it.name, "kind": it.kind.type_name(), "contents": contents })
}

fn list<T>(items: impl IntoIterator<Item = T>, describe: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(describe).collect()
}

fn version((major, minor): (u32, u32)) -> String {
    format!("{major}.{minor}")
}

/// A number of registers.
pub(super) fn count(size: u32) -> Value {
    if size == Binding::UNBOUNDED { "unbounded".into() } else { size.into() }
}

fn digest_state(state: DigestState) -> &'static str {
    match state {
        DigestState::Valid => "valid",
        DigestState::Unsigned => "unsigned",
        DigestState::Bypass => "bypass",
        DigestState::PreviewBypass => "preview bypass",
        DigestState::Wrong => "wrong",
    }
}

fn features(features: Features) -> Value {
    features.descriptions().collect()
}

fn signature_row(row: &SignatureRow, is_input: bool) -> Value {
    let letters = |mask: u8| -> String {
        "xyzw".char_indices().filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, it)| it).collect()
    };
    json!({
        "name": row.name,
        "index": row.index,
        "format": row.format(),
        "register": row.register,
        "mask": letters(row.mask),
        "used": letters(if is_input { row.access_mask } else { !row.access_mask }),
        "stream": row.stream,
        "system_value": row.system_value,
    })
}

fn functions(data: &RuntimeData) -> Value {
    list(&data.functions, |function| {
        json!({
            "name": function.unmangled_name,
            "symbol": function.name,
            "stage": function.stage.name(),
            "lowest_shader_model": version(function.lowest_shader_model),
            "possible_stages": function.possible_stages.to_string(),
            "resources": list(&function.resources, |&row| data.resources[row].name.as_str().into()),
            "imports": function.imports,
            "features": features(function.features),
        })
    })
}

fn root_signature(signature: &RootSignature) -> Value {
    let parameters = list(&signature.parameters, |parameter| {
        let mut described = match parameter.kind {
            ParameterKind::Constants { register, space, count } => {
                json!({ "type": "constants", "register": register, "space": space, "values": count })
            }
            ParameterKind::Descriptor { class, register, space, flags } => json!({
                "type": class.name(), "register": register, "space": space, "flags": names(flags.iter_names()),
            }),
            ParameterKind::Table(ref ranges) => {
                json!({ "type": "table", "ranges": list(ranges, range) })
            }
        };
        described["visibility"] = visibility(parameter.visibility);
        described
    });
    json!({
        "version": version((1, signature.version as u32 - 1)),
        "flags": names(signature.flags.iter_names()),
        "parameters": parameters,
        "static_samplers": list(&signature.samplers, static_sampler),
    })
}

fn range(range: &Range) -> Value {
    json!({
        "class": range.class.name(),
        "register": range.binding.lower,
        "space": range.binding.space,
        "count": count(range.binding.size),
        "offset": if range.offset == Range::APPEND { json!("append") } else { json!(range.offset) },
        "flags": names(range.flags.iter_names()),
    })
}

fn static_sampler(sampler: &StaticSampler) -> Value {
    json!({
        "register": sampler.register,
        "space": sampler.space,
        "visibility": visibility(sampler.visibility),
        "filter": sampler.filter,
        "address": sampler.address,
        "mip_lod_bias": f32::from_bits(sampler.mip_lod_bias),
        "max_anisotropy": sampler.max_anisotropy,
        "comparison": sampler.comparison,
        "border_color": sampler.border_color,
        "lod": [f32::from_bits(sampler.min_lod), f32::from_bits(sampler.max_lod)],
        "flags": sampler.flags,
    })
}

fn visibility(number: u32) -> Value {
    Visibility::from_number(number).map_or(number.into(), |it| it.name().into())
}

fn names<T>(flags: impl Iterator<Item = (&'static str, T)>) -> Value {
    flags.map(|(name, _)| name).collect()
}
