//! Bit casts that change the number of lanes. Lane 0 holds the lowest bits.

use dxil_ir::{Builder, Dx, Op, Type, Value};

use crate::legalize::{emit::Emit, intrinsics::split_double, parts::Values};

/// The lanes of `to` that hold the same bits as `lanes`.
pub(super) fn regroup(b: &mut Builder<'_>, lanes: &[Value], to: Type) -> Values {
    let types = std::iter::repeat_n(to.scalar(), to.lanes() as usize);
    // Doubles go by halves, so that a shader needs no 64-bit integers for them.
    if b.ty(lanes[0]) == Type::F64 {
        let halves: Values = lanes.iter().flat_map(|&lane| split_double(b, lane)).collect();
        repack(b, &halves, types)
    } else if to.scalar() == Type::F64 {
        let halves = repack(b, lanes, types.flat_map(|_| [Type::I32; 2]));
        halves.chunks(2).map(|pair| b.inst(Op::Dx(Dx::AsDouble), Type::F64, pair)).collect()
    } else {
        repack(b, lanes, types)
    }
}

/// Numbers of `types` that together hold the same bits as `sources`.
pub(super) fn repack(
    b: &mut Builder<'_>,
    sources: &[Value],
    types: impl IntoIterator<Item = Type>,
) -> Values {
    // An undefined lane spoils only its own bits, which arithmetic on it would not ensure.
    let bits_of = |&source: &Value| match b.body.as_constant(source) {
        Some(constant) if constant.is_undefined() => {
            let width = b.width(source);
            b.zero(Type::int(width))
        }
        _ => b.bits_of(source),
    };
    let sources: Values = sources.iter().map(bits_of).collect();
    let (mut next, mut used) = (0, 0);
    let fill = |ty: Type| {
        let width = ty.bits().expect("a number");
        let (mut result, mut filled) = (b.zero(Type::int(width)), 0);
        while filled < width {
            let available = b.width(sources[next]) - used;
            let bits = b.lshr(sources[next], used);
            let bits = b.fit(bits, Type::int(width));
            let bits = b.shl(bits, filled);
            result = b.or(result, bits);
            let taken = available.min(width - filled);
            filled += taken;
            (next, used) = if taken == available { (next + 1, 0) } else { (next, used + taken) };
        }
        b.bitcast(result, ty)
    };
    types.into_iter().map(fill).collect()
}
