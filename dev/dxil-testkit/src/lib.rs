//! Judges for the tests: DXC's validator, LLVM's readers, and execution on lavapipe.
//!
//! Each is a child process with a time limit, so a judge that crashes fails one test. This crate
//! depends on no part of the compiler, so that every part's tests can use it.
//!
//! ```ignore
//! #[dxil_testkit::test(Dxv, Runner)]
//! fn doubles() {
//!     let container = compile(SOURCE);
//!     dxil_testkit::dxc::validate(&container).unwrap();
//!     dxil_testkit::Case::parse("; In: 1 2\n; Out: 2 4").unwrap().check(&container).unwrap();
//! }
//! ```

mod case;
pub mod clang;
mod compiler;
pub mod dxc;
pub mod job;
pub mod library;
pub mod llvm;
pub mod lsp;
pub mod memo;
pub mod process;
mod runner;
mod server;
mod tool;

use std::fmt;
use std::path::{Path, PathBuf};

pub use case::{Case, Expect};
pub use compiler::{CompileError, Compiler};
pub use dxil_testkit_macros::test;
pub use runner::{RunError, run, run_words, translate};
pub use tool::{TOOLS_VARIABLE, Tool, checkout, skip_reason, stamps_dir, tools_dir, wine_launcher};

/// The files under `folder` with the given extension, sorted.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let paths = entries.map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// What a judge said against its input. `unwrap` prints it as it was written.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error(error.to_string())
    }
}
