//! Intrinsics on whole vectors and matrices, in DXC's order of operations.

use dxil_ir::{BinOp, Dx, FloatPredicate, Llvm, Value};
use smallvec::smallvec;

use super::ops::{Ir, Ops};
use super::{Call, math};
use crate::builder::Lanes;
use crate::types::{Scalar, Shape};

pub(super) fn dot(call: &mut Call) -> Lanes {
    let (scalar, x, y) = (call.scalar(), call.arg(0), call.arg(1));
    if scalar.is_float() && scalar.bits() < 64 && [&x, &y].iter().any(|it| call.is_long_vector(it))
    {
        let vectors = [call.b.pack(&x), call.b.pack(&y)];
        return smallvec![call.ir().dxil(dxil_spec::Op::FDot, scalar.ir(), &vectors)];
    }
    smallvec![dot_product(call.ir(), scalar, &x, &y)]
}

fn dot_product(b: &mut Ir, scalar: Scalar, x: &[Value], y: &[Value]) -> Value {
    match x.len() {
        len @ 2..=4 if scalar.is_float() && scalar.bits() < 64 => {
            b.dx([Dx::Dot2, Dx::Dot3, Dx::Dot4][len - 2], &[x, y].concat())
        }
        _ => sum_of_products(b, scalar, x.iter().copied().zip(y.iter().copied())),
    }
}

fn sum_of_products(
    b: &mut Ir,
    scalar: Scalar,
    pairs: impl Iterator<Item = (Value, Value)>,
) -> Value {
    let step = |sum: Option<Value>, (x, y)| match sum {
        None => Some(b.mul(x, y)),
        Some(sum) => Some(math::mad(b, scalar, &[x, y, sum])),
    };
    pairs.fold(None, step).expect("a vector has a lane")
}

/// `mul` with a scalar.
pub(super) fn scale(call: &mut Call) -> Lanes {
    call.map(|b, x| b.mul(x[0], x[1]))
}

/// `mul` with a matrix, where a vector is a row on the left and a column on the right.
pub(super) fn product(call: &mut Call) -> Lanes {
    let (scalar, left, right) = (call.scalar(), call.arg(0), call.arg(1));
    let (rows, inner) = call.shape(0).dimensions();
    let columns = right.len() / inner;
    let cell = |cell: usize| {
        let (row, column) = (cell / columns, cell % columns);
        let pairs = (0..inner).map(|k| (left[row * inner + k], right[k * columns + column]));
        sum_of_products(call.ir(), scalar, pairs)
    };
    (0..rows * columns).map(cell).collect()
}

pub(super) fn transpose(call: &mut Call) -> Lanes {
    let (lanes, (rows, columns)) = (call.arg(0), call.shape(0).dimensions());
    (0..lanes.len()).map(|cell| lanes[cell % rows * columns + cell / rows]).collect()
}

pub(super) fn determinant(call: &mut Call) -> Lanes {
    let Shape::Matrix(size, _) = call.shape(0) else { return call.arg(0) };
    let (lanes, columns): (_, Vec<_>) = (call.arg(0), (0..usize::from(size)).collect());
    smallvec![minor(call.ir(), &lanes, size.into(), &columns)]
}

/// The determinant of `columns` in as many of the last rows, expanded along the first of them.
fn minor(b: &mut Ir, lanes: &[Value], size: usize, columns: &[usize]) -> Value {
    let row = &lanes[(size - columns.len()) * size..];
    if let [column] = *columns {
        return row[column];
    }
    let term =
        |sum: Option<Value>, (index, &column): (usize, &usize)| {
            let others: Vec<_> = columns.iter().copied().filter(|&it| it != column).collect();
            let minor = minor(b, lanes, size, &others);
            let term = b.mul(row[column], minor);
            Some(sum.map_or(
                term,
                |sum| if index % 2 == 1 { b.sub(sum, term) } else { b.add(sum, term) },
            ))
        };
    columns.iter().enumerate().fold(None, term).expect("a matrix has a column")
}

