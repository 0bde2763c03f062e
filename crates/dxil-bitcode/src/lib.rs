//! LLVM 3.7 bitcode, which is what a DXIL program is.

mod codes;
mod write;

pub use write::{Layout, Needs, Outline, write_module};
