//! Unary, binary and conditional operators.

use dxil_hlsl_syntax::Diagnostic;
use dxil_hlsl_syntax::ast::{self, BinaryOp};

use super::{Checked, Checker};
use crate::Loc;
use crate::constant::{self, UnaryOp};
use crate::hir::{Expr, ExprKind};
use crate::types::{Numeric, Scalar, Shape, Type};

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Lt | Gt | Le | Ge | Eq | Ne)
}

fn is_logical(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::And | BinaryOp::Or)
}

fn is_shift(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Shl | BinaryOp::Shr)
}

fn is_bitwise(op: BinaryOp) -> bool {
    is_shift(op) || matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
}

impl<'a> Checker<'a> {
    fn operand(&mut self, value: &Expr, operator: &str) -> Checked<Numeric> {
        match value.ty {
            Type::Enum(id) if self.defs.types[id].is_scoped => {}
            ty if let Some(numeric) = self.defs.types.numeric(ty) => return Ok(numeric),
            _ => {}
        }
        let message = format!("`{operator}` cannot be applied to `{}`", self.display(value.ty));
        Err(self.error(value.at, message))
    }

    fn require_integer(&mut self, numeric: Numeric, operator: &str, at: Loc) -> Checked<()> {
        if numeric.scalar.is_float() {
            return Err(self.error(at, format!("`{operator}` takes integers, and not `{numeric}`")));
        }
        Ok(())
    }

    pub(super) fn unary(
        &mut self,
        op: ast::UnaryOp,
        operand: &'a ast::Expr,
        at: Loc,
    ) -> Checked<Expr> {
        use ast::UnaryOp::*;
        let value = self.expr(operand)?;
        let spelling = match op {
            Plus => "+",
            Neg => "-",
            Not => "!",
            BitNot => "~",
            PreInc | PostInc => "++",
            PreDec | PostDec => "--",
        };
        if let Type::Struct(_) = value.ty {
            return self.overloaded_operator(spelling, value, Vec::new(), at);
        }
        let numeric = self.operand(&value, spelling)?;
        let promoted = if numeric.scalar == Scalar::Bool { Scalar::I32 } else { numeric.scalar };
        let (op, scalar) = match op {
            Plus => return Ok(self.with_scalar(value, promoted)),
            Neg => (UnaryOp::Negate, promoted),
            Not => (UnaryOp::Complement, Scalar::Bool),
            BitNot => {
                self.require_integer(numeric, spelling, at)?;
                (UnaryOp::Complement, promoted)
            }
            PreInc | PostInc | PreDec | PostDec => {
                let step = if spelling == "++" { BinaryOp::Add } else { BinaryOp::Sub };
                let one = Expr::constant(1, Type::scalar(Scalar::LitInt), at);
                return self.update(step, value, one, matches!(op, PostInc | PostDec), at);
            }
        };
        let own = Some(value.ty).filter(|_| scalar != Scalar::Bool);
        let value = self.with_scalar(value, scalar);
        let fold =
            |bits: &[u64]| bits.iter().map(|&bits| constant::unary(op, bits, scalar)).collect();
        let kind = match self.evaluate(&value).map(fold) {
            Some(constant) => ExprKind::Constant(constant),
            None => ExprKind::Unary(op, Box::new(value)),
        };
        Ok(self.as_enum(Expr::new(kind, numeric.with_scalar(scalar).into(), at), own))
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        at: Loc,
    ) -> Checked<Expr> {
        let (left, right) = self.pair(left, right)?;
        self.apply_binary(op, left, right, at)
    }

    fn apply_binary(
        &mut self,
        op: BinaryOp,
        mut left: Expr,
        mut right: Expr,
        at: Loc,
    ) -> Checked<Expr> {
        match left.ty {
            Type::Struct(_) => {
                return self.overloaded_operator(op.spelling(), left, vec![right], at);
            }
            Type::Enum(id) if is_comparison(op) && left.ty == right.ty => {
                let underlying = self.defs.types[id].underlying;
                (left, right) =
                    (self.with_scalar(left, underlying), self.with_scalar(right, underlying));
            }
            _ => {}
        }
        let (first, second) =
            (self.operand(&left, op.spelling())?, self.operand(&right, op.spelling())?);
        if is_logical(op) && self.is_at_least(2021) {
            return self.short_circuit(op, left, right, at);
        }
        let shared = Some(left.ty).filter(|&ty| ty == right.ty);
        let scalar = self.operating_scalar(op, first, second, at)?;
        let common = Numeric::new(scalar, self.common_shape(first, second, at)?);
        self.warn_of_truncation(first, common, left.at);
        self.warn_of_truncation(second, common, right.at);
        let (left, right) = (self.convert(left, common.into()), self.convert(right, common.into()));
        let result = self.operation(op, left, right, at);
        Ok(self.as_enum(result, shared.filter(|_| !is_comparison(op) && !is_logical(op))))
    }

