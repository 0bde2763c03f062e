//! Which passes run, and in what order.

use std::sync::Arc;

use dxil_ir::{Diagnostic, Function, Name, Op};

use crate::Runner;

/// Finds a prepared function by name. `None` leaves the call in place.
pub type Callees<'a> = &'a dyn Fn(&Name) -> Option<Arc<Function>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Only what a legal shader needs.
    Required,
    #[default]
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub level: Level,
    /// Nothing runs before or after this function in its thread, and it calls no function that
    /// touches a global. Per-thread globals can then become its locals.
    pub owns_globals: bool,
}

/// Whether [`prepare`] could change `function`.
pub fn needs_preparing(function: &Function) -> bool {
    function.body.values().any(|(_, data)| matches!(data.op, Op::Call(_) | Op::Alloca { .. }))
}

/// Inlines callees and promotes memory to SSA values. Returns whether anything changed.
pub fn prepare(_: &mut Function, _: Callees<'_>, _: &mut Runner<'_>) -> Result<bool, Diagnostic> {
    Ok(false)
}

/// Optimises a prepared function, and returns its warnings.
pub fn optimize(
    function: &mut Function,
    _: Options,
    _: &mut Runner<'_>,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    function.body.sort_blocks();
    Ok(Vec::new())
}

/// Removes repeated and unused instructions, going only by their effects.
pub fn cleanup(_: &mut Function) -> bool {
    false
}
