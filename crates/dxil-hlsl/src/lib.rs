//! HLSL to IR.
#![allow(dead_code, unused_imports)]

mod builtins;
mod constant;
mod hir;
mod options;
mod types;

pub use crate::options::Options;
