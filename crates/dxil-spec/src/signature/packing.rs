//! Gives signature elements their registers.
//!
//! Stages are linked by register, and may come from different compilers, so the result must be
//! DXC's default ("prefix stable"): each element in turn takes the first place where it fits.

use std::fmt;

use super::{Interpolation, Interpretation, Location, SignatureElement, SignaturePoint};
use crate::ShaderModel;

const ROWS: usize = 32;
const CLIP_CULL_ROWS: usize = 2;

/// The element at this index found no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DoesNotFit(pub usize);

impl fmt::Display for DoesNotFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Failed to allocate all signature elements in available space.")
    }
}

impl std::error::Error for DoesNotFit {}

impl SignaturePoint {
    /// Sets the location of every element that takes a register.
    pub fn pack(
        self,
        elements: &mut [SignatureElement],
        native_low_precision: bool,
    ) -> Result<(), DoesNotFit> {
        let mut streams: [Packer; 4] = Default::default();
        let mut next_vertex_row = 0;
        for (index, element) in elements.iter_mut().enumerate() {
            let rank = match self.interpret(element.kind, ShaderModel::LATEST) {
                Some(Interpretation::Arbitrary | Interpretation::Target) => Rank::Arbitrary,
                Some(Interpretation::SystemValue) => Rank::SystemValue,
                Some(Interpretation::ClipCull) => Rank::ClipCull,
                Some(Interpretation::TessFactor) => Rank::TessFactor,
                Some(Interpretation::Generated) => Rank::Generated,
                _ => continue,
            };
            let shape = Shape {
                rank,
                rows: element.indices.len(),
                columns: element.columns.into(),
                interpolation: element.interpolation,
                is_16_bit: native_low_precision && element.element.bits() == 16,
            };
            let place = match self {
                Self::VertexIn => {
                    let row = next_vertex_row;
                    next_vertex_row += shape.rows;
                    (next_vertex_row <= ROWS).then_some((row, 0))
                }
                Self::PixelOut => element.indices.first().map(|&target| (target as usize, 0)),
                _ => streams.get_mut(usize::from(element.stream)).and_then(|s| s.add(shape)),
            };
            let (row, column) = place.ok_or(DoesNotFit(index))?;
            element.location = Some(Location { row: row as u32, column: column as u8 });
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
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
struct Shape {
    rank: Rank,
    rows: usize,
    columns: usize,
    interpolation: Interpolation,
    is_16_bit: bool,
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

struct Grid(Vec<Register>);

impl Grid {
    fn new(rows: usize) -> Self {
        Self(vec![Register::default(); rows])
    }

    /// The first place that fits, at or below `first_row` and at or right of `first_column`.
    fn find(&self, shape: Shape, first_row: usize, first_column: usize) -> Option<(usize, usize)> {
        let rows = first_row..=self.0.len().checked_sub(shape.rows)?;
        let columns = first_column..=4usize.checked_sub(shape.columns)?;
        rows.flat_map(|row| columns.clone().map(move |column| (row, column))).find(
            |&(row, column)| {
                (0..shape.rows).all(|at| self.0[row + at].admits(shape, shape.links(at), column))
            },
        )
    }

    fn take(
        &mut self,
        shape: Shape,
        first_row: usize,
        first_column: usize,
    ) -> Option<(usize, usize)> {
        let (row, column) = self.find(shape, first_row, first_column)?;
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

/// The registers of one stream. Clip and cull distances share at most two rows, theirs alone.
struct Packer {
    grid: Grid,
    distances: Grid,
    /// The row of `grid` that each row of `distances` stands for.
    distance_rows: Vec<usize>,
}

impl Default for Packer {
    fn default() -> Self {
        Self { grid: Grid::new(ROWS), distances: Grid::new(CLIP_CULL_ROWS), distance_rows: vec![] }
    }
}

impl Packer {
    fn add(&mut self, shape: Shape) -> Option<(usize, usize)> {
        match shape.rank {
            Rank::ClipCull => self.add_distance(shape),
            Rank::TessFactor if shape.rows > 1 => self.grid.take(shape, 0, 3),
            _ => self.grid.take(shape, 0, 0),
        }
    }

    fn add_distance(&mut self, shape: Shape) -> Option<(usize, usize)> {
        let (row, column) = self.distances.take(shape, 0, 0)?;
        let missing = (row + shape.rows).saturating_sub(self.distance_rows.len());
        if missing > 0 {
            let after = self.distance_rows.first().filter(|_| shape.rows > 1).map_or(0, |r| r + 1);
            let (first, _) =
                self.grid.take(Shape { rows: missing, columns: 4, ..shape }, after, 0)?;
            self.distance_rows.extend(first..first + missing);
        }
        let rows = self.distance_rows.get(row..row + shape.rows)?;
        rows.windows(2).all(|pair| pair[0] + 1 == pair[1]).then_some((*rows.first()?, column))
    }
}
