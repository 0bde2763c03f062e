//! How functions take their arguments and give their results, on both sides of a call.
//!
//! Small values go as scalars. The rest goes by pointer, and since a pointer into a cbuffer is not
//! one to a local, a function is emitted once for each way in which it is called.

use dxil_ir::{self as ir, Attribute, Attributes, Callee, Value};
use smallvec::SmallVec;

use super::Emitter;
use super::builder::{Builder, Lanes};
use super::memory::{Index, Memory, Storage};
use super::place::{Bound, Place};
use super::port::Input;
use crate::hir::{
    Expr, ExprKind, Function, FunctionId, GlobalId, LocalId, Param, Passing, PortId, Program,
};
use crate::types::{Type, Types};

/// The most scalars that are loaded from a constant buffer just to be passed on.
const MAX_LOADED_LEAVES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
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
    /// Part of the shader's inputs: the argument, if there is one, is the vertex.
    Input {
        port: PortId,
        first_leaf: usize,
        has_vertex: bool,
    },
}

const PRIVATE: Pass = Pass::Pointer { storage: Storage::Private, row_major: true };

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub function: FunctionId,
    pub passes: SmallVec<[Pass; 4]>,
}

/// The arguments of a call, as they are gathered.
#[derive(Default)]
struct Arguments<'e> {
    values: Vec<Value>,
    passes: SmallVec<[Pass; 4]>,
    /// The variables that the callee has in hand, and so must not get twice.
    lent: Vec<Value>,
    /// Temporaries to copy back afterwards.
    returns: Vec<(Memory, Type, &'e Expr, Place)>,
}

impl Pass {
    fn usual(function: &Function, param: Param, types: &Types) -> Pass {
        match param.passing {
            Passing::In if function.is_external && !param.ty.is_aggregate() => Pass::Packed,
            Passing::In if !function.is_external && !types.contents(param.ty).has_array => {
                Pass::Leaves
            }
            _ => PRIVATE,
        }
    }
}

impl Instance {
    pub fn usual(id: FunctionId, program: &Program) -> Instance {
        let function = &program.functions[id];
        let passes =
            function.params.iter().map(|&param| Pass::usual(function, param, &program.types));
        Instance { function: id, passes: passes.collect() }
    }

    pub fn symbol(&self, program: &Program) -> String {
        let function = &program.functions[self.function];
        let mut symbol = function.symbol.clone();
        for (index, (&pass, &param)) in self.passes.iter().zip(&function.params).enumerate() {
            match pass {
                _ if pass == Pass::usual(function, param, &program.types) => {}
                Pass::Pointer { storage, row_major } => {
                    let order =
                        if row_major && storage.packing().is_some() { "ByRows" } else { "" };
                    symbol += &format!(".{index}{storage:?}{order}");
                }
                Pass::Resources { global, resource } => {
                    symbol += &format!(".{index}{}.{resource}", program.globals[global].symbol);
                }
                Pass::Input { port, first_leaf, has_vertex } => {
                    let vertex = if has_vertex { "Vertex" } else { "Input" };
                    symbol += &format!(".{index}{vertex}{}.{first_leaf}", port.into_raw());
                }
                Pass::Leaves | Pass::Packed => {}
            }
        }
        symbol
    }

    pub fn signature(&self, program: &Program, b: &mut Builder) -> ir::Signature {
        let function = &program.functions[self.function];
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
                Pass::Leaves => params.extend(
                    program.types.leaves(param.ty).into_iter().map(|leaf| b.value_type(leaf)),
                ),
                Pass::Packed => params.push(b.value_type(param.ty)),
                Pass::Pointer { storage, .. } => {
                    params.push(ir::Type::ptr(storage.address_space()))
                }
                Pass::Resources { .. } => params.push(ir::Type::I32),
                Pass::Input { has_vertex, .. } => {
                    params.extend(has_vertex.then_some(ir::Type::I32))
                }
            }
            attributes.extend(function.is_external.then(|| match pass {
                PRIVATE => typed("elementtype", b.variable_type(param.ty)),
                _ => Attributes::NONE,
            }));
        }
        let ty = ir::Type::function(b.value_type(function.result), &params);
        let mut signature = ir::Signature::new(self.symbol(program).into(), ty);
        signature.param_attributes = attributes.into();
        if !function.is_external {
            signature.linkage = ir::Linkage::Internal;
        }
        signature
    }
}

