//! The registers of one signature, and the rules on which elements may share a row.

use std::ops::Range;

use super::Interpolation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    Arbitrary,
    SystemValue,
    ClipCull,
    TessFactor,
    Generated,
}

impl Rank {
    /// Within a row, this never falls from left to right.
    fn order(self) -> u8 {
        match self {
            Self::Arbitrary => 0,
            Self::SystemValue | Self::ClipCull | Self::TessFactor => 1,
            Self::Generated => 2,
        }
    }

    /// Such an element cannot share a row with an array, which may be indexed at run time.
    fn forbids_indexing(self) -> bool {
        matches!(self, Self::SystemValue | Self::Generated)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) rank: Rank,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) interpolation: Interpolation,
    pub(super) is_16_bit: bool,
}

impl Shape {
    /// One bit if the element goes on above its `row`, and one if it goes on below.
    fn links(self, row: usize) -> u8 {
        u8::from(row > 0) | u8::from(row + 1 < self.rows) << 1
    }
}

#[derive(Clone, Copy, Default)]
struct Register {
    columns: [Option<Rank>; 4],
    /// The last element placed here, with which the next must agree.
    last: Option<Shape>,
    links: u8,
    links_are_fixed: bool,
}

impl Register {
    fn admits(&self, shape: Shape, links: u8, column: usize) -> bool {
        let agrees = self.last.is_none_or(|last| {
            last.is_16_bit == shape.is_16_bit
                && [Interpolation::Undefined, shape.interpolation].contains(&last.interpolation)
        });
        let indexing_clashes = (self.links != 0 && shape.rank.forbids_indexing())
            || (self.links_are_fixed && links & !self.links != 0)
            || (shape.rank == Rank::TessFactor && self.links & !links != 0);
        let in_order = self.columns.iter().enumerate().all(|(at, taken)| match taken {
            None => true,
            Some(rank) if at < column => rank.order() <= shape.rank.order(),
            Some(rank) => at >= column + shape.columns && rank.order() >= shape.rank.order(),
        });
        agrees && !indexing_clashes && in_order
    }
}

#[derive(Clone)]
pub(super) struct Grid(Vec<Register>);

impl Grid {
    pub(super) fn new(rows: usize) -> Self {
        Self(vec![Register::default(); rows])
    }

    /// Puts `shape` in the first place that fits among `rows`, and returns its row and column.
    pub(super) fn take(&mut self, shape: Shape, rows: Range<usize>) -> Option<(usize, usize)> {
        // An array of tessellation factors keeps to the last column.
        let first_column = if shape.rank == Rank::TessFactor && shape.rows > 1 { 3 } else { 0 };
        let columns = first_column..=4usize.checked_sub(shape.columns)?;
        let (row, column) = (rows.start..=rows.end.checked_sub(shape.rows)?)
            .flat_map(|row| columns.clone().map(move |column| (row, column)))
            .find(|&(row, column)| {
                (0..shape.rows).all(|at| self.0[row + at].admits(shape, shape.links(at), column))
            })?;
        for (at, register) in self.0[row..][..shape.rows].iter_mut().enumerate() {
            register.columns[column..][..shape.columns].fill(Some(shape.rank));
            register.last = Some(shape);
            register.links |= shape.links(at);
            register.links_are_fixed |=
                shape.rank.forbids_indexing() || shape.rank == Rank::TessFactor;
        }
        Some((row, column))
    }
}
