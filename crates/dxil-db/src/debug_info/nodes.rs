//! LLVM 3.7's debug info for a lowered module, in the forms that PIX and RenderDoc know from DXC.

use std::sync::Arc;

use dxil_bitcode::{DebugCall, DebugField, DebugInfo, DebugLocation, DebugNode};
use dxil_hlsl::Loc;
use dxil_hlsl::symbols::{Scope, Symbols, Variable, VariableKind};
use dxil_ir::interface::settings::FLAGS;
use dxil_ir::{Constant, Function, Global, Md, MdNode, Module, Name, NamedMetadata, Type};
use dxil_link::debug_info::is_stop;
use rustc_hash::FxHashMap;

use super::Position;
use super::sites::{Assignment, FunctionSites, Shown, Sites};
use super::types::{Types, shown_name};
use crate::Options;

const C_PLUS_PLUS: u32 = 4;
const FULL_DEBUG: u32 = 1;
const PROTOTYPED: u32 = 256;
const AUTO_VARIABLE: u32 = 0x100;
const ARGUMENT: u32 = 0x101;
const BIT_PIECE: u64 = 0x9d;

/// `fields!(name: value, ...)`, where a value is a number, a text or a node.
macro_rules! fields {
    ($($name:ident: $value:expr),* $(,)?) => {
        [$((
            const { $crate::debug_info::nodes::field_name(stringify!($name)) },
            dxil_bitcode::DebugField::from($value),
        )),*]
    };
}
pub(super) use fields;

pub(super) const fn field_name(identifier: &str) -> &str {
    if let [b'r', b'#', ..] = identifier.as_bytes() { identifier.split_at(2).1 } else { identifier }
}

/// What there is to say of a module.
pub(crate) struct Subject<'a, P> {
    pub sites: &'a Sites<P>,
    /// Finds a site's place.
    pub locate: &'a dyn Fn(&P) -> Option<Position>,
    pub symbols: &'a Symbols,
    /// Finds a symbol's.
    pub position: &'a dyn Fn(Loc) -> Option<Position>,
    pub main_file: &'a str,
    /// The path and the text of each, the main file first.
    pub sources: &'a [(&'a str, &'a str)],
}

struct Describer<'a, P> {
    subject: Subject<'a, P>,
    graph: DebugInfo<'a>,
    types: Types<'a>,
    main: Position,
    files: FxHashMap<Arc<str>, DebugNode>,
    /// The functions that are not only inlined, by their scopes.
    addresses: FxHashMap<u32, (Name, Type)>,
    /// Each with the file that it begins in.
    scopes: FxHashMap<u32, (DebugNode, Arc<str>)>,
    subprograms: Vec<DebugNode>,
    /// For each site, its location, and the node that this is if it is of a call.
    locations: Vec<Option<(DebugLocation, Option<DebugNode>)>>,
    /// By the variable, and the scope that it is shown in.
    variables: FxHashMap<(u32, u32), DebugNode>,
    /// By the type and the leaf.
    pieces: FxHashMap<(u32, u32), DebugNode>,
    expressions: FxHashMap<Option<(u64, u64)>, DebugNode>,
}

/// The bitcode of the module with its debug info.
pub(crate) fn describe<P>(
    mut module: Module,
    subject: Subject<'_, P>,
    options: &Options,
) -> Vec<u8> {
    let (sites, mut graph) = (subject.sites, DebugInfo::default());
    let address = |(it, own): (&Function, &FunctionSites)| {
        Some((sites.list[own.start? as usize].scope?, (it.name().clone(), it.signature.ty)))
    };
    let file = graph.node("DIFile", fields!(filename: subject.main_file, directory: ""));
    let mut it = Describer {
        graph,
        types: Types::new(subject.symbols, file),
        main: Position { path: subject.main_file.into(), line: 0, column: 0 },
        files: FxHashMap::default(),
        addresses: module.functions.iter().zip(&sites.functions).filter_map(address).collect(),
        scopes: FxHashMap::default(),
        subprograms: Vec::new(),
        locations: vec![None; sites.list.len()],
        variables: FxHashMap::default(),
        pieces: FxHashMap::default(),
        expressions: FxHashMap::default(),
        subject,
    };
    module
        .functions
        .iter_mut()
        .zip(&sites.functions)
        .for_each(|(function, own)| it.function(function, own));
    it.unit(&module.globals, options);
    write(module, it.graph, it.subject.sources, options)
}

