//! Taking values apart, putting them together, and reading their bits as other types.

use dxil_ir::{BinOp, CastOp, IntPredicate, Op as IrOp, Type, Value};
use dxil_spec::Op;
use smallvec::SmallVec;

use super::{Expander, Result};

pub(super) type Scalars = SmallVec<[Value; 8]>;

/// The member of a load's result that says whether its memory was mapped.
pub(super) const STATUS: u32 = 4;

pub(super) fn bits(ty: Type) -> u32 {
    ty.bits().unwrap_or(0)
}

impl Expander<'_, '_> {
    /// A member of a constant, or one that an insertion put there.
    pub(super) fn known_member(&mut self, mut whole: Value, index: u32) -> Option<Value> {
        loop {
            let data = &self.b.body[whole];
            let position = match data.op {
                IrOp::InsertValue(position) => position,
                IrOp::InsertElement => self.b.body.as_u32(data.args[2])?,
                _ => break,
            };
            if position == index {
                return Some(data.args[1]);
            }
            whole = data.args[0];
        }
        let member = self.b.body.as_constant(whole)?.member(index.into())?;
        Some(self.b.constant(member))
    }

    pub(super) fn member(&mut self, whole: Value, index: u32) -> Value {
        self.known_member(whole, index).unwrap_or_else(|| self.b.extract(whole, index))
    }

    /// A vector's lanes, or any other value alone.
    pub(super) fn lanes(&mut self, value: Value) -> Scalars {
        match self.b.ty(value) {
            ty if ty.is_vector() => (0..ty.lanes()).map(|lane| self.member(value, lane)).collect(),
            _ => Scalars::from_elem(value, 1),
        }
    }

    /// The first members of an op's result.
    pub(super) fn members(&mut self, result: Value, count: u32) -> Scalars {
        (0..count).map(|index| self.b.extract(result, index)).collect()
    }

    /// A scalar, vector or aggregate that is made of exactly these scalars.
    pub(super) fn compose(&mut self, ty: Type, scalars: &[Value]) -> Result<Value> {
        let mut rest = scalars.iter().copied();
        let value = self.compose_from(ty, &mut rest).filter(|_| rest.len() == 0);
        value.ok_or_else(|| {
            let types: Vec<_> = scalars.iter().map(|&it| self.b.ty(it).to_string()).collect();
            format!("this yields ({}), which do not make a `{ty}`", types.join(", ")).into()
        })
    }

    fn compose_from(&mut self, ty: Type, rest: &mut dyn Iterator<Item = Value>) -> Option<Value> {
        let Some(count) = ty.member_count() else {
            return rest.next().filter(|&it| self.b.ty(it) == ty);
        };
        let members = (0..count).map(|index| self.compose_from(ty.member(index)?, rest));
        let members = members.collect::<Option<Scalars>>()?;
        Some(self.b.compose(ty, &members))
    }

    /// A load's status as HLSL has it: the validator lets only one op read the real one.
    pub(super) fn status(&mut self, result: Value, ty: Type) -> Value {
        let is_of_vector = self.b.ty(result).member(0).is_some_and(Type::is_vector);
        let status = self.b.extract(result, if is_of_vector { 1 } else { STATUS });
        let is_mapped = self.op(Op::CheckAccessFullyMapped, Type::I32, &[status]);
        self.b.cast(CastOp::ZExt, is_mapped, ty)
    }

    /// `choices[index]`, for an index that is known only at run time.
    pub(super) fn choose(&mut self, choices: &[Value], index: Value) -> Value {
        (1..).zip(&choices[1..]).fold(choices[0], |chosen, (position, &choice)| {
            let is_this = self.equals(index, position);
            self.b.select(is_this, choice, chosen)
        })
    }

    pub(super) fn equals(&mut self, value: Value, constant: u32) -> Value {
        let constant = self.b.i32(constant);
        self.b.icmp(IntPredicate::Eq, value, constant)
    }

