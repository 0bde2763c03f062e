//! Which operands of an op must be defined, and which must be `undef`.

use std::ops::Range;

use dxil_ir::{Body, Constant, Value};
use dxil_spec::{Op, ResourceKind};

use crate::handle_type::{self, dimensions};

/// Where an op has its coordinates, texel offsets and gradients, counted after the opcode.
pub(crate) struct Addressing {
    pub(crate) coordinates: Range<usize>,
    pub(crate) offsets: Range<usize>,
    gradients: Range<usize>,
}

pub(crate) fn addressing(op: Op) -> Option<Addressing> {
    use Op::*;
    let (coordinates, offsets, gradients) = match op {
        SampleGrad => (2..6, 6..9, 9..15),
        SampleCmpGrad => (2..6, 6..9, 10..16),
        _ if is_sample(op) => (2..6, 6..9, 0..0),
        TextureGather | TextureGatherCmp | TextureGatherRaw => (2..6, 6..8, 0..0),
        TextureLoad => (2..5, 5..8, 0..0),
        CalculateLOD | AtomicBinOp => (2..5, 0..0, 0..0),
        TextureStore | TextureStoreSample | AtomicCompareExchange => (1..4, 0..0, 0..0),
        BufferLoad | BufferStore | RawBufferLoad | RawBufferStore => (1..3, 0..0, 0..0),
        RawBufferVectorLoad | RawBufferVectorStore => (1..3, 0..0, 0..0),
        _ => return None,
    };
    Some(Addressing { coordinates, offsets, gradients })
}

/// Those whose offsets must be constants before Shader Model 6.7. A gather's may always vary.
pub(crate) fn has_texel_offsets(op: Op) -> bool {
    is_sample(op) || op == Op::TextureLoad
}

pub(crate) fn is_sample(op: Op) -> bool {
    use Op::*;
    matches!(op, Sample | SampleBias | SampleLevel | SampleGrad)
        || (compares(op) && op != TextureGatherCmp)
}

pub(crate) fn compares(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        SampleCmp
            | SampleCmpLevelZero
            | SampleCmpLevel
            | SampleCmpGrad
            | SampleCmpBias
            | TextureGatherCmp
    )
}

/// Where a store has its four values. Its mask follows them.
pub(crate) fn stored_values(op: Op) -> Option<Range<usize>> {
    match op {
        Op::BufferStore | Op::RawBufferStore => Some(3..7),
        Op::TextureStore | Op::TextureStoreSample => Some(4..8),
        _ => None,
    }
}

/// Makes `undef` the operands that the resource has no use for, and zero the needed ones that are
/// undefined. Any value will do for those, but the validator wants one.
pub(crate) fn normalize(body: &mut Body, op: Op, operands: &mut [Value]) {
    let first = operands.first().map(|&it| body.ty(it));
    let Some(handle) = first.filter(|it| it.as_target().is_some()) else { return };
    let Ok(kind) = handle_type::kind(handle) else { return };
    let (size, is_writable) = (dimensions(kind), handle_type::is_writable(handle));
    let mask = stored_values(op).and_then(|values| body.as_u32(operands[values.end]));
    let mut keep_first = |range: Range<usize>, count: usize| {
        for (position, operand) in operands[range].iter_mut().enumerate() {
            let ty = body.ty(*operand);
            if position >= count {
                *operand = body.add_constant(Constant::undef(ty));
            } else if body.as_constant(*operand).is_some_and(Constant::is_undefined) {
                *operand = body.add_constant(Constant::zero(ty));
            }
        }
    };
    match op {
        Op::GetDimensions => {
            keep_first(1..2, (kind.is_texture() && !kind.is_multisampled()).into())
        }
        Op::TextureLoad => keep_first(1..2, (!is_writable || kind.is_multisampled()).into()),
        _ => {}
    }
    if let (Some(values), Some(mask)) = (stored_values(op), mask) {
        keep_first(values, mask.trailing_ones() as usize);
    }
    let Some(Addressing { coordinates, offsets, gradients }) = addressing(op) else { return };
    keep_first(coordinates, if op == Op::CalculateLOD { size.axes } else { size.coordinates });
    keep_first(offsets, if is_writable { 0 } else { size.offsets });
    for start in gradients.step_by(3) {
        keep_first(start..start + 3, size.axes);
    }
}

/// Whether `getDimensions` defines this member of its result.
pub(crate) fn has_dimension(kind: ResourceKind, member: u32) -> bool {
    use ResourceKind as K;
    match kind {
        _ if !kind.is_texture() => member == 0,
        K::Texture1D => matches!(member, 0 | 3),
        K::Texture1DArray | K::Texture2D | K::Texture2DMS | K::TextureCube => member != 2,
        _ => true,
    }
}
