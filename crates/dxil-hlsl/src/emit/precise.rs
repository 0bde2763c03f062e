//! Marking the values that `precise` variables get. The optimiser finds all that they depend on.

use dxil_ir::{Dx, Op, Value};

use super::Emitter;
use super::place::ExprPlace;
use crate::builder::Argument;
use crate::builtins::Signature;
use crate::hir::Expr;
use crate::types::{Passing, Type};

impl Emitter<'_> {
    /// Whether `target` is a `precise` variable or field, or a part of one.
    pub(super) fn is_precise(&self, target: &Expr) -> bool {
        self.defs.qualifiers(target, self.body).precise
            || target.whole().is_some_and(|whole| self.is_precise(whole))
    }

    /// Marks the numbers that go to a `precise` variable, or to the `precise` fields of another.
    pub(super) fn keep_precise(&mut self, mut lanes: &[Value], ty: Type, is_precise: bool) {
        let types = self.b.types;
        match ty {
            _ if is_precise => self.mark_precise(lanes),
            Type::Struct(id) if types[id].contents.has_precise => {
                for field in &types[id].fields {
                    let own = lanes.split_off(..types.leaf_count(field.ty)).unwrap_or_default();
                    self.keep_precise(own, field.ty, field.qualifiers.precise);
                }
            }
            Type::Array(id) if types.contents(ty).has_precise => {
                let elements = lanes.chunks(types.leaf_count(types[id].element).max(1));
                elements.for_each(|element| self.keep_precise(element, types[id].element, false));
            }
            _ => {}
        }
    }

    /// The same for a variable that another function has filled.
    pub(super) fn keep_contents_precise(&mut self, place: ExprPlace, ty: Type, is_precise: bool) {
        if is_precise || self.b.types.contents(ty).has_precise {
            let lanes = self.load(place, ty);
            self.keep_precise(&lanes, ty, is_precise);
        }
    }

    /// Marks the operands of an atomic operation on a `precise` variable.
    pub(super) fn keep_atomic_precise(
        &mut self,
        signature: &Signature,
        args: &[Expr],
        values: &[Argument],
    ) {
        let mut params = signature.params.iter().zip(args);
        if params.any(|(param, arg)| param.passing == Passing::Reference && self.is_precise(arg)) {
            for value in values {
                if let Argument::Value(lanes) = value {
                    self.mark_precise(lanes);
                }
            }
        }
    }

    /// A constant is marked too, for the sake of the conditions that lead to it.
    fn mark_precise(&mut self, lanes: &[Value]) {
        for &lane in lanes {
            let ty = self.b.ty(lane);
            if ty.bits().is_some() {
                self.b.inst(Op::Dx(Dx::Precise), ty, &[lane]);
            }
        }
    }
}
