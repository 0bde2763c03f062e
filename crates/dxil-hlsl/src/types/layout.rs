//! Where DXC puts each member in a constant buffer and in a structured buffer.

use super::{Field, Numeric, Scalar, Shape, StructId, Type, Types};

const ROW: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    /// Constant buffers: rows of 16 bytes that no vector straddles, and no padding at the end.
    Rows,
    /// Structured and byte-address buffers: C's rules, with vectors aligned as their scalars.
    Natural,
}

/// Of a struct, in one packing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    offsets: Vec<u32>,
    size: u32,
    alignment: u32,
}

/// Places members one after the other.
pub(crate) struct Packer<'a> {
    types: &'a Types,
    packing: Packing,
    pub end: u32,
    /// Among a cbuffer's own members, whether the current row holds minimum precision.
    min_precision_row: Option<bool>,
    native_16bit: bool,
}

impl Scalar {
    /// The type that stands for it in a buffer.
    pub fn in_buffer(self) -> Scalar {
        match self.plain() {
            Scalar::Bool | Scalar::Min16Uint => Scalar::U32,
            Scalar::Min16Int => Scalar::I32,
            Scalar::Min16Float => Scalar::F32,
            other => other.concrete(),
        }
    }

    /// The type that stands for it in a variable or in a signature.
    pub fn in_variable(self) -> Scalar {
        if self == Scalar::Bool { Scalar::U32 } else { self.concrete() }
    }

    pub fn size(self) -> u32 {
        self.in_buffer().bits() / 8
    }
}

impl Numeric {
    fn packed_size(self) -> u32 {
        self.scalar.size() * self.lanes() as u32
    }
}

impl Shape {
    /// How many vectors memory holds, and how many lanes each has.
    pub fn stored_vectors(self, row_major: bool) -> (usize, usize) {
        match (self, self.dimensions()) {
            (Shape::Matrix(..), (rows, columns)) if !row_major => (columns, rows),
            (_, dimensions) => dimensions,
        }
    }
}

impl Packing {
    /// The distance between the starts of two elements of this size.
    pub fn stride(self, size: u32) -> u32 {
        match self {
            Packing::Rows => round_up(size, ROW),
            Packing::Natural => size,
        }
    }

    fn matrix_lane_size(self, scalar: Scalar) -> u32 {
        match self {
            // DXC reserves four bytes for each 16-bit lane, though the lanes lie side by side.
            Packing::Rows => scalar.size().max(4),
            Packing::Natural => scalar.size(),
        }
    }

    fn repeat(self, size: u32, count: u32) -> u32 {
        let Some(padded) = count.checked_sub(1) else { return 0 };
        self.stride(size).saturating_mul(padded).saturating_add(size)
    }
}

impl Types {
    /// In bytes. Objects take no room.
    pub fn size(&self, ty: Type, row_major: bool, packing: Packing) -> u32 {
        match ty {
            Type::Void | Type::String | Type::Object(_) => 0,
            _ if !self.contents(ty).has_number => 0,
            Type::Enum(id) => self[id].underlying.size(),
            Type::Numeric(Numeric { scalar, shape: shape @ Shape::Matrix(..) }) => {
                let (vectors, lanes) = shape.stored_vectors(row_major);
                packing.repeat(packing.matrix_lane_size(scalar) * lanes as u32, vectors as u32)
            }
            Type::Numeric(numeric) => numeric.packed_size(),
            Type::Array(id) => {
                packing.repeat(self.size(self[id].element, row_major, packing), self[id].len)
            }
            Type::Struct(id) => self[id].layouts[packing as usize].size,
        }
    }

    /// `row_major` is `-Zpr`, on which it depends even if the matrices say their orientation.
    pub(super) fn lay_out(&self, fields: &[Field], packing: Packing, row_major: bool) -> Layout {
        let mut packer = Packer::new(self, packing);
        let offsets = fields.iter().map(|field| packer.place_field(field, row_major)).collect();
        let alignment = fields.iter().map(|field| self.alignment(field.ty)).max().unwrap_or(1);
        let size = round_up(packer.end, if packing == Packing::Natural { alignment } else { 1 });
        Layout { offsets, size, alignment }
    }

    /// What `sizeof` gives: the size in a structured buffer, but for scalars of minimum precision
    /// and arrays of them. Those count 2 bytes each, though a field starts at a multiple of 4.
    pub fn size_of(&self, ty: Type) -> u32 {
        match ty {
            Type::Numeric(Numeric { scalar, shape: Shape::Scalar })
                if scalar.is_min_precision() =>
            {
                2
            }
            _ if !self.contents(ty).has_number => 0,
            Type::Array(id) => self.size_of(self[id].element).saturating_mul(self[id].len),
            Type::Struct(id) => {
                let after = |end: u32, field: &Field| {
                    round_up(end, self.alignment(field.ty)).saturating_add(self.size_of(field.ty))
                };
                round_up(self[id].fields.iter().fold(0, after), self.alignment(ty))
            }
            _ => self.size(ty, false, Packing::Natural),
        }
    }

