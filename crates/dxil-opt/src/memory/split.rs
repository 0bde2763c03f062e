//! Splitting an alloca into one for each scalar, ready for promotion.
//!
//! The parts follow the accesses, not the declared type, so byte offsets and punned accesses need no
//! special case. An array that is indexed at run time stays whole, in an alloca of its own.

mod plan;

use dxil_ir::{BinOp, Body, Builder, CastOp, Constant, DataLayout, Llvm, Op, Rewrite, Type, Value};
use smallvec::SmallVec;

use self::plan::{Covered, Part, Plan};
use super::shape::{is_divisible, members};

/// An access to more members than this keeps its alloca in memory.
pub(super) const MAX_MEMBERS: u64 = 8192;

/// Blocks must be in reverse postorder.
pub(crate) fn split_allocas(body: &mut Body, layout: DataLayout) -> bool {
    let Some(plan) = Plan::new(body, layout) else { return false };
    body.rewrite(|b, inst| Splitter { b, layout, plan: &plan }.visit(inst));
    true
}

pub(super) fn offset_pointer(b: &mut Builder<'_>, pointer: Value, offset: i64) -> Value {
    if offset == 0 {
        return pointer;
    }
    let offset = b.i32(offset as u32);
    b.gep(Type::I8, pointer, &[offset])
}

struct Splitter<'a, 'b> {
    b: &'a mut Builder<'b>,
    layout: DataLayout,
    plan: &'a Plan,
}

