//! What a module says of itself beside its code.
//!
//! Most parts have their reader beside their writer. Those of root signatures and subobjects are
//! among the checks, in `dxil-lower`.

pub mod constructors;
pub mod entry;
pub mod handle;
mod node;
pub mod properties;
pub mod rays;
pub mod records;
pub mod resources;
pub mod root_signature;
pub mod settings;
pub mod tags;
