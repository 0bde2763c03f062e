//! The `dx.ext.op.*` calls that front ends write, brought into DXIL's exact form.

use dxil_ir::{Code, IntPredicate, Op as IrOp, Type, Value};
use dxil_spec::{Op, op::Ty};

use super::{
    Expander, Result,
    values::{STATUS, Scalars},
};
use crate::ops::{self, Declaration};

impl Expander<'_, '_> {
    pub(super) fn general(&mut self, ty: Type, args: &[Value]) -> Result<Value> {
        let opcode = self.b.body.as_u32(args[0]).ok_or("the opcode must be a constant")?;
        let op = Op::from_opcode(opcode).ok_or_else(|| format!("DXIL has no op {opcode}"))?;
        if let Some(reason) = refusal(op) {
            return Err(Code::UNSUPPORTED.error(format!("the {op} op is not supported: {reason}")));
        }
        let operands = &args[1..];
        let yields_number =
            Ty::as_struct(op.row().result, dxil_spec::Overload::Void, false).is_none();
        if ty.is_vector() && yields_number {
            return self.lane_by_lane(op, ty, operands);
        }
        if op.row().result == Ty::TElement {
            return self.checked_op(op, ty, operands);
        }
        let scalars: Scalars = operands.iter().flat_map(|&it| self.lanes(it)).collect();
        if super::objects::handles_objects(op) {
            return self.object_op(op, ty, &scalars);
        }
        self.checked_op(op, ty, &scalars)
    }

    pub(super) fn evaluate(&mut self, ty: Type, args: &[Value]) -> Result<Value> {
        let op = self.b.body.as_u32(args[0]).and_then(Op::from_opcode);
        let op = op.ok_or("the opcode must be that of an op")?;
        let input = self.b.body[args[1]].clone();
        if let IrOp::Cast(cast) = input.op {
            let inner = [&[args[0], input.args[0]], &args[2..]].concat();
            let evaluated = self.evaluate(self.b.ty(input.args[0]), &inner)?;
            return Ok(self.b.cast(cast, evaluated, ty));
        }
        let Some((Op::LoadInput, place)) = ops::as_op(self.b.body, args[1]) else {
            return Err(
                "an attribute can be evaluated only on a value taken directly from an input".into(),
            );
        };
        let operands = [&place[..3], &args[2..]].concat();
        self.checked_op(op, ty, &operands)
    }

    fn lane_by_lane(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
        let operands: Vec<_> = operands.iter().map(|&it| self.lanes(it)).collect();
        let results = (0..ty.lanes() as usize).map(|lane| {
            let scalars: Scalars = operands.iter().map(|it| it[lane.min(it.len() - 1)]).collect();
            self.checked_op(op, ty.scalar(), &scalars)
        });
        let results = results.collect::<Result<Scalars>>()?;
        self.compose(ty, &results)
    }

    /// Appends an op whose operands come from the input, and gives its result the type `ty`.
    pub(super) fn checked_op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
        let overload = ops::overload_of(op, ty, |index| Some(self.b.ty(*operands.get(index)?)));
        let declaration = Declaration::get(op, overload, self.config);
        let (given, most) = (operands.len(), declaration.params.len());
        if given > most {
            return Err(format!("the {op} op takes {most} operands, not {given}").into());
        }
        if declaration.params[given..].contains(&ops::handle()) {
            return Err(format!("the {op} op lacks a handle").into());
        }
        let converted =
            (1..).zip(operands).zip(declaration.params).map(|((number, &it), &param)| {
                self.convert(it, param).ok_or_else(|| {
                    format!(
                        "operand {number} of the {op} op must be `{param}`, not `{}`",
                        self.b.ty(it)
                    )
                })
            });
        let operands = converted.collect::<std::result::Result<Scalars, _>>()?;
        if op == Op::CheckAccessFullyMapped && given == 1 && overload.is_int() {
            let zero = self.b.zero(overload);
            let is_mapped = self.b.icmp(IntPredicate::Ne, operands[0], zero);
            return Ok(self.convert(is_mapped, ty).unwrap_or(is_mapped));
        }
        let result = self.op(op, overload, &operands);
        self.shape_result(result, ty)
    }

    fn convert(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.b.ty(value);
        if from == to || (to == ops::handle() && from.is_handle()) {
            return Some(value);
        }
        match self.b.body.as_constant(value) {
            Some(it) if it.is_undefined() && to.bits().is_some() => Some(self.b.undef(to)),
            _ if !from.is_int() || !to.is_int() => None,
            Some(it) => Some(self.b.int(to, it.as_int()? as i128)),
            None => Some(self.b.resize(value, to, false)),
        }
    }

    /// The first members of an op's result, as many as `ty` has.
    pub(super) fn shape_result(&mut self, result: Value, ty: Type) -> Result<Value> {
        let whole = self.b.ty(result);
        let Some(available) = whole.member_count().filter(|_| ty != Type::VOID) else {
            return Ok(self.convert(result, ty).unwrap_or(result));
        };
        let has_status = whole.struct_name().is_some_and(|it| it.starts_with("dx.types.ResRet"));
        let wanted = match ty.as_struct() {
            Some(it) => it.fields.iter().map(|field| u64::from(field.lanes())).sum(),
            None => ty.member_count().unwrap_or(1),
        };
        let members = (0..wanted.min(available) as u32).map(|index| match index {
            STATUS if has_status => self.status(result, Type::I32),
            _ => self.b.extract(result, index),
        });
        let members: Scalars = members.collect();
        self.compose(ty, &members)
    }
}

fn refusal(op: Op) -> Option<&'static str> {
    use Op::*;
    let row = op.row();
    Some(match op {
        _ if row.result == Ty::Handle => "handles come from the `llvm.dx.resource` intrinsics",
        TempRegLoad | TempRegStore | MinPrecXRegLoad | MinPrecXRegStore | CBufferLoad => {
            "it belongs to converted DXBC"
        }
        RawBufferVectorLoad | RawBufferVectorStore => "loads and stores of long vectors make it",
        _ => return None,
    })
}
