//! Constants, and the globals that they point to.

use dxil_ir::{ConstExpr, ConstKind, Constant, Name, Type, TypeKind};

use super::translate::Translator;
use super::{Object, Operand, Reg, offset_pointer, pointer};
use crate::layout::{self, Leaf};
use crate::number::Scalar;
use crate::space::Space;

const GROUP_SHARED: u32 = 3;

impl Translator<'_> {
    pub fn constant(&mut self, constant: &Constant) -> Vec<Operand> {
        let scalars = self.scalars(constant);
        let operand = |(Leaf { ty, .. }, bits): (Leaf, Option<u64>)| {
            let reg = match bits {
                Some(bits) => self.number(bits),
                None => self.undef(ty),
            };
            Operand { reg, ty, is_undef: bits.is_none() }
        };
        scalars.into_iter().map(operand).collect()
    }

    pub fn number(&mut self, bits: u64) -> Reg {
        if let Some(&reg) = self.numbers.get(&bits) {
            return reg;
        }
        let reg = self.register();
        self.numbers.insert(bits, reg);
        self.program.constants.push((reg, bits));
        reg
    }

    pub fn undef(&mut self, ty: Scalar) -> Reg {
        if let Some(&(reg, _)) = self.program.undefs.iter().find(|it| it.1 == ty) {
            return reg;
        }
        let reg = self.register();
        self.program.undefs.push((reg, ty));
        reg
    }

    /// The address of a new variable that each thread has for itself.
    pub fn variable(&mut self, ty: Type) -> u64 {
        let (start, size) = (self.program.private_size, self.program.layout.size(ty));
        self.program.private_size += size.next_multiple_of(8);
        self.object(Object::Private { start, size })
    }

    fn object(&mut self, object: Object) -> u64 {
        self.program.objects.push(object);
        pointer(self.program.objects.len() - 1)
    }

    /// Each with its bits, unless it is undefined.
    fn scalars(&mut self, constant: &Constant) -> Vec<(Leaf, Option<u64>)> {
        let mut bits = Vec::new();
        self.add_bits(constant, &mut bits);
        self.program.layout.leaves(constant.ty).into_iter().zip(bits).collect()
    }

    fn add_bits(&mut self, constant: &Constant, bits: &mut Vec<Option<u64>>) {
        if layout::scalar(constant.ty).is_some() {
            bits.push(self.bits(constant));
        }
        let members =
            (0..constant.ty.member_count().unwrap_or(0)).filter_map(|it| constant.member(it));
        members.for_each(|member| self.add_bits(&member, bits));
    }

    fn bits(&mut self, constant: &Constant) -> Option<u64> {
        match &constant.kind {
            ConstKind::Zero => Some(0),
            ConstKind::Global(name) => self.global(name),
            ConstKind::Expr(expr) => match &**expr {
                ConstExpr::Cast(_, operand) => self.bits(operand),
                ConstExpr::Gep { source, base, indices, .. } => {
                    let (mut address, mut ty) = (self.bits(base)?, Type::array(*source, 1));
                    for index in indices {
                        let index = index.as_signed()? as i64;
                        address = offset_pointer(address, self.step(ty, index));
                        ty = ty.member(index as u64)?;
                    }
                    Some(address)
                }
            },
            _ => constant.as_bits().map(|bits| bits as u64),
        }
    }

    /// The bytes that a GEP's constant index adds.
    pub fn step(&self, ty: Type, index: i64) -> i64 {
        let layout = self.program.layout;
        match ty.as_struct() {
            Some(_) => layout.offset(ty, index as u64).into(),
            None => index.saturating_mul(layout.offset(ty, 1).into()),
        }
    }

    fn global(&mut self, name: &Name) -> Option<u64> {
        if let Some(&address) = self.globals.get(name) {
            return Some(address);
        }
        let global = self.shader.module.globals.iter().find(|it| it.name == *name)?;
        let (layout, size) = (self.program.layout, self.program.layout.size(global.ty));
        let range = self.shader.resources.iter().position(|it| it.global.as_ref() == Some(name));
        let initial = global.initializer.iter().flat_map(|it| self.scalars(it));
        let initial: Vec<_> = initial.filter_map(|(leaf, bits)| Some((leaf, bits?))).collect();
        let address = if let Some(range) = range {
            let mut element = global.ty;
            while let TypeKind::Array(inner, _) = element.kind() {
                element = inner;
            }
            self.object(Object::Resource { range, element_size: layout.size(element).max(1) })
        } else if global.address_space == GROUP_SHARED {
            let space = self.spaces.id(Space::GroupShared(name.clone()));
            self.object(Object::GroupShared { space, size })
        } else if global.is_constant {
            let mut bytes = vec![0; size as usize];
            initial.into_iter().for_each(|(leaf, bits)| layout.write(&mut bytes, leaf, bits));
            self.object(Object::Constant(bytes))
        } else {
            let start = self.program.private_size;
            let placed =
                |(leaf, bits): (Leaf, u64)| (Leaf { offset: start + leaf.offset, ..leaf }, bits);
            self.program.private_values.extend(initial.into_iter().map(placed));
            self.variable(global.ty)
        };
        self.globals.insert(name.clone(), address);
        Some(address)
    }
}
