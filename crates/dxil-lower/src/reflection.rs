//! The module in the STAT part, from which Direct3D's reflection reads the members of buffers.
//!
//! It is the program's metadata with empty functions. Each buffer that the front end describes in
//! [`METADATA`] gets a struct of its real members as its type, and `!dx.typeAnnotations` names them.

mod annotations;
mod reads;

use annotations::Annotations;
use dxil_ir::{Builder, Constant, Function, Md, MdNode, Module, NamedMetadata, Signature, Type};
use dxil_spec::{Binding, ResourceKind, ShaderFlags};
pub use reads::Reads;
use rustc_hash::FxHashMap;

use crate::{Program, Summary};

/// An extension of LLVM's IR. Offsets count from the enclosing struct, in that buffer's packing.
///
/// ```text
/// !dx.ext.layouts = !{ !{!"resource name", MEMBERS}, ... }
/// MEMBERS = !{ !{!"name", i32 offset, !{i32 array dimension, ...}, TYPE}, ... }
/// TYPE    = !{i32 element type, i32 rows, i32 columns, i32 shape} | !{!"name", i32 size, MEMBERS}
/// ```
///
/// A shape is scalar 0, vector 1, row-major 2 or column-major 3.
pub const METADATA: &str = "dx.ext.layouts";

const RESOURCE_TYPE: usize = 1;
const RESOURCE_NAME: usize = 2;
const ENTRY_RESOURCES: usize = 3;

/// `functions` are the program's definitions. A buffer whose layout is missing or malformed shows no members.
pub fn module(
    program: &Program,
    functions: &[&Summary],
    kept: &[NamedMetadata],
    layouts: &NamedMetadata,
) -> Module {
    let mut module = Module {
        globals: Vec::new(),
        declarations: Vec::new(),
        functions: functions.iter().map(|it| empty_function(&it.symbol)).collect(),
        ..program.module(kept)
    };

    let mut annotations =
        Annotations::new(program.flags().contains(ShaderFlags::NATIVE_LOW_PRECISION));
    let types = buffer_types(program, functions, layouts, &mut annotations);
    let resources = module.named_metadata("dx.resources").map(|it| retyped(&it.nodes[0], &types));
    for NamedMetadata { name, nodes } in &mut module.named_metadata {
        match (name.as_str(), &resources) {
            ("dx.resources", Some(resources)) => nodes[0] = resources.clone(),
            ("dx.entryPoints", Some(resources)) => {
                nodes[0] = with_operand(&nodes[0], ENTRY_RESOURCES, Md::Node(resources.clone()));
            }
            // For an old validator version, reflection would look in the bodies for what is used.
            ("dx.valver", _) => nodes[0] = MdNode::tuple([Md::i32(0), Md::i32(0)]),
            _ => {}
        }
    }
    module.named_metadata.extend(annotations.finish());
    module
}

fn empty_function(name: &str) -> Function {
    let mut function = Function::new(Signature::new(name.into(), Type::function(Type::VOID, &[])));
    let block = function.body.add_block();
    Builder::new(&mut function.body, block).ret(None);
    function.body.compact();
    function
}

/// What each described resource's metadata points to, by the resource's name.
fn buffer_types<'a>(
    program: &'a Program,
    functions: &[&Summary],
    layouts: &NamedMetadata,
    annotations: &mut Annotations,
) -> FxHashMap<&'a str, Type> {
    let by_name =
        |layout: &MdNode| Some((layout.operand(0)?, layout.operand(1)?.as_node()?.clone()));
    let layouts: FxHashMap<Md, MdNode> = layouts.nodes.iter().filter_map(by_name).collect();
    let mut reads = FxHashMap::<&str, Reads>::default();
    for (name, own) in functions.iter().flat_map(|it| &it.uses.constants) {
        reads.entry(name).or_default().merge(own);
    }
    // A struct has one annotation, and only constant buffers take their offsets from it.
    let mut resources: Vec<_> = program.resources().iter().collect();
    resources.sort_by_key(|it| it.ty.kind == ResourceKind::StructuredBuffer);
    let typed = resources.into_iter().filter_map(|resource| {
        let members = layouts.get(&Md::string(&resource.name))?;
        let buffer = annotations.buffer(resource, members, reads.get(resource.name.as_str()))?;
        let ty = match resource.binding.size {
            1 => buffer,
            Binding::UNBOUNDED => Type::array(buffer, 0),
            count => Type::array(buffer, count.into()),
        };
        Some((resource.name.as_str(), ty))
    });
    typed.collect()
}

fn retyped(lists: &MdNode, types: &FxHashMap<&str, Type>) -> MdNode {
    let retype = |resource: &MdNode| {
        // A library's resources point to globals, which this module leaves out.
        let Md::Value(pointer) = resource.operand(RESOURCE_TYPE)? else { return None };
        let described = types.get(resource.operand(RESOURCE_NAME)?.as_str()?);
        let ty = described.map_or(pointer.ty, |&ty| Type::typed_ptr(ty, 0));
        let pointer = Md::Value(Constant::undef(ty));
        Some(Md::Node(with_operand(resource, RESOURCE_TYPE, pointer)))
    };
    MdNode::tuple(lists.operands().map(|list| match list.as_node() {
        Some(list) => {
            Md::tuple(list.operands().map(|it| it.as_node().and_then(retype).unwrap_or(it)))
        }
        None => Md::Null,
    }))
}

fn with_operand(node: &MdNode, index: usize, operand: Md) -> MdNode {
    let mut operands: Vec<Md> = node.operands().collect();
    operands[index] = operand;
    MdNode::tuple(operands)
}
