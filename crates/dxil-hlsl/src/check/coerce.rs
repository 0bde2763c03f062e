//! Converting expressions, with and without a cast, and reading their constant values.

use dxil_hlsl_syntax::Diagnostic;
use dxil_hlsl_syntax::ast::{self, BinaryOp};

use super::{Checked, Checker, Reported};
use crate::Loc;
use crate::constant::{self, Constant};
use crate::hir::{Expr, ExprKind, GlobalKind};
use crate::types::{Conversion, Numeric, Qualified, Qualifiers, Scalar, Type};

impl<'a> Checker<'a> {
    pub(super) fn implicit_conversion(&self, from: Type, to: Type) -> Option<Conversion> {
        self.defs.types.implicit_conversion(from, to, !self.is_at_least(2021))
    }

    /// Converts without a cast.
    pub(super) fn coerce(&mut self, value: Expr, to: Type) -> Checked<Expr> {
        let Some(conversion) = self.implicit_conversion(value.ty, to) else {
            return Err(self.cannot_convert(value.ty, to, value.at));
        };
        if let (Type::Numeric(from), Type::Numeric(to)) = (value.ty, to) {
            self.warn_of_truncation(from, to, value.at);
            self.warn_of_changed_literal(&value, from.scalar, to.scalar);
        }
        self.apply(conversion, value, to)
    }

    /// Converts the value of a declared variable, parameter or result.
    pub(super) fn coerce_declared(&mut self, value: Expr, to: Qualified) -> Checked<Expr> {
        let own = self.qualifiers(&value);
        let is_gained = !own.coherent
            && (to.qualifiers.coherent || to.qualifiers.reorder_coherent && !own.reorder_coherent);
        if let (true, ExprKind::Global(id)) = (is_gained, &value.root().kind)
            && matches!(self.defs.globals[*id].kind, GlobalKind::Uniform { .. })
        {
            self.warn(
                "conversion",
                value.at,
                "only its own declaration makes this resource coherent",
            );
        }
        self.coerce(value, to.ty)
    }

    pub(super) fn cast(&mut self, value: Expr, to: Qualified, at: Loc) -> Checked<Expr> {
        let value = match to.ty {
            Type::Void => {
                let nothing = Expr::new(ExprKind::Compose(Vec::new()), Type::Void, at);
                let both = ExprKind::Comma(Box::new(value), Box::new(nothing));
                return Ok(Expr::new(both, Type::Void, at));
            }
            Type::Object(_) => {
                let mut value = self.coerce_declared(value, to)?;
                if let ExprKind::Heap(_, qualifiers) = &mut value.kind {
                    *qualifiers = to.qualifiers;
                }
                return Ok(value);
            }
            _ => self.contents(value),
        };
        match self.defs.types.explicit_conversion(value.ty, to.ty) {
            Some(conversion) if !self.is_unsized(to.ty) => {
                Ok(Expr { at, ..self.apply(conversion, value, to.ty)? })
            }
            _ => Err(self.cannot_convert(value.ty, to.ty, at)),
        }
    }

    pub(super) fn cannot_convert(&mut self, from: Type, to: Type, at: Loc) -> Reported {
        let message = format!("cannot convert `{}` to `{}`", self.display(from), self.display(to));
        let mut error = Diagnostic::error(at, message);
        if self.defs.types.explicit_conversion(from, to).is_some() {
            error = error.with_note(None, format!("a cast would do it: `({})`", self.display(to)));
        }
        self.report(error)
    }

    pub(super) fn warn_of_truncation(&mut self, from: Numeric, to: Numeric, at: Loc) {
        if to.lanes() < from.lanes() {
            let to = from.with_shape(to.shape);
            self.warn("conversion", at, format!("implicit truncation of `{from}` to `{to}`"));
        }
    }

    fn warn_of_changed_literal(&mut self, value: &Expr, from: Scalar, to: Scalar) {
        let (true, true, Some(&[bits])) = (from.is_literal(), to.is_int(), self.evaluate(value))
        else {
            return;
        };
        let result = constant::wide(constant::convert(bits, from, to), to);
        let (flag, written) = match f64::from_bits(bits) {
            real if from.is_float() && real != result as f64 => {
                ("literal-conversion", real.to_string())
            }
            _ if from.is_int() && !matches!((bits as i64) >> (to.bits() - 1), -1..=1) => {
                ("constant-conversion", (bits as i64).to_string())
            }
            _ => return,
        };
        let message = format!("converted to `{}`, {written} becomes {result}", to.name());
        self.warn(flag, value.at, message);
    }

