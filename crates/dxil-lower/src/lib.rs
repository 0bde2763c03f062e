//! From LLVM IR to DXIL, as stages that are plain functions over comparable values.
//!
//! | stage | from | to |
//! | --- | --- | --- |
//! | [`Config::new`] | the target and two named metadata | what all code depends on |
//! | [`is_exported`], [`keeps_calls`] | one signature | whether it is emitted, and whether inlined |
//! | [`Facts::new`] | `!hlsl.cbs` and a library's constructors | a [`Fact`] for some globals |
//! | [`lower_function`] | one function with its callees inlined | [`Lowered`] code and its [`Summary`] |
//! | [`Usage::merge`] | summaries, in any order and grouping | what the module uses |
//! | [`Resources::new`] | that | registers and ids |
//! | [`Resources::bindings`], [`bind`] | one lowered function | its final code |
//! | [`EntryPoint::new`] | one lowered entry | its stage's properties and signatures |
//! | [`Program::new`] | usage, resources and entries | globals, metadata, flags |
//!
//! Each stage checks what it knows against the validator's rules, so a [`Program`] exists only for
//! a module that may be signed, given that [`stage_validity`] and [`root_signature`] agree.
//!
//! It never reads a file, sees a database or encodes bytes.

#![deny(clippy::disallowed_methods)]

pub mod assembly;
mod bind;
mod config;
mod entry;
mod expand;
mod facts;
pub mod filter_metadata;
mod function;
mod handle_type;
mod offset;
mod operands;
mod ops;
mod program;
pub mod reflection;
mod resources;
pub mod root_signature;
mod roots;
pub mod stage_validity;
pub mod subobjects;
mod summary;

pub use bind::{bind, bind_handles};
pub use config::{Config, LowPrecision};
pub use entry::EntryPoint;
pub use facts::{Context, Fact, Facts};
pub use function::{Lowered, lower_function};
pub use program::Program;
pub use resources::{Bindings, Resources};
pub use roots::{Role, callees_first, is_exported, keeps_calls, wrapped_function};
pub use summary::{Summary, Usage};
