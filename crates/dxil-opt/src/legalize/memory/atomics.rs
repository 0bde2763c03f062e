//! Atomic operations on variables. Only groupshared memory has other threads to be atomic against.

use dxil_ir::{AtomicOp, BinOp, Builder, Code, IntPredicate, Llvm, Op, Rewrite, Type, Value};

use super::{Access, Flattener, locate::Site};
use crate::legalize::{Fallible, address::GROUPSHARED, emit::Emit, refuse};

impl Flattener<'_> {
    pub(super) fn atomic(
        &mut self,
        b: &mut Builder<'_>,
        inst: Value,
        access: &Access,
    ) -> Fallible<Rewrite> {
        let is_shared = |&plane: &Value| b.ty(plane).address_space() == Some(GROUPSHARED);
        if access.variable.planes.iter().any(is_shared) {
            self.shared_atomic(b, inst, access)
        } else {
            self.private_atomic(b, inst, access)
        }
        .map(Rewrite::Replace)
    }

    fn shared_atomic(
        &mut self,
        b: &mut Builder<'_>,
        inst: Value,
        access: &Access,
    ) -> Fallible<Value> {
        let mut args = b.body[inst].args.clone();
        let (_, sites) =
            self.planner.locate(b, access, 0, access.ty.bits().unwrap_or(8).div_ceil(8))?;
        if sites.is_empty() {
            // It is out of bounds.
            return Ok(b.zero(b.ty(inst)));
        }
        let place = whole_element(b, access, sites);
        let Some((plane, index)) = place.filter(|_| matches!(access.ty.bits(), Some(32 | 64)))
        else {
            return refuse(
                b,
                Code::UNSUPPORTED,
                "an atomic operation must cover one whole 32-bit or 64-bit scalar",
            );
        };
        args[0] = access.pointer(b, plane, index);
        use AtomicOp::*;
        match b.body[inst].op {
            Op::AtomicRmw(op @ (Nand | FAdd | FSub | FMax | FMin), _) => {
                refuse(b, Code::INVALID, format!("DXIL has no `atomicrmw {}`", op.keyword()))
            }
            Op::AtomicRmw(op, ordering) => {
                let operand = b.bits_of(args[1]);
                let (op, operand) = if op == Sub { (Add, b.neg(operand)) } else { (op, operand) };
                let old = b.inst(Op::AtomicRmw(op, ordering), b.ty(operand), &[args[0], operand]);
                Ok(b.bitcast(old, access.ty))
            }
            _ => Ok(b.copy(inst, b.ty(inst), &args)),
        }
    }

    fn private_atomic(
        &mut self,
        b: &mut Builder<'_>,
        inst: Value,
        access: &Access,
    ) -> Fallible<Value> {
        let (op, args) = (b.body[inst].op, b.body[inst].args.clone());
        let old = self.load(b, access)?;
        let Op::AtomicRmw(op, _) = op else {
            let is_expected = b.icmp(IntPredicate::Eq, old, args[1]);
            let new = b.select(is_expected, args[2], old);
            self.store(b, access, new)?;
            return Ok(b.compose(Type::tuple(&[access.ty, Type::I1]), &[old, is_expected]));
        };
        let new = combine(b, op, old, args[1]);
        self.store(b, access, new)?;
        Ok(old)
    }
}

/// The plane and index of the one element that an access covers.
fn whole_element(
    b: &mut Builder<'_>,
    access: &Access,
    mut sites: Vec<Site>,
) -> Option<(usize, Value)> {
    sites.retain(|site| {
        let is_inner = site.byte.is_some_and(|byte| b.body.as_int(byte).is_some());
        let width = 8 * access.plane(site).width as u32;
        access.ty.bits() == Some(width) && !is_inner
    });
    // A `double` beside an `i64` is in another plane, and is not what an integer atomic means.
    let first = sites.iter().min_by_key(|site| access.plane(site).element != access.ty)?;
    let mut index = first.index;
    for site in sites.iter().filter(|site| site.plane == first.plane && site.index != first.index) {
        index = site.guard.map_or(site.index, |guard| b.select(guard, site.index, index));
    }
    Some((first.plane, index))
}

fn combine(b: &mut Builder<'_>, op: AtomicOp, old: Value, operand: Value) -> Value {
    let op = match op {
        AtomicOp::Xchg => return operand,
        AtomicOp::Nand => {
            let both = b.and(old, operand);
            return b.not(both);
        }
        AtomicOp::Add => Op::Binary(BinOp::Add),
        AtomicOp::Sub => Op::Binary(BinOp::Sub),
        AtomicOp::And => Op::Binary(BinOp::And),
        AtomicOp::Or => Op::Binary(BinOp::Or),
        AtomicOp::Xor => Op::Binary(BinOp::Xor),
        AtomicOp::FAdd => Op::Binary(BinOp::FAdd),
        AtomicOp::FSub => Op::Binary(BinOp::FSub),
        AtomicOp::Max => Op::Llvm(Llvm::SMax),
        AtomicOp::Min => Op::Llvm(Llvm::SMin),
        AtomicOp::UMax => Op::Llvm(Llvm::UMax),
        AtomicOp::UMin => Op::Llvm(Llvm::UMin),
        AtomicOp::FMax => Op::Llvm(Llvm::MaxNum),
        AtomicOp::FMin => Op::Llvm(Llvm::MinNum),
    };
    b.inst(op, b.ty(old), &[old, operand])
}
