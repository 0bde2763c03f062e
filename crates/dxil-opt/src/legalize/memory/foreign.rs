//! Accesses to memory whose layout is not ours to choose: resources, and what a pointer parameter
//! refers to.

use dxil_ir::{Builder, Op, Rewrite, Type, Value};

use crate::legalize::emit::Emit;

/// Loads or stores an integer of an odd width as pieces of 32, 16 and 8 bits.
pub(super) fn split_odd_access(
    b: &mut Builder<'_>,
    inst: Value,
    pointer: Value,
    ty: Type,
) -> Rewrite {
    let (Op::Load { align } | Op::Store { align }) = b.body[inst].op else { return Rewrite::Keep };
    let Some(bits) = ty.int_bits().filter(|bits| !matches!(bits, 1 | 8 | 16 | 32 | 64)) else {
        return Rewrite::Keep;
    };
    let stored = (b.ty(inst) == Type::VOID).then(|| b.body[inst].args[0]);
    let (mut result, mut done) = (b.zero(ty), 0);
    while done < bits {
        let bytes = 1 << (bits - done).div_ceil(8).min(4).ilog2();
        let (piece, align) = (Type::int(8 * bytes), align.min(bytes));
        let pointer = b.byte_gep(pointer, (done / 8).into());
        if let Some(value) = stored {
            let value = b.lshr(value, done);
            let value = b.fit(value, piece);
            b.inst(Op::Store { align }, Type::VOID, &[value, pointer]);
        } else {
            let value = b.inst(Op::Load { align }, piece, &[pointer]);
            let value = b.fit(value, ty);
            let value = b.shl(value, done);
            result = b.or(result, value);
        }
        done += 8 * bytes;
    }
    if stored.is_some() { Rewrite::Remove } else { Rewrite::Replace(result) }
}
