//! An incremental DirectX shader compiler, as a library.

mod compiler;
mod diagnostic;
#[doc(hidden)]
pub mod direct;
mod hlsl;
mod options;
mod source;

pub use compiler::{Canceller, Compiler, Executed, Output};
pub use diagnostic::{Diagnostic, Location, Note, Severity};
pub use options::{Emit, HlslOptions, Options};
pub use source::{Includes, Language, NoIncludes, Source, decode};