/// The bitcode. The `sources` have their paths, and the main file comes first.
pub(super) fn write<'a>(
    mut module: Module,
    mut graph: DebugInfo<'a>,
    sources: &[(&'a str, &'a str)],
    options: &Options,
) -> Vec<u8> {
    add_sources(&mut graph, sources, options);
    module.named_metadata.retain(|it| !it.name.starts_with("dx.source."));
    add_flags(&mut module);
    dxil_bitcode::write_debug_module(&module, &graph)
}

pub(super) fn define_unit<'f>(
    graph: &mut DebugInfo<'_>,
    unit: DebugNode,
    own: impl IntoIterator<Item = (&'f str, DebugField<'f>)>,
    options: &Options,
) {
    let fields = fields!(
        language: C_PLUS_PLUS, producer: concat!("dxil-incr ", env!("CARGO_PKG_VERSION")),
        isOptimized: !options.disable_optimizations, emissionKind: FULL_DEBUG,
    );
    graph.define(unit, "DICompileUnit", own.into_iter().chain(fields));
    graph.add_named("llvm.dbg.cu", vec![unit]);
}

/// What an `inlinedAt` refers to.
pub(super) fn call_node(graph: &mut DebugInfo<'_>, it: DebugLocation) -> DebugNode {
    let fields =
        fields!(line: it.line, column: it.column, scope: it.scope, inlinedAt: it.inlined_at);
    graph.node("DILocation", fields)
}

/// A piece is a first bit and a count.
pub(super) fn expression(graph: &mut DebugInfo<'_>, piece: Option<(u64, u64)>) -> DebugNode {
    let operands = piece.into_iter().flat_map(|(offset, size)| [BIT_PIECE, offset, size]);
    graph.node("DIExpression", operands.map(|it| ("", it.into())))
}

/// Without these, a reader drops the debug info.
fn add_flags(module: &mut Module) {
    const WARNS: u32 = 2;
    let flag = |(name, value)| MdNode::tuple([Md::i32(WARNS), Md::string(name), Md::i32(value)]);
    let own = [("Dwarf Version", 4), ("Debug Info Version", 3)].map(flag);
    let old = module.named_metadata.extract_if(.., |it| it.name == FLAGS).flat_map(|it| it.nodes);
    let mut nodes =
        Vec::from_iter(old.filter(|old| own.iter().all(|it| it.operand(1) != old.operand(1))));
    nodes.extend(own);
    module.named_metadata.push(NamedMetadata { name: FLAGS.into(), nodes });
}

/// The metadata from which DXC's library, and so PIX, reads sources and options.
fn add_sources<'a>(graph: &mut DebugInfo<'a>, sources: &[(&'a str, &'a str)], options: &Options) {
    let Some(&(main, _)) = sources.first() else { return };
    let contents = sources.iter().map(|&(path, text)| graph.texts([path, text])).collect();
    graph.add_named("dx.source.contents", contents);
    let defines =
        Vec::from_iter(options.hlsl.defines.iter().map(|(name, value)| format!("{name}={value}")));
    let arguments = options.debug_info.as_ref().map_or(&[][..], |it| &it.arguments);
    let lists = [
        ("dx.source.defines", &defines[..]),
        ("dx.source.mainFileName", &[main.into()]),
        ("dx.source.args", arguments),
    ];
    for (name, words) in lists {
        let list = graph.list(words.iter().map(String::as_str));
        graph.add_named(name, vec![list]);
    }
}

