//! Gathering the functions that the roots reach into a module.

use dxil_hlsl_syntax::{Diagnostic, Place};
use dxil_ir::{self as ir, Attribute, Md, MdNode, NamedMetadata};
use dxil_spec::reflection::ResourceTable;
use dxil_spec::{Partitioning, SignatureElement, Signatures};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Instance;
use super::shared::Shared;
use super::{DATA_LAYOUT, emit_function, resource_table, signature};
use crate::hir::{Entry, Program};
use crate::{Options, Places, builtins};

const CONSTRUCTOR_PRIORITY: u32 = 65535;

/// What the module's metadata says of one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EntryNodes {
    signatures: Option<MdNode>,
    root_signature: Option<(MdNode, Place)>,
}

pub(crate) fn emit(
    program: &Program,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic<Place>>,
) -> (ir::Module, Places) {
    let (mut functions, mut declarations) = (Vec::new(), Vec::new());
    let (mut shared, mut places) = (Shared::default(), Places::default());
    shared.partitioning = partitioning(program);
    let entries = program.entries.iter().map(|entry| &entry.function);
    let patch_constants = program.entries.iter().flat_map(|entry| &entry.patch_constants);
    let roots = entries.chain(patch_constants).chain(&program.exports).chain(&program.initializers);
    let mut queue: Vec<_> = roots.map(|&id| Instance::usual(id, program)).collect();
    let mut seen: FxHashSet<_> = queue.iter().cloned().collect();
    let (mut next, mut uses) = (0, FxHashMap::default());
    while let Some(instance) = queue.get(next) {
        next += 1;
        let Some(body) = &program.functions[instance.function].body else {
            declarations.push(signature(program, options, &mut shared, instance));
            continue;
        };
        let emitted = emit_function(program, options, &mut shared, instance, body);
        queue.extend(emitted.callees.into_iter().filter(|callee| seen.insert(callee.clone())));
        diagnostics.extend(emitted.errors);
        places.functions.insert(emitted.function.name().clone(), emitted.places.into());
        uses.insert(emitted.function.name().clone(), emitted.uses);
        functions.push(emitted.function);
    }
    let uses_of = |name: &_| uses.get(name).map_or(&[][..], |it| it);
    let resources =
        resource_table::list(functions.iter().map(|it| it.name()), uses_of, diagnostics);
    let table = ResourceTable { resources, reserved: program.reserved.clone() };
    // The entries are the first functions.
    let entries = (program.entries.iter().zip(&mut functions))
        .map(|(entry, function)| describe_entry(entry, options, function, diagnostics));
    let bare = bare_module(options, entries, &table, shared.has_min_precision, &mut places);
    let mut module = ir::Module { functions, declarations, globals: shared.globals, ..bare };
    module.globals.extend(constructors(program));
    (module, places)
}

fn partitioning(program: &Program) -> Option<Partitioning> {
    let attributes = program.entries.iter().flat_map(|entry| &entry.attributes);
    let mut all = attributes.filter(|(key, _)| *key == "hlsl.partitioning").map(|(_, value)| value);
    all.next()
        .filter(|&first| all.all(|other| other == first))
        .and_then(|name| Partitioning::from_name(name))
}

/// Gives an entry's function its attributes.
pub(super) fn describe_entry(
    entry: &Entry,
    options: &Options,
    function: &mut ir::Function,
    diagnostics: &mut Vec<Diagnostic<Place>>,
) -> EntryNodes {
    let attributes = entry.attributes.iter().map(|(key, value)| Attribute::string(key, value));
    let denorm = options.denorm.iter().map(|mode| Attribute::string("fp32-denorm-mode", mode));
    function.signature.attributes = attributes.chain(denorm).collect();
    let address = ir::Constant::global(ir::Type::PTR, function.name().clone());
    let signatures = describe_signatures(address.clone(), &entry.signatures);
    let root_signature = entry.root_signature.as_ref().and_then(|(text, at)| {
        let node = builtins::root_signature(text, options.root_signature_version, address);
        Some((node.map_err(|message| diagnostics.push(Diagnostic::error(*at, message))).ok()?, *at))
    });
    EntryNodes { signatures, root_signature }
}

