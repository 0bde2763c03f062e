//! One quick look at a function, which tells each pass whether it has work.

use dxil_ir::{
    BinOp, Body, CastOp, ConstKind, IntPredicate, Llvm, Op, Type, TypeKind, Value, ValueData,
};

use super::{address::GROUPSHARED, intrinsics, scalarize};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Census: u16 {
        const FORBIDDEN = 1;
        const EXPRESSIONS = 1 << 1;
        const MEMORY_INTRINSICS = 1 << 2;
        const MERGED_POINTERS = 1 << 3;
        const COMPOSITES = 1 << 4;
        const MEMORY = 1 << 5;
        const INTRINSICS = 1 << 6;
        const I16 = 1 << 7;
        /// Widths that no target has, arithmetic on `i1`, or an index or switch that is no `i32`.
        const ODD_INTEGERS = 1 << 8;
        const WIDE_INTEGERS = 1 << 9;

    }
}

impl Census {
    pub(super) fn of(body: &Body) -> Census {
        let mut census = Census::empty();
        for inst in body.insts() {
            let data = &body[inst];
            let is_expression = |&arg: &Value| matches!(body.as_constant(arg), Some(it) if matches!(it.kind, ConstKind::Expr(_)));
            if is_plain_arithmetic(data) && !data.args.iter().any(is_expression) {
                continue;
            }
            census |= Census::of_type(data.ty) | Census::of_op(body, data);
            let mut composite = is_composite(data.ty);
            for &arg in &data.args {
                census |= Census::of_operand(body, data, arg);
                composite |= is_composite(body.ty(arg));
            }
            if composite && scalarize::has_work(body, data) {
                census |= Census::COMPOSITES;
            }
        }
        census
    }

    fn of_type(ty: Type) -> Census {
        match ty.int_bits() {
            None | Some(1 | 32 | 64) => Census::empty(),
            Some(16) => Census::I16,
            Some(..64) => Census::ODD_INTEGERS,
            Some(_) => Census::ODD_INTEGERS | Census::WIDE_INTEGERS,
        }
    }

    fn of_operand(body: &Body, user: &ValueData, operand: Value) -> Census {
        let ty = body.ty(operand);
        match body.as_constant(operand).map(|constant| &constant.kind) {
            Some(ConstKind::Expr(_)) => Census::EXPRESSIONS,
            // The pointer that a handle is created with is only its name.
            Some(_)
                if matches!(ty.address_space(), Some(0 | GROUPSHARED)) && !user.ty.is_handle() =>
            {
                Census::MEMORY
            }
            Some(_) if matches!(user.op, Op::Dx(_) | Op::Call(_)) => Census::empty(),
            _ => Census::of_type(ty),
        }
    }

    fn of_op(body: &Body, data: &ValueData) -> Census {
        let operand = |index: usize| body.ty(data.args[index]);
        match data.op {
            Op::Phi | Op::Select | Op::Freeze if data.ty.is_ptr() => Census::MERGED_POINTERS,
            Op::ICmp(_) if operand(0).is_ptr() => Census::MERGED_POINTERS,
            Op::Binary(BinOp::FRem) => Census::INTRINSICS,
            _ if is_bool_arithmetic(body, data) => Census::ODD_INTEGERS,
            Op::Switch if operand(0) != Type::I32 => Census::ODD_INTEGERS,
            Op::Gep(_) if (1..data.args.len()).any(|index| operand(index) != Type::I32) => {
                Census::ODD_INTEGERS
            }
            Op::Alloca { .. } => Census::MEMORY,
            Op::Load { .. } if is_odd_in_memory(data.ty) => Census::MEMORY,
            Op::Store { .. } if is_odd_in_memory(operand(0)) => Census::MEMORY,

            Op::Llvm(Llvm::Memcpy | Llvm::Memmove | Llvm::Memset) => Census::MEMORY_INTRINSICS,
            Op::Llvm(Llvm::Break) => Census::empty(),
            Op::Llvm(it) if !it.info().lanewise => Census::FORBIDDEN,
            Op::Llvm(it) if !intrinsics::is_native(it, data.ty) => Census::INTRINSICS,
            Op::Fence(_) => Census::FORBIDDEN,
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast) => {
                Census::FORBIDDEN
            }
            _ => Census::empty(),
        }
    }
}

/// Most instructions are this, and no pass has work for them.
fn is_plain_arithmetic(data: &ValueData) -> bool {
    data.ty == Type::F32 && matches!(data.op, Op::Binary(op) if op != BinOp::FRem)
}

fn is_odd_in_memory(ty: Type) -> bool {
    ty.is_ptr() || Census::of_type(ty).contains(Census::ODD_INTEGERS)
}

pub(super) fn is_composite(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Vector(..) | TypeKind::Array(..) | TypeKind::Struct(_))
}

/// Whether an instruction treats `i1` as a number, which drivers do not expect.
pub(super) fn is_bool_arithmetic(body: &Body, data: &ValueData) -> bool {
    match data.op {
        Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor) => false,
        Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => false,
        Op::Binary(_) | Op::ICmp(_) => body.ty(data.args[0]) == Type::I1,
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => data.ty == Type::I1,
        _ => false,
    }
}
