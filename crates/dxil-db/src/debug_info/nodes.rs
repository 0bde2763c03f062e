//! LLVM 3.7's debug info for a lowered module, in the forms that PIX and RenderDoc know from DXC.

use std::sync::Arc;

use dxil_hlsl::Loc;
use dxil_hlsl::symbols::{Scope, Symbols, Variable, VariableKind};
use dxil_ir::{
    Attachment, Attribute, Callee, Constant, Function, Md, MdGraphBuilder, MdId, MdNode, MdSlot,
    Module, Op, Signature, Type, Value, ValueData,
};
use rustc_hash::FxHashMap;

use super::debuggable::ASSIGNMENT;
use super::sites::Sites;
use super::types::Types;
use super::{Position, add_named};

const C_PLUS_PLUS: u32 = 4;
const FULL_DEBUG: u32 = 1;
const PROTOTYPED: u32 = 256;
const AUTO_VARIABLE: u32 = 0x100;
const ARGUMENT: u32 = 0x101;
const BIT_PIECE: u64 = 0x9d;

/// All nodes are in one graph. Fields that are left out are zero or null.
#[derive(Default)]
pub(super) struct Graph(MdGraphBuilder);

pub(super) type Fields = Vec<(&'static str, MdSlot)>;

/// `fields!(name: value, ...)`, where a value is a number, a text, a node or a slot.
macro_rules! fields {
    ($($name:ident: $value:expr),* $(,)?) => {
        vec![$((stringify!($name).trim_start_matches("r#"), $crate::debug_info::nodes::Field::slot($value))),*]
    };
}
pub(super) use fields;

pub(super) trait Field {
    fn slot(self) -> MdSlot;
}

macro_rules! field_from {
    ($($($ty:ty)|* => |$it:ident| $slot:expr;)*) => {$($(
        impl Field for $ty {
            fn slot(self) -> MdSlot {
                let $it = self;
                $slot
            }
        }
    )*)*};
}

field_from! {
    u32 | u64 | i64 => |it| MdSlot::Md(Md::Word(it.to_string().into()));
    bool => |it| u32::from(it).slot();
    &str => |it| MdSlot::Md(Md::string(it));
    Constant => |it| MdSlot::Md(Md::Value(it));
    MdId => |it| MdSlot::Sibling(it);
}

impl<T: Field> Field for Option<T> {
    fn slot(self) -> MdSlot {
        self.map_or(MdSlot::Md(Md::Null), T::slot)
    }
}

impl Graph {
    pub fn reserve(&mut self) -> MdId {
        self.0.reserve()
    }

    pub fn define(&mut self, id: MdId, class: &str, fields: Fields) -> MdId {
        let (names, slots) = fields.into_iter().map(|(name, slot)| (name.into(), slot)).unzip();
        self.0.define(id, matches!(class, "DICompileUnit" | "DILexicalBlock"), slots);
        self.0.specialize(id, class.into(), names);
        id
    }

    pub fn node(&mut self, class: &str, fields: Fields) -> MdId {
        let id = self.reserve();
        self.define(id, class, fields)
    }

    pub fn list(&mut self, items: impl IntoIterator<Item: Field>) -> MdId {
        let id = self.reserve();
        self.0.define(id, false, items.into_iter().map(Field::slot).collect());
        id
    }
}

struct Describer<'a> {
    graph: Graph,
    types: Types<'a>,
    symbols: &'a Symbols,
    position: &'a dyn Fn(Loc) -> Option<Position>,
    main: Position,
    files: FxHashMap<Arc<str>, MdId>,
    /// The functions that are not only inlined, by their scopes.
    addresses: FxHashMap<u32, &'a Signature>,
    /// Each with the file that it begins in.
    scopes: FxHashMap<u32, (MdId, Arc<str>)>,
    subprograms: Vec<MdId>,
    /// By the variable, and the scope that it is shown in.
    variables: FxHashMap<(u32, u32), MdId>,
    expressions: FxHashMap<Option<(u64, u64)>, MdId>,
}

