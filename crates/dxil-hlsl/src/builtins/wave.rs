//! The wave and quad intrinsics that are more than one op on each lane.

use dxil_ir::{BinOp, CastOp, Dx, IntPredicate, Type};
use dxil_spec::Op;
use smallvec::smallvec;

use super::Call;
use super::ops::Ops;
use crate::builder::Lanes;

/// Numbered as in DXIL.
#[derive(Clone, Copy)]
pub(super) enum Scan {
    Sum,
    And,
    Or,
    Xor,
    Product,
}

pub(super) fn multi_prefix(call: &mut Call, scan: Scan) -> Lanes {
    let is_unsigned = call.scalar().is_unsigned() && matches!(scan, Scan::Sum | Scan::Product);
    let mask = call.arg(1);
    call.map_first(|b, x| {
        let operands =
            [x, mask[0], mask[1], mask[2], mask[3], b.i32(scan as u32), b.i32(is_unsigned.into())];
        b.dxil(Op::WaveMultiPrefixOp, b.ty(x), &operands)
    })
}

/// The lanes of the wave in which every element of the argument is the same as in this one.
pub(super) fn matching_lanes(call: &mut Call) -> Lanes {
    let masks: Vec<_> =
        call.arg(0).into_iter().map(|x| call.dxil_for_result(Op::WaveMatch, &[x])).collect();
    let b = call.ir();
    let both = |x: Lanes, y: Lanes| {
        x.into_iter().zip(y).map(|(x, y)| b.binary(BinOp::And, x, y)).collect()
    };
    masks.into_iter().reduce(both).unwrap_or_default()
}

/// `QuadAll` with `And`, and `QuadAny` with `Or`.
pub(super) fn quad_vote(call: &mut Call, op: BinOp) -> Lanes {
    let (has_op, vote, b) =
        (call.b.options.shader_model >= dxil_spec::ShaderModel::V6_7, call.arg(0)[0], call.ir());
    if has_op {
        let operands = [vote, b.i32((op == BinOp::And).into())];
        return smallvec![b.dxil(Op::QuadVote, Type::I1, &operands)];
    }
    let own = b.cast(CastOp::ZExt, vote, Type::I32);
    let others =
        [Dx::QuadAcrossX, Dx::QuadAcrossY, Dx::QuadAcrossDiagonal].map(|it| b.dx(it, &[own]));
    let (tally, zero) = (others.into_iter().fold(own, |x, y| b.binary(op, x, y)), b.i32(0));
    smallvec![b.icmp(IntPredicate::Ne, tally, zero)]
}

/// Before Shader Model 6.6, a helper is a pixel that covers no sample. The emitter adds the discarded.
pub(super) fn is_helper_lane(call: &mut Call) -> Lanes {
    let options = call.b.options;
    if options.shader_model >= dxil_spec::ShaderModel::V6_6 || options.is_library {
        return call.forward(dxil_spec::Op::IsHelperLane);
    }
    let (is_pixel, b) = (call.b.emulates_helper_lanes, call.ir());
    if !is_pixel {
        return smallvec::smallvec![b.zero(Type::I1)];
    }
    let (coverage, none) = (b.dxil(dxil_spec::Op::Coverage, Type::I32, &[]), b.i32(0));
    smallvec::smallvec![b.icmp(dxil_ir::IntPredicate::Eq, coverage, none)]
}
