//! Reads LLVM 3.7 bitcode, ours or DXC's, into a [`Module`].
//!
//! The stream is first taken apart into blocks and records, so that what a record refers to can be
//! found whatever the order. Every id is checked. Local names and the attributes of a call are
//! dropped, as the IR has no place for them.

mod attributes;
mod constants;
mod function;
mod instructions;
mod metadata;
mod module;
mod stream;
mod types;

use std::fmt;

use dxil_ir::Module;

/// Why bytes are not bitcode that DXIL allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(String);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read the bitcode: {}", self.0)
    }
}

impl std::error::Error for ReadError {}

type Result<T> = std::result::Result<T, ReadError>;

/// Pointers come back typed, and `dx.op` functions as plain callees.
pub fn read_module(bitcode: &[u8]) -> Result<Module> {
    module::read(&stream::module_block(bitcode)?, true)
}

/// As [`read_module`], but definitions get empty bodies.
pub fn read_module_without_bodies(bitcode: &[u8]) -> Result<Module> {
    module::read(&stream::module_block(bitcode)?, false)
}

fn error(cause: impl Into<String>) -> ReadError {
    ReadError(cause.into())
}

/// The item that `id` names.
fn lookup<'a, T>(table: &'a [T], id: u64, what: &str) -> Result<&'a T> {
    let item = usize::try_from(id).ok().and_then(|index| table.get(index));
    item.ok_or_else(|| error(format!("there is no {what} {id}")))
}

/// Signed numbers are stored with the sign in the lowest bit.
fn unrotate(stored: u64) -> i64 {
    match (stored >> 1) as i64 {
        0 if stored == 1 => i64::MIN,
        magnitude if stored & 1 == 1 => -magnitude,
        magnitude => magnitude,
    }
}

/// An alignment is stored as its logarithm plus one, or as 0 for the type's own.
fn alignment(stored: u64) -> Result<u32> {
    match stored {
        0..=30 => Ok(1 << stored >> 1),
        _ => Err(error("an alignment is too large")),
    }
}
