//! What a module says of itself beside its code. Each part's writer and reader stand side by side.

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