impl<'a, P> Describer<'a, P> {
    fn function(&mut self, Function { signature, body }: &mut Function, own: &FunctionSites) {
        let Some(start) = own.start.map(|it| &self.subject.sites.list[it as usize]) else {
            return self.graph.add_function(body, vec![None; own.code.len()], Vec::new());
        };
        let outermost = match start.scope {
            Some(scope) => self.scope(scope),
            None => {
                let (name, types) = (&signature.name, self.graph.list([None::<DebugNode>]));
                let shown = dxil_spec::unmangled(name).unwrap_or(name);
                self.subprogram(
                    shown,
                    (self.subject.locate)(&start.at),
                    types,
                    Some((name.clone(), signature.ty)),
                )
            }
        };
        let values = Vec::from_iter(body.params().chain(body.insts()));
        let (mut locations, mut calls) =
            (Vec::with_capacity(own.code.len()), Vec::with_capacity(own.assignments.len()));
        let (mut sites, mut assignments) =
            ((0..).zip(&own.code), own.assignments.iter().peekable());
        for block in body.layout.clone() {
            let (mut insts, mut last_line) = (std::mem::take(&mut body[block].insts), None);
            insts.retain(|&inst| {
                let (position, site) = sites.next().expect("each instruction has an entry");
                while let Some(it) = assignments.next_if(|it| it.before == position) {
                    let ty = || {
                        self.subject.symbols.leaf_type(
                            self.subject.symbols.variables[it.variable as usize].ty,
                            it.leaf,
                        )
                    };
                    let value = match it.value {
                        Shown::Value(number) => Some(values[number as usize]),
                        Shown::Bits(bits) => {
                            ty().map(|ty| body.add_constant(Constant::from_bits(ty, bits.into())))
                        }
                        Shown::Nothing => ty().map(|ty| body.add_constant(Constant::undef(ty))),
                    };
                    calls.extend(
                        value.map(|value| self.call(it, value, locations.len() as u32, &outermost)),
                    );
                }
                let location = site.map(|site| self.location(site, &outermost));
                let line = location.map(|it| (it.line, it.scope, it.inlined_at));
                // One stop for a line will do.
                let is_kept =
                    std::mem::replace(&mut last_line, line) != line || !is_stop(body, inst);
                locations.extend(is_kept.then_some(location));
                is_kept
            });
            body[block].insts = insts;
        }
        self.graph.add_function(body, locations, calls);
    }

    fn call(
        &mut self,
        it: &Assignment,
        value: dxil_ir::Value,
        before: u32,
        outermost: &(DebugNode, Arc<str>),
    ) -> DebugCall {
        let scope = self.subject.sites.list[it.site as usize].scope.expect("an assignment has one");
        DebugCall {
            before,
            value,
            variable: self.variable(it.variable, scope),
            expression: self.piece(it.variable, it.leaf),
            location: self.location(it.site, outermost),
        }
    }

    fn file(&mut self, path: &Arc<str>) -> DebugNode {
        let file = || self.graph.node("DIFile", fields!(filename: &**path, directory: ""));
        *self.files.entry(path.clone()).or_insert_with(file)
    }

    /// The file and the line.
    fn place(&mut self, at: Option<Position>) -> (DebugNode, Position) {
        let at = at.unwrap_or_else(|| self.main.clone());
        (self.file(&at.path), at)
    }

    fn location(&mut self, site: u32, outermost: &(DebugNode, Arc<str>)) -> DebugLocation {
        if let Some((known, _)) = self.locations[site as usize] {
            return known;
        }
        let sites = &self.subject.sites.list;
        let calls = std::iter::successors(Some(site), |&it| sites[it as usize].caller);
        let unknown = Vec::from_iter(calls.take_while(|&it| self.locations[it as usize].is_none()));
        for number in unknown.into_iter().rev() {
            let site = &sites[number as usize];
            let (mut scope, path) =
                site.scope.map_or_else(|| outermost.clone(), |it| self.scope(it));
            let at = (self.subject.locate)(&site.at);
            if let Some(at) = at.as_ref().filter(|it| it.path != path) {
                let file = self.file(&at.path);
                scope = self.graph.node("DILexicalBlockFile", fields!(scope: scope, file: file));
            }
            // The column has 16 bits, and 0 stands for any other.
            let (line, column) =
                at.map_or((0, 0), |it| (it.line, if it.column > 0xFFFF { 0 } else { it.column }));
            let inlined_at = site.caller.map(|it| self.call_node(it));
            self.locations[number as usize] =
                Some((DebugLocation { line, column, scope, inlined_at }, None));
        }
        self.location(site, outermost)
    }

    fn call_node(&mut self, site: u32) -> DebugNode {
        let (it, node) = self.locations[site as usize].as_mut().expect("callers come first");
        *node.get_or_insert_with(|| call_node(&mut self.graph, *it))
    }

    fn scope(&mut self, index: u32) -> (DebugNode, Arc<str>) {
        if let Some(known) = self.scopes.get(&index) {
            return known.clone();
        }
        let made = match self.subject.symbols.scopes[index as usize] {
            Scope::Function(function) => {
                let function = &self.subject.symbols.functions[function as usize];
                let types =
                    [function.result].into_iter().chain(function.params.iter().copied().map(Some));
                let types =
                    Vec::from_iter(types.map(|it| Some(self.types.node(it?, &mut self.graph))));
                let (types, address) =
                    (self.graph.list(types), self.addresses.get(&index).cloned());
                self.subprogram(
                    &shown_name(&function.name),
                    (self.subject.position)(function.at),
                    types,
                    address,
                )
            }
            Scope::Block { parent, at } => {
                let (parent, (file, at)) =
                    (self.scope(parent).0, self.place((self.subject.position)(at)));
                let fields = fields!(scope: parent, file: file, line: at.line, column: at.column.min(0xFFFF));
                (self.graph.node("DILexicalBlock", fields), at.path)
            }
        };
        self.scopes.insert(index, made.clone());
        made
    }

