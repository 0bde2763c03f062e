//! Rules for the shifts and masks that pack and unpack bit fields.

use dxil_ir::{BinOp, Flags, Llvm, Op, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::fold::integer::{binary, ones};

/// The bits of `whole` that are in `mask` once it has moved left by `shift`, or right if that is negative.
#[derive(Clone, Copy)]
struct Field {
    whole: Value,
    shift: i32,
    mask: u128,
    /// How many instructions compute it now.
    cost: u32,
}

/// Longer chains have been shortened already.
const MAX_CHAIN: u32 = 3;

/// Reversing 32 bits swaps their halves, and then the halves of each half.
const MAX_SWAPS: usize = 5;

impl Simplifier<'_> {
    /// Any chain of shifts and masks needs at most one of each, and none of the other fields that
    /// were packed with this one.
    pub(super) fn shorten_field(
        &mut self,
        op: BinOp,
        x: Value,
        constant: u128,
        width: u32,
    ) -> Option<Value> {
        matches!(op, BinOp::And | BinOp::Shl | BinOp::LShr).then_some(())?;
        let Field { whole, shift, mask, cost } =
            self.field_of(x, width, MAX_CHAIN).then(op, constant, width)?;
        let count = Some(u128::from(shift.unsigned_abs())).filter(|&it| it < width.into())?;
        let (shift_op, undo) =
            if shift > 0 { (BinOp::Shl, BinOp::LShr) } else { (BinOp::LShr, BinOp::Shl) };
        let moved_bits =
            |it| binary(shift_op, width, self.possible_bits(it), count).unwrap_or(u128::MAX);
        let sides = self.as_binary(BinOp::Or, whole).or_else(|| self.as_binary(BinOp::Xor, whole));
        let is_lost = |it| moved_bits(it) & mask == 0;
        let side =
            sides.and_then(|(x, y)| is_lost(y).then_some(x).or_else(|| is_lost(x).then_some(y)));
        (side.is_some() || cost > 1).then_some(())?;
        let whole = side.unwrap_or(whole);
        let needs_mask = moved_bits(whole) & !mask != 0;
        (side.is_some() || u32::from(shift != 0) + u32::from(needs_mask) < cost).then_some(())?;
        // A shift to the left comes last, where it shows that an offset is aligned.
        Some(match (needs_mask, shift > 0) {
            (false, _) => self.emit_with_int(shift_op, whole, count),
            (true, true) => {
                let masked =
                    self.emit_with_int(BinOp::And, whole, binary(undo, width, mask, count)?);
                self.emit_with_int(shift_op, masked, count)
            }
            (true, false) => {
                let moved = self.emit_with_int(shift_op, whole, count);
                self.emit_with_int(BinOp::And, moved, mask)
            }
        })
    }

    /// `x & a | x & b` is `x & (a | b)`.
    pub(super) fn join_fields(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Option<Value> {
        let ((x, a), (y, b)) =
            (self.as_with_int(BinOp::And, lhs)?, self.as_with_int(BinOp::And, rhs)?);
        (op == BinOp::Or && x == y).then(|| self.emit_with_int(BinOp::And, x, a | b))
    }

    /// The swaps of fields with which a radical inverse reverses an `i32`.
    pub(super) fn reverse_bits(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Option<Value> {
        (op == BinOp::Or && self.body.ty(lhs) == Type::I32).then_some(())?;
        let (mut sides, mut swaps) = ([lhs, rhs], SmallVec::<[_; MAX_SWAPS]>::new());
        while swaps.len() < MAX_SWAPS {
            let [x, y] = sides.map(|it| self.field_of(it, 32, MAX_CHAIN));
            (x.whole == y.whole).then_some(())?;
            swaps.push([x, y]);
            // Each bit moves on its own, so they can be tried one by one.
            let moved = |bit| swaps.iter().rfold(bit, |it, [x, y]| x.apply(it) | y.apply(it));
            let is_reversed = |possible: u128| {
                (0..32).all(|at| possible >> at & 1 == 0 || moved(1 << at) == 1 << (31 - at))
            };
            if swaps.len() > 1 && is_reversed(self.possible_bits(x.whole)) {
                let reverse = Op::Llvm(Llvm::BitReverse);
                return Some(self.emit(reverse, Type::I32, &[x.whole], Flags::empty()));
            }
            sides = self.as_binary(BinOp::Or, x.whole)?.into();
        }
        None
    }

    /// The bits of a scalar integer that are always set.
    pub(super) fn certain_bits(&self, value: Value) -> u128 {
        self.certain_within(value, MAX_CHAIN)
    }

    fn certain_within(&self, value: Value, depth: u32) -> u128 {
        let data = &self.body[value];
        let of = |index: usize| self.certain_within(data.args[index], depth - 1);
        let bits = match data.op {
            Op::Const(id) => self.body[id].as_int(),
            _ if depth == 0 => None,
            Op::Binary(BinOp::Or) => Some(of(0) | of(1)),
            Op::Binary(BinOp::And) => Some(of(0) & of(1)),
            Op::Binary(op @ (BinOp::Shl | BinOp::LShr)) => {
                (data.ty.int_bits().zip(self.body.as_int(data.args[1])))
                    .and_then(|(width, count)| binary(op, width, of(0), count))
            }
            Op::Select => Some(of(1) & of(2)),
            _ => None,
        };
        bits.unwrap_or(0)
    }

    fn field_of(&self, value: Value, width: u32, depth: u32) -> Field {
        let data = &self.body[value];
        let longer = match data.op {
            Op::Binary(op @ (BinOp::And | BinOp::Shl | BinOp::LShr)) if depth > 0 => (self
                .body
                .as_int(data.args[1]))
            .and_then(|it| self.field_of(data.args[0], width, depth - 1).then(op, it, width)),
            _ => None,
        };
        longer.unwrap_or(Field { whole: value, shift: 0, mask: ones(width), cost: 0 })
    }
}

impl Field {
    /// Its value, if `whole` is this one of at most 32 bits.
    fn apply(self, whole: u128) -> u128 {
        let count = self.shift.unsigned_abs();
        (if self.shift > 0 { whole << count } else { whole >> count }) & self.mask
    }
    fn then(self, op: BinOp, constant: u128, width: u32) -> Option<Field> {
        let shift = match op {
            BinOp::And => 0,
            BinOp::Shl if constant < width.into() => constant as i32,
            BinOp::LShr if constant < width.into() => -(constant as i32),
            _ => return None,
        };
        let mask = binary(op, width, self.mask, constant)?;
        Some(Field { shift: self.shift + shift, mask, cost: self.cost + 1, ..self })
    }
}
