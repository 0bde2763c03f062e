//! Emitting each function in the ways that it is called, and gathering the module.

use std::sync::Arc;

use dxil_hlsl_syntax::{Code, Diagnostic};
use dxil_ir::interface::root_signature::METADATA as ROOT_SIGNATURES;
use dxil_ir::interface::settings::{self, ModuleFlag};
use dxil_ir::interface::{constructors, rays};
use dxil_ir::{self as ir, Md, MdNode, NamedMetadata};
use dxil_spec::reflection::ResourceTable;
use dxil_spec::{ShaderModel, Stage, StageProperties, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::Program;
use super::resources;
use super::root_signature::root_signature;
use crate::db::Context;
use crate::emit::watch::Watching;
use crate::emit::{self, Emission, Emitted, Instance, Pipeline, Use};
use crate::hir::{FunctionId, FunctionKind, Needs};
use crate::{CheckOptions, Loc, Module, Places};

pub(super) struct Linked {
    pub module: Module,
    pub places: Places,
    /// If the functions are watched.
    pub source: Option<crate::symbols::Source>,
    /// As in [`Dependencies`](crate::Dependencies).
    pub counts_buffers: bool,
}

pub(super) fn link(
    cx: Context,
    program: &Program,
    watching: Option<Watching>,
    diagnostics: &mut Vec<Diagnostic<Loc>>,
) -> Linked {
    let (options, pipeline) = (cx.options, pipeline(cx.options, program));
    // Each entry runs the initializers itself.
    let constructors = if program.exports.is_empty() { &[][..] } else { &program.initializers };
    let wrappers = program.entries.iter().map(|entry| &entry.wrapper);
    let patch_constants = program.entries.iter().flat_map(|entry| &entry.patch_constants);
    let roots = wrappers.chain(patch_constants).chain(&program.exports).chain(constructors);
    let mut queue: Vec<_> = roots.map(|&id| Instance::usual(id, cx.defs)).collect();
    let mut all: FxHashMap<_, Option<&Emitted>> =
        queue.iter().map(|it| (it.clone(), None)).collect();
    let (mut functions, mut declarations, mut globals) = (Vec::new(), Vec::new(), Vec::new());
    let (mut places, mut names, mut has_min_precision) =
        (Places::default(), FxHashSet::default(), false);
    let mut gatherer = watching.map(|_| super::symbols::Gatherer::new(cx));
    for next in 0.. {
        let Some(instance) = queue.get(next).cloned() else { break };
        let Some(emission) = emission(cx, program, &pipeline, &instance) else {
            let (signature, takes_min_precision) = emit::signature(cx, &instance);
            declarations.push(signature);
            has_min_precision |= takes_min_precision;
            continue;
        };
        let emitted = cx.emit_function(Emission { watching, ..emission });
        gatherer.iter_mut().for_each(|it| it.add(program, &instance, emitted));
        for it in &emitted.uses {
            if let Use::Call { callee, .. } = it
                && !all.contains_key(callee)
            {
                all.insert(callee.clone(), None);
                queue.push(callee.clone());
            }
        }
        diagnostics.extend(emitted.errors.iter().cloned().chain(missing_return(
            cx,
            instance.function,
            emitted,
        )));
        globals.extend(emitted.globals.iter().filter(|it| names.insert(&it.name)).cloned());
        has_min_precision |= emitted.has_min_precision;
        places.functions.insert(emitted.function.name().clone(), emitted.places.clone());
        functions.push((
            emitted.function.clone(),
            program.entries.get(next).map(|it| it.description.clone()),
        ));
        all.insert(instance, Some(emitted));
    }
    let addresses = constructors.iter().map(|&id| address(cx, id));
    globals.extend(constructors::write(addresses, ir::Type::PTR).map(Arc::new));
    let (resources, counts_buffers) = resources::list(cx, &queue, &all, diagnostics);
    let table = ResourceTable { resources, reserved: resources::reserved(cx, &program.reserved) };
    let signatures = root_signatures(cx, program, &mut places, diagnostics);
    let lists = [
        (ROOT_SIGNATURES, signatures),
        (rays::SUBOBJECTS, super::rays::subobjects(cx, program, diagnostics)),
        (rays::PAYLOADS, Vec::from_iter(super::rays::payload_qualifiers(cx, program))),
    ];
    let mut module = Module {
        target: Target { stage: options.stage, model: options.dialect.shader_model },
        globals,
        functions,
        declarations,
        resources: (table != ResourceTable::default()).then(|| Arc::new(table)),
        metadata: metadata(options, lists, has_min_precision),
    };
    if !options.exports.is_empty() {
        diagnostics
            .extend(super::exports::rename(&options.exports, &mut module, &mut places).err());
    }
    Linked { module, source: gatherer.map(|it| it.finish(&places)), places, counts_buffers }
}

pub(super) fn missing_return(
    cx: Context,
    id: FunctionId,
    emitted: &Emitted,
) -> Option<Diagnostic<Loc>> {
    let function = &cx.defs.functions[id];
    let message = || format!("`{}` can reach its end without returning a value", function.name);
    emitted.falls_off.then(|| Diagnostic::error(function.at, message()))
}

fn pipeline(options: &CheckOptions, program: &Program) -> Pipeline {
    let mut partitionings =
        program.entries.iter().filter_map(|entry| match entry.description.properties {
            StageProperties::Hull { partitioning, .. } => Some(partitioning),
            _ => None,
        });
    Pipeline {
        emulates_helper_lanes: program.needs.contains(Needs::HELPER_LANE)
            && options.stage == Stage::Pixel
            && options.dialect.shader_model < ShaderModel::V6_6,
        partitioning: partitionings
            .next()
            .filter(|&first| partitionings.all(|other| other == first)),
        streams: program.entries.iter().flat_map(|entry| &entry.streams).copied().collect(),
        mesh_payloads: program.mesh_payloads.clone(),
    }
}

/// `None` for a function without a body.
fn emission(
    cx: Context,
    program: &Program,
    whole: &Pipeline,
    instance: &Instance,
) -> Option<Emission> {
    let &(body, tokens) = program.bodies.get(&instance.function)?;
    let (needs, kind) = (body.uses.needs, &cx.defs.functions[instance.function].kind);
    let is_copied = |id: &_| cx.defs.globals[*id].view.is_some() && program.written.contains(id);
    let mut copied = Vec::from_iter(body.uses.globals.iter().copied().filter(is_copied));
    copied.sort_unstable();
    copied.dedup();
    let pipeline = Pipeline {
        emulates_helper_lanes: whole.emulates_helper_lanes
            && needs.intersects(Needs::HELPER_LANE | Needs::DISCARD),
        mesh_payloads: whole
            .mesh_payloads
            .iter()
            .copied()
            .filter(|it| body.uses.globals.contains(it))
            .collect(),
        partitioning: whole.partitioning.filter(|_| needs.contains(Needs::PARTITIONING)),
        streams: whole.streams.iter().copied().filter(|_| needs.contains(Needs::STREAMS)).collect(),
    };
    let is_wrapper = matches!(kind, FunctionKind::Wrapper { .. });
    let initializers = if is_wrapper { program.initializers.clone() } else { Vec::new() };
    Some(Emission {
        instance: instance.clone(),
        tokens,
        copied,
        pipeline,
        initializers,
        watching: None,
    })
}

fn address(cx: Context, function: FunctionId) -> ir::Constant {
    ir::Constant::global(ir::Type::PTR, cx.defs.functions[function].symbol.as_str().into())
}

fn root_signatures(
    cx: Context,
    program: &Program,
    places: &mut Places,
    diagnostics: &mut Vec<Diagnostic<Loc>>,
) -> Vec<MdNode> {
    let mut nodes = Vec::new();
    for entry in
        program.entries.iter().filter(|it| !it.description.properties.stage().is_ray_tracing())
    {
        let given = cx
            .options
            .root_signature
            .as_deref()
            .map(|text| (text, cx.defs.functions[entry.wrapper].at));
        let Some((text, at)) = given.or(entry.root_signature) else { continue };
        match root_signature(
            text,
            cx.options.root_signature_version,
            Md::Value(address(cx, entry.wrapper)),
            false,
        ) {
            Ok(node) => nodes.push(node),
            Err(message) => diagnostics.push(Code::ROOT_SIGNATURE.error(message).at(at)),
        }
        places.root_signatures.push(at);
    }
    nodes
}

fn metadata(
    options: &CheckOptions,
    given: [(&'static str, Vec<MdNode>); 3],
    has_min_precision: bool,
) -> Vec<NamedMetadata> {
    let flags = [
        (ModuleFlag::NativeLowPrecision, options.dialect.native_16bit),
        (ModuleFlag::MinimumPrecision, has_min_precision),
        (ModuleFlag::DisableOptimizations, options.disable_optimizations),
        (
            ModuleFlag::AutoBinding,
            options.dialect.is_library && options.dialect.default_space.is_some(),
        ),
        (ModuleFlag::ResourcesMayAlias, options.resources_may_alias),
        (ModuleFlag::PackOptimized, options.pack_optimized),
        (ModuleFlag::AllResourcesBound, options.all_resources_bound),
    ];
    settings::write(given, flags, options.validator_version)
}
