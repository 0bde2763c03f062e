//! Passes over a thread's own memory, and what they know of pointers.

pub(crate) mod address;
mod dead_stores;
mod demote;
mod globals;
mod promote;
pub(crate) mod shape;
mod split;
mod tables;

pub(crate) use dead_stores::remove_dead_stores;
pub(crate) use demote::{demote_escaping_values, demote_undominated_values};
pub(crate) use globals::localize_globals;
pub(crate) use promote::promote;
pub(crate) use split::split_allocas;
pub(crate) use tables::extract_tables;
