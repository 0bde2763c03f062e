//! Raw and structured buffers, and the intrinsics that name a buffer's operations.

use dxil_ir::{AtomicOp, BinOp, CastOp, Dx, Type, Value};
use dxil_spec::{Op, ShaderModel};

use super::{
    Expander, Result,
    access::{Address, Loaded},
    values::{Scalars, bits},
};
use crate::{LowPrecision, offset::Offset};

impl Expander<'_, '_> {
    pub(super) fn buffer_intrinsic(
        &mut self,
        intrinsic: Dx,
        ty: Type,
        args: &[Value],
    ) -> Result<Option<Value>> {
        Ok(Some(match (intrinsic, args) {
            (Dx::LoadTyped | Dx::LoadRaw, &[handle, index, ref offset @ ..]) => {
                let address = self.explicit_address(handle, index, offset)?;
                self.load_with_status(&address, ty)?
            }
            (
                Dx::StoreTyped | Dx::StoreRaw | Dx::StoreTexture,
                &[handle, index, ref offset @ .., value],
            ) => {
                let address = self.explicit_address(handle, index, offset)?;
                if self.b.ty(value).lanes() > 4 && intrinsic != Dx::StoreRaw {
                    return Err("Buffer store data must have at most 4 elements".into());
                }
                self.store(&address, value)?;
                value
            }
            (Dx::LoadCBufferRow, &[handle, row]) => self.load_row(handle, row, ty)?,
            (Dx::UpdateCounter, _) => self.checked_op(Op::BufferUpdateCounter, ty, args)?,
            (Dx::ResourceAtomic, _) => self.checked_op(Op::AtomicBinOp, ty, args)?,
            (Dx::ResourceCmpXchg, &[handle, index, offset, expected, new]) => {
                let operands = [handle, index, offset, self.b.undef(Type::I32), expected, new];
                self.checked_op(Op::AtomicCompareExchange, ty, &operands)?
            }
            _ => return Ok(None),
        }))
    }

    fn explicit_address(
        &mut self,
        handle: Value,
        index: Value,
        offset: &[Value],
    ) -> Result<Address> {
        let offset = offset.first().map(|&it| Offset::of(self.b.body, it)).unwrap_or_default();
        self.address_in(handle, Some(index), offset)
    }

    /// `ty` is the value's type, or a struct of it and the status.
    fn load_with_status(&mut self, address: &Address, ty: Type) -> Result<Value> {
        let (value, status) = match ty.as_struct().map(|it| it.fields) {
            Some(&[value, status]) if status.is_int() => (value, Some(status)),
            _ => (ty, None),
        };
        let mut all = Loaded { lanes: Scalars::new(), results: Scalars::new() };
        self.load_members(address, value, &mut all)?;
        if let Some(status) = status {
            let each: Scalars = all.results.iter().map(|&it| self.status(it, status)).collect();
            let mapped = self.b.int(status, 1);
            all.lanes.push(each.iter().fold(mapped, |sum, &it| self.b.binary(BinOp::And, sum, it)));
        }
        self.compose(ty, &all.lanes)
    }

    fn load_members(&mut self, address: &Address, ty: Type, all: &mut Loaded) -> Result<()> {
        const MAX_BYTES: u64 = 1 << 16;
        let layout = crate::handle_type::BUFFER_LAYOUT;
        if !ty.is_aggregate() || !(1..=MAX_BYTES).contains(&layout.size(ty)) {
            let loaded = self.load(address, ty)?;
            all.lanes.extend(loaded.lanes);
            all.results.extend(loaded.results);
            return Ok(());
        }
        (0..ty.member_count().unwrap_or(0)).try_for_each(|index| {
            let offset = address.offset.plus(layout.member_offset(ty, index).unwrap_or(0) as u32);
            self.load_members(&Address { offset, ..*address }, ty.member(index).unwrap_or(ty), all)
        })
    }

