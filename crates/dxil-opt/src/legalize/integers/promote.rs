//! Computes integers of odd widths in wider ones, whose extra bits are kept zero.

use dxil_ir::{
    BinOp, Body, Builder, CastOp, Code, IntPredicate, Op, Operands, Rewrite, Type, Value,
};
use smallvec::smallvec;

use crate::fold::integer::ones;
use crate::legalize::{
    Fallible, LegalTypes,
    census::is_bool_arithmetic,
    emit::Emit,
    parts::{Parts, Values},
    refuse, sweep,
};

pub(in crate::legalize) fn promote(body: &mut Body, legal: LegalTypes) -> Fallible<bool> {
    let mut pass = Promoter { legal, parts: Parts::default() };
    body.try_rewrite(|b, inst| pass.visit(b, inst))?;
    pass.parts.close_phis(body, |b, _, value| Ok(smallvec![pass.unsigned(b, value)]))?;
    sweep::remove_unused(body);
    Ok(true)
}

struct Promoter {
    legal: LegalTypes,
    parts: Parts,
}

impl Promoter {
    /// The type that holds an integer. `i1` is widened only for arithmetic.
    fn container(&self, ty: Type) -> Type {
        match ty.int_bits() {
            Some(_) if self.legal.is_legal_int(ty) => ty,
            Some(..=32) => Type::I32,
            Some(..=64) => Type::I64,
            Some(_) => Type::int(128),
            None => ty,
        }
    }

    fn is_odd(&self, ty: Type) -> bool {
        ty != Type::I1 && self.container(ty) != ty
    }

    fn visit(&mut self, b: &mut Builder<'_>, inst: Value) -> Fallible<Rewrite> {
        let data = &b.body[inst];
        let (op, ty) = (data.op, data.ty);
        let has_work = self.is_odd(ty)
            || data.args.iter().any(|&arg| self.is_odd(b.ty(arg)))
            || is_bool_arithmetic(b.body, data)
            || matches!(op, Op::Gep(_) | Op::Switch);
        if !has_work {
            return Ok(Rewrite::Keep);
        }
        let args = data.args.clone();
        let result = match op {
            Op::Phi => return Ok(self.parts.split_phi(b, inst, &[self.container(ty)])),
            Op::Binary(op) => self.binary(b, op, args[0], args[1]),
            Op::ICmp(predicate) => {
                let [x, y] = [0, 1].map(|it| self.extended(b, args[it], predicate.is_signed()));
                b.icmp(predicate, x, y)
            }
            Op::Select => {
                let [x, y] = [1, 2].map(|index| self.unsigned(b, args[index]));
                b.select(args[0], x, y)
            }
            Op::Freeze => {
                let operand = self.unsigned(b, args[0]);
                let frozen = b.inst(op, b.ty(operand), &[operand]);
                wrap(b, frozen, ty)
            }
            Op::Cast(op) if let Some(result) = self.cast(b, op, args[0], ty) => result,
            Op::Switch => {
                let args: Values = args.iter().map(|&arg| self.unsigned(b, arg)).collect();
                b.body[inst].args = switch_operands(b, &args);
                return Ok(Rewrite::Keep);
            }
            Op::Gep(_) => {
                for (position, &index) in args.iter().enumerate().skip(1) {
                    let index = self.extended(b, index, true);
                    b.body[inst].args[position] = resize_index(b, index);
                }
                return Ok(Rewrite::Keep);
            }
            _ => return self.boundary(b, inst),
        };
        Ok(match self.is_odd(ty) {
            true => self.parts.define(inst, &[result]),
            false if b.ty(result) == ty => Rewrite::Replace(result),
            false => Rewrite::Replace(b.compare(IntPredicate::Ne, result, 0)),
        })
    }

    fn binary(&self, b: &mut Builder<'_>, op: BinOp, x: Value, y: Value) -> Value {
        use BinOp::*;
        let lhs = self.extended(b, x, matches!(op, SDiv | SRem | AShr));
        let rhs = self.extended(b, y, matches!(op, SDiv | SRem));
        let result = b.binary(op, lhs, rhs);
        if matches!(op, And | Or | Xor | LShr | UDiv | URem) {
            result
        } else {
            wrap(b, result, b.ty(x))
        }
    }

