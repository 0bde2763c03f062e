//! The nodes of LLVM 3.7's debug info that a line table needs. Fields left out are zero or null.

use std::sync::Arc;

use dxil_ir::{Constant, Md, MdGraphBuilder, MdNode, MdSlot, Signature, Type};
use rustc_hash::FxHashMap;

const DW_LANG_C_PLUS_PLUS: u32 = 4;
const FULL_DEBUG: u32 = 1;
const FLAG_WARNS: u32 = 2;

/// One node for each path.
pub(super) struct Files {
    main: Arc<str>,
    nodes: FxHashMap<Arc<str>, MdNode>,
}

impl Files {
    pub fn new(main: &str) -> Files {
        Files { main: main.into(), nodes: FxHashMap::default() }
    }

    pub fn main(&mut self) -> MdNode {
        self.get(&self.main.clone())
    }

    pub fn get(&mut self, path: &Arc<str>) -> MdNode {
        let file =
            || node("DIFile", [("filename", Md::string(path)), ("directory", Md::string(""))]);
        self.nodes.entry(path.clone()).or_insert_with(file).clone()
    }
}

pub(super) fn compile_unit(file: MdNode, subprograms: Vec<MdNode>, is_optimized: bool) -> MdNode {
    let fields = [
        ("language", number(DW_LANG_C_PLUS_PLUS)),
        ("file", Md::Node(file)),
        ("producer", Md::string(concat!("dxil-incr ", env!("CARGO_PKG_VERSION")))),
        ("isOptimized", number(is_optimized.into())),
        ("emissionKind", number(FULL_DEBUG)),
        ("subprograms", Md::tuple(subprograms.into_iter().map(Md::Node))),
    ];
    node("DICompileUnit", fields)
}

pub(super) fn subprogram(signature: &Signature, file: MdNode, line: u32) -> MdNode {
    let address = Constant::global(Type::typed_ptr(signature.ty, 0), signature.name.clone());
    let name = signature.name.strip_prefix("\u{1}?").and_then(|mangled| mangled.split('@').next());
    let fields = [
        ("scope", Md::Node(file.clone())),
        ("name", Md::string(name.unwrap_or(&signature.name))),
        ("linkageName", name.map_or(Md::Null, |_| Md::string(&signature.name))),
        ("file", Md::Node(file)),
        ("line", number(line)),
        ("type", Md::Node(node("DISubroutineType", [("types", Md::tuple([Md::Null]))]))),
        ("isDefinition", number(1)),
        ("scopeLine", number(line)),
        ("function", Md::Value(address)),
    ];
    node("DISubprogram", fields)
}

pub(super) fn scope_in_file(scope: MdNode, file: MdNode) -> MdNode {
    node("DILexicalBlockFile", [("scope", Md::Node(scope)), ("file", Md::Node(file))])
}

pub(super) fn location(line: u32, column: u32, scope: MdNode) -> MdNode {
    node(
        "DILocation",
        [("line", number(line)), ("column", number(column)), ("scope", Md::Node(scope))],
    )
}

/// Without these, a reader drops the debug info.
pub(super) fn version_flags() -> Vec<MdNode> {
    let flag =
        |(name, value)| MdNode::tuple([Md::i32(FLAG_WARNS), Md::string(name), Md::i32(value)]);
    [("Dwarf Version", 4), ("Debug Info Version", 3)].map(flag).into()
}

fn number(value: u32) -> Md {
    Md::Word(value.to_string().into())
}

fn node<const N: usize>(class: &str, fields: [(&str, Md); N]) -> MdNode {
    let mut graph = MdGraphBuilder::default();
    let id = graph.reserve();
    let (names, slots) =
        fields.into_iter().map(|(name, value)| (name.into(), MdSlot::Md(value))).unzip();
    graph.define(id, class == "DICompileUnit", slots);
    graph.specialize(id, class.into(), names);
    graph.finish()(id)
}