    /// The index and the offset, as buffer ops take them.
    pub(super) fn raw_coordinates(&mut self, address: &Address) -> [Value; 2] {
        let offset = address.offset.build(self.b);
        match address.element {
            Some(index) => [index, offset],
            None => [offset, self.b.undef(Type::I32)],
        }
    }

    /// Whether no op moves a scalar as narrow as this one.
    pub(super) fn is_part_of_word(&self, scalar: Type) -> bool {
        bits(scalar) <= 8
            || (bits(scalar) == 16 && self.config.low_precision == LowPrecision::Unspecified)
    }

    /// Whether a scalar straddles two words of a structure, and can be moved in 16-bit pieces.
    pub(super) fn is_in_halves(&self, address: &Address, scalar: Type) -> bool {
        self.config.has_native_low_precision()
            && address.element.is_some()
            && bits(scalar) >= 32
            && address.offset.remainder(4) == Some(2)
    }

    /// The type in which buffer ops move a scalar.
    fn unit(&self, address: &Address, scalar: Type) -> Type {
        if self.is_in_halves(address, scalar) {
            return Type::I16;
        }
        let is_split = bits(scalar) == 64
            && (address.is_underaligned || !self.config.at_least(ShaderModel::V6_3));
        if is_split { Type::I32 } else { scalar }
    }

    pub(super) fn load_raw(&mut self, address: &Address, ty: Type) -> Loaded {
        let scalar = ty.scalar();
        if self.is_part_of_word(scalar) {
            return self
                .load_parts_of_words(address, ty, |this, word| this.load_raw(word, Type::I32));
        }
        let unit = self.unit(address, scalar);
        if unit == scalar && self.moves_whole(ty) {
            let operands = self.vector_operands(address, unit, None);
            let result = self.op(Op::RawBufferVectorLoad, ty, &operands);
            let vector = self.b.extract(result, 0);
            return Loaded { lanes: self.lanes(vector), results: Scalars::from_elem(result, 1) };
        }
        let count = bits(ty) / bits(unit);
        let (mut units, mut results) = (Scalars::new(), Scalars::new());
        for first in (0..count).step_by(4) {
            let width = (count - first).min(4);
            let (op, operands) = self.raw_operands(address, unit, first, &[], width);
            let result = self.op(op, unit, &operands);
            units.extend(self.members(result, width));
            results.push(result);
        }
        Loaded { lanes: self.reinterpret(&units, scalar), results }
    }

    pub(super) fn store_raw(&mut self, address: &Address, lanes: &[Value]) -> Result<()> {
        let scalar = self.b.ty(lanes[0]);
        if self.is_part_of_word(scalar) {
            return (0..).zip(lanes).try_for_each(|(index, &lane)| {
                let offset = address.offset.plus(index * bits(scalar).div_ceil(8));
                self.store_part_of_word(&Address { offset, ..*address }, lane)
            });
        }
        let unit = self.unit(address, scalar);
        let ty = Type::vector(scalar, lanes.len() as u32);
        if unit == scalar && self.moves_whole(ty) {
            let vector = self.compose(ty, lanes)?;
            let operands = self.vector_operands(address, unit, Some(vector));
            self.op(Op::RawBufferVectorStore, ty, &operands);
            return Ok(());
        }
        let units = self.reinterpret(lanes, unit);
        for (first, values) in (0..).step_by(4).zip(units.chunks(4)) {
            let (op, operands) =
                self.raw_operands(address, unit, first, values, values.len() as u32);
            self.op(op, unit, &operands);
        }
        Ok(())
    }

    fn moves_whole(&self, ty: Type) -> bool {
        crate::ops::is_long(ty) && self.config.at_least(ShaderModel::V6_9)
    }

    fn vector_operands(&mut self, address: &Address, unit: Type, stored: Option<Value>) -> Scalars {
        let (place, alignment) = (self.raw_coordinates(address), self.alignment(address, unit));
        [address.handle].into_iter().chain(place).chain(stored).chain([alignment]).collect()
    }