pub(super) fn cross(call: &mut Call) -> Lanes {
    let (x, y, b) = (call.arg(0), call.arg(1), call.ir());
    let lane = |(i, j): (usize, usize)| {
        let (plus, minus) = (b.mul(x[i], y[j]), b.mul(x[j], y[i]));
        b.sub(plus, minus)
    };
    [(1, 2), (2, 0), (0, 1)].into_iter().map(lane).collect()
}

pub(super) fn length(call: &mut Call) -> Lanes {
    let x = call.arg(0);
    smallvec![norm(call.ir(), &x)]
}

pub(super) fn distance(call: &mut Call) -> Lanes {
    let (x, y, b) = (call.arg(0), call.arg(1), call.ir());
    let difference: Lanes = x.iter().zip(y).map(|(&x, y)| b.sub(x, y)).collect();
    smallvec![norm(b, &difference)]
}

fn norm(b: &mut Ir, x: &[Value]) -> Value {
    if x.len() == 1 {
        return b.llvm(Llvm::Fabs, x);
    }
    let first = b.mul(x[0], x[0]);
    let sum = x[1..].iter().fold(first, |sum, &lane| {
        let square = b.mul(lane, lane);
        b.add(sum, square)
    });
    b.llvm(Llvm::Sqrt, &[sum])
}

pub(super) fn normalize(call: &mut Call) -> Lanes {
    let (scalar, x, b) = (call.scalar(), call.arg(0), call.ir());
    let square = dot_product(b, scalar, &x, &x);
    let factor = b.dx(Dx::Rsqrt, &[square]);
    call.map_first(|b, x| b.mul(x, factor))
}

pub(super) fn reflect(call: &mut Call) -> Lanes {
    let cosine = dot(call)[0];
    let twice = call.ir().scale(cosine, 2.0);
    call.map(|b, x| {
        let change = b.mul(twice, x[1]);
        b.sub(x[0], change)
    })
}

pub(super) fn refract(call: &mut Call) -> Lanes {
    let (cosine, ratio, b) = (dot(call)[0], call.arg(2)[0], call.ir());
    let (ratio_squared, cosine_squared) = (b.mul(ratio, ratio), b.mul(cosine, cosine));
    let sine_squared = b.sub_from(1.0, cosine_squared);
    let bent = b.mul(sine_squared, ratio_squared);
    let rest = b.sub_from(1.0, bent);
    let gets_through = b.compare(FloatPredicate::Oge, rest, 0.0);
    let (root, scaled) = (b.llvm(Llvm::Sqrt, &[rest]), b.mul(ratio, cosine));
    let (factor, zero) = (b.add(scaled, root), b.like(ratio, 0.0));
    call.map(|b, x| {
        let (along, across) = (b.mul(x[0], ratio), b.mul(factor, x[1]));
        let refracted = b.sub(along, across);
        b.select(gets_through, refracted, zero)
    })
}

pub(super) fn face_forward(call: &mut Call) -> Lanes {
    let (scalar, incident, surface, b) = (call.scalar(), call.arg(1), call.arg(2), call.ir());
    let cosine = dot_product(b, scalar, &incident, &surface);
    let faces = b.compare(FloatPredicate::Olt, cosine, 0.0);
    call.map_first(|b, normal| {
        let flipped = b.fneg(normal);
        b.select(faces, normal, flipped)
    })
}

pub(super) fn dst(call: &mut Call) -> Lanes {
    let (x, y, b) = (call.arg(0), call.arg(1), call.ir());
    smallvec![b.like(x[0], 1.0), b.mul(x[1], y[1]), x[2], y[3]]
}

pub(super) fn lit(call: &mut Call) -> Lanes {
    let ([light, half, shininess], b) = ([0, 1, 2].map(|index| call.arg(index)[0]), call.ir());
    let (zero, one) = (b.like(light, 0.0), b.like(light, 1.0));
    let [is_unlit, is_averted] = [light, half].map(|x| b.compare(FloatPredicate::Olt, x, 0.0));
    let is_dull = b.binary(BinOp::Or, is_unlit, is_averted);
    let highlight = b.llvm(Llvm::Pow, &[half, shininess]);
    smallvec![one, b.select(is_unlit, zero, light), b.select(is_dull, zero, highlight), one]
}
