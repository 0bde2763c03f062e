//! `-Zi`: a second copy of the program, with line tables and the sources.
//!
//! Positions stay out of the queries, so this is plain code that runs after them. Each instruction
//! knows its origin, and the front end knows where that is.

mod from_ir;
mod nodes;

use std::sync::Arc;

use dxil_container::{Part, PartName, Signing, read::Container, write};
use dxil_hlsl::Loc;
use dxil_ir::{Attachment, Function, Md, MdNode, Module, NamedMetadata, Place};
use dxil_spec::{ShaderModel, Target};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::nodes::Files;
use crate::{DebugInfo, Options};

pub(crate) use self::from_ir::IrPositions;

const MODULE_FLAGS: &str = "llvm.module.flags";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub path: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// Where a lowered module's code comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origins<P> {
    places: Vec<P>,
    /// For each function, an index into `places` for its name, and then for each instruction.
    functions: Vec<Vec<Option<u32>>>,
}

/// What it takes to add debug info to a program, wherever its source has moved since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Debuggable {
    /// Unlike the program's own, it has all names.
    #[serde(with = "serde_bytes")]
    bitcode: Vec<u8>,
    pub origins: Origins<Loc>,
}

pub(crate) struct Subject<'a> {
    pub module: Module,
    pub origins: Origins<Position>,
    /// The path and the text of each, the main file first.
    pub sources: Vec<(&'a str, &'a str)>,
}

pub(crate) fn origins<P: Clone + Eq + std::hash::Hash>(
    module: &Module,
    find: impl Fn(&Place) -> Option<P>,
) -> Origins<P> {
    let (mut places, mut indices) = (Vec::new(), FxHashMap::default());
    let mut index = |place: Place| {
        Some(*indices.entry(find(&place)?).or_insert_with_key(|found| {
            places.push(found.clone());
            places.len() as u32 - 1
        }))
    };
    let functions = module.functions.iter().map(|function| {
        let code = function.body.insts().map(|inst| function.place(inst));
        [Place::Symbol(function.name().clone())].into_iter().chain(code).map(&mut index).collect()
    });
    Origins { functions: functions.collect(), places }
}

impl<P> Origins<P> {
    pub fn map<Q>(&self, map: impl Fn(&P) -> Q) -> Origins<Q> {
        Origins { places: self.places.iter().map(map).collect(), functions: self.functions.clone() }
    }
}

impl Debuggable {
    /// Only one that `is_kept` can give its module back.
    pub fn new(module: &Module, find: impl Fn(&Place) -> Option<Loc>, is_kept: bool) -> Debuggable {
        let bitcode = if is_kept { dxil_bitcode::write_module(module) } else { Vec::new() };
        Debuggable { bitcode, origins: origins(module, find) }
    }

    pub fn module(&self) -> Module {
        dxil_bitcode::read_module(&self.bitcode).expect("this build wrote it")
    }
}

pub(crate) fn has_program(container: &[u8]) -> bool {
    Container::parse(container).is_ok_and(|it| it.part(PartName::PROGRAM).is_some())
}

/// The container with the parts `ILDB` and `ILDN` added.
pub(crate) fn add(container: &[u8], subject: Subject, options: &Options) -> Vec<u8> {
    let parsed = Container::parse(container).expect("the queries write whole containers");
    let program =
        parsed.program(PartName::PROGRAM).ok().flatten().expect("the caller has seen to it");
    let wanted = options.debug_info.as_ref().expect("the caller has seen to it");
    let Subject { mut module, origins, sources } = subject;
    let mut files = Files::new(sources.first().map_or("", |(path, _)| path));
    let describe = |(function, indices): (_, &Vec<_>)| {
        add_line_table(function, indices, &origins.places, &mut files)
    };
    let subprograms =
        module.functions.iter_mut().zip(&origins.functions).filter_map(describe).collect();
    let unit = nodes::compile_unit(files.main(), subprograms, !options.disable_optimizations);
    add_named(&mut module, "llvm.dbg.cu", vec![unit]);
    add_named(&mut module, MODULE_FLAGS, nodes::version_flags());
    add_sources(&mut module, &sources, options, wanted);

    let (major, minor) = program.shader_model;
    let model = ShaderModel::new(major, minor).expect("this build wrote it");
    let target = Target { stage: program.stage, model };
    let by_hash = || format!("{}.pdb", write::ShaderHash::of(program.bitcode, false).hex());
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
    indices: &[Option<u32>],
    positions: &[Position],
    files: &mut Files,
) -> Option<MdNode> {
    let start = positions[indices[0]? as usize].clone();
    let subprogram = nodes::subprogram(&function.signature, files.get(&start.path), start.line);
    // Inlined code may come from another file, which a scope within the function then names.
    let mut scopes = FxHashMap::from_iter([(start.path, subprogram.clone())]);
    let mut locations = FxHashMap::default();
    for (inst, index) in function.body.insts().collect::<Vec<_>>().into_iter().zip(&indices[1..]) {
        let Some(position) = index.map(|it| &positions[it as usize]) else { continue };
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
    sources: &[(&str, &str)],
    options: &Options,
    wanted: &DebugInfo,
) {
    let strings = |texts: &[&str]| MdNode::tuple(texts.iter().map(|text| Md::string(text)));
    let Some((main, _)) = sources.first() else { return };
    let defines: Vec<_> =
        options.hlsl.defines.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let contents = sources.iter().map(|(path, text)| strings(&[path, text])).collect();
    add_named(module, "dx.source.contents", contents);
    add_named(
        module,
        "dx.source.defines",
        vec![strings(&Vec::from_iter(defines.iter().map(String::as_str)))],
    );
    add_named(module, "dx.source.mainFileName", vec![strings(&[main])]);
    add_named(
        module,
        "dx.source.args",
        vec![strings(&Vec::from_iter(wanted.arguments.iter().map(String::as_str)))],
    );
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