/// What an instruction gets: its location, and if it is an assignment its variable and its piece.
type Description = (Value, MdId, Option<[MdId; 2]>);

type Locate<'a, P> = &'a dyn Fn(&P) -> Option<Position>;

/// `locate` finds a site's place, and `position` a symbol's.
pub(crate) fn describe<P>(
    module: &mut Module,
    (sites, locate): (&Sites<P>, Locate<P>),
    (symbols, position): (&Symbols, &dyn Fn(Loc) -> Option<Position>),
    main_file: &str,
    is_optimized: bool,
) {
    let scope_of = |site: Option<u32>| sites.list[site? as usize].scope;
    let emitted = || module.functions.iter().zip(&sites.functions);
    let mut graph = Graph::default();
    let file = graph.node("DIFile", fields!(filename: main_file, directory: ""));
    let mut it = Describer {
        graph,
        types: Types::new(symbols, file),
        symbols,
        position,
        main: Position { path: main_file.into(), line: 0, column: 0 },
        files: FxHashMap::default(),
        addresses: emitted()
            .filter_map(|(it, own)| Some((scope_of(own[0])?, &it.signature)))
            .collect(),
        scopes: FxHashMap::default(),
        subprograms: Vec::new(),
        variables: FxHashMap::default(),
        expressions: FxHashMap::default(),
    };
    let descriptions: Vec<_> =
        emitted().map(|(function, own)| it.function(function, own, sites, locate)).collect();
    let unit = it.unit(module, is_optimized);

    let node = it.graph.0.finish();
    for (function, descriptions) in module.functions.iter_mut().zip(descriptions) {
        attach(function, descriptions, &node);
    }
    // Without these flags, a reader drops the debug info.
    const WARNS: u32 = 2;
    let flag = |(name, value)| MdNode::tuple([Md::i32(WARNS), Md::string(name), Md::i32(value)]);
    add_named(module, "llvm.dbg.cu", vec![node(unit)]);
    add_named(
        module,
        "llvm.module.flags",
        [("Dwarf Version", 4), ("Debug Info Version", 3)].map(flag).into(),
    );
    module.declarations.retain(|it| !it.name.starts_with(ASSIGNMENT));
}

fn attach(
    Function { body, .. }: &mut Function,
    descriptions: Vec<Description>,
    node: &impl Fn(MdId) -> MdNode,
) {
    let ty =
        Type::function(Type::VOID, &[Type::METADATA, Type::I64, Type::METADATA, Type::METADATA]);
    let attributes = ["nounwind", "readnone"].map(Attribute::word).into_iter().collect();
    let callee = Callee::new("llvm.dbg.value".into(), ty, attributes);
    for (inst, location, assignment) in descriptions {
        if let Some(nodes) = assignment {
            let value =
                body.add_value(ValueData::new(Op::Metadata, Type::METADATA, &[body[inst].args[2]]));
            let [variable, piece] = nodes.map(|id| {
                let mut operand = ValueData::new(Op::Metadata, Type::METADATA, &[]);
                operand.attachments.push(Attachment { kind: Default::default(), node: node(id) });
                body.add_value(operand)
            });
            let offset = body.add_constant(Constant::zero(Type::I64));
            body[inst] = ValueData::new(
                Op::Call(body.add_callee(&callee)),
                Type::VOID,
                &[value, offset, variable, piece],
            );
        }
        body[inst].attachments.push(Attachment { kind: "dbg".into(), node: node(location) });
    }
}

