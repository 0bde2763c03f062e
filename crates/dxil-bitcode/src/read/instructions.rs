//! Instruction records.

use dxil_ir::{
    AtomicOp, BinOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Ordering, Type, ValueData,
};
use rustc_hash::FxHashSet;

use super::function::Reader;
use super::stream::Record;
use super::types::pointee;
use super::{Result, alignment, error, lookup, unrotate};
use crate::codes::{self, inst};

impl Reader<'_> {
    pub(super) fn instruction(&mut self, mut record: Record<'_>) -> Result<ValueData> {
        let record = &mut record;
        match record.code {
            inst::BINARY => self.binary(record),
            inst::COMPARE => self.compare(record),
            inst::CAST => {
                let (value, to) = (self.operand(record)?.0, self.tables.types.next(record)?);
                Ok(ValueData::new(
                    Op::Cast(*lookup(CastOp::ALL, record.next()?, "cast")?),
                    to,
                    &[value],
                ))
            }
            inst::SELECT => {
                let (if_true, ty) = self.operand(record)?;
                let if_false = self.operand_of(ty, record)?;
                Ok(ValueData::new(Op::Select, ty, &[self.operand(record)?.0, if_true, if_false]))
            }
            inst::EXTRACT_ELEMENT | inst::INSERT_ELEMENT | inst::SHUFFLE_VECTOR => {
                self.vector_op(record)
            }
            inst::EXTRACT_VALUE => self.extract_value(record),
            inst::INSERT_VALUE => self.insert_value(record),
            inst::PHI => self.phi(record),
            inst::CALL => self.call(record),
            inst::ALLOCA => self.alloca(record),
            inst::GEP => self.gep(record),
            inst::LOAD | inst::STORE => self.load_or_store(record),
            inst::ATOMIC_RMW | inst::CMPXCHG => self.atomic(record),
            inst::FENCE => {
                Ok(ValueData::new(Op::Fence(ordering(record.next()?)?), Type::VOID, &[]))
            }
            inst::RET if record.rest.is_empty() => Ok(ValueData::new(Op::Ret, Type::VOID, &[])),
            inst::RET => Ok(ValueData::new(Op::Ret, Type::VOID, &[self.operand(record)?.0])),
            inst::BR => self.branch(record),
            inst::SWITCH => self.switch(record),
            inst::UNREACHABLE => Ok(ValueData::new(Op::Unreachable, Type::VOID, &[])),
            code => Err(error(format!("DXIL has no instruction with code {code}"))),
        }
    }

    fn binary(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        use BinOp::*;
        let (lhs, ty) = self.operand(record)?;
        let rhs = self.operand_of(ty, record)?;
        let (number, is_float) = (record.next()?, ty.scalar().is_float());
        let fits = |&op: &BinOp| codes::binary_op(op) == number && op.is_float() == is_float;
        let op = BinOp::ALL.iter().copied().find(fits);
        let op = op.ok_or_else(|| error(format!("`{ty}` has no operator {number}")))?;
        let stored = record.optional().unwrap_or(0);
        let flags = match op {
            _ if is_float => fast_math(stored),
            Add | Sub | Mul | Shl => flags(stored, &[Flags::NUW, Flags::NSW]),
            _ => flags(stored, &[Flags::EXACT]),
        };
        Ok(ValueData { flags, ..ValueData::new(Op::Binary(op), ty, &[lhs, rhs]) })
    }

    fn compare(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let (lhs, ty) = self.operand(record)?;
        let (rhs, predicate) = (self.operand_of(ty, record)?, record.next()?);
        let op = match predicate.checked_sub(inst::FIRST_INT_PREDICATE) {
            Some(index) => Op::ICmp(*lookup(IntPredicate::ALL, index, "predicate")?),
            None => Op::FCmp(*lookup(FloatPredicate::ALL, predicate, "predicate")?),
        };
        let flags = fast_math(record.optional().unwrap_or(0));
        Ok(ValueData { flags, ..ValueData::new(op, ty.with_scalar(Type::I1), &[lhs, rhs]) })
    }

    fn vector_op(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let (vector, ty) = self.operand(record)?;
        if !ty.is_vector() {
            return Err(error(format!("`{ty}` stands where a vector must")));
        }
        Ok(match record.code {
            inst::EXTRACT_ELEMENT => {
                ValueData::new(Op::ExtractElement, ty.scalar(), &[vector, self.operand(record)?.0])
            }
            inst::INSERT_ELEMENT => {
                let (element, index) =
                    (self.operand_of(ty.scalar(), record)?, self.operand(record)?.0);
                ValueData::new(Op::InsertElement, ty, &[vector, element, index])
            }
            _ => {
                let (other, (mask, shape)) = (self.operand_of(ty, record)?, self.operand(record)?);
                ValueData::new(
                    Op::ShuffleVector,
                    shape.with_scalar(ty.scalar()),
                    &[vector, other, mask],
                )
            }
        })
    }

    /// Several indices become a chain of instructions.
    fn extract_value(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let (mut whole, mut ty) = self.operand(record)?;
        loop {
            let index = record.next()?;
            ty = member(ty, index)?;
            let data = ValueData::new(Op::ExtractValue(index as u32), ty, &[whole]);
            if record.rest.is_empty() {
                return Ok(data);
            }
            whole = self.body.add_value(data);
            self.append(whole)?;
        }
    }

    fn insert_value(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let ((whole, ty), (part, _)) = (self.operand(record)?, self.operand(record)?);
        match *record.rest {
            [index] => Ok(ValueData::new(Op::InsertValue(index as u32), ty, &[whole, part])),
            _ => Err(error("`insertvalue` with several indices is not supported")),
        }
    }

    /// The record has an entry for each edge, and the IR one for each block.
    fn phi(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let mut phi = ValueData::new(Op::Phi, self.tables.types.next(record)?, &[]);
        let mut seen = FxHashSet::default();
        for &[relative, block] in record.rest.as_chunks().0 {
            let value = self.value(self.absolute(unrotate(relative) as u64), phi.ty)?;
            if seen.insert(block) {
                phi.add_incoming(self.block(block)?, value);
            }
        }
        Ok(phi)
    }

    fn call(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let [_attributes, convention] = record.take()?;
        if convention & inst::CALL_EXPLICIT_TYPE != 0 {
            record.next()?;
        }
        let callee = self.tables.callees.get(&self.absolute(record.next()?));
        let callee = callee.ok_or_else(|| error("DXIL has no indirect calls"))?;
        let ty = callee.ty.as_function().expect("the module checks the types of functions");
        let mut call = ValueData::new(Op::Call(self.body.add_callee(callee)), ty.ret, &[]);
        for &param in ty.params {
            call.args.push(self.operand_of(param, record)?);
        }
        while ty.variadic && !record.rest.is_empty() {
            call.args.push(self.operand(record)?.0);
        }
        Ok(call)
    }

    fn alloca(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        const ALIGNMENT_BITS: u64 = 0x1F;
        let (ty, count_type) = (self.tables.types.next(record)?, self.tables.types.next(record)?);
        let [count, bits] = record.take()?;
        let count = self.value(count, count_type)?;
        // PIX's passes write a count of 0 for one value.
        if !matches!(self.body.as_int(count), Some(0 | 1)) {
            return Err(error("an `alloca` in DXIL holds exactly one value"));
        }
        let ty = if bits & inst::ALLOCA_EXPLICIT_TYPE == 0 { pointee(ty)? } else { ty };
        let op = Op::Alloca { ty, align: alignment(bits & ALIGNMENT_BITS)? };
        Ok(ValueData::new(op, Type::typed_ptr(ty, 0), &[]))
    }

    fn gep(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let flags = flags(record.next()?, &[Flags::INBOUNDS]);
        let source = self.tables.types.next(record)?;
        let (base, pointer) = self.operand(record)?;
        let mut gep = ValueData { flags, ..ValueData::new(Op::Gep(source), pointer, &[base]) };
        let mut reached = source;
        while !record.rest.is_empty() {
            let index = self.operand(record)?.0;
            // The first index steps over whole values of the source type.
            if gep.args.len() > 1 {
                reached = member(reached, self.body.as_u32(index).unwrap_or(0).into())?;
            }
            gep.args.push(index);
        }
        gep.ty = Type::typed_ptr(reached, pointer.address_space().unwrap_or(0));
        Ok(gep)
    }

    fn load_or_store(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let (pointer, pointer_type) = self.operand(record)?;
        let data = if record.code == inst::STORE {
            let value = self.operand(record)?.0;
            ValueData::new(
                Op::Store { align: alignment(record.next()?)? },
                Type::VOID,
                &[value, pointer],
            )
        } else {
            let has_type = record.rest.len() > 2;
            let ty =
                if has_type { self.tables.types.next(record)? } else { pointee(pointer_type)? };
            ValueData::new(Op::Load { align: alignment(record.next()?)? }, ty, &[pointer])
        };
        Ok(ValueData { flags: flags(record.next()?, &[Flags::VOLATILE]), ..data })
    }

    fn atomic(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let (pointer, pointer_type) = self.operand(record)?;
        let ty = pointee(pointer_type)?;
        let (data, volatile) = if record.code == inst::ATOMIC_RMW {
            let value = self.operand_of(ty, record)?;
            let [operation, volatile, order] = record.take()?;
            let op = Op::AtomicRmw(
                *lookup(AtomicOp::ALL, operation, "atomic operation")?,
                ordering(order)?,
            );
            (ValueData::new(op, ty, &[pointer, value]), volatile)
        } else {
            let (expected, new) = (self.operand(record)?.0, self.operand_of(ty, record)?);
            let [volatile, on_success, _scope, on_failure] = record.take()?;
            let op = Op::CmpXchg(ordering(on_success)?, ordering(on_failure)?);
            (ValueData::new(op, Type::tuple(&[ty, Type::I1]), &[pointer, expected, new]), volatile)
        };
        Ok(ValueData { flags: flags(volatile, &[Flags::VOLATILE]), ..data })
    }

    fn branch(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let mut branch = ValueData::new(Op::Br, Type::VOID, &[]);
        branch.blocks.push(self.block(record.next()?)?);
        if let Some(if_false) = record.optional() {
            branch.op = Op::CondBr;
            branch.blocks.push(self.block(if_false)?);
            branch.args.push(self.operand_of(Type::I1, record)?);
        }
        Ok(branch)
    }

    fn switch(&mut self, record: &mut Record<'_>) -> Result<ValueData> {
        let ty = self.tables.types.next(record)?;
        let mut switch = ValueData::new(Op::Switch, Type::VOID, &[self.operand_of(ty, record)?]);
        switch.blocks.push(self.block(record.next()?)?);
        for &[case, target] in record.rest.as_chunks().0 {
            switch.args.push(self.value(case, ty)?);
            switch.blocks.push(self.block(target)?);
        }
        Ok(switch)
    }
}

/// Bit `n` of `stored` stands for `meanings[n]`.
fn flags(stored: u64, meanings: &[Flags]) -> Flags {
    (0..).zip(meanings).filter(|(bit, _)| stored >> bit & 1 != 0).map(|(_, &flag)| flag).collect()
}

fn fast_math(stored: u64) -> Flags {
    flags(stored, &[Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP])
}

fn ordering(stored: u64) -> Result<Ordering> {
    lookup(Ordering::ALL, stored.wrapping_sub(1), "ordering").copied()
}

fn member(ty: Type, index: u64) -> Result<Type> {
    ty.member(index).ok_or_else(|| error(format!("`{ty}` has no member {index}")))
}
