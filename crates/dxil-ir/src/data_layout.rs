//! Sizes, alignments and offsets in memory.

use crate::{Type, TypeKind};

/// The DirectX data layouts, which differ only in how they align vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DataLayout {
    /// Clang 21: a vector aligns to its size rounded up to a power of two.
    #[default]
    NaturalVectors,
    /// Clang 22: the same, but vectors of 48, 96 and 192 bits align to a third of their size.
    PackedTriples,
    /// Clang 23 (`ve`): a vector aligns as its element.
    ElementAligned,
}

impl DataLayout {
    const ALL: [DataLayout; 3] =
        [DataLayout::NaturalVectors, DataLayout::PackedTriples, DataLayout::ElementAligned];

    /// Reads the text of `target datalayout`.
    pub fn parse(text: &str) -> DataLayout {
        let has = |spec| text.split('-').any(|it| it == spec);
        if has("ve") {
            DataLayout::ElementAligned
        } else if has("v96:32:32") {
            DataLayout::PackedTriples
        } else {
            DataLayout::NaturalVectors
        }
    }

    /// The bytes from one array element to the next. Saturates for absurd types.
    pub fn size(self, ty: Type) -> u64 {
        ty.extents().0[self as usize].size
    }

    pub fn align(self, ty: Type) -> u64 {
        ty.extents().0[self as usize].align
    }

    /// The bytes that a store writes: [`size`](Self::size) without a number's or vector's padding.
    pub fn store_size(self, ty: Type) -> u64 {
        ty.bits().map_or_else(|| self.size(ty), |bits| bits.div_ceil(8).into())
    }

    /// Each field of a struct with its offset; nothing for other types.
    pub fn fields(self, ty: Type) -> impl Iterator<Item = (u64, Type)> {
        let (fields, packed) = ty.as_struct().map_or((&[][..], false), |it| (it.fields, it.packed));
        self.place(fields, packed)
    }

    /// The offset of a struct's field, or of an array's or vector's element.
    pub fn member_offset(self, ty: Type, index: u64) -> Option<u64> {
        match ty.kind() {
            TypeKind::Struct(_) => Some(self.fields(ty).nth(index.try_into().ok()?)?.0),
            _ => self.size(ty.member(index)?).checked_mul(index),
        }
    }

    fn place(self, fields: &[Type], packed: bool) -> impl Iterator<Item = (u64, Type)> {
        fields.iter().scan(0, move |end: &mut u64, &field| {
            let offset = if packed { *end } else { round_up(*end, self.align(field)) };
            *end = offset.saturating_add(self.size(field));
            Some((offset, field))
        })
    }

    fn extent(self, kind: TypeKind<'_>) -> Extent {
        let (size, align) = match kind {
            TypeKind::Int(bits) => {
                let bytes = u64::from(bits.div_ceil(8));
                (bytes, bytes.next_power_of_two().min(8))
            }
            TypeKind::Vector(element, lanes) => {
                let bits = u64::from(element.bits().unwrap_or(32)) * u64::from(lanes);
                let align = match (self, bits) {
                    (DataLayout::ElementAligned, _) => self.align(element),
                    (DataLayout::PackedTriples, 48 | 96 | 192) => bits / 24,
                    _ => bits.div_ceil(8).next_power_of_two(),
                };
                (bits.div_ceil(8), align)
            }
            TypeKind::Array(element, len) => {
                (self.size(element).saturating_mul(len), self.align(element))
            }
            TypeKind::Struct(it) => {
                let last = self.place(it.fields, it.packed).last();
                let size = last.map_or(0, |(offset, ty)| offset.saturating_add(self.size(ty)));
                let align = it.fields.iter().map(|&field| self.align(field)).max();
                (size, align.filter(|_| !it.packed).unwrap_or(1))
            }
            TypeKind::Target(it) => it.padding().map_or((4, 4), |bytes| (bytes.into(), 1)),
            TypeKind::Ptr(_) | TypeKind::TypedPtr(..) => (4, 4),
            _ => (0, 1),
        };
        Extent { size: round_up(size, align), align }
    }
}

fn round_up(offset: u64, align: u64) -> u64 {
    offset.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

/// A type's extent under each layout, computed once because nested structs can share members.
pub(crate) struct Extents([Extent; 3]);

impl Extents {
    pub(crate) const fn of_scalar(size: u64) -> Extents {
        Extents([Extent { size, align: if size == 0 { 1 } else { size } }; 3])
    }

    pub(crate) fn of(kind: TypeKind<'_>) -> Extents {
        Extents(DataLayout::ALL.map(|layout| layout.extent(kind)))
    }
}
