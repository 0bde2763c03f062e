//! Constant buffers, which are read in rows of 16 bytes.

use dxil_ir::interface::handle::ExplicitLayout;
use dxil_ir::{BinOp, CastOp, Dx, HandleFlags, Op as IrOp, Type, TypeKind, Value};
use dxil_spec::Op;

use super::{
    Expander, Result,
    access::{Address, Loaded},
    values::{Scalars, bits},
};
use crate::{function::creation_flags, offset::Offset};

const ROW: u32 = 16;

impl Expander<'_, '_> {
    pub(super) fn load_constants(&mut self, address: &Address, ty: Type) -> Result<Loaded> {
        let scalar = ty.scalar();
        if self.is_part_of_word(scalar) {
            return Ok(self.load_parts_of_words(address, ty, |this, word| Loaded {
                lanes: Scalars::from_elem(
                    this.load_constant(word.handle, &word.offset, Type::I32),
                    1,
                ),
                results: Scalars::new(),
            }));
        }
        let size = self.size_in_row(scalar);
        let lanes = (0..ty.lanes()).map(|lane| {
            self.load_constant(address.handle, &address.offset.plus(lane * size), scalar)
        });
        Ok(Loaded { lanes: lanes.collect(), results: Scalars::new() })
    }

    fn size_in_row(&self, scalar: Type) -> u32 {
        let least = if self.config.has_native_low_precision() { 2 } else { 4 };
        (bits(scalar) / 8).max(least)
    }

    /// Each call loads its row again. The optimiser merges those loads.
    fn load_constant(&mut self, handle: Value, offset: &Offset, scalar: Type) -> Value {
        let size = self.size_in_row(scalar);
        if size == 8 && offset.remainder(8) != Some(0) {
            let words =
                [0, 4].map(|bytes| self.load_constant(handle, &offset.plus(bytes), Type::I32));
            return self.reinterpret(&words, scalar)[0];
        }
        let mut within = offset.clone();
        let rows = within.take_elements(ROW);
        if let Some(bytes) = within.as_constant() {
            let (row, column) = (rows.build(self.b), bytes / size);
            return self.row(handle, row, scalar, column..column + 1)[0];
        }
        let bytes = offset.build(self.b);
        let row = self.b.with(BinOp::LShr, bytes, ROW.ilog2().into());
        let columns = self.row(handle, row, scalar, 0..ROW / size);
        let column = self.b.with(BinOp::LShr, bytes, size.ilog2().into());
        let column = self.b.with(BinOp::And, column, (ROW / size - 1).into());
        self.choose(&columns, column)
    }

    fn row(
        &mut self,
        handle: Value,
        row: Value,
        scalar: Type,
        columns: std::ops::Range<u32>,
    ) -> Scalars {
        if !self.is_texture_buffer(handle) {
            let result = self.op(Op::CBufferLoadLegacy, scalar, &[handle, row]);
            return columns.map(|column| self.b.extract(result, column)).collect();
        }
        let result = self.op(Op::BufferLoad, Type::I32, &[handle, row]);
        let words = self.members(result, 4);
        let all = match (bits(scalar), self.size_in_row(scalar)) {
            (16, 4) => words.iter().map(|&word| self.narrow(word, scalar)).collect(),
            _ => self.reinterpret(&words, scalar),
        };
        all[columns.start as usize..columns.end as usize].into()
    }

    /// A value of minimum precision, from the 32 bits that it has in memory.
    fn narrow(&mut self, word: Value, to: Type) -> Value {
        if to.is_int() {
            return self.b.cast(CastOp::Trunc, word, to);
        }
        let wide = self.bitcast(word, Type::F32);
        self.b.cast(CastOp::FpTrunc, wide, to)
    }

    fn is_texture_buffer(&self, handle: Value) -> bool {
        let data = &self.b.body[handle];
        let optional = match data.op {
            IrOp::Dx(Dx::HandleFromBinding | Dx::HandleFromImplicitBinding) => {
                &data.call_args()[4..]
            }
            IrOp::Dx(Dx::HandleFromHeap) => &data.call_args()[1..],
            _ => return false,
        };
        creation_flags(self.b.body, optional).contains(HandleFlags::TBUFFER)
    }

    pub(super) fn load_row(&mut self, handle: Value, row: Value, ty: Type) -> Result<Value> {
        let scalar = ty.member(0).filter(|&it| !it.is_vector() && matches!(bits(it), 16 | 32 | 64));
        let scalar = scalar.ok_or_else(|| format!("`{ty}` is no row of a constant buffer"))?;
        let size = self.size_in_row(scalar);
        let members = if ty.member_count() == Some((ROW / size).into()) {
            self.row(handle, row, scalar, 0..ROW / size)
        } else {
            let words = self.row(handle, row, Type::I32, 0..4);
            self.reinterpret(&words, scalar)
        };
        self.compose(ty, &members)
    }

    /// Where a place in a member of clang 21's constant buffers really is. Its code addresses the
    /// member as if array elements did not start rows, and keeps a struct's offsets in `dx.Layout`.
    pub(super) fn with_padding(&self, mut offset: Offset, mut ty: Type) -> Result<Offset> {
        let mut padded = Offset::default();
        loop {
            match ty.kind() {
                TypeKind::Array(element, _) => {
                    let (element_size, row_size) = self.unpadded_sizes(element)?;
                    let count = offset.take_elements(element_size);
                    padded.add_scaled(&count, row_size.next_multiple_of(ROW));
                    ty = element;
                }
                _ if let Some(ExplicitLayout { fields, offsets, .. }) = ExplicitLayout::of(ty) => {
                    let (start, field) = (offset.take_field(self.layout, fields))
                        .and_then(|(index, field)| Some((*offsets.get(index as usize)?, field)))
                        .ok_or_else(|| format!("`{ty}` gives no offset for this member"))?;
                    padded.add_bytes(start);
                    ty = field;
                }
                TypeKind::Struct(_) => return Err(unknown_layout(ty).into()),
                _ => {
                    padded.add_scaled(&offset, 1);
                    return Ok(padded);
                }
            }
        }
    }

    /// The size that clang 21's code assumes for an array element, and its size in the buffer.
    fn unpadded_sizes(&self, ty: Type) -> Result<(u32, u32)> {
        const LIMIT: u32 = 1 << 24;
        let real = match ty.kind() {
            TypeKind::Array(element, len) => {
                let stride = self.unpadded_sizes(element)?.1.next_multiple_of(ROW);
                stride.saturating_mul(len.try_into().unwrap_or(LIMIT))
            }
            _ if let Some(ExplicitLayout { fields, size, .. }) = ExplicitLayout::of(ty) => {
                return Ok((self.layout.size(fields) as u32, size.min(LIMIT)));
            }
            TypeKind::Struct(_) => return Err(unknown_layout(ty).into()),
            _ => self.layout.store_size(ty) as u32,
        };
        Ok((self.layout.size(ty) as u32, real.min(LIMIT)))
    }
}

fn unknown_layout(ty: Type) -> String {
    format!("`{ty}` is in a constant buffer without the `dx.Layout` that gives its offsets")
}