    /// Arithmetic on one enum yields that enum, so flags combine without a cast.
    fn as_enum(&self, result: Expr, operands: Option<Type>) -> Expr {
        match operands {
            Some(ty @ Type::Enum(_)) => self.convert(result, ty),
            _ => result,
        }
    }

    fn common_shape(&mut self, first: Numeric, second: Numeric, at: Loc) -> Checked<Shape> {
        let mismatch = || format!("the shapes of `{first}` and `{second}` don't match");
        first.shape.combine(second.shape).ok_or_else(|| self.error(at, mismatch()))
    }

    fn operating_scalar(
        &mut self,
        op: BinaryOp,
        left: Numeric,
        right: Numeric,
        at: Loc,
    ) -> Checked<Scalar> {
        if is_bitwise(op) {
            self.require_integer(left, op.spelling(), at)?;
            self.require_integer(right, op.spelling(), at)?;
        }
        let scalar = match (left.scalar, right.scalar) {
            _ if is_logical(op) => return Ok(Scalar::Bool),
            (Scalar::LitInt, count @ (Scalar::LitInt | Scalar::U32)) if is_shift(op) => count,
            (shifted, _) if is_shift(op) => shifted.concrete(),
            (left, right) => left.combine(right),
        };
        match (op, scalar) {
            (_, Scalar::Bool) if !is_comparison(op) => Ok(Scalar::I32),
            (BinaryOp::Rem, Scalar::F64) => {
                Err(self.error(at, "`%` cannot be applied to `double`"))
            }
            (BinaryOp::Div | BinaryOp::Rem, Scalar::Min12Int | Scalar::Min16Int) => Err(self
                .error(at, format!("a `{}` cannot be divided: cast it to `int`", scalar.name()))),
            _ => Ok(scalar),
        }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: Expr, right: Expr, at: Loc) -> Checked<Expr> {
        let function = if op == BinaryOp::And { "and(a, b)" } else { "or(a, b)" };
        let left = self.scalar_operand(left, op.spelling(), function)?;
        let right = self.scalar_operand(right, op.spelling(), function)?;
        let decided = Expr::constant((op == BinaryOp::Or).into(), Type::BOOL, at);
        let parts =
            if op == BinaryOp::And { [left, right, decided] } else { [left, decided, right] };
        Ok(self.branch(parts, at))
    }

    fn scalar_operand(&mut self, value: Expr, operator: &str, function: &str) -> Checked<Expr> {
        let numeric = self.operand(&value, operator)?;
        if numeric.shape == Shape::Scalar {
            return Ok(self.convert(value, Type::BOOL));
        }
        let error = Diagnostic::error(
            value.at,
            format!("`{operator}` takes a scalar, and not `{numeric}`"),
        );
        let note = format!("since HLSL 2021, `{function}` works on each component");
        Err(self.report(error.with_note(None, note)))
    }

    fn branch(&self, [condition, then, otherwise]: [Expr; 3], at: Loc) -> Expr {
        let ty = then.ty;
        let chosen = match self.evaluate(&condition) {
            Some([0]) => otherwise,
            Some(_) => then,
            None => {
                return Expr::new(ExprKind::Branch(Box::new([condition, then, otherwise])), ty, at);
            }
        };
        // A copy, so that the result is no variable.
        let kind = match self.evaluate(&chosen) {
            Some(bits) => ExprKind::Constant(bits.into()),
            None if chosen.whole().is_none() && !chosen.is_variable() => chosen.kind,
            None => ExprKind::Compose(vec![chosen]),
        };
        Expr::new(kind, ty, at)
    }

