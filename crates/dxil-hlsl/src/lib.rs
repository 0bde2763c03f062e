//! HLSL to IR: a parsed [`Unit`](dxil_hlsl_syntax::Unit) is checked, and what its entry or its
//! exports reach becomes a [`Module`].
//!
//! All checking and emitting happens in the queries of a [`Database`], which are keyed by content:
//! shaders and versions that agree on a declaration share its work. The crate never reads a file,
//! and no result holds a position. A [`Locator`] leads from a [`Loc`] back to the source.
#![deny(clippy::disallowed_methods)]

mod binding;
mod builder;
mod builtins;
mod check;
mod constant;
mod db;
mod emit;
mod hir;
pub mod ide;
mod identity;
mod keys;
mod link;
mod names;
mod options;
mod output;
pub mod symbols;
mod table;
mod types;

pub use crate::db::{Database, Session};
pub use crate::keys::{Loc, Locator};
pub use crate::options::{CheckOptions, Dialect, Export};
pub use crate::output::{Dependencies, Key, Module, Output, Places};

/// The stack that a compile needs for the tallest trees and the deepest templates that it accepts.
pub const STACK_SIZE: usize = if cfg!(debug_assertions) { 64 << 20 } else { 16 << 20 };
