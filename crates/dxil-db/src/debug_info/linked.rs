//! The debug info of what is linked: the libraries' own nodes, under the calls that the link inlined.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use dxil_bitcode::{DebugCall, DebugField, DebugInfo, DebugLocation, DebugNode};
use dxil_ir::{Body, Builder, Constant, Dx, Function, Md, MdNode, Module, Name, Op, Origin, Type};
use dxil_link::debug_info::{FunctionDebug, Piece, Unit, calls, child, class, number};
use dxil_link::unmangled;
use rustc_hash::FxHashMap;

use super::nodes::{self, fields};
use super::watched;
use crate::Options;

/// The sources of the libraries that a link reaches.
#[derive(Default)]
pub(crate) struct Sources<'a> {
    units: Vec<&'a Unit>,
    files: Vec<(String, &'a str)>,
    /// By the library, for a path that an earlier one has with another text.
    renamed: FxHashMap<(usize, &'a str), String>,
}

impl<'a> Sources<'a> {
    pub fn new(functions: &'a [(Name, Arc<FunctionDebug>)]) -> Sources<'a> {
        let (mut sources, mut texts) = (Sources::default(), FxHashMap::default());
        for unit in functions.iter().map(|it| &*it.1.unit) {
            if sources.units.iter().any(|it| it.library == unit.library) {
                continue;
            }
            sources.units.push(unit);
            for (path, text) in &unit.sources {
                match texts.entry(path) {
                    Entry::Vacant(slot) => sources.files.push((path.clone(), slot.insert(text))),
                    Entry::Occupied(known) if *known.get() == text => {}
                    Entry::Occupied(_) => {
                        let new = format!("library{}/{path}", unit.library + 1);
                        sources.files.push((new.clone(), text));
                        sources.renamed.insert((unit.library, path), new);
                    }
                }
            }
        }
        sources
    }

    /// The path and the text of each, the entry's main file first.
    pub fn list(&self) -> Vec<(&str, &str)> {
        self.files.iter().map(|(path, text)| (&**path, *text)).collect()
    }
}

/// A node of one of the libraries.
type Original = (usize, MdNode);

struct Describer<'a> {
    graph: DebugInfo<'a>,
    sources: &'a Sources<'a>,
    functions: FxHashMap<&'a Name, &'a FunctionDebug>,
    unit: DebugNode,
    file: DebugNode,
    copies: FxHashMap<Original, DebugNode>,
    /// The copies that are yet to be defined.
    pending: Vec<(Original, DebugNode)>,
    /// Of the functions that are not only inlined, by their subprograms.
    addresses: FxHashMap<Original, Constant>,
    subprograms: Vec<DebugNode>,
}

/// A function's own code, or that of a call which the link inlined.
#[derive(Clone, Copy)]
struct Frame<'a> {
    debug: Option<&'a FunctionDebug>,
    /// It stands for code that has no location.
    call: Option<DebugLocation>,
    inlined_at: Option<DebugNode>,
}

/// The frames of one function.
struct Stack<'a> {
    start: DebugLocation,
    /// By [`Origin::frame`].
    frames: Vec<Frame<'a>>,
    /// The calls that a library had inlined already, in each frame.
    calls: FxHashMap<(usize, MdNode), DebugNode>,
    /// By the library, the name and the line.
    statics: FxHashMap<(usize, Option<Md>, Option<Md>), DebugNode>,
}

/// The bitcode of the watched module with its debug info.
pub(crate) fn describe(
    mut module: Module,
    functions: &[(Name, Arc<FunctionDebug>)],
    sources: &Sources<'_>,
    options: &Options,
) -> Vec<u8> {
    let (mut graph, files) = (DebugInfo::default(), sources.list());
    let main = files.first().map_or("linked", |it| it.0);
    let mut it = Describer {
        unit: graph.reserve(),
        file: graph.node("DIFile", fields!(filename: main, directory: "")),
        graph,
        sources,
        functions: functions.iter().map(|(name, it)| (name, &**it)).collect(),
        copies: FxHashMap::default(),
        pending: Vec::new(),
        addresses: FxHashMap::default(),
        subprograms: Vec::new(),
    };
    module.globals.push(watched::nothing());
    module.functions.iter_mut().for_each(|function| it.function(function));
    let lists = ["enums", "retainedTypes", "globals"].map(|name| (name, it.merged(name).into()));
    while let Some((original, copy)) = it.pending.pop() {
        it.define(&original, copy, &module);
    }
    let Describer { mut graph, unit, file, subprograms, .. } = it;
    let own = fields!(file: file, subprograms: graph.list(subprograms));
    nodes::define_unit(&mut graph, unit, own.into_iter().chain(lists), options);
    nodes::write(module, graph, &files, options)
}

