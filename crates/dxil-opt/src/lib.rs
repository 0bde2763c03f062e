//! Passes from IR to IR that know nothing of DXIL's encoding.
//!
//! A function goes through [`prepare`] once its callees have, and if it is emitted through
//! [`optimize`], [`legalize`] and [`optimize`] again. Every pass is close to linear, and none
//! recurses over control flow.

mod census;
mod dead_code;
mod flow;
mod fold;
mod inline;
pub mod legalize;
mod loops;
mod memory;
mod pipeline;
mod precise;
mod runner;
mod simplify;

pub use pipeline::{
    Callees, Level, Options, cleanup, extract_tables, needs_preparing, optimize, prepare,
};
pub use runner::Runner;
