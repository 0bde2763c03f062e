//! Building scalar code in HLSL's terms: constants, conversions and operators on typed numbers.

mod globals;
mod handle;
mod memory;
mod types;

use std::ops::{Deref, DerefMut};

use dxil_hlsl_syntax::ast::BinaryOp;
use dxil_ir::{self as ir, BinOp, CastOp, FloatPredicate, IntPredicate, Op, Value};
use dxil_spec::Partitioning;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::handle::Texel;
pub(crate) use self::memory::{Index, Lane, LaneList, Memory, Storage};
use crate::Dialect;
use crate::constant::{self, UnaryOp};
use crate::types::{Scalar, StructId, Type, Types};

pub(crate) const DATA_LAYOUT: &str =
    "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

/// A value of any type, as one scalar or handle for each of its leaves. Matrices go by rows.
pub(crate) type Lanes = SmallVec<[Value; 4]>;

/// An intrinsic's argument.
pub(crate) enum Argument {
    /// For an `out` parameter it starts empty, and the intrinsic fills it.
    Value(Lanes),
    /// An atomic's target in `groupshared` memory or in a structured buffer.
    Pointer(Value),
    /// An atomic's target in a typed buffer or a texture.
    Texel { handle: Value, coordinates: Lanes },
}

pub(crate) struct Builder<'a> {
    pub ir: ir::Builder<'a>,
    pub types: &'a Types,
    pub options: &'a Dialect,
    /// As in [`Pipeline`](crate::emit::Pipeline).
    pub partitioning: Option<Partitioning>,
    pub emulates_helper_lanes: bool,
    pub has_min_precision: bool,
    pub globals: globals::Globals,
    structs: FxHashMap<(StructId, types::Form), ir::Type>,
    /// The entry block, which stays open for allocas and handles until the body is complete.
    pub(crate) prologue: ir::Block,
}

impl<'a> Deref for Builder<'a> {
    type Target = ir::Builder<'a>;

    fn deref(&self) -> &ir::Builder<'a> {
        &self.ir
    }
}

impl<'a> DerefMut for Builder<'a> {
    fn deref_mut(&mut self) -> &mut ir::Builder<'a> {
        &mut self.ir
    }
}

impl Scalar {
    /// The type of a value. A literal that isn't constant is an `int` or a `float`.
    pub fn ir(self) -> ir::Type {
        match (self.is_float(), self.concrete().bits()) {
            (true, 16) => ir::Type::F16,
            (true, 32) => ir::Type::F32,
            (true, _) => ir::Type::F64,
            (false, bits) => ir::Type::int(bits),
        }
    }

