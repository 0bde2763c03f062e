//! An interpreter of DXIL, for judging compilers. It shares only the bitcode reader with ours.
//!
//! [`compare`] runs two containers of any stage on the same made-up inputs, and compares all that
//! they write. [`dispatch`] runs a compute shader on given buffers, as the runner does on lavapipe.
//!
//! An entry point of a [`shader`] becomes a [`program`] over scalar registers. A [`machine`] runs
//! that in waves: it reads a [`world`], leaves a [`trace`], and settles what DXIL leaves open as a
//! [`Variation`] says. A difference counts only if no variation accounts for it.

mod compare;
mod layout;
mod machine;
mod number;
mod program;
mod shader;
mod space;
mod trace;
mod variation;
mod world;

pub use compare::{Options, Report, Verdict, compare};
pub use variation::Variation;
pub use world::dispatch;