impl Describer<'_> {
    fn function<P>(
        &mut self,
        function: &Function,
        own: &[Option<u32>],
        sites: &Sites<P>,
        locate: &dyn Fn(&P) -> Option<Position>,
    ) -> Vec<Description> {
        let Some(start) = own[0].map(|it| &sites.list[it as usize]) else { return Vec::new() };
        let outermost = match start.scope {
            Some(scope) => self.scope(scope),
            None => {
                let (name, types) = (&function.signature.name, self.graph.list([None::<MdId>]));
                let name =
                    name.strip_prefix("\u{1}?").and_then(|it| it.split('@').next()).unwrap_or(name);
                self.subprogram(name, locate(&start.at), types, Some(&function.signature))
            }
        };
        let (body, mut locations) = (&function.body, FxHashMap::default());
        let mut descriptions = Vec::new();
        for (inst, site) in
            body.insts().zip(&own[1..]).filter_map(|(inst, site)| Some((inst, (*site)?)))
        {
            let calls = std::iter::successors(Some(site), |&it| sites.list[it as usize].caller);
            for number in
                Vec::from_iter(calls.take_while(|it| !locations.contains_key(it))).into_iter().rev()
            {
                let site = &sites.list[number as usize];
                let scope = site.scope.map_or(outermost.clone(), |it| self.scope(it));
                let location =
                    self.location(locate(&site.at), scope, site.caller.map(|it| locations[&it]));
                locations.insert(number, location);
            }
            let is_assignment =
                matches!(body[inst].op, Op::Call(it) if body[it].name.starts_with(ASSIGNMENT));
            let assignment = is_assignment.then(|| {
                let [variable, leaf] =
                    [0, 1].map(|at| body.as_u32(body[inst].args[at]).unwrap_or(0));
                let scope = sites.list[site as usize].scope.expect("an assignment has one");
                [self.variable(variable, scope), self.piece(variable, leaf)]
            });
            descriptions.push((inst, locations[&site], assignment));
        }
        descriptions
    }

    fn file(&mut self, path: &Arc<str>) -> MdId {
        let file = || self.graph.node("DIFile", fields!(filename: &**path, directory: ""));
        *self.files.entry(path.clone()).or_insert_with(file)
    }

    /// The file and the line.
    fn place(&mut self, at: Option<Position>) -> (MdId, Position) {
        let at = at.unwrap_or_else(|| self.main.clone());
        (self.file(&at.path), at)
    }

    fn location(
        &mut self,
        at: Option<Position>,
        (mut scope, path): (MdId, Arc<str>),
        caller: Option<MdId>,
    ) -> MdId {
        let at = at.unwrap_or(Position { path: path.clone(), line: 0, column: 0 });
        if at.path != path {
            let file = self.file(&at.path);
            scope = self.graph.node("DILexicalBlockFile", fields!(scope: scope, file: file));
        }
        // The column has 16 bits, and 0 stands for any other.
        let column = if at.column > 0xFFFF { 0 } else { at.column };
        self.graph.node(
            "DILocation",
            fields!(line: at.line, column: column, scope: scope, inlinedAt: caller),
        )
    }

    fn scope(&mut self, index: u32) -> (MdId, Arc<str>) {
        if let Some(known) = self.scopes.get(&index) {
            return known.clone();
        }
        let made = match self.symbols.scopes[index as usize] {
            Scope::Function(function) => {
                let function = &self.symbols.functions[function as usize];
                let types =
                    [function.result].into_iter().chain(function.params.iter().copied().map(Some));
                let types =
                    Vec::from_iter(types.map(|it| Some(self.types.node(it?, &mut self.graph))));
                let (types, address) =
                    (self.graph.list(types), self.addresses.get(&index).copied());
                let name = unqualified(&function.name);
                self.subprogram(name, (self.position)(function.at), types, address)
            }
            Scope::Block { parent, at } => {
                let (parent, (file, at)) = (self.scope(parent).0, self.place((self.position)(at)));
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
        types: MdId,
        emitted: Option<&Signature>,
    ) -> (MdId, Arc<str>) {
        let ((file, at), ty) =
            (self.place(at), self.graph.node("DISubroutineType", fields!(types: types)));
        let address =
            emitted.map(|it| Constant::global(Type::typed_ptr(it.ty, 0), it.name.clone()));
        let symbol = emitted.map(|it| it.name.as_str()).filter(|it| it.starts_with('\u{1}'));
        let fields = fields!(
            scope: file, name: name, linkageName: symbol, file: file, line: at.line, r#type: ty,
            isDefinition: true, scopeLine: at.line, flags: PROTOTYPED, function: address,
        );
        let node = self.graph.node("DISubprogram", fields);
        self.subprograms.push(node);
        (node, at.path)
    }

    /// The fields that locals and globals have alike.
    fn declaration(&mut self, variable: &Variable, name: &str) -> Fields {
        let (file, at) = self.place((self.position)(variable.at));
        let ty = self.types.of_variable(variable, &mut self.graph);
        fields!(name: name, file: file, line: at.line, r#type: ty)
    }

    fn variable(&mut self, index: u32, scope: u32) -> MdId {
        if let Some(&known) = self.variables.get(&(index, scope)) {
            return known;
        }
        let variable = &self.symbols.variables[index as usize];
        let (tag, argument, name) = match variable.kind {
            VariableKind::Local { argument: 0, .. } => (AUTO_VARIABLE, 0, variable.name.clone()),
            VariableKind::Local { argument, .. } => (ARGUMENT, argument, variable.name.clone()),
            _ => (ARGUMENT, 0, format!("global.{}", variable.name)),
        };
        let mut fields = self.declaration(variable, &name);
        fields.extend(fields!(tag: tag, arg: argument, scope: self.scope(scope).0));
        let node = self.graph.node("DILocalVariable", fields);
        *self.variables.entry((index, scope)).or_insert(node)
    }

    fn piece(&mut self, variable: u32, leaf: u32) -> MdId {
        let ty = self.symbols.variables[variable as usize].ty;
        let piece =
            self.symbols.leaf(ty, leaf.into()).map(|(offset, it)| (offset, Types::value_size(it)));
        // A piece may not be the whole.
        let whole = &self.symbols.types[ty as usize];
        let piece = piece.filter(|it| whole.leaves > 1 || it.1 < Types::value_size(whole));
        let operands = piece.into_iter().flat_map(|(offset, size)| [BIT_PIECE, offset, size]);
        let make = || self.graph.node("DIExpression", operands.map(|it| ("", it.slot())).collect());
        *self.expressions.entry(piece).or_insert_with(make)
    }

    fn unit(&mut self, module: &Module, is_optimized: bool) -> MdId {
        let (unit, mut globals) = (self.graph.reserve(), Vec::new());
        for variable in &self.symbols.variables {
            let (is_local, symbol) = match &variable.kind {
                VariableKind::Local { .. } => continue,
                VariableKind::Static { .. } => (true, None),
                VariableKind::GroupShared { symbol } => (false, Some(symbol)),
                VariableKind::Fixed => (false, None),
            };
            let global = symbol
                .and_then(|symbol| module.globals.iter().find(|it| it.name == symbol.as_str()));
            let address = global.map(|it| {
                Constant::global(Type::typed_ptr(it.ty, it.address_space), it.name.clone())
            });
            let mut fields = self.declaration(variable, &variable.name);
            fields.extend(
                fields!(scope: unit, isLocal: is_local, isDefinition: true, variable: address),
            );
            globals.push(self.graph.node("DIGlobalVariable", fields));
        }
        let (file, subprograms) = (self.place(None).0, std::mem::take(&mut self.subprograms));
        let fields = fields!(
            language: C_PLUS_PLUS, file: file, producer: concat!("dxil-incr ", env!("CARGO_PKG_VERSION")),
            isOptimized: is_optimized, emissionKind: FULL_DEBUG,
            subprograms: self.graph.list(subprograms), globals: self.graph.list(globals),
        );
        self.graph.define(unit, "DICompileUnit", fields)
    }
}

/// The `f<a::b>` of `n::f<a::b>`.
pub(super) fn unqualified(name: &str) -> &str {
    let mut depth = 0_i32;
    let is_outside = |it| {
        depth += i32::from(it == '>') - i32::from(it == '<');
        it == ':' && depth <= 0
    };
    name.rfind(is_outside).map_or(name, |at| &name[at + 1..])
}
