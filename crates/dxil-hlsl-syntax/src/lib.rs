//! HLSL text to syntax trees.
//!
//! The work is cut so that most of it can be shared or skipped:
//!
//! 1. [`SourceFile::new`] lexes a file once, for every unit that includes it.
//! 2. [`preprocess`] gives a unit's [`Token`]s, which hold no positions. Each stretch of a file is a
//!    query, shared by the units that agree on the macros that it reads.
//! 3. [`parse`] cuts them into [`Item`]s, one per declaration, that compare equal wherever they
//!    stand. It only matches the braces of function bodies. Each run of items is a query too.
//! 4. [`Item::parse_body`] parses a body when someone needs it.
//! 5. A [`Fingerprint`] tells, without any of this, that an edit changes nothing that was used.
//!
//! It never reads a file itself, and knows no type but by its name.

#![deny(clippy::disallowed_methods)]

pub mod ast;
mod digest;
mod fingerprint;
pub mod ide;
mod lexer;
mod literal;
mod memo;
mod name;
mod parse;
mod preprocess;
mod root_signature;
mod source;
mod summary;
mod token;
mod unit;

pub use dxil_diagnostic::{Code, Diagnostic, Location, Note, Severity};

pub use crate::digest::{Digest, Digester};
pub use crate::fingerprint::Fingerprint;
pub use crate::name::Name;
pub use crate::parse::{NameKind, Scope, parse};
pub use crate::preprocess::{
    Answer, Files, Include, Lookup, PreprocessOptions, Preprocessed, Question, Roots, SearchPath,
    preprocess,
};
pub use crate::root_signature::{parse_local_root_signature, parse_root_signature};
pub use crate::source::SourceFile;
pub use crate::summary::{Mention, Part, Role, Summary};
pub use crate::token::{Span, Token, TokenKind};
pub use crate::unit::{Item, ItemId, ItemSpan, Unit};
