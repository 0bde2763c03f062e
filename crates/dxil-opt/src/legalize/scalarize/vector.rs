//! Operations that move values between lanes.

use dxil_ir::{BinOp, Builder, Code, Constant, IntPredicate, Llvm, Op, Type, Value};

use crate::fold::integer::ones;
use crate::legalize::{Fallible, emit::Emit, parts::Values, refuse};

pub(super) fn extract(b: &mut Builder<'_>, lanes: &[Value], index: Value) -> Value {
    if b.body.as_constant(index).is_some() {
        return lane_at(b, lanes, index);
    }
    let mut result = lanes[0];
    for (lane, is_chosen) in lanes.iter().zip(lane_tests(b, index, lanes.len())).skip(1) {
        result = b.select(is_chosen, *lane, result);
    }
    result
}

pub(super) fn insert(b: &mut Builder<'_>, lanes: &[Value], value: Value, index: Value) -> Values {
    let mut lanes = Values::from_slice(lanes);
    if b.body.as_constant(index).is_none() {
        for (is_chosen, lane) in lane_tests(b, index, lanes.len()).into_iter().zip(&mut lanes) {
            *lane = b.select(is_chosen, value, *lane);
        }
    } else if let Some(lane) = b.body.as_u32(index).and_then(|it| lanes.get_mut(it as usize)) {
        *lane = value;
    }
    lanes
}

/// Whether `index` is each of the lanes that its type can name.
fn lane_tests(b: &mut Builder<'_>, index: Value, lanes: usize) -> Values {
    let last = ones(b.width(index)).min(lanes as u128 - 1);
    let index = b.fit(index, Type::I32);
    (0..=last).map(|lane| b.compare(IntPredicate::Eq, index, lane)).collect()
}

fn lane_at(b: &mut Builder<'_>, lanes: &[Value], index: Value) -> Value {
    let lane = b.body.as_u32(index).and_then(|index| lanes.get(index as usize));
    lane.copied().unwrap_or_else(|| b.constant(Constant::poison(b.ty(lanes[0]))))
}

pub(super) fn shuffle(b: &mut Builder<'_>, operands: &[Values]) -> Values {
    let both: Values = operands[..2].iter().flatten().copied().collect();
    operands[2].iter().map(|&index| lane_at(b, &both, index)).collect()
}

/// The operation that a reduction folds its lanes with.
pub(super) fn reduction_step(intrinsic: Llvm) -> Option<Op> {
    Some(match intrinsic {
        Llvm::ReduceAdd => Op::Binary(BinOp::Add),
        Llvm::ReduceMul => Op::Binary(BinOp::Mul),
        Llvm::ReduceAnd => Op::Binary(BinOp::And),
        Llvm::ReduceOr => Op::Binary(BinOp::Or),
        Llvm::ReduceXor => Op::Binary(BinOp::Xor),
        Llvm::ReduceFAdd => Op::Binary(BinOp::FAdd),
        Llvm::ReduceFMul => Op::Binary(BinOp::FMul),
        Llvm::ReduceSMin => Op::Llvm(Llvm::SMin),
        Llvm::ReduceSMax => Op::Llvm(Llvm::SMax),
        Llvm::ReduceUMin => Op::Llvm(Llvm::UMin),
        Llvm::ReduceUMax => Op::Llvm(Llvm::UMax),
        Llvm::ReduceFMin => Op::Llvm(Llvm::MinNum),
        Llvm::ReduceFMax => Op::Llvm(Llvm::MaxNum),
        Llvm::ReduceFMinimum => Op::Llvm(Llvm::Minimum),
        Llvm::ReduceFMaximum => Op::Llvm(Llvm::Maximum),
        _ => return None,
    })
}

const WRONG_SHAPE: &str = "the dimensions of this matrix operation do not fit its operands";

/// Matrices are column-major.
pub(super) fn multiply_matrices(
    b: &mut Builder<'_>,
    operands: &[Values],
    ty: Type,
) -> Fallible<Values> {
    let (lhs, rhs) = (&operands[0], &operands[1]);
    let [rows, inner, columns] = [2, 3, 4].map(|index| dimension(b, &operands[index]));
    let shapes = [rows * inner, inner * columns, rows * columns];
    if shapes != [lhs.len(), rhs.len(), ty.lanes() as usize]
        || lhs.iter().chain(rhs).any(|&lane| b.ty(lane) != ty.scalar())
    {
        return refuse(b, Code::INVALID, WRONG_SHAPE);
    }
    let cell = |index: usize| {
        let (row, column) = (index % rows, index / rows);
        let mut pairs = (0..inner).map(|k| (lhs[k * rows + row], rhs[column * inner + k]));
        let (x, y) = pairs.next().expect("a matrix has cells");
        if ty.scalar().is_float() {
            pairs.fold(b.fmul(x, y), |sum, (x, y)| b.llvm(Llvm::FMulAdd, &[x, y, sum]))
        } else {
            pairs.fold(b.mul(x, y), |sum, (x, y)| {
                let product = b.mul(x, y);
                b.add(sum, product)
            })
        }
    };
    Ok((0..rows * columns).map(cell).collect())
}

pub(super) fn transpose(b: &mut Builder<'_>, operands: &[Values]) -> Fallible<Values> {
    let [rows, columns] = [1, 2].map(|index| dimension(b, &operands[index]));
    let cells = &operands[0];
    if rows * columns != cells.len() {
        return refuse(b, Code::INVALID, WRONG_SHAPE);
    }
    Ok((0..cells.len()).map(|index| cells[index % columns * rows + index / columns]).collect())
}

/// An absurd dimension is 0, which fits no operand.
fn dimension(b: &Builder<'_>, operand: &[Value]) -> usize {
    b.body.as_u32(operand[0]).and_then(|it| u16::try_from(it).ok()).map_or(0, usize::from)
}
