//! The `Interlocked*` functions and methods.

use dxil_ir::{AtomicOp, CastOp, Constant, Dx, Op, Type, Value};
use smallvec::smallvec;

use super::Call;
use super::ops::Ops;
use super::pattern::Class;
use super::texture::padded;
use crate::builder::{Argument, Lanes};
use crate::types::Scalar;

/// `Min` and `Max` stand for their unsigned forms too.
pub(super) fn modify(call: &mut Call, op: AtomicOp) -> Lanes {
    let mut value = call.arg(1)[0];
    let is_unsigned = match call.signature.scalar {
        Scalar::LitInt => {
            call.b.ir.body.as_constant(value).and_then(Constant::as_signed) >= Some(0)
        }
        scalar => scalar.is_unsigned(),
    };
    if call.signature.row.class == Class::Int32 {
        value = call.ir().cast(CastOp::Trunc, value, Type::I32);
    }
    let code = match op {
        AtomicOp::Add => 0,
        AtomicOp::And => 1,
        AtomicOp::Or => 2,
        AtomicOp::Xor => 3,
        AtomicOp::Min => 4 + 2 * u32::from(is_unsigned),
        AtomicOp::Max => 5 + 2 * u32::from(is_unsigned),
        _ => EXCHANGE,
    };
    perform(call, Some(code), smallvec![value])
}

const EXCHANGE: u32 = 8;

/// An exchange, which is conditional if the row has a `compare`.
pub(super) fn exchange(call: &mut Call) -> Lanes {
    let values: Lanes =
        ["compare", "value"].iter().filter_map(|name| call.named_scalar(name)).collect();
    perform(call, (values.len() == 1).then_some(EXCHANGE), values)
}

/// Performs the operation with DXIL's number `code`, or else a compare-and-exchange.
fn perform(call: &mut Call, code: Option<u32>, values: Lanes) -> Lanes {
    let code = code.map(|code| call.ir().i32(code));
    let original = match &call.args[0] {
        &Argument::Pointer(pointer) => {
            let op = if code.is_some() { Dx::Atomic } else { Dx::AtomicCmpXchg };
            let ty = call.b.ir.ty(values[0]);
            let operands: Lanes = [pointer].into_iter().chain(code).chain(values).collect();
            call.ir().inst(Op::Dx(op), ty, &operands)
        }
        Argument::Texel { handle, coordinates, .. } => {
            let (handle, coordinates) = (*handle, coordinates.clone());
            on_resource(call, handle, code, &coordinates, &values)
        }
        Argument::Value(address) => {
            let address = address.clone();
            on_resource(call, call.this().1, code, &address, &values)
        }
    };
    call.set_named("original", |_| original);
    Lanes::new()
}

fn on_resource(
    call: &mut Call,
    handle: Value,
    code: Option<Value>,
    at: &[Value],
    values: &[Value],
) -> Value {
    let b = call.ir();
    let ty = b.ty(values[0]);
    let bits = if ty.is_float() { Type::I32 } else { ty };
    let mut operands: Vec<_> = [handle].into_iter().chain(code).collect();
    operands.extend(padded(b, at, 3, Type::I32));
    operands.extend(values.iter().map(|&value| b.cast(CastOp::Bitcast, value, bits)));
    let op = if code.is_some() {
        dxil_spec::Op::AtomicBinOp
    } else {
        dxil_spec::Op::AtomicCompareExchange
    };
    let original = b.dxil(op, bits, &operands);
    b.cast(CastOp::Bitcast, original, ty)
}
