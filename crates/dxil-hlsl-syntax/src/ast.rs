//! Syntax trees. They hold no position but item-relative [`Span`]s, so equal text gives equal trees.
//!
//! No tree is higher than [`MAX_HEIGHT`], which makes recursion over one safe.

mod decl;
mod expr;
mod stmt;
mod types;

pub use self::{decl::*, expr::*, stmt::*, types::*};
use crate::{Name, Span};

/// The most levels that a tree has, where `a + b + c` and `else if` each add one.
pub const MAX_HEIGHT: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ident {
    /// Operators are named as in `operator+`, `operator[]` and `operator()`, and a conversion
    /// operator as in `operator int`.
    pub name: Name,
    pub span: Span,
}

/// A possibly qualified name: `a`, `::a`, `ns::S<int>::f<2>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// Starts with `::`.
    pub global: bool,
    /// All segments but the last.
    pub qualifiers: Vec<Segment>,
    pub last: Segment,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Segment {
    pub ident: Ident,
    /// `Some` of nothing for `<>`.
    pub args: Option<Box<[TemplateArg]>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TemplateArg {
    /// A lone path comes as a type unless it is known to be a value, so it may name a constant.
    Type(Type),
    Value(Expr),
}

/// `[numthreads(8, 8, 1)]` or `[[vk::binding(0)]]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// The `vk` of `vk::binding`.
    pub namespace: Option<Name>,
    /// In lower case, as attributes ignore case.
    pub name: Ident,
    pub args: Vec<Expr>,
    pub span: Span,
}

impl Path {
    /// The name, if the path is nothing more than that.
    pub fn as_ident(&self) -> Option<Ident> {
        let is_plain = !self.global && self.qualifiers.is_empty() && self.last.args.is_none();
        is_plain.then_some(self.last.ident)
    }

    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.qualifiers.iter().chain([&self.last])
    }
}

impl Segment {
    /// The `x` of `__decltype(x)::`, which is kept as the segment's argument.
    pub fn decltype_operand(&self) -> Option<&Expr> {
        match (self.ident.name, self.args.as_deref()?) {
            (crate::name::sym::DXC_DECLTYPE, [TemplateArg::Value(value)]) => Some(value),
            _ => None,
        }
    }
}

impl From<Ident> for Path {
    fn from(ident: Ident) -> Path {
        let last = Segment { ident, args: None };
        Path { global: false, qualifiers: Vec::new(), last, span: ident.span }
    }
}
