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
pub use diagnostic::{Diagnostic, Location, Note, Severity};
pub use events::Executed;
pub use options::{DebugInfo, Denormals, HlslOptions, Options};
pub use source::{Includes, NoIncludes, Source, decode};

use crate::internal::{Emit, Reach, Roots};
use crate::source::Language;

/// For the project's own driver and tests, as are the hidden methods. Any release may change them.
#[doc(hidden)]
pub mod internal {
    pub use dxil_hlsl_syntax::{Answer, Lookup, Question, Roots};

    pub use crate::diagnostic::{LocationFormat, Style};
    pub use crate::hlsl::{Fingerprint, Reach};
    pub use crate::options::Emit;
}

#[cfg(doctest)]
#[doc = include_str!("../tests/manual/first-release.md")]
struct FirstReleaseExamples;
