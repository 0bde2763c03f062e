//! Byte offsets as sums of scaled indices, and the paths through types that they stand for.

use dxil_ir::{BinOp, Body, Builder, DataLayout, GepStep, Op, Type, TypeKind, Value};
use smallvec::SmallVec;

/// `constant + Σ index × stride`. Like addresses, it wraps at 32 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Offset {
    pub(crate) constant: i32,
    terms: SmallVec<[(Value, u32); 2]>,
}

impl Offset {
    pub(crate) fn of(body: &Body, value: Value) -> Offset {
        let mut offset = Offset::default();
        offset.add_index(body, value, 1);
        offset
    }

    /// Follows a chain of GEP instructions back to its root.
    pub(crate) fn trace(body: &Body, layout: DataLayout, mut pointer: Value) -> (Value, Offset) {
        let mut offset = Offset::default();
        while let Op::Gep(source) = body[pointer].op {
            let indices = &body[pointer].args[1..];
            for (&index, step) in layout.gep_steps(source, indices, |&it| body.as_int(it)) {
                match step {
                    GepStep::Field { offset: bytes } => offset.add_bytes(bytes as u32),
                    GepStep::Element { stride, .. } => offset.add_index(body, index, stride as u32),
                }
            }
            pointer = body[pointer].args[0];
        }
        (pointer, offset)
    }

    pub(crate) fn add_bytes(&mut self, bytes: u32) {
        self.constant = self.constant.wrapping_add(bytes as i32);
    }

    #[must_use]
    pub(crate) fn plus(&self, bytes: u32) -> Offset {
        let mut sum = self.clone();
        sum.add_bytes(bytes);
        sum
    }

    pub(crate) fn add_index(&mut self, body: &Body, index: Value, stride: u32) {
        match body.as_constant(index) {
            Some(it) => self.add_bytes((it.as_signed().unwrap_or(0) as u32).wrapping_mul(stride)),
            None if stride != 0 => self.terms.push((index, stride)),
            None => {}
        }
    }

    pub(crate) fn add_scaled(&mut self, other: &Offset, factor: u32) {
        self.add_bytes((other.constant as u32).wrapping_mul(factor));
        self.terms
            .extend(other.terms.iter().map(|&(it, stride)| (it, stride.wrapping_mul(factor))));
    }

    pub(crate) fn as_constant(&self) -> Option<u32> {
        self.terms.is_empty().then_some(self.constant as u32)
    }

    /// The remainder modulo `size`, if no index can change it.
    pub(crate) fn remainder(&self, size: u32) -> Option<u32> {
        let is_fixed = self.terms.iter().all(|&(_, stride)| stride.is_multiple_of(size));
        is_fixed.then(|| self.constant.rem_euclid(size as i32) as u32)
    }

    /// Takes out the whole elements of `size` bytes, and returns their number.
    pub(crate) fn take_elements(&mut self, size: u32) -> Offset {
        let size = size.clamp(1, i32::MAX as u32);
        let mut count =
            Offset { constant: self.constant.div_euclid(size as i32), ..Offset::default() };
        self.constant = self.constant.rem_euclid(size as i32);
        self.terms.retain(|&mut (index, stride)| {
            let is_whole = stride.is_multiple_of(size);
            count.terms.extend(is_whole.then_some((index, stride / size)));
            !is_whole
        });
        count
    }

    /// Takes out the offset of the field of `ty` that this lies in, and returns its index and type.
    pub(crate) fn take_field(&mut self, layout: DataLayout, ty: Type) -> Option<(u32, Type)> {
        let fields = (0..).zip(layout.fields(ty)).filter(|&(_, (_, ty))| layout.size(ty) != 0);
        let reached = |start: u64| start <= u64::from(self.constant.max(0).unsigned_abs());
        let (index, (start, field)) =
            fields.take_while(|&(_, (start, _))| reached(start)).last()?;
        self.add_bytes((start as u32).wrapping_neg());
        Some((index, field))
    }

    /// Where the place at this offset in one type and layout lies in another of the same shape.
    pub(crate) fn translate(
        mut self,
        (mut ty, from): (Type, DataLayout),
        (mut target, to): (Type, DataLayout),
    ) -> Offset {
        let mut moved = Offset::default();
        loop {
            if let (TypeKind::Array(element, _), Some(stored)) = (ty.kind(), target.member(0)) {
                let count = self.take_elements(from.size(element) as u32);
                moved.add_scaled(&count, to.size(stored) as u32);
                (ty, target) = (element, stored);
            } else if let Some((index, field)) = self.take_field(from, ty) {
                moved.add_bytes(to.member_offset(target, index.into()).unwrap_or(0) as u32);
                (ty, target) = (field, target.member(index.into()).unwrap_or(field));
            } else {
                moved.add_scaled(&self, 1);
                return moved;
            }
        }
    }

    /// Computes the sum, as an `i32`.
    pub(crate) fn build(&self, b: &mut Builder<'_>) -> Value {
        let mut sum = None;
        for &(index, stride) in &self.terms {
            let index = b.resize(index, Type::I32, true);
            let term = match stride {
                1 => index,
                _ if stride.is_power_of_two() => b.with(BinOp::Shl, index, stride.ilog2().into()),
                _ => b.with(BinOp::Mul, index, stride.into()),
            };
            sum = Some(sum.map_or(term, |sum| b.binary(BinOp::Add, sum, term)));
        }
        match (sum, self.constant as u32) {
            (None, constant) => b.i32(constant),
            (Some(sum), 0) => sum,
            (Some(sum), constant) => b.with(BinOp::Add, sum, constant.into()),
        }
    }
}
