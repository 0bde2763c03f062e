//! The language server behind `dxil-incr lsp`.
//!
//! It holds the editor's buffers, chooses the compile that each is seen in, and puts the protocol's
//! questions to `dxil_hlsl::ide`. It knows nothing of HLSL's meaning itself. Every answer follows
//! from the buffers, the files and the settings of that moment: what is remembered between edits is
//! the compiler's own database, which is keyed by content.

#![deny(clippy::disallowed_methods)]

mod analysis;
mod back_end;
mod buffers;
mod features;
mod position;
mod project;
mod server;
mod uri;
mod workspace;

pub use crate::project::Planner;
pub use crate::server::serve;
