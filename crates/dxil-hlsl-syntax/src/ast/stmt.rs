//! Statements.

use super::{Attribute, Decl, Expr};
use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stmt {
    pub attributes: Vec<Attribute>,
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    Decl(Box<Decl>),
    Block(Block),
    If {
        condition: Condition,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    While {
        condition: Condition,
        body: Box<Stmt>,
    },
    DoWhile {
        body: Box<Stmt>,
        condition: Expr,
    },
    /// `init` is an `Empty`, an `Expr` or a `Decl`.
    For {
        init: Box<Stmt>,
        condition: Option<Condition>,
        step: Option<Box<Expr>>,
        body: Box<Stmt>,
    },
    /// Labels stand among the body's statements.
    Switch {
        value: Condition,
        body: Block,
    },
    /// `case value:`, a statement of its own.
    Case(Expr),
    /// `default:`
    Default,
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    /// The variable of `if (int n = f())`, which `value` then names.
    pub decl: Option<Box<Decl>>,
    pub value: Expr,
}