    /// The bits of `scalars`, lowest first, as scalars of type `to`.
    pub(super) fn reinterpret(&mut self, scalars: &[Value], to: Type) -> Scalars {
        let from = scalars.first().map_or(to, |&it| self.b.ty(it));
        let mut out = Scalars::new();
        if bits(from) >= bits(to) {
            scalars.iter().for_each(|&it| self.split(it, to, &mut out));
        } else {
            let count = (bits(to) / bits(from)) as usize;
            out.extend(scalars.chunks(count).map(|pieces| self.join(pieces, to)));
        }
        out
    }

    fn split(&mut self, value: Value, to: Type, out: &mut Scalars) {
        let (from, piece) = (self.b.ty(value), Type::int(bits(to)));
        if bits(from) == bits(to) {
            return out.push(self.bitcast(value, to));
        }
        if from == Type::F64 {
            let halves = self.op(Op::SplitDouble, from, &[value]);
            return self.members(halves, 2).iter().for_each(|&half| self.split(half, to, out));
        }
        let whole = self.bitcast(value, Type::int(bits(from)));
        for shift in (0..bits(from)).step_by(bits(to) as usize) {
            let moved =
                if shift == 0 { whole } else { self.b.with(BinOp::LShr, whole, shift.into()) };
            let moved = self.b.cast(CastOp::Trunc, moved, piece);
            out.push(self.bitcast(moved, to));
        }
    }

    fn join(&mut self, pieces: &[Value], to: Type) -> Value {
        let (width, wide) = (bits(self.b.ty(pieces[0])), Type::int(bits(to)));
        if to == Type::F64 {
            let words = self.reinterpret(pieces, Type::I32);
            return self.op(Op::MakeDouble, to, &words);
        }
        let mut whole = None;
        for (position, &piece) in (0..).zip(pieces) {
            let piece = self.bitcast(piece, Type::int(width));
            let piece = self.zero_extend(piece, wide);
            whole = Some(whole.map_or(piece, |low| {
                let high = self.b.with(BinOp::Shl, piece, (position * width).into());
                self.b.binary(BinOp::Or, low, high)
            }));
        }
        self.bitcast(whole.expect("a chunk is not empty"), to)
    }

    pub(super) fn bitcast(&mut self, value: Value, to: Type) -> Value {
        self.minimum_precision_bitcast(value, to)
            .unwrap_or_else(|| self.b.cast(CastOp::Bitcast, value, to))
    }

    /// A `half` of minimum precision has no bits to cast, but conversion ops give them.
    pub(super) fn minimum_precision_bitcast(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.b.ty(value);
        if self.config.has_native_low_precision() {
            None
        } else if (from, to) == (Type::F16, Type::I16) {
            let wide = self.b.cast(CastOp::FpExt, value, Type::F32);
            let word = self.op(Op::LegacyF32ToF16, Type::VOID, &[wide]);
            Some(self.b.cast(CastOp::Trunc, word, to))
        } else if (from, to) == (Type::I16, Type::F16) {
            let word = self.zero_extend(value, Type::I32);
            let wide = self.op(Op::LegacyF16ToF32, Type::VOID, &[word]);
            Some(self.b.cast(CastOp::FpTrunc, wide, to))
        } else {
            None
        }
    }

    pub(super) fn zero_extend(&mut self, value: Value, to: Type) -> Value {
        self.widened_again(value, to).unwrap_or_else(|| self.b.cast(CastOp::ZExt, value, to))
    }

    /// The zero extension of a constant or a truncation, without the narrow type that DXIL may lack.
    pub(super) fn widened_again(&mut self, narrow: Value, to: Type) -> Option<Value> {
        let data = &self.b.body[narrow];
        let width = data.ty.int_bits().filter(|&it| it < 32 && data.ty != to)?;
        if let Some(constant) = self.b.body.as_constant(narrow) {
            return Some(self.b.int(to, constant.as_int().unwrap_or(0) as i128));
        }
        let is_legal = width == 1 || (width == 16 && self.config.has_native_low_precision());
        let wide =
            *data.args.first().filter(|_| data.op == IrOp::Cast(CastOp::Trunc) && !is_legal)?;
        let wide = self.b.resize(wide, to, false);
        Some(self.b.with(BinOp::And, wide, (1 << width) - 1))
    }
}
