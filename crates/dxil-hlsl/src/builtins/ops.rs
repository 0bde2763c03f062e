//! Shorthands for the scalar instructions that intrinsics expand to.

use dxil_ir::{BinOp, Dx, FloatPredicate, Op, Type, Value};
use dxil_spec::ShaderModel;
use dxil_spec::op::Attributes;
use smallvec::SmallVec;

use crate::builder::Lanes;

pub(super) type Ir<'a> = dxil_ir::Builder<'a>;

pub(super) trait Ops {
    fn like_first(&mut self, op: Op, args: &[Value]) -> Value;
    /// The float `value`, in the type of `model`.
    fn like(&mut self, model: Value, value: f64) -> Value;
    fn is_float(&self, value: Value) -> bool;
    fn compare(&mut self, predicate: FloatPredicate, x: Value, constant: f64) -> Value;
    /// A DXIL op, given all operands after the opcode.
    fn dxil(&mut self, op: dxil_spec::Op, result: Type, args: &[Value]) -> Value;
    /// The first `count` members of a vector or struct.
    fn members(&mut self, whole: Value, count: usize) -> Lanes;

    fn dx(&mut self, op: Dx, args: &[Value]) -> Value {
        self.like_first(Op::Dx(op), args)
    }

    fn arithmetic(&mut self, float: BinOp, int: BinOp, x: Value, y: Value) -> Value {
        self.like_first(Op::Binary(if self.is_float(x) { float } else { int }), &[x, y])
    }

    fn add(&mut self, x: Value, y: Value) -> Value {
        self.arithmetic(BinOp::FAdd, BinOp::Add, x, y)
    }

    fn sub(&mut self, x: Value, y: Value) -> Value {
        self.arithmetic(BinOp::FSub, BinOp::Sub, x, y)
    }

    fn mul(&mut self, x: Value, y: Value) -> Value {
        self.arithmetic(BinOp::FMul, BinOp::Mul, x, y)
    }

    fn fdiv(&mut self, x: Value, y: Value) -> Value {
        self.like_first(Op::Binary(BinOp::FDiv), &[x, y])
    }

    fn fneg(&mut self, x: Value) -> Value {
        self.like_first(Op::FNeg, &[x])
    }

    fn scale(&mut self, x: Value, factor: f64) -> Value {
        let factor = self.like(x, factor);
        self.mul(x, factor)
    }

    /// `constant - x`
    fn sub_from(&mut self, constant: f64, x: Value) -> Value {
        let constant = self.like(x, constant);
        self.sub(constant, x)
    }

    fn reciprocal(&mut self, x: Value) -> Value {
        let one = self.like(x, 1.0);
        self.fdiv(one, x)
    }
}

impl Ops for Ir<'_> {
    fn like_first(&mut self, op: Op, args: &[Value]) -> Value {
        Ir::like_first(self, op, args)
    }

    fn like(&mut self, model: Value, value: f64) -> Value {
        match self.is_float(model) {
            true => self.float(self.ty(model), value),
            false => self.int(self.ty(model), value as i128),
        }
    }

    fn is_float(&self, value: Value) -> bool {
        self.ty(value).is_float()
    }

    fn compare(&mut self, predicate: FloatPredicate, x: Value, constant: f64) -> Value {
        let constant = self.like(x, constant);
        self.fcmp(predicate, x, constant)
    }

    fn dxil(&mut self, op: dxil_spec::Op, result: Type, args: &[Value]) -> Value {
        let attributes = op.attributes(op.first_model().max(ShaderModel::V6_6));
        let form = match attributes {
            _ if op.stays_single() => Dx::BarrierOp,
            _ if attributes.contains(Attributes::WAVE) => Dx::WaveOp,
            _ if attributes.contains(Attributes::GRADIENT) && result == Type::VOID => Dx::BarrierOp,
            _ if attributes.contains(Attributes::GRADIENT) => Dx::GradientOp,
            _ if attributes.contains(Attributes::READ_NONE) => Dx::PureOp,
            _ if attributes.contains(Attributes::READ_ONLY) => Dx::ReadOp,
            _ => Dx::WriteOp,
        };
        let mut operands = SmallVec::<[Value; 20]>::from_slice(&[self.i32(op.opcode())]);
        operands.extend_from_slice(args);
        self.inst(Op::Dx(form), result, &operands)
    }

    fn members(&mut self, whole: Value, count: usize) -> Lanes {
        (0..count as u32).map(|index| self.extract(whole, index)).collect()
    }
}
