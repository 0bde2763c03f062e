//! What a compiled container says, whichever compiler wrote it.
//!
//! The bytes may come from anywhere. Whatever is wrong with them is an [`Error`].
//!
//! It never compiles or signs.

#![deny(clippy::disallowed_methods)]

mod annotations;
pub mod debug_data;
pub mod listing;
pub mod members;
pub mod metadata;
pub mod reflection;
pub mod validate;

use std::fmt;

/// Why bytes cannot be read as what they were taken for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<dxil_container::read::Error> for Error {
    fn from(error: dxil_container::read::Error) -> Error {
        Error(error.to_string())
    }
}

impl From<dxil_bitcode::ReadError> for Error {
    fn from(error: dxil_bitcode::ReadError) -> Error {
        Error(error.to_string())
    }
}

fn error(cause: impl Into<String>) -> Error {
    Error(cause.into())
}

fn malformed(metadata: &str) -> Error {
    error(format!("the metadata `!{metadata}` is malformed"))
}
