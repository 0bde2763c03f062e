//! `-Zi`: a second copy of the program, with its lines, variables, call stacks and sources.
//!
//! Optimised, the copy is the program itself, and a variable shows the values that [survive](surviving).
//! Under `-Od` the source is lowered again, [with a watch](watched) after each assignment that keeps
//! its value alive. Positions stay out of all that: a [`Debuggable`] has none, and [`describe`] gives it
//! those of the source at hand.

mod debuggable;
mod frames;
mod from_ir;
pub(crate) mod linked;
mod nodes;
pub(crate) mod parts;
mod sites;
mod surviving;
mod types;
mod watched;

use std::sync::Arc;

use dxil_container::{PartName, read::Container};

pub(crate) use self::debuggable::Debuggable;
pub(crate) use self::from_ir::IrPositions;
pub(crate) use self::nodes::{Subject, describe};
pub(crate) use self::sites::Sites;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub path: Arc<str>,
    pub line: u32,
    pub column: u32,
}

pub(crate) fn has_program(container: &[u8]) -> bool {
    Container::parse(container).is_ok_and(|it| it.part(PartName::PROGRAM).is_some())
}
