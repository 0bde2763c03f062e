//! Errors and warnings about IR. They hold no position: the front end knows where a place is.

use crate::Name;

pub type Diagnostic<P = Place> = dxil_diagnostic::Diagnostic<P>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The module as a whole, or its target.
    Module,
    /// A function or a global.
    Symbol(Name),
    /// What the front end numbered `ordinal` in `function`.
    Instruction { function: Name, ordinal: u32 },
    /// The node that these operand indices lead to from named metadata.
    Metadata { name: Name, path: Vec<u32> },
}
