//! What can be checked of a finished container: that it reads back whole, and its root signature.
//!
//! The validator's rules for a program are checked as it is lowered, and not here.

use dxil_container::read::{Container, PipelineBinding};
use dxil_container::{PartName as P, write};
use dxil_spec::root_signature::Version;
use dxil_spec::{Binding, Contents, Resource, ResourceClass, ResourceKind, ResourceType, Stage};
use rustc_hash::FxHashSet;

use crate::metadata::Metadata;
use crate::{Result, error};

/// The parts that may come and go without a new look at the program.
pub const REMOVABLE_PARTS: [P; 5] =
    [P::DEBUG_PROGRAM, P::DEBUG_NAME, P::ROOT_SIGNATURE, P::REFLECTION, P::PRIVATE];

/// Every part of a shader or a library is in its place, and can be read.
pub fn check_whole(container: &Container<'_>) -> Result<()> {
    check_framing(container)?;
    let program = container.program(P::PROGRAM)?.ok_or_else(|| missing(P::PROGRAM))?;
    let (required, optional): (&[P], &[P]) = match program.stage {
        Stage::Library => (&[P::RUNTIME_DATA], &[P::FEATURES, P::COMPILER_VERSION]),
        _ => (
            &[P::FEATURES, P::INPUT_SIGNATURE, P::OUTPUT_SIGNATURE, P::PIPELINE_STATE],
            &[P::PATCH_CONSTANT_SIGNATURE, P::ROOT_SIGNATURE],
        ),
    };
    if let Some(&name) = required.iter().find(|&&name| container.part(name).is_none()) {
        return Err(missing(name));
    }
    let anywhere =
        [P::PROGRAM, P::HASH, P::DEBUG_PROGRAM, P::DEBUG_NAME, P::REFLECTION, P::PRIVATE];
    let known = [required, optional, &anywhere].concat();
    if let Some((name, _)) = container.parts().iter().find(|it| !known.contains(&it.0)) {
        return Err(error(format!("a {} container cannot have the part {name}", program.stage)));
    }

    for name in [P::PROGRAM, P::DEBUG_PROGRAM] {
        let Some(part) = container.program(name)? else { continue };
        let metadata = Metadata::read(&dxil_bitcode::read_module(part.bitcode)?)?;
        if (metadata.stage, metadata.shader_model) != (program.stage, program.shader_model) {
            let profile = metadata.profile();
            return Err(error(format!(
                "the {name} part is for {profile}, unlike the program's header"
            )));
        }
        metadata.entries[0].signatures()?;
    }
    for name in [P::INPUT_SIGNATURE, P::OUTPUT_SIGNATURE, P::PATCH_CONSTANT_SIGNATURE] {
        container.signature(name)?;
    }
    container.features()?;
    container.pipeline_state()?;
    container.runtime_data()?;
    container.compiler_version()?;
    container.debug_name()?;
    if container.part(P::HASH).is_some_and(|it| it.len() != 20) {
        return Err(error("the HASH part does not have 20 bytes"));
    }
    container.part(P::ROOT_SIGNATURE).map_or(Ok(()), |_| check_root_signature(container))
}

pub fn check_framing(container: &Container<'_>) -> Result<()> {
    if !container.is_tightly_packed() {
        return Err(error("the container's header does not describe its parts as they lie"));
    }
    let mut seen = FxHashSet::default();
    match container.parts().iter().find(|it| !seen.insert(it.0)) {
        Some((name, _)) => Err(error(format!("the container has two parts called {name}"))),
        None => Ok(()),
    }
}

/// It keeps to Direct3D's rules, and serves the container's shader, if that has one.
pub fn check_root_signature(container: &Container<'_>) -> Result<()> {
    let signature = container.root_signature()?.ok_or_else(|| missing(P::ROOT_SIGNATURE))?;
    if signature.version > Version::V1_1 {
        return Err(error(format!("DXC's validator does not know {}", signature.version)));
    }
    let (stage, resources) = match container.program(P::PROGRAM)? {
        None => (Stage::Library, Vec::new()),
        Some(program) if program.stage == Stage::Library => {
            return Err(error("a library cannot have a root signature of its own"));
        }
        Some(program) => {
            let state = container.pipeline_state()?.ok_or_else(|| missing(P::PIPELINE_STATE))?;
            (program.stage, state.bindings.into_iter().map(resource).collect())
        }
    };
    let problems = [signature.check_values(), signature.check_bindings(stage, &resources)].concat();
    let problems = problems.into_iter().filter(|it| it.objection.dxc_rejects());
    let messages: Vec<_> = problems.take(20).map(|it| it.message).collect();
    if messages.is_empty() { Ok(()) } else { Err(error(messages.join("\n"))) }
}

/// Whether the root signature is laid out as we would write it, so that no byte went unread.
pub fn has_plain_root_signature(container: &Container<'_>) -> bool {
    let signature = container.root_signature().ok().flatten();
    container.part(P::ROOT_SIGNATURE)
        == signature.map(|it| write::root_signature(&it).data).as_deref()
}

/// As far as a root signature cares.
fn resource(binding: PipelineBinding) -> Resource {
    let PipelineBinding { class, space, lower, upper, has_counter, is_typed, .. } = binding;
    let kind = match class {
        ResourceClass::Cbv => ResourceKind::CBuffer,
        ResourceClass::Sampler => ResourceKind::Sampler,
        _ if is_typed => ResourceKind::TypedBuffer,
        _ => ResourceKind::RawBuffer,
    };
    let size = match upper {
        u32::MAX => Binding::UNBOUNDED,
        _ => upper.saturating_sub(lower) + 1,
    };
    Resource {
        name: format!("{}{lower}", class.register_letter()),
        id: 0,
        binding: Binding { space, lower, size },
        ty: ResourceType { has_counter, ..ResourceType::new(class, kind, Contents::Opaque) },
        used_by_atomic64: false,
    }
}

fn missing(name: P) -> crate::Error {
    error(format!("the container has no {name} part"))
}
