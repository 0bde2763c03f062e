//! The intrinsics that need no resource: arithmetic, waves, barriers and stage inputs.

use std::f64::consts::PI;

use dxil_ir::{BinOp, CastOp, Dx, FloatPredicate, IntPredicate, Llvm, Op as IrOp, Type, Value};
use dxil_spec::Op;

use super::{Expander, Result, values::Scalars};

/// The op of an intrinsic whose arguments are its first operands, and the constants that follow.
fn plain_op(intrinsic: Dx) -> Option<(Op, &'static [u32])> {
    const SIGNED: u32 = 0;
    const UNSIGNED: u32 = 1;
    Some(match intrinsic {
        Dx::Discard => (Op::Discard, &[]),
        Dx::DdxCoarse => (Op::DerivCoarseX, &[]),
        Dx::DdyCoarse => (Op::DerivCoarseY, &[]),
        Dx::DdxFine => (Op::DerivFineX, &[]),
        Dx::DdyFine => (Op::DerivFineY, &[]),
        Dx::DeviceBarrier => (Op::Barrier, &[2]),
        Dx::DeviceBarrierSync => (Op::Barrier, &[3]),
        Dx::GroupBarrier => (Op::Barrier, &[8]),
        Dx::GroupBarrierSync => (Op::Barrier, &[9]),
        Dx::AllBarrier => (Op::Barrier, &[10]),
        Dx::AllBarrierSync => (Op::Barrier, &[11]),
        Dx::Dot2Add => (Op::Dot2AddHalf, &[]),
        Dx::AsDouble => (Op::MakeDouble, &[]),
        Dx::WaveIsFirstLane => (Op::WaveIsFirstLane, &[]),
        Dx::WaveLaneIndex => (Op::WaveGetLaneIndex, &[]),
        Dx::WaveLaneCount => (Op::WaveGetLaneCount, &[]),
        Dx::WaveAny => (Op::WaveAnyTrue, &[]),
        Dx::WaveAll => (Op::WaveAllTrue, &[]),
        Dx::WaveAllEqual => (Op::WaveActiveAllEqual, &[]),
        Dx::WaveBallot => (Op::WaveActiveBallot, &[]),
        Dx::WaveCountBits => (Op::WaveAllBitCount, &[]),
        Dx::WavePrefixCountBits => (Op::WavePrefixBitCount, &[]),
        Dx::WaveReadLane => (Op::WaveReadLaneAt, &[]),
        Dx::WaveReadFirst => (Op::WaveReadLaneFirst, &[]),
        Dx::WaveSum => (Op::WaveActiveOp, &[0, SIGNED]),
        Dx::WaveUSum => (Op::WaveActiveOp, &[0, UNSIGNED]),
        Dx::WaveProduct => (Op::WaveActiveOp, &[1, SIGNED]),
        Dx::WaveUProduct => (Op::WaveActiveOp, &[1, UNSIGNED]),
        Dx::WaveMin => (Op::WaveActiveOp, &[2, SIGNED]),
        Dx::WaveUMin => (Op::WaveActiveOp, &[2, UNSIGNED]),
        Dx::WaveMax => (Op::WaveActiveOp, &[3, SIGNED]),
        Dx::WaveUMax => (Op::WaveActiveOp, &[3, UNSIGNED]),
        Dx::WaveAnd => (Op::WaveActiveBit, &[0]),
        Dx::WaveOr => (Op::WaveActiveBit, &[1]),
        Dx::WaveXor => (Op::WaveActiveBit, &[2]),
        Dx::WavePrefixSum => (Op::WavePrefixOp, &[0, SIGNED]),
        Dx::WavePrefixUSum => (Op::WavePrefixOp, &[0, UNSIGNED]),
        Dx::WavePrefixProduct => (Op::WavePrefixOp, &[1, SIGNED]),
        Dx::WavePrefixUProduct => (Op::WavePrefixOp, &[1, UNSIGNED]),
        Dx::QuadAcrossX => (Op::QuadOp, &[0]),
        Dx::QuadAcrossY => (Op::QuadOp, &[1]),
        Dx::QuadAcrossDiagonal => (Op::QuadOp, &[2]),
        _ => return None,
    })
}