    /// From a number in the form of [`crate::constant`].
    pub fn ir_constant(self, bits: u64) -> ir::Constant {
        match self.is_float() {
            true => ir::Constant::float(self.ir(), f64::from_bits(bits)),
            false => ir::Constant::int(self.ir(), bits.into()),
        }
    }
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        body: &'a mut ir::Body,
        types: &'a Types,
        options: &'a Dialect,
    ) -> Builder<'a> {
        let prologue = body.add_block();
        let mut ir = ir::Builder::new(body, prologue);
        ir.float_flags = if options.ieee_strict { ir::Flags::PRECISE } else { ir::Flags::FAST };
        let (partitioning, emulates_helper_lanes, has_min_precision, globals, structs) =
            Default::default();
        Builder {
            ir,
            types,
            options,
            partitioning,
            emulates_helper_lanes,
            has_min_precision,
            globals,
            structs,
            prologue,
        }
    }

    pub(crate) fn in_prologue<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let block = std::mem::replace(&mut self.ir.block, self.prologue);
        let result = build(self);
        self.ir.block = block;
        result
    }

    pub fn number(&mut self, bits: u64, scalar: Scalar) -> Value {
        self.has_min_precision |= scalar.is_min_precision();
        self.constant(scalar.ir_constant(bits))
    }

    /// The one lane itself, or a vector of several.
    pub fn pack(&mut self, lanes: &[Value]) -> Value {
        match *lanes {
            [only] => only,
            _ => {
                let ty = ir::Type::vector(self.ty(lanes[0]), lanes.len() as u32);
                self.compose(ty, lanes)
            }
        }
    }

    pub fn unpack(&mut self, value: Value) -> Lanes {
        match self.ty(value) {
            ty if ty.is_vector() => (0..ty.lanes()).map(|lane| self.extract(value, lane)).collect(),
            _ => smallvec::smallvec![value],
        }
    }

    pub fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        self.has_min_precision |= from.is_min_precision() || to.is_min_precision();
        let (from, to) = (from.concrete(), to.concrete());
        if from.ir() == to.ir() {
            return value;
        }
        if let Some(known) = self.body.as_constant(value) {
            let integer = || Some(constant::int(known.as_int()? as u64, from));
            return match known.as_float().map(f64::to_bits).or_else(integer) {
                Some(bits) => self.number(constant::convert(bits, from, to), to),
                None => self.undef(to.ir()),
            };
        }
        let op = match (from.is_float(), to.is_float()) {
            _ if to == Scalar::Bool => {
                let zero = self.zero(from.ir());
                return self.operate(BinaryOp::Ne, value, zero, from);
            }
            (false, false) => return self.resize(value, to.ir(), from.is_signed_int()),
            (true, true) if from.bits() < to.bits() => CastOp::FpExt,
            (true, true) => CastOp::FpTrunc,
            (true, false) if to.is_unsigned() => CastOp::FpToUi,
            (true, false) => CastOp::FpToSi,
            (false, true) if from.is_signed_int() => CastOp::SiToFp,
            (false, true) => CastOp::UiToFp,
        };
        self.cast(op, value, to.ir())
    }

    /// Between any types that convert, where one leaf fills all and a surplus is dropped.
    pub(crate) fn convert_lanes(&mut self, lanes: Lanes, from: Type, to: Type) -> Lanes {
        let types = self.types;
        if let (Some(from), Some(to)) = (types.numeric(from), types.numeric(to)) {
            if let [only] = lanes[..] {
                return smallvec::smallvec![self.convert(only, from.scalar, to.scalar); to.lanes()];
            }
            let source = |lane| lanes[from.shape.source_lane(to.shape, lane)];
            return (0..to.lanes())
                .map(|lane| self.convert(source(lane), from.scalar, to.scalar))
                .collect();
        }
        if from == to {
            return lanes;
        }
        let source = lanes.into_iter().zip(types.leaves(from)).collect::<Vec<_>>();
        let pairs = source.into_iter().cycle().zip(types.leaves(to));
        pairs.map(|((value, from), to)| self.convert_leaf(value, from, to)).collect()
    }

    pub(crate) fn convert_leaf(&mut self, value: Value, from: Type, to: Type) -> Value {
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(to)) => self.convert(value, from.scalar, to.scalar),
            _ => value,
        }
    }

    pub fn operate_on_one(&mut self, op: UnaryOp, value: Value, scalar: Scalar) -> Value {
        match op {
            UnaryOp::Negate if scalar.is_float() => self.inst(Op::FNeg, scalar.ir(), &[value]),
            UnaryOp::Negate => {
                let zero = self.zero(scalar.ir());
                self.binary(BinOp::Sub, zero, value)
            }
            UnaryOp::Complement => {
                let ones = self.int(scalar.ir(), -1);
                self.binary(BinOp::Xor, value, ones)
            }
        }
    }

    /// An operator of HLSL on two numbers of one type.
    pub fn operate(
        &mut self,
        op: BinaryOp,
        left: Value,
        mut right: Value,
        scalar: Scalar,
    ) -> Value {
        use BinOp::*;
        let class = if scalar.is_float() {
            0
        } else if scalar.is_signed_int() {
            1
        } else {
            2
        };
        let instruction = match op {
            BinaryOp::Add => [FAdd, Add, Add][class],
            BinaryOp::Sub => [FSub, Sub, Sub][class],
            BinaryOp::Mul => [FMul, Mul, Mul][class],
            BinaryOp::Div => [FDiv, SDiv, UDiv][class],
            BinaryOp::Rem => [FRem, SRem, URem][class],
            BinaryOp::BitAnd | BinaryOp::And => And,
            BinaryOp::BitOr | BinaryOp::Or => Or,
            BinaryOp::BitXor => Xor,
            BinaryOp::Shl | BinaryOp::Shr => {
                right = self.shift_count(right, scalar);
                if op == BinaryOp::Shl { Shl } else { [LShr, AShr, LShr][class] }
            }
            _ => return self.compare(op, left, right, scalar),
        };
        self.binary(instruction, left, right)
    }

    fn shift_count(&mut self, count: Value, scalar: Scalar) -> Value {
        let mask = i128::from(scalar.concrete().bits() - 1);
        match self.body.as_int(count) {
            Some(known) => self.int(scalar.ir(), known as i128 & mask),
            None => {
                let mask = self.int(scalar.ir(), mask);
                self.binary(BinOp::And, count, mask)
            }
        }
    }

    fn compare(&mut self, op: BinaryOp, left: Value, right: Value, scalar: Scalar) -> Value {
        use {FloatPredicate as F, IntPredicate as I};
        let (float, signed, unsigned) = match op {
            BinaryOp::Lt => (F::Olt, I::Slt, I::Ult),
            BinaryOp::Gt => (F::Ogt, I::Sgt, I::Ugt),
            BinaryOp::Le => (F::Ole, I::Sle, I::Ule),
            BinaryOp::Ge => (F::Oge, I::Sge, I::Uge),
            BinaryOp::Eq => (F::Oeq, I::Eq, I::Eq),
            _ => (F::Une, I::Ne, I::Ne),
        };
        match scalar.is_float() {
            true => self.fcmp(float, left, right),
            false => self.icmp(if scalar.is_signed_int() { signed } else { unsigned }, left, right),
        }
    }
}
