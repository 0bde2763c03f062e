//! The checked program: names are resolved, every expression has a type, and every conversion is
//! spelt out. The checker writes it, and the emitter reads nothing else.

use std::ops::Range;

use dxil_hlsl_syntax::Place;
use dxil_hlsl_syntax::ast::BinaryOp;
use dxil_spec::{SemanticKind, Signatures};
use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;

use crate::builtins::Signature;
use crate::constant::Constant;
use crate::types::{Bits, Field, Object, Qualifiers, Scalar, Type, Types};

pub(crate) type FunctionId = Idx<Function>;
pub(crate) type GlobalId = Idx<Global>;
pub(crate) type PortId = Idx<Port>;
pub(crate) type LocalId = Idx<Local>;

#[derive(Default)]
pub(crate) struct Program {
    pub types: Types,
    pub functions: Arena<Function>,
    pub globals: Arena<Global>,
    pub cbuffers: Arena<CBuffer>,
    pub parsed_bodies: Vec<Place>,
    pub entries: Vec<Entry>,
    /// The functions that the pipeline calls.
    pub wrappers: Vec<FunctionId>,
    /// The registers that no resource gets unless it names them.
    pub reserved: Vec<(dxil_spec::ResourceClass, dxil_spec::Binding)>,
    pub ports: Arena<Port>,
    pub streams: Vec<Stream>,
    pub exports: Vec<FunctionId>,
    /// In a library, the functions that give statics their first values, in the order to run.
    pub initializers: Vec<FunctionId>,
    /// The static that each `discard` and `clip` must set, if something reads it.
    pub discarded: Option<GlobalId>,
    /// The statics that only give a name or a shape to what the application binds, and that nothing
    /// changes. They are read from there, and not copied.
    pub views: FxHashMap<GlobalId, Expr>,
}

