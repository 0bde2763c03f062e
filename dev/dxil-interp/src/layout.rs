//! Where the scalars of a type lie in memory: as in C, with a vector aligned as its element.

use dxil_ir::{Type, TypeKind};

use crate::number::Scalar;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Otherwise a 16-bit type is one of minimum precision, and takes 4 bytes.
    pub native_16_bit: bool,
}

/// A scalar within a value.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub offset: u32,
    pub ty: Scalar,
}

pub fn scalar(ty: Type) -> Option<Scalar> {
    Some(match ty.kind() {
        TypeKind::Int(bits) => Scalar::Int(bits as u8),
        TypeKind::Half => Scalar::Half,
        TypeKind::Float => Scalar::Float,
        TypeKind::Double => Scalar::Double,
        TypeKind::TypedPtr(..) => Scalar::Pointer,
        _ => return None,
    })
}

pub fn pointee(ty: Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::TypedPtr(pointee, _) => Some(pointee),
        _ => None,
    }
}

impl Layout {
    pub fn scalar_size(self, ty: Scalar) -> u32 {
        match ty.bits() {
            8 => 1,
            16 if self.native_16_bit => 2,
            64 => 8,
            _ => 4,
        }
    }

    pub fn size(self, ty: Type) -> u32 {
        match ty.kind() {
            TypeKind::Struct(it) => self.offset(ty, it.fields.len() as u64),
            TypeKind::Array(..) | TypeKind::Vector(..) => {
                self.offset(ty, ty.member_count().unwrap_or(0))
            }
            _ => scalar(ty).map_or(0, |it| self.scalar_size(it)),
        }
    }

    /// Of a member, or of the end.
    pub fn offset(self, ty: Type, index: u64) -> u32 {
        let Some(it) = ty.as_struct() else {
            return ty.member(0).map_or(0, |it| self.size(it).saturating_mul(index as u32));
        };
        let after = |end: u32, &field| end.next_multiple_of(self.align(field)) + self.size(field);
        let end = it.fields.iter().take(index as usize).fold(0, after);
        end.next_multiple_of(self.align(it.fields.get(index as usize).copied().unwrap_or(ty)))
    }

    pub fn leaves(self, ty: Type) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_leaves(ty, 0, &mut leaves);
        leaves
    }

    fn add_leaves(self, ty: Type, offset: u32, leaves: &mut Vec<Leaf>) {
        leaves.extend(scalar(ty).map(|ty| Leaf { offset, ty }));
        for index in 0..ty.member_count().unwrap_or(0) {
            if let Some(member) = ty.member(index) {
                self.add_leaves(member, offset + self.offset(ty, index), leaves);
            }
        }
    }

    fn align(self, ty: Type) -> u32 {
        match scalar(ty) {
            Some(it) => self.scalar_size(it),
            None => ty.children().map(|child| self.align(child)).max().unwrap_or(1),
        }
    }

    /// Nothing, if it lies beyond the bytes.
    pub fn read(self, bytes: &[u8], leaf: Leaf) -> Option<u64> {
        let bytes = bytes.get(leaf.offset as usize..)?.get(..self.scalar_size(leaf.ty) as usize)?;
        Some(leaf.ty.wrap(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    }

    pub fn write(self, bytes: &mut [u8], leaf: Leaf, bits: u64) {
        let size = self.scalar_size(leaf.ty) as usize;
        bytes[leaf.offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}
