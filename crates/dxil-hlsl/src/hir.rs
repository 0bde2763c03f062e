//! The checked program: names are resolved, every expression has a type, and every conversion is
//! spelt out. The checker writes it, and the emitter reads nothing else.

mod body;

use std::sync::{Arc, OnceLock};

use dxil_hlsl_syntax::{Diagnostic, Digest};
use dxil_spec::SemanticKind;
use la_arena::Idx;

pub(crate) use self::body::*;
use crate::Loc;
use crate::binding::Binding;
use crate::constant::Constant;
use crate::identity::{DeclId, DeclKey};
use crate::names::differs_in_result;
use crate::table::Table;
use crate::types::{
    Field, Object, Param, Passing, Qualified, Qualifiers, Scalar, StructId, TemplateArg, Type,
    Types,
};

pub(crate) type FunctionId = Idx<Function>;
pub(crate) type GlobalId = Idx<Global>;
pub(crate) type PortId = Idx<Port>;

/// All that the queries of a database have defined, for all the units that it has seen.
#[derive(Default)]
pub(crate) struct Definitions {
    pub types: Types,
    pub decls: Table<DeclKey, DeclKey>,
    /// By the first declaration, its template's arguments and the parameters.
    pub functions: Table<(DeclId, Vec<TemplateArg>, Vec<Param>), Function>,
    pub globals: Table<GlobalKey, Global>,
    /// By the key of the item that has the block, or of one that has a member of `$Globals`.
    pub cbuffers: Table<(Digest, Loc), CBuffer>,
    pub ports: Table<(), Port>,
}

impl Definitions {
    /// One of the resources that a global holds.
    pub fn resource(&self, global: GlobalId, index: u32) -> (Object, &Binding) {
        let GlobalKind::Uniform { resources, .. } = &self.globals[global].kind else {
            unreachable!("only uniforms are bound");
        };
        (resources[index as usize].0, &resources[index as usize].1)
    }

    /// What the declaration of a variable, a field or a result says, for it and for its elements.
    pub fn qualifiers(&self, value: &Expr, body: &Body) -> Qualifiers {
        match (&value.kind, value.whole().map(|whole| whole.ty)) {
            (&ExprKind::Local(local), _) => body.locals[local].qualifiers,
            (&ExprKind::Global(global), _) => self.globals[global].qualifiers,
            (&ExprKind::Field(_, index), Some(Type::Struct(id))) => {
                self.types[id].fields[index].qualifiers
            }
            (&ExprKind::Call(function, _), _) if !value.ty.is_aggregate() => {
                let Qualifiers { coherent, reorder_coherent, norm, .. } =
                    self.functions[function].qualifiers;
                Qualifiers { coherent, reorder_coherent, norm, ..Qualifiers::default() }
            }
            (ExprKind::Element(array, _), Some(Type::Array(_))) => self.qualifiers(array, body),
            _ => Qualifiers::default(),
        }
    }
}