impl Expander<'_, '_> {
    pub(super) fn maths(
        &mut self,
        intrinsic: Dx,
        ty: Type,
        args: &[Value],
    ) -> Result<Option<Value>> {
        if let Some((op, constants)) = plain_op(intrinsic) {
            let mut operands = Scalars::from_slice(args);
            operands.extend(constants.iter().map(|&it| self.b.i32(it)));
            if op == Op::QuadOp && ty == Type::I1 {
                operands[0] = self.b.cast(CastOp::ZExt, args[0], Type::I32);
                let word = self.checked_op(op, Type::I32, &operands)?;
                return Ok(Some(self.is_nonzero(word)));
            }
            return self.checked_op(op, ty, &operands).map(Some);
        }
        Ok(Some(match (intrinsic, args) {
            (Dx::Precise, &[x]) => x,
            (Dx::Evaluate, _) => self.evaluate(ty, args)?,
            (Dx::Degrees, &[x]) => self.scale(x, 180.0 / PI),
            (Dx::Radians, &[x]) => self.scale(x, PI / 180.0),
            (Dx::Sign, &[x]) => self.sign(x, ty),
            (Dx::Step, &[edge, x]) => {
                let is_below = self.b.fcmp(FloatPredicate::Olt, x, edge);
                let (zero, one) = (self.b.zero(ty), self.b.float(ty, 1.0));
                self.b.select(is_below, zero, one)
            }
            (Dx::Lerp, &[x, y, s]) => {
                let span = self.b.binary(BinOp::FSub, y, x);
                let step = self.b.binary(BinOp::FMul, s, span);
                self.b.binary(BinOp::FAdd, x, step)
            }
            (Dx::NClamp, _) => self.clamp(Llvm::MaxNum, Llvm::MinNum, args),
            (Dx::SClamp, _) => self.clamp(Llvm::SMax, Llvm::SMin, args),
            (Dx::UClamp, _) => self.clamp(Llvm::UMax, Llvm::UMin, args),
            (Dx::IsInf | Dx::IsNan, &[x]) if self.b.ty(x) == Type::F64 => {
                self.classify(intrinsic, x)
            }
            // The ops take a `half` only from Shader Model 6.9.
            (Dx::IsInf | Dx::IsNan, &[x]) if self.b.ty(x) == Type::F16 => {
                let wide = self.b.cast(CastOp::FpExt, x, Type::F32);
                self.b.inst(IrOp::Dx(intrinsic), ty, &[wide])
            }
            (Dx::All, &[x]) => self.reduce_truth(BinOp::And, x),
            (Dx::Any, &[x]) => self.reduce_truth(BinOp::Or, x),
            (Dx::FDot | Dx::SDot | Dx::UDot, &[x, y]) => {
                let (x, y) = (self.lanes(x), self.lanes(y));
                self.dot(intrinsic, &x, &y)
            }
            (Dx::Normalize, &[x]) => self.normalize(x)?,
            (Dx::Cross, &[x, y]) => self.cross(x, y)?,
            (Dx::SplitDouble, _) => self.with_two_results(Op::SplitDouble, ty, args)?,
            (Dx::IMul, _) => self.with_two_results(Op::IMul, ty, args)?,
            (Dx::UMul, _) => self.with_two_results(Op::UMul, ty, args)?,
            (Dx::FirstBitLow | Dx::FirstBitUHigh | Dx::FirstBitSHigh, _) if ty != Type::I32 => {
                let position = self.b.inst(IrOp::Dx(intrinsic), Type::I32, args);
                self.b.resize(position, ty, true)
            }
            (Dx::F16ToF32, &[x]) if self.b.ty(x) != Type::I32 => {
                let word = self.b.resize(x, Type::I32, false);
                self.b.inst(IrOp::Dx(intrinsic), ty, &[word])
            }
            (Dx::LoadInput | Dx::StoreOutput, _) => self.stage_value(intrinsic, ty, args)?,
            _ => return Ok(None),
        }))
    }

    /// DXIL's bit count is an `i32` whatever it counts.
    pub(super) fn bit_count(&mut self, intrinsic: Llvm, inst: Value) -> Option<Value> {
        let ty = self.b.ty(inst);
        (intrinsic == Llvm::Ctpop && ty != Type::I32).then(|| {
            let count = self.op(Op::Countbits, ty, &[self.b.body[inst].args[0]]);
            self.b.resize(count, ty, false)
        })
    }

    fn scale(&mut self, x: Value, factor: f64) -> Value {
        let factor = self.b.float(self.b.ty(x), factor);
        self.b.binary(BinOp::FMul, x, factor)
    }

    fn clamp(&mut self, max: Llvm, min: Llvm, args: &[Value]) -> Value {
        let raised = self.b.llvm(max, &args[..2]);
        self.b.llvm(min, &[raised, args[2]])
    }

    fn sign(&mut self, x: Value, ty: Type) -> Value {
        let zero = self.b.zero(self.b.ty(x));
        let [above, below] = [(zero, x), (x, zero)].map(|(lhs, rhs)| {
            let is_less = match self.b.ty(x).is_float() {
                true => self.b.fcmp(FloatPredicate::Olt, lhs, rhs),
                false => self.b.icmp(IntPredicate::Slt, lhs, rhs),
            };
            self.b.cast(CastOp::ZExt, is_less, ty)
        });
        self.b.binary(BinOp::Sub, above, below)
    }

