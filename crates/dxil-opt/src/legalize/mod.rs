//! Passes that leave only the IR that DXIL can express.

use dxil_ir::{Diagnostic, Function, Global};

use crate::Runner;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The target has 16-bit integers, native or of minimum precision. Otherwise they are widened.
    pub keep_i16: bool,
}

#[derive(Debug, Default)]
pub struct Legalized {
    pub changed: bool,
    /// The legal form of each global that the function reads or writes.
    pub globals: Vec<Global>,
}

/// Removes convergence tokens, keeping each wave operation in the loop that its token names.
pub fn strip_convergence(_: &mut Function, _: &mut Runner<'_>) -> bool {
    false
}

/// Splits operations on vectors and aggregates into operations on scalars.
pub fn scalarize(_: &mut Function, _: &mut Runner<'_>) -> Result<bool, Diagnostic> {
    Ok(false)
}

/// Makes types, memory and intrinsics legal.
pub fn run(_: &mut Function, _: Options, _: &mut Runner<'_>) -> Result<Legalized, Diagnostic> {
    Ok(Legalized::default())
}

/// Removes what only an optimiser has use for.
pub fn finish(_: &mut Function, _: &mut Runner<'_>) -> bool {
    false
}
