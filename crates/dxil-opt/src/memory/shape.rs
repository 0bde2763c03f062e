//! Where the members of a type lie in memory.

use dxil_ir::{DataLayout, Type, TypeKind};

/// Whether each member of `ty` has an address. The lanes of a vector of booleans do not.
pub(crate) fn is_divisible(layout: DataLayout, ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Vector(lane, _) => lane.bits().map(u64::from) == Some(8 * layout.size(lane)),
        _ => ty.is_aggregate(),
    }
}

/// The index and offset of the member that holds all of `size` bytes at `offset`.
pub(crate) fn member_at(
    layout: DataLayout,
    ty: Type,
    offset: u64,
    size: u64,
) -> Option<(u64, u64)> {
    let (index, start) = if ty.as_struct().is_some() {
        let starts = layout.fields(ty).map(|(start, _)| start);
        (0..).zip(starts).take_while(|&(_, start)| start <= offset).last()?
    } else {
        let stride = layout.size(ty.member(0).filter(|_| is_divisible(layout, ty))?);
        let index = offset.checked_div(stride).filter(|&it| Some(it) < ty.member_count())?;
        (index, index * stride)
    };
    ((offset - start).checked_add(size)? <= layout.size(ty.member(index)?))
        .then_some((index, start))
}

/// The offset and type of each member of an array, struct or divisible vector.
pub(crate) fn members(layout: DataLayout, ty: Type) -> impl Iterator<Item = (u64, Type)> {
    let elements = match ty.kind() {
        TypeKind::Array(element, len) => Some((element, len)),
        TypeKind::Vector(element, lanes) => Some((element, lanes.into())),
        _ => None,
    };
    let elements = elements.into_iter().flat_map(move |(element, len)| {
        (0..len).map(move |index| (index.saturating_mul(layout.size(element)), element))
    });
    layout.fields(ty).chain(elements)
}

/// Whether `ty` has at most `limit` members, counting those of every level.
pub(crate) fn fits(ty: Type, limit: u64) -> bool {
    fn spend(ty: Type, budget: u64) -> Option<u64> {
        let count = ty.member_count().unwrap_or(0);
        (0..count).try_fold(budget.checked_sub(count)?, |left, it| spend(ty.member(it)?, left))
    }
    spend(ty, limit).is_some()
}

/// Whether `ty` holds a handle or a pointer, which cannot stay in memory.
pub(crate) fn holds_reference(ty: Type) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = smallvec::SmallVec::<[Type; 8]>::from_slice(&[ty]);
    while let Some(ty) = pending.pop() {
        if (ty.as_target().is_some() && !ty.is_padding()) || ty.is_ptr() {
            return true;
        }
        if ty.is_aggregate() && seen.insert(ty) {
            pending.extend(ty.children());
        }
    }
    false
}
