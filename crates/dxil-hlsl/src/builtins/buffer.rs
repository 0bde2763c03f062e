//! The methods of structured and byte-address buffers.

use dxil_ir::{Dx, Op, Type as IrType, Value};
use smallvec::smallvec;

use super::{Call, texture};
use crate::builder::Lanes;
use crate::types::{Packing, Scalar};

pub(super) fn load(call: &mut Call) -> Lanes {
    let ((object, handle), at) = (call.this(), call.arg(0)[0]);
    let lanes = call.b.load_record(object, handle, at, call.signature.result);
    call.set_named("status", |call| status(call, at));
    lanes
}

/// The status of loading a record's first number, which stands for all of it.
fn status(call: &mut Call, at: Value) -> Value {
    let (object, handle) = call.this();
    let first =
        call.b.types.leaves(call.signature.result).first().and_then(|leaf| leaf.as_numeric());
    let first = first.map_or(Scalar::U32, |leaf| leaf.scalar.in_buffer()).ir();
    let b = call.ir();
    let offset = if object.kind.is_structured() { b.i32(0) } else { b.undef(IrType::I32) };
    let loaded =
        b.inst(Op::Dx(Dx::LoadRaw), IrType::tuple(&[first, IrType::I32]), &[handle, at, offset]);
    b.extract(loaded, 1)
}

pub(super) fn store(call: &mut Call) -> Lanes {
    let ((object, handle), at, lanes) = (call.this(), call.arg(0)[0], call.arg(1));
    call.b.store_record(object, handle, at, call.signature.params[1].ty, &lanes);
    Lanes::new()
}

pub(super) fn append(call: &mut Call) -> Lanes {
    let ((object, handle), index, lanes) = (call.this(), update_counter(call, 1)[0], call.arg(0));
    call.b.store_record(object, handle, index, object.element, &lanes);
    Lanes::new()
}

pub(super) fn consume(call: &mut Call) -> Lanes {
    let ((object, handle), index) = (call.this(), update_counter(call, -1)[0]);
    call.b.load_record(object, handle, index, object.element)
}

pub(super) fn update_counter(call: &mut Call, step: i128) -> Lanes {
    let operands = [call.this().1, call.ir().int(IrType::I8, step)];
    smallvec![call.ir().inst(Op::Dx(Dx::UpdateCounter), IrType::I32, &operands)]
}

pub(super) fn dimensions(call: &mut Call) -> Lanes {
    let sizes = texture::query_sizes(call);
    let stride = call.b.types.size(call.this().0.element, false, Packing::Natural);
    call.set_named("count", |call| call.ir().extract(sizes, 0));
    call.set_named("stride", |call| call.ir().i32(stride));
    Lanes::new()
}