impl Splitter<'_, '_> {
    fn visit(&mut self, inst: Value) -> Rewrite {
        let (op, ty) = (self.b.body[inst].op, self.b.ty(inst));
        let arg = |index: usize| self.b.body[inst].args[index];
        match op {
            Op::Alloca { .. } if self.plan.is_split(inst) => {
                self.plan.parts(inst).iter().for_each(|part| self.b.append(part.alloca));
                Rewrite::Remove
            }
            Op::Gep(_) if self.plan.is_split(inst) => Rewrite::Remove,
            Op::Gep(_) if self.plan.is_split(arg(0)) => Rewrite::Replace(self.rebase(inst)),
            Op::Load { .. } if self.plan.is_split(arg(0)) => {
                Rewrite::Replace(self.read(arg(0), 0, ty))
            }
            Op::Store { .. } if self.plan.is_split(arg(1)) => {
                self.write(arg(1), 0, arg(0));
                Rewrite::Remove
            }
            Op::Llvm(it @ (Llvm::Memcpy | Llvm::Memmove | Llvm::Memset))
                if self.plan.is_split(arg(0)) || self.plan.is_split(arg(1)) =>
            {
                self.transfer(inst, arg(0), arg(1), it == Llvm::Memset);
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    }

    /// Points a `getelementptr` with a variable index into the alloca that its array now has.
    fn rebase(&mut self, gep: Value) -> Value {
        let indexed =
            plan::IndexedArray::of(self.b.body, self.layout, gep).expect("it was planned");
        let base = self.b.body[gep].args[0];
        let Some(Covered::Inside(part, offset)) = self.plan.place(base, indexed.offset, 1) else {
            unreachable!("an indexed array is one part");
        };
        let array = offset_pointer(self.b, part.alloca, offset);
        let mut indices = SmallVec::<[Value; 4]>::from_slice(&[self.b.i32(0)]);
        indices.extend_from_slice(&self.b.body[gep].args[indexed.first_variable..]);
        self.b.gep(indexed.ty, array, &indices)
    }

    /// Reads everything before it writes, since the two ranges may overlap.
    fn transfer(&mut self, inst: Value, destination: Value, source: Value, is_fill: bool) {
        let pieces = self.plan.pieces(inst);
        let values: Vec<_> = pieces
            .iter()
            .map(
                |&(offset, ty)| {
                    if is_fill { self.fill(source, ty) } else { self.read(source, offset, ty) }
                },
            )
            .collect();
        for (&(offset, _), value) in pieces.iter().zip(values) {
            self.write(destination, offset, value);
        }
    }

    /// A value of `ty` with the constant `byte` in every byte.
    fn fill(&mut self, byte: Value, ty: Type) -> Value {
        let bytes = [self.b.body.as_int(byte).unwrap_or(0) as u8; 16];
        self.b.constant(match ty.bits() {
            Some(_) => Constant::from_bits(ty, u128::from_le_bytes(bytes)),
            None => Constant::poison(ty),
        })
    }

    fn read(&mut self, pointer: Value, offset: i64, ty: Type) -> Value {
        if ty.is_padding() {
            return self.b.undef(ty);
        }
        let size = self.layout.store_size(ty);
        match self.plan.place(pointer, offset, size) {
            None => self.load(pointer, offset, ty),
            Some(Covered::Inside(part, offset)) => self.load(part.alloca, offset, ty),
            Some(Covered::Across(_)) if is_divisible(self.layout, ty) => {
                let members: SmallVec<[Value; 4]> = members(self.layout, ty)
                    .map(|(start, member)| self.read(pointer, offset + start as i64, member))
                    .collect();
                self.b.compose(ty, &members)
            }
            Some(Covered::Across([part])) => {
                let value = self.b.load(part.ty, part.alloca);
                self.reinterpret(value, ty)
            }
            Some(Covered::Across(parts)) => self.join(parts, size, ty),
        }
    }

    fn write(&mut self, pointer: Value, offset: i64, value: Value) {
        let ty = self.b.ty(value);
        if ty.is_padding() {
            return;
        }
        let size = self.layout.store_size(ty);
        match self.plan.place(pointer, offset, size) {
            None => self.store(pointer, offset, value),
            Some(Covered::Inside(part, offset)) => self.store(part.alloca, offset, value),
            Some(Covered::Across(_)) if is_divisible(self.layout, ty) => {
                for (index, (start, _)) in (0..).zip(members(self.layout, ty)) {
                    let member = self.b.extract(value, index);
                    self.write(pointer, offset + start as i64, member);
                }
            }
            Some(Covered::Across([part])) => {
                let value = self.reinterpret(value, part.ty);
                self.b.store(value, part.alloca);
            }
            Some(Covered::Across(parts)) => self.scatter(parts, size, value),
        }
    }

    fn load(&mut self, pointer: Value, offset: i64, ty: Type) -> Value {
        let pointer = offset_pointer(self.b, pointer, offset);
        self.b.load(ty, pointer)
    }

    fn store(&mut self, pointer: Value, offset: i64, value: Value) {
        let pointer = offset_pointer(self.b, pointer, offset);
        self.b.store(value, pointer);
    }

    /// Reads one number from several adjacent parts.
    fn join(&mut self, parts: &[Part], size: u64, ty: Type) -> Value {
        let wide = Type::int(8 * size as u32);
        let mut whole = self.b.zero(wide);
        for part in parts {
            let value = self.b.load(part.ty, part.alloca);
            let value = self.reinterpret(value, wide);
            let count = self.b.int(wide, (8 * (part.start - parts[0].start)).into());
            let value = self.b.binary(BinOp::Shl, value, count);
            whole = self.b.binary(BinOp::Or, whole, value);
        }
        self.reinterpret(whole, ty)
    }

    fn scatter(&mut self, parts: &[Part], size: u64, value: Value) {
        let wide = Type::int(8 * size as u32);
        let whole = self.reinterpret(value, wide);
        for part in parts {
            let count = self.b.int(wide, (8 * (part.start - parts[0].start)).into());
            let value = self.b.binary(BinOp::LShr, whole, count);
            let value = self.reinterpret(value, part.ty);
            self.b.store(value, part.alloca);
        }
    }

    /// The low bits of `value` as a `ty`, with zeros above them.
    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        match (self.b.ty(value).bits(), ty.bits()) {
            (Some(from), Some(to)) if from != to => {
                let bits = self.b.cast(CastOp::Bitcast, value, Type::int(from));
                let bits = self.b.resize(bits, Type::int(to), false);
                self.b.cast(CastOp::Bitcast, bits, ty)
            }
            _ => self.b.cast(CastOp::Bitcast, value, ty),
        }
    }
}
