//! The module in the STAT part, from which Direct3D's reflection reads the members of buffers.
//!
//! It is the program's metadata with empty functions. Each buffer that the front end describes in
//! its [`ResourceTable`] gets a struct of its real members as its type, and `!dx.typeAnnotations` names them.

mod annotations;
mod counters;
mod reads;

use annotations::Annotations;
pub use counters::Counters;
use dxil_ir::{Builder, Constant, Function, Md, MdNode, Module, NamedMetadata, Signature, Type};
use dxil_spec::reflection::{DeclaredResource, ResourceTable};
use dxil_spec::{ResourceClass, ResourceKind, ShaderFlags};
pub use reads::Reads;
use rustc_hash::FxHashMap;

use crate::{Program, Summary};

const RESOURCE_ID: usize = 0;
const RESOURCE_TYPE: usize = 1;
const RESOURCE_NAME: usize = 2;
const ENTRY_RESOURCES: usize = 3;

/// `functions` are the program's definitions, and only a shader has `counters`. A buffer that `table` lacks shows no members.
pub fn module(
    program: &Program,
    functions: &[&Summary],
    kept: &[NamedMetadata],
    table: &ResourceTable,
    counters: Option<Counters>,
) -> Module {
    let mut module = Module {
        declarations: Vec::new(),
        functions: functions
            .iter()
            .map(|it| empty_function(&it.symbol, program.entry(it)))
            .collect(),
        ..program.module(kept)
    };

    let globals = std::mem::take(&mut module.globals);
    module.named_metadata.extend(counters.map(|it| it.metadata(&globals)));

    let mut annotations =
        Annotations::new(program.flags().contains(ShaderFlags::NATIVE_LOW_PRECISION));
    let types = buffer_types(program, functions, table, &mut annotations);
    edit_resources(&mut module, |class, resource| {
        // A library's resources point to globals, which this module leaves out.
        let described = types.get(&(class, resource.number(RESOURCE_ID)?));
        let own = resource.constant(RESOURCE_TYPE)?.ty;
        let ty = described.map_or(own, |&ty| Type::typed_ptr(ty, 0));
        Some(with_operand(resource, RESOURCE_TYPE, Md::Value(Constant::undef(ty))))
    });
    // For an old validator version, reflection would look in the bodies for what is used.
    let versions = module.named_metadata.iter_mut().filter(|it| it.name == "dx.valver");
    versions.for_each(|it| it.nodes[0] = MdNode::tuple([Md::i32(0), Md::i32(0)]));
    module.named_metadata.extend(annotations.finish());
    module
}

/// An entry has the type that its metadata names.
fn empty_function(name: &str, entry: Option<&crate::EntryPoint>) -> Function {
    let ty = entry.map_or_else(|| Type::function(Type::VOID, &[]), |it| it.ty);
    let mut function = Function::new(Signature::new(name.into(), ty));
    let block = function.body.add_block();
    Builder::new(&mut function.body, block).ret(None);
    function.body.compact();
    function
}

/// Leaves the names of a shader's resources to the reflection, so that stripping it removes them.
pub fn strip_names(module: &mut Module) {
    edit_resources(module, |_, resource| {
        Some(with_operand(resource, RESOURCE_NAME, Md::string("")))
    });
}

/// What each described resource's metadata points to, by its class and id.
fn buffer_types(
    program: &Program,
    functions: &[&Summary],
    table: &ResourceTable,
    annotations: &mut Annotations,
) -> FxHashMap<(ResourceClass, u32), Type> {
    let declared: FxHashMap<_, _> =
        table.resources.iter().map(|it| (it.key.as_str(), it)).collect();
    let mut reads = FxHashMap::<&str, Reads>::default();
    for (name, own) in functions.iter().flat_map(|it| &it.uses.constants) {
        reads.entry(name).or_default().merge(own);
    }
    // A struct has one annotation, and only constant buffers take their offsets from it.
    let mut resources: Vec<_> = program.keyed_resources().collect();
    resources.sort_by_key(|(_, it)| it.ty.kind == ResourceKind::StructuredBuffer);
    let typed = resources.into_iter().filter_map(|(key, resource)| {
        let DeclaredResource { lengths, members, .. } = declared.get(key)?;
        let buffer = annotations.buffer(resource, members, reads.get(key))?;
        let lengths = lengths.iter().rev().take(Type::MAX_DEPTH as usize / 4);
        let ty = lengths.fold(buffer, |element, &length| Type::array(element, length.into()));
        Some(((resource.ty.class, resource.id), ty))
    });
    typed.collect()
}

fn edit_resources(module: &mut Module, edit: impl Fn(ResourceClass, &MdNode) -> Option<MdNode>) {
    let Some(lists) = module.named_metadata("dx.resources") else { return };
    let lists = ResourceClass::ALL.iter().zip(lists.nodes[0].operands());
    let lists = MdNode::tuple(lists.map(|(&class, list)| {
        match list.as_node() {
            Some(list) => Md::tuple(
                list.operands()
                    .map(|it| it.as_node().and_then(|it| edit(class, it)).map_or(it, Md::Node)),
            ),
            None => Md::Null,
        }
    }));
    for NamedMetadata { name, nodes } in &mut module.named_metadata {
        match name.as_str() {
            "dx.resources" => nodes[0] = lists.clone(),
            "dx.entryPoints" => {
                nodes[0] = with_operand(&nodes[0], ENTRY_RESOURCES, Md::Node(lists.clone()));
            }
            _ => {}
        }
    }
}

fn with_operand(node: &MdNode, index: usize, operand: Md) -> MdNode {
    let mut operands: Vec<Md> = node.operands().collect();
    operands[index] = operand;
    MdNode::tuple(operands)
}
