//! LLVM 3.7 bitcode, which is what a DXIL program is.
//!
//! It never checks what a program means, and knows no container.

#![deny(clippy::disallowed_methods)]

mod codes;
mod debug_info;
mod read;
mod write;

pub use read::{ReadError, read_module, read_module_without_bodies};
pub use write::debug_info::{DebugCall, DebugField, DebugInfo, DebugLocation, DebugNode};
pub use write::{Layout, Needs, Outline, write_debug_module, write_module};