impl<'a> Describer<'a> {
    fn function(&mut self, Function { signature, body }: &mut Function) {
        let own = self.functions.get(&signature.name).copied();
        let address = Constant::global(Type::typed_ptr(signature.ty, 0), signature.name.clone());
        let (scope, line) = match own {
            Some(FunctionDebug { unit, subprogram, .. }) => {
                self.addresses.entry((unit.library, subprogram.clone())).or_insert(address);
                (self.copy(unit.library, subprogram), number(subprogram.field("line")) as u32)
            }
            None => (self.bare_subprogram(&signature.name, address), 0),
        };
        let start = DebugLocation { line, column: 0, scope, inlined_at: None };
        let stack = &mut self.stack(body, own, start);
        let (mut locations, mut calls) = (Vec::new(), Vec::new());
        for (before, origin, number, value) in watched::take_watches(body) {
            let debug = stack.frames[origin.frame()].debug;
            if let Some(piece) = debug.and_then(|it| it.pieces.get(number as usize)) {
                let (variable, location) = self.variable(stack, origin.frame(), piece);
                let expression = nodes::expression(&mut self.graph, piece.bits);
                calls.push(DebugCall { before, value, variable, expression, location });
            }
        }
        locations.extend(body.insts().map(|it| self.location(stack, body[it].origin)));
        self.graph.add_function(body, locations, calls);
    }

    /// For a function of a library without debug info.
    fn bare_subprogram(&mut self, symbol: &str, address: Constant) -> DebugNode {
        let (types, file) = (self.graph.list([None::<DebugNode>]), self.file);
        let fields = fields!(
            scope: file, name: unmangled(symbol), file: file, isDefinition: true, function: address,
            r#type: self.graph.node("DISubroutineType", fields!(types: types)),
        );
        let node = self.graph.node("DISubprogram", fields);
        self.subprograms.push(node);
        node
    }

