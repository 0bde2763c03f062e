//! The suite's rules for comparing a buffer with the expected one.

use anyhow::{Result, bail, ensure};
use dxil_testkit::job::Scalar;

use super::buffer::Buffer;
use super::yaml::Node;

#[derive(Clone, Copy)]
pub enum Rule {
    Exact,
    /// A distance in representable values, or within `near_zero` of zero an absolute one.
    Ulps {
        limit: u64,
        near_zero: f64,
        may_flush: bool,
    },
    Epsilon {
        limit: f64,
        may_flush: bool,
    },
}

impl Rule {
    pub fn parse(node: &Node) -> Result<Rule> {
        let may_flush = node.get("DenormMode").text().is_none_or(|mode| mode == "Any");
        Ok(match node.name("Rule")? {
            "BufferExact" => Rule::Exact,
            "BufferFloatULP" => {
                let near_zero = node.value_or("ZeroTolerance", 0.0)?;
                Rule::Ulps { limit: node.value("ULPT")?, near_zero, may_flush }
            }
            "BufferFloatEpsilon" => Rule::Epsilon { limit: node.value("Epsilon")?, may_flush },
            other => bail!("it needs the rule {other}"),
        })
    }

    pub fn check(self, actual: &Buffer, expected: &Buffer) -> Result<()> {
        let (got, wanted) = (actual.elements.concat(), expected.elements.concat());
        ensure!(got.len() == wanted.len(), "{} and {} differ in size", actual.name, expected.name);
        let (got, wanted) = (actual.values(&got), actual.values(&wanted));
        let scalar = actual.format.scalar;
        let differs = |&index: &usize| !self.accepts(scalar, got[index], wanted[index]);
        let Some(index) = (0..got.len()).find(differs) else { return Ok(()) };
        let list = |values: &[u64]| {
            let near = values.iter().skip(index.saturating_sub(4)).take(24);
            near.map(|&bits| actual.show(bits)).collect::<Vec<_>>().join(" ")
        };
        bail!(
            "a buffer differs\n{}[{index}], from 4 before:\n  actual: {}\nexpected: {}",
            actual.name,
            list(&got),
            list(&wanted)
        )
    }

    fn accepts(self, scalar: Scalar, actual: u64, expected: u64) -> bool {
        let (Rule::Ulps { may_flush, .. } | Rule::Epsilon { may_flush, .. }) = self else {
            return actual == expected;
        };
        let ((got, _), (wanted, is_denormal)) = (float(scalar, actual), float(scalar, expected));
        if got == wanted || got.is_nan() || wanted.is_nan() {
            return got == wanted || got.is_nan() == wanted.is_nan();
        }
        let same_sign = got.is_sign_negative() == wanted.is_sign_negative();
        if may_flush && is_denormal && got == 0.0 && same_sign {
            return true;
        }
        let distance = (got - wanted).abs();
        match self {
            Rule::Ulps { near_zero, .. }
                if near_zero > 0.0 && got.abs().min(wanted.abs()) <= near_zero =>
            {
                distance <= near_zero
            }
            // Halves are counted across zero too.
            Rule::Ulps { limit, .. } if scalar == Scalar::F16 && !same_sign => {
                (actual & 0x7fff) + (expected & 0x7fff) < limit
            }
            Rule::Ulps { limit, .. } => actual.abs_diff(expected) <= limit,
            Rule::Epsilon { limit, .. } => distance < limit,
            Rule::Exact => false,
        }
    }
}

/// The value of `bits`, and whether it is a denormal that a GPU may flush.
fn float(scalar: Scalar, bits: u64) -> (f64, bool) {
    match scalar {
        Scalar::F16 => (half::f16::from_bits(bits as u16).into(), false),
        Scalar::F64 => (f64::from_bits(bits), f64::from_bits(bits).is_subnormal()),
        _ => (f32::from_bits(bits as u32).into(), f32::from_bits(bits as u32).is_subnormal()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tolerances_have_limits() {
        let rule = Rule::Ulps { limit: 1, near_zero: 0.0, may_flush: true };
        let accepts =
            |a: f32, b: f32| rule.accepts(Scalar::F32, a.to_bits().into(), b.to_bits().into());
        assert!(accepts(1f32.next_up(), 1.0) && !accepts(1f32.next_up().next_up(), 1.0));
        assert!(accepts(f32::NAN, -f32::NAN) && !accepts(f32::NAN, 1.0) && !accepts(1.0, f32::NAN));
        assert!(accepts(0.0, 1e-40) && !accepts(-0.0, 1e-40) && !accepts(1e-40, 0.0));
        assert!(!Rule::Exact.accepts(Scalar::F32, 0, 1 << 31));
    }
}
