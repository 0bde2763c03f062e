//! How functions take their arguments and give their results, on both sides of a call.
//!
//! Small values go as scalars. The rest goes by pointer, and since a pointer into a cbuffer is not
//! one to a local, a function is emitted once for each way in which it is called.

use dxil_ir::{self as ir, Attribute, Attributes, Callee, Value};
use smallvec::{SmallVec, smallvec};

use super::place::{Bound, ExprPlace};
use super::port::PortPart;
use super::{Emitter, Use};
use crate::Loc;
use crate::builder::{Builder, Index, Lanes, Memory, Storage};
use crate::hir::{
    Definitions, Expr, ExprKind, Function, FunctionId, FunctionKind, GlobalId, LocalId, PortId,
};
use crate::types::{Param, Passing, Type, Types};

/// The most scalars that are loaded from a constant buffer just to be passed on.
const MAX_LOADED_LEAVES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    /// One argument for each leaf.
    Leaves,
    /// One vector, as exported functions take it.
    Packed,
    Pointer {
        storage: Storage,
        row_major: bool,
    },
    /// Part of a global array of resources: the argument is an index into it.
    Resources {
        global: GlobalId,
        resource: u32,
    },
    /// Part of the shader's inputs or of a mesh: the argument, if there is one, is the vertex.
    Port {
        port: PortId,
        first_leaf: usize,
        has_vertex: bool,
    },
}

const PRIVATE: Pass = Pass::Pointer { storage: Storage::Private, row_major: true };

const PAYLOAD: Pass = Pass::Pointer { storage: Storage::Payload, row_major: false };

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub function: FunctionId,
    pub passes: SmallVec<[Pass; 4]>,
}

/// How one argument is passed, and the values that stand for it.
type Passed = (Pass, Lanes);

/// What a call does with the arguments that the callee can change.
#[derive(Default)]
struct Loans<'e> {
    /// The variables that the callee has in hand, and so must not get twice.
    lent: Vec<Value>,
    /// Those of them that are `precise`.
    precise: Vec<(ExprPlace, Type)>,
    copies: Vec<StandIn<'e>>,
    /// The arguments that were lent with no copy.
    changed: Vec<&'e Expr>,
}

/// A temporary that stands in for an argument.
struct StandIn<'e> {
    temporary: Memory,
    param: Param,
    arg: &'e Expr,
    place: ExprPlace,
}

impl StandIn<'_> {
    /// DXC lends such a local itself, so the callee sees what later arguments do to it, and an `out`
    /// that it leaves alone keeps its value.
    fn is_local(&self) -> bool {
        self.arg.ty == self.param.ty && matches!(self.place, ExprPlace::Slots(_))
    }
}

impl Pass {
    fn usual(function: &Function, param: Param, types: &Types) -> Pass {
        match param.passing {
            _ if matches!(function.kind, FunctionKind::Wrapper { .. }) => PAYLOAD,
            Passing::In if function.is_external && !param.ty.is_aggregate() => Pass::Packed,
            Passing::In if !function.is_external && !types.contents(param.ty).is_in_memory => {
                Pass::Leaves
            }
            _ => PRIVATE,
        }
    }
}

impl Instance {
    pub fn usual(id: FunctionId, defs: &Definitions) -> Instance {
        let function = &defs.functions[id];
        let passes = function.params.iter().map(|&param| Pass::usual(function, param, &defs.types));
        Instance { function: id, passes: passes.collect() }
    }

    pub fn symbol(&self, defs: &Definitions) -> String {
        let function = &defs.functions[self.function];
        let mut symbol = function.symbol.clone();
        for (index, (&pass, &param)) in self.passes.iter().zip(&function.params).enumerate() {
            match pass {
                _ if pass == Pass::usual(function, param, &defs.types) => {}
                Pass::Pointer { storage, row_major } => {
                    let order = if row_major && storage.has_orientation() { "ByRows" } else { "" };
                    symbol += &format!(".{index}{storage:?}{order}");
                }
                Pass::Resources { global, resource } => {
                    symbol += &format!(".{index}{}.{resource}", defs.globals[global].symbol);
                }
                Pass::Port { port, first_leaf, has_vertex } => {
                    let vertex = if has_vertex { "Vertex" } else { "Input" };
                    symbol += &format!(".{index}{vertex}{}.{first_leaf}", defs.ports[port].name);
                }
                Pass::Leaves | Pass::Packed => {}
            }
        }
        symbol
    }

