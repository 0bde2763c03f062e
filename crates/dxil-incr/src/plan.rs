//! Plans the targets of `build`.

pub mod folders;
mod permutations;
pub mod shadermake;
