//! A constant buffer's array under a cast, as in `(float[16])packed`, read where it lies.

use dxil_ir::{BinOp, Value};
use smallvec::SmallVec;

use crate::emit::builder::{Builder, Lanes};
use crate::emit::memory::{Index, Lane, Memory};
use crate::types::{Numeric, Shape, Type, Types};

/// A run of the scalars in an array of scalars or vectors.
#[derive(Clone)]
pub(in crate::emit) struct Reshaped {
    array: Memory,
    element: Numeric,
    /// The run starts at this scalar, plus each value times its factor.
    first: u32,
    steps: SmallVec<[(Value, u32); 2]>,
}

impl Reshaped {
    /// The element of an array that can be read in this way.
    pub fn element_of(array: Type, types: &Types) -> Option<Numeric> {
        let Type::Array(id) = array else { return None };
        types[id].element.as_numeric().filter(|it| !matches!(it.shape, Shape::Matrix(..)))
    }

    pub fn new(array: Memory, element: Numeric) -> Reshaped {
        Reshaped { array, element, first: 0, steps: SmallVec::new() }
    }

    /// Moves on by `index` times `scalars`.
    pub fn skip(mut self, index: Index, scalars: usize) -> Reshaped {
        match index {
            Index::Known(it) => {
                self.first = self.first.wrapping_add(it.wrapping_mul(scalars as u32))
            }
            Index::Computed(it) => self.steps.push((it, scalars as u32)),
        }
        self
    }

    pub fn load(&self, b: &mut Builder, ty: Type) -> Lanes {
        let (lanes, stored) = (self.element.lanes() as u32, Type::scalar(self.element.scalar));
        // Steps over whole elements leave the lane known.
        let is_whole = self.steps.iter().all(|(_, factor)| factor % lanes == 0);
        let mut moved = b.i32(0);
        for &(value, factor) in &self.steps {
            let step = with(b, BinOp::Mul, value, if is_whole { factor / lanes } else { factor });
            moved = b.binary(BinOp::Add, moved, step);
        }
        let leaves = b.types.leaves(ty);
        let read = |(offset, leaf): (u32, Type)| {
            let at = self.first.wrapping_add(offset);
            let (index, column) = if is_whole {
                (with(b, BinOp::Add, moved, at / lanes), Index::Known(at % lanes))
            } else {
                let at = with(b, BinOp::Add, moved, at);
                (with(b, BinOp::UDiv, at, lanes), Index::Computed(with(b, BinOp::URem, at, lanes)))
            };
            let element =
                b.element_memory(&self.array, self.element.into(), Index::Computed(index));
            let value =
                b.read_lanes(&element, self.element, &[Lane { row: Index::Known(0), column }]);
            b.convert_leaf(value[0], stored, leaf)
        };
        (0..).zip(leaves).map(read).collect()
    }
}

fn with(b: &mut Builder, op: BinOp, value: Value, constant: u32) -> Value {
    let constant = b.i32(constant);
    b.binary(op, value, constant)
}
