//! The queries, from items to a container. Each wraps a plain function of another crate.
//!
//! A query may assume that the steps before it found no error: [`module::checked`] runs them in
//! order and stops at the first that does, and salsa revalidates dependencies in that same order.

pub(crate) mod bytes;
pub(crate) mod functions;
pub(crate) mod items;
pub(crate) mod module;
pub(crate) mod prepared;
mod problem;
pub(crate) mod recall;
pub(crate) mod setup;

pub(crate) use problem::{Fallible, Problem, Problems};