    fn apply(&mut self, conversion: Conversion, value: Expr, to: Type) -> Checked<Expr> {
        let at = value.at;
        Ok(match conversion {
            Conversion::Identity => value,
            Conversion::Numeric => self.convert(value, to),
            Conversion::Base(steps) => (0..steps).fold(value, |value, _| self.field(value, 0)),
            Conversion::Contents => self.contents(value),
            Conversion::FromHeap => self.take_from_heap(value, to)?,
            Conversion::Flatten => {
                self.require_expandable(to, at)?;
                match self.evaluate(&value).and_then(|bits| self.flatten(bits, value.ty, to)) {
                    Some(constant) => Expr::new(ExprKind::Constant(constant), to, at),
                    None => Expr::new(ExprKind::Convert(Box::new(self.concrete(value))), to, at),
                }
            }
        })
    }

    fn take_from_heap(&mut self, value: Expr, to: Type) -> Checked<Expr> {
        self.require_supported(to, value.at)?;
        let kind = match value.kind {
            ExprKind::Heap(index, _) => ExprKind::Heap(index, Qualifiers::default()),
            ExprKind::Branch(parts) | ExprKind::Select(parts) => {
                let [condition, then, otherwise] = *parts;
                let (then, otherwise) = (self.coerce(then, to)?, self.coerce(otherwise, to)?);
                ExprKind::Branch(Box::new([condition, then, otherwise]))
            }
            _ => return Err(self.cannot_convert(value.ty, to, value.at)),
        };
        Ok(Expr::new(kind, to, value.at))
    }

    /// What a `ConstantBuffer<T>` holds; any other value itself.
    pub(super) fn contents(&self, value: Expr) -> Expr {
        match self.defs.types.as_object(value.ty) {
            Some(object) if object.kind.is_constants() => {
                let at = value.at;
                Expr::new(ExprKind::Contents(Box::new(value)), object.element, at)
            }
            _ => value,
        }
    }

    /// Gives a literal the type that it has when nothing else decides.
    pub(super) fn concrete(&self, value: Expr) -> Expr {
        match value.ty {
            Type::Numeric(numeric) => self.with_scalar(value, numeric.scalar.concrete()),
            _ => value,
        }
    }

    /// For the places that want an integer, and let a float pass for one.
    pub(super) fn whole_number(&self, value: Expr) -> Expr {
        let is_float = value.ty.as_numeric().is_some_and(|numeric| numeric.scalar.is_float());
        if is_float { self.with_scalar(value, Scalar::I32) } else { value }
    }

    pub(super) fn with_scalar(&self, value: Expr, scalar: Scalar) -> Expr {
        match self.defs.types.numeric(value.ty) {
            Some(numeric) => self.convert(value, numeric.with_scalar(scalar).into()),
            None => value,
        }
    }

    /// Between numeric and enum types whose shapes are known to convert.
    pub(super) fn convert(&self, value: Expr, to: Type) -> Expr {
        let types = &self.defs.types;
        let (Some(from), Some(target), false) =
            (types.numeric(value.ty), types.numeric(to), value.ty == to)
        else {
            return value;
        };
        let at = value.at;
        if let Some(bits) = self.evaluate(&value) {
            let lane = |lane| {
                constant::convert(
                    bits[from.shape.source_lane(target.shape, lane)],
                    from.scalar,
                    target.scalar,
                )
            };
            return Expr::new(ExprKind::Constant((0..target.lanes()).map(lane).collect()), to, at);
        }
        if from.scalar == target.scalar
            && !from.scalar.is_literal()
            && from.shape.is_cut_to(target.shape)
        {
            // As a swizzle it reads no more than it keeps, and can be assigned to.
            let lanes =
                (0..target.lanes()).map(|lane| from.shape.source_lane(target.shape, lane) as u8);
            return Expr::new(ExprKind::Swizzle(Box::new(value), lanes.collect()), to, at);
        }
        let is_settled = !from.scalar.is_literal() || target.scalar.is_literal();
        let value =
            if is_settled { value } else { self.settle_literal(value, from, target.scalar) };
        if value.ty == to { value } else { Expr::new(ExprKind::Convert(Box::new(value)), to, at) }
    }

