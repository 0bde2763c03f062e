//! How far a `getelementptr` moves a pointer.

use crate::{ConstExpr, ConstKind, Constant, DataLayout, Type};

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy, Debug)]
pub enum GepStep {
    Field {
        offset: u64,
    },
    /// The index times `stride`. `count` is the length of the array, if it has one.
    Element {
        stride: u64,
        count: Option<u64>,
    },
}

impl DataLayout {
    /// Each index with its step. `field` reads an index into a struct, which is a constant.
    pub fn gep_steps<I: Copy>(
        self,
        source: Type,
        indices: impl IntoIterator<Item = I>,
        field: impl Fn(I) -> Option<u128>,
    ) -> impl Iterator<Item = (I, GepStep)> {
        indices.into_iter().scan(None, move |reached: &mut Option<Type>, index| {
            let Some(outer) = *reached else {
                *reached = Some(source);
                return Some((index, GepStep::Element { stride: self.size(source), count: None }));
            };
            let is_struct = outer.as_struct().is_some();
            let position = if is_struct { field(index).unwrap_or(0) as u64 } else { 0 };
            let member = *reached.insert(outer.member(position)?);
            let step = if is_struct {
                GepStep::Field { offset: self.member_offset(outer, position)? }
            } else {
                let count = outer.member_count().filter(|&count| count > 0);
                GepStep::Element { stride: self.size(member), count }
            };
            Some((index, step))
        })
    }

    /// The bytes that a `getelementptr` adds, if every index is a number. They wrap at 32 bits.
    pub fn gep_offset<'a>(
        self,
        source: Type,
        indices: impl Iterator<Item = Option<&'a Constant>>,
    ) -> Option<i64> {
        let mut steps = self.gep_steps(source, indices, |index| index?.as_int());
        let offset = steps.try_fold(0i64, |sum, (index, step)| {
            let index = index?.as_signed()? as i64;
            Some(sum.wrapping_add(match step {
                GepStep::Field { offset } => offset as i64,
                GepStep::Element { stride, .. } => index.wrapping_mul(stride as i64),
            }))
        });
        Some((offset? as i32).into())
    }

    /// What is inside the `getelementptr`s around a constant pointer, and how far they move it.
    pub fn strip_geps(self, mut pointer: &Constant) -> Option<(&Constant, i64)> {
        let mut offset = 0;
        while let ConstKind::Expr(expr) = &pointer.kind
            && let ConstExpr::Gep { source, base, indices, .. } = &**expr
        {
            offset += self.gep_offset(*source, indices.iter().map(Some))?;
            pointer = base;
        }
        Some((pointer, offset))
    }
}
