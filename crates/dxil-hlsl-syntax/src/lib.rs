//! HLSL text to syntax trees.
#![allow(dead_code)]

pub mod ast;
mod diagnostic;
mod name;
mod token;

pub use crate::diagnostic::{Diagnostic, Excerpt, Location, Note, Severity};
pub use crate::name::Name;
pub use crate::token::{Span, Token, TokenKind};