    pub fn signature(&self, defs: &Definitions, b: &mut Builder) -> ir::Signature {
        let function = &defs.functions[self.function];
        let typed = |word: &str, ty| Attributes::from_iter([Attribute::Typed(word.into(), ty)]);
        let (mut params, mut attributes) = (Vec::new(), Vec::new());
        if function.result.is_aggregate() {
            params.push(ir::Type::PTR);
            attributes.extend(
                function.is_external.then(|| typed("sret", b.variable_type(function.result))),
            );
        }
        for (&pass, param) in self.passes.iter().zip(&function.params) {
            match pass {
                Pass::Leaves => params
                    .extend(defs.types.leaves(param.ty).into_iter().map(|leaf| b.value_type(leaf))),
                Pass::Packed => params.push(b.value_type(param.ty)),
                Pass::Pointer { storage, .. } => {
                    params.push(ir::Type::ptr(storage.address_space()))
                }
                Pass::Resources { .. } => params.push(ir::Type::I32),
                Pass::Port { has_vertex, .. } => params.extend(has_vertex.then_some(ir::Type::I32)),
            }
            attributes.extend(function.is_external.then(|| match pass {
                Pass::Pointer { storage, row_major } => {
                    typed("elementtype", b.stored_type(param.ty, storage, row_major))
                }
                _ => Attributes::NONE,
            }));
        }
        let ty = ir::Type::function(b.value_type(function.result), &params);
        let mut signature = ir::Signature::new(self.symbol(defs).into(), ty);
        signature.param_attributes = attributes.into();
        if function.is_noinline {
            signature.attributes = Attributes::from_iter([Attribute::word("noinline")]);
        }
        if !function.is_external {
            signature.linkage = ir::Linkage::Internal;
        }
        signature
    }
}

