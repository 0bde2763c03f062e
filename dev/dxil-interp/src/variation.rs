//! The choices that DXIL leaves to compilers and drivers. A result that two variations disagree on
//! is one that two correct compilers may disagree on.

use crate::number::{Scalar, fraction, mix};

#[derive(Clone, Copy, Debug)]
pub struct Variation {
    floats: Floats,
    /// The bits of each word that is undefined.
    junk: u32,
    /// Whether an operation that LLVM leaves undefined gives junk, or what hardware gives.
    pub(crate) exploits_undefined: bool,
    /// Which of two orders divergent blocks run in.
    pub(crate) order: usize,
    salt: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Floats {
    Nearest,
    /// Where the rule allows it, an inexact result is off by up to so many steps.
    Noisy(u64),
    /// Every result of an operation under this rule is far off.
    Distorted(Rule),
}

/// How closely a float operation's result is specified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Precise,
    /// It may be reassociated, and may assume that nothing is infinite, NaN or a negative zero.
    Fast,
    /// It stays as it is written, but its last bits are the driver's choice.
    Loose,
}

impl Variation {
    /// IEEE arithmetic. The junk is an ordinary number as a `float` and as two `half`s, and is not
    /// zero, so that a program that wrongly relies on it shows that.
    pub const NONE: Variation = Variation {
        floats: Floats::Nearest,
        junk: 0x3f35_3a6b,
        exploits_undefined: false,
        order: 0,
        salt: 0,
    };

    pub(crate) const OTHER_JUNK: Variation = Variation { junk: 1, ..Variation::NONE };

    /// Shows the results that depend on an operation which is not `precise`.
    pub fn fast_math_distorted(salt: u64) -> Variation {
        Variation { floats: Floats::Distorted(Rule::Fast), salt, ..Variation::NONE }
    }

    /// Shows the results that depend on one which is.
    pub(crate) fn precise_math_distorted(salt: u64) -> Variation {
        Variation { floats: Floats::Distorted(Rule::Precise), salt, ..Variation::NONE }
    }

    /// Another way to run any program: other roundings, and another order.
    pub(crate) fn of_rounding(round: u64) -> Variation {
        let floats = Floats::Noisy([4, 32, 1, 8][round as usize % 4]);
        Variation { floats, order: (round as usize + 1) % 2, salt: round, ..Variation::NONE }
    }

    /// As [`Variation::of_rounding`], with other values for all that is undefined.
    pub(crate) fn of_everything(round: u64) -> Variation {
        let junk = [0, 0xc2f7_d5a4, 1, u32::MAX, 0x47a0_7001].get(round as usize).copied();
        let junk = junk.unwrap_or(mix([round]) as u32 >> (round % 3 * 14));
        Variation { junk, exploits_undefined: true, ..Variation::of_rounding(round) }
    }

    pub(crate) fn junk(&self, ty: Scalar) -> u64 {
        ty.wrap(u64::from(self.junk) * 0x1_0000_0001)
    }

    /// `usual` is what hardware gives for something that LLVM leaves undefined.
    pub(crate) fn undefined(&self, ty: Scalar, usual: u64) -> u64 {
        if self.exploits_undefined { self.junk(ty) } else { usual }
    }

    /// The bits of a float result whose exact value is given.
    #[inline]
    pub(crate) fn round(&self, ty: Scalar, rule: Rule, exact: f64) -> u64 {
        match self.floats {
            Floats::Nearest => ty.encode(exact),
            _ => self.vary(ty, rule, exact),
        }
    }

    /// What a fast comparison gives if it needn't give the right answer.
    pub(crate) fn compare_fast(&self, a: f64, b: f64) -> Option<bool> {
        let is_free = matches!(self.floats, Floats::Noisy(_)) && !(a.is_finite() && b.is_finite());
        is_free.then_some(self.salt.is_multiple_of(2))
    }

    /// A function of the value, so that a program that computes it twice gets it twice.
    fn vary(&self, ty: Scalar, rule: Rule, exact: f64) -> u64 {
        let nearest = ty.encode(exact);
        let (value, hash) = (ty.decode(nearest), mix([self.salt, nearest]));
        match self.floats {
            Floats::Distorted(chosen) if chosen == rule => {
                ty.encode(exact * (4.0 * fraction(hash) - 1.0) + 1.0)
            }
            Floats::Noisy(steps) if rule != Rule::Precise => {
                let sign = 1 << (ty.bits() - 1);
                let is_exact =
                    if ty == Scalar::Double { nearest as u16 == 0 } else { value == exact };
                let steps = if ty == Scalar::Half { steps.min(2) } else { steps };
                match () {
                    () if value.is_finite() && !is_exact => {
                        let size = (nearest & !sign) + hash % (2 * steps + 1);
                        nearest & sign | size.saturating_sub(steps)
                    }
                    () if value == 0.0 => hash & sign,
                    () if value.is_finite() || rule == Rule::Loose => nearest,
                    () => ty.encode([0.0, 1.0, -3.0, 6e4, 0.4][hash as usize % 5]),
                }
            }
            _ => nearest,
        }
    }
}
