//! An incremental DirectX shader compiler, as a library.
#![doc = include_str!("../README.md")]
#![deny(clippy::disallowed_methods)]

mod compiler;
mod database;
mod debug_info;
mod diagnostic;
#[doc(hidden)]
pub mod direct;
mod emit;
mod events;
mod explain;
mod hlsl;
mod locate;
mod options;
mod parallel;
mod queries;
mod report;
mod source;
mod store;

pub use compiler::{Canceller, Compiler, Output};
pub use diagnostic::{Diagnostic, Location, LocationFormat, Note, Severity, Style};
#[doc(hidden)]
pub use dxil_hlsl_syntax::{Answer, Lookup, Question, Roots};
pub use events::Executed;
pub use hlsl::{Fingerprint, Reach};
pub use options::{DebugInfo, Denormals, Emit, HlslOptions, Options};
pub use source::{Includes, Language, NoIncludes, Source, decode};