    fn stack(
        &mut self,
        body: &Body,
        own: Option<&'a FunctionDebug>,
        start: DebugLocation,
    ) -> Stack<'a> {
        let frames = vec![Frame { debug: own, call: None, inlined_at: None }];
        let mut stack =
            Stack { start, frames, calls: Default::default(), statics: Default::default() };
        for (name, origin) in body.inlined_calls() {
            let (debug, caller) = (self.functions.get(name).copied(), stack.frames[origin.frame()]);
            let call = self.location(&mut stack, *origin).unwrap_or(start);
            // An entry is shown in place of the wrapper that calls it.
            let inlined_at =
                match debug.map(|it| &it.subprogram) == caller.debug.map(|it| &it.subprogram) {
                    true => caller.inlined_at,
                    false => Some(nodes::call_node(&mut self.graph, call)),
                };
            stack.frames.push(Frame { debug, call: Some(call), inlined_at });
        }
        stack
    }

    fn location(&mut self, stack: &mut Stack<'a>, origin: Origin) -> Option<DebugLocation> {
        let Frame { debug, call, .. } = stack.frames[origin.frame()];
        let own = debug
            .zip(origin.ordinal())
            .and_then(|(it, at)| it.locations.get(at as usize)?.as_ref());
        own.map(|it| self.moved(stack, origin.frame(), it)).or(call)
    }

    /// A library's location, with the calls of the frame added to its own.
    fn moved(&mut self, stack: &mut Stack<'a>, frame: usize, original: &MdNode) -> DebugLocation {
        let Frame { debug, mut inlined_at, .. } = stack.frames[frame];
        let library = debug.expect("the location is its own").unit.library;
        let at = |this: &mut Self, it: &MdNode, inlined_at| DebugLocation {
            line: number(it.field("line")) as u32,
            column: number(it.field("column")).min(0xFFFF) as u32,
            scope: this.copy(library, &child(it, "scope").expect("the linker checks it")),
            inlined_at,
        };
        for call in Vec::from_iter(calls(original).skip(1)).into_iter().rev() {
            inlined_at = Some(*stack.calls.entry((frame, call.clone())).or_insert_with(|| {
                let location = at(self, &call, inlined_at);
                nodes::call_node(&mut self.graph, location)
            }));
        }
        at(self, original, inlined_at)
    }

    fn variable(
        &mut self,
        stack: &mut Stack<'a>,
        frame: usize,
        piece: &Piece,
    ) -> (DebugNode, DebugLocation) {
        let library = stack.frames[frame].debug.expect("the piece is its own").unit.library;
        let name = piece.variable.field("name");
        if !name.as_ref().and_then(Md::as_str).is_some_and(|it| it.starts_with("global.")) {
            return (
                self.copy(library, &piece.variable),
                self.moved(stack, frame, &piece.location),
            );
        }
        // Each function of the library has a variable for a static, and the outermost frame shows them as one.
        let start = stack.start;
        let make = || {
            let (node, scope) = (self.graph.reserve(), fields!(scope: start.scope));
            self.define_with(&(library, piece.variable.clone()), node, &scope);
            node
        };
        (
            *stack
                .statics
                .entry((library, name, piece.variable.field("line")))
                .or_insert_with(make),
            start,
        )
    }

    /// One of the lists that each compile unit has.
    fn merged(&mut self, name: &str) -> DebugNode {
        let mut items = Vec::new();
        for unit in &self.sources.units {
            for list in unit.compile_units.iter().filter_map(|it| child(it, name)) {
                items.extend(
                    list.operands().filter_map(|it| Some(self.copy(unit.library, it.as_node()?))),
                );
            }
        }
        self.graph.list(items)
    }

    fn copy(&mut self, library: usize, node: &MdNode) -> DebugNode {
        if class(node) == "DICompileUnit" {
            return self.unit;
        }
        *self.copies.entry((library, node.clone())).or_insert_with_key(|original| {
            let copy = self.graph.reserve();
            self.pending.push((original.clone(), copy));
            copy
        })
    }

    fn define(&mut self, original @ (library, node): &Original, copy: DebugNode, module: &Module) {
        let sources = self.sources;
        let replaced = match class(node) {
            "DISubprogram" => {
                let is_definition = node.field("isDefinition") == Some(Md::Word("true".into()));
                self.subprograms.extend(is_definition.then_some(copy));
                self.addresses.get(original).map(|it| fields!(function: it.clone()))
            }
            "DIGlobalVariable" => node.field("variable").and_then(|old| {
                let old = old.as_constant()?;
                let new = module.globals.iter().find(|it| Some(&it.name) == old.as_global())?;
                (old.ty == Type::typed_ptr(new.ty, new.address_space))
                    .then(|| fields!(variable: old.clone()))
            }),
            "DIFile" => node.field("filename").and_then(|old| {
                let old = old.as_str()?;
                let new = sources.renamed.iter().find(|it| *it.0 == (*library, old))?.1;
                Some(fields!(filename: &**new))
            }),
            _ => None,
        };
        self.define_with(original, copy, replaced.as_ref().map_or(&[], |it| it));
    }

    fn define_with(
        &mut self,
        (library, node): &Original,
        copy: DebugNode,
        replaced: &[(&str, DebugField<'_>)],
    ) {
        let operands = Vec::from_iter(node.operands());
        let (class, names) = node.specialized().map_or(("", &[][..]), |it| (it.0, it.1));
        let mut fields = Vec::new();
        for (at, operand) in operands.iter().enumerate() {
            let name = names.get(at).map_or("", |it| it);
            let is_text =
                matches!(name, "name" | "linkageName" | "filename" | "directory" | "identifier");
            let field = match operand {
                Md::Word(word) if matches!(name, "value" | "lowerBound") => {
                    word.parse::<i64>().ok().into()
                }
                Md::Word(word) => word.parse().unwrap_or(u64::from(word == "true")).into(),
                Md::Node(node) if !is_text => self.copy(*library, node).into(),
                // Any other constant is an address in the library.
                Md::Value(it) if !is_text && it.as_bits().is_some() => it.clone().into(),
                _ => operand.as_str().into(),
            };
            fields.push((name, field));
        }
        match class {
            "" => self.graph.define_list(copy, fields.into_iter().map(|it| it.1)),
            _ => self.graph.define(copy, class, fields.into_iter().chain(replaced.iter().cloned())),
        };
    }
}

/// Bitcode cannot hold the code of `lib_6_x`. This stands in for it, to be described: an instruction
/// for each of the module's, of the same origin. One for a watch is the value that is watched.
pub(crate) fn skeleton(module: &dxil_hlsl::Module) -> Module {
    let function = |(function, entry): &(Arc<Function>, Option<_>)| {
        // Only an entry finds the statics as they start.
        let params: &[_] = if entry.is_some() { &[] } else { &[Type::I32] };
        let ty = Type::function(Type::VOID, params);
        let mut made = Function::new(dxil_ir::Signature::new(function.name().clone(), ty));
        let (block, body) = (made.body.add_block(), &function.body);
        let mut b = Builder::new(&mut made.body, block);
        let zero = b.i32(0);
        for inst in body.insts() {
            b.origin = body[inst].origin;
            let own = b.binary(dxil_ir::BinOp::Add, zero, zero);
            if let (Op::Dx(Dx::Watch), &[number, _]) = (body[inst].op, &body[inst].args[..]) {
                let number = b.i32(body.as_u32(number).expect("the front end numbers them"));
                b.inst(Op::Dx(Dx::Watch), Type::VOID, &[number, own]);
            }
        }
        b.ret(None);
        made
    };
    Module { functions: module.functions.iter().map(function).collect(), ..Module::default() }
}