    /// `c ? 1.0 : 0.1` is a literal that isn't constant. It is computed in the type that it meets.
    fn settle_literal(&self, value: Expr, from: Numeric, wanted: Scalar) -> Expr {
        let arithmetic = match from.scalar {
            Scalar::LitFloat if wanted.is_float() => wanted,
            Scalar::LitInt if wanted.is_int() && wanted.bits() == 64 => Scalar::I64,
            literal => literal.concrete(),
        };
        let operand = |operand: Box<Expr>| Box::new(self.with_scalar(*operand, arithmetic));
        let arms = |parts: Box<[Expr; 3]>| {
            let [condition, then, otherwise] = *parts;
            Box::new([
                condition,
                self.with_scalar(then, wanted),
                self.with_scalar(otherwise, wanted),
            ])
        };
        let (kind, scalar) = match value.kind {
            ExprKind::Select(parts) => (ExprKind::Select(arms(parts)), wanted),
            ExprKind::Branch(parts) => (ExprKind::Branch(arms(parts)), wanted),
            ExprKind::Unary(op, value) => (ExprKind::Unary(op, operand(value)), arithmetic),
            ExprKind::Binary(op, left, right) => {
                (ExprKind::Binary(op, operand(left), operand(right)), arithmetic)
            }
            ExprKind::Convert(inner) => (ExprKind::Convert(operand(inner)), arithmetic),
            ExprKind::Comma(first, last) => {
                (ExprKind::Comma(first, Box::new(self.with_scalar(*last, wanted))), wanted)
            }
            kind => (kind, from.scalar),
        };
        Expr::new(kind, from.with_scalar(scalar).into(), value.at)
    }

    fn flatten(&self, bits: &[u64], from: Type, to: Type) -> Option<Constant> {
        let types = &self.defs.types;
        let scalar = |leaf: Type| leaf.as_numeric().map(|numeric| numeric.scalar);
        let source = bits.iter().zip(types.leaves(from)).collect::<Vec<_>>();
        (source.into_iter().cycle().zip(types.leaves(to)))
            .map(|((&bits, from), to)| Some(constant::convert(bits, scalar(from)?, scalar(to)?)))
            .collect()
    }

    /// The leaves of an expression whose value is known without running it.
    pub(super) fn evaluate<'e>(&'e self, value: &'e Expr) -> Option<&'e [u64]> {
        let types = &self.defs.types;
        match &value.kind {
            ExprKind::Constant(constant) => Some(constant),
            &ExprKind::Local(local) => self.frame.body.locals[local].value.as_deref(),
            &ExprKind::Global(global) => match &self.defs.globals[global].kind {
                GlobalKind::Constant(constant) => Some(constant),
                _ => None,
            },
            ExprKind::Field(whole, index) => {
                let (bits, Type::Struct(id)) = (self.evaluate(whole)?, whole.ty) else {
                    return None;
                };
                let start = types.first_leaf(id, *index);
                bits.get(start..start + types.leaf_count(value.ty))
            }
            ExprKind::Element(whole, index) => {
                let index = usize::try_from(*self.evaluate(index)?.first()?).ok()?;
                self.evaluate(whole)?.chunks(types.leaf_count(value.ty).max(1)).nth(index)
            }
            _ => None,
        }
    }

    pub(super) fn constant_int(&mut self, syntax: &'a ast::Expr) -> Checked<i128> {
        let value = self.expr(syntax)?;
        self.as_constant_int(&value)
    }

    pub(super) fn as_constant_int(&mut self, value: &Expr) -> Checked<i128> {
        let Some(scalar) = self.integer_scalar(value.ty) else {
            let message = format!("expected an integer, found `{}`", self.display(value.ty));
            return Err(self.error(value.at, message));
        };
        if let Some(&[bits]) = self.evaluate(value) {
            return Ok(constant::wide(bits, scalar));
        }
        let mut error = Diagnostic::error(value.at, "this must be a constant");
        if let ExprKind::Global(global) = value.root().kind
            && self.defs.globals[global].qualifiers.is_const
            && matches!(self.defs.globals[global].kind, GlobalKind::Uniform { .. })
        {
            let note = "a global without `static` is read from a constant buffer, even if `const`";
            error = error.with_note(None, note);
        }
        Err(self.report(error))
    }

    /// An operator on operands of one type, folded if both are constant.
    pub(super) fn operation(&mut self, op: BinaryOp, left: Expr, right: Expr, at: Loc) -> Expr {
        let Type::Numeric(numeric) = left.ty else { unreachable!("operands are numeric") };
        let is_comparison = super::operator::is_comparison(op);
        let ty = if is_comparison { numeric.with_scalar(Scalar::Bool).into() } else { left.ty };
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem) && !numeric.scalar.is_float();
        if divides && self.evaluate(&right) == Some(&[0]) {
            self.warn("division-by-zero", at, "division by zero is undefined");
        }
        let folded = self.evaluate(&left).zip(self.evaluate(&right)).and_then(|(left, right)| {
            let pairs = left.iter().zip(right);
            pairs.map(|(&left, &right)| constant::binary(op, left, right, numeric.scalar)).collect()
        });
        let unfolded = || ExprKind::Binary(op, Box::new(left), Box::new(right));
        Expr::new(folded.map_or_else(unfolded, ExprKind::Constant), ty, at)
    }
}
