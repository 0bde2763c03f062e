//! Passes from IR to IR that know nothing of DXIL.

pub mod legalize;
mod pipeline;
mod runner;

pub use pipeline::{Callees, Level, Options, cleanup, needs_preparing, optimize, prepare};
pub use runner::Runner;