pub(crate) struct Entry {
    /// Takes nothing and returns nothing: it calls the function that the source defines.
    pub wrapper: FunctionId,
    /// A hull shader's second one.
    pub patch_constants: Option<FunctionId>,
    pub description: Arc<dxil_spec::Entry>,
    pub streams: Vec<Stream>,
    pub root_signature: Option<(&'static str, Loc)>,
}

/// The way in or out for one parameter or result of an entry.
pub(crate) struct Port {
    /// Tells it from the other ports of a program.
    pub name: String,
    /// The op that reads or writes an element.
    pub access: dxil_spec::Op,
    /// The parameter is an array of vertices, and the wires are those of one of them.
    pub is_per_vertex: bool,
    /// One for each leaf.
    pub wires: Vec<Wire>,
}

#[derive(Clone, Copy)]
pub(crate) struct Wire {
    pub scalar: Scalar,
    pub source: Source,
    /// `-precise-output` names its semantic.
    pub is_precise: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Element {
        id: u32,
        row: u32,
        column: u8,
    },
    /// A component of a value that has an op of its own.
    System(SemanticKind, u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stream {
    pub ty: Type,
    /// Among those of its geometry shader.
    pub index: u8,
    pub port: PortId,
}

pub(crate) struct Function {
    /// As messages name it.
    pub name: String,
    /// As the IR names it.
    pub symbol: String,
    /// A method's first is `this`.
    pub params: Vec<Param>,
    pub result: Type,
    /// Of the result.
    pub qualifiers: Qualifiers,
    /// Seen from outside the module: an entry, exported, or declared and left for the linker.
    pub is_external: bool,
    pub is_noinline: bool,
    /// Its name in its definition, if it has one.
    pub at: Loc,
    pub kind: FunctionKind,
}

pub(crate) enum FunctionKind {
    Declared(Origin),
    /// The pipeline calls it.
    Wrapper {
        body: Body,
        includes_helper_lanes: bool,
    },
    /// It gives a static its first value.
    Initializer(Body),
}

/// What a checker needs to find a function's declarations again.
#[derive(Clone)]
pub(crate) struct Origin {
    pub decl: DeclId,
    pub args: Vec<TemplateArg>,
    /// The struct of a method that isn't `static`.
    pub owner: Option<StructId>,
    /// Of a template, or within one.
    pub is_instance: bool,
    /// The function as it is declared, if this one gives lengths to its arrays.
    pub unsized_original: Option<FunctionId>,
    pub body: Option<Loc>,
}

impl Function {
    /// One that the source doesn't spell out, with no parameters and no result.
    pub fn procedure(name: String, at: Loc, kind: FunctionKind) -> Function {
        Function {
            symbol: name.clone(),
            name,
            params: Vec::new(),
            result: Type::Void,
            qualifiers: Qualifiers::default(),
            is_external: false,
            is_noinline: false,
            at,
            kind,
        }
    }
    pub fn origin(&self) -> Option<&Origin> {
        if let FunctionKind::Declared(origin) = &self.kind { Some(origin) } else { None }
    }

    /// Where its body is written.
    pub fn source(&self) -> Option<Loc> {
        self.origin()?.body
    }

    /// The error for a function that has the symbol of an earlier one.
    pub fn clash(&self, first: &Function) -> Diagnostic<Loc> {
        match self.result == first.result {
            true => crate::names::redefinition(&self.name, self.at, first.at),
            false => differs_in_result(&self.name, self.at, first.at),
        }
    }

    /// `ns::f(float3, out int)`
    pub fn display(&self, types: &Types) -> String {
        let param = |param: &Param| {
            let direction = match param.passing {
                Passing::In => "",
                Passing::Out => "out ",
                Passing::InOut => "inout ",
                Passing::Reference => "groupshared ",
            };
            format!("{direction}{}", types.display(param.ty))
        };
        format!(
            "{}({})",
            self.name,
            Vec::from_iter(self.written_params().iter().map(param)).join(", ")
        )
    }

    /// The parameters that a call writes arguments for.
    pub fn written_params(&self) -> &[Param] {
        &self.params[usize::from(self.origin().is_some_and(|it| it.owner.is_some()))..]
    }
}

pub(crate) struct CheckedBody {
    /// `None` if it cannot be parsed. After other errors it lacks the statements that have them.
    pub body: Option<Body>,
    pub diagnostics: Vec<Diagnostic<Loc>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct GlobalKey {
    pub decl: DeclId,
    pub args: Vec<TemplateArg>,
    /// It is a writable copy of the uniform, or says whether the `static` local has its value.
    pub is_companion: bool,
}

pub(crate) struct Global {
    pub symbol: String,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub kind: GlobalKind,
    pub at: Loc,
    /// Its value, if that only gives a name or a shape to what the application binds. Unless the
    /// program changes the static, it is read from there, and not copied.
    pub view: Option<Expr>,
    pub initializer: OnceLock<FunctionId>,
    /// For the emitter, so that a table is built once.
    pub ir: OnceLock<Arc<dxil_ir::Global>>,
}

impl Global {
    pub fn new(
        symbol: String,
        Qualified { ty, qualifiers }: Qualified,
        kind: GlobalKind,
        at: Loc,
    ) -> Global {
        Global {
            symbol,
            ty,
            qualifiers,
            kind,
            at,
            view: None,
            initializer: OnceLock::new(),
            ir: OnceLock::new(),
        }
    }
}

pub(crate) enum GlobalKind {
    Constant(Constant),
    /// One for each thread. Without a value it starts as zero.
    Static(Option<Constant>),
    GroupShared,
    Subobject(dxil_spec::Subobject<&'static str>),
    /// What the application binds: its numbers lie in a cbuffer, and each object is a resource.
    Uniform {
        numbers: Option<(Idx<CBuffer>, u32)>,
        resources: Vec<(Object, Binding)>,
    },
}

pub(crate) struct CBuffer {
    pub binding: Binding,
    pub size: u32,
    pub is_tbuffer: bool,
    /// Each with its offset.
    pub members: Vec<(Field, u32)>,
}
