//! An incremental DirectX shader compiler, as a library.
#![doc = include_str!("../README.md")]
#![deny(clippy::disallowed_methods)]

mod compiler;
mod database;
mod debug_info;
mod emit;
mod events;
mod explain;
mod hlsl;
mod locate;
mod options;
mod parallel;
mod queries;
mod report;
mod reuse;
mod source;
mod store;

pub use compiler::{Canceller, Compiler, Output};
pub use dxil_diagnostic::{Code, Location, Severity};
pub use dxil_reflect::reflection;
pub use events::Executed;
pub use options::{DebugInfo, Denormals, HlslOptions, Options, Pdb};
pub use source::{Includes, NoIncludes, Source, decode};

use crate::internal::{Emit, Roots};
use crate::source::Language;

/// An error or a warning. It prints with its place and source line, and then its notes.
pub type Diagnostic = dxil_diagnostic::Diagnostic<Location>;

/// More about a diagnostic, such as the macro or the `#include` that leads to its place.
pub type Note = dxil_diagnostic::Note<Location>;

/// For the project's own driver and tests, as are the hidden methods. Any release may change them.
#[doc(hidden)]
pub mod internal {
    pub use dxil_hlsl_syntax::{Answer, Lookup, Question, Roots};

    pub use crate::hlsl::Fingerprint;
    pub use crate::options::Emit;
    pub use crate::reuse::{Program, ProgramKey, Programs, SharedDatabase};
    pub use dxil_diagnostic::{LocationFormat, Style};
}

#[cfg(doctest)]
#[doc = include_str!("../tests/manual/first-release.md")]
struct FirstReleaseExamples;