impl Emitter<'_> {
    pub(super) fn call(
        &mut self,
        id: FunctionId,
        args: &[Expr],
        at: dxil_hlsl_syntax::Place,
    ) -> Place {
        let function = &self.program.functions[id];
        let result = function.result.is_aggregate().then(|| self.b.temporary(function.result));
        let mut arguments = Arguments::default();
        arguments.values.extend(result.as_ref().map(|result| result.base));
        for (index, (arg, &param)) in args.iter().zip(&function.params).enumerate() {
            let usual = Pass::usual(function, param, self.b.types);
            let pass = match param.passing {
                Passing::In => {
                    let later = args.iter().zip(&function.params).skip(index + 1);
                    let mut written = later.filter(|(_, param)| param.passing != Passing::In);
                    let is_stable = self.local_root(arg).is_some_and(|root| {
                        written.all(|(other, _)| self.local_root(other) != Some(root))
                    });
                    self.pass_in(arg, usual, is_stable, function.is_external, &mut arguments)
                }
                _ => self.pass_reference(arg, param, function.is_external, &mut arguments),
            };
            arguments.passes.push(pass);
        }
        let instance = Instance { function: id, passes: arguments.passes };
        let signature = instance.signature(self.program, &mut self.b);
        self.callees.push(instance);
        self.mark(at);
        let first_new = self.b.body.value_count();
        let value = self
            .b
            .call(&Callee::new(signature.name, signature.ty, Attributes::NONE), &arguments.values);
        self.note_convergent(first_new);
        for (temporary, ty, arg, place) in arguments.returns {
            let lanes = self.b.read(&temporary, ty);
            let lanes = self.b.convert_lanes(lanes, ty, arg.ty);
            self.assign(arg, &place, lanes);
        }
        match result {
            Some(result) => Place::Memory(result),
            None if function.result == Type::Void => Place::Value(Lanes::new()),
            None => Place::Value(self.b.unpack(value)),
        }
    }

    /// The local that the expression is a part of, if no callee can reach it in another way.
    fn local_root(&self, expr: &Expr) -> Option<LocalId> {
        let ExprKind::Local(local) = expr.root().kind else { return None };
        let param = self.function.params.get(local.into_raw().into_u32() as usize);
        param.is_none_or(|param| param.passing != Passing::Reference).then_some(local)
    }

    fn pass_in(
        &mut self,
        arg: &Expr,
        usual: Pass,
        is_stable: bool,
        is_external: bool,
        arguments: &mut Arguments,
    ) -> Pass {
        if !arg.ty.is_aggregate() {
            let lanes = self.value(arg);
            match usual {
                Pass::Packed => arguments.values.push(self.b.pack(&lanes)),
                _ => arguments.values.extend(lanes),
            }
            return usual;
        }
        let is_large = usual != Pass::Leaves || self.b.types.leaf_count(arg.ty) > MAX_LOADED_LEAVES;
        let is_own = is_stable || matches!(arg.root().kind, ExprKind::Call(..));
        let memory = match self.place(arg) {
            // Another compiler's function may use its argument as its own variable.
            place if is_external => self.spill(place, arg.ty),
            Place::Memory(memory) if memory.storage == Storage::CBuffer && is_large => memory,
            place if usual == Pass::Leaves => {
                arguments.values.extend(self.load(place, arg.ty));
                return usual;
            }
            Place::Input(Input { port, vertex, first_leaf }) => {
                arguments.values.extend(vertex.map(|vertex| self.b.index_value(vertex)));
                return Pass::Input { port, first_leaf, has_vertex: vertex.is_some() };
            }
            Place::Memory(memory) if memory.storage.is_read_only() => memory,
            Place::Memory(memory) if is_own && !arguments.lent.contains(&memory.base) => memory,
            Place::Bound(Bound { numbers: None, global, resource, index }) => {
                arguments.values.push(self.b.index_value(index));
                return Pass::Resources { global, resource };
            }
            place => self.spill(place, arg.ty),
        };
        self.pass_pointer(&memory, arguments)
    }

    fn pass_reference<'e>(
        &mut self,
        arg: &'e Expr,
        param: Param,
        is_external: bool,
        arguments: &mut Arguments<'e>,
    ) -> Pass {
        let place = self.place(arg);
        let is_reference = param.passing == Passing::Reference;
        if let Place::Memory(memory) = &place
            && (memory.storage == Storage::Private || !is_external)
            && (is_reference
                || (arg.ty == param.ty
                    && self.local_root(arg).is_some()
                    && !arguments.lent.contains(&memory.base)))
        {
            arguments.lent.push(memory.base);
            return self.pass_pointer(memory, arguments);
        }
        if let (&Place::Bound(Bound { numbers: None, global, resource, index }), false) =
            (&place, is_external)
        {
            arguments.values.push(self.b.index_value(index));
            return Pass::Resources { global, resource };
        }
        let temporary = self.b.temporary(param.ty);
        // As with DXC, a local keeps its value through an `out` that the callee leaves alone.
        if param.passing != Passing::Out || (arg.ty == param.ty && matches!(place, Place::Slots(_)))
        {
            let lanes = self.load(place.clone(), arg.ty);
            let lanes = self.b.convert_lanes(lanes, arg.ty, param.ty);
            self.b.write(&temporary, param.ty, &lanes);
        }
        arguments.values.push(temporary.base);
        let is_changed =
            !is_reference || self.local_root(arg).is_some_and(|local| self.is_written(local));
        if is_changed && !place.is_immutable() {
            arguments.returns.push((temporary, param.ty, arg, place));
        }
        PRIVATE
    }

    fn pass_pointer(&mut self, memory: &Memory, arguments: &mut Arguments) -> Pass {
        arguments.values.push(self.b.pointer(memory));
        Pass::Pointer { storage: memory.storage, row_major: memory.row_major }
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
                Pass::Leaves => Place::Value((0..types.leaf_count(ty)).map(|_| next()).collect()),
                Pass::Input { port, first_leaf, has_vertex } => Place::Input(Input {
                    port,
                    first_leaf,
                    vertex: has_vertex.then(|| Index::Computed(next())),
                }),
                Pass::Packed => Place::Value(self.b.unpack(next())),
                Pass::Pointer { storage, row_major } => {
                    Place::Memory(self.b.memory(next(), ty, storage, row_major))
                }
                Pass::Resources { global, resource } => Place::Bound(Bound {
                    numbers: None,
                    global,
                    resource,
                    index: Index::Computed(next()),
                }),
            };
            let stays = match passing {
                Passing::In => !matches!(given, Place::Value(_)) && !self.is_written(local),
                Passing::Reference => true,
                Passing::Out | Passing::InOut => types.contents(ty).has_array,
            };
            if stays {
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

    pub(super) fn leave(&mut self, value: Option<&Expr>) {
        let ty = self.function.result;
        let lanes = value.map(|value| {
            let mut lanes = self.value(value);
            self.keep_precise(&mut lanes, ty, self.function.precise);
            lanes
        });
        let lanes = lanes.unwrap_or_else(|| self.undefined(ty));
        for (own, given, ty) in self.outputs.clone() {
            self.copy(own, &given, ty);
        }
        if let Some(result) = self.result.clone() {
            self.b.write(&result, ty, &lanes);
        }
        let value = (ty != Type::Void && !ty.is_aggregate()).then(|| self.b.pack(&lanes));
        self.b.ret(value);
        self.is_reachable = false;
    }
}
