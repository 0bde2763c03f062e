//! Emits a call of an intrinsic or a method, as its row says.

use dxil_ir::{Dx, Op, Type as IrType, Value};
use smallvec::{SmallVec, smallvec};

use super::ops::{Ir, Ops};
use super::{How, Signature};
use crate::builder::{Argument, Builder, Lanes};
use crate::types::{Numeric, Object, Scalar, Shape};

/// Returns the result's lanes, and leaves those of `out` parameters in `args`.
pub(crate) fn emit(
    b: &mut Builder,
    signature: &Signature,
    object: Option<(Object, Value)>,
    args: &mut [Argument],
) -> Lanes {
    let mut call = Call { b, signature, object, args };
    let scalar = signature.scalar.concrete();
    match signature.row.how {
        How::Intrinsic([float, signed, unsigned]) => {
            let op = if scalar.is_float() {
                float
            } else if scalar.is_unsigned() {
                unsigned
            } else {
                signed
            };
            let ty = call.result_lane();
            if ty == IrType::VOID {
                call.ir().inst(op, ty, &[]);
                return Lanes::new();
            }
            call.map(|b, lane| b.inst(op, ty, lane))
        }
        How::Lanewise(formula) => call.map(|b, lane| formula(b, scalar, lane)),
        How::Whole(emit) => emit(&mut call),
        How::Refused(_) => unreachable!("a refused row gives no signature"),
    }
}

pub(super) struct Call<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    pub signature: &'a Signature,
    object: Option<(Object, Value)>,
    pub args: &'a mut [Argument],
}

impl<'b> Call<'_, 'b> {
    pub fn ir(&mut self) -> &mut Ir<'b> {
        &mut self.b.ir
    }

    /// The method's object and its handle.
    pub fn this(&self) -> (Object, Value) {
        self.object.expect("only methods ask for their object")
    }

    pub fn object(&self) -> Option<Value> {
        self.object.map(|(_, handle)| handle)
    }

    /// What `T` stands for.
    pub fn scalar(&self) -> Scalar {
        self.signature.scalar.concrete()
    }

    /// Whether the lanes are those of a long vector that isn't a constant.
    pub fn is_long_vector(&self, lanes: &[Value]) -> bool {
        let shape = self.b.types.numeric(self.signature.params[0].ty).map(|it| it.shape);
        matches!(shape, Some(Shape::Vector(5..)))
            && lanes.iter().any(|&it| self.b.body.as_constant(it).is_none())
    }

    /// The lanes of an `in` argument.
    pub fn arg(&self, index: usize) -> Lanes {
        match &self.args[index] {
            Argument::Value(lanes) => lanes.clone(),
            _ => unreachable!("only a `ref` parameter gets a place"),
        }
    }

    pub fn shape(&self, index: usize) -> Shape {
        self.signature.params[index].ty.as_numeric().map_or(Shape::Scalar, |numeric| numeric.shape)
    }

    /// The index of a parameter, if the row has it and the call passes it.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.signature.param_names.iter().position(|it| *it == name)
    }

    pub fn named(&self, name: &str) -> Option<Lanes> {
        self.position(name).map(|index| self.arg(index))
    }

    pub fn named_scalar(&self, name: &str) -> Option<Value> {
        self.named(name).map(|lanes| lanes[0])
    }

    pub fn set(&mut self, index: usize, lanes: Lanes) {
        self.args[index] = Argument::Value(lanes);
    }

    /// Gives an `out` parameter its value, if the call passes it.
    pub fn set_named(&mut self, name: &str, value: impl FnOnce(&mut Self) -> Value) {
        if let Some(index) = self.position(name) {
            let value = value(self);
            self.set(index, smallvec![value]);
        }
    }

    pub fn result(&self) -> Option<Numeric> {
        self.signature.result.as_numeric()
    }

    /// The IR type of one lane of a numeric result, or else `void`.
    pub fn result_lane(&self) -> IrType {
        self.result().map_or(IrType::VOID, |numeric| numeric.scalar.ir())
    }

    /// Applies `formula` to each lane of all arguments. One that has a single lane repeats it.
    pub fn map(&mut self, mut formula: impl FnMut(&mut Ir, &[Value]) -> Value) -> Lanes {
        let args: SmallVec<[Lanes; 3]> =
            (0..self.args.len()).map(|index| self.arg(index)).collect();
        let lane_count = self.result().map_or(1, Numeric::lanes);
        let lane = |lane: usize| args.iter().map(|arg| arg[lane % arg.len()]).collect::<Lanes>();
        (0..lane_count).map(|index| formula(self.ir(), &lane(index))).collect()
    }

    /// Applies `formula` to each lane of the first argument.
    pub fn map_first(&mut self, mut formula: impl FnMut(&mut Ir, Value) -> Value) -> Lanes {
        self.arg(0).into_iter().map(|x| formula(self.ir(), x)).collect()
    }

    /// The DXIL op whose operands are the object and the arguments' lanes, as they are.
    pub fn forward(&mut self, op: dxil_spec::Op) -> Lanes {
        let handle = self.object.map(|(_, handle)| handle);
        let operands: Lanes =
            handle.into_iter().chain((0..self.args.len()).flat_map(|it| self.arg(it))).collect();
        self.dxil_for_result(op, &operands)
    }

    /// A DXIL op that yields the call's result, as a number or as a struct of its lanes.
    pub fn dxil_for_result(&mut self, op: dxil_spec::Op, operands: &[Value]) -> Lanes {
        let (lane, count) = (self.result_lane(), self.result().map_or(0, Numeric::lanes));
        let ty = if count > 1 { IrType::tuple(&[lane; 4][..count]) } else { lane };
        let result = self.ir().dxil(op, ty, operands);
        if count == 1 { smallvec![result] } else { self.ir().members(result, count) }
    }

    /// Reads a shader input again, in the way of `op`. The back end finds out which input it is.
    pub fn evaluate(&mut self, op: dxil_spec::Op) -> Lanes {
        let place = if self.args.len() > 1 { self.arg(1) } else { Lanes::new() };
        self.map_first(|b, input| {
            let operands: Lanes =
                [b.i32(op.opcode()), input].into_iter().chain(place.clone()).collect();
            b.inst(Op::Dx(Dx::Evaluate), b.ty(input), &operands)
        })
    }
}
