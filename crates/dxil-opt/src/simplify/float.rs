//! Rules for scalar float arithmetic.
//!
//! None applies to a `precise` instruction. One that can change a result needs the fast-math flag
//! that allows the change.

use dxil_ir::{BinOp, Constant, Dx, Flags, Llvm, Op, Value, ValueData};

use super::Simplifier;
use crate::fold::fold;

impl Simplifier<'_> {
    pub(super) fn float(&mut self, inst: Value) -> Option<Value> {
        let ValueData { op, flags, .. } = self.body[inst];
        if flags.contains(Flags::PRECISE) {
            return None;
        }
        let flags = flags & Flags::FAST;
        if let Some(operand) = self.as_negation(inst) {
            return self.negation(operand, flags);
        }
        match (op, self.body[inst].call_args()) {
            (Op::Binary(op), &[lhs, rhs]) => match self.float_constant(rhs) {
                Some(constant) => self
                    .float_identity(op, lhs, constant, flags)
                    .or_else(|| self.merge_float_constants(op, lhs, rhs, flags)),
                None => self.float_variables(op, lhs, rhs, flags),
            },
            (Op::Llvm(Llvm::FMulAdd), &[x, y, z]) => self.multiply_add(x, y, z, flags),
            (Op::Llvm(Llvm::MinNum | Llvm::MaxNum), &[x, y]) if x == y => Some(x),
            (Op::Llvm(Llvm::Pow), &[x, y]) if self.float_constant(y) == Some(2.0) => {
                Some(self.emit_float(BinOp::FMul, x, x, flags))
            }
            (Op::Llvm(Llvm::Fabs), &[x]) if let Some(x) = self.as_negation(x) => {
                Some(self.emit(op, self.body.ty(x), &[x], flags))
            }
            (Op::Llvm(Llvm::Fabs | Llvm::Floor | Llvm::Ceil) | Op::Dx(Dx::Saturate), &[x]) => {
                (self.body[x].op == op).then_some(x)
            }
            _ => None,
        }
    }

    fn negation(&mut self, operand: Value, flags: Flags) -> Option<Value> {
        if let Some(twice) = self.as_negation(operand) {
            return Some(twice);
        }
        let inner = self.body[operand].flags;
        match (self.as_binary(BinOp::FSub, operand), self.as_binary(BinOp::FMul, operand)) {
            (Some((x, y)), _) if (flags & inner).contains(Flags::NSZ) => {
                Some(self.emit_float(BinOp::FSub, y, x, inner))
            }
            (_, Some((x, y))) if !inner.contains(Flags::PRECISE) => {
                let factor = self.float_constant(y)?;
                Some(self.emit_with_float(BinOp::FMul, x, -factor, inner))
            }
            _ => None,
        }
    }

    fn float_identity(
        &mut self,
        op: BinOp,
        x: Value,
        constant: f64,
        flags: Flags,
    ) -> Option<Value> {
        use BinOp::*;
        match op {
            FAdd if constant == 0.0
                && (constant.is_sign_negative() || flags.contains(Flags::NSZ)) =>
            {
                Some(x)
            }
            FMul | FDiv if constant == 1.0 => Some(x),
            FMul if constant == 0.0 && flags.contains(Flags::NNAN | Flags::NSZ) => {
                Some(self.body.add_constant(Constant::zero(self.body.ty(x))))
            }
            FMul if let Some(x) = self.as_negation(x) => {
                Some(self.emit_with_float(FMul, x, -constant, flags))
            }
            FAdd if let Some(x) = self.as_negation(x) => {
                let minuend = self.body.add_constant(Constant::float(self.body.ty(x), constant));
                Some(self.emit_float(FSub, minuend, x, flags))
            }
            FSub if !constant.is_nan() => Some(self.emit_with_float(FAdd, x, -constant, flags)),
            FDiv => {
                let reciprocal = Constant::float(self.body.ty(x), 1.0 / constant);
                let is_power_of_two = constant.to_bits() << 12 == 0;
                let allowed =
                    is_normal(&reciprocal) && (is_power_of_two || flags.contains(Flags::ARCP));
                allowed.then(|| self.emit_with_float(FMul, x, 1.0 / constant, flags))
            }
            _ => None,
        }
    }

    /// `(x + a) + b` is `x + (a + b)`, and likewise for products.
    fn merge_float_constants(
        &mut self,
        op: BinOp,
        lhs: Value,
        rhs: Value,
        flags: Flags,
    ) -> Option<Value> {
        let (x, inner) = self.as_binary(op, lhs).filter(|_| op.is_commutative())?;
        let flags = flags & self.body[lhs].flags;
        flags.contains(Flags::REASSOC | Flags::NSZ).then_some(())?;
        let constants = [self.body.as_constant(inner)?, self.body.as_constant(rhs)?];
        let merged = fold(Op::Binary(op), self.body.ty(x), &constants)?;
        (is_normal(&merged) || op == BinOp::FAdd && merged.is_zero()).then(|| {
            let merged = self.body.add_constant(merged);
            self.emit_float(op, x, merged, flags)
        })
    }

    fn float_variables(
        &mut self,
        op: BinOp,
        lhs: Value,
        rhs: Value,
        flags: Flags,
    ) -> Option<Value> {
        use BinOp::*;
        if let (FDiv, Some((x, y))) = (op, self.as_binary(FMul, lhs))
            && (flags & self.body[lhs].flags).contains(Flags::REASSOC | Flags::NNAN)
            && (x == rhs || y == rhs)
        {
            return Some(if y == rhs { x } else { y });
        }
        let (op, lhs, rhs) = match (op, self.as_negation(lhs), self.as_negation(rhs)) {
            (FSub, ..) if lhs == rhs && flags.contains(Flags::NNAN) => {
                return Some(self.body.add_constant(Constant::zero(self.body.ty(lhs))));
            }
            (FDiv, ..) if lhs == rhs && flags.contains(Flags::NNAN) => {
                return Some(self.body.add_constant(Constant::float(self.body.ty(lhs), 1.0)));
            }
            (FAdd, _, Some(y)) => (FSub, lhs, y),
            (FAdd, Some(x), _) => (FSub, rhs, x),
            (FSub, _, Some(y)) => (FAdd, lhs, y),
            (FMul | FDiv, Some(x), Some(y)) => (op, x, y),
            _ => return None,
        };
        Some(self.emit_float(op, lhs, rhs, flags))
    }

    /// Splits it if the product or the sum then folds away.
    fn multiply_add(&mut self, x: Value, y: Value, z: Value, flags: Flags) -> Option<Value> {
        let drops_zeros = flags.contains(Flags::NNAN | Flags::NSZ);
        let is_zero = |it| drops_zeros && self.float_constant(it) == Some(0.0);
        let is_trivial = |it| is_zero(it) || self.float_constant(it) == Some(1.0);
        let folds = is_trivial(x)
            || is_trivial(y)
            || is_zero(z)
            || self.is_constant(x) && self.is_constant(y);
        folds.then(|| {
            let product = self.emit_float(BinOp::FMul, x, y, flags);
            self.emit_float(BinOp::FAdd, product, z, flags)
        })
    }

    #[inline(always)]
    fn as_negation(&self, value: Value) -> Option<Value> {
        let data = &self.body[value];
        match data.op {
            _ if data.flags.contains(Flags::PRECISE) => None,
            Op::FNeg => Some(data.args[0]),
            Op::Binary(BinOp::FSub) => {
                let zero = self.float_constant(data.args[0]).filter(|&it| it == 0.0)?;
                (zero.is_sign_negative() || data.flags.contains(Flags::NSZ)).then_some(data.args[1])
            }
            _ => None,
        }
    }

    fn float_constant(&self, value: Value) -> Option<f64> {
        self.body.as_constant(value)?.as_float()
    }

    fn emit_float(&mut self, op: BinOp, lhs: Value, rhs: Value, flags: Flags) -> Value {
        self.emit(Op::Binary(op), self.body.ty(lhs), &[lhs, rhs], flags)
    }

    fn emit_with_float(&mut self, op: BinOp, lhs: Value, rhs: f64, flags: Flags) -> Value {
        let rhs = self.body.add_constant(Constant::float(self.body.ty(lhs), rhs));
        self.emit_float(op, lhs, rhs, flags)
    }
}

/// Whether a float is finite, and too large for hardware to flush to zero.
fn is_normal(constant: &Constant) -> bool {
    let least = match constant.ty.bits() {
        Some(16) => half::f16::MIN_POSITIVE.into(),
        Some(32) => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    };
    constant.as_float().is_some_and(|it| it.is_finite() && it.abs() >= least)
}
