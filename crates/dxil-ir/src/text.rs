//! Reading LLVM's textual IR, one item at a time.
//!
//! [`split`] cuts a file into items, only matching the brackets of function bodies. Each item is
//! then parsed from its own text, and reaches the others by name through a [`Scope`]. The query
//! layer supplies a scope that records those lookups; [`parse_module`] has a plain one.

mod attributes;
mod constants;
mod function;
mod instruction;
mod items;
mod lexer;
mod metadata;
mod module;
mod parser;
mod scan;
mod shape;
mod split;
mod types;

use std::ops::Range;

pub use items::{
    Symbol, check_metadata_node, check_named_metadata, parse_attribute_group, parse_declaration,
    parse_global, parse_named_metadata, parse_named_type, parse_string_item, string_global,
};
pub use metadata::locate_metadata;
pub use module::{ModuleError, parse_module, read_module};
pub use shape::FunctionText;
pub use split::{Item, ItemKind, Namespace, split};

use crate::{Attributes, Name, Type};

/// How much of the text a parse keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All that the printer can write back.
    Everything,
    /// What affects the compiled code, and nothing that a front end numbers anew each time. Debug
    /// info and most attachments are dropped, strings are named by their content, and struct names
    /// lose the number that made them unique.
    Meaning,
}

/// The other items of the module. `None` means that there is no such item.
pub trait Scope {
    fn keep(&self) -> Keep;
    fn text(&self, namespace: Namespace, name: &str) -> Option<&str>;
    fn named_type(&self, name: &str) -> Option<Result<Type>>;
    fn attribute_group(&self, number: &str) -> Option<Result<Attributes>>;
    fn symbol(&self, name: &str) -> Option<Result<Symbol>>;
}

pub type Result<T> = std::result::Result<T, Box<Error>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Error {
    pub message: String,
    pub span: Span,
}

/// Bytes within the text of one item.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub namespace: Namespace,
    pub item: Name,
    pub range: Range<usize>,
}