    pub fn alignment(&self, ty: Type) -> u32 {
        match self.innermost(ty) {
            Type::Struct(id) if self[id].contents.has_number => self[id].layouts[0].alignment,
            ty => self.numeric(ty).map_or(1, |numeric| numeric.scalar.size()),
        }
    }

    pub fn field_offsets(&self, id: StructId, packing: Packing) -> &[u32] {
        &self[id].layouts[packing as usize].offsets
    }
}

impl super::Qualifiers {
    pub fn is_row_major(self) -> bool {
        self.row_major == Some(true)
    }
}

impl<'a> Packer<'a> {
    pub fn new(types: &'a Types, packing: Packing) -> Packer<'a> {
        Packer { types, packing, end: 0, min_precision_row: None, native_16bit: false }
    }

    /// For a cbuffer's own members, from `start` on.
    pub fn for_cbuffer(types: &'a Types, start: u32, native_16bit: bool) -> Packer<'a> {
        Packer {
            types,
            packing: Packing::Rows,
            end: start,
            min_precision_row: Some(false),
            native_16bit,
        }
    }

    /// Returns the offset of a cbuffer's own member.
    pub fn place(&mut self, ty: Type, row_major: bool) -> u32 {
        let size = self.types.size(ty, row_major, self.packing);
        self.advance(ty, size, overflows(ty, row_major, size, self.end))
    }

    /// DXC picks a field's row without regard to its `row_major`, its `column_major` or a pragma,
    /// and only then gives it the room that its real orientation needs.
    fn place_field(&mut self, field: &Field, default_row_major: bool) -> u32 {
        let size = self.types.size(field.ty, field.qualifiers.is_row_major(), self.packing);
        let assumed = field.ty.as_numeric().map_or(size, Numeric::packed_size);
        let aligned = round_up(self.end, self.alignment(field.ty));
        let overflows = overflows(field.ty, default_row_major, assumed, aligned);
        self.advance(field.ty, size, overflows)
    }

    fn advance(&mut self, ty: Type, size: u32, overflows: bool) -> u32 {
        if size == 0 {
            // Within a struct, even an array of resources or an empty struct starts a row.
            let is_field = self.packing == Packing::Rows && self.min_precision_row.is_none();
            self.end = round_up(self.end, if is_field && ty.is_aggregate() { ROW } else { 1 });
            return self.end;
        }
        let starts_row = self.packing == Packing::Rows
            && (self.changes_precision(ty) || overflows || ty.is_aggregate());
        let offset = round_up(self.end, if starts_row { ROW } else { self.alignment(ty) });
        self.end = offset.saturating_add(size);
        offset
    }

    fn alignment(&self, ty: Type) -> u32 {
        let is_own_member = self.min_precision_row.is_some();
        match ty.as_numeric() {
            _ if self.packing == Packing::Natural => self.types.alignment(ty),
            // DXC doesn't align a matrix that is a cbuffer's own member.
            Some(Numeric { shape: Shape::Matrix(..), .. }) if is_own_member => 1,
            // Within a struct it knows the size of only the scalars that say theirs.
            it if !is_own_member && it.is_none_or(|it| it.scalar.is_spelt_minimum()) => 4,
            _ => self.types.alignment(ty),
        }
    }

    fn changes_precision(&mut self, ty: Type) -> bool {
        let Some(row) = &mut self.min_precision_row else { return false };
        match ty {
            // DXC forgets what an array holds, and takes a struct for full precision.
            Type::Array(_) => false,
            Type::Struct(_) => std::mem::replace(row, false),
            _ => {
                // It also takes the one bit of a matrix's `bool` for a low precision.
                let is_minimum = ty.as_numeric().is_some_and(|n| match (n.scalar, n.shape) {
                    (Scalar::Bool, Shape::Matrix(..)) => !self.native_16bit,
                    (scalar, _) => scalar.is_min_precision(),
                });
                std::mem::replace(row, is_minimum) != is_minimum
            }
        }
    }
}

/// Whether a member at `offset` would need more than the rest of that row.
fn overflows(ty: Type, row_major: bool, size: u32, offset: u32) -> bool {
    let several = ty.as_numeric().is_some_and(|n| n.shape.stored_vectors(row_major).0 > 1);
    several || (offset % ROW).saturating_add(size) > ROW
}

fn round_up(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}
