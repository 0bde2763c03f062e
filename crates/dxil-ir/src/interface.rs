//! What a front end says of a module beside its code, and how that is written in IR text.

pub mod entry;
pub mod handle;
pub mod node;
pub mod resources;
