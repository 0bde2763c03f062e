//! Rules for comparisons of integers and pointers.

use dxil_ir::{BinOp, CastOp, Flags, IntPredicate, Op, Type, Value};

use super::Simplifier;
use crate::fold::integer::{compare, ones};

impl Simplifier<'_> {
    pub(super) fn compare(
        &mut self,
        predicate: IntPredicate,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        let ty = self.body.ty(lhs);
        if lhs == rhs {
            return Some(self.bool(compare(predicate, 1, 0, 0)));
        }
        if ty.is_ptr() {
            let holds = self.address(lhs).compare(predicate, &self.address(rhs))?;
            return Some(self.bool(holds));
        }
        if ty == Type::I32
            && let Some(always) = self.decided_by_ranges(predicate, lhs, rhs)
        {
            return Some(self.bool(always));
        }
        let (width, constant) = (ty.int_bits()?, self.body.as_int(rhs)?);
        if let Some((condition, if_true, if_false)) = self.as_choice(lhs) {
            let holds = |value| compare(predicate, width, value, constant);
            return Some(match (holds(if_true), holds(if_false)) {
                (true, false) => condition,
                (false, true) => self.emit_not(condition),
                (always, _) => self.bool(always),
            });
        }
        if let Some(always) = self.decided_by_bits(predicate, lhs, width, constant) {
            return Some(self.bool(always));
        }
        if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            return None;
        }
        let (lhs, rhs) = if let Some((x, added)) = self.as_with_int(BinOp::Add, lhs) {
            // A loop's counter is tested after its increment, which then has other uses.
            (self.body[x].op != Op::Phi).then_some(())?;
            (x, self.int(ty, constant.wrapping_sub(added)))
        } else if constant == 0 {
            self.as_binary(BinOp::Sub, lhs).or_else(|| self.as_binary(BinOp::Xor, lhs))?
        } else {
            return None;
        };
        Some(self.emit(Op::ICmp(predicate), Type::I1, &[lhs, rhs], Flags::empty()))
    }

    /// `x == 0 && y == 0` is `(x | y) == 0`, and likewise its opposite.
    pub(super) fn test_both_for_zero(
        &mut self,
        op: BinOp,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        let test = Op::ICmp(match op {
            BinOp::And => IntPredicate::Eq,
            BinOp::Or => IntPredicate::Ne,
            _ => return None,
        });
        let tested = |it: Value| match self.body[it].args[..] {
            [x, zero] if self.body[it].op == test && self.body.as_int(zero) == Some(0) => {
                Some((x, zero))
            }
            _ => None,
        };
        let ((x, zero), (y, other_zero)) = (tested(lhs)?, tested(rhs)?);
        (zero == other_zero).then(|| {
            let both = self.emit_binary(BinOp::Or, x, y);
            self.emit(test, Type::I1, &[both, zero], Flags::empty())
        })
    }

    /// The opposite of a comparison, as a comparison.
    pub(super) fn invert_comparison(&mut self, comparison: Value) -> Option<Value> {
        let data = &self.body[comparison];
        let op = match data.op {
            Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
            Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
            _ => return None,
        };
        Some(self.emit(op, Type::I1, &[data.args[0], data.args[1]], data.flags))
    }

    fn bool(&mut self, value: bool) -> Value {
        self.int(Type::I1, value.into())
    }

    /// A boolean and the two constants that `value` is when that is true and when it is false.
    fn as_choice(&self, value: Value) -> Option<(Value, u128, u128)> {
        let data = &self.body[value];
        let of_bool = || Some(data.args[0]).filter(|&it| self.body.ty(it) == Type::I1);
        match data.op {
            _ if data.ty == Type::I1 => Some((value, 1, 0)),
            Op::Cast(CastOp::ZExt) => Some((of_bool()?, 1, 0)),
            Op::Cast(CastOp::SExt) => Some((of_bool()?, ones(data.ty.int_bits()?), 0)),
            Op::Select => {
                Some((of_bool()?, self.body.as_int(data.args[1])?, self.body.as_int(data.args[2])?))
            }
            _ => None,
        }
    }

    fn decided_by_bits(
        &self,
        predicate: IntPredicate,
        lhs: Value,
        width: u32,
        rhs: u128,
    ) -> Option<bool> {
        let possible = self.possible_bits(lhs);
        let sign = 1 << (width - 1);
        let (least, greatest) = match predicate {
            IntPredicate::Eq | IntPredicate::Ne => {
                return (rhs & !possible != 0 || self.certain_bits(lhs) & !rhs != 0)
                    .then_some(predicate == IntPredicate::Ne);
            }
            _ if predicate.is_signed() => (possible & sign, possible & !sign),
            _ => (0, possible),
        };
        let holds = |value| compare(predicate, width, value, rhs);
        (holds(least) == holds(greatest)).then(|| holds(least))
    }
}
