//! From a library's DXIL back to the back end's input.

mod code;
mod entries;
mod handles;
mod types;

use std::sync::Arc;

use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_ir::{Global, Md, MdNode};
use dxil_reflect::members;
use dxil_reflect::metadata::{Metadata, named};
use dxil_spec::reflection::ResourceTable;
use dxil_spec::{ShaderFlags, Stage, Subobject, SubobjectField};
use rustc_hash::FxHashMap;

pub use self::code::use_old_buffer_ops;
use self::handles::Bindings;
use crate::library::{self, Definition, Library};
use crate::{Result, error};

pub fn library(container: &Container<'_>) -> Result<Library> {
    let program = container.program(PartName::PROGRAM).map_err(error)?;
    let program = program.filter(|it| it.stage == Stage::Library);
    let module =
        dxil_bitcode::read_module(program.ok_or_else(|| error("it is no library"))?.bitcode);
    let module = module.map_err(error)?;
    let metadata = Metadata::read(&module).map_err(error)?;
    let mut declared = members::of_resources(container, &metadata).map_err(error)?;
    let bindings = Bindings::new(&metadata, &mut declared)?;

    let (types, records) = (types::Types::default(), metadata.entries.iter());
    let records: FxHashMap<_, _> =
        records.filter_map(|it| Some((it.function.as_ref()?, it))).collect();
    let definition = |function: &dxil_ir::Function| {
        let mut definition = match code::function(function, &bindings, &types) {
            Ok(raised) => Definition::new(raised),
            Err(problem) => {
                let signature = code::signature(&function.signature, &types);
                Definition {
                    problem: Some(problem),
                    ..Definition::new(code::unreachable(signature))
                }
            }
        };
        if let Some(record) = records.get(function.name()) {
            definition.entry = Some(Arc::new(entries::entry(record)?));
            definition.root_signature = entries::root_signature(record)?;
        }
        Ok(definition)
    };
    let global = |it: &Global| Global {
        ty: types.get(it.ty),
        initializer: it.initializer.as_ref().map(|it| types.constant(it)),
        ..it.clone()
    };
    let variables = module.globals.iter().filter(|it| !bindings.has(&it.name)).map(global);
    let runtime_data = container.runtime_data().map_err(error)?.unwrap_or_default();
    Ok(Library {
        functions: module.functions.iter().map(definition).collect::<Result<_>>()?,
        globals: variables.chain(bindings.names()).map(Arc::new).collect(),
        table: ResourceTable {
            resources: declared.into_iter().map(|it| it.0).collect(),
            reserved: Vec::new(),
        },
        subobjects: runtime_data.subobjects.iter().map(subobject).collect(),
        payloads: named(&module, library::PAYLOADS).first().cloned(),
        has_native_16: metadata.flags().contains(ShaderFlags::NATIVE_LOW_PRECISION),
        has_minimum_16: metadata.flags().contains(ShaderFlags::LOW_PRECISION),
        ..Library::default()
    })
}

fn subobject(subobject: &Subobject) -> MdNode {
    let (number, fields) = subobject.kind.write();
    let fields = fields.into_iter().map(|field| match field {
        SubobjectField::Number(number) => Md::i32(number),
        SubobjectField::Name(name) => Md::string(name),
        SubobjectField::Names(names) => Md::tuple(names.iter().map(|it| Md::string(it))),
        SubobjectField::RootSignature(it) => Md::Node(dxil_hlsl::root_signature_node(it, Md::Null)),
    });
    MdNode::tuple([Md::string(&subobject.name), Md::i32(number)].into_iter().chain(fields))
}
