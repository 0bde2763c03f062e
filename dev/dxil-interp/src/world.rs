//! What a shader reads, other than what it wrote itself.

mod given;
mod made_up;

pub use given::dispatch;
pub use made_up::{Dictionary, MadeUp, Recipe};

use crate::number::Scalar;
use crate::space::{Location, Spaces};

pub trait World {
    /// The location is a multiple of 4 bytes.
    fn word(&mut self, spaces: &Spaces, location: Location, hint: Hint) -> u32;

    /// Whether a store there takes effect.
    fn holds(&self, spaces: &Spaces, location: Location) -> bool;

    fn is_made_up(&self) -> bool;
}

/// What a word is read as. Of two uses, the later one here says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    Unused,
    /// An index, a count or an enumerator.
    Count,
    /// One that is tested for being this.
    Tested(u32),
    /// Two counts.
    Shorts,
    /// The upper word of a 64-bit one.
    Upper,
    /// Flags, or packed fields.
    Bits,
    Halves,
    Float,
    /// The upper word of a `double`.
    Double,
    /// A resource's extent.
    Size,
    /// Evenly random, for a decision such as whether a ray hits.
    Choice,
}

impl Hint {
    pub fn of(ty: Scalar) -> Hint {
        if ty.is_float() { Hint::Float } else { Hint::Count }
    }
}
