//! Gives signature elements their registers.
//!
//! Stages are linked by register, and may come from different compilers, so the result must be
//! DXC's, in either of its two ways.

use std::cmp::Reverse;
use std::fmt;

use super::grid::{Grid, Rank, Shape};
use super::{Interpretation, Location, SignatureElement, SignaturePoint};
use crate::ShaderModel;

const ROWS: usize = 32;
/// Clip and cull distances lie in at most this many rows.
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

/// Elements, each by its index.
type Items = Vec<(usize, Shape)>;

/// The row and column of each element that found room.
type Places = Vec<(usize, (usize, usize))>;

impl SignaturePoint {
    /// Sets the location of every element that takes a register. This is DXC's default, "prefix
    /// stable": an element's place depends only on those before it.
    pub fn pack(
        self,
        elements: &mut [SignatureElement],
        native_low_precision: bool,
    ) -> Result<(), DoesNotFit> {
        self.pack_with(elements, native_low_precision, prefix_stable)
    }

    /// As [`pack`](Self::pack), for `-pack-optimized`, which sorts the elements to save rows.
    pub fn pack_optimized(
        self,
        elements: &mut [SignatureElement],
        native_low_precision: bool,
    ) -> Result<(), DoesNotFit> {
        self.pack_with(elements, native_low_precision, optimized)
    }

    fn pack_with(
        self,
        elements: &mut [SignatureElement],
        native_low_precision: bool,
        strategy: fn(Items) -> Places,
    ) -> Result<(), DoesNotFit> {
        let shape = |element| self.shape(element, native_low_precision);
        let items: Items = elements
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, shape(it)?)))
            .collect();
        let places = match self {
            Self::VertexIn => stacked(&items),
            Self::PixelOut => {
                let target =
                    |index: usize| Some((index, (*elements[index].indices.first()? as usize, 0)));
                items.iter().filter_map(|&(index, _)| target(index)).collect()
            }
            _ => {
                let in_stream = |stream| {
                    items.iter().copied().filter(|it| elements[it.0].stream == stream).collect()
                };
                (0..4)
                    .map(in_stream)
                    .filter(|items: &Items| !items.is_empty())
                    .flat_map(strategy)
                    .collect()
            }
        };
        items.iter().for_each(|&(index, _)| elements[index].location = None);
        for (index, (row, column)) in places {
            elements[index].location = Some(Location { row: row as u32, column: column as u8 });
        }
        let homeless = items.iter().find(|&&(index, _)| elements[index].location.is_none());
        homeless.map_or(Ok(()), |&(index, _)| Err(DoesNotFit(index)))
    }

    /// `None` for an element that takes no register.
    fn shape(self, element: &SignatureElement, native_low_precision: bool) -> Option<Shape> {
        let rank = match self.interpret(element.kind, ShaderModel::LATEST)? {
            Interpretation::Arbitrary | Interpretation::Target => Rank::Arbitrary,
            Interpretation::SystemValue => Rank::SystemValue,
            Interpretation::ClipCull => Rank::ClipCull,
            Interpretation::TessFactor => Rank::TessFactor,
            Interpretation::Generated => Rank::Generated,
            Interpretation::NotPacked | Interpretation::Shadow | Interpretation::NotInSignature => {
                return None;
            }
        };
        Some(Shape {
            rank,
            rows: element.indices.len(),
            columns: element.columns.into(),
            interpolation: element.interpolation,
            is_16_bit: native_low_precision && element.element.bits() == 16,
        })
    }
}

/// Vertex attributes share no rows.
fn stacked(items: &Items) -> Places {
    let mut end = 0;
    let place = |&(index, shape): &(usize, Shape)| {
        end += shape.rows;
        (end <= ROWS).then_some((index, (end - shape.rows, 0)))
    };
    items.iter().map_while(place).collect()
}

/// Distances are packed among themselves, in rows that nothing else enters.
fn prefix_stable(items: Items) -> Places {
    let (mut grid, mut distances) = (Grid::new(ROWS), Grid::new(CLIP_CULL_ROWS));
    // The row of `grid` that each row of `distances` stands for.
    let mut reserved: Vec<usize> = Vec::new();
    let mut place = |shape: Shape| {
        if shape.rank != Rank::ClipCull {
            return grid.take(shape, 0..ROWS);
        }
        let (row, column) = distances.take(shape, 0..CLIP_CULL_ROWS)?;
        let missing = (row + shape.rows).saturating_sub(reserved.len());
        if missing > 0 {
            let after = reserved.first().filter(|_| shape.rows > 1).map_or(0, |first| first + 1);
            let (first, _) =
                grid.take(Shape { rows: missing, columns: 4, ..shape }, after..ROWS)?;
            reserved.extend(first..first + missing);
        }
        let rows = reserved.get(row..row + shape.rows)?;
        rows.windows(2).all(|pair| pair[0] + 1 == pair[1]).then_some((*rows.first()?, column))
    };
    items.into_iter().map_while(|(index, shape)| Some((index, place(shape)?))).collect()
}

fn optimized(mut items: Items) -> Places {
    let turn = |shape: Shape| match shape.rank {
        Rank::Arbitrary | Rank::SystemValue if shape.columns == 4 => 0,
        Rank::TessFactor if shape.rows > 1 => 1,
        Rank::Arbitrary => 2,
        Rank::SystemValue | Rank::TessFactor => 3,
        Rank::ClipCull => 4,
        Rank::Generated => 5,
    };
    items.sort_by_key(|&(_, it)| (turn(it), it.interpolation, Reverse((it.rows, it.columns))));
    let mut grid = Grid::new(ROWS);
    let groups = items.chunk_by(|a, b| turn(a.1) == turn(b.1));
    let places = groups.map_while(|group| match group[0].1.rank {
        Rank::ClipCull if group.iter().all(|(_, shape)| shape.rows == 1) => {
            distances_by_row(&mut grid, group)
        }
        Rank::ClipCull => (0..=ROWS - CLIP_CULL_ROWS)
            .find_map(|row| take_all(&mut grid, group, row, CLIP_CULL_ROWS)),
        _ => take_all(&mut grid, group, 0, ROWS),
    });
    places.flatten().collect()
}

/// Places all of `items` within `count` rows from `first`, or none.
fn take_all(
    grid: &mut Grid,
    items: &[(usize, Shape)],
    first: usize,
    count: usize,
) -> Option<Places> {
    let mut trial = grid.clone();
    let take = |&(index, shape)| Some((index, trial.take(shape, first..first + count)?));
    let places = items.iter().map(take).collect::<Option<_>>()?;
    *grid = trial;
    Some(places)
}

/// Packs distances among themselves, and then each of their rows as if it were one element.
fn distances_by_row(grid: &mut Grid, items: &[(usize, Shape)]) -> Option<Places> {
    let mut places = take_all(&mut Grid::new(CLIP_CULL_ROWS), items, 0, CLIP_CULL_ROWS)?;
    let mut starts = Vec::new();
    for own_row in 0..CLIP_CULL_ROWS {
        let members = items.iter().zip(&places).filter(|(_, (_, (row, _)))| *row == own_row);
        let joined = members
            .map(|((_, shape), _)| *shape)
            .reduce(|a, b| Shape { columns: a.columns + b.columns, ..a });
        if let Some(joined) = joined {
            starts.push(grid.take(joined, 0..ROWS)?);
        }
    }
    for (_, (row, column)) in &mut places {
        (*row, *column) = (starts[*row].0, starts[*row].1 + *column);
    }
    Some(places)
}
