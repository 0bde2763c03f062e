//! Passes from IR to IR that know nothing of DXIL's encoding.
//!
//! A function goes through [`prepare`] once its callees have, and if it is emitted through
//! [`resolve_tokens`], [`optimize`], [`legalize`] and [`optimize`] again. Every pass is close to linear, and none
//! recurses over control flow.

#![deny(clippy::disallowed_methods)]

mod census;
mod convergence;
mod dead_code;
mod debug_values;
mod flow;
mod fold;
mod inline;
pub mod legalize;
mod loops;
mod memory;
mod pipeline;
mod precise;
mod reassociate;
mod runner;
mod simplify;
mod slice;
mod structure;

pub use convergence::resolve_tokens;
pub use pipeline::{
    Callees, Level, PipelineOptions, cleanup, extract_tables, is_inlined_early, needs_preparing,
    optimize, prepare, prepare_callee, refine,
};
pub use runner::{ConstantOperands, Runner};
