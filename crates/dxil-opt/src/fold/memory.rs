//! Reading from a constant as from memory.

use dxil_ir::{Constant, DataLayout, Type};

use super::{MAX_REBUILT_MEMBERS, bits};
use crate::memory::shape::member_at;

/// What a load of `ty` finds `offset` bytes into `whole`.
pub(crate) fn load(
    layout: DataLayout,
    whole: &Constant,
    offset: u64,
    ty: Type,
) -> Option<Constant> {
    let size = layout.store_size(ty);
    let (part, rest) = narrow(layout, whole, offset, size)?;
    if rest == 0 && part.ty == ty {
        return Some(part);
    }
    let whole_bytes = ty.scalar().bits().is_none_or(|width| width % 8 == 0);
    match ty.member_count() {
        _ if !whole_bytes => None,
        Some(count @ ..=MAX_REBUILT_MEMBERS) => {
            let member = |index| {
                load(layout, &part, rest + layout.member_offset(ty, index)?, ty.member(index)?)
            };
            Some(Constant::aggregate(ty, (0..count).map(member).collect::<Option<_>>()?))
        }
        Some(_) => None,
        None => {
            ty.bits()?;
            let byte = |index| {
                let (number, rest) = narrow(layout, &part, rest + index, 1)?;
                Some(bits(&number)?.checked_shr(8 * rest as u32)? & 0xff)
            };
            let bits = (0..size).try_fold(0, |low, it| Some(low | byte(it)? << (8 * it)))?;
            Some(Constant::from_bits(ty, bits))
        }
    }
}

/// The innermost member that holds all these bytes, and their offset in it.
fn narrow(layout: DataLayout, whole: &Constant, offset: u64, size: u64) -> Option<(Constant, u64)> {
    let (mut part, mut offset) = (whole.clone(), offset);
    while let Some((index, start)) = member_at(layout, part.ty, offset, size) {
        (part, offset) = (part.member(index)?, offset - start);
    }
    (offset.checked_add(size)? <= layout.size(part.ty)).then_some((part, offset))
}
