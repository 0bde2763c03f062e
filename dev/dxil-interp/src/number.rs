//! Scalars. Each is held in 64 bits, zero-extended.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u8),
    Half,
    Float,
    Double,
    /// Also a handle of any kind.
    Pointer,
}

pub const I32: Scalar = Scalar::Int(32);

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits.into(),
            Scalar::Half => 16,
            Scalar::Float => 32,
            Scalar::Double | Scalar::Pointer => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Half | Scalar::Float | Scalar::Double)
    }

    pub fn wrap(self, value: u64) -> u64 {
        value & u64::MAX >> (64 - self.bits())
    }

    pub fn signed(self, value: u64) -> i64 {
        let unused = 64 - self.bits();
        (value << unused) as i64 >> unused
    }

    /// A float's value.
    pub fn decode(self, value: u64) -> f64 {
        match self {
            Scalar::Half => f16::from_bits(value as u16).to_f64(),
            Scalar::Float => f32::from_bits(value as u32).into(),
            _ => f64::from_bits(value),
        }
    }

    /// The nearest float.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Scalar::Half => f16::from_f32(round_to_odd(value)).to_bits().into(),
            Scalar::Float => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

/// Rounds so that a second rounding gives what a single one would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    match value - f64::from(nearest) {
        _ if nearest.to_bits() & 1 == 1 || !nearest.is_finite() => nearest,
        error if error > 0.0 => nearest.next_up(),
        error if error < 0.0 => nearest.next_down(),
        _ => nearest,
    }
}

/// A well-mixed hash, from which all that is made up is drawn.
pub fn mix<const N: usize>(words: [u64; N]) -> u64 {
    words.into_iter().fold(0x243f_6a88_85a3_08d3, |state, word| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        let folded = (product >> 64) as u64 ^ product as u64;
        (folded ^ folded >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
    })
}

/// A hash as a number from 0 up to 1.
pub fn fraction(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}
