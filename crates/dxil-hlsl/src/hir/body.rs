//! Typed statements and expressions.

use std::ops::Range;

use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ast::BinaryOp;
use la_arena::{Arena, Idx};

use super::{FunctionId, GlobalId, PortId};
use crate::Loc;
use crate::builtins::Signature;
use crate::constant::{Constant, UnaryOp};
use crate::types::{Bits, Qualifiers, Type};

pub(crate) type LocalId = Idx<Local>;

#[derive(Default)]
pub(crate) struct Body {
    /// The parameters come first.
    pub locals: Arena<Local>,
    pub stmts: Vec<Stmt>,
    /// Its closing brace, if the source has one.
    pub end: Option<Loc>,
    /// The local that each assignment changes, in the order of the source.
    pub writes: Vec<LocalId>,
    /// Whether it has a `switch` on an enum, which may leave no way to the end of the body.
    pub switches_on_enum: bool,
    pub uses: Uses,
}

/// What a body has to do with the rest of a program, in the order of its source.
#[derive(Default)]
pub(crate) struct Uses {
    pub calls: Vec<(FunctionId, Loc)>,
    pub globals: Vec<GlobalId>,
    /// Those among them that it changes.
    pub written: Vec<GlobalId>,
    /// Each name that it uses, and the name in the declaration behind it.
    pub references: Vec<(Loc, Loc)>,
    /// The `groupshared` variables that it hands to `DispatchMesh`.
    pub mesh_payloads: Vec<GlobalId>,
    /// Those with access qualifiers.
    pub ray_payloads: Vec<crate::types::StructId>,
    pub needs: Needs,
}

bitflags::bitflags! {
    /// What a body does whose code depends on the program's entries.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Needs: u8 {
        const HELPER_LANE = 1;
        const DISCARD = 2;
        const PARTITIONING = 4;
        const STREAMS = 8;
    }
}

pub(crate) struct Local {
    /// `None` if the source doesn't spell it out.
    pub name: Option<(Name, Loc)>,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// The value of a constant with a constant initializer.
    pub value: Option<Constant>,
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
    /// A keyword or a closing brace, at which a debugger can stop.
    Stop(Loc),
    Break,
    Continue,
    Discard(Loc),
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
    pub at: Loc,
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
    pub at: Loc,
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
    /// A shader's input, or an output of a mesh shader.
    Port(PortId),
    Provided(Provided),
    Output(PortId, Box<Expr>),
    /// The geometry shader's stream whose vertices leave through this port.
    Stream(PortId),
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

/// A value that no expression of the source makes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Provided {
    /// Of a variable without an initializer: new queries and hit objects, and zeros.
    Initial,
    MeshPayload,
    /// A node's input, or its output with this index.
    NodePort {
        index: u32,
        extra: dxil_spec::NodeFlags,
    },
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, at: Loc) -> Expr {
        Expr { kind, ty, at }
    }

    pub fn constant(bits: u64, ty: Type, at: Loc) -> Expr {
        Expr::new(ExprKind::Constant(smallvec::smallvec![bits]), ty, at)
    }

    /// A string literal is an array of `int`s where it is indexed or passed. All else stays as it is.
    pub fn into_characters(self) -> Expr {
        match (&self.kind, self.ty) {
            (ExprKind::Compose(parts), Type::String) if let [codes] = &parts[..] => codes.clone(),
            _ => self,
        }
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
            Constant(_) | Local(_) | Global(_) | Port(_) => false,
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

impl Stmt {
    /// `variable = value;`
    pub fn assign(variable: ExprKind, value: Expr) -> Stmt {
        let (ty, at) = (value.ty, value.at);
        let target = Expr::new(variable, ty, at);
        Stmt::Expr(Expr::new(ExprKind::Assign(target.into(), value.into()), ty, at))
    }
}