    /// `isinf` or `isnan` of a double, for which there is no op.
    fn classify(&mut self, intrinsic: Dx, x: Value) -> Value {
        self.b.float_flags = dxil_ir::Flags::empty();
        if intrinsic == Dx::IsNan {
            return self.b.fcmp(FloatPredicate::Une, x, x);
        }
        let (size, infinity) =
            (self.b.llvm(Llvm::Fabs, &[x]), self.b.float(Type::F64, f64::INFINITY));
        self.b.fcmp(FloatPredicate::Oeq, size, infinity)
    }

    fn is_nonzero(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let zero = self.b.zero(ty);
        match () {
            () if ty == Type::I1 => x,
            () if ty.is_float() => self.b.fcmp(FloatPredicate::Une, x, zero),
            () => self.b.icmp(IntPredicate::Ne, x, zero),
        }
    }

    fn reduce_truth(&mut self, op: BinOp, x: Value) -> Value {
        let truths: Scalars = self.lanes(x).iter().map(|&it| self.is_nonzero(it)).collect();
        truths[1..].iter().fold(truths[0], |sum, &truth| self.b.binary(op, sum, truth))
    }

    fn dot(&mut self, intrinsic: Dx, x: &[Value], y: &[Value]) -> Value {
        let ty = self.b.ty(x[0]);
        if let 2..=4 = x.len()
            && (ty == Type::F16 || ty == Type::F32)
        {
            let dot = [Dx::Dot2, Dx::Dot3, Dx::Dot4][x.len() - 2];
            return self.b.inst(IrOp::Dx(dot), ty, &[x, y].concat());
        }
        let (multiply, accumulate) = match intrinsic {
            Dx::SDot => (BinOp::Mul, IrOp::Dx(Dx::IMad)),
            Dx::UDot => (BinOp::Mul, IrOp::Dx(Dx::UMad)),
            _ => (BinOp::FMul, IrOp::Llvm(Llvm::FMulAdd)),
        };
        let first = self.b.binary(multiply, x[0], y[0]);
        x.iter()
            .zip(y)
            .skip(1)
            .fold(first, |sum, (&x, &y)| self.b.inst(accumulate, ty, &[x, y, sum]))
    }

    fn normalize(&mut self, vector: Value) -> Result<Value> {
        let (ty, lanes) = (self.b.ty(vector), self.lanes(vector));
        let square = self.dot(Dx::FDot, &lanes, &lanes);
        let factor = self.b.inst(IrOp::Dx(Dx::Rsqrt), ty.scalar(), &[square]);
        let scaled: Scalars =
            lanes.iter().map(|&it| self.b.binary(BinOp::FMul, it, factor)).collect();
        self.compose(ty, &scaled)
    }

    fn cross(&mut self, lhs: Value, rhs: Value) -> Result<Value> {
        let (x, y) = (self.lanes(lhs), self.lanes(rhs));
        if x.len() != 3 {
            return Err("return vector must have exactly 3 elements".into());
        }
        let lanes = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
            let [plus, minus] =
                [(i, j), (j, i)].map(|(i, j)| self.b.binary(BinOp::FMul, x[i], y[j]));
            self.b.binary(BinOp::FSub, plus, minus)
        });
        self.compose(self.b.ty(lhs), &lanes)
    }

    /// Applies an op to each lane, and yields all first results and then all second ones.
    fn with_two_results(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        let args: Vec<_> = args.iter().map(|&it| self.lanes(it)).collect();
        let (mut firsts, mut seconds) = (Scalars::new(), Scalars::new());
        for lane in 0..args[0].len() {
            let operands: Scalars = args.iter().map(|it| it[lane]).collect();
            let pair = self.op(op, self.b.ty(operands[0]), &operands);
            firsts.push(self.b.extract(pair, 0));
            seconds.push(self.b.extract(pair, 1));
        }
        firsts.extend(seconds);
        self.compose(ty, &firsts)
    }

    /// `(element, row, column, vertex or value)`, with one op for each lane.
    fn stage_value(&mut self, intrinsic: Dx, ty: Type, args: &[Value]) -> Result<Value> {
        let &[element, row, column, last] = args else {
            return Err("this does not say which signature element it uses, as clang 23's IR never \
                does; compile the HLSL itself, or describe the elements in `!dx.semantic.signatures`"
                .into());
        };
        let first = self.b.body.as_u32(column).ok_or("the column must be a constant")?;
        let (op, operands) = match intrinsic {
            Dx::LoadInput => (Op::LoadInput, Scalars::from_elem(last, ty.lanes() as usize)),
            _ => (Op::StoreOutput, self.lanes(last)),
        };
        let results = (0..).zip(operands).map(|(lane, operand)| {
            let column = self.i8(first.wrapping_add(lane));
            self.checked_op(op, ty.scalar(), &[element, row, column, operand])
        });
        let results = results.collect::<Result<Scalars>>()?;
        if ty == Type::VOID { Ok(results[0]) } else { self.compose(ty, &results) }
    }
}
