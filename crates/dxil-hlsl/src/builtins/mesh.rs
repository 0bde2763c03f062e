//! `DispatchMesh`.

use dxil_spec::Op;

use super::Call;
use crate::builder::{Argument, Lanes, Storage};

pub(super) fn dispatch(call: &mut Call) -> Lanes {
    let ty = call.signature.params[3].ty;
    let payload = match call.args[3] {
        Argument::Pointer(shared) => shared,
        _ => {
            let (copy, lanes) = (call.b.temporary_in(ty, Storage::MeshPayload), call.arg(3));
            call.b.write(&copy, ty, &lanes);
            copy.base
        }
    };
    let mut operands: Lanes = (0..3).flat_map(|it| call.arg(it)).collect();
    operands.extend([payload, call.b.carrier(ty, Storage::MeshPayload)]);
    call.dxil_for_result(Op::DispatchMesh, &operands)
}
