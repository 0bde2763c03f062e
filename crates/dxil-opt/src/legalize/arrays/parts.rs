//! Sorting a variable's accesses by the component and member that they reach.

use std::collections::{BTreeMap, BTreeSet};

use dxil_ir::{Body, DataLayout, Op, Type, Value};
use smallvec::SmallVec;

use crate::{
    legalize::address::BoundedOffset,
    memory::shape::{is_divisible, member_at},
};

const MAX_BYTES: u64 = 1 << 26;

pub(super) struct Access {
    pub(super) inst: Value,
    /// One for each dimension of its part.
    pub(super) indices: SmallVec<[BoundedOffset; 1]>,
    ty: Type,
    reads: bool,
    /// From the start of the member that it has been followed to.
    rest: BoundedOffset,
}

/// One scalar of each element of some nested arrays.
pub(super) struct Part {
    pub(super) element: Type,
    /// The first one's offset in the variable.
    pub(super) start: u64,
    /// The outermost first.
    pub(super) dimensions: SmallVec<[Dimension; 2]>,
    /// In the order of the blocks.
    pub(super) accesses: Vec<Access>,
}

#[derive(Clone, Copy)]
pub(super) struct Dimension {
    pub(super) len: u64,
    stride: u64,
}

#[derive(Default)]
pub(super) struct Partition {
    pub(super) parts: Vec<Part>,
    /// The stores to what nothing reads.
    pub(super) unread: Vec<Value>,
}

impl Access {
    /// `None` unless `inst` reads or writes a scalar through the operand at `position`.
    pub(super) fn new(
        body: &Body,
        inst: Value,
        position: usize,
        offset: BoundedOffset,
    ) -> Option<Access> {
        let data = &body[inst];
        let (ty, reads) = match (data.op, position) {
            (Op::Load { .. }, 0) => (data.ty, true),
            (Op::Store { .. }, 1) => (body.ty(data.args[0]), false),
            (Op::AtomicRmw(..) | Op::CmpXchg(..), 0) => (body.ty(data.args[1]), true),
            _ => return None,
        };
        let indices = SmallVec::new();
        (ty.is_int() || ty.is_float()).then_some(Access { inst, indices, ty, reads, rest: offset })
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.indices.iter().all(|it| it.terms.is_empty())
    }

    /// The bytes from its least offset to its greatest, if they are known.
    fn span(&self) -> Option<(u64, u64)> {
        let first = u64::try_from(self.rest.constant).ok()?;
        Some((first, self.rest.greatest()? as u64 - first + 1))
    }
}

impl Part {
    pub(super) fn len(&self) -> u64 {
        self.dimensions.iter().map(|it| it.len).product()
    }

    pub(super) fn ty(&self) -> Type {
        if self.dimensions.is_empty() {
            self.element
        } else {
            Type::array(self.element, self.len())
        }
    }

    /// Where each element lies in the variable, unless that is groupshared.
    pub(super) fn offsets(&self) -> impl Iterator<Item = u64> {
        let strides: SmallVec<[u64; 2]> = self.dimensions.iter().map(|it| it.stride).collect();
        (0..self.len()).map(move |element| self.start + self.distance(element, &strides))
    }

    /// How far an element is from the first, with these strides.
    pub(super) fn distance(&self, mut element: u64, strides: &[u64]) -> u64 {
        let step = |(dimension, stride): (&Dimension, &u64)| {
            let index = element % dimension.len;
            element /= dimension.len;
            index * stride
        };
        self.dimensions.iter().zip(strides).rev().map(step).sum()
    }
}

impl Partition {
    /// `None` if some access may reach more than one member.
    pub(super) fn new(
        layout: DataLayout,
        ty: Type,
        is_shared: bool,
        accesses: Vec<Access>,
    ) -> Option<Partition> {
        (layout.size(ty) <= MAX_BYTES && is_divisible(layout, ty)).then_some(())?;
        let mut sorter = Sorter { layout, is_shared, partition: Partition::default() };
        sorter.sort(Part { element: ty, start: 0, dimensions: SmallVec::new(), accesses })?;
        Some(sorter.partition)
    }
}

struct Sorter {
    layout: DataLayout,
    is_shared: bool,
    partition: Partition,
}

impl Sorter {
    /// Divides `part` until its element is a scalar.
    fn sort(&mut self, mut part: Part) -> Option<()> {
        let ty = part.element;
        if !is_divisible(self.layout, ty) {
            let is_whole = |it: &Access| it.ty.bits() == ty.bits() && it.span() == Some((0, 1));
            (part.accesses.iter().all(is_whole) && !ty.is_vector()).then_some(())?;
            match part.accesses.iter().any(|it| it.reads) {
                true => self.partition.parts.push(part),
                false => self.partition.unread.extend(part.accesses.iter().map(|it| it.inst)),
            }
            return Some(());
        }
        let is_fixed = part.accesses.iter().all(|it| it.rest.terms.is_empty());
        // One instruction can get neighbors from groupshared memory, so they stay neighbors.
        if ty.as_struct().is_some() || is_fixed && !self.is_shared {
            return self.sort_by_member(part);
        }
        let (element, mut len) = (ty.member(0)?, ty.member_count()?);
        let stride = Some(self.layout.size(element)).filter(|&it| it > 0 && len > 0)?;
        for access in &mut part.accesses {
            access.indices.push(access.rest.take_elements(stride));
            access.span().filter(|&(first, size)| first + size <= stride)?;
        }
        if is_fixed && !element.is_aggregate() && !element.is_vector() {
            len = self.drop_unread_elements(&mut part.accesses, len)?;
        }
        part.dimensions.push(Dimension { len, stride });
        self.sort(Part { element, ..part })
    }

    fn sort_by_member(&mut self, whole: Part) -> Option<()> {
        let mut members = BTreeMap::new();
        for mut access in whole.accesses {
            let (first, size) = access.span()?;
            let (index, start) = member_at(self.layout, whole.element, first, size)?;
            let element = whole.element.member(index)?;
            access.rest.add_constant(-(start as i64));
            let (start, accesses) = (whole.start + start, Vec::new());
            let new = || Part { element, start, dimensions: whole.dimensions.clone(), accesses };
            members.entry(index).or_insert_with(new).accesses.push(access);
        }
        members.into_values().try_for_each(|member| self.sort(member))
    }

    /// Renumbers the last index of each access, and returns how many elements remain.
    fn drop_unread_elements(&mut self, accesses: &mut Vec<Access>, len: u64) -> Option<u64> {
        let index = |access: &Access| access.indices[access.indices.len() - 1].constant;
        let is_whole = |it: &Access| it.ty.bits() == accesses[0].ty.bits() && it.rest.constant == 0;
        accesses
            .iter()
            .all(|it| (0..len as i64).contains(&index(it)) && is_whole(it))
            .then_some(())?;
        let read: BTreeSet<_> = accesses.iter().filter(|it| it.reads).map(index).collect();
        let read = Vec::from_iter(read);
        // Three of four would lose the alignment that lets one instruction get them.
        if read.is_empty() || read.len().next_power_of_two() as u64 == len {
            return Some(len);
        }
        accesses.retain_mut(|access| {
            let found = read.binary_search(&index(access));
            match (found, access.indices.last_mut()) {
                (Ok(position), Some(last)) => last.constant = position as i64,
                _ => self.partition.unread.push(access.inst),
            }
            found.is_ok()
        });
        Some(read.len() as u64)
    }
}