/// A module with no function and no global.
pub(crate) fn bare_module(
    options: &Options,
    entries: impl IntoIterator<Item = EntryNodes>,
    table: &ResourceTable,
    has_min_precision: bool,
    places: &mut Places,
) -> ir::Module {
    let (mut root_signatures, mut signatures) = (Vec::new(), Vec::new());
    for entry in entries {
        signatures.extend(entry.signatures);
        if let Some((node, at)) = entry.root_signature {
            root_signatures.push(node);
            places.root_signatures.push(at);
        }
    }
    let lists = [
        ("dx.rootsignatures", root_signatures),
        ("dx.semantic.signatures", signatures),
        (ir::interface::resources::METADATA, ir::interface::resources::write(table).nodes),
    ];
    let (major, minor) = options.shader_model;
    let triple = format!("dxilv1.{minor}-unknown-shadermodel{major}.{minor}-{}", options.stage);
    ir::Module {
        data_layout: Some(DATA_LAYOUT.into()),
        triple: Some(triple.into()),
        named_metadata: named(lists).chain(settings(options, has_min_precision)).collect(),
        ..ir::Module::default()
    }
}

/// In the form that LLVM has proposed. The back end chooses the registers.
fn describe_signatures(entry: ir::Constant, signatures: &Signatures) -> Option<MdNode> {
    let byte = |value: i128| Md::Value(ir::Constant::int(ir::Type::I8, value));
    let describe = |(id, element): (u32, &SignatureElement)| {
        Md::tuple([
            Md::i32(id),
            Md::string(&element.name),
            Md::i32(element.element as u32),
            Md::i32(element.kind as u32),
            Md::tuple(element.indices.iter().copied().map(Md::i32)),
            Md::i32(element.interpolation as u32),
            Md::i32(element.rows()),
            byte(element.columns.into()),
            Md::i32(u32::MAX),
            byte(-1),
            byte(0),
            byte(0),
            Md::i32(element.stream.into()),
        ])
    };
    let lists = [&signatures.inputs, &signatures.outputs, &signatures.patch_constants];
    let list =
        |it: &Vec<_>| if it.is_empty() { Md::Null } else { Md::tuple((0..).zip(it).map(describe)) };
    lists
        .iter()
        .any(|it| !it.is_empty())
        .then(|| MdNode::tuple([Md::Value(entry)].into_iter().chain(lists.map(list))))
}

/// Leaves out the empty lists.
fn named<const N: usize>(
    lists: [(&'static str, Vec<MdNode>); N],
) -> impl Iterator<Item = NamedMetadata> {
    let filled = lists.into_iter().filter(|(_, nodes)| !nodes.is_empty());
    filled.map(|(name, nodes)| NamedMetadata { name: name.into(), nodes })
}

fn settings(options: &Options, has_min_precision: bool) -> impl Iterator<Item = NamedMetadata> {
    let flags = [
        ("dx.nativelowprec", options.native_16bit),
        ("dx.minprecision", has_min_precision),
        ("dx.disable_optimizations", options.disable_optimizations),
        ("dx.autobinding", options.is_library() && options.default_space.is_some()),
        ("dx.resmayalias", options.resources_may_alias),
        ("dx.packoptimized", options.pack_optimized),
        ("dx.allresourcesbound", options.all_resources_bound),
    ];
    let flag = |(name, is_set): (_, bool)| {
        is_set.then(|| MdNode::tuple([Md::i32(1), Md::string(name), Md::i32(1)]))
    };
    let version = options
        .validator_version
        .map(|(major, minor)| MdNode::tuple([Md::i32(major), Md::i32(minor)]));
    named([
        ("llvm.module.flags", flags.into_iter().filter_map(flag).collect()),
        ("dx.valver", Vec::from_iter(version)),
    ])
}

/// How a library's statics get their first values.
fn constructors(program: &Program) -> Option<ir::Global> {
    let ty = ir::Type::tuple(&[ir::Type::I32, ir::Type::PTR, ir::Type::PTR]);
    let constructor = |&id: &_| {
        let function = ir::Constant::global(
            ir::Type::PTR,
            Instance::usual(id, program).symbol(program).into(),
        );
        let fields = vec![
            ir::Constant::i32(CONSTRUCTOR_PRIORITY),
            function,
            ir::Constant::zero(ir::Type::PTR),
        ];
        ir::Constant::aggregate(ty, fields)
    };
    let list: Vec<_> = program.initializers.iter().map(constructor).collect();
    if list.is_empty() {
        return None;
    }
    let global =
        ir::Global::new("llvm.global_ctors".into(), ir::Type::array(ty, list.len() as u64));
    let initializer = Some(ir::Constant::aggregate(global.ty, list));
    Some(ir::Global { linkage: ir::Linkage::Appending, initializer, ..global })
}
