//! All that a run wrote.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::number::Scalar;
use crate::space::{Location, SpaceId};

#[derive(Default)]
pub struct Trace {
    /// The last word that each thread wrote to each place.
    pub words: FxHashMap<Place, Word>,
    /// What shared memory holds at the end.
    pub memory: FxHashMap<Location, Word>,
    pub is_finished: bool,
    /// The threads that reached `unreachable`.
    pub lost_threads: Vec<u32>,
    pub accesses: FxHashMap<SpaceId, Accesses>,
    /// For each of the program's blocks.
    pub entered: Vec<bool>,
    /// Instructions, times the lanes that ran them.
    pub steps: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub thread: u32,
    /// How many events the thread had before: barriers, traced rays, atomics and the like. Each
    /// may let others see memory, so no store moves across one.
    pub events: u32,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub bits: u32,
    /// Those that were written.
    pub mask: u32,
    pub kind: Kind,
}

/// From the most exact comparison to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Bits,
    Float,
    /// A `half` that is held as a `float`.
    WideHalf,
    Halves,
}

bitflags::bitflags! {
    /// What a handle tells the driver.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Marks: u8 {
        const NON_UNIFORM = 1;
        const GLOBALLY_COHERENT = 2;
        const REORDER_COHERENT = 4;
    }
}

/// The marks that every access to a resource had.
#[derive(Clone, Copy)]
pub struct Accesses {
    pub marked: Marks,
    /// Or had no need of.
    pub safe: Marks,
}

impl Word {
    /// With `newer` written over it.
    pub fn overlaid(self, newer: Word) -> Word {
        let is_covered = self.mask & !newer.mask == 0;
        Word {
            bits: self.bits & !newer.mask | newer.bits,
            mask: self.mask | newer.mask,
            kind: if is_covered || self.kind == newer.kind { newer.kind } else { Kind::Bits },
        }
    }

    /// How far apart two words of this kind are, less the last bits' rounding if `is_tolerant`.
    pub fn distance(a: Option<Word>, b: Option<Word>, kind: Kind, is_tolerant: bool) -> f64 {
        let (a, b) = match (a, b) {
            (None, None) => return 0.0,
            (Some(a), Some(b)) if a.mask == b.mask => (a.bits, b.bits),
            _ => return f64::INFINITY,
        };
        let floats = |ty: Scalar, shift: u32, relative: f64, least: f64| {
            let [a, b] = [a, b].map(|bits| ty.decode(ty.wrap((bits >> shift).into())));
            let tolerance = if is_tolerant { relative * a.abs().max(b.abs()) + least } else { 0.0 };
            match (a - b).abs() {
                _ if a == b || a.is_nan() && b.is_nan() => 0.0,
                gap if gap.is_finite() => (gap - tolerance).max(0.0),
                _ => f64::INFINITY,
            }
        };
        let half = |ty, shift| floats(ty, shift, 2e-3, 1e-7);
        match kind {
            Kind::Bits => a.wrapping_sub(b).min(b.wrapping_sub(a)).into(),
            Kind::Float => floats(Scalar::Float, 0, 1e-5, f32::MIN_POSITIVE.into()),
            Kind::WideHalf => half(Scalar::Float, 0),
            Kind::Halves => half(Scalar::Half, 0).max(half(Scalar::Half, 16)),
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Float | Kind::WideHalf => write!(f, "{:?}", f32::from_bits(self.bits)),
            _ if self.mask == u32::MAX => write!(f, "{:#x}", self.bits),
            _ => write!(f, "{:#x} under {:#x}", self.bits, self.mask),
        }
    }
}