    /// `None` for casts that need the value at its own width.
    fn cast(&self, b: &mut Builder<'_>, op: CastOp, value: Value, to: Type) -> Option<Value> {
        use CastOp::*;
        let container = self.container(to);
        Some(match op {
            Bitcast if b.ty(value) == to => self.unsigned(b, value),
            Trunc | ZExt | SExt => {
                let value = self.extended(b, value, op == SExt);
                let value = b.resize(value, container, op == SExt);
                if op == ZExt { value } else { wrap(b, value, to) }
            }
            UiToFp | SiToFp => {
                let value = self.extended(b, value, op == SiToFp);
                b.cast(op, value, to)
            }
            FpToUi | FpToSi | PtrToInt => {
                let value = b.cast(op, value, container);
                wrap(b, value, to)
            }
            IntToPtr => {
                let value = self.unsigned(b, value);
                b.cast(op, value, to)
            }
            _ => return None,
        })
    }

    /// An instruction whose types others decide. DXIL allows `i16` there, and constants of `i8`.
    fn boundary(&mut self, b: &mut Builder<'_>, inst: Value) -> Fallible<Rewrite> {
        let data = &b.body[inst];
        let (is_memory, args) =
            (matches!(data.op, Op::Load { .. } | Op::Store { .. }), data.args.clone());
        let is_allowed = |ty: Type| ty == Type::I16 || (ty == Type::I8 && is_memory);
        let variables = args.iter().chain([&inst]).filter(|&&it| b.body.as_constant(it).is_none());
        let mut types = variables.map(|&it| b.ty(it));
        if let Some(ty) = types.find(|&ty| self.is_odd(ty) && !is_allowed(ty)) {
            return refuse(b, Code::INVALID, format!("DXIL has no `{ty}` outside of arithmetic"));
        }
        let narrow = |&arg: &Value| match self.parts.get(arg) {
            Some(&[wide]) => b.fit(wide, b.ty(arg)),
            _ => arg,
        };
        b.body[inst].args = args.iter().map(narrow).collect::<Values>().into_iter().collect();
        Ok(Rewrite::Keep)
    }

    /// A value in its container, zero-extended.
    fn unsigned(&self, b: &mut Builder<'_>, value: Value) -> Value {
        let container = self.container(b.ty(value));
        match (self.parts.get(value), b.body.as_constant(value)) {
            (Some(&[wide]), _) => wide,
            _ if container == b.ty(value) => value,
            (_, Some(constant)) => b.int(container, constant.as_int().unwrap_or(0) as i128),
            _ => b.fit(value, container),
        }
    }

    fn extended(&self, b: &mut Builder<'_>, value: Value, signed: bool) -> Value {
        let wide = self.unsigned(b, value);
        if !signed || wide == value {
            return wide;
        } else if let Some(constant) = b.body.as_constant(value).and_then(|it| it.as_signed()) {
            return b.int(b.ty(wide), constant);
        }
        let unused = b.width(wide) - b.width(value);
        let top = b.shl(wide, unused);
        b.ashr(top, unused)
    }
}

/// Clears the bits of a container that `ty` lacks.
fn wrap(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { b.and(value, ones(ty.bits().expect("an integer"))) }
}

/// Some drivers switch only on 32 bits, so a wider switch goes by the number of the matching case.
fn switch_operands(b: &mut Builder<'_>, args: &[Value]) -> Operands {
    if b.width(args[0]) <= 32 {
        return args.iter().copied().collect();
    }
    let mut operands: Operands = (0..args.len()).map(|case| b.i32(case as u32)).collect();
    for (case, &label) in args.iter().enumerate().skip(1) {
        let matches = b.icmp(IntPredicate::Eq, args[0], label);
        operands[0] = b.select(matches, operands[case], operands[0]);
    }
    operands
}

fn resize_index(b: &mut Builder<'_>, index: Value) -> Value {
    match b.body.as_constant(index).and_then(|it| it.as_signed()) {
        Some(constant) => b.int(Type::I32, constant),
        None => b.resize(index, Type::I32, true),
    }
}
