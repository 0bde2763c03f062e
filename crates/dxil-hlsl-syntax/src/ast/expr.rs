//! Expressions.

use super::{Path, Segment, Type};
use crate::name::sym;
use crate::{Name, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Parentheses leave no node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Literal(Literal),
    Path(Box<Path>),
    This,
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `target = value`, or `target op= value`.
    Assign {
        op: Option<BinaryOp>,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Comma(Box<Expr>, Box<Expr>),
    /// A method's callee is a `Member`.
    Call {
        callee: Box<Expr>,
        args: Vec<Expr>,
    },
    /// `float3(a, b)`: a call of what is known to be a type.
    Construct {
        ty: Box<Type>,
        args: Vec<Expr>,
    },
    /// `(T)value` or `static_cast<T>(value)`.
    Cast {
        ty: Box<Type>,
        value: Box<Expr>,
    },
    /// A field, a swizzle or a method. `owner` is the `Base` of `value.Base::member`.
    Member {
        base: Box<Expr>,
        owner: Option<Box<Path>>,
        member: Segment,
    },
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
    InitList(Vec<Expr>),
    SizeofType(Box<Type>),
    SizeofValue(Box<Expr>),
    /// Stands where an error was reported.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Bool(bool),
    /// A character is an `Int` too.
    Int {
        value: u64,
        suffix: IntSuffix,
        is_decimal: bool,
    },
    /// `bits` are those of an `f64`, already rounded to `f32` where the suffix is `f`.
    Float {
        bits: u64,
        suffix: FloatSuffix,
    },
    /// Without quotes or escapes, and with its neighbours joined to it.
    String(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntSuffix {
    None,
    U,
    L,
    Ul,
    Ll,
    Ull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatSuffix {
    None,
    /// `h` or `f16`
    Half,
    /// `f` or `f32`
    Float,
    /// `l` or `f64`
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Neg,
    Not,
    BitNot,
    PreInc,
    PreDec,
    PostInc,
    PostDec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Sub => "-",
            BinaryOp::Mul => "*",
            BinaryOp::Div => "/",
            BinaryOp::Rem => "%",
            BinaryOp::Shl => "<<",
            BinaryOp::Shr => ">>",
            BinaryOp::BitAnd => "&",
            BinaryOp::BitOr => "|",
            BinaryOp::BitXor => "^",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
            BinaryOp::Lt => "<",
            BinaryOp::Gt => ">",
            BinaryOp::Le => "<=",
            BinaryOp::Ge => ">=",
            BinaryOp::Eq => "==",
            BinaryOp::Ne => "!=",
        }
    }

    pub(crate) fn spelled(text: Name) -> Option<BinaryOp> {
        Some(match text {
            sym::PLUS => BinaryOp::Add,
            sym::MINUS => BinaryOp::Sub,
            sym::STAR => BinaryOp::Mul,
            sym::SLASH => BinaryOp::Div,
            sym::PERCENT => BinaryOp::Rem,
            sym::SHL => BinaryOp::Shl,
            sym::SHR => BinaryOp::Shr,
            sym::AMP => BinaryOp::BitAnd,
            sym::PIPE => BinaryOp::BitOr,
            sym::CARET => BinaryOp::BitXor,
            sym::AMP2 => BinaryOp::And,
            sym::PIPE2 => BinaryOp::Or,
            sym::LT => BinaryOp::Lt,
            sym::GT => BinaryOp::Gt,
            sym::LE => BinaryOp::Le,
            sym::GE => BinaryOp::Ge,
            sym::EQ2 => BinaryOp::Eq,
            sym::NE => BinaryOp::Ne,
            _ => return None,
        })
    }

    /// Higher binds tighter.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            BinaryOp::Or => 1,
            BinaryOp::And => 2,
            BinaryOp::BitOr => 3,
            BinaryOp::BitXor => 4,
            BinaryOp::BitAnd => 5,
            BinaryOp::Eq | BinaryOp::Ne => 6,
            BinaryOp::Lt | BinaryOp::Gt | BinaryOp::Le | BinaryOp::Ge => 7,
            BinaryOp::Shl | BinaryOp::Shr => 8,
            BinaryOp::Add | BinaryOp::Sub => 9,
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => 10,
        }
    }
}
