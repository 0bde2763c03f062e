//! Rules for conversions.

use dxil_ir::{BinOp, CastOp, Op, Type, Value};

use super::Simplifier;
use crate::fold::integer::ones;

impl Simplifier<'_> {
    pub(super) fn cast(&mut self, outer: CastOp, operand: Value, to: Type) -> Option<Value> {
        use CastOp::*;
        let via = self.body.ty(operand);
        if via == to {
            return Some(operand);
        }
        if let (Trunc, Some((x, mask))) = (outer, self.as_with_int(BinOp::And, operand))
            && !mask & ones(to.int_bits()?) == 0
        {
            return Some(self.emit_cast(Trunc, x, to));
        }
        let Op::Cast(inner) = self.body[operand].op else { return None };
        let source = self.body[operand].args[0];
        let from = self.body.ty(source);
        let narrows = || from.scalar().bits() > to.scalar().bits();
        let direct = match (inner, outer) {
            (Bitcast, Bitcast)
                if from == to || from.is_vector() || via.is_vector() && to.is_vector() =>
            {
                Bitcast
            }
            (ZExt, ZExt | SExt) => ZExt,
            (SExt, SExt) | (Trunc, Trunc) | (FpExt, FpExt) => outer,
            (ZExt | SExt, Trunc) | (FpExt, FpTrunc) if narrows() => outer,
            (ZExt | SExt, Trunc) | (FpExt, FpTrunc) => inner,
            (ZExt, UiToFp | SiToFp) if from == Type::I1 => UiToFp,
            (Trunc, ZExt) if from == to => {
                return Some(self.emit_with_int(
                    BinOp::And,
                    source,
                    ones(via.scalar().int_bits()?),
                ));
            }
            // A shader that is left with no narrow value needs no device that has them.
            (Trunc, SExt) if from == to => {
                let spare = u128::from(to.int_bits()? - via.int_bits()?);
                let raised = self.emit_with_int(BinOp::Shl, source, spare);
                return Some(self.emit_with_int(BinOp::AShr, raised, spare));
            }
            _ => return None,
        };
        Some(if from == to { source } else { self.emit_cast(direct, source, to) })
    }
}
