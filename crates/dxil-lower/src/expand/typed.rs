//! Typed buffers and textures, which move only whole elements.

use dxil_ir::{BinOp, HandleFlags, Type, Value};
use dxil_spec::{Op, ResourceKind};

use super::{
    Expander, Result,
    access::{Address, Loaded},
    values::{Scalars, bits},
};
use crate::handle_type;

/// Where in an element an access starts, in units of the narrower of the two scalar types.
enum Position {
    Fixed(usize),
    Computed(Value),
}

impl Expander<'_, '_> {
    /// The type of the element's components as ops move them, and their number.
    fn components(&self, address: &Address) -> Result<(Type, u32)> {
        let handle = self.b.ty(address.handle);
        handle_type::describe(handle, HandleFlags::empty(), self.layout)?;
        let element = handle_type::element(handle);
        let unit = if bits(element.scalar()) == 64 { Type::I32 } else { element.scalar() };
        match address.kind == ResourceKind::TypedBuffer || address.kind.is_texture() {
            true => Ok((unit, bits(element) / bits(unit))),
            false => Err(format!("a {} has no elements to access", address.kind).into()),
        }
    }

    fn load_element(&mut self, address: &Address) -> Result<Loaded> {
        let (unit, count) = self.components(address)?;
        let mut operands = Scalars::from_elem(address.handle, 1);
        let (op, coordinates) = match address.kind {
            ResourceKind::TypedBuffer => (Op::BufferLoad, 2),
            _ => (Op::TextureLoad, 3),
        };
        operands.extend((op == Op::TextureLoad).then(|| self.b.i32(0)));
        operands.extend(self.coordinates(address, coordinates)?);
        let result = self.op(op, unit, &operands);
        Ok(Loaded { lanes: self.members(result, count), results: Scalars::from_elem(result, 1) })
    }

    fn position(&mut self, address: &Address, piece: Type) -> Position {
        let size = bits(piece).div_ceil(8);
        match address.offset.as_constant() {
            Some(bytes) => Position::Fixed((bytes / size) as usize),
            None => {
                let bytes = address.offset.build(self.b);
                Position::Computed(self.b.with(BinOp::LShr, bytes, size.ilog2().into()))
            }
        }
    }

    pub(super) fn load_typed(&mut self, address: &Address, ty: Type) -> Result<Loaded> {
        let (unit, _) = self.components(address)?;
        let Loaded { lanes, results } = self.load_element(address)?;
        let piece = if bits(ty.scalar()) < bits(unit) { ty.scalar() } else { unit };
        let pieces = self.reinterpret(&lanes, piece);
        let count = (bits(ty) / bits(piece)) as usize;
        let starts = pieces.len().checked_sub(count).ok_or_else(|| beyond_element(ty))? + 1;
        let chosen: Scalars = match self.position(address, piece) {
            Position::Fixed(first) if first < starts => pieces[first..][..count].into(),
            Position::Fixed(_) => return Err(beyond_element(ty).into()),
            Position::Computed(first) => {
                (0..count).map(|lane| self.choose(&pieces[lane..][..starts], first)).collect()
            }
        };
        Ok(Loaded { lanes: self.reinterpret(&chosen, ty.scalar()), results })
    }

    pub(super) fn store_typed(&mut self, address: &Address, lanes: &[Value]) -> Result<()> {
        let (unit, count) = self.components(address)?;
        let scalar = self.b.ty(lanes[0]);
        let piece = if bits(scalar) < bits(unit) { scalar } else { unit };
        let mut pieces = self.reinterpret(lanes, piece);
        if (pieces.len() as u32) < count * bits(unit) / bits(piece) {
            pieces = self.merged_with_element(address, &pieces)?;
        }
        let values = self.reinterpret(&pieces, unit);
        if values.len() > 4 {
            return Err("Buffer store data must have at most 4 elements".into());
        }
        let (op, coordinates) = match address.kind {
            ResourceKind::TypedBuffer => (Op::BufferStore, 2),
            kind if kind.is_multisampled() => (Op::TextureStoreSample, 3),
            _ => (Op::TextureStore, 3),
        };
        let mut operands = Scalars::from_elem(address.handle, 1);
        operands.extend(self.coordinates(address, coordinates)?);
        // All four values must be defined, whatever the format holds.
        operands.extend((0..4).map(|index| values.get(index).copied().unwrap_or(values[0])));
        operands.push(self.i8(0b1111));
        operands.extend((op == Op::TextureStoreSample).then(|| self.b.i32(0)));
        self.op(op, unit, &operands);
        Ok(())
    }

    /// The element as it is now, with `new` in place of some of it.
    fn merged_with_element(&mut self, address: &Address, new: &[Value]) -> Result<Scalars> {
        let piece = self.b.ty(new[0]);
        let old = self.load_element(address)?.lanes;
        let mut pieces = self.reinterpret(&old, piece);
        match self.position(address, piece) {
            Position::Fixed(first) => {
                let place = pieces.get_mut(first..first + new.len());
                place.ok_or_else(|| beyond_element(piece))?.copy_from_slice(new);
            }
            Position::Computed(position) => {
                for first in 0..=pieces.len() - new.len() {
                    let is_here = self.equals(position, first as u32);
                    for (old, &new) in pieces[first..].iter_mut().zip(new) {
                        *old = self.b.select(is_here, new, *old);
                    }
                }
            }
        }
        Ok(pieces)
    }
}

fn beyond_element(ty: Type) -> String {
    format!("this `{ty}` reaches beyond the element of its typed buffer or texture")
}