impl Program {
    /// If `whole` is a view that lists a struct's fields one by one, those.
    pub fn viewed_fields(&self, whole: &Expr) -> Option<&[Expr]> {
        let (ExprKind::Global(global), Type::Struct(id)) = (&whole.kind, whole.ty) else {
            return None;
        };
        let ExprKind::Compose(parts) = &self.views.get(global)?.kind else { return None };
        let fields = self.types[id].fields.iter().map(|field| field.ty);
        fields.eq(parts.iter().map(|part| part.ty)).then_some(parts)
    }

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
    pub function: FunctionId,
    /// `"hlsl.shader"` and the rest.
    pub attributes: Vec<(&'static str, String)>,
    pub signatures: Signatures,
    /// A hull shader's second root.
    pub patch_constants: Option<FunctionId>,
    pub root_signature: Option<(String, Place)>,
}

/// The way in or out for one parameter or result of an entry.
pub(crate) struct Port {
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
    /// Seen from outside the module: exported, or declared and left for the linker.
    pub is_external: bool,
    pub is_noinline: bool,
    pub body: Option<Body>,
    pub at: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Param {
    pub ty: Type,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Passing {
    In,
    Out,
    InOut,
    /// No copy: `this`, a `groupshared` parameter, or the target of an atomic operation.
    Reference,
}

#[derive(Default)]
pub(crate) struct Body {
    /// The parameters come first.
    pub locals: Arena<Local>,
    pub stmts: Vec<Stmt>,
    /// The local that each assignment changes, in the order of the source.
    pub writes: Vec<LocalId>,
    /// Whether it has a `switch` on an enum, which may leave no way to the end of the body.
    pub switches_on_enum: bool,
}

pub(crate) struct Local {
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// The value of a constant with a constant initializer.
    pub value: Option<Constant>,
}

pub(crate) struct Global {
    pub symbol: String,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub kind: GlobalKind,
}

pub(crate) enum GlobalKind {
    Constant(Constant),
    /// One for each thread. Without a value it starts as zero.
    Static(Option<Constant>),
    GroupShared,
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

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// As in [`DeclaredResource::key`](dxil_spec::reflection::DeclaredResource::key).
    pub key: String,
    /// Without one, the back end chooses.
    pub register: Option<u32>,
    pub space: u32,
    /// Of an array, where 0 is unbounded.
    pub lengths: Vec<u32>,
    pub qualifiers: Qualifiers,
    pub rank: Rank,
}

impl Binding {
    /// 0 for an unbounded array.
    pub fn count(&self) -> u32 {
        self.lengths.iter().copied().fold(1, u32::saturating_mul)
    }
}

/// Where a resource stands among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rank {
    /// The lowest comes first.
    pub order: (Group, u32, i64),
    /// The constant buffer that it is or is declared in, counted from `$Globals`.
    pub buffer: Option<u32>,
    /// What is written for it within a `cbuffer` block.
    pub register_in_block: Option<(u32, Place)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Group {
    Alone,
    /// In a global struct, or in a `cbuffer` block.
    InBuffer,
    TextureBuffer,
}

pub(crate) enum Stmt {
    Expr(Expr),
    Declare(LocalId, Option<Expr>),
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        hint: Option<BranchHint>,
    },
    Loop(Box<Loop>),
    Switch {
        value: Expr,
        cases: Vec<Case>,
        hint: Option<BranchHint>,
    },
    /// Within a `switch` under examination, which then sorts its statements into cases.
    Label(usize),
    Break,
    Continue,
    Discard(Place),
    Return(Option<Expr>),
}

#[derive(Clone, Copy)]
pub(crate) enum BranchHint {
    Branch = 1,
    Flatten = 2,
    ForceCase = 5,
}

pub(crate) struct Loop {
    /// The declaration in `while (int n = f())`.
    pub prelude: Vec<Stmt>,
    pub condition: Option<Expr>,
    /// Not so for `do`.
    pub tests_first: bool,
    pub body: Vec<Stmt>,
    pub step: Option<Expr>,
    pub hint: Option<LoopHint>,
    /// Its share of [`Body::writes`].
    pub writes: Range<usize>,
    pub at: Place,
}

#[derive(Clone, Copy)]
pub(crate) enum LoopHint {
    Unroll,
    /// `[unroll(n)]`
    Limit(u32),
    Keep,
}

/// A run of statements that falls through to the next.
#[derive(Default)]
pub(crate) struct Case {
    pub values: Vec<u64>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub at: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Constant(Constant),
    Local(LocalId),
    Global(GlobalId),
    Field(Box<Expr>, usize),
    /// Some bits of the integer that neighbouring bit fields share.
    Bits(Box<Expr>, Bits),
    /// An element of an array or a vector, or a row of a matrix.
    Element(Box<Expr>, Box<Expr>),
    /// Lanes of a scalar, a vector or a matrix, which count by rows.
    Swizzle(Box<Expr>, smallvec::SmallVec<[u8; 4]>),
    /// The `T` in a `ConstantBuffer<T>`.
    Contents(Box<Expr>),
    /// An element of a structured buffer.
    Record(Box<Expr>, Box<Expr>),
    /// An element of a typed buffer or a texture; `level` is the mip or the sample.
    Texel {
        resource: Box<Expr>,
        coordinates: Box<Expr>,
        level: Option<Box<Expr>>,
    },
    /// The resource at an index of a descriptor heap.
    Heap(Box<Expr>, Qualifiers),
    Input(PortId),
    Output(PortId, Box<Expr>),
    /// One of [`Program::streams`].
    Stream(u32),
    /// Appends a vertex to a stream, or without one restarts its strip.
    Append(Box<Expr>, Option<Box<Expr>>),
    /// To another scalar type or shape, or between aggregates leaf by leaf.
    Convert(Box<Expr>),
    /// A variable under a cast that is written through: the cast's leaves are its first ones.
    Cast(Box<Expr>),
    /// The leaves of all the parts, each converted to the leaf that it fills.
    Compose(Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Lane by lane, on operands of one type, both of which are always evaluated.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A condition and two values: lane by lane, after evaluating all three.
    Select(Box<[Expr; 3]>),
    /// A condition and two values, only one of which is evaluated.
    Branch(Box<[Expr; 3]>),
    Assign(Box<Expr>, Box<Expr>),
    /// `target op= operand`, computed in the operand's type.
    Update {
        op: BinaryOp,
        target: Box<Expr>,
        operand: Box<Expr>,
        yields_old: bool,
    },
    Comma(Box<Expr>, Box<Expr>),
    /// An argument that isn't `in` keeps its own type.
    Call(FunctionId, Vec<Expr>),
    Builtin {
        signature: Box<Signature>,
        object: Option<Box<Expr>>,
        args: Vec<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    /// Flips every bit, of which a `bool` has one.
    Complement,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, at: Place) -> Expr {
        Expr { kind, ty, at }
    }

    pub fn constant(bits: u64, ty: Type, at: Place) -> Expr {
        Expr::new(ExprKind::Constant(smallvec::smallvec![bits]), ty, at)
    }

    pub fn is_variable(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Local(_) | Global(_) | Record(..) | Texel { .. } | Contents(_))
    }