impl Emitter<'_> {
    pub(super) fn call(&mut self, id: FunctionId, args: &[Expr], at: Loc) -> ExprPlace {
        let function = &self.defs.functions[id];
        let result = function.result.is_aggregate().then(|| self.b.temporary(function.result));
        let (passed, loans) = self.arguments(function, args);
        let mut values = Vec::from_iter(result.as_ref().map(|result| result.base));
        values.extend(passed.iter().flat_map(|(_, values)| values));
        let instance =
            Instance { function: id, passes: passed.iter().map(|&(pass, _)| pass).collect() };
        let signature = instance.signature(self.defs, &mut self.b);
        let is_in_order = matches!(self.function.kind, FunctionKind::Wrapper { .. })
            || instance.passes.iter().any(|it| matches!(it, Pass::Resources { .. }));
        self.uses.push(Use::Call { callee: instance, is_in_order });
        self.watch_call(at);
        self.mark(at);
        let value =
            self.b.call(&Callee::new(signature.name, signature.ty, Attributes::NONE), &values);
        loans
            .precise
            .into_iter()
            .for_each(|(place, ty)| self.keep_contents_precise(place, ty, true));
        loans.copies.into_iter().for_each(|copy| self.copy_out(copy));
        loans.changed.into_iter().for_each(|arg| self.watch_assignment(arg, &[]));
        match result {
            Some(result) => ExprPlace::Memory(result),
            None if function.result == Type::Void => ExprPlace::Value(Lanes::new()),
            None => ExprPlace::Value(self.b.unpack(value)),
        }
    }

    /// The local that the expression is a part of, if no callee can reach it in another way.
    fn local_root(&self, expr: &Expr) -> Option<LocalId> {
        let ExprKind::Local(local) = expr.root().kind else { return None };
        let param = self.function.params.get(local.into_raw().into_u32() as usize);
        param.is_none_or(|param| param.passing != Passing::Reference).then_some(local)
    }

    /// In DXC's order: the object and the outputs from left to right, then the rest from right to left.
    fn arguments<'e>(&mut self, function: &Function, args: &'e [Expr]) -> (Vec<Passed>, Loans<'e>) {
        let mut passed = vec![(PRIVATE, Lanes::new()); args.len()];
        let mut loans = Loans::default();
        let all = args.iter().zip(&function.params).enumerate();
        for (index, (arg, &param)) in all.clone().filter(|(_, (_, it))| it.passing != Passing::In) {
            self.watch_stop(Some(arg.at));
            passed[index] = self.lend(arg, param, function.is_external, &mut loans);
        }
        for (index, (arg, &param)) in all.filter(|(_, (_, it))| it.passing == Passing::In).rev() {
            self.watch_stop(Some(arg.at));
            let usual = Pass::usual(function, param, self.b.types);
            passed[index] = match usual {
                Pass::Packed => {
                    let lanes = self.value(arg);
                    (usual, smallvec![self.b.pack(&lanes)])
                }
                _ if !arg.ty.is_aggregate() => {
                    let (before, lanes) = (self.uses.len(), self.value(arg));
                    if let (Type::Object(_), &[.., Use::Resource(it)]) =
                        (arg.ty, &self.uses[before..])
                    {
                        *self.uses.last_mut().expect("it matched") = Use::Passed(it);
                    }
                    (usual, lanes)
                }
                _ => self.pass_aggregate(arg, usual, function.is_external, &loans),
            };
        }
        loans.copies.iter().filter(|copy| copy.is_local()).for_each(|copy| self.copy_in(copy));
        (passed, loans)
    }

    fn pass_aggregate(
        &mut self,
        arg: &Expr,
        usual: Pass,
        is_external: bool,
        loans: &Loans,
    ) -> Passed {
        let is_large = usual != Pass::Leaves || self.b.types.leaf_count(arg.ty) > MAX_LOADED_LEAVES;
        let is_own =
            self.local_root(arg).is_some() || matches!(arg.root().kind, ExprKind::Call(..));
        let memory = match self.place(arg) {
            // Another compiler's function may use its argument as its own variable.
            place if is_external => self.spill(place, arg.ty),
            ExprPlace::Memory(memory) if memory.storage == Storage::CBuffer && is_large => memory,
            place if usual == Pass::Leaves => return (usual, self.load(place, arg.ty)),
            ExprPlace::Port(PortPart { port, vertex, first_leaf, steps }) if steps.is_empty() => {
                let index = vertex.map(|vertex| self.b.index_value(vertex));
                return (
                    Pass::Port { port, first_leaf, has_vertex: vertex.is_some() },
                    index.into_iter().collect(),
                );
            }
            ExprPlace::Memory(memory)
                if memory.storage.is_read_only() || memory.storage == Storage::MeshPayload =>
            {
                memory
            }
            ExprPlace::Memory(memory) if is_own && !loans.lent.contains(&memory.base) => memory,
            ExprPlace::Bound(bound) if bound.numbers.is_none() => {
                return self.pass_resources(&bound);
            }
            place => self.spill(place, arg.ty),
        };
        self.pass_pointer(&memory)
    }

    fn lend<'e>(
        &mut self,
        arg: &'e Expr,
        param: Param,
        is_external: bool,
        loans: &mut Loans<'e>,
    ) -> Passed {
        let place = self.place(arg);
        let is_unshared = |memory: &Memory| {
            arg.ty == param.ty
                && self.local_root(arg).is_some()
                && !loans.lent.contains(&memory.base)
        };
        match &place {
            ExprPlace::Memory(memory) if is_external && memory.storage != Storage::Private => {}
            ExprPlace::Memory(memory)
                if param.passing == Passing::Reference || is_unshared(memory) =>
            {
                loans.lent.push(memory.base);
                loans.changed.extend((!place.is_immutable()).then_some(arg));
                loans.precise.extend(self.is_precise(arg).then(|| (place.clone(), arg.ty)));
                return self.pass_pointer(memory);
            }
            &ExprPlace::Port(ref part @ PortPart { port, first_leaf, .. })
                if self.awaits_vertex(part) && !is_external && arg.ty == param.ty =>
            {
                return (Pass::Port { port, first_leaf, has_vertex: false }, Lanes::new());
            }
            ExprPlace::Bound(bound) if bound.numbers.is_none() && !is_external => {
                return self.pass_resources(bound);
            }
            _ => {}
        }
        let copy = StandIn { temporary: self.b.temporary(param.ty), param, arg, place };
        if param.passing != Passing::Out && !copy.is_local() {
            self.copy_in(&copy);
        }
        let passed = self.pass_pointer(&copy.temporary);
        loans.copies.push(copy);
        passed
    }

    fn copy_in(&mut self, copy: &StandIn) {
        let lanes = self.load(copy.place.clone(), copy.arg.ty);
        let lanes = self.b.convert_lanes(lanes, copy.arg.ty, copy.param.ty);
        self.b.write(&copy.temporary, copy.param.ty, &lanes);
    }

    fn copy_out(&mut self, StandIn { temporary, param, arg, place }: StandIn) {
        let is_written = self.local_root(arg).is_some_and(|local| self.is_written(local));
        if (param.passing != Passing::Reference || is_written)
            && (!place.is_immutable() || self.is_mesh_output(&place))
        {
            let lanes = self.b.read(&temporary, param.ty);
            let lanes = self.b.convert_lanes(lanes, param.ty, arg.ty);
            self.assign(arg, &place, lanes);
        }
    }

    fn pass_pointer(&mut self, memory: &Memory) -> Passed {
        (
            Pass::Pointer { storage: memory.storage, row_major: memory.row_major },
            smallvec![self.b.pointer(memory)],
        )
    }

    fn pass_resources(&mut self, &Bound { global, resource, index, .. }: &Bound) -> Passed {
        (Pass::Resources { global, resource }, smallvec![self.b.index_value(index)])
    }

    /// Gives each parameter its place, at the start of the body.
    pub(super) fn receive(&mut self, passes: &[Pass]) {
        let (function, types) = (self.function, self.b.types);
        let mut values = self.b.body.params();
        let mut next = || values.next().expect("the signature has one for each");
        if function.result.is_aggregate() {
            self.result = Some(self.b.memory(next(), function.result, Storage::Private, true));
        }
        for ((local, _), (&pass, &Param { ty, passing })) in
            self.body.locals.iter().zip(passes.iter().zip(&function.params))
        {
            let given = match pass {
                Pass::Leaves => {
                    ExprPlace::Value((0..types.leaf_count(ty)).map(|_| next()).collect())
                }
                Pass::Port { port, first_leaf, has_vertex } => {
                    let vertex = has_vertex.then(|| Index::Computed(next()));
                    ExprPlace::Port(PortPart::new(port, vertex, first_leaf))
                }
                Pass::Packed => ExprPlace::Value(self.b.unpack(next())),
                Pass::Pointer { storage, row_major } => {
                    ExprPlace::Memory(self.b.memory(next(), ty, storage, row_major))
                }
                Pass::Resources { global, resource } => ExprPlace::Bound(Bound {
                    numbers: None,
                    global,
                    resource,
                    index: Index::Computed(next()),
                }),
            };
            let stays = match passing {
                Passing::In => !matches!(given, ExprPlace::Value(_)) && !self.is_written(local),
                Passing::Reference => true,
                // `IgnoreHit` doesn't return, so a payload is never copied back later.
                _ if matches!(pass, Pass::Pointer { storage: Storage::Payload, .. }) => true,
                Passing::Out | Passing::InOut => types.contents(ty).is_in_memory,
            };
            if stays {
                if passing == Passing::In || passing == Passing::InOut {
                    self.keep_contents_precise(
                        given.clone(),
                        ty,
                        self.body.locals[local].qualifiers.precise,
                    );
                }
                self.locals.insert(local, given);
                continue;
            }
            let own = self.local(local);
            if passing != Passing::In {
                self.outputs.push((own.clone(), given.clone(), ty));
            }
            self.initialize(local, &own, given);
        }
    }

    /// A debugger can stop at `end`.
    pub(super) fn leave(&mut self, value: Option<&Expr>, end: Option<Loc>) {
        let ty = self.function.result;
        let lanes = value.map(|value| {
            let lanes = self.value(value);
            self.keep_precise(&lanes, ty, self.function.qualifiers.precise);
            lanes
        });
        let lanes = lanes.unwrap_or_else(|| self.undefined(ty));
        self.watch_stop(end);
        for (own, given, ty) in self.outputs.clone() {
            self.copy(own, &given, ty);
        }
        if let Some(result) = self.result.clone() {
            self.b.write(&result, ty, &lanes);
        }
        let value = (ty != Type::Void && !ty.is_aggregate()).then(|| self.b.pack(&lanes));
        self.end_trip();
        self.b.ret(value);
        self.is_reachable = false;
    }
}
