//! A variable under a cast, as in `(float[16])packed`, read and written where it lies.

use dxil_ir::{BinOp, IntPredicate, Value};
use smallvec::SmallVec;

use super::ExprPlace;
use crate::builder::{Builder, Index, Lanes};
use crate::emit::Emitter;
use crate::types::{Numeric, Shape, Type};

/// A run of the leaves of a place.
#[derive(Clone)]
pub(in crate::emit) struct Reshaped {
    pub whole: Box<ExprPlace>,
    ty: Type,
    start: Position,
}

/// The number of a leaf: `known`, plus each value times its factor.
#[derive(Clone, Default)]
struct Position {
    known: u32,
    steps: SmallVec<[(Value, u32); 2]>,
}

impl Reshaped {
    pub fn new(whole: ExprPlace, ty: Type) -> Reshaped {
        Reshaped { whole: Box::new(whole), ty, start: Position::default() }
    }

    /// Moves on by `index` times `leaves`.
    pub fn skip(mut self, index: Index, leaves: usize) -> Reshaped {
        let Position { known, steps } = &mut self.start;
        match index {
            Index::Known(it) => *known = known.wrapping_add(it.wrapping_mul(leaves as u32)),
            Index::Computed(it) => steps.push((it, leaves as u32)),
        }
        self
    }
}

impl Position {
    fn of(value: Value) -> Position {
        Position { known: 0, steps: smallvec::smallvec![(value, 1)] }
    }

    fn index(&self, b: &mut Builder) -> Index {
        if self.steps.is_empty() {
            return Index::Known(self.known);
        }
        let first = b.i32(self.known);
        Index::Computed(self.steps.iter().fold(first, |sum, &(value, factor)| {
            let step = with(b, BinOp::Mul, value, factor);
            b.binary(BinOp::Add, sum, step)
        }))
    }

    /// Which part of `len` leaves it lies in, and where in that.
    fn divide(&self, b: &mut Builder, len: u32) -> (Index, Position) {
        if self.steps.iter().all(|(_, factor)| factor % len == 0) {
            let steps = self.steps.iter().map(|&(value, factor)| (value, factor / len)).collect();
            let within = Position { known: self.known % len, ..Position::default() };
            return (Position { known: self.known / len, steps }.index(b), within);
        }
        let index = self.index(b);
        let value = b.index_value(index);
        let part = Index::Computed(with(b, BinOp::UDiv, value, len));
        (part, Position::of(with(b, BinOp::URem, value, len)))
    }
}

impl Emitter<'_> {
    pub(super) fn load_reshaped(&mut self, run: Reshaped, ty: Type) -> Lanes {
        if self.is_all_of(&run, ty) {
            let lanes = self.load(*run.whole, run.ty);
            return self.convert_leaves(&lanes, run.ty, ty);
        }
        // They ride on the slots, so that they survive the branches of a computed position.
        let (first, undefined) = (self.slots.len(), self.undefined(ty));
        self.slots.extend(undefined);
        for (offset, leaf) in self.b.types.leaves(ty).into_iter().enumerate() {
            let Reshaped { whole, ty, start } = run.clone().skip(Index::Known(1), offset);
            self.at_leaf(*whole, ty, &start, &mut |this, place, stored| {
                let value = this.load(place, stored)[0];
                this.slots[first + offset] = this.b.convert_leaf(value, stored, leaf);
            });
        }
        self.slots.drain(first..).collect()
    }

    pub(super) fn store_reshaped(&mut self, run: &Reshaped, ty: Type, values: &[Value]) {
        if self.is_all_of(run, ty) {
            let lanes = self.convert_leaves(values, ty, run.ty);
            return self.store(&run.whole, run.ty, &lanes);
        }
        for (offset, (leaf, &value)) in self.b.types.leaves(ty).into_iter().zip(values).enumerate()
        {
            let Reshaped { whole, ty, start } = run.clone().skip(Index::Known(1), offset);
            self.at_leaf(*whole, ty, &start, &mut |this, place, stored| {
                let value = this.b.convert_leaf(value, leaf, stored);
                this.store(&place, stored, &[value]);
            });
        }
    }

    fn is_all_of(&self, run: &Reshaped, ty: Type) -> bool {
        self.b.types.leaf_count(ty) == self.b.types.leaf_count(run.ty)
    }

    fn convert_leaves(&mut self, values: &[Value], from: Type, to: Type) -> Lanes {
        let types = self.b.types.leaves(from).into_iter().zip(self.b.types.leaves(to));
        values
            .iter()
            .zip(types)
            .map(|(&it, (from, to))| self.b.convert_leaf(it, from, to))
            .collect()
    }

    /// Calls `access` with the leaf at a position. Other threads may own its neighbours, so where
    /// the position could be in several fields, each gets a branch.
    fn at_leaf(
        &mut self,
        place: ExprPlace,
        ty: Type,
        at: &Position,
        access: &mut dyn FnMut(&mut Self, ExprPlace, Type),
    ) {
        let types = self.b.types;
        let part = match ty {
            Type::Array(id) => types[id].element,
            Type::Numeric(Numeric { scalar, shape: Shape::Vector(_) }) => Type::scalar(scalar),
            Type::Numeric(Numeric { scalar, shape: Shape::Matrix(_, columns) }) => {
                Numeric::new(scalar, Shape::Vector(columns.into())).into()
            }
            Type::Struct(id) => {
                let (index, mut end) = (at.index(&mut self.b), 0);
                for (number, field) in types[id].fields.iter().enumerate() {
                    let start = end;
                    end += types.leaf_count(field.ty) as u32;
                    self.if_within(index, start..end, |this, within| {
                        let part = this.field(place.clone(), ty, number);
                        this.at_leaf(part, field.ty, &within, access);
                    });
                }
                return;
            }
            _ => return access(self, place, ty),
        };
        let (index, within) = at.divide(&mut self.b, types.leaf_count(part) as u32);
        let place = self.element(place, ty, index);
        self.at_leaf(place, part, &within, access);
    }

    fn if_within(
        &mut self,
        index: Index,
        range: std::ops::Range<u32>,
        run: impl FnOnce(&mut Self, Position),
    ) {
        match index {
            Index::Known(known) if range.contains(&known) => {
                run(self, Position { known: known - range.start, ..Position::default() });
            }
            Index::Computed(value) if !range.is_empty() => {
                let within = with(&mut self.b, BinOp::Sub, value, range.start);
                let len = self.b.i32(range.len() as u32);
                let condition = self.b.icmp(IntPredicate::Ult, within, len);
                self.when(condition, |this| run(this, Position::of(within)));
            }
            _ => {}
        }
    }
}

fn with(b: &mut Builder, op: BinOp, value: Value, constant: u32) -> Value {
    let constant = b.i32(constant);
    b.binary(op, value, constant)
}
