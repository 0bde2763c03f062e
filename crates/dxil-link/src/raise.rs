//! From a library's DXIL back to the back end's input.

mod code;
mod entries;
mod handles;
mod types;

use std::sync::Arc;

use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_ir::interface::{rays, root_signature};
use dxil_ir::{Global, Md};
use dxil_reflect::members;
use dxil_reflect::metadata::Metadata;
use dxil_spec::reflection::ResourceTable;
use dxil_spec::{ShaderFlags, Stage};
use rustc_hash::FxHashMap;

pub use self::code::use_old_buffer_ops;
use self::handles::Bindings;
use crate::debug_info::{self, Unit};
use crate::library::{Definition, Library};
use crate::{Result, error};

/// With the library's `index`, it reads the debug program if there is one.
pub fn library(container: &Container<'_>, index: Option<usize>) -> Result<Library> {
    let index = index.filter(|_| container.part(PartName::DEBUG_PROGRAM).is_some());
    let part = if index.is_some() { PartName::DEBUG_PROGRAM } else { PartName::PROGRAM };
    let program = container.program(part).map_err(error)?.filter(|it| it.stage == Stage::Library);
    let bitcode = program.ok_or_else(|| error("it is no library"))?.bitcode;
    let mut module = dxil_bitcode::read_module(bitcode).map_err(error)?;
    let unit = index.map(|index| Unit::read(&module, index, bitcode.len()));
    let watch = |it: &mut dxil_ir::Function| debug_info::of_dxil(&mut it.body, unit.as_ref()?);
    let debug_info = Vec::from_iter(module.functions.iter_mut().map(watch));
    let metadata = Metadata::read(&module).map_err(error)?;
    let mut declared = members::of_resources(container, &metadata).map_err(error)?;
    let bindings = Bindings::new(&metadata, &mut declared)?;

    let (types, records) = (types::Types::default(), metadata.entries.iter());
    let records: FxHashMap<_, _> =
        records.filter_map(|it| Some((it.function.as_ref()?, it))).collect();
    let definition = |(function, debug_info): (&dxil_ir::Function, _)| {
        let mut definition = match code::function(function, &bindings, &types) {
            Ok(raised) => Definition { debug_info, ..Definition::new(raised) },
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
    let subobject = |it| rays::write_subobject(it, |it| Some(root_signature::write(it, Md::Null)));
    let runtime_data = container.runtime_data().map_err(error)?.unwrap_or_default();
    Ok(Library {
        functions: module
            .functions
            .iter()
            .zip(debug_info)
            .map(definition)
            .collect::<Result<_>>()?,
        globals: variables.chain(bindings.names()).map(Arc::new).collect(),
        table: ResourceTable {
            resources: declared.into_iter().map(|it| it.0).collect(),
            reserved: Vec::new(),
        },
        subobjects: runtime_data.subobjects.iter().filter_map(subobject).collect(),
        payloads: module.nodes(rays::PAYLOADS).first().cloned(),
        has_native_16: metadata.flags().contains(ShaderFlags::NATIVE_LOW_PRECISION),
        has_minimum_16: metadata.flags().contains(ShaderFlags::LOW_PRECISION),
        ..Library::default()
    })
}
