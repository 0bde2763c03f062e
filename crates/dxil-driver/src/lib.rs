//! What the program and the shared library share: flags, and one request to its outputs. It is no
//! public API; that is `dxil-db`.
//!
//! [`flags`] reads a command line into a [`Request`], whose [`Target`] lists shaders and outputs. An
//! [`Engine`] takes each [`Shader`] to its [`Outcome`], reading through [`Files`], and [`output`] makes
//! the bytes of each output.
//!
//! It never prints, watches a folder, opens a socket of its own, or handles a signal.

#![deny(clippy::disallowed_methods)]

mod cancel;
mod compile;
mod failure;
pub mod files;
pub mod flags;
pub mod in_process;
pub mod messages;
pub mod output;
mod plan;
pub mod stack;
pub mod validator;

pub use dxil_reflect::listing::disassemble;

pub use crate::cancel::{Cancel, INTERRUPTED};
pub use crate::compile::*;
pub use crate::failure::{Exit, Failure};
pub use crate::files::{
    Aspect, Dependency, Files, LARGEST_SOURCE, Program, STANDARD_STREAM, Sources, Stamps, Supplier,
};
pub use crate::flags::{Action, Depfile, ParsedFlags, Request, Settings};
pub use crate::plan::*;

/// Names this very compiler, in cache keys and in the daemon's handshake.
pub const IDENTITY: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("DXIL_INCR_SOURCES"));

/// The same bytes on every machine, for keys and for what is stored.
pub fn to_bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the value is plain data")
}
