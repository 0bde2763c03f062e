//! The ops that take a payload, a record or an [`Opaque`] value.
//!
//! They keep the front end's types until emission. The last operand of one that is overloaded on a
//! struct stays too, since a pointer no longer says what it points to.

use dxil_ir::interface::handle::{ExplicitLayout, Opaque};
use dxil_ir::{Type, Value};
use dxil_spec::{Op, Overload, ShaderModel, op::Ty};

use super::{Expander, Result};
use crate::ops;

pub(super) fn handles_objects(op: Op) -> bool {
    let row = op.row();
    let is_opaque = |ty: &Ty| matches!(ty, Ty::NodeHandle | Ty::NodeRecordHandle | Ty::HitObject);
    has_struct(op) || row.params.iter().chain([&row.result]).any(is_opaque)
}

fn has_struct(op: Op) -> bool {
    op.overloads(ShaderModel::LATEST).contains(Overload::Named)
}

impl Expander<'_, '_> {
    pub(super) fn object_op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Result<Value> {
        let wanted = op.row().params.iter().flat_map(|&it| match it {
            Ty::NodeInfo | Ty::NodeRecordInfo => vec![Ty::I32; 2],
            _ => vec![it],
        });
        let wanted = Vec::from_iter(wanted.map(Some).chain(has_struct(op).then_some(None)));
        let fits = |(&operand, wanted): (&Value, &Option<Ty>)| {
            let ty = self.b.ty(operand);
            match *wanted {
                None => ExplicitLayout::of(ty).is_some_and(|it| it.fields.struct_name().is_some()),
                Some(Ty::T) => ty.is_ptr(),
                Some(Ty::Handle) => ty.is_handle(),
                Some(wanted) => {
                    ops::ir_type(wanted, Type::VOID, false)
                        == Opaque::of(ty).map_or(ty, ops::opaque_type)
                }
            }
        };
        if operands.len() != wanted.len() || !operands.iter().zip(&wanted).all(fits) {
            return Err(format!("the {op} op has other operands").into());
        }
        Ok(ops::build(self.b, op, ty, operands))
    }
}
