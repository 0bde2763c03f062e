//! Which members of a constant buffer the code reads.

use std::collections::BTreeSet;

const ROW: u32 = 16;
/// The size of the smallest member.
const HALF: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reads {
    /// The offsets of the first and last half of each value that is read from a known row.
    offsets: BTreeSet<u32>,
    has_computed_row: bool,
}

impl Reads {
    /// Notes a read of `size` bytes that start `within` a row.
    pub(crate) fn add(&mut self, row: Option<u32>, within: u32, size: u32) {
        let Some(row) = row else { return self.has_computed_row = true };
        let start = row.wrapping_mul(ROW);
        self.offsets.extend([within, within + size - HALF].map(|it| start.wrapping_add(it)));
    }

    pub(super) fn merge(&mut self, other: &Reads) {
        self.offsets.extend(&other.offsets);
        self.has_computed_row |= other.has_computed_row;
    }

    /// Whether a member that has the bytes from `start` to `end` for itself may be read.
    /// A computed row counts for all members of several rows: one that is wrongly reported as used
    /// only costs its upload.
    pub(super) fn touch(&self, start: u32, end: u32, can_be_indexed: bool) -> bool {
        (self.has_computed_row && can_be_indexed) || self.offsets.range(start..end).next().is_some()
    }
}
