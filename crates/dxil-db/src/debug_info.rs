//! `-Zi`: a second copy of the program, with line tables and the sources.
//!
//! Positions stay out of the queries, so this is plain code that runs after them. Each instruction
//! knows its origin, and the front end knows where that is.

mod from_ir;
mod nodes;

use std::sync::Arc;

use dxil_container::{Part, PartName, Signing, read::Container, write};
use dxil_ir::{Attachment, Function, Md, MdNode, Module, NamedMetadata, Place};
use rustc_hash::FxHashMap;

use self::nodes::Files;
use crate::{
    DebugInfo, Options,
    database::Db,
    queries::{
        bytes::{bitcode, whole_module},
        setup::Surroundings,
    },
};

pub(crate) use self::from_ir::IrPositions;

const MODULE_FLAGS: &str = "llvm.module.flags";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub path: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// What a front end knows of where a module came from.
pub(crate) trait Positions {
    fn position(&self, place: &Place) -> Option<Position>;
    /// The path and the text of each, the main file first.
    fn sources(&self) -> Vec<(String, String)>;
}

/// The container with the parts `ILDB` and `ILDN` added.
pub(crate) fn add(
    db: &dyn Db,
    container: &[u8],
    positions: &dyn Positions,
    options: &Options,
    wanted: &DebugInfo,
) -> Vec<u8> {
    let parsed = Container::parse(container).expect("the queries write whole containers");
    if parsed.part(PartName::PROGRAM).is_none() {
        return container.to_vec();
    }
    let (mut module, sources) = (whole_module(db), positions.sources());
    let mut files = Files::new(sources.first().map_or("", |(path, _)| path));
    let describe = |function| add_line_table(function, positions, &mut files);
    let subprograms = module.functions.iter_mut().filter_map(describe).collect();
    let unit = nodes::compile_unit(files.main(), subprograms, !options.disable_optimizations);
    add_named(&mut module, "llvm.dbg.cu", vec![unit]);
    add_named(&mut module, MODULE_FLAGS, nodes::version_flags());
    add_sources(&mut module, &sources, options, wanted);

    let target = Surroundings::new(db).config().target;
    let by_hash = || format!("{}.pdb", write::ShaderHash::of(bitcode(db), false).hex());
    let mut parts = vec![
        write::debug_program(target, &dxil_bitcode::write_module(&module)),
        write::debug_name(&wanted.name.clone().unwrap_or_else(by_hash)),
    ];
    parts.extend(parsed.parts().iter().map(|&(name, data)| Part { name, data: data.to_vec() }));
    let is_signed = parsed.digest().iter().any(|&byte| byte != 0);
    dxil_container::assemble(&parts, if is_signed { Signing::Signed } else { Signing::Unsigned })
}

/// Gives each instruction its location, and returns the function's description.
fn add_line_table(
    function: &mut Function,
    positions: &dyn Positions,
    files: &mut Files,
) -> Option<MdNode> {
    let start = positions.position(&Place::Symbol(function.name().clone()))?;
    let subprogram = nodes::subprogram(&function.signature, files.get(&start.path), start.line);
    // Inlined code may come from another file, which a scope within the function then names.
    let mut scopes = FxHashMap::from_iter([(start.path, subprogram.clone())]);
    let mut locations = FxHashMap::default();
    for inst in function.body.insts().collect::<Vec<_>>() {
        let Some(position) = positions.position(&function.place(inst)) else { continue };
        let node =
            locations.entry(position).or_insert_with_key(|Position { path, line, column }| {
                let in_file = || nodes::scope_in_file(subprogram.clone(), files.get(path));
                nodes::location(
                    *line,
                    *column,
                    scopes.entry(path.clone()).or_insert_with(in_file).clone(),
                )
            });
        function.body[inst].attachments.push(Attachment { kind: "dbg".into(), node: node.clone() });
    }
    Some(subprogram)
}

/// The metadata from which DXC's library, and so PIX, reads sources and options.
fn add_sources(
    module: &mut Module,
    sources: &[(String, String)],
    options: &Options,
    wanted: &DebugInfo,
) {
    let strings = |texts: &[&String]| MdNode::tuple(texts.iter().map(|text| Md::string(text)));
    let Some((main, _)) = sources.first() else { return };
    let defines: Vec<_> =
        options.hlsl.defines.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let contents = sources.iter().map(|(path, text)| strings(&[path, text])).collect();
    add_named(module, "dx.source.contents", contents);
    add_named(module, "dx.source.defines", vec![strings(&Vec::from_iter(&defines))]);
    add_named(module, "dx.source.mainFileName", vec![strings(&[main])]);
    add_named(module, "dx.source.args", vec![strings(&Vec::from_iter(&wanted.arguments))]);
}

/// A module flag replaces an older one of its name.
fn add_named(module: &mut Module, name: &str, nodes: Vec<MdNode>) {
    match module.named_metadata.iter_mut().find(|it| it.name == name) {
        Some(named) => {
            named.nodes.retain(|old| nodes.iter().all(|new| new.operand(1) != old.operand(1)));
            named.nodes.extend(nodes);
        }
        None => module.named_metadata.push(NamedMetadata { name: name.into(), nodes }),
    }
}