    /// Clang packs structs, and a byte address need only be a multiple of 4.
    fn alignment(&mut self, address: &Address, unit: Type) -> Value {
        let size = bits(unit) / 8;
        let is_aligned = address.element.is_some() && address.offset.remainder(size) == Some(0);
        self.b.i32(if is_aligned { size } else { size.min(4) })
    }

    /// A store of `values`, or a load if there are none, of `width` units from number `first` on.
    fn raw_operands(
        &mut self,
        address: &Address,
        unit: Type,
        first: u32,
        values: &[Value],
        width: u32,
    ) -> (Op, Scalars) {
        let size = bits(unit) / 8;
        let address = Address { offset: address.offset.plus(first * size), ..*address };
        let mut operands = Scalars::from_elem(address.handle, 1);
        operands.extend(self.raw_coordinates(&address));
        let is_store = !values.is_empty();
        if is_store {
            operands.extend_from_slice(values);
            operands.resize(7, self.b.undef(unit));
        }
        let mask = self.i8((1 << width) - 1);
        if !self.config.at_least(ShaderModel::V6_2) {
            operands.extend(is_store.then_some(mask));
            return (if is_store { Op::BufferStore } else { Op::BufferLoad }, operands);
        }
        operands.extend([mask, self.alignment(&address, unit)]);
        (if is_store { Op::RawBufferStore } else { Op::RawBufferLoad }, operands)
    }

    /// The word that holds a byte, and the byte's position there in bits.
    fn enclosing_word(&mut self, address: &Address) -> (Address, Value) {
        if let Some(bytes) = address.offset.remainder(4) {
            let offset = address.offset.plus(bytes.wrapping_neg());
            return (Address { offset, ..*address }, self.b.i32(bytes * 8));
        }
        let exact = address.offset.build(self.b);
        let words = self.b.with(BinOp::LShr, exact, 2);
        let mut offset = Offset::default();
        offset.add_index(self.b.body, words, 4);
        let bytes = self.b.with(BinOp::And, exact, 3);
        (Address { offset, ..*address }, self.b.with(BinOp::Shl, bytes, 3))
    }

    pub(super) fn load_parts_of_words(
        &mut self,
        address: &Address,
        ty: Type,
        mut load_word: impl FnMut(&mut Self, &Address) -> Loaded,
    ) -> Loaded {
        let mut all = Loaded { lanes: Scalars::new(), results: Scalars::new() };
        for lane in 0..ty.lanes() {
            let offset = address.offset.plus(lane * bits(ty.scalar()).div_ceil(8));
            let (word, shift) = self.enclosing_word(&Address { offset, ..*address });
            let word = load_word(self, &word);
            let moved = self.b.binary(BinOp::LShr, word.lanes[0], shift);
            let piece = self.b.cast(CastOp::Trunc, moved, Type::int(bits(ty.scalar())));
            all.lanes.push(self.bitcast(piece, ty.scalar()));
            all.results.extend(word.results);
        }
        all
    }

    /// Atomics leave the rest of the word to other threads.
    fn store_part_of_word(&mut self, address: &Address, value: Value) -> Result<()> {
        let (word, shift) = self.enclosing_word(address);
        let ones = self.b.i32((1 << bits(self.b.ty(value)).max(8)) - 1);
        let hole = self.b.binary(BinOp::Shl, ones, shift);
        let others = self.b.with(BinOp::Xor, hole, u32::MAX.into());
        self.atomic(&word, AtomicOp::And, others)?;
        let value = self.bitcast(value, Type::int(bits(self.b.ty(value))));
        let value = self.zero_extend(value, Type::I32);
        let value = self.b.binary(BinOp::Shl, value, shift);
        self.atomic(&word, AtomicOp::Or, value).map(drop)
    }
}
