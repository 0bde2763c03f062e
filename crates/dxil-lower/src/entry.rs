//! An entry point: its stage's properties, its signatures, and the rules that tie its code to them.

mod accesses;
mod dependencies;
mod node;
mod order;
mod properties;
mod signatures;

use std::ops::Deref;

use dxil_ir::{Diagnostic, Name, Place};
use dxil_spec::{Entry, SemanticKind, ShaderFlags as F, Signatures, Stage, StageProperties};
use rustc_hash::FxHashSet;

use crate::{Config, Lowered, Summary};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntryPoint {
    pub(crate) entry: Entry,
    /// Those that its attributes and signatures set.
    pub(crate) flags: F,
    pub(crate) view_id_state: Vec<u32>,
    /// Of its function.
    pub(crate) ty: dxil_ir::Type,
}

impl EntryPoint {
    /// `lowered` is the entry's code, and `summary` finds the functions that it still calls.
    pub fn new<S: Deref<Target = Summary>>(
        mut entry: Entry,
        lowered: &Lowered,
        patch_constants: Option<&Lowered>,
        summary: impl FnMut(&Name) -> Option<S>,
        config: &Config,
    ) -> Result<EntryPoint, Diagnostic> {
        let at_entry =
            |message| Diagnostic::error(Place::Symbol(lowered.summary.name.clone()), message);
        let Entry { properties, signatures, .. } = &mut entry;
        let ty = lowered.function.signature().ty;
        if matches!(properties.stage(), Stage::Mesh | Stage::Amplification | Stage::Node) {
            order::check(&lowered.function.open(), properties, config)?;
        }
        properties::check(properties, config).map_err(at_entry)?;
        properties::check_parameters(properties, ty, config).map_err(at_entry)?;
        if properties.stage() == Stage::Hull && patch_constants.is_none() {
            return Err(at_entry(
                "the hull shader's patch constant function has no definition".into(),
            ));
        }
        let functions: Vec<_> = [lowered].into_iter().chain(patch_constants).collect();
        let reached = reached_flags(&functions, summary);
        check_threads(properties, reached, config).map_err(at_entry)?;
        signatures::lay_out(signatures, properties, config).map_err(at_entry)?;
        if properties.stage() == Stage::Pixel && lowered.summary.usage.flags.contains(F::VIEW_ID) {
            signatures::check_room_for_view_id(&signatures.inputs, config).map_err(at_entry)?;
        }
        accesses::record(&functions, &mut entry)?;
        let view_id_state = dependencies::view_id_state(&functions, &entry, config);

        let mut flags = signature_flags(&entry.signatures, entry.properties.stage(), config);
        flags.set(F::DISABLE_OPTIMIZATIONS, lowered.is_optnone);
        let tests_early = entry.properties == StageProperties::Pixel { early_depth_stencil: true };
        flags.set(F::EARLY_DEPTH_STENCIL, tests_early);
        let is_mesh = matches!(entry.properties.stage(), Stage::Mesh | Stage::Amplification);
        flags.set(
            F::DERIVATIVES_IN_MESH_AND_AMPLIFICATION,
            is_mesh && reached.contains(F::USES_DERIVATIVES),
        );
        Ok(EntryPoint { entry, flags, view_id_state, ty })
    }
}

fn reached_flags<S: Deref<Target = Summary>>(
    roots: &[&Lowered],
    mut summary: impl FnMut(&Name) -> Option<S>,
) -> F {
    let mut flags = roots.iter().map(|it| it.summary.usage.flags).collect::<F>();
    let mut pending: Vec<_> = roots.iter().flat_map(|it| it.summary.uses.callees.clone()).collect();
    let mut seen = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if let Some(callee) = seen.insert(name.clone()).then(|| summary(&name)).flatten() {
            flags |= callee.usage.flags;
            pending.extend_from_slice(&callee.uses.callees);
        }
    }
    flags
}

fn check_threads(properties: &StageProperties, flags: F, config: &Config) -> Result<(), String> {
    let forms_quads = |[x, y, z]: [u32; 3]| match (y, z) {
        (1, 1) => x.is_multiple_of(4),
        _ => x.is_multiple_of(2) && y.is_multiple_of(2),
    };
    match properties.threads() {
        None if flags.contains(F::REQUIRES_GROUP) => Err(format!(
            "this {} shader has no thread group, so it cannot use groupshared memory or a group's barrier",
            properties.stage()
        )),
        None if properties.stage() == Stage::Node && flags.contains(F::USES_DERIVATIVES) => {
            Err("a node with a thread launch has no derivatives".into())
        }
        Some(_)
            if flags.contains(F::USES_DERIVATIVES)
                && matches!(properties, StageProperties::Node(it) if it.launch == dxil_spec::NodeLaunch::Coalescing) =>
        {
            Err("a node with a coalescing launch has no derivatives".into())
        }
        Some(_) if flags.contains(F::USES_DERIVATIVES) && !config.validator.at_least(1, 8) => Err(
            format!("derivatives in a {} shader need validator version 1.8", properties.stage()),
        ),
        Some(threads @ [x, y, z])
            if flags.contains(F::USES_DERIVATIVES) && !forms_quads(threads) =>
        {
            Err(format!(
                "derivatives need a thread group of (4n, 1, 1) or (2n, 2m, k) threads, not ({x}, {y}, {z})"
            ))
        }
        _ => Ok(()),
    }
}

fn signature_flags(signatures: &Signatures, stage: Stage, config: &Config) -> F {
    use SemanticKind as K;
    let tessellates = matches!(stage, Stage::Hull | Stage::Domain);
    let reads_layer = stage == Stage::Geometry || (tessellates && config.validator.at_least(1, 4));
    let writes_layer = stage == Stage::Vertex || tessellates;
    let inputs = signatures.inputs.iter().map(|it| (it.kind, reads_layer));
    let outputs = signatures.outputs.iter().map(|it| (it.kind, writes_layer));
    inputs.chain(outputs).fold(F::empty(), |flags, (kind, counts_layer)| {
        flags
            | match kind {
                K::RenderTargetArrayIndex | K::ViewportArrayIndex if counts_layer => {
                    F::VIEWPORT_AND_RT_ARRAY_INDEX
                }
                K::ShadingRate => F::SHADING_RATE,
                K::Barycentrics if config.validator.at_least(1, 6) => F::BARYCENTRICS,
                K::StencilRef => F::STENCIL_REF,
                _ => F::empty(),
            }
    })
}