    /// As in C++, `++x` and `x = y` stand for `x`. Where finding `x` has effects, they stay values.
    pub fn into_target(mut self) -> Expr {
        self.write_through_cast();
        let (ExprKind::Assign(target, _) | ExprKind::Update { target, yields_old: false, .. }) =
            &self.kind
        else {
            return self;
        };
        let Some(target) = target.fixed_place().cloned() else { return self };
        let (ty, at) = (self.ty, self.at);
        Expr::new(ExprKind::Comma(Box::new(self), Box::new(target)), ty, at)
    }

    fn write_through_cast(&mut self) {
        let is_aggregate = self.ty.is_aggregate();
        match &mut self.kind {
            ExprKind::Field(whole, _)
            | ExprKind::Bits(whole, _)
            | ExprKind::Element(whole, _)
            | ExprKind::Swizzle(whole, _) => whole.write_through_cast(),
            ExprKind::Convert(whole) if is_aggregate || whole.ty.is_aggregate() => {
                whole.write_through_cast();
                let nothing = Expr::constant(0, Type::Void, self.at);
                self.kind = ExprKind::Cast(Box::new(std::mem::replace(whole, nothing)));
            }
            _ => {}
        }
    }

    /// Whether evaluating it may do more than read.
    pub fn has_effects(&self) -> bool {
        use ExprKind::*;
        match &self.kind {
            Constant(_) | Local(_) | Global(_) | Input(_) => false,
            Field(it, _) | Bits(it, _) | Swizzle(it, _) | Contents(it) => it.has_effects(),
            Convert(it) | Cast(it) | Unary(_, it) => it.has_effects(),
            Element(a, b) | Record(a, b) | Binary(_, a, b) => a.has_effects() || b.has_effects(),
            Compose(parts) => parts.iter().any(Expr::has_effects),
            _ => true,
        }
    }

    /// The part of a variable that this names, if it is the same one each time.
    pub fn fixed_place(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Local(_) | ExprKind::Global(_) => Some(self),
            ExprKind::Comma(_, last) => last.fixed_place(),
            ExprKind::Element(_, index) if !matches!(index.kind, ExprKind::Constant(_)) => None,
            _ => self
                .whole()
                .filter(|&whole| whole.fixed_place().is_some_and(|it| std::ptr::eq(it, whole)))
                .map(|_| self),
        }
    }

    /// The expression that this one is a part of, if it is a part.
    pub fn whole(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Field(whole, _)
            | ExprKind::Bits(whole, _)
            | ExprKind::Element(whole, _)
            | ExprKind::Swizzle(whole, _)
            | ExprKind::Cast(whole) => Some(whole),
            _ => None,
        }
    }

    /// The variable, buffer element or value that this one is a part of.
    pub fn root(&self) -> &Expr {
        self.whole().map_or(self, Expr::root)
    }
}
