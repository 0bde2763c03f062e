//! Rules for scalar integer arithmetic. New instructions promise nothing about overflow.

use dxil_ir::{BinOp, CastOp, Dx, Llvm, Op, Type, Value};

use super::Simplifier;
use crate::fold::integer::{binary, ones};

/// How far up the operands the search for bits that are always zero goes.
const MAX_BIT_DEPTH: u32 = 4;

impl Simplifier<'_> {
    pub(super) fn integer(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Option<Value> {
        let width = self.body.ty(lhs).int_bits()?;
        match self.body.as_int(rhs) {
            Some(constant) => self
                .identity(op, lhs, constant, width)
                .or_else(|| self.merge_constants(op, lhs, constant, width))
                .or_else(|| self.cheaper(op, lhs, constant, width))
                .or_else(|| self.shorten_field(op, lhs, constant, width)),
            None if op == BinOp::Sub
                && let Some(minuend) = self.body.as_int(lhs) =>
            {
                self.subtract_from(minuend, rhs)
            }
            None => self
                .cancel(op, lhs, rhs)
                .or_else(|| self.divide_by_shifting(op, lhs, rhs))
                .or_else(|| self.logic_on_booleans(op, lhs, rhs))
                .or_else(|| self.test_both_for_zero(op, lhs, rhs))
                .or_else(|| self.join_fields(op, lhs, rhs))
                .or_else(|| self.reverse_bits(op, lhs, rhs)),
        }
    }

    /// Operations that yield their operand or a constant.
    fn identity(&mut self, op: BinOp, x: Value, constant: u128, width: u32) -> Option<Value> {
        use BinOp::*;
        let result = match (op, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) => {
                return Some(x);
            }
            (Mul, 0) | (URem | SRem, 1) => 0,
            (UDiv | SDiv | URem | SRem, 0) => u128::MAX,
            (And | Or | LShr | URem | UDiv, _) => match (op, self.possible_bits(x)) {
                (And, bits) if bits & !constant == 0 => return Some(x),
                (URem, bits) if bits < constant => return Some(x),
                (Or, bits) if bits & !constant == 0 => constant,
                (Or, _) if constant & !self.certain_bits(x) == 0 => return Some(x),
                (And, bits) if bits & constant == self.certain_bits(x) & constant => {
                    bits & constant
                }
                (LShr | UDiv, bits) if binary(op, width, bits, constant) == Some(0) => 0,
                _ => return None,
            },
            _ => return None,
        };
        Some(self.int(self.body.ty(x), result))
    }

    /// Two operations with constants, as one.
    fn merge_constants(&mut self, op: BinOp, lhs: Value, outer: u128, width: u32) -> Option<Value> {
        use BinOp::*;
        let Op::Binary(inner_op) = self.body[lhs].op else { return None };
        let (x, y) = self.as_binary(inner_op, lhs)?;
        if let (Sub, Add, Some(minuend)) = (inner_op, op, self.body.as_int(x)) {
            let minuend = self.int(self.body.ty(x), minuend.wrapping_add(outer));
            return Some(self.emit_binary(Sub, minuend, y));
        }
        let inner = self.body.as_int(y)?;
        let is_count = |count| count < u128::from(width);
        let (op, constant) = match (inner_op, op) {
            (Add, Add) | (Mul, Mul) | (And, And) | (Or, Or) | (Xor, Xor) | (Mul, Shl) => {
                (inner_op, binary(op, width, inner, outer)?)
            }
            (Shl, Mul) => (Mul, binary(Shl, width, outer, inner)?),
            (Or, Xor) if inner == outer && width > 1 => (And, !outer),
            _ if !is_count(inner) || !is_count(outer) => return None,
            (Shl, Shl) | (LShr, LShr) if !is_count(inner + outer) => (And, 0),
            (Shl, Shl) | (LShr, LShr) | (AShr, AShr) => {
                (op, (inner + outer).min((width - 1).into()))
            }
            (AShr, Shl) if inner == outer => (And, binary(op, width, ones(width), outer)?),
            _ => return None,
        };
        Some(self.emit_with_int(op, x, constant))
    }

    /// A constant less a value that has a constant in it.
    fn subtract_from(&mut self, minuend: u128, value: Value) -> Option<Value> {
        let ty = self.body.ty(value);
        if let Some((x, added)) = self.as_with_int(BinOp::Add, value) {
            let minuend = self.int(ty, minuend.wrapping_sub(added));
            return Some(self.emit_binary(BinOp::Sub, minuend, x));
        }
        let as_difference = |value| {
            let (lhs, rhs) = self.as_binary(BinOp::Sub, value)?;
            Some((self.body.as_int(lhs)?, rhs))
        };
        if let Some((inner, x)) = as_difference(value) {
            return Some(self.emit_with_int(BinOp::Add, x, minuend.wrapping_sub(inner)));
        }
        // `31 - firstbithigh(x)` undoes what `firstbithigh` did to the hardware's count.
        let (Op::Select, &[condition, none, count]) =
            (self.body[value].op, &self.body[value].args[..])
        else {
            return None;
        };
        (self.is_constant(none) && as_difference(count).is_some()).then(|| {
            let minuend = self.int(ty, minuend);
            let [none, count] = [none, count].map(|it| self.emit_binary(BinOp::Sub, minuend, it));
            self.emit(Op::Select, ty, &[condition, none, count], dxil_ir::Flags::empty())
        })
    }

    /// The same operation in a cheaper or more regular form.
    fn cheaper(&mut self, op: BinOp, x: Value, constant: u128, width: u32) -> Option<Value> {
        use BinOp::*;
        let is_positive = |bits: u128| bits >> (width - 1) == 0;
        let exponent = constant.is_power_of_two().then(|| constant.ilog2().into());
        let (op, constant) = match (op, exponent) {
            (Xor, _) if width == 1 => return self.invert_comparison(x),
            (Sub, _) => (Add, constant.wrapping_neg()),
            (Mul, Some(exponent)) => (Shl, exponent),
            (UDiv, Some(exponent)) => (LShr, exponent),
            (URem, Some(_)) => (And, constant - 1),
            (Shl | LShr | AShr, _) if constant >= width.into() => {
                (op, constant % u128::from(width))
            }
            (SDiv, _) if is_positive(self.possible_bits(x) | constant) => (UDiv, constant),
            (SRem, _) if is_positive(self.possible_bits(x) | constant) => (URem, constant),
            (AShr, _) if is_positive(self.possible_bits(x)) => (LShr, constant),
            _ => return None,
        };
        Some(self.emit_with_int(op, x, constant))
    }

    /// For a divisor of the form `1 << n`.
    fn divide_by_shifting(&mut self, op: BinOp, x: Value, divisor: Value) -> Option<Value> {
        let (one, count) = self.as_binary(BinOp::Shl, divisor)?;
        match (op, self.body.as_int(one)?) {
            (BinOp::UDiv, 1) => Some(self.emit_binary(BinOp::LShr, x, count)),
            (BinOp::URem, 1) => {
                let mask = self.emit_with_int(BinOp::Sub, divisor, 1);
                Some(self.emit_binary(BinOp::And, x, mask))
            }
            _ => None,
        }
    }

    /// Operations in which an operand cancels out or is absorbed.
    fn cancel(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Option<Value> {
        use BinOp::*;
        let ty = self.body.ty(lhs);
        match op {
            Sub | Xor if lhs == rhs => return Some(self.int(ty, 0)),
            And | Or if lhs == rhs => return Some(lhs),
            Shl | LShr | AShr if self.body.as_int(lhs) == Some(0) => return Some(lhs),
            _ => {}
        }
        let orders = [(lhs, rhs), (rhs, lhs)];
        for (x, y) in orders.into_iter().take(if op.is_commutative() { 2 } else { 1 }) {
            // The other operand of `x`, if that is an `inner` of `y`.
            let beside = |inner| match self.as_binary(inner, x)? {
                (a, b) if b == y => Some(a),
                (a, b) if a == y && inner.is_commutative() => Some(b),
                _ => None,
            };
            let found = match op {
                Sub => beside(Add),
                Add => beside(Sub),
                Xor => beside(Xor),
                And => beside(And).and(Some(x)).or(beside(Or).and(Some(y))),
                Or => beside(Or).and(Some(x)).or(beside(And).and(Some(y))),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
            if let (Add | Sub, Some((zero, negated))) = (op, self.as_binary(Sub, y))
                && self.body.as_int(zero) == Some(0)
            {
                return Some(self.emit_binary(if op == Add { Sub } else { Add }, x, negated));
            }
        }
        None
    }

    /// HLSL widens booleans before it combines them.
    fn logic_on_booleans(&mut self, op: BinOp, lhs: Value, rhs: Value) -> Option<Value> {
        let (x, y) = (self.as_cast(CastOp::ZExt, lhs)?, self.as_cast(CastOp::ZExt, rhs)?);
        let are_booleans = self.body.ty(x) == Type::I1 && self.body.ty(y) == Type::I1;
        (are_booleans && matches!(op, BinOp::And | BinOp::Or | BinOp::Xor)).then(|| {
            let result = self.emit_binary(op, x, y);
            self.emit_cast(CastOp::ZExt, result, self.body.ty(lhs))
        })
    }

    pub(super) fn integer_intrinsic(&mut self, inst: Value) -> Option<Value> {
        let data = &self.body[inst];
        match (data.op, data.call_args()) {
            (Op::Llvm(Llvm::SMin | Llvm::SMax | Llvm::UMin | Llvm::UMax), &[x, y]) if x == y => {
                Some(x)
            }
            (Op::Llvm(Llvm::UMax), &[x, y]) if self.body.as_int(y) == Some(0) => Some(x),
            (Op::Dx(Dx::NonUniformIndex), &[index]) if self.is_constant(index) => Some(index),
            (Op::Dx(Dx::IMad | Dx::UMad), &[x, y, z]) => {
                let is_trivial = |it| matches!(self.body.as_int(it), Some(0 | 1));
                (is_trivial(x) || is_trivial(y) || self.body.as_int(z) == Some(0)).then(|| {
                    let product = self.emit_binary(BinOp::Mul, x, y);
                    self.emit_binary(BinOp::Add, product, z)
                })
            }
            _ => None,
        }
    }

    /// The bits of a scalar integer that may be set.
    pub(super) fn possible_bits(&self, value: Value) -> u128 {
        self.bits_within(value, MAX_BIT_DEPTH)
    }

    fn bits_within(&self, value: Value, depth: u32) -> u128 {
        let data = &self.body[value];
        let width = data.ty.int_bits().unwrap_or(128);
        let of = |index: usize| self.bits_within(data.args[index], depth - 1);
        let count = || self.body.as_int(data.args[1]).filter(|&it| it < width.into());
        let up_to = |greatest: u128| u128::MAX.checked_shr(greatest.leading_zeros()).unwrap_or(0);
        let bits = match data.op {
            Op::Const(id) => self.body[id].as_int(),
            _ if depth == 0 => None,
            Op::Binary(BinOp::And) => Some(of(0) & of(1)),
            Op::Binary(BinOp::Or | BinOp::Xor) => Some(of(0) | of(1)),
            Op::Binary(BinOp::Shl) => count().map(|count| of(0) << count),
            Op::Binary(BinOp::LShr) => Some(count().map_or_else(|| up_to(of(0)), |it| of(0) >> it)),
            Op::Binary(BinOp::URem) => {
                self.body.as_int(data.args[1]).map(|it| up_to(it.wrapping_sub(1)))
            }
            Op::Binary(BinOp::Add) => {
                let (x, y) = (of(0), of(1));
                let low_zeros = u128::MAX.checked_shl((x | y).trailing_zeros()).unwrap_or(0);
                Some(up_to(x.saturating_add(y)) & low_zeros)
            }
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => Some(of(0)),
            Op::Select => Some(of(1) | of(2)),
            Op::Llvm(Llvm::UMin) => Some(up_to(of(0).min(of(1)))),
            _ => None,
        };
        let range = (data.ty == Type::I32).then(|| self.range(value)).filter(|it| it.low >= 0);
        bits.unwrap_or(u128::MAX) & range.map_or(ones(width), |it| up_to(it.high as u128))
    }
}