    fn subprogram(
        &mut self,
        name: &str,
        at: Option<Position>,
        types: DebugNode,
        emitted: Option<(Name, Type)>,
    ) -> (DebugNode, Arc<str>) {
        let ((file, at), ty) =
            (self.place(at), self.graph.node("DISubroutineType", fields!(types: types)));
        let address =
            emitted.clone().map(|(name, ty)| Constant::global(Type::typed_ptr(ty, 0), name));
        let symbol = emitted.as_ref().map(|it| it.0.as_str()).filter(|it| it.starts_with('\u{1}'));
        let fields = fields!(
            scope: file, name: name, linkageName: symbol, file: file, line: at.line, r#type: ty,
            isDefinition: true, scopeLine: at.line, flags: PROTOTYPED, function: address,
        );
        let node = self.graph.node("DISubprogram", fields);
        self.subprograms.push(node);
        (node, at.path)
    }

    /// The fields that locals and globals have alike.
    fn declaration<'n>(
        &mut self,
        variable: &'a Variable,
        name: &'n str,
    ) -> std::array::IntoIter<(&'n str, dxil_bitcode::DebugField<'n>), 4> {
        let (file, at) = self.place((self.subject.position)(variable.at));
        let ty = self.types.of_variable(variable, &mut self.graph);
        fields!(name: name, file: file, line: at.line, r#type: ty).into_iter()
    }

    fn variable(&mut self, index: u32, scope: u32) -> DebugNode {
        if let Some(&known) = self.variables.get(&(index, scope)) {
            return known;
        }
        let variable = &self.subject.symbols.variables[index as usize];
        let (tag, argument, name) = match variable.kind {
            VariableKind::Local { argument: 0, .. } => (AUTO_VARIABLE, 0, variable.name.clone()),
            VariableKind::Local { argument, .. } => (ARGUMENT, argument, variable.name.clone()),
            _ => (ARGUMENT, 0, format!("global.{}", variable.name)),
        };
        let fields = self
            .declaration(variable, &name)
            .chain(fields!(tag: tag, arg: argument, scope: self.scope(scope).0));
        let node = self.graph.node("DILocalVariable", fields);
        *self.variables.entry((index, scope)).or_insert(node)
    }

    fn piece(&mut self, variable: u32, leaf: u32) -> DebugNode {
        let ty = self.subject.symbols.variables[variable as usize].ty;
        if let Some(&known) = self.pieces.get(&(ty, leaf)) {
            return known;
        }
        let piece = self
            .subject
            .symbols
            .leaf(ty, leaf.into())
            .map(|(offset, it)| (offset, Types::value_size(it)));
        // A piece may not be the whole.
        let whole = &self.subject.symbols.types[ty as usize];
        let piece = piece.filter(|it| whole.leaves > 1 || it.1 < Types::value_size(whole));
        let make = || expression(&mut self.graph, piece);
        *self
            .pieces
            .entry((ty, leaf))
            .or_insert(*self.expressions.entry(piece).or_insert_with(make))
    }

    fn unit(&mut self, defined: &[Global], options: &Options) {
        let (unit, mut globals) = (self.graph.reserve(), Vec::new());
        for variable in &self.subject.symbols.variables {
            let (is_local, symbol) = match &variable.kind {
                VariableKind::Local { .. } => continue,
                VariableKind::Static { .. } | VariableKind::Constant { .. } => (true, None),
                VariableKind::GroupShared { symbol } => (false, Some(symbol)),
                VariableKind::Fixed => (false, None),
            };
            let global =
                symbol.and_then(|symbol| defined.iter().find(|it| it.name == symbol.as_str()));
            let address = global.map(|it| {
                Constant::global(Type::typed_ptr(it.ty, it.address_space), it.name.clone())
            });
            let fields = self.declaration(variable, &variable.name).chain(
                fields!(scope: unit, isLocal: is_local, isDefinition: true, variable: address),
            );
            globals.push(self.graph.node("DIGlobalVariable", fields));
        }
        let (file, subprograms) = (self.place(None).0, std::mem::take(&mut self.subprograms));
        let fields = fields!(
            file: file, subprograms: self.graph.list(subprograms), globals: self.graph.list(globals),
        );
        define_unit(&mut self.graph, unit, fields, options);
    }
}
