//! Expanding intrinsics and resource accesses into DXIL ops on scalars.
//!
//! The input is legalized, so vectors remain only around calls, loads and stores. What maps to one
//! op as it stands is left for emission, since the optimiser can fold it until then.

mod access;
mod buffer;
mod cbuffer;
mod general;
mod maths;
mod objects;
mod texture;
mod typed;
mod values;

use dxil_ir::{
    Builder, CastOp, DataLayout, Diagnostic, Dx, Function, Op as IrOp, Operands, Rewrite, Type,
    Value,
};
use dxil_spec::Op;

use crate::{
    Config, operands,
    ops::{self, Declaration},
};

/// The error is about the instruction being expanded, and has no place yet.
type Result<T> = std::result::Result<T, Diagnostic>;

struct Expander<'a, 'b> {
    b: &'a mut Builder<'b>,
    config: &'a Config,
    layout: DataLayout,
}

/// Returns whether anything changed.
pub(crate) fn run(function: &mut Function, config: &Config, layout: DataLayout) -> Result<bool> {
    let mut changed = false;
    function.try_rewrite(|b, inst| {
        let rewrite = Expander { b, config, layout }.instruction(inst)?;
        changed |= rewrite != Rewrite::Keep;
        Ok(rewrite)
    })?;
    Ok(changed)
}

impl Expander<'_, '_> {
    fn instruction(&mut self, inst: Value) -> Result<Rewrite> {
        let data = &self.b.body[inst];
        let (op, ty) = (data.op, data.ty);
        let arg = |index: usize| data.args[index];
        let value = match op {
            IrOp::Load { .. } | IrOp::Store { .. } | IrOp::AtomicRmw(..) | IrOp::CmpXchg(..) => {
                self.access(inst)?
            }
            IrOp::ExtractValue(index) => self.known_member(arg(0), index),
            IrOp::ExtractElement => {
                let (vector, index) = (arg(0), self.b.body.as_u32(arg(1)));
                index.and_then(|index| self.known_member(vector, index))
            }
            IrOp::Cast(CastOp::ZExt) => self.widened_again(arg(0), ty),
            IrOp::Cast(CastOp::Bitcast) => self.minimum_precision_bitcast(arg(0), ty),
            IrOp::Llvm(intrinsic) => self.bit_count(intrinsic, inst),
            IrOp::Dx(intrinsic) => {
                let args = Operands::from_slice(data.call_args());
                self.intrinsic(intrinsic, ty, &args)?
            }
            _ => None,
        };
        Ok(match value {
            None => Rewrite::Keep,
            Some(_) if ty == Type::VOID => Rewrite::Remove,
            Some(value) if self.b.ty(value) == ty => Rewrite::Replace(value),
            Some(value) => {
                return Err(format!("this yields `{}`, not `{ty}`", self.b.ty(value)).into());
            }
        })
    }

    fn intrinsic(&mut self, intrinsic: Dx, ty: Type, args: &[Value]) -> Result<Option<Value>> {
        if ops::is_general(IrOp::Dx(intrinsic)) {
            return self.general(ty, args).map(Some);
        }
        if let Some(value) = self.maths(intrinsic, ty, args)? {
            return Ok(Some(value));
        }
        if let Some(value) = self.buffer_intrinsic(intrinsic, ty, args)? {
            return Ok(Some(value));
        }
        self.texture_intrinsic(intrinsic, ty, args)
    }

    /// Appends an op. Operands left off the end are `undef`.
    fn op(&mut self, op: Op, overload: Type, operands: &[Value]) -> Value {
        let declaration = Declaration::get(op, overload, self.config);
        let mut operands = smallvec::SmallVec::<[Value; 16]>::from_slice(operands);
        for &ty in declaration.params.iter().skip(operands.len()) {
            operands.push(self.b.undef(ty));
        }
        operands::normalize(self.b.body, op, &mut operands);
        ops::build(self.b, op, declaration.result, &operands)
    }

    fn i8(&mut self, value: u32) -> Value {
        self.b.int(Type::I8, value.into())
    }
}
