//! Rules for `select`.

use dxil_ir::{BinOp, CastOp, IntPredicate, Op, Type, Value, ValueData};

use super::Simplifier;

impl Simplifier<'_> {
    pub(super) fn select(&mut self, inst: Value) -> Option<Value> {
        let ValueData { ty, flags, ref args, .. } = self.body[inst];
        let (condition, if_true, if_false) = (args[0], args[1], args[2]);
        if if_true == if_false || self.is_undefined(if_false) {
            return Some(if_true);
        }
        if self.is_undefined(if_true) {
            return Some(if_false);
        }
        if self.body.ty(condition) != Type::I1 {
            return None;
        }
        if let Some(known) = self.known_condition(condition) {
            return Some(if known { if_true } else { if_false });
        }
        let under = |arm: Value, side: usize| match &self.body[arm] {
            ValueData { op: Op::Select, args, .. } if args[0] == condition => args[side],
            _ => arm,
        };
        let simpler = match self.as_not(condition) {
            Some(opposite) => [opposite, if_false, if_true],
            None => [condition, under(if_true, 1), under(if_false, 2)],
        };
        if simpler != [condition, if_true, if_false] {
            return Some(self.emit(Op::Select, ty, &simpler, flags));
        }
        ty.int_bits()?;
        self.select_of_compared(condition, if_true, if_false)
            .or_else(|| self.select_as_logic(condition, if_true, if_false))
            .or_else(|| self.select_as_count(condition, if_true, if_false))
    }

    /// `x == y ? x : y` is `y`.
    fn select_of_compared(
        &self,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Option<Value> {
        let ValueData { op, args, .. } = &self.body[condition];
        let compares_arms = args[..] == [if_true, if_false] || args[..] == [if_false, if_true];
        match op {
            Op::ICmp(IntPredicate::Eq) if compares_arms => Some(if_false),
            Op::ICmp(IntPredicate::Ne) if compares_arms => Some(if_true),
            _ => None,
        }
    }

    /// `c ? n + 1 : n` is an addition with carry.
    fn select_as_count(
        &mut self,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Option<Value> {
        let ty = self.body.ty(if_true);
        (ty == Type::I32 && self.as_with_int(BinOp::Add, if_true) == Some((if_false, 1))).then(
            || {
                let carry = self.emit_cast(CastOp::ZExt, condition, ty);
                self.emit_binary(BinOp::Add, if_false, carry)
            },
        )
    }

    fn select_as_logic(
        &mut self,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Option<Value> {
        let ty = self.body.ty(if_true);
        let is_bool = ty == Type::I1;
        let on_true = self.body.as_int(if_true).or((if_true == condition).then_some(1));
        let on_false = self.body.as_int(if_false).or((if_false == condition).then_some(0));
        Some(match (on_true, on_false) {
            (Some(1), Some(0)) => self.emit_cast(CastOp::ZExt, condition, ty),
            (Some(0), Some(1)) if is_bool => self.emit_not(condition),
            (Some(1), _) if is_bool => self.emit_binary(BinOp::Or, condition, if_false),
            (_, Some(0)) if is_bool => self.emit_binary(BinOp::And, condition, if_true),
            _ => return None,
        })
    }
}