    pub(super) fn conditional(&mut self, parts: [&'a ast::Expr; 3], at: Loc) -> Checked<Expr> {
        let [condition, then, otherwise] = parts.map(|part| self.expr(part));
        let (mut condition, then, otherwise) = (condition?, then?, otherwise?);
        if self.is_at_least(2021) {
            condition = self.scalar_operand(condition, "?:", "select(condition, a, b)")?;
        }
        let mask = self.operand(&condition, "?:")?;
        let is_other = then.ty.as_numeric().is_none() && then.ty == otherwise.ty;
        if is_other && mask.lanes() == 1 && (!then.ty.is_aggregate() || self.is_at_least(2029)) {
            return Ok(self.branch([self.convert(condition, Type::BOOL), then, otherwise], at));
        }
        let (first, second) = (self.operand(&then, "?:")?, self.operand(&otherwise, "?:")?);
        let mut common = Numeric::new(
            first.scalar.combine(second.scalar),
            self.common_shape(first, second, at)?,
        );
        if common.lanes() == 1 {
            common.shape = mask.shape;
        } else if mask.lanes() > 1 && mask.shape.dimensions() != common.shape.dimensions() {
            return Err(self.error(at, format!("a `{mask}` cannot choose between two `{common}`")));
        }
        self.warn_of_truncation(first, common, then.at);
        self.warn_of_truncation(second, common, otherwise.at);
        let (then, otherwise) =
            (self.convert(then, common.into()), self.convert(otherwise, common.into()));
        if self.is_at_least(2021) {
            return Ok(self.branch([condition, then, otherwise], at));
        }
        let parts =
            [self.convert(condition, common.with_scalar(Scalar::Bool).into()), then, otherwise];
        let kind = match parts.each_ref().map(|part| self.evaluate(part)) {
            [Some(mask), Some(then), Some(otherwise)] => {
                let lane = |lane: usize| if mask[lane] != 0 { then[lane] } else { otherwise[lane] };
                ExprKind::Constant((0..mask.len()).map(lane).collect())
            }
            _ => ExprKind::Select(Box::new(parts)),
        };
        Ok(Expr::new(kind, common.into(), at))
    }

    pub(super) fn compound_assign(
        &mut self,
        op: BinaryOp,
        target: &'a ast::Expr,
        value: &'a ast::Expr,
        at: Loc,
    ) -> Checked<Expr> {
        let (target, value) = self.pair(target, value)?;
        self.update(op, target, value, false, at)
    }

    fn update(
        &mut self,
        op: BinaryOp,
        target: Expr,
        value: Expr,
        yields_old: bool,
        at: Loc,
    ) -> Checked<Expr> {
        let (spelling, target) = (op.spelling(), target.into_target());
        let (stored, given) = (self.operand(&target, spelling)?, self.operand(&value, spelling)?);
        if stored.scalar == Scalar::Bool && (is_shift(op) || !is_bitwise(op)) {
            return Err(self.error(at, format!("a `bool` cannot be changed with `{spelling}`")));
        }
        self.write_to(&target)?;
        let common = stored.with_scalar(self.operating_scalar(op, stored, given, at)?);
        if !given.shape.converts_to(stored.shape) {
            return Err(self.cannot_convert(value.ty, target.ty, value.at));
        }
        self.warn_of_truncation(given, common, value.at);
        let (ty, operand) = (target.ty, Box::new(self.convert(value, common.into())));
        Ok(Expr::new(
            ExprKind::Update { op, target: Box::new(target), operand, yields_old },
            ty,
            at,
        ))
    }

    /// The condition of an `if` or a loop.
    pub(super) fn condition(&mut self, syntax: &'a ast::Expr) -> Checked<Expr> {
        let value = self.expr(syntax)?;
        match self.defs.types.numeric(value.ty) {
            Some(numeric) if numeric.lanes() > 1 => {
                let error = Diagnostic::error(
                    value.at,
                    format!("a condition is a scalar, and not `{numeric}`"),
                );
                Err(self.report(error.with_note(None, "`any` or `all` makes one of it")))
            }
            Some(_) => Ok(self.convert(value, Type::BOOL)),
            None => Err(self.cannot_convert(value.ty, Type::BOOL, value.at)),
        }
    }
}
