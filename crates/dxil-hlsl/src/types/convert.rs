//! Which types convert to which, and what a conversion costs when overloads compete.

use super::{ObjectKind, Scalar, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    Identity,
    /// Between scalars, vectors, matrices and enums.
    Numeric,
    /// To a base struct, this many steps up.
    Base(usize),
    /// Leaf by leaf, where one number fills the whole target and a surplus is dropped.
    Flatten,
    /// From an element of a descriptor heap to a resource.
    FromHeap,
    /// From `ConstantBuffer<T>` to `T`.
    Contents,
}

impl Types {
    /// How a value converts without a cast. Before HLSL 2021, structs convert by their `layout`.
    pub fn implicit_conversion(&self, from: Type, to: Type, layout: bool) -> Option<Conversion> {
        match (from, to) {
            _ if from == to => Some(Conversion::Identity),
            (Type::Numeric(from), Type::Numeric(to)) => {
                from.shape.converts_to(to.shape).then_some(Conversion::Numeric)
            }
            (Type::Enum(id), Type::Numeric(_)) if !self[id].is_scoped => Some(Conversion::Numeric),
            (Type::Object(from), _) => match (self[from].kind, self.as_object(to)) {
                (ObjectKind::HeapResource | ObjectKind::HeapSampler, Some(to)) => {
                    let is_sampler = self[from].kind == ObjectKind::HeapSampler;
                    (is_sampler == to.kind.is_sampler() && to.kind.is_resource())
                        .then_some(Conversion::FromHeap)
                }
                (kind, _) => (kind.is_constants() && self[from].element == to)
                    .then_some(Conversion::Contents),
            },
            (Type::Struct(derived), Type::Struct(base))
                if let Some(steps) = self.base_distance(derived, base) =>
            {
                Some(Conversion::Base(steps))
            }
            (Type::Array(_), Type::Array(_)) => self.same_leaves(from, to),
            _ if layout && from.is_aggregate() && to.is_aggregate() => self.same_leaves(from, to),
            // No cast could name it.
            (Type::Struct(_), Type::Struct(id)) if self[id].reflected_name.is_empty() => {
                self.same_leaves(from, to)
            }
            _ => None,
        }
    }

    pub fn explicit_conversion(&self, from: Type, to: Type) -> Option<Conversion> {
        if let Some(conversion) = self.implicit_conversion(from, to, false) {
            return Some(conversion);
        }
        if !from.is_aggregate() && !to.is_aggregate() {
            let (from, to) = (self.numeric(from)?, self.numeric(to)?);
            return from.shape.converts_to(to.shape).then_some(Conversion::Numeric);
        }
        let (source, target) = (self.contents(from), self.contents(to));
        let fits = if self.numeric(from).is_some_and(|from| from.lanes() == 1) {
            target.object_fields == 0
        } else if source.object_fields == 0 && target.object_fields == 0 {
            source.leaves >= target.leaves
        } else {
            source.leaves >= target.leaves
                && (self.leaves(from).into_iter().zip(self.leaves(to)))
                    .all(|(from, to)| self.implicit_conversion(from, to, false).is_some())
        };
        fits.then_some(Conversion::Flatten)
    }

    fn same_leaves(&self, from: Type, to: Type) -> Option<Conversion> {
        let same = self.leaf_count(from) == self.leaf_count(to) && {
            let (from, to) = (self.innermost(from), self.innermost(to));
            from == to || {
                let (from, to) = (self.leaves(from), self.leaves(to));
                let common = from.len() * to.len();
                from.iter().cycle().zip(to.iter().cycle()).take(common).all(|(a, b)| a == b)
            }
        };
        same.then_some(Conversion::Flatten)
    }

    /// DXC's score for passing a `from` as a `to`. Scores add up over the arguments, the lowest sum
    /// wins, and one cost of a class outweighs any number of lesser ones.
    pub fn conversion_cost(&self, from: Type, to: Type) -> u64 {
        if from == to {
            return 0;
        }
        let class = |rank: u32, applies: bool| u64::from(applies) << (7 * rank + 4);
        let (from_leaves, to_leaves) = (self.leaf_count(from), self.leaf_count(to));
        let size = class(0, from_leaves < to_leaves) + class(7, to_leaves < from_leaves);
        let (Some(source), Some(target)) = (self.numeric(from), self.numeric(to)) else {
            return size + 1;
        };
        let (source, target) = (source.scalar, target.scalar);
        let common = target.combine(source);
        let step = |from: Scalar, to: Scalar, rank: u32| match () {
            _ if from != to && (from.is_packed() || to.is_packed()) => class(rank + 4, true),
            _ if is_promotion(from, to) => class(rank, true),
            _ if from == to || takes_literal(from, to) => 0,
            _ if from.is_int() && to.is_int() && from.bits() == to.bits() => class(
                if from.is_spelt_minimum() || to.is_spelt_minimum() { rank + 4 } else { rank + 2 },
                true,
            ),
            _ => class(rank + 4, true),
        };
        let from_enum = class(4, matches!(from, Type::Enum(_)));
        size + step(common, target, 1) + step(source, common, 2) + from_enum
    }
}

fn is_promotion(from: Scalar, to: Scalar) -> bool {
    let same_class = if from.is_float() { to.is_float() } else { from.is_int() && to.is_int() };
    let keeps_sign = !from.is_spelt_minimum() || from.is_unsigned() == to.is_unsigned();
    let widens = from.bits() < to.bits()
        || from != to && from.plain() == to
        || matches!(
            (from.plain(), to),
            (Scalar::WideHalf, Scalar::F32) | (Scalar::ExactMin16Float, Scalar::F16)
        );
    same_class && keeps_sign && widens && !to.is_literal()
}

fn takes_literal(from: Scalar, to: Scalar) -> bool {
    from.is_literal() && from.is_float() == to.is_float() && !to.is_spelt_minimum()
}
